//===- ReductionRules.cpp - Gradients of reductions -----------------------===//

#include "Rules.h"

#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Statistics.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::autodiff;
using namespace latebind::graph;
using namespace latebind::late;

/// Returns for each element the product of the others along `axes`. Nothing is
/// divided, so a zero does no harm.
static Tensor multiplyOthers(Tensor x, ArrayRef<int64_t> axes, Tensor factor) {
  for (int64_t axis : axes) {
    for (bool isReversed : {false, true})
      factor = factor * accumulate(Reduction::Prod, x, axis,
                                   /*isExclusive=*/true, isReversed);
    x = reduce(Reduction::Prod, x, {{axis}}, /*keepDims=*/true);
  }
  return factor;
}

void autodiff::pullBack(Site &s, ReduceOp op) {
  SmallVector<int64_t> axes = llvm::to_vector(llvm::seq(s.x.getRank()));
  if (op.getAxes())
    axes = llvm::map_to_vector(
        *op.getAxes(), [&](int64_t axis) { return fromStart(axis, s.x); });
  SizeList shape = Size::allOf(s.x), kept = shape;
  Size count = 1;
  for (int64_t axis : axes)
    count = count * std::exchange(kept[axis], 1);
  auto keepDims = [&](Tensor reduced) {
    return op.getKeepDims() || reduced.getRank() == 0 ? reduced
                                                      : reshape(reduced, kept);
  };
  Tensor g = keepDims(s.g);
  Type type = g.getElementType();
  switch (op.getKind()) {
  case Reduction::Mean:
    g = g / convert(count.atLeast(1).toScalar(g.getBuilder(), 64), type);
    [[fallthrough]];
  case Reduction::Sum:
    return s.add(0, broadcastTo(g, shape));
  case Reduction::Prod:
    return s.add(0, multiplyOthers(s.x, axes, g));
  default:
    // Equal extremes share the gradient.
    Tensor isExtreme = convert(equal(s.x, keepDims(s.y)), type);
    s.add(0, isExtreme * (g / reduce(Reduction::Sum, isExtreme, axes,
                                     /*keepDims=*/true)));
  }
}

void autodiff::pullBack(Site &s, ScanOp op) {
  auto scanAlike = [&](Reduction kind, Tensor x, bool isExclusive) {
    return accumulate(kind, x, op.getAxis(), isExclusive, op.getReverse());
  };
  auto sumLater = [&](Tensor terms) {
    return accumulate(Reduction::Sum, terms, op.getAxis(), op.getExclusive(),
                      !op.getReverse());
  };
  if (op.getKind() == Reduction::Sum)
    return s.add(0, sumLater(s.g));
  if (op.getKind() != Reduction::Prod)
    return;
  // The first zero cannot be divided out, so its products are made without it.
  Tensor isZero = equal(s.x, 0);
  Tensor isFirst =
      isZero & equal(scanAlike(Reduction::Sum, toI32(isZero), true), 0);
  Tensor without =
      scanAlike(Reduction::Prod, select(isFirst, 1, s.x), op.getExclusive());
  s.add(0, select(isFirst, sumLater(s.g * without),
                  divNoNan(sumLater(s.g * s.y), s.x)));
}
