#include "passes/winograd/FoldedFilter.h"

#include <mlir/Dialect/Utils/IndexingUtils.h>

using namespace mlir;

namespace loupe::passes::winograd {
namespace {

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

void transformFilter(const Convolution &convolution, const WinogradPlan &plan, ArrayRef<char> weights,
                     MutableArrayRef<char> bytes) {
  const Array &filter = convolution.filter;
  auto from = cast<FloatType>(getElementTypeOrSelf(filter.value)),
       to = cast<FloatType>(getElementTypeOrSelf(convolution.output.value));
  const ByDim<int64_t> sizes = plan.sizes(convolution, Stage::Filter);
  const Layout layout = plan.pointLayout(Stage::Filter);
  const bool isSplat = weights.size() * 8 == from.getWidth();
  const ByDim<int64_t> source = isSplat ? ByDim<int64_t>{} : stridesOf(filter.layout, shapeOf(filter.value));
  const ByDim<int64_t> target = stridesOf(layout, sizes.in(layout));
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
}

} // namespace

llvm::Expected<TypedAttr> foldFilter(const Convolution &convolution, const WinogradPlan &plan,
                                     const WeightFolder &weights) {
  const auto type =
      RankedTensorType::get(plan.sizes(convolution, Stage::Filter).in(plan.pointLayout(Stage::Filter)),
                            getElementTypeOrSelf(convolution.output.value));
  const Value filter = convolution.filter.value;
  if (const Refusal refusal =
          weights.refuse(filter, type.getNumElements() * type.getElementTypeBitWidth() / 8))
    return llvm::createStringError(*refusal);
  return weights.fold(filter, type, "winograd", [&](ArrayRef<char> from, MutableArrayRef<char> to) {
    transformFilter(convolution, plan, from, to);
  });
}

} // namespace loupe::passes::winograd
