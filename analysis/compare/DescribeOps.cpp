#include "analysis/compare/DescribeOps.h"

#include "analysis/compare/FlowEdges.h"
#include "support/text/ElideData.h"
#include "support/text/Shorten.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

#include <mlir/Interfaces/CallInterfaces.h>
#include <mlir/Support/DebugStringHelper.h>

namespace loupe::analysis {
namespace {

using mlir::Operation;
using mlir::Value;

constexpr size_t maxOpTextBytes = 300;
constexpr size_t maxListedWords = 12;

template <typename Items, typename Spell> std::string joinWords(Items &&items, Spell spell) {
  std::vector<std::string> words;
  for (auto item : items) {
    if (words.size() == maxListedWords)
      return llvm::join(words, ", ") + ", …";
    words.push_back(spell(item));
  }
  return llvm::join(words, ", ");
}

/// Nothing for what may be as large as a model's weights.
std::optional<std::string> spellAttribute(mlir::Attribute attribute) {
  if (auto splat = mlir::dyn_cast<mlir::SplatElementsAttr>(attribute))
    attribute = splat.getSplatValue<mlir::Attribute>();
  if (auto number = mlir::dyn_cast<mlir::FloatAttr>(attribute)) {
    llvm::SmallString<16> digits;
    number.getValue().toString(digits, /*FormatPrecision=*/6, /*FormatMaxPadding=*/6);
    return digits.str().str() +
           (digits.find_first_not_of("-0123456789") == llvm::StringRef::npos ? ".0" : "");
  }
  if (auto array = mlir::dyn_cast<mlir::DenseI64ArrayAttr>(attribute);
      array && array.size() <= largestShownConstant)
    return "[" +
           joinWords(array.asArrayRef(),
                     [](int64_t n) { return mlir::ShapedType::isDynamic(n) ? "?" : std::to_string(n); }) +
           "]";
  if (auto elements = mlir::dyn_cast<mlir::ElementsAttr>(attribute); elements && elements.size() > 8)
    return std::nullopt;
  std::string text;
  llvm::raw_string_ostream stream(text);
  attribute.print(stream, /*elideType=*/true);
  return elideData(text);
}

/// A number stands for itself, since its name says less.
std::string spellOperand(const WrittenOps &ops, Value value) {
  mlir::Attribute constant;
  if (auto op = value.getDefiningOp<mlir::arith::ConstantOp>())
    constant = op.getValue();
  if (mlir::isa_and_present<mlir::IntegerAttr, mlir::FloatAttr, mlir::SplatElementsAttr>(constant))
    return *spellAttribute(constant);
  return ops.source().nameOf(value);
}

std::string spellMixed(const WrittenOps &ops, llvm::ArrayRef<mlir::OpFoldResult> list) {
  return "[" +
         joinWords(list,
                   [&](mlir::OpFoldResult entry) {
                     if (auto value = mlir::dyn_cast<Value>(entry))
                       return spellOperand(ops, value);
                     return *spellAttribute(mlir::cast<mlir::Attribute>(entry));
                   }) +
         "]";
}

std::string detailOf(const WrittenOps &ops, Operation *op) {
  namespace vector = mlir::vector;
  using Words = std::string;
  return llvm::TypeSwitch<Operation *, Words>(op)
      .Case([](vector::TransposeOp op) { return *spellAttribute(op.getPermutationAttr()); })
      .Case<vector::ExtractStridedSliceOp, vector::InsertStridedSliceOp>(
          [](auto op) { return "at " + *spellAttribute(op.getOffsets()); })
      .Case<vector::ExtractOp, vector::InsertOp>(
          [&](auto op) { return "at " + spellMixed(ops, op.getMixedPosition()); })

      .Case<mlir::arith::CmpIOp, mlir::arith::CmpFOp>(
          [](auto op) { return stringifyEnum(op.getPredicate()).str(); })
      .Case([](mlir::affine::AffineApplyOp op) { return mlir::debugString(op.getAffineMap().getResult(0)); })
      .Case([&](mlir::scf::ForOp op) -> Words {
        Words bounds = ops.source().nameOf(op.getInductionVar()) + " = " +
                       spellOperand(ops, op.getLowerBound()) + " to " + spellOperand(ops, op.getUpperBound());
        const Words step = spellOperand(ops, op.getStep());
        return step == "1" ? bounds : bounds + " step " + step;
      })
      .Case([](mlir::CallOpInterface op) -> Words {
        auto callee = llvm::dyn_cast_if_present<mlir::SymbolRefAttr>(op.getCallableForCallee());
        return callee ? mlir::debugString(callee) : "";
      })
      .Default([&](Operation *op) -> Words {
        auto basis = op->getAttrOfType<mlir::DenseI64ArrayAttr>("static_basis");
        return basis ? "basis " + *spellAttribute(basis) : "";
      });
}

OpNotes notesOn(const WrittenOps &ops, Operation *op) {
  OpNotes notes{detailOf(ops, op)};
  for (Value operand : op->getOperands())
    if (mlir::isa<mlir::ShapedType>(operand.getType()) && isInlineOperand(ops, operand))
      if (std::string word = spellOperand(ops, operand); word.starts_with('%'))
        notes.inputs.push_back(std::move(word));
  return notes;
}

/// The first attribute of `op` that `other` lacks or has otherwise.
std::string differingAttribute(Operation *op, Operation *other) {
  for (mlir::NamedAttribute attribute : op->getAttrDictionary()) {
    if (other->getAttr(attribute.getName()) == attribute.getValue() ||
        attribute.getName() == "operandSegmentSizes")
      continue;
    return attribute.getName().str() + " = " + spellAttribute(attribute.getValue()).value_or("…");
  }
  return "";
}

/// Indices are spelled as a subscript, `%buffer[%i, 0]`, and whole, since a part of one would mislead.
std::string inlineOperandsOf(const WrittenOps &ops, Operation *op) {
  const auto spell = [&](Value value) { return spellOperand(ops, value); };
  const auto spellIfInline = [&](Value value) { return isInlineOperand(ops, value) ? spell(value) : ""; };
  if (auto slice = mlir::dyn_cast<mlir::OffsetSizeAndStrideOpInterface>(op)) {
    const unsigned whole = slice.getOffsetSizeAndStrideStartOperandIndex() - 1;
    const std::string part = whole > 0 ? spellIfInline(op->getOperand(0)) : "";
    return (part.empty() ? "" : part + ", ") + spellIfInline(op->getOperand(whole)) +
           spellMixed(ops, slice.getMixedOffsets());
  }
  // Bounds are in a loop's detail, and padding matters little.
  mlir::OperandRange operands = op->getOperands();
  if (auto loop = mlir::dyn_cast<mlir::scf::ForOp>(op))
    operands = loop.getInitArgs();

  else if (auto read = mlir::dyn_cast<mlir::vector::TransferReadOp>(op))
    operands = operands.take_front(1 + read.getIndices().size());
  const bool subscripts =
      mlir::isa<mlir::VectorTransferOpInterface, mlir::vector::LoadOp, mlir::vector::StoreOp,
                mlir::vector::MaskedLoadOp, mlir::vector::MaskedStoreOp, mlir::memref::LoadOp,
                mlir::memref::StoreOp, mlir::tensor::ExtractOp, mlir::tensor::InsertOp>(op);

  std::vector<std::string> words;
  while (!operands.empty() && words.size() <= maxListedWords) {
    const Value value = operands.front();
    const bool indexed = subscripts && mlir::isa<mlir::TensorType, mlir::MemRefType>(value.getType());
    const mlir::OperandRange indices =
        operands.slice(1, indexed ? mlir::cast<mlir::ShapedType>(value.getType()).getRank() : 0);
    if (indexed)
      words.push_back(spellIfInline(value) + "[" + joinWords(indices, spell) + "]");
    else if (isInlineOperand(ops, value))
      words.push_back(spell(value));
    operands = operands.drop_front(1 + indices.size());
  }
  return joinWords(words, std::identity());
}

std::string onOneLine(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(text, words);
  return llvm::join(words, " ");
}

OpView viewOf(const WrittenOps &ops, int index) {
  Operation *op = ops[index].op;
  const SourceMap &source = ops.source();
  OpView view{.op = source.spellingOf(op).str(), .range = *source.rangeOf(op)};

  const int64_t end = ops.holdsOps(index) ? source.rangeOf(ops[index + 1].op)->begin : view.range.end;
  const llvm::StringRef text = llvm::StringRef(source.text()).slice(view.range.begin, end);
  view.text = shortened(onOneLine(shortened(elideData(text), 4 * maxOpTextBytes)), maxOpTextBytes);
  if (ops.holdsOps(index))
    view.text += " …";
  if (text.starts_with("%"))
    view.value = onOneLine(shortened(text.split('=').first, maxOpTextBytes));

  const auto spellType = [](mlir::Type type) { return mlir::debugString(type); };
  if (op->getNumResults() > 1 && llvm::all_equal(op->getResultTypes()))
    view.type = std::to_string(op->getNumResults()) + " × " + spellType(op->getResult(0).getType());
  else
    view.type = joinWords(op->getResultTypes(), spellType);

  view.inlineOperands = inlineOperandsOf(ops, op);
  return view;
}

} // namespace

FlowOpText describeOps(const Pairing &pairing, int before, int after) {
  const Change change = before == noOp ? pairing.after[after].change : pairing.before[before].change;
  FlowOpText text{.pair = {.change = change}};
  if (before != noOp) {
    text.pair.before = viewOf(pairing.before, before);
    text.before = notesOn(pairing.before, pairing.before[before].op);
  }
  if (after != noOp) {
    text.pair.after = viewOf(pairing.after, after);
    text.after = notesOn(pairing.after, pairing.after[after].op);
  }
  if (change == Change::Changed && before != noOp && after != noOp && text.before.detail.empty() &&
      text.after.detail.empty() && text.pair.before->type == text.pair.after->type &&
      llvm::equal(pairing.before[before].op->getOperandTypes(), pairing.after[after].op->getOperandTypes())) {
    text.before.detail = differingAttribute(pairing.before[before].op, pairing.after[after].op);
    text.after.detail = differingAttribute(pairing.after[after].op, pairing.before[before].op);
  }
  return text;
}

} // namespace loupe::analysis
