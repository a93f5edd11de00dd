#include "report/Report.h"

#include "report/EnumNames.h"

namespace loupe {

std::string ModuleChange::describe() const {
  const bool isNamed = !id.path.empty() && !id.path.back().starts_with("#");
  return "the " + op + (isNamed ? " " + spell(id) : "") + " was " + std::string(nameOf(change)) +
         (detail.empty() ? "" : ": " + detail);
}

} // namespace loupe
