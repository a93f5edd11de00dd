// The newest version of each open text. Only the receiving thread uses it.
#pragma once

#include "lsp/Protocol.h"

#include <set>

namespace loupe::lsp {

class OpenTexts {
public:
  /// Returns null if the document is not open.
  OpenTextPtr find(const std::string &uri) const;

  /// Each takes the parameters of its notification.
  llvm::Expected<OpenTextPtr> open(const json::Value &params);
  /// After an error the text is unknown, and counts as closed until the editor sends all of it.
  llvm::Expected<OpenTextPtr> change(const json::Value &params);
  /// The last version; null where it was not open.
  OpenTextPtr close(const std::string &uri);
  /// The lost message may have been an edit, so a gap in a document's version numbers is then an error.
  void noteLostMessage();

private:
  OpenTextPtr replace(const json::Value &params, TextBuffer text);

  std::map<std::string, OpenTextPtr> newest;
  std::set<std::string> doubted;
};

} // namespace loupe::lsp
