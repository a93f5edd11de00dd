// A target names a step and where to apply it. Every action, lens, command and request takes one.
#pragma once

#include "lsp/ServerState.h"
#include "report/SiteMark.h"

namespace loupe::lsp {

inline constexpr llvm::StringLiteral applyCommand = "mlir-loupe.apply";
inline constexpr llvm::StringLiteral walkthroughCommand = "mlir-loupe.showWalkthrough";

struct Target {
  /// Fails where the JSON names another version than the subject's, unless it says to follow.
  static llvm::Expected<Target> read(const json::Value &value, RequestContext subject);

  json::Value asJson() const;
  json::Value command(const std::string &title, llvm::StringRef name) const;
  /// The command that shows this target's walkthrough in this editor.
  json::Value previewCommand(const std::string &title, const Editor &editor) const;

  RequestContext subject;
  /// An empty name means every transform.
  StepSpec step;
  /// A byte offset within the site, or none for the whole file.
  std::optional<int64_t> offset;
  /// A profile shows the file as written, and has nothing to apply.
  bool profile = false;
  /// Identifies the site's op, or the RUN command, after the text is edited.
  std::optional<SiteMark> mark;
  /// The target may be from another version of the text, so it is found by `mark` and not by `offset`.
  bool follows = false;
  /// If this is set, the rewrite is refused unless its output has this digest.
  std::string result;
};

/// Returns the SHA-256 of the text after the edits.
std::string digestOf(const OpenText &document, const std::vector<Edit> &edits);

/// Makes the targets of a listing's sites and RUN commands.
class SiteTargets {
public:
  SiteTargets(const RequestContext &subject, const Report &listing)
      : subject(subject), marks(marksOf(listing.sites)), commands(marksOf(listing.offers)) {}

  Target at(const Site &site, StepSpec step) const {
    return {.subject = subject,
            .step = std::move(step),
            .offset = site.range.begin,
            .mark = marks.at(site.range.begin)};
  }

  Target of(const SuggestedStep &command) const {
    return {.subject = subject, .step = command.step, .mark = commands.at(std::stoll(command.step.name))};
  }

private:
  const RequestContext &subject;
  std::map<int64_t, SiteMark> marks;
  std::map<int64_t, SiteMark> commands;
};

/// Whether a range has a line in common with the bytes from `begin` to `end`.
bool sharesLine(const OpenText &document, const Range &range, int64_t begin, int64_t end);

/// The site of `transform` that the user means: the innermost around `begin`, or else the first on those
/// lines.
const Site *siteNear(const OpenText &document, const std::vector<Site> &sites, llvm::StringRef transform,
                     int64_t begin, int64_t end);

llvm::Error textChanged();

} // namespace loupe::lsp
