#include "passes/winograd/FoldedFilter.h"

#include <llvm/Support/BLAKE3.h>
#include <mlir/Dialect/Utils/IndexingUtils.h>
#include <mlir/IR/DialectResourceBlobManager.h>
#include <mlir/IR/Matchers.h>

using namespace mlir;

namespace loupe::passes::winograd {
namespace {

/// As bytes in memory. As text they take twice as many.
constexpr int64_t largestResource = int64_t{256} << 20;

/// In double precision, along one axis.
SmallVector<double> evaluate(const Recipe &recipe, SmallVector<double> values) {
  for (const Recipe::Step &step : recipe.steps)
    values.push_back((step.addend ? values[*step.addend] : 0) + step.factor * values[step.term]);
  return llvm::map_to_vector(recipe.outputs, [&](int output) { return values[output]; });
}

ByDim<int64_t> stridesOf(const Layout &layout, ArrayRef<int64_t> shape) {
  ByDim<int64_t> strides{};
  for (const auto &[dim, stride] : llvm::zip_equal(layout, computeStrides(shape)))
    strides[dim] = stride;
  return strides;
}

double readFloat(ArrayRef<char> bytes, int64_t index, FloatType type) {
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[index * type.getWidth() / 8], type.getWidth() / 8);
  APFloat value(type.getFloatSemantics(), APInt(type.getWidth(), bits));
  bool inexact = false;
  value.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven, &inexact);
  return value.convertToDouble();
}

void writeFloat(MutableArrayRef<char> bytes, int64_t index, FloatType type, double number) {
  APFloat value(number);
  bool inexact = false;
  value.convert(type.getFloatSemantics(), APFloat::rmNearestTiesToEven, &inexact);
  const uint64_t bits = value.bitcastToAPInt().getZExtValue();
  std::memcpy(&bytes[index * type.getWidth() / 8], &bits, type.getWidth() / 8);
}

DenseResourceElementsAttr asResource(RankedTensorType type, ArrayRef<char> bytes) {
  const std::string name =
      "winograd_" + llvm::toHex(llvm::BLAKE3::hash<12>(llvm::arrayRefFromStringRef(llvm::toStringRef(bytes))),
                                /*LowerCase=*/true);
  auto &resources = DenseResourceElementsHandle::getManagerInterface(type.getContext());
  if (DialectResourceBlobManager::BlobEntry *known = resources.getBlobManager().lookup(name))
    return DenseResourceElementsAttr::get(type,
                                          {known, type.getContext()->getLoadedDialect<BuiltinDialect>()});
  return DenseResourceElementsAttr::get(
      type, name, HeapAsmResourceBlob::allocateAndCopyWithAlign(bytes, alignof(double)));
}

} // namespace

llvm::Expected<DenseResourceElementsAttr> foldFilter(const Convolution &convolution,
                                                     const WinogradPlan &plan) {
  const Array &filter = convolution.filter;
  Attribute constant;
  matchPattern(filter.value, m_Constant(&constant));
  auto dense = dyn_cast_if_present<DenseElementsAttr>(constant);
  auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(constant);
  if (!dense && !resource)
    return llvm::createStringError("it is not a constant tensor");
  const ArrayRef<char> weights = dense ? dense.getRawData() : resource.getData();
  auto from = cast<FloatType>(getElementTypeOrSelf(filter.value)),
       to = cast<FloatType>(getElementTypeOrSelf(convolution.output.value));
  if (resource && std::ssize(weights) < llvm::product_of(shapeOf(filter.value)) * from.getWidth() / 8)
    return llvm::createStringError("its values are elided");

  const ByDim<int64_t> sizes = plan.sizes(convolution, Stage::Filter);
  const Layout layout = plan.pointLayout(Stage::Filter);
  const auto type = RankedTensorType::get(sizes.in(layout), to);
  if (type.getNumElements() > largestResource / (to.getWidth() / 8))
    return llvm::createStringError("it would take more than 256 MiB");
  std::vector<char> bytes(type.getNumElements() * to.getWidth() / 8);
  const ByDim<int64_t> source =
      dense && dense.isSplat() ? ByDim<int64_t>{} : stridesOf(filter.layout, shapeOf(filter.value));
  const ByDim<int64_t> target = stridesOf(layout, type.getShape());
  const Recipe recipe = recipeFor(Stage::Filter, plan.algorithm.fmr, plan.scaling);
  const auto along = [&](Axis axis, function_ref<double(int64_t)> valueAt) {
    SmallVector<double> values = llvm::map_to_vector(llvm::seq(plan.algorithm.r(axis)), valueAt);
    return plan.algorithm.transforms[axis] ? evaluate(recipe, std::move(values)) : values;
  };
  for (const int64_t channel : llvm::seq(sizes[Channel]))
    for (const int64_t feature : llvm::seq(sizes[Feature])) {
      const int64_t first = channel * source[Channel] + feature * source[Feature];
      const auto rows = llvm::map_to_vector<5>(llvm::seq(sizes[Row]), [&](int64_t row) {
        return along(Horizontal, [&](int64_t column) {
          return readFloat(weights, first + row * source[Row] + column * source[Column], from);
        });
      });
      for (const int64_t column : llvm::seq(sizes[PointColumn]))
        for (const auto &[row, value] :
             llvm::enumerate(along(Vertical, [&](int64_t tap) { return rows[tap][column]; })))
          writeFloat(bytes,
                     row * target[PointRow] + column * target[PointColumn] + channel * target[Channel] +
                         feature * target[Feature],
                     to, value);
    }
  return asResource(type, bytes);
}

} // namespace loupe::passes::winograd
