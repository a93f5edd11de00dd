// mlir-loupe-lsp: the language server.
#include "lsp/Server.h"
#include "lsp/main/ExtensionFlags.h"

#include <llvm/Support/LSP/Transport.h>

#include <csignal>

namespace cl = llvm::cl;
using llvm::lsp::JSONStreamStyle;
using llvm::lsp::Logger;
using namespace loupe;

int main(int argc, char **argv) {
  cl::OptionCategory category("Server options");
  cl::opt<std::string> cpu("cpu", cl::desc("The target RVV core, until the editor names another"),
                           cl::value_desc("name"), cl::init(std::string(defaultCpu)), cl::cat(category));
  cl::opt<JSONStreamStyle> inputStyle(
      "input-style", cl::desc("How input messages are delimited"), cl::init(JSONStreamStyle::Standard),
      cl::values(clEnumValN(JSONStreamStyle::Standard, "standard", "by Content-Length headers"),
                 clEnumValN(JSONStreamStyle::Delimited, "delimited", "by `// -----` lines, one at a time")),
      cl::cat(category));
  cl::opt<Logger::Level> log(
      "log", cl::desc("What to write to standard error"), cl::init(Logger::Level::Error),
      cl::values(clEnumValN(Logger::Level::Error, "error", "errors"),
                 clEnumValN(Logger::Level::Info, "info", "also each method's name"),
                 clEnumValN(Logger::Level::Debug, "verbose", "also each input message")),
      cl::cat(category));
  cl::opt<bool> pretty("pretty", cl::desc("Indent the JSON"), cl::cat(category));
  cl::opt<bool> litTest("lit-test", cl::desc("--input-style=delimited --pretty --log=verbose"),
                        cl::cat(category));
  cl::opt<bool> stdio("stdio", cl::desc("Has no effect; some editors pass it"), cl::cat(category));
  cl::opt<bool> noCache("no-cache", cl::desc("Neither read nor write the estimates that are kept on disk"),
                        cl::cat(category));
  lsp::ExtensionFlags extensions;
  cl::opt<std::string> tool("tool", cl::desc("Your own opt, to read the text and run the passes"),
                            cl::value_desc("program"), cl::cat(extensions.category));

  cl::HideUnrelatedOptions({&category, &extensions.category});
  cl::SetVersionPrinter([](llvm::raw_ostream &out) { out << "mlir-loupe-lsp " LOUPE_VERSION "\n"; });
  cl::ParseCommandLineOptions(argc, argv,
                              "MLIR Loupe's language server. It speaks LSP on standard input and output.\n");
  Logger::setLogLevel(litTest ? Logger::Level::Debug : log.getValue());
  Client::usesDiskCache = !noCache;
  std::signal(SIGPIPE, SIG_IGN);

  const bool delimited = litTest || inputStyle == JSONStreamStyle::Delimited;
  lsp::Connection connection(stdin, stdout, {.delimited = delimited, .pretty = litTest || pretty});
  lsp::Server server(connection,
                     {.cpu = cpu, .extensions = extensions.value(), .tool = tool, .lockstep = delimited});
  return server.run() ? 0 : 1;
}
