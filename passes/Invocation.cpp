#include "passes/Registry.h"

#include <llvm/ADT/StringExtras.h>

namespace loupe::passes {
namespace {

std::string namesOf(const auto &items) {
  return llvm::join(llvm::map_range(items, [](const auto &item) { return llvm::StringRef(item.name); }),
                    ", ");
}

llvm::Error checkValue(const Option &option, llvm::StringRef value) {
  int32_t number = 0;
  const bool isNumber = !value.getAsInteger(10, number) && number >= 0;
  if (option.choices.empty() ? isNumber : llvm::is_contained(option.choices, value))
    return llvm::Error::success();
  const std::string valid = option.choices.empty() ? "a whole number" : llvm::join(option.choices, ", ");
  return llvm::createStringError("unknown value '" + value + "' for " + option.name + "; valid: " + valid);
}

} // namespace

llvm::Expected<Invocation> parseInvocation(llvm::StringRef spec, llvm::StringRef cpu, unsigned vectorBits) {
  const auto [name, assignments] = spec.split(':');
  const Transform *transform =
      llvm::find_if(transforms(), [&](const Transform &it) { return it.name == name; });
  if (transform == transforms().end())
    return llvm::createStringError("unknown transform '" + name + "'; valid: " + namesOf(transforms()));

  Invocation invocation{transform, {{}, cpu.str(), vectorBits}};
  for (const Option &option : transform->options)
    invocation.settings.options[option.name] = option.defaultValue;

  llvm::SmallVector<llvm::StringRef> pairs;
  assignments.split(pairs, ',', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  for (llvm::StringRef pair : pairs) {
    const auto [key, value] = pair.split('=');
    const auto option =
        llvm::find_if(transform->options, [&](const Option &it) { return it.name == key.trim(); });
    if (option == transform->options.end())
      return llvm::createStringError(
          "unknown option '" + key + "' for " + name + "; " +
          (transform->options.empty() ? "it has none" : "valid: " + namesOf(transform->options)));
    if (llvm::Error error = checkValue(*option, value.trim()))
      return error;
    invocation.settings.options[option->name] = value.trim();
  }
  return invocation;
}

std::vector<std::string> variantsOf(const Transform &transform) {
  std::vector<std::string> specs;
  for (const Option &option : transform.options)
    if (option.isVariant)
      for (const std::string &choice : option.choices)
        specs.push_back(transform.name + ":" + option.name + "=" + choice);
  return specs;
}

} // namespace loupe::passes
