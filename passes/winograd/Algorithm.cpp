#include "passes/winograd/Algorithm.h"

#include <cmath>

namespace loupe::passes::winograd {
namespace {

using Coefficients = std::vector<double>;
using Matrix = std::vector<Coefficients>;

/// Where polynomials are evaluated, besides infinity, and how MLIR scales each point's values.
struct Interpolation {
  Coefficients points;
  Coefficients inputDivisors;
  Coefficients outputScales;
};

Interpolation interpolationOf(Fmr fmr) {
  switch (fmr) {
  case Fmr::F_2_3:
    return {{0, -1, 1}, {1, 1, 1, 1}, {1, 1, 1, 1}};
  case Fmr::F_4_3:
    return {{0, -1, 1, -2, 2}, {16, 16, 16, 8, 8, 16}, {4, 8, 8, 4, 4, 16}};
  case Fmr::F_2_5:
    return {{0, -1, 1, -0.5, 2}, {8, 8, 8, 8, 4, 8}, {8, 16, 16, 32, 16, 8}};
  }
  llvm_unreachable("unknown fmr");
}

/// Toom-Cook's matrices: evaluation for the filter and the output, and Lagrange's polynomials for the input.
Matrix matrixFor(Stage stage, Fmr fmr, Scaling scaling) {
  const auto [m, r] = getFmrFromWinogradConv2DFmr(fmr);
  const auto [points, mlirInputDivisors, mlirOutputScales] = interpolationOf(fmr);
  const size_t count = points.size() + 1;
  Matrix matrix(stage == Stage::Output ? m : count, Coefficients(stage == Stage::Filter ? r : count));

  for (size_t i = 0; i < count; ++i) {
    const bool isInfinity = i == points.size();
    const auto power = [&](int64_t exponent, int64_t terms) -> double {
      return isInfinity ? exponent == terms - 1 : std::pow(points[i], exponent);
    };
    // The polynomial whose roots are all the other points, and its value at this one.
    Coefficients lagrange(count);
    lagrange.front() = 1;
    double atPoint = 1;
    for (size_t j = 0; j < points.size(); ++j) {
      if (j == i)
        continue;
      for (size_t k = count; k-- > 0;)
        lagrange[k] = (k > 0 ? lagrange[k - 1] : 0) - points[j] * lagrange[k];
      atPoint *= isInfinity ? 1 : points[i] - points[j];
    }

    const double inputScale = scaling == Scaling::Mlir ? 1 / mlirInputDivisors[i] : 1;
    const double outputScale = scaling == Scaling::Mlir ? mlirOutputScales[i] : 1;
    if (stage == Stage::Filter)
      for (int64_t k = 0; k < r; ++k)
        matrix[i][k] = power(k, r) / (atPoint * inputScale * outputScale);
    else if (stage == Stage::Input)
      for (size_t k = 0; k < count; ++k)
        matrix[i][k] = lagrange[k] * inputScale;
    else
      for (int64_t k = 0; k < m; ++k)
        matrix[k][i] = power(k, m) * outputScale;
  }
  return matrix;
}

/// Whether they differ in some signs and agree in others, as those of the points p and -p do.
bool areMirrored(const Coefficients &first, const Coefficients &second) {
  const auto sameSize = [](double a, double b) { return std::abs(a) == std::abs(b); };
  const auto opposite = [](double a, double b) { return a == -b; };
  return std::ranges::equal(first, second, sameSize) && first != second &&
         !std::ranges::equal(first, second, opposite);
}

/// Rewrites `a` as `(a + b) / 2` and `b` as `(b - a) / 2`.
void splitIntoCommonAndOpposite(double &a, double &b) {
  std::tie(a, b) = std::pair((a + b) / 2, (b - a) / 2);
}

/// Skips zeros, and shares the sums that mirrored rows or columns have in common.
class RecipeWriter {
public:
  explicit RecipeWriter(Matrix matrix) {
    recipe.inputs = static_cast<int>(matrix.front().size());
    operands = llvm::to_vector(llvm::seq(recipe.inputs));
    pairColumns(matrix);
    for (size_t i = 0; i < matrix.size(); ++i) {
      if (i + 1 < matrix.size() && areMirrored(matrix[i], matrix[i + 1])) {
        writeMirroredRows(matrix[i], matrix[i + 1]);
        ++i;
      } else {
        recipe.outputs.push_back(sum(matrix[i]));
      }
    }
  }

  Recipe recipe;

private:
  int step(std::optional<int> addend, double factor, int term) {
    recipe.steps.push_back({addend, factor, term});
    return recipe.inputs + static_cast<int>(recipe.steps.size()) - 1;
  }

  void pairColumns(Matrix &matrix) {
    const auto column = [&](size_t k) {
      Coefficients values;
      for (const Coefficients &row : matrix)
        values.push_back(row[k]);
      return values;
    };
    for (size_t k = 0; k + 1 < operands.size(); ++k) {
      if (!areMirrored(column(k), column(k + 1)))
        continue;
      for (Coefficients &row : matrix)
        splitIntoCommonAndOpposite(row[k], row[k + 1]);
      const int total = step(operands[k], 1, operands[k + 1]);
      operands[k + 1] = step(operands[k + 1], -1, operands[k]);
      operands[k] = total;
    }
  }

  void writeMirroredRows(Coefficients common, Coefficients opposite) {
    for (auto [a, b] : llvm::zip_equal(common, opposite))
      splitIntoCommonAndOpposite(a, b);
    const int shared = sum(common);
    const auto [factor, term] = factoredSum(opposite);
    recipe.outputs.push_back(step(shared, -factor, term));
    recipe.outputs.push_back(step(shared, factor, term));
  }

  /// A factor and a value, whose product is the row's sum.
  std::pair<double, int> factoredSum(const Coefficients &row) {
    auto pivot = llvm::find(row, 1.0);
    if (pivot == row.end())
      pivot = llvm::find(row, -1.0);
    if (pivot == row.end())
      pivot = llvm::find_if(row, [](double coefficient) { return coefficient != 0; });
    int value = operands[pivot - row.begin()];
    for (auto it = row.begin(); it != row.end(); ++it)
      if (it != pivot && *it != 0)
        value = step(value, *it / *pivot, operands[it - row.begin()]);
    return {*pivot, value};
  }

  int sum(const Coefficients &row) {
    const auto [factor, term] = factoredSum(row);
    return factor == 1 ? term : step(std::nullopt, factor, term);
  }

  llvm::SmallVector<int> operands;
};

} // namespace

int64_t Recipe::multiplications() const {
  return llvm::count_if(steps, [](const Step &step) { return std::abs(step.factor) != 1; });
}

Recipe recipeFor(Stage stage, Fmr fmr, Scaling scaling) {
  return RecipeWriter(matrixFor(stage, fmr, scaling)).recipe;
}

} // namespace loupe::passes::winograd
