// Which step, and where: the argument of each of our actions, lenses, commands and requests.
#pragma once

#include "lsp/ServerState.h"
#include "report/SiteMark.h"

namespace loupe::lsp {

inline constexpr llvm::StringLiteral applyCommand = "mlir-loupe.apply";
inline constexpr llvm::StringLiteral walkthroughCommand = "mlir-loupe.showWalkthrough";

struct Target {
  /// Fails where the JSON names another version than the subject's, unless it says to follow.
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
  /// Of the site's op.
  std::optional<SiteMark> mark;
  /// It may be from another version of the text, so the mark counts and not the offset.
  bool follows = false;
  /// As `digestOf` gives it: the rewrite is refused unless it leaves just that text. May be empty.
  std::string result;
};

/// Of the text after the edits.
std::string digestOf(const OpenText &document, const std::vector<Edit> &edits);

/// Makes the targets of a listing's sites.
class SiteTargets {
public:
  SiteTargets(const TextOnCore &subject, const Report &listing)
      : subject(subject), marks(marksOf(listing.sites)) {}

  Target at(const Site &site, StepSpec step) const {
    return {.subject = subject,
            .step = std::move(step),
            .offset = site.range.begin,
            .mark = marks.at(site.range.begin)};
  }

private:
  const TextOnCore &subject;
  std::map<int64_t, SiteMark> marks;
};

/// Whether a range has a line in common with the bytes from `begin` to `end`.
bool sharesLine(const OpenText &document, const Range &range, int64_t begin, int64_t end);

/// The site of `transform` that the user means: the innermost around `begin`, or else the first on those
/// lines.
const Site *siteNear(const OpenText &document, const std::vector<Site> &sites, llvm::StringRef transform,
                     int64_t begin, int64_t end);

llvm::Error textChanged();

} // namespace loupe::lsp
