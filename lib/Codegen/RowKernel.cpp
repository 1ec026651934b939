//===- RowKernel.cpp - The ops that can be fused by rows ------------------===//

#include "RowKernel.h"

#include "Vector/BodyVectorizer.h"
#include "latebind/Dialect/Kernel/KernelOps.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace latebind;

#include "latebind/Codegen/RowKernel.cpp.inc"

/// Every block of rows reads the weights again, so they must stay in cache.
static constexpr int64_t kMaxWeightBytes = 64 << 10;

bool latebind::followsRows(AffineMap map, unsigned depth) {
  return map.getNumResults() >= depth &&
         llvm::all_of(llvm::seq(depth), [&](unsigned loop) {
           return map.getResult(loop) ==
                  getAffineDimExpr(loop, map.getContext());
         });
}

namespace {

struct MatmulRows : RowKernel::ExternalModel<MatmulRows, kernel::MatmulOp> {
  SmallVector<AffineMap> getOperandMaps(Operation *op) const {
    return cast<kernel::MatmulOp>(op).getMaps();
  }

  /// A product can go a few rows at a time if its batches are outermost, and
  /// each has its own right operand or they share a small one.
  bool hasRows(Operation *op, unsigned depth) const {
    auto matmul = cast<kernel::MatmulOp>(op);
    if (matmul.getColumnLoop() != depth)
      return false;
    auto isBatch = [&](unsigned loop) { return isBatchLoop(op, loop); };
    auto outer = llvm::to_vector(llvm::seq(depth));
    if (!std::is_partitioned(outer.begin(), outer.end(), isBatch))
      return false;
    if (!matmul.getPacked())
      return llvm::any_of(outer, isBatch);
    ShapedType weights = matmul.getRhs().getType();
    return weights.getNumElements() * weights.getElementTypeBitWidth() / 8 <=
           kMaxWeightBytes;
  }

  bool hasReduction(Operation *) const { return true; }

  /// Each piece of a batch would copy its right operand again.
  bool isBatchLoop(Operation *op, unsigned loop) const {
    return getOperandMaps(op)[1].isFunctionOfDim(loop);
  }

  IterationSpace buildIterationSpace(Operation *op, KernelBuilder &b) const {
    IterationSpace space(b, op->getOperands(), getOperandMaps(op));
    space.setSizes(cast<kernel::MatmulOp>(op).getStaticLoopSizes());
    return space;
  }

  Index buildRowCycles(Operation *, Index vectors) const { return vectors / 2; }

  MemRefType getPanelCopyType(Operation *op) const {
    auto matmul = cast<kernel::MatmulOp>(op);
    if (matmul.getPacked())
      return {};
    return MemRefType::get(getPanelCopySize(matmul),
                           matmul.getRhs().getType().getElementType());
  }

  void emitBlock(Operation *op, const CpuTarget &target,
                 const RowBlock &block) const {
    emitMatmul(cast<kernel::MatmulOp>(op), target, &block);
  }
};

/// One model serves all of linalg's structured ops.
struct LinalgRows : RowKernel::FallbackModel<LinalgRows> {
  SmallVector<AffineMap> getOperandMaps(Operation *op) const {
    return cast<linalg::LinalgOp>(op).getIndexingMapsArray();
  }

  /// There may be one more loop, which runs along the last dim of its operands.
  bool hasRows(Operation *op, unsigned depth) const {
    auto structured = cast<linalg::LinalgOp>(op);
    SmallVector<AffineMap> maps = getOperandMaps(op);
    if (!canEmitLinalg(structured) || structured.getNumLoops() < depth ||
        structured.getNumLoops() > depth + 1 ||
        !followsRows(maps.back(), depth))
      return false;
    return llvm::all_of(maps, [&](AffineMap map) {
      return !map.isFunctionOfDim(depth) ||
             map.getResults().back() ==
                 getAffineDimExpr(depth, op->getContext());
    });
  }

  bool hasReduction(Operation *op) const {
    return cast<linalg::LinalgOp>(op).getNumReductionLoops() != 0;
  }

  bool isBatchLoop(Operation *, unsigned) const { return false; }

  IterationSpace buildIterationSpace(Operation *op, KernelBuilder &b) const {
    return {b, op->getOperands(), getOperandMaps(op)};
  }

  Index buildRowCycles(Operation *op, Index vectors) const {
    return vectors * estimateCycles(op->getRegion(0).front());
  }

  MemRefType getPanelCopyType(Operation *) const { return {}; }

  void emitBlock(Operation *op, const CpuTarget &target,
                 const RowBlock &block) const {
    emitLinalg(cast<linalg::LinalgOp>(op), target, &block);
  }
};

} // namespace

void latebind::registerRowKernelModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, kernel::KernelDialect *) {
    kernel::MatmulOp::attachInterface<MatmulRows>(*context);
  });
  registry.addExtension(+[](MLIRContext *context, linalg::LinalgDialect *) {
    for (RegisteredOperationName name : context->getRegisteredOperations())
      if (name.hasInterface<linalg::LinalgOp>())
        name.attachInterface<LinalgRows>();
  });
}
