#include "engine/text/Unranked.h"

#include "support/text/Lexer.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace loupe::text {
namespace {

using llvm::StringRef;
using Pieces = llvm::SmallVector<StringRef>;
using Shape = llvm::SmallVector<std::string>;

/// How far around the error its op is looked for.
constexpr int64_t reach = 2000;
constexpr StringRef unrankedType = "tensor<*x";

/// Reads an op's text, which MLIR could not parse.
class OpReader : public Lexer {
public:
  using Lexer::Lexer;

  /// Takes one token, or a whole bracket.
  void skip() {
    for (int depth = 0;;) {
      const StringRef token = next();
      if (token.empty())
        return;
      depth += StringRef("<[({").contains(token.front()) - StringRef(">])}").contains(token.front());
      if (depth <= 0)
        return;
    }
  }

  /// Goes past the next such token outside brackets.
  bool skipPast(StringRef token) {
    while (!peek().empty() && peek() != token)
      skip();
    return consume(token);
  }

  /// A value with its `#N`, a type with its parameters, or a bracket.
  StringRef item() {
    const StringRef first = peek();
    skip();
    if (peek() == "<" || (first.starts_with("%") && peek().starts_with("#")))
      skip();
    return {first.begin(), static_cast<size_t>(offset() - offsetOf(first))};
  }

  Pieces commaSeparated() {
    Pieces items;
    while (peek() != "]" && !items.emplace_back(item()).empty() && consume(",")) {
    }
    return items;
  }
};

/// The sizes of a tensor type, which an unranked one has none of, and what follows them.
std::pair<Shape, StringRef> splitTensorType(StringRef type) {
  Shape shape;
  type.consume_front("tensor<");
  type.consume_front("*x");
  for (StringRef size; type.contains('x') && !(size = type.split('x').first).empty() &&
                       (size == "?" || llvm::all_of(size, llvm::isDigit));
       type = type.split('x').second)
    shape.push_back(size.str());
  return {shape, type};
}

Shape shapeOf(StringRef type) { return splitTensorType(type).first; }

struct Operand {
  StringRef value;
  StringRef type;
  Shape shape;
};

struct Reading {
  StringRef whole;
  /// The unranked ones, each with the shape to cast to.
  std::vector<Operand> operands;
  /// Set where the result's type can't stay: a collapse of unknown sizes has an unknown size.
  std::optional<Operand> result;
};

std::optional<Reading> readPad(StringRef op) {
  OpReader reader(op);
  reader.next();
  const StringRef source = reader.item();
  if (!reader.skipPast("low") || !reader.consume("["))
    return std::nullopt;
  const size_t rank = reader.commaSeparated().size();
  const StringRef type = reader.consume("]") && reader.skipPast(":") ? reader.item() : "";
  if (!reader.consume("to") || reader.item().empty())
    return std::nullopt;
  return Reading{op.take_front(reader.offset()), {{source, type, Shape(rank, "?")}}};
}

std::optional<Reading> readReshape(StringRef op) {
  OpReader reader(op);
  const bool collapses = reader.next() == "tensor.collapse_shape";
  Operand source{reader.item()};
  const Pieces groups = reader.consume("[") ? reader.commaSeparated() : Pieces();
  source.type = reader.consume("]") && reader.skipPast(":") ? reader.item() : "";
  if (!reader.consume("into"))
    return std::nullopt;
  const StringRef resultType = reader.item();
  const Shape result = shapeOf(resultType);
  Shape collapsed;
  size_t next = 0;
  for (StringRef group : groups) {
    const size_t count = group.count(',') + 1;
    auto sizeAt = [&](size_t dimension) { return dimension < result.size() ? result[dimension] : "?"; };
    if (collapses) {
      collapsed.push_back(count == 1 ? sizeAt(collapsed.size()) : "?");
      source.shape.append(count, collapsed.back());
      continue;
    }
    uint64_t product = 1;
    bool known = true;
    for (const size_t end = next + count; next < end; ++next) {
      uint64_t size = 0;
      known &= llvm::to_integer(sizeAt(next), size);
      product *= size;
    }
    source.shape.push_back(known ? std::to_string(product) : "?");
  }
  Reading reading{op.take_front(reader.offset()), {source}};
  if (collapses && (collapsed != result || resultType.starts_with(unrankedType)))
    reading.result = {"", resultType, collapsed};
  return reading;
}

std::optional<Reading> readLinalg(StringRef op) {
  OpReader reader(op);
  // The layout in its name has a letter for each dimension: `linalg.pooling_nchw_max`,
  // `linalg.conv_2d_nhwc_hwcf`.
  StringRef name = reader.next();
  const bool pools = name.consume_front("linalg.pooling_");
  const StringRef layout = (pools ? name : name.split("d_").second).split('_').first;
  const size_t rank = layout.empty() ? name.substr(name.size() - 2).front() - '0' : layout.size();
  Reading reading;
  for (const StringRef keyword : {"ins", "outs"}) {
    const Pieces values =
        reader.skipPast(keyword) && reader.consume("(") ? reader.commaSeparated() : Pieces();
    const Pieces types = reader.consume(":") ? reader.commaSeparated() : Pieces();
    if (values.empty() || types.empty() || !reader.consume(")") || rank > 9)
      return std::nullopt;
    for (auto [value, type] : llvm::zip(values, types)) {
      const bool isWindow = pools && reading.operands.size() == 1 && rank >= 2;
      reading.operands.push_back({value, type, Shape(isWindow ? rank - 2 : rank, "?")});
    }
  }
  if (const StringRef result = reader.consume("->") ? reader.item() : ""; result.starts_with(unrankedType))
    reading.result = {"", result, Shape(rank, "?")};
  else if (!result.empty())
    reading.operands.back().shape = shapeOf(result);
  reading.whole = op.take_front(reader.offset());
  return reading;
}

std::string rankedType(const Operand &operand) {
  std::string type = "tensor<";
  for (const std::string &size : operand.shape)
    type += size + "x";
  return type + splitTensorType(operand.type).second.str();
}

std::optional<Fix> castFix(StringRef text, const Reading &reading) {
  auto offsetOf = [&](const char *place) -> int64_t { return place - text.begin(); };
  const StringRef before = text.take_front(offsetOf(reading.whole.begin())).take_back(reach);
  OpReader head(before.substr(before.rfind('%')));
  const StringRef result = head.next();
  if (!head.consume("=") || !head.next().empty())
    return std::nullopt;
  const int64_t begin = offsetOf(result.begin());
  const StringRef line = text.slice(startOfLine(text, begin), begin);
  const std::string separator =
      std::string(lineEndOf(text)) + line.take_while([](char it) { return llvm::isSpace(it); }).str();

  Fix fix{"Cast to a ranked tensor", {{begin, begin, ""}}};
  auto replace = [&](StringRef piece, std::string by) {
    fix.edits.push_back({offsetOf(piece.begin()), offsetOf(piece.end()), std::move(by)});
  };
  auto freshName = [&](StringRef value) {
    std::string name = "%ranked_" + value.drop_front().split('#').first.str();
    while (text.contains(name) || StringRef(fix.edits.front().text).contains(name))
      name += "_1";
    return name;
  };
  for (const Operand &operand : reading.operands) {
    const std::string name = freshName(operand.value);
    fix.edits.front().text += llvm::formatv("{0} = tensor.cast {1} : {2} to {3}{4}", name, operand.value,
                                            operand.type, rankedType(operand), separator);
    replace(operand.value, name);
    replace(operand.type, rankedType(operand));
  }
  if (reading.result) {
    const std::string name = freshName(result);
    const std::string type = rankedType(*reading.result);
    replace(result, name);
    replace(reading.result->type, llvm::formatv("{0}{1}{2} = tensor.cast {3} : {0} to {4}", type, separator,
                                                result, name, reading.result->type));
  }
  llvm::stable_sort(fix.edits, [](const Edit &a, const Edit &b) { return a.begin < b.begin; });
  return fix;
}

} // namespace

void explainUnranked(Diagnostic &diagnostic, std::string_view wholeText) {
  const StringRef text = wholeText;
  const int64_t at = std::min<int64_t>(diagnostic.range.begin, std::ssize(text));
  if (!text.slice(std::max<int64_t>(0, at - reach), at + reach).contains(unrankedType))
    return;
  for (int64_t begin = at; begin >= std::max<int64_t>(0, at - reach); --begin) {
    const StringRef op = text.substr(begin, 2 * reach);
    std::optional<Reading> reading;
    if (op.starts_with("tensor.pad"))
      reading = readPad(op);
    else if (op.starts_with("tensor.expand_shape") || op.starts_with("tensor.collapse_shape"))
      reading = readReshape(op);
    else if (op.starts_with("linalg.pooling_") || op.starts_with("linalg.conv_"))
      reading = readLinalg(op);
    if (!reading)
      continue;
    llvm::erase_if(reading->operands, [](const Operand &it) { return !it.type.starts_with(unrankedType); });
    // Linalg's parser blames the token after the op.
    const StringRef between = text.slice(begin + reading->whole.size(), at).trim();
    if (!between.empty() && !between.starts_with("//"))
      return;
    if (reading->operands.empty())
      continue;
    diagnostic.range.begin = begin;
    const Operand &first = reading->operands.front();
    diagnostic.message =
        llvm::formatv("'{0}' needs a rank, but {1} is the unranked {2}; cast it to {3} first",
                      op.take_until([](char it) { return llvm::isSpace(it) || it == '{' || it == '%'; }),
                      first.value, first.type, rankedType(first));
    diagnostic.fix = castFix(text, *reading);
    return;
  }
}

} // namespace loupe::text
