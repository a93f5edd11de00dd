#include "engine/text/Unranked.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>

namespace loupe::text {
namespace {

using llvm::StringRef;
using Pieces = llvm::SmallVector<StringRef>;
using Shape = llvm::SmallVector<std::string>;

/// How far around the error its op is looked for.
constexpr int64_t reach = 2000;
constexpr StringRef unrankedType = "tensor<*x";

Pieces groupsOf(const llvm::Twine &pattern, StringRef text) {
  Pieces groups;
  llvm::Regex(pattern.str()).match(text, &groups);
  return groups;
}

/// Splits at the commas outside brackets.
Pieces listItems(StringRef list) {
  Pieces items;
  int depth = 0;
  size_t begin = 0;
  for (size_t at = 0; at <= list.size(); ++at) {
    const char next = at < list.size() ? list[at] : ',';
    depth += StringRef("<[(").contains(next) - StringRef(">])").contains(next);
    if (next == ',' && depth <= 0) {
      if (const StringRef item = list.slice(begin, at).trim(); !item.empty())
        items.push_back(item);
      begin = at + 1;
    }
  }
  return items;
}

/// Empty for an unranked type.
Shape shapeOf(StringRef type) {
  Shape shape;
  const Pieces groups = groupsOf("^tensor<(([0-9]+x|[?]x)*)", type);
  for (StringRef size : llvm::split(groups.empty() ? "" : groups[1], 'x'))
    if (!size.empty())
      shape.push_back(size.str());
  return shape;
}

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

const std::string space = "[[:space:]]*";
const std::string valuePattern = "(%[-A-Za-z0-9_$.#]+)";
const std::string typePattern = "(tensor<[^<>]*(<[^<>]*>)?>)";

std::optional<Reading> readPad(StringRef op) {
  const Pieces head = groupsOf("^tensor.pad" + space + valuePattern + "[^[]*low" + space + "\\[([^]]*)]", op);
  const Pieces types =
      groupsOf("}" + space + ":" + space + typePattern + space + "to" + space + typePattern, op);
  if (head.empty() || types.empty())
    return std::nullopt;
  return Reading{op.take_front(types[0].end() - op.begin()),
                 {{head[1], types[1], Shape(listItems(head[2]).size(), "?")}}};
}

std::optional<Reading> readReshape(StringRef op) {
  const Pieces groups = groupsOf("^tensor.(expand|collapse)_shape" + space + valuePattern + space +
                                     "\\[((\\[[^]]*][[:space:],]*)*)][^:]*:" + space + typePattern + space +
                                     "into" + space + typePattern,
                                 op);
  if (groups.empty())
    return std::nullopt;
  const Shape result = shapeOf(groups[7]);
  Operand source{groups[2], groups[5]};
  Shape collapsed;
  size_t next = 0;
  for (StringRef group : listItems(groups[3])) {
    const size_t count = group.count(',') + 1;
    auto sizeAt = [&](size_t dimension) { return dimension < result.size() ? result[dimension] : "?"; };
    if (groups[1] == "collapse") {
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
  Reading reading{groups[0], {source}};
  if (groups[1] == "collapse" && (collapsed != result || groups[7].starts_with(unrankedType)))
    reading.result = {"", groups[7], collapsed};
  return reading;
}

std::optional<Reading> readLinalg(StringRef op) {
  const Pieces groups =
      groupsOf("^linalg.(pooling|conv_([123])d)_?([a-z]*)[^(]*ins" + space + "\\(([^:]*):([^)]*)\\)" + space +
                   "outs" + space + "\\(([^:]*):([^)]*)\\)(" + space + "->" + space + typePattern + ")?",
               op);
  if (groups.empty())
    return std::nullopt;
  const size_t rank = groups[3].empty() && !groups[2].empty() ? groups[2].front() - '0' : groups[3].size();
  Reading reading{groups[0]};
  const Pieces values = listItems(groups[4]);
  const Pieces types = listItems(groups[5]);
  for (auto [value, type] : llvm::zip(values, types)) {
    const bool isWindow = groups[1] == "pooling" && reading.operands.size() == 1 && rank >= 2;
    reading.operands.push_back({value, type, Shape(isWindow ? rank - 2 : rank, "?")});
  }
  const bool rankedResult = !groups[9].empty() && !groups[9].starts_with(unrankedType);
  reading.operands.push_back(
      {groups[6].trim(), groups[7].trim(), rankedResult ? shapeOf(groups[9]) : Shape(rank, "?")});
  if (!groups[9].empty() && !rankedResult)
    reading.result = {"", groups[9], Shape(rank, "?")};
  return reading;
}

/// `operand.type` with `operand.shape`.
std::string rankedType(const Operand &operand) {
  std::string type = "tensor<";
  for (const std::string &size : operand.shape)
    type += size + "x";
  const Pieces element = groupsOf("^tensor<([0-9]+x|[?*]x)*(.*)$", operand.type);
  return type + (element.empty() ? ">" : element[2].str());
}

std::optional<Fix> castFix(StringRef text, const Reading &reading) {
  auto offsetOf = [&](const char *place) -> int64_t { return place - text.begin(); };
  const StringRef before = text.take_front(offsetOf(reading.whole.begin())).take_back(reach);
  const Pieces head = groupsOf(valuePattern + space + "=" + space + "$", before);
  if (head.empty())
    return std::nullopt;
  const int64_t begin = offsetOf(head[0].begin());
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
    const std::string name = freshName(head[1]);
    const std::string type = rankedType(*reading.result);
    replace(head[1], name);
    replace(reading.result->type, llvm::formatv("{0}{1}{2} = tensor.cast {3} : {0} to {4}", type, separator,
                                                head[1], name, reading.result->type));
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
