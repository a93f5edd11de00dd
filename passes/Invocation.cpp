#include "passes/Registry.h"

#include <llvm/ADT/StringExtras.h>

namespace loupe::passes {
namespace {

std::string namesOf(const auto &items) {
  return llvm::join(llvm::map_range(items, [](const auto &item) { return llvm::StringRef(item.name); }),
                    ", ");
}

llvm::Error checkValue(const OptionInfo &option, llvm::StringRef value) {
  int32_t number = 0;
  const bool isNumber = !value.getAsInteger(10, number) && number >= 0;
  if (option.choices.empty() ? isNumber : llvm::is_contained(option.choices, value))
    return llvm::Error::success();
  const std::string valid = option.choices.empty() ? "a whole number" : llvm::join(option.choices, ", ");
  return llvm::createStringError("unknown value '" + value + "' for " + option.name + "; valid: " + valid);
}

} // namespace

const Transform *findTransform(llvm::StringRef name) {
  const Transform *found = llvm::find_if(transforms(), [&](const Transform &it) { return it.name == name; });
  return found == transforms().end() ? nullptr : found;
}

llvm::Expected<Invocation> resolve(const StepSpec &step, const Core &core) {
  const Transform *transform = findTransform(step.name);
  if (!transform)
    return llvm::createStringError("unknown transform '" + step.name + "'; valid: " + namesOf(transforms()) +
                                   ", " + std::string(bestStep));

  Invocation invocation{transform, {.core = &core}};
  for (const OptionInfo &option : transform->options)
    invocation.settings.options[option.name] = option.defaultValue;
  for (const auto &[key, value] : step.options) {
    const auto option = std::ranges::find(transform->options, key, &OptionInfo::name);
    if (option == transform->options.end())
      return llvm::createStringError(
          "unknown option '" + key + "' for " + step.name + "; " +
          (transform->options.empty() ? "it has none" : "valid: " + namesOf(transform->options)));
    if (llvm::Error error = checkValue(*option, value))
      return error;
  }
  return withOptions(std::move(invocation), step.options);
}

Invocation withOptions(Invocation invocation, llvm::ArrayRef<StepOption> options) {
  for (const auto &[key, value] : options) {
    assert(invocation.settings.options.contains(key) && "the transform declares the option");
    invocation.settings.options[key] = value;
  }
  return invocation;
}

std::vector<StepSpec> variantsOf(const Transform &transform) {
  std::vector<StepSpec> variants;
  for (const OptionInfo &option : transform.options)
    if (option.isVariant)
      for (const std::string &choice : option.choices)
        variants.push_back({.name = transform.name, .options = {{option.name, choice}}});
  return variants;
}

} // namespace loupe::passes
