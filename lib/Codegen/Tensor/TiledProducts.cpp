//===- TiledProducts.cpp - Which products get tiles, and how --------------===//

#include "TiledProducts.h"

#include "../MicroKernels/MicroKernel.h"
#include "Constants.h"
#include "PackedLayout.h"
#include "Preparer.h"
#include "latebind/Support/Levels.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace latebind;

/// The fewest weights with which one output keeps a register tile busy.
static constexpr int64_t kMinLoneFilter = 32;

static bool isWorthTiling(linalg::LinalgOp op, const MatmulForm &form) {
  if (op.getShape(op.getDpsInitOperand(0)).back() != 1)
    return true;
  Value filter = form.rhs->get();
  return !op.getMatchingIndexingMap(form.lhs).isProjectedPermutation(
             /*allowZeroInResults=*/true) &&
         (isConstant(filter) || isVariable(filter)) &&
         cast<ShapedType>(filter.getType()).hasStaticShape() &&
         cast<ShapedType>(filter.getType()).getNumElements() >= kMinLoneFilter;
}

/// Narrow weights must be packed, and a lane may take a run of the input.
static bool suitsNarrowKernels(linalg::LinalgOp op, const MatmulForm &form) {
  ElementsAttr weights = findConstant(form.rhs->get());
  return weights && !getConstantBytes(weights).empty() &&
         cast<ShapedType>(form.rhs->get().getType()).hasStaticShape() &&
         op.getMatchingIndexingMap(form.lhs).getResults().back() ==
             getAffineDimExpr(op.getNumLoops() - 1, op.getContext());
}

bool latebind::shouldTile(linalg::LinalgOp op, const MatmulForm &form) {
  bool isNarrow = form.types.rhs != form.types.accumulated;
  return hasPortableMicroKernel(form.types) && isWorthTiling(op, form) &&
         (isNarrow ? suitsNarrowKernels(op, form)
                   : form.types.lhs == form.types.rhs);
}

int64_t latebind::countShortSteps(linalg::LinalgOp op, const MatmulForm &form) {
  if (form.types.lhs != DType::U8 || form.types.rhs != DType::I8)
    return 0;
  ArrayRef<int64_t> shape = op.getShape(form.rhs);
  SmallVector<int64_t> strides = computeStrides(shape);
  PackedLayout::Loops columns, depths;
  for (unsigned loop : llvm::seq(op.getNumLoops()))
    if (auto dim = op.getMatchingIndexingMap(form.rhs).getResultPosition(
            getAffineDimExpr(loop, op.getContext())))
      (loop < op.getNumParallelLoops() ? columns : depths)
          .emplace_back(shape[*dim], strides[*dim]);

  const auto *weights = reinterpret_cast<const int8_t *>(
      getConstantBytes(findConstant(form.rhs->get())).data());
  SmallVector<int64_t> offsets = listOffsets(depths);
  int64_t channels = depths.back().first, steps = getMaxShortSteps(channels);
  SmallVector<int8_t> column(offsets.size());
  for (int64_t start : listOffsets(columns)) {
    for (auto [weight, offset] : llvm::zip_equal(column, offsets))
      weight = weights[start + offset];
    while (steps > 0 &&
           findGreatestShortSum<int8_t>(column, channels, steps) > kMaxShortSum)
      --steps;
  }
  return steps;
}
