//===- NarrowIndices.cpp - Index arithmetic in 32 bits --------------------===//
//
// An index stays 64 bits wide in an entry, which checks sizes, and in a
// buffer's descriptor. LLVM removes the casts between those and a kernel's i32.
//
//===----------------------------------------------------------------------===//

#include "NarrowIndices.h"

#include "latebind/Dialect/Native/NativeOps.h"
#include "latebind/Runtime/Buffer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

static bool isIndex(Value value) { return value.getType().isIndex(); }

static bool isArithmetic(Operation *op) {
  return isa<arith::ArithDialect>(op->getDialect()) &&
         !isa<arith::ConstantOp, arith::IndexCastOp, arith::IndexCastUIOp,
              arith::MulUIExtendedOp>(op);
}

/// Whether `index` is small, provided that those it is computed from are.
static bool keepsSmall(Value index) {
  Operation *op = index.getDefiningOp();
  if (!op)
    return !index.getParentBlock()->isEntryBlock();
  if (APInt constant; matchPattern(index, m_ConstantInt(&constant)))
    return constant.isSignedIntN(32);
  return isArithmetic(op) ||
         isa<memref::DimOp, memref::ExtractStridedMetadataOp>(op);
}

/// Returns the block argument that `use` is passed to, or null.
static Value findReceiver(OpOperand &use) {
  auto branch = dyn_cast<BranchOpInterface>(use.getOwner());
  return branch ? branch.getSuccessorBlockArgument(use.getOperandNumber())
                      .value_or(nullptr)
                : nullptr;
}

/// Returns those of `indices` that may follow from a number that no buffer
/// bounds, such as an argument or an element.
static SetVector<Value> findWide(ArrayRef<Value> indices) {
  SetVector<Value> wide(
      llvm::from_range,
      llvm::make_filter_range(indices, std::not_fn(keepsSmall)));
  for (size_t next = 0; next < wide.size(); ++next) {
    for (OpOperand &use : wide[next].getUses()) {
      if (Value receiver = findReceiver(use))
        wide.insert(receiver);
      else if (isArithmetic(use.getOwner()))
        wide.insert_range(
            llvm::make_filter_range(use.getOwner()->getResults(), isIndex));
    }
  }
  return wide;
}

void latebind::narrowIndices(func::FuncOp kernel) {
  SmallVector<Value> indices;
  for (Block &block : kernel) {
    llvm::copy_if(block.getArguments(), std::back_inserter(indices), isIndex);
    for (Operation &op : block)
      llvm::copy_if(op.getResults(), std::back_inserter(indices), isIndex);
  }
  SetVector<Value> wide = findWide(indices);
  auto isWide = [&](Value value) { return wide.contains(value); };
  auto takesNarrow = [&](OpOperand &use) {
    if (Value receiver = findReceiver(use))
      return !isWide(receiver);
    return isArithmetic(use.getOwner()) &&
           llvm::none_of(use.getOwner()->getOperands(), isWide);
  };

  OpBuilder b(kernel.getContext());
  for (Value index : indices) {
    if (isWide(index))
      continue;
    Operation *op = index.getDefiningOp();
    bool becomesNarrow = !op || isArithmetic(op);
    SmallVector<OpOperand *> others;
    for (OpOperand &use : index.getUses())
      if (takesNarrow(use) != becomesNarrow)
        others.push_back(&use);
    if (becomesNarrow)
      index.setType(b.getI32Type());
    if (others.empty())
      continue;
    b.setInsertionPointAfterValue(index);
    Value cast = arith::IndexCastOp::create(
        b, index.getLoc(),
        becomesNarrow ? Type(b.getIndexType()) : b.getI32Type(), index);
    for (OpOperand *use : others)
      use->set(cast);
  }
}

static bool mayBeZero(OpFoldResult stride) {
  auto value = dyn_cast<Value>(stride);
  return isZeroInteger(stride) ||
         (value && value.getDefiningOp<arith::SelectOp>());
}

void latebind::checkBroadcasts(func::FuncOp entry) {
  for (auto view : entry.getOps<memref::ReinterpretCastOp>()) {
    if (llvm::none_of(view.getMixedStrides(), mayBeZero))
      continue;
    ImplicitLocOpBuilder b(view.getLoc(), view);
    Value limit = arith::ConstantIndexOp::create(b, LATEBIND_MAX_NARROW_BYTES);
    Value count = arith::ConstantIndexOp::create(b, 1);
    for (Value size :
         getValueOrCreateConstantIndexOp(b, b.getLoc(), view.getMixedSizes())) {
      size = b.createOrFold<arith::MinUIOp>(size, limit);
      count = b.createOrFold<arith::MinUIOp>(
          b.createOrFold<arith::MulIOp>(count, size), limit);
    }
    native::CheckOp::create(
        b, arith::CmpIOp::create(b, arith::CmpIPredicate::ult, count, limit),
        "a broadcast has too many elements for a 32-bit target", ValueRange());
  }
}
