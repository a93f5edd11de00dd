#include "cli/Command.h"
#include "cli/Terminal.h"
#include "client/Client.h"

#include <csignal>

using namespace loupe;
using namespace loupe::cli;

static volatile std::sig_atomic_t readerLeft = 0;

int main(int argc, char **argv) {
  // A reader such as `head` may leave early. The files are written first, and then the signal takes its
  // course.
  std::signal(SIGPIPE, [](int) { readerLeft = 1; });
  // Past `ulimit -f`, a write should fail as on a full disk, and not end the program.
  std::signal(SIGXFSZ, SIG_IGN);
  chooseColours();
  llvm::Expected<Options> options = readOptions(argc, argv);
  if (!options)
    return fail(BadUsage, llvm::toString(options.takeError()) + " (see mlir-loupe --help)");

  ExitStatus status = Done;
  if (options->help)
    llvm::outs() << helpText(Client().ask({.verb = Verb::Describe}).catalog.value_or(Catalog()));
  else if (options->version)
    llvm::outs() << "mlir-loupe " LOUPE_VERSION " (MLIR " LOUPE_MLIR_VERSION ")\n";
  else
    status = runCommand(*options);

  llvm::outs().flush();
  if (readerLeft) {
    std::signal(SIGPIPE, SIG_DFL);
    std::raise(SIGPIPE);
  }
  if (const std::error_code error = llvm::outs().error()) {
    llvm::outs().clear_error();
    status = fail(BadInput, "cannot write to standard output: " + error.message());
  }
  // A warning that could not be printed changes no status.
  llvm::errs().clear_error();
  return status;
}
