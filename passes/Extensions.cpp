#include "passes/Extensions.h"

#include <llvm/Support/MemoryBuffer.h>
#include <mlir/Dialect/IRDL/IR/IRDL.h>
#include <mlir/Dialect/IRDL/IRDLLoading.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/ExtensibleDialect.h>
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
  // A context can't parse while it is being made, so all files are loaded when one dialect is first used.
  for (Dialect *dialect : trial.getLoadedDialects()) {
    const std::string name = dialect->getNamespace().str();
    if (!isa<DynamicDialect>(dialect))
      continue;
    if (registry.getDialectAllocator(name))
      return llvm::createStringError("cannot load the IRDL dialects: there already is a dialect '" + name +
                                     "'");
    registry.insert(TypeID::get<DynamicDialect>(), name, [files, name](MLIRContext *context) {
      std::ignore = loadIrdl(*context, files);
      return context->getLoadedDialect(name);
    });
  }
  return llvm::Error::success();
}

} // namespace loupe::passes
