//===- WinogradTransform.cpp - Constant matrices times vectors ------------===//

#include "WinogradTransform.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

WinogradTransform::WinogradTransform(KernelBuilder &builder,
                                     kernel::WinogradAxisAttr axis,
                                     Winograd::Matrix Winograd::*which)
    : b(builder), matrix(Winograd(axis).*which) {
  // A column of the output's matrix is a point, and any other is a power.
  for (size_t column : llvm::seq(matrix[0].size()))
    groups.push_back(which == &Winograd::output ? column / 2 : column % 2);
}

Value WinogradTransform::getFactor(double value, Value like) const {
  return arith::ConstantOp::create(
      b,
      DenseElementsAttr::get(cast<VectorType>(like.getType()), float(value)));
}

WinogradTransform::Term WinogradTransform::add(ArrayRef<Term> terms) const {
  Term sum = terms.front();
  for (Term term : terms.drop_front()) {
    if (std::abs(term.factor) == 1 && sum.factor != 1)
      std::swap(term, sum);
    double ratio = term.factor / sum.factor;
    if (ratio == 1)
      sum.vector = b.add(sum.vector, term.vector);
    else if (ratio == -1)
      sum.vector = arith::SubFOp::create(b, sum.vector, term.vector);
    else
      sum.vector =
          b.multiplyAdd(getFactor(ratio, sum.vector), term.vector, sum.vector);
  }
  return sum;
}

Values WinogradTransform::multiply(const Values &vectors) const {
  Values results;
  for (ArrayRef<double> row : matrix) {
    SmallVector<Term> sums;
    for (size_t group : llvm::reverse(llvm::seq(row.size()))) {
      SmallVector<Term> terms;
      for (size_t column : llvm::reverse(llvm::seq(row.size())))
        if (groups[column] == group && row[column] != 0)
          terms.push_back({vectors[column], row[column]});
      if (!terms.empty())
        sums.push_back(add(terms));
    }
    Term total = add(sums);
    results.push_back(b.createOrFold<arith::MulFOp>(
        total.vector, getFactor(total.factor, total.vector)));
  }
  return results;
}

void WinogradTransform::multiplySquare(
    const WinogradTransform &across, int64_t lanes,
    function_ref<Values(Index)> getColumn, Index rows,
    function_ref<void(Index, const Values &)> putRow) const {
  int64_t columns = across.matrix[0].size();
  if (matrix.size() == 1 || columns == 1) {
    // One dim is direct, so the vectors fit in registers.
    SmallVector<Values> half(matrix.size());
    for (int64_t column : llvm::seq(columns))
      for (auto [row, vector] :
           llvm::zip(half, multiply(getColumn(b.index(column)))))
        row.push_back(vector);
    for (int64_t row : llvm::seq<int64_t>(half.size()))
      b.branch(b.index(row) < rows,
               [&] { putRow(b.index(row), across.multiply(half[row])); });
    return;
  }
  Address half = b.allocate(b.getF32Type(), matrix.size() * columns * lanes);
  b.loop(0, columns, 1, [&](Index column) {
    for (auto [row, vector] : llvm::enumerate(multiply(getColumn(column))))
      b.store(vector, half + (column + row * columns) * lanes, 1, {lanes});
  });
  b.loop(0, rows, 1, [&](Index row) {
    Values vectors;
    for (int64_t column : llvm::seq(columns))
      vectors.push_back(
          b.load(half + (row * columns + column) * lanes, 1, {lanes}));
    putRow(row, across.multiply(vectors));
  });
}
