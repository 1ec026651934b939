//===- InsertProbes.cpp - Report steps and memory to a profiler -----------===//

#include "CountedKernel.h"
#include "Layers.h"
#include "latebind/Codegen/Passes.h"
#include "latebind/Dialect/Kernel/KernelOps.h"
#include "latebind/Support/Locations.h"

#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"

namespace latebind {
#define GEN_PASS_DEF_INSERTPROBESPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;

static bool isControlFlow(Operation *op) {
  return op->getNumRegions() != 0 && isa<scf::SCFDialect>(op->getDialect());
}

static bool isWholeKernel(Operation *op) {
  return isa<DestinationStyleOpInterface>(op) ||
         (op->getNumRegions() != 0 && !isControlFlow(op));
}

static bool isTemporary(Value buffer) {
  auto view = buffer.getDefiningOp<memref::ViewOp>();
  return view && view.getSource().getDefiningOp<kernel::ReserveOp>();
}

/// Calls `visit` on the ops in `root`, but not on those within its kernels.
static void walkToKernels(Operation *root,
                          function_ref<void(Operation *)> visit) {
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op == root)
      return WalkResult::advance();
    visit(op);
    return isWholeKernel(op) ? WalkResult::skip() : WalkResult::advance();
  });
}

static SmallVector<Operation *> findKernels(Operation *root) {
  SmallVector<Operation *> kernels;
  walkToKernels(root, [&](Operation *op) {
    if (isWholeKernel(op))
      kernels.push_back(op);
  });
  return kernels;
}

static void probe(ImplicitLocOpBuilder &b, StringRef kind,
                  NamedAttrList event = {}, ValueRange counts = {}) {
  event.append("kind", b.getStringAttr(kind));
  kernel::ProbeOp::create(b, event.getDictionary(b.getContext()), counts);
}

static NamedAttrList numbered(Builder &b, int64_t number) {
  return {b.getNamedAttr("number", b.getI64IntegerAttr(number))};
}

static int64_t getElementBytes(Value buffer) {
  return DataLayout().getTypeSize(getElementTypeOrSelf(buffer));
}

//===----------------------------------------------------------------------===//
// Steps
//===----------------------------------------------------------------------===//

/// A loop that one op was lowered to may take less time in each iteration than
/// reading the clock does.
static bool isOneStep(Operation *op) {
  if (!isControlFlow(op))
    return isWholeKernel(op);
  if (!isa<LoopLikeOpInterface>(op) && isMemoryEffectFree(op))
    return false;
  return llvm::all_of(findKernels(op), [&](Operation *kernel) {
    return kernel->getLoc() == op->getLoc();
  });
}

static void timeStep(Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  probe(b, "begin");

  SmallVector<Location> layers = findLayers(op);
  auto getName = [&](Location layer) -> Attribute {
    return b.getStringAttr(describeLayer(layer));
  };
  NamedAttrList event;
  event.append("layers", b.getArrayAttr(llvm::map_to_vector(layers, getName)));
  event.append("kernel", b.getStringAttr(op->getName().stripDialect()));
  if (!layers.empty())
    event.append("source", b.getStringAttr(formatSourceLine(layers.front())));
  b.setInsertionPointAfter(op);
  probe(b, "end", event);
}

/// Returns the kernels in `group` whose sizes are known before it runs.
static SmallVector<Operation *> findMembers(Operation *group) {
  auto isOutside = [&](Value value) {
    return !group->isAncestor(value.getParentRegion()->getParentOp());
  };
  return llvm::filter_to_vector(findKernels(group), [&](Operation *member) {
    return member->getParentOp() == group &&
           llvm::all_of(member->getOperands(), isOutside);
  });
}

static Index countOperationsIn(KernelBuilder &b, Operation *op) {
  if (auto counted = dyn_cast<CountedKernel>(op))
    return counted.countOperations(b);
  Index total = b.index(0);
  for (Operation *member : findMembers(op))
    total = total + countOperationsIn(b, member);
  return total;
}

/// Returns how many elements `access` touches in all the turns of `op`, if that
/// is a loop such as a scatter's.
static std::optional<Index> countAccessed(KernelBuilder &b, Operation *op,
                                          Operation *access) {
  auto loop = dyn_cast<scf::ForOp>(op);
  auto part = dyn_cast<memref::SubViewOp>(access);
  if (!loop || access->getParentOp() != op ||
      !(part ? part.getType().hasStaticShape()
             : isa<memref::LoadOp, memref::StoreOp>(access)))
    return std::nullopt;
  Index span = b.index(loop.getUpperBound()) - b.index(loop.getLowerBound());
  return ceilDiv(max(span, 0), b.index(loop.getStep())) *
         (part ? part.getType().getNumElements() : 1);
}

/// Returns how many of the `all` elements of `buffer` are touched by `op`.
static Index countTouchedIn(Operation *op, Value buffer, Index all) {
  if (auto counted = dyn_cast<CountedKernel>(op))
    return counted.countTouched(buffer, all);
  SmallVector<Operation *> members = findMembers(op);
  Index total = all.builder->index(0);
  for (Operation *user : buffer.getUsers()) {
    auto *member = llvm::find_if(
        members, [&](Operation *member) { return member->isAncestor(user); });
    if (member != members.end())
      total = total + countTouchedIn(*member, buffer, all);
    else if (op->isAncestor(user))
      total = total + countAccessed(*all.builder, op, user).value_or(all);
  }
  return min(total, all);
}

/// Returns whether `buffer` is a temporary, or the one view of a temporary,
/// that nothing outside `op` needs.
static bool isOnlyWithin(Operation *op, Value buffer) {
  auto view = buffer.getDefiningOp<memref::ReinterpretCastOp>();
  Value memory =
      view && view.getSource().hasOneUse() ? view.getSource() : buffer;
  return isTemporary(memory) &&
         llvm::all_of(buffer.getUsers(), [&](Operation *user) {
           return op->isAncestor(user) ||
                  isa<memref::DimOp, memref::ExtractStridedMetadataOp>(user);
         });
}

static void countWork(Operation *op) {
  SetVector<Value> used(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), used);
  bool isGroup = !findKernels(op).empty();

  KernelBuilder b(op);
  Index bytes = b.index(0);
  for (Value buffer : used) {
    if (!isa<MemRefType>(buffer.getType()))
      continue;
    // What only passes between the kernels of a group stays in cache.
    if (isGroup && isOnlyWithin(op, buffer))
      continue;
    bytes = bytes + countTouchedIn(op, buffer, countElements(b, buffer)) *
                        getElementBytes(buffer);
  }
  probe(b, "work", {}, {bytes.value, countOperationsIn(b, op).value});
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

static void reportBlock(kernel::ReserveOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  for (int64_t turn : llvm::seq(op.getAlternating() ? 2 : 1))
    probe(b, "reserve", numbered(b, op.getNumber() + turn), op.getBytes());
}

/// Returns the ops that need the contents of `buffer`. A loop or a branch that
/// hands it on needs it throughout.
static SmallVector<Operation *> findNeeds(Value buffer,
                                          const BufferViewFlowAnalysis &views) {
  SmallVector<Operation *> needs;
  for (Value view : views.resolve(buffer))
    for (Operation *user : view.getUsers())
      if (user->hasTrait<OpTrait::IsTerminator>())
        needs.push_back(user->getParentOp());
      else if (!isMemoryEffectFree(user))
        needs.push_back(user);
  return needs;
}

static void reportLife(Value buffer, int64_t number,
                       ArrayRef<Operation *> needs) {
  Block *own = buffer.getParentBlock(), *shared = own;
  for (Operation *op : needs)
    while (!shared->findAncestorOpInBlock(*op))
      shared = shared->getParentOp()->getBlock();

  Operation *first = own->getTerminator();
  Operation *last = shared->findAncestorOpInBlock(*buffer.getDefiningOp());
  for (Operation *op : needs) {
    Operation *inOwn = own->findAncestorOpInBlock(*op);
    if (inOwn && inOwn->isBeforeInBlock(first) &&
        buffer.getDefiningOp()->isBeforeInBlock(inOwn))
      first = inOwn;
    Operation *inShared = shared->findAncestorOpInBlock(*op);
    if (last->isBeforeInBlock(inShared))
      last = inShared;
  }

  KernelBuilder b(first);
  probe(b, "hold", numbered(b, number),
        (countElements(b, buffer) * getElementBytes(buffer)).value);
  b.setInsertionPointAfter(last);
  probe(b, "release", numbered(b, number));
}

namespace {
struct InsertProbesPass
    : latebind::impl::InsertProbesPassBase<InsertProbesPass> {
  void runOnOperation() override {
    func::FuncOp entry = getOperation();
    if (!entry.isPublic())
      return;

    SmallVector<Operation *> steps, workers = findKernels(entry);
    entry.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (!isOneStep(op))
        return WalkResult::advance();
      steps.push_back(op);
      if (isControlFlow(op) && findKernels(op).empty())
        workers.push_back(op);
      return WalkResult::skip();
    });
    SmallVector<Operation *> memoryOps;
    walkToKernels(entry, [&](Operation *op) {
      if (isa<kernel::ReserveOp, memref::ViewOp>(op))
        memoryOps.push_back(op);
    });

    // Each kind goes inside the one before, so that little else is timed.
    BufferViewFlowAnalysis views(entry);
    for (auto [number, op] : llvm::enumerate(memoryOps)) {
      Value memory = op->getResult(0);
      if (auto block = dyn_cast<kernel::ReserveOp>(op))
        reportBlock(block);
      else if (isTemporary(memory))
        if (auto needs = findNeeds(memory, views); !needs.empty())
          reportLife(memory, int64_t(number), needs);
    }
    llvm::for_each(workers, countWork);
    llvm::for_each(steps, timeStep);
  }
};
} // namespace
