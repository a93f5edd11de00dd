#include "passes/Extensions.h"

#include <llvm/Support/MemoryBuffer.h>
#include <mlir/Dialect/IRDL/IR/IRDL.h>
#include <mlir/Dialect/IRDL/IRDLLoading.h>
#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Tools/Plugins/DialectPlugin.h>
#include <mlir/Tools/Plugins/PassPlugin.h>

namespace loupe::passes {
namespace {

using namespace mlir;

struct IrdlFile {
  std::string name;
  std::string text;
};

LogicalResult loadIrdl(MLIRContext &context, llvm::ArrayRef<IrdlFile> files) {
  context.loadDialect<irdl::IRDLDialect>();
  return success(llvm::all_of(files, [&](const IrdlFile &file) {
    const OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(file.text, &context, file.name);
    return module && succeeded(irdl::loadDialects(*module));
  }));
}

/// The builtin dialect is in every context, so this runs as each one is made.
class IrdlExtension : public DialectExtension<IrdlExtension, BuiltinDialect> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(IrdlExtension)

  explicit IrdlExtension(std::vector<IrdlFile> files) : files(std::move(files)) {}

  void apply(MLIRContext *context, BuiltinDialect *) const override {
    if (!context->getLoadedDialect<irdl::IRDLDialect>())
      std::ignore = loadIrdl(*context, files);
  }

private:
  std::vector<IrdlFile> files;
};

} // namespace

llvm::Error loadPlugins(DialectRegistry &registry, llvm::ArrayRef<std::string> dialectPlugins,
                        llvm::ArrayRef<std::string> passPlugins) {
  for (const std::string &path : dialectPlugins) {
    llvm::Expected<DialectPlugin> plugin = DialectPlugin::load(path);
    if (!plugin)
      return plugin.takeError();
    plugin->registerDialectRegistryCallbacks(registry);
  }
  for (const std::string &path : passPlugins) {
    llvm::Expected<PassPlugin> plugin = PassPlugin::load(path);
    if (!plugin)
      return plugin.takeError();
    plugin->registerPassRegistryCallbacks();
  }
  return llvm::Error::success();
}

llvm::Error addIrdlDialects(DialectRegistry &registry, llvm::ArrayRef<std::string> paths) {
  if (paths.empty())
    return llvm::Error::success();
  std::vector<IrdlFile> files;
  for (const std::string &path : paths) {
    auto buffer = llvm::MemoryBuffer::getFile(path);
    if (!buffer)
      return llvm::createStringError("cannot read " + path + ": " + buffer.getError().message());
    llvm::StringRef text = (*buffer)->getBuffer();
    text.consume_front("\xEF\xBB\xBF");
    files.push_back({path, text.str()});
  }

  MLIRContext trial(registry, MLIRContext::Threading::DISABLED);
  std::string problem;
  const ScopedDiagnosticHandler handler(&trial, [&](Diagnostic &diagnostic) {
    llvm::raw_string_ostream out(problem);
    if (auto place = dyn_cast<FileLineColLoc>(diagnostic.getLocation()))
      out << place.getFilename().getValue() << ':' << place.getLine() << ':' << place.getColumn() << ": ";
    out << diagnostic;
  });
  if (failed(loadIrdl(trial, files)))
    return llvm::createStringError("cannot load the IRDL dialects: " + problem);
  registry.addExtension(TypeID::get<IrdlExtension>(), std::make_unique<IrdlExtension>(std::move(files)));
  return llvm::Error::success();
}

} // namespace loupe::passes
