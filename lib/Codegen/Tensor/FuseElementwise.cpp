//===- FuseElementwise.cpp - Fuse elementwise ops into their readers ------===//

#include "../Cost.h"
#include "../Reductions.h"
#include "MovementPatterns.h"
#include "Preparer.h"
#include "ViewPatterns.h"
#include "latebind/Codegen/Passes.h"
#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace latebind {
#define GEN_PASS_DEF_FUSEELEMENTWISEPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;

/// Each fusion copies both bodies, so these bounds keep a long chain linear.
static constexpr size_t kMaxBodyOps = 64;
/// A body that starts out larger, as Philox's does, may still grow to this
/// size.
static constexpr size_t kMaxLargeBodyOps = 320;
static constexpr size_t kMaxOperands = 12;
/// The most work worth repeating to save a pass over memory.
static constexpr int64_t kMaxRepeatedWork = 2;

static size_t countOps(linalg::GenericOp op) {
  return op.getBody()->getOperations().size() - 1;
}

/// Returns whether variables alone decide `op`, through elementwise ops. Such
/// work can be done when they are set, and not in each call.
static bool followsFromVariables(linalg::GenericOp op) {
  SetVector<Value> values(llvm::from_range, op.getInputs());
  bool readsVariable = false;
  for (size_t next = 0; next < values.size(); ++next) {
    Value value = values[next];
    auto producer = value.getDefiningOp<linalg::GenericOp>();
    if (producer && producer.getNumReductionLoops() == 0)
      values.insert_range(producer.getInputs());
    else if (latebind::isVariable(value))
      readsVariable = true;
    else if (!latebind::isConstant(value))
      return false;
  }
  return readsVariable;
}

/// These have kernels of their own.
static bool wantsOperandsInMemory(linalg::GenericOp op) {
  return latebind::matchWindow(op) || latebind::matchMatmul(op);
}

/// Returns whether every reader of `op` can compute it as cheaply as load it.
/// So it is with a tensor less its mean, when the tensor is in memory anyway.
static bool isBetterRepeated(linalg::GenericOp op) {
  auto isWhole = [&](OpOperand *input) {
    return op.getMatchingIndexingMap(input).isPermutation();
  };
  auto whole = llvm::filter_to_vector(op.getDpsInputOperands(), isWhole);
  auto canTakeIt = [&](Operation *user) {
    auto reader = dyn_cast<linalg::GenericOp>(user);
    return reader && reader->getBlock() == op->getBlock() &&
           !wantsOperandsInMemory(reader);
  };
  auto isReduction = [](Operation *user) {
    auto reader = dyn_cast<linalg::GenericOp>(user);
    return reader && reader.getNumReductionLoops() != 0;
  };
  return latebind::estimateWork(*op.getBody()) == 1 && whole.size() == 1 &&
         llvm::any_of(whole[0]->get().getUsers(), isReduction) &&
         llvm::all_of(op->getUsers(), canTakeIt);
}

/// Returns whether a loop edits a tensor that `producer` reads before it gets
/// to `consumer`. Reading it that late would take a copy of it in each turn.
static bool readsBeforeEdit(linalg::GenericOp producer, Operation *consumer) {
  if (!producer->getParentOfType<LoopLikeOpInterface>())
    return false;
  SmallVector<Value> tensors(producer.getInputs());
  for (auto extract : producer.getBody()->getOps<tensor::ExtractOp>())
    tensors.push_back(extract.getTensor());
  auto isEdit = [&](OpOperand &use) {
    Operation *user = use.getOwner();
    auto edit = dyn_cast<DestinationStyleOpInterface>(user);
    return (edit ? edit.isDpsInit(&use) : isa<LoopLikeOpInterface>(user)) &&
           user->getBlock() == consumer->getBlock() &&
           user->isBeforeInBlock(consumer);
  };
  return llvm::any_of(tensors, [&](Value tensor) {
    if (auto reshape = tensor.getDefiningOp<latebind::native::ReshapeOp>())
      tensor = reshape.getSource();
    return llvm::any_of(tensor.getUses(), isEdit);
  });
}

static bool shouldFuse(OpOperand *operand) {
  auto producer = operand->get().getDefiningOp<linalg::GenericOp>();
  auto consumer = dyn_cast<linalg::GenericOp>(operand->getOwner());
  if (!producer || !consumer)
    return true;
  // Work outside a loop stays outside it.
  if (producer->getBlock() != consumer->getBlock())
    return false;
  if (wantsOperandsInMemory(consumer) || readsBeforeEdit(producer, consumer))
    return false;
  if (countOps(producer) == 0)
    return true;
  bool isLarge = std::max(countOps(producer), countOps(consumer)) > kMaxBodyOps;
  if (countOps(producer) + countOps(consumer) >
          (isLarge ? kMaxLargeBodyOps : kMaxBodyOps) ||
      producer->getNumOperands() + consumer->getNumOperands() > kMaxOperands)
    return false;
  if (!producer->hasOneUse() && !isBetterRepeated(producer))
    return false;
  auto isReadOnce = [&](OpOperand *input) {
    AffineMap map = consumer.getMatchingIndexingMap(input);
    return map.isProjectedPermutation(/*allowZeroInResults=*/true) &&
           llvm::all_of(
               llvm::enumerate(consumer.getStaticLoopRanges()), [&](auto loop) {
                 return loop.value() == 1 || map.isFunctionOfDim(loop.index());
               });
  };
  // Where every input repeats, a pass over one of them costs next to nothing.
  return isReadOnce(operand) ||
         (latebind::estimateWork(*producer.getBody()) <= kMaxRepeatedWork &&
          llvm::any_of(consumer.getDpsInputOperands(), isReadOnce) &&
          !followsFromVariables(producer));
}

namespace {
struct FuseElementwisePass
    : latebind::impl::FuseElementwisePassBase<FuseElementwisePass> {
  void runOnOperation() override {
    MLIRContext *context = &getContext();
    RewritePatternSet patterns(context);
    linalg::populateElementwiseOpsFusionPatterns(patterns, shouldFuse);
    latebind::populateMovementPatterns(patterns);
    latebind::populateViewPatterns(patterns);
    // A query of a size must not count as a reader.
    tensor::DimOp::getCanonicalizationPatterns(patterns, context);
    tensor::EmptyOp::getCanonicalizationPatterns(patterns, context);
    // Any amount of fusion is correct, so convergence is not required.
    (void)applyPatternsGreedily(getOperation(), std::move(patterns),
                                GreedyRewriteConfig().setUseTopDownTraversal());
  }
};
} // namespace
