// Feeds any bytes to the text handling that is ours, and holds each piece to what its header promises.

#include "engine/text/Explain.h"
#include "engine/text/Locations.h"
#include "engine/text/LogParts.h"
#include "engine/text/Outline.h"
#include "engine/text/RunLines.h"
#include "engine/text/Tokens.h"
#include "lsp/text/TextBuffer.h"
#include "passes/vector-index/VectorIndex.h"
#include "report/channel/Channel.h"
#include "report/channel/Packed.h"
#include "viz/writers/Json.h"

#include <llvm/Support/JSON.h>
#include <llvm/Support/xxhash.h>

#include <random>
#include <source_location>
#include <sys/socket.h>
#include <unistd.h>

namespace loupe {
namespace {

void require(bool holds, std::source_location place = std::source_location::current()) {
  if (holds)
    return;
  llvm::errs() << "broken promise on line " << place.line() << '\n';
  std::abort();
}

int64_t upTo(std::mt19937_64 &random, size_t last) { return static_cast<int64_t>(random() % (last + 1)); }

std::vector<Edit> drawEdits(std::mt19937_64 &random, std::string_view text) {
  std::vector<int64_t> cuts(2 * upTo(random, 4));
  std::ranges::generate(cuts, [&] { return upTo(random, text.size()); });
  std::ranges::sort(cuts);
  std::vector<Edit> edits;
  for (size_t at = 0; at < cuts.size(); at += 2)
    edits.push_back(
        {cuts[at], cuts[at + 1], std::string(text.substr(upTo(random, text.size()), upTo(random, 6)))});
  return edits;
}

void requireApart(const std::vector<Edit> &edits, std::string_view text) {
  int64_t done = 0;
  for (const Edit &edit : edits) {
    require(done <= edit.begin && edit.begin <= edit.end && edit.end <= std::ssize(text));
    done = edit.end;
  }
}

void splitting(std::string_view source) {
  const text::Outline outline = text::outline(source);
  int64_t done = 0;
  for (const text::Part &part : outline.parts) {
    require(std::exchange(done, part.span.end) == part.span.begin && part.span.size() >= 0);
    auto requireInside = [&](text::Span span) {
      require(part.span.contains(span.begin) && span.size() > 0 && span.end <= done);
    };
    llvm::for_each(part.metadata, requireInside);
    llvm::for_each(part.weights, requireInside);
    for (const text::FunctionSpan &function : part.functions) {
      requireInside(function.whole);
      require(function.whole.contains(function.body) && source[function.body] == '{');
    }
  }
  require(done == std::ssize(source));
  for (int64_t marker : outline.falseMarkers)
    require(source.substr(marker).starts_with("// -----"));
  text::scanTokens(
      source, [&](const text::ValueToken &token) { require(token.span.of(source).starts_with(token.name)); },
      [&](text::Span comment) { require(comment.of(source).starts_with("//")); });
}

void othersOutput(std::mt19937_64 &random, const std::string &source) {
  const auto requireInside = [&](text::Span span) {
    require(0 <= span.begin && span.begin <= span.end && span.end <= std::ssize(source));
  };
  for (const text::RunCommand &command : text::runCommandsIn(source, "folder", "test.mlir"))
    requireInside(command.span);
  const std::vector<text::Dump> dumps = text::dumpsIn(source);
  size_t dumpsInParts = 0;
  for (const text::LogPart &part : text::splitIntoParts(dumps))
    dumpsInParts += part.dumps.size();
  require(dumpsInParts == dumps.size());
  for (const text::Dump &dump : dumps)
    require(dump.op.name.empty() || dump.op.line > dump.line);
  require(text::withBlankLocations(text::forTool(source)).size() == source.size());
  const text::Unlocated bare = text::takeLocations(source, source);
  for (const auto &[offset, place] : bare.places)
    require(offset <= std::ssize(bare.text) && place.value_or(0) <= std::ssize(source));
  std::vector<int64_t> names;
  for (const Edit &edit : drawEdits(random, source))
    names.push_back(edit.begin);
  const std::vector<text::Span> spans = text::spansOfOps(source, names);
  require(spans.size() == names.size());
  llvm::for_each(spans, requireInside);
}

void swapping(const std::string &source) {
  std::string swapped = source;
  vector_index::swapIn(swapped);
  require(swapped.size() == source.size());
  require(vector_index::swapOut(swapped) == vector_index::swapOut(source));
}

void editing(std::mt19937_64 &random, const std::string &source) {
  const std::vector<Edit> first = drawEdits(random, source);
  const std::string between = applyEdits(source, first);
  const std::vector<Edit> second = drawEdits(random, between);
  const std::vector<Edit> both = composeEdits(first, between, second);
  requireApart(both, source);
  require(applyEdits(source, both) == applyEdits(between, second));

  Diagnostic diagnostic{.range = {upTo(random, source.size())}, .message = source.substr(0, 40)};
  text::explain(diagnostic, source);
  if (diagnostic.fix)
    requireApart(diagnostic.fix->edits, source);

  const Report sent{.edits = first};
  require(llvm::cantFail(unpack<Report>(pack(sent))).edits == first);
}

void positions(std::mt19937_64 &random, const std::string &source) {
  const LineIndex lines(source);
  const int64_t offset = upTo(random, source.size());
  const Range range = lines.range(offset, std::ssize(source));
  require(range.line <= range.endLine && range.endLine <= lines.lineCount() && range.column >= 1);
  require(lines.textOf(range.line).find('\n') == std::string_view::npos);

  lsp::TextBuffer buffer(source);
  const int64_t start = buffer.offsetOf(buffer.positionOf(offset));
  require(start <= offset && buffer.positionOf(start) == buffer.positionOf(offset));
  for (const Edit &edit : drawEdits(random, source)) {
    lsp::TextBuffer edited(source);
    edited.apply(edited.toTextEdit(edit));
    require(edited.bytes() == applyEdits(source, {edit}));
    const int64_t end = std::ssize(edited.bytes());
    require(edited.positionOf(end) == lsp::TextBuffer(edited.bytes()).positionOf(end));
  }
}

void messages(std::string_view bytes) {
  llvm::consumeError(unpack<Request>(bytes).takeError());
  // Laid over a real message, the bytes reach fields that they would seldom find alone.
  std::string message = pack(Report{.sites = {{}}, .edits = {{0, 0, std::string(bytes)}}, .functions = {{}}});
  require(static_cast<bool>(llvm::json::parse(viz::writeJson(llvm::cantFail(unpack<Report>(message))))));
  message.replace(llvm::xxh3_64bits(bytes) % message.size(), 4, bytes.substr(0, 4));
  if (std::optional<Report> report = llvm::expectedToOptional(unpack<Report>(message)))
    llvm::cantFail(unpack<Report>(pack(*report)));

  std::array<int, 2> ends{};
  require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()) == 0);
  require(write(ends[0], bytes.data(), bytes.size()) >= 0);
  close(ends[0]);
  llvm::consumeError(receiveRequest(ends[1]).takeError());
  close(ends[1]);
}

} // namespace
} // namespace loupe

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  using namespace loupe;
  const std::string source(data, size);
  std::mt19937_64 random(llvm::xxh3_64bits(source));
  splitting(source);
  othersOutput(random, source);
  swapping(source);
  editing(random, source);
  positions(random, source);
  messages(source);
  return 0;
}
