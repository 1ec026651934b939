//===- GroupRows.cpp - Run neighbouring kernels a few rows at a time ------===//

#include "../RowKernel.h"
#include "Buffers.h"
#include "latebind/Codegen/Passes.h"
#include "latebind/Dialect/Kernel/KernelOps.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"

namespace latebind {
#define GEN_PASS_DEF_GROUPROWSPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;

/// Repeated layers can share only whole groups.
static constexpr size_t kMaxKernels = 12;
/// Temporaries have memory for this many rows: a block for each of many
/// threads.
static constexpr int64_t kScratchRows = 2048;

using Kernel = DestinationStyleOpInterface;

static SmallVector<AffineMap> getMaps(Operation *op) {
  return cast<RowKernel>(op).getOperandMaps();
}

static Value getTarget(Kernel op) { return op.getDpsInits()[0]; }

static bool hasRows(Operation *op, unsigned depth) {
  auto rowKernel = dyn_cast<RowKernel>(op);
  return rowKernel && rowKernel.hasRows(depth);
}

/// Returns whether kernels may be moved down past `op`.
static bool isTransparent(Operation &op) {
  return makesBuffer(&op) ||
         (op.getNumRegions() == 0 && isMemoryEffectFree(&op));
}

namespace {

class Group {
public:
  explicit Group(unsigned depth) : depth(depth) {}

  /// Adds the first of `kernels`, or the first two if one only starts the
  /// other's reduction. Returns false if they do not belong.
  bool take(ArrayRef<Kernel> &kernels);
  void wrap();

  /// How many of the members are not fills.
  size_t count = 0;
  SmallVector<Kernel> members;

private:
  bool canJoin(Kernel op);
  void add(Kernel op);

  unsigned depth;
  /// The roots of all buffers in use, and of those that are written.
  DenseSet<Value> used, written;
  /// The buffers that some member takes row by row.
  DenseSet<Value> byRows;
};

} // namespace

static SetVector<Value> getCaptures(Operation *op) {
  SetVector<Value> captures;
  getUsedValuesDefinedAbove(op->getRegions(), captures);
  return captures;
}

/// A kernel must share a buffer's rows with the group, which proves that they
/// have as many, and read no other row of anything that the group writes.
bool Group::canJoin(Kernel op) {
  if (!hasRows(op, depth))
    return false;
  Value root = getViewRoot(getTarget(op));
  if (used.contains(root) || !makesBuffer(root.getDefiningOp()))
    return false;
  auto isWritten = [&](Value buffer) {
    return written.contains(getViewRoot(buffer));
  };
  bool isLinked = members.empty();
  for (auto [buffer, map] : llvm::zip(op.getDpsInputs(), getMaps(op))) {
    bool sharesRows = followsRows(map, depth) && byRows.contains(buffer);
    if (isWritten(buffer) && !sharesRows)
      return false;
    isLinked |= sharesRows;
  }
  return isLinked && llvm::none_of(getCaptures(op), isWritten);
}

void Group::add(Kernel op) {
  members.push_back(op);
  for (auto [buffer, map] : llvm::zip(op->getOperands(), getMaps(op))) {
    used.insert(getViewRoot(buffer));
    if (followsRows(map, depth))
      byRows.insert(buffer);
  }
  for (Value buffer : getCaptures(op))
    used.insert(getViewRoot(buffer));
  written.insert(getViewRoot(getTarget(op)));
}

bool Group::take(ArrayRef<Kernel> &kernels) {
  size_t size = isa<linalg::FillOp>(kernels.front()) ? 2 : 1;
  if (kernels.size() < size || count == kMaxKernels)
    return false;
  Kernel first = kernels.front(), last = kernels[size - 1];
  if (getTarget(first) != getTarget(last) || !hasRows(first, depth) ||
      !canJoin(last))
    return false;
  for (Kernel op : kernels.take_front(size))
    add(op);
  kernels = kernels.drop_front(size);
  ++count;
  return true;
}

/// Gives `alloc`, whose first `depth` dims are rows, memory for at most
/// `kScratchRows` of them. Returns a view that still has its whole shape.
static Value limitRows(memref::AllocOp alloc, unsigned depth) {
  ImplicitLocOpBuilder b(alloc.getLoc(), alloc);
  SmallVector<OpFoldResult> sizes = alloc.getMixedSizes();
  auto multiply = [&](ArrayRef<OpFoldResult> factors) {
    Value product = arith::ConstantIndexOp::create(b, 1);
    for (OpFoldResult factor : factors)
      product = b.createOrFold<arith::MulIOp>(
          product, getValueOrCreateConstantIndexOp(b, b.getLoc(), factor));
    return product;
  };
  SmallVector<OpFoldResult> strides,
      kept(ArrayRef(sizes).drop_front(depth - 1));
  for (size_t dim : llvm::seq(sizes.size()))
    strides.push_back(
        getAsOpFoldResult(multiply(ArrayRef(sizes).drop_front(dim + 1))));
  kept.front() = b.createOrFold<arith::MinUIOp>(
      multiply(ArrayRef(sizes).take_front(depth)),
      arith::ConstantIndexOp::create(b, kScratchRows));
  Value memory =
      memref::AllocOp::create(b, kept, alloc.getType().getElementType());
  Value view = memref::ReinterpretCastOp::create(
      b, alloc.getType(), memory, b.getIndexAttr(0), sizes, strides);
  alloc.replaceAllUsesWith(view);
  alloc.erase();
  return view;
}

static bool mayHaveManyRows(Value buffer, unsigned depth) {
  ArrayRef<int64_t> rows =
      cast<MemRefType>(buffer.getType()).getShape().take_front(depth);
  return ShapedType::isDynamicShape(rows) ||
         ShapedType::getNumElements(rows) > kScratchRows;
}

void Group::wrap() {
  SetVector<Value> scratch;
  for (Kernel op : members) {
    Value buffer = getTarget(op);
    if (buffer.getDefiningOp<memref::AllocOp>() && byRows.contains(buffer) &&
        llvm::all_of(buffer.getUsers(), [&](Operation *user) {
          return llvm::is_contained(members, dyn_cast<Kernel>(user));
        }))
      scratch.insert(buffer);
  }
  OpBuilder builder(members.back());
  SmallVector<Value> buffers = scratch.takeVector();
  IntegerAttr room;
  for (Value &buffer : buffers) {
    if (!mayHaveManyRows(buffer, depth))
      continue;
    buffer = limitRows(buffer.getDefiningOp<memref::AllocOp>(), depth);
    room = builder.getI64IntegerAttr(kScratchRows);
  }
  auto rows = kernel::RowsOp::create(builder, members.front().getLoc(),
                                     uint64_t(depth), buffers, room);
  Block *body = builder.createBlock(&rows.getRegion());
  for (Kernel op : members)
    op->moveBefore(body, body->end());
}

static bool updatesState(Kernel op) {
  return getViewRoot(getTarget(op)).getDefiningOp<kernel::NextStateOp>();
}

/// Groups `kernels`, between which nothing else touches memory.
static void groupRun(ArrayRef<Kernel> kernels) {
  while (!kernels.empty()) {
    // The rows are all the dims of a result, or all but its last.
    unsigned rank =
        cast<ShapedType>(getTarget(kernels.front()).getType()).getRank();
    Group best(0);
    for (unsigned depth = std::max(rank, 2U) - 1; depth <= rank; ++depth) {
      Group group(depth);
      ArrayRef<Kernel> rest = kernels;
      while (!rest.empty() && group.take(rest))
        continue;
      if (group.count > best.count)
        best = group;
    }
    // Elementwise ops alone are better off as flat loops, but for the steps of
    // an optimizer, which share a gradient and wait for memory.
    bool hasReduction = llvm::any_of(best.members, [](Kernel op) {
      return cast<RowKernel>(op.getOperation()).hasReduction();
    });
    bool isWorthIt = best.count > 1 &&
                     (hasReduction || llvm::all_of(best.members, updatesState));
    if (isWorthIt)
      best.wrap();
    kernels = kernels.drop_front(isWorthIt ? best.members.size() : 1);
  }
}

namespace {
struct GroupRowsPass : latebind::impl::GroupRowsPassBase<GroupRowsPass> {
  void runOnOperation() override {
    SmallVector<SmallVector<Kernel>> runs(1);
    getOperation().walk([&](Block *block) {
      for (Operation &op : *block) {
        auto kernel = dyn_cast<Kernel>(op);
        if (kernel && kernel.hasPureBufferSemantics())
          runs.back().push_back(kernel);
        else if (!runs.back().empty() &&
                 (!isTransparent(op) || &op == &block->back()))
          runs.emplace_back();
      }
    });
    for (ArrayRef<Kernel> run : runs)
      groupRun(run);
  }
};
} // namespace
