//===- CountedKernel.cpp - The work that each kind of kernel does ---------===//

#include "CountedKernel.h"

#include "../BandSchedule.h"
#include "../Vector/WinogradTiles.h"
#include "latebind/Dialect/Kernel/KernelOps.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/CastInterfaces.h"

using namespace mlir;
using namespace latebind;

#include "latebind/Codegen/CountedKernel.cpp.inc"

Index latebind::countElements(KernelBuilder &b, Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  SmallVector<Index> strides;
  if (!type.getLayout().isIdentity())
    b.flatten(buffer, strides);
  Index count = b.index(1);
  for (int64_t dim : llvm::seq(type.getRank())) {
    Index size = b.index(b.createOrFold<memref::DimOp>(buffer, dim));
    if (!strides.empty())
      size = b.select(strides[dim] == 0, min(size, 1), size);
    count = count * size;
  }
  return count;
}

static Index countIterations(const IterationSpace &space) {
  Index count = space.builder.index(1);
  for (const Loop &loop : space.loops)
    count = count * loop.size;
  return count;
}

/// Returns the floating-point operations of one run of a scalar `body`.
static int64_t countArithmetic(Region &body) {
  return llvm::count_if(body.getOps(), [](Operation &op) {
    return op.hasTrait<OpTrait::Elementwise>() &&
           !isa<CastOpInterface, arith::SelectOp>(op) &&
           llvm::any_of(op.getResultTypes(), llvm::IsaPred<FloatType>);
  });
}

template <typename FusedOp>
static Index countEpilogue(KernelBuilder &b, FusedOp op) {
  return countElements(b, op.getInit()) * countArithmetic(op.getEpilogue());
}

namespace {

struct MatmulCounts
    : CountedKernel::ExternalModel<MatmulCounts, kernel::MatmulOp> {
  Index countOperations(Operation *op, KernelBuilder &b) const {
    auto matmul = cast<kernel::MatmulOp>(op);
    IterationSpace space(b, op->getOperands(), matmul.getMaps());
    space.setSizes(matmul.getStaticLoopSizes());
    return countIterations(space) * (matmul.getDistance() ? 3 : 2) +
           countEpilogue(b, matmul);
  }
};

struct GroupedMatmulCounts
    : CountedKernel::ExternalModel<GroupedMatmulCounts,
                                   kernel::GroupedMatmulOp> {
  Index countOperations(Operation *op, KernelBuilder &b) const {
    auto grouped = cast<kernel::GroupedMatmulOp>(op);
    return countElements(b, grouped.getInit()) * (2 * grouped.getDepth()) +
           countEpilogue(b, grouped);
  }
};

/// Only the weights that are stored count.
struct SparseMatmulCounts
    : CountedKernel::ExternalModel<SparseMatmulCounts, kernel::SparseMatmulOp> {
  Index countOperations(Operation *op, KernelBuilder &b) const {
    auto sparse = cast<kernel::SparseMatmulOp>(op);
    Index rows = countElements(b, sparse.getLhs()) /
                 sparse.getLhs().getType().getShape().back();
    return rows * countElements(b, sparse.getWeights()) * 2 +
           countEpilogue(b, sparse);
  }
};

struct WindowCounts
    : CountedKernel::ExternalModel<WindowCounts, kernel::WindowOp> {
  Index countOperations(Operation *op, KernelBuilder &b) const {
    auto window = cast<kernel::WindowOp>(op);
    SmallVector<AffineMap> maps = window.getMaps();
    IterationSpace space(b, op->getOperands().take_front(maps.size()), maps);
    return countIterations(space) * (window.getWeighted() ? 2 : 1) +
           countEpilogue(b, window);
  }
};

/// The transforms are the method's overhead, and count as no operations.
struct WinogradCounts
    : CountedKernel::ExternalModel<WinogradCounts, kernel::WinogradOp> {
  Index countOperations(Operation *op, KernelBuilder &b) const {
    auto winograd = cast<kernel::WinogradOp>(op);
    WinogradTiles tiles(b, winograd);
    return tiles.count * tiles.outputs.size *
               (2 * tiles.layout.points * tiles.layout.depth) +
           countEpilogue(b, winograd);
  }

  /// The scratch memory stays in cache.
  Index countTouched(Operation *op, Value buffer, Index all) const {
    bool isScratch = buffer == cast<kernel::WinogradOp>(op).getScratch();
    return isScratch ? all.builder->index(0) : all;
  }
};

struct BandsCounts
    : CountedKernel::ExternalModel<BandsCounts, kernel::BandsOp> {
  Index countOperations(Operation *op, KernelBuilder &b) const {
    return countBandOperations(b, cast<kernel::BandsOp>(op));
  }
};

/// The keys that a mask hides count too, though the kernel may skip them.
struct AttentionCounts
    : CountedKernel::ExternalModel<AttentionCounts, kernel::AttentionOp> {
  Index countOperations(Operation *op, KernelBuilder &b) const {
    auto attention = cast<kernel::AttentionOp>(op);
    SmallVector<AffineMap> maps = attention.getMaps();
    auto getSize = [&](unsigned operand, unsigned loop) {
      std::optional<unsigned> dim =
          maps[operand].getResultPosition(b.getAffineDimExpr(loop));
      return dim ? b.index(b.createOrFold<memref::DimOp>(
                       op->getOperand(operand), *dim))
                 : b.index(1);
    };
    using Op = kernel::AttentionOp;
    Index width = getSize(Op::kValue, attention.getWidthLoop());
    Index depth = getSize(Op::kQuery, attention.getDepthLoop());
    Index scores = countElements(b, attention.getInit()) / max(width, 1) *
                   getSize(Op::kValue, attention.getKeyLoop());
    return scores *
           ((depth + width) * 2 + countArithmetic(attention.getScoring()));
  }
};

/// One model serves all of linalg's structured ops.
struct LinalgCounts : CountedKernel::FallbackModel<LinalgCounts> {
  Index countOperations(Operation *op, KernelBuilder &b) const {
    return countRuns(op, b) * countArithmetic(op->getRegion(0));
  }

  /// A body that looks elements up, as in an embedding, may read only a few.
  Index countTouched(Operation *op, Value buffer, Index all) const {
    int64_t accesses = llvm::count_if(buffer.getUsers(), [&](Operation *user) {
      return op->isAncestor(user);
    });
    return min(all, countRuns(op, *all.builder) * accesses);
  }

  static Index countRuns(Operation *op, KernelBuilder &b) {
    return countIterations({b, op->getOperands(),
                            cast<linalg::LinalgOp>(op).getIndexingMapsArray()});
  }
};

} // namespace

void latebind::registerCountedKernelModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, kernel::KernelDialect *) {
    kernel::AttentionOp::attachInterface<AttentionCounts>(*context);
    kernel::GroupedMatmulOp::attachInterface<GroupedMatmulCounts>(*context);
    kernel::MatmulOp::attachInterface<MatmulCounts>(*context);
    kernel::SparseMatmulOp::attachInterface<SparseMatmulCounts>(*context);
    kernel::WindowOp::attachInterface<WindowCounts>(*context);
    kernel::WinogradOp::attachInterface<WinogradCounts>(*context);
    kernel::BandsOp::attachInterface<BandsCounts>(*context);
  });
  registry.addExtension(+[](MLIRContext *context, linalg::LinalgDialect *) {
    for (RegisteredOperationName name : context->getRegisteredOperations())
      if (name.hasInterface<linalg::LinalgOp>())
        name.attachInterface<LinalgCounts>();
  });
}
