// mlir-loupe-lsp-stock: MLIR's own language server with our dialects. Only mlir-loupe-lsp starts it.
#include "lsp/main/ExtensionFlags.h"
#include "passes/Extensions.h"
#include "passes/Registry.h"
#include "support/Limits.h"
#include "support/process/HugePages.h"
#include "support/process/ProcessEnd.h"

#include <mlir/Tools/mlir-lsp-server/MlirLspServerMain.h>

#include <csignal>
#include <sys/prctl.h>

using namespace loupe;

int main(int argc, char **argv) {
  // Had the parent died before this, the input would be at its end.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  putHeapOnHugePages();
  limitMemory(limits::workerMemory);

  lsp::ExtensionFlags flags;
  llvm::cl::ParseCommandLineOptions(argc, argv);
  const Extensions extensions = flags.value();

  mlir::DialectRegistry registry;
  passes::registerDialects(registry);
  const llvm::ExitOnError exitOnError;
  exitOnError(passes::loadPlugins(registry, extensions.dialectPlugins, extensions.passPlugins));
  exitOnError(passes::addIrdlDialects(registry, extensions.irdlFiles));
  // The last line of the log goes into the message about a crash.
  std::string quiet = "--log=error";
  std::array arguments{argv[0], quiet.data()};
  return failed(mlir::MlirLspServerMain(arguments.size(), arguments.data(), registry));
}
