#include "engine/serve/Workspace.h"

#include "passes/Extensions.h"
#include "passes/Registry.h"

namespace loupe::engine {
namespace {

/// A context frees no type or attribute, so it is replaced now and then even if the input stays.
constexpr int usesPerContext = 100;

} // namespace

Workspace::Workspace(std::string cacheFolder) : costCache(std::move(cacheFolder)) {
  passes::registerDialects(registry);
}

llvm::Error Workspace::extend(const Extensions &extensions) {
  if (!extensionError) {
    extensionError =
        llvm::toString(passes::loadPlugins(registry, extensions.dialectPlugins, extensions.passPlugins));
    if (extensionError->empty())
      extensionError = llvm::toString(passes::addIrdlDialects(registry, extensions.irdlFiles));
    for (const std::string &file : llvm::concat<const std::string>(
             extensions.dialectPlugins, extensions.passPlugins, extensions.irdlFiles))
      costCache.dependOn(file);
    spare.reset();
  }
  return extensionError->empty() ? llvm::Error::success() : llvm::createStringError(*extensionError);
}

std::unique_ptr<mlir::MLIRContext> Workspace::newContext() const {
  // Without threads, since stages run in forked copies of this process.
  auto context = std::make_unique<mlir::MLIRContext>(registry, mlir::MLIRContext::Threading::DISABLED);
  context->allowUnregisteredDialects();
  mlir::DialectRegistry made;
  passes::addMadeDialects(made);
  for (const llvm::StringRef dialect : made.getDialectNames())
    context->getOrLoadDialect(dialect);
  return context;
}

llvm::Expected<ToolPtr> Workspace::tool(const std::string &name) {
  llvm::Expected<ToolPtr> found = Tool::find(name);
  if (found && *found && inputTool && inputTool->name == name && inputTool->isSameAs(**found))
    return inputTool;
  return found;
}

void Workspace::startAfresh() {
  input.reset();
  current = spare ? std::move(spare) : newContext();
  uses = 0;
}

llvm::Expected<FileVersionPtr> Workspace::open(const std::string &name,
                                               std::shared_ptr<const std::string> bytes, bool isolateCrashes,
                                               const ToolPtr &tool) {
  if (input && input->name() == name && *inputBytes == *bytes && inputTool == tool && ++uses < usesPerContext)
    return input;
  startAfresh();
  inputBytes = std::move(bytes);
  inputTool = tool;
  if (llvm::Error error =
          FileVersion::read(name, inputBytes, {*current, isolateCrashes, tool}).moveInto(input))
    return error;
  return input;
}

void Workspace::prepare() {
  if (!spare)
    spare = newContext();
}

} // namespace loupe::engine
