// Which step, and where: the argument of each of our actions, lenses, commands and requests.
#pragma once

#include "lsp/ServerState.h"

namespace loupe::lsp {

inline constexpr llvm::StringLiteral applyCommand = "mlir-loupe.apply";
inline constexpr llvm::StringLiteral walkthroughCommand = "mlir-loupe.showWalkthrough";

struct Target {
  /// Fails where the JSON names another version than the subject's.
  static llvm::Expected<Target> read(const json::Value &value, TextOnCore subject);

  json::Value asJson() const;
  json::Value command(const std::string &title, llvm::StringRef name) const;
  /// The command that shows this target's walkthrough in this editor.
  json::Value previewCommand(const std::string &title, const Editor &editor) const;

  TextOnCore subject;
  /// Without a name, every transform.
  StepSpec step;
  /// A place in the site; nothing for the whole file.
  std::optional<int64_t> offset;
  /// The page is of the file as it stands, and there is nothing to apply.
  bool profile = false;
};

Target targetAt(const TextOnCore &subject, const Site &site);

/// Whether a range has a line in common with the bytes from `begin` to `end`.
bool sharesLine(const OpenText &document, const Range &range, int64_t begin, int64_t end);

/// The site of `transform` that the user means: the innermost around `begin`, or else the first on those
/// lines.
const Site *siteNear(const OpenText &document, const std::vector<Site> &sites, llvm::StringRef transform,
                     int64_t begin, int64_t end);

llvm::Error textChanged();

} // namespace loupe::lsp
