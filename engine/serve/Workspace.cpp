#include "engine/serve/Workspace.h"

#include "passes/Extensions.h"
#include "passes/Registry.h"

namespace loupe::engine {
namespace {

/// A context frees no type or attribute, so it is replaced now and then even if the input stays.
constexpr int usesPerContext = 100;

} // namespace

Workspace::Workspace() { passes::registerDialects(registry); }

llvm::Error Workspace::extend(const Extensions &extensions) {
  if (!extensionError) {
    extensionError =
        llvm::toString(passes::loadPlugins(registry, extensions.dialectPlugins, extensions.passPlugins));
    if (extensionError->empty())
      extensionError = llvm::toString(passes::addIrdlDialects(registry, extensions.irdlFiles));
    spare.reset();
  }
  return extensionError->empty() ? llvm::Error::success() : llvm::createStringError(*extensionError);
}

std::unique_ptr<mlir::MLIRContext> Workspace::newContext() const {
  // Without threads, since stages run in forked copies of this process.
  auto context = std::make_unique<mlir::MLIRContext>(registry, mlir::MLIRContext::Threading::DISABLED);
  context->allowUnregisteredDialects();
  // Those that the transforms make ops of.
  for (const char *dialect :
       {"affine", "arith", "bufferization", "func", "linalg", "memref", "scf", "tensor", "ub", "vector"})
    context->getOrLoadDialect(dialect);
  return context;
}

llvm::Expected<FileVersionPtr> Workspace::open(const std::string &name,
                                               std::shared_ptr<const std::string> bytes, bool wary) {
  if (input && input->name() == name && *inputBytes == *bytes && ++uses < usesPerContext)
    return input;
  input.reset();
  current = spare ? std::move(spare) : newContext();
  uses = 0;
  inputBytes = std::move(bytes);
  if (llvm::Error error = FileVersion::read(*current, name, inputBytes, wary).moveInto(input))
    return error;
  return input;
}

void Workspace::prepare() {
  if (!spare)
    spare = newContext();
}

} // namespace loupe::engine
