#include "engine/steps/ToolPass.h"

#include "engine/document/FuncForm.h"
#include "engine/text/Locations.h"

namespace loupe::engine {
namespace {

using mlir::Operation;

/// Finds the op that a location of the tool means.
class OpFinder {
public:
  explicit OpFinder(const Part &part) {
    part.root.get()->walk([&](Operation *op) {
      if (const WrittenOp *written = part.find(op))
        byBegin[written->span.begin] = op;
    });
  }

  /// Nothing but its results stands between an op's start and its name.
  Operation *at(std::optional<int64_t> name) const {
    const auto next = name ? byBegin.upper_bound(*name) : byBegin.begin();
    return next == byBegin.begin() ? nullptr : std::prev(next)->second;
  }

private:
  std::map<int64_t, Operation *> byBegin;
};

struct Printed {
  /// The `// -----` line that starts the part, if one does.
  std::string marker;
  text::Unlocated module;
};

void inheritOrigins(Part &part, const Printed &printed, const Part &earlier) {
  const OpFinder finder(earlier);
  for (WrittenOp &op : llvm::make_second_range(part.ops)) {
    const auto place = printed.module.places.find(op.span.end - std::ssize(printed.marker));
    if (Operation *source = place == printed.module.places.end() ? nullptr : finder.at(place->second)) {
      const WrittenOp &was = *earlier.find(source);
      op = {op.span, was.origin, was.label, was.stage};
    }
  }
}

class Reprinter {
public:
  Reprinter(const ToolPass &pass, const FileVersionPtr &version, std::string_view text)
      : pass(pass), version(version), text(text) {}

  llvm::Error runOn(int index) {
    const std::string input = text::withBlankLocations(text::forTool(textOf(index)));
    llvm::Expected<Tool::Output> after = apply(input);
    if (!after)
      return after.takeError();
    if (after->text.empty()) {
      const Diagnostic &first = after->diagnostics.front();
      failures[index] = {"the pass failed: " + first.message,
                         OpFinder(*version->parts()[index].part).at(first.range.begin)};
      return llvm::Error::success();
    }
    Printed result{.module = text::takeLocations(after->text, input)};
    if (index > 0)
      result.marker = input.substr(0, endOfLine(input, 0)) + "\n";
    if (result.marker + result.module.text == input)
      return llvm::Error::success();
    // The tool's way of printing is no change.
    llvm::Expected<Tool::Output> before = pass.tool->run(input, {withLocations});
    if (before && text::takeLocations(before->text, input).text != result.module.text)
      printed[index] = std::move(result);
    return before.takeError();
  }

  llvm::Expected<Reprint> finish(bool isolateCrashes) {
    if (printed.empty() || !failures.empty())
      return Reprint{version, std::move(failures)};
    auto whole = std::make_shared<std::string>();
    std::vector<FileVersion::PlacedPart> parts = version->parts().vec();
    for (int index = 0; index < std::ssize(parts); ++index) {
      const int64_t begin = std::ssize(*whole);
      *whole += printed.contains(index) ? printed[index].marker + printed[index].module.text : textOf(index);
      parts[index].span = {begin, std::ssize(*whole)};
    }
    const text::Outline outline = text::outline(*whole);
    if (outline.tooDeep || outline.parts.size() != parts.size())
      return llvm::createStringError("what the tool " + pass.tool->name +
                                     " printed can't be read in one piece");
    for (const auto &[index, result] : printed) {
      const Part &earlier = *parts[index].part;
      llvm::Expected<Part> part =
          FileVersion::readOne(*whole, outline.parts[index],
                               {*earlier.root.get().getContext(), isolateCrashes, pass.tool, version.get()});
      if (!part)
        return part.takeError();
      if (!part->root)
        return llvm::createStringError("the tool can't read what it printed: " +
                                       part->diagnostics.front().message);
      inheritOrigins(*part, result, earlier);
      addFuncForm(*part);
      parts[index].part = std::make_shared<Part>(std::move(*part));
    }
    return Reprint{std::make_shared<FileVersion>(version->name(), std::move(whole), std::move(parts))};
  }

private:
  static constexpr const char *withLocations = "--mlir-print-debuginfo";

  llvm::Expected<Tool::Output> apply(const std::string &input) const {
    std::vector<std::string> flags = pass.flags;
    flags.insert(flags.begin(), withLocations);
    llvm::Expected<Tool::Output> output = pass.tool->run(input, flags, pass.sandbox);
    if (output)
      return output;
    const std::string cause = llvm::toString(output.takeError());
    if (pass.nestedFlag.empty() || !llvm::StringRef(cause).contains("unable to schedule pass"))
      return llvm::createStringError(cause);
    flags.back() = pass.nestedFlag;
    return pass.tool->run(input, flags, pass.sandbox);
  }

  std::string textOf(int index) const {
    const Span span = version->parts()[index].span;
    return std::string(index + 1 == std::ssize(version->parts()) ? text.substr(span.begin) : span.of(text));
  }

  const ToolPass &pass;
  const FileVersionPtr &version;
  std::string_view text;
  std::map<int, Printed> printed;
  std::map<int, PassFailure> failures;
};

} // namespace

llvm::Expected<Reprint> runToolPass(const ToolPass &pass, const FileVersionPtr &version,
                                    std::string_view text, const std::set<int> &parts, bool isolateCrashes) {
  Reprinter reprinter(pass, version, text);
  for (const int index : parts)
    if (llvm::Error error = reprinter.runOn(index))
      return error;
  return reprinter.finish(isolateCrashes);
}

llvm::Error verifyReadable(const Tool &tool, const FileVersion &output, const FileVersion &input) {
  for (const auto &[now, was] : llvm::zip_equal(output.parts(), input.parts())) {
    if (now.part == was.part || now.part->tool)
      continue;
    llvm::Expected<Tool::Output> read = tool.run(text::forTool(now.span.of(output.text())), {});
    if (!read)
      return read.takeError();
    if (read->text.empty())
      return llvm::createStringError(
          input.name() + ": the tool can't read the result: " + read->diagnostics.front().message);
  }
  return llvm::Error::success();
}

} // namespace loupe::engine
