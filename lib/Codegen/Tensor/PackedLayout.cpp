//===- PackedLayout.cpp - The order that a product reads weights ----------===//

#include "PackedLayout.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace latebind;

PackedLayout::PackedLayout(kernel::MatmulOp op)
    : width(op.getTiling()->getPanelWidth()),
      stepDepth(op.getTiling()->getStepDepth()),
      depthRun(op.getTiling()->getDepthRun()) {
  AffineMap map = op.getMaps()[1];
  SmallVector<int64_t> strides =
      computeStrides(op.getRhs().getType().getShape());
  for (auto [loop, size] : llvm::enumerate(op.getStaticLoopSizes())) {
    AffineExpr subscript = getAffineDimExpr(loop, op.getContext());
    std::optional<unsigned> dim = map.getResultPosition(subscript);
    if (!dim)
      continue;
    if (loop < op.getColumnLoop()) {
      batches.emplace_back(size, strides[*dim]);
      shape.push_back(size);
      subscripts.push_back(subscript);
    } else if (loop == op.getColumnLoop()) {
      columns = size;
      columnStride = strides[*dim];
    } else {
      depths.emplace_back(size, strides[*dim]);
      paddedDepth *= size;
    }
  }
  paddedDepth = paddedDepth / depthRun * llvm::alignTo(depthRun, stepDepth);
  shape.push_back(llvm::alignTo(columns, width) * paddedDepth);
}

void PackedLayout::apply(kernel::MatmulOp op, Value packed) const {
  SmallVector<int64_t> sizes = op.getStaticLoopSizes();
  ArrayRef<int64_t> window = ArrayRef(sizes).drop_front(op.getColumnLoop() + 1);
  if (llvm::is_contained(op.getMaps()[0].getResults(),
                         getAffineDimExpr(sizes.size() - 1, op.getContext())))
    window = window.drop_back();
  if (!window.empty())
    op.setWindow(window);
  op.getRhsMutable().assign(packed);
  SmallVector<AffineMap> maps = op.getMaps();
  maps[1] = AffineMap::get(sizes.size(), /*symbolCount=*/0, subscripts,
                           op.getContext());
  op.setIndexingMapsAttr(Builder(op.getContext()).getAffineMapArrayAttr(maps));
  op.setPacked(true);
}

SmallVector<int64_t> latebind::listOffsets(const PackedLayout::Loops &loops) {
  SmallVector<int64_t> offsets{0};
  for (auto [size, stride] : loops) {
    SmallVector<int64_t> nested;
    for (int64_t offset : offsets)
      for (int64_t step : llvm::seq(size))
        nested.push_back(offset + step * stride);
    offsets = std::move(nested);
  }
  return offsets;
}

Operation *latebind::findRepeatingLoop(kernel::MatmulOp op) {
  Operation *found = nullptr;
  if (op.getRhs().getType().hasStaticShape() && !op.hasNarrowOperands())
    for (auto loop = dyn_cast<LoopLikeOpInterface>(op->getParentOp());
         loop && loop.isDefinedOutsideOfLoop(op.getRhs());
         loop = dyn_cast<LoopLikeOpInterface>(loop->getParentOp()))
      found = loop;
  return found;
}
