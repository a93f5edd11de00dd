// The flags for users' own dialects and passes, which the server hands on to its child.
#pragma once

#include "report/Request.h"

#include <llvm/Support/CommandLine.h>

namespace loupe::lsp {

struct ExtensionFlags {
  using List = llvm::cl::list<std::string>;

  Extensions value() { return {dialectPlugins, passPlugins, irdlFiles}; }

  llvm::cl::OptionCategory category{"Your own dialects and passes"};
  List dialectPlugins{"load-dialect-plugin", llvm::cl::desc("Load a dialect plugin"),
                      llvm::cl::value_desc("library"), llvm::cl::cat(category)};
  List passPlugins{"load-pass-plugin", llvm::cl::desc("Load a pass plugin"), llvm::cl::value_desc("library"),
                   llvm::cl::cat(category)};
  List irdlFiles{"irdl-file", llvm::cl::desc("Load the dialects that an IRDL file defines"),
                 llvm::cl::value_desc("file"), llvm::cl::cat(category)};
};

} // namespace loupe::lsp
