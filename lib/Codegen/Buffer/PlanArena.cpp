//===- PlanArena.cpp - Place temporaries in the instance's memory ---------===//

#include "Buffers.h"
#include "latebind/Codegen/Passes.h"
#include "latebind/Dialect/Kernel/KernelOps.h"
#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace latebind {
#define GEN_PASS_DEF_PLANARENAPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;

/// A cache line, and the widest vector.
static constexpr int64_t kAlignment = 64;

namespace {

/// Buffers that take turns in one range of an arena.
struct Slot {
  SmallVector<memref::AllocOp> buffers;
  /// The position of the last op that uses the slot.
  unsigned busyUntil = 0;
};

/// The slots of one block of memory.
struct Arena {
  /// The op that the block is reserved before.
  Operation *start;
  SmallVector<Slot> slots;
};

/// Time is the position of an op in the entry's own block, so all the buffers
/// within one loop or branch are live together.
class Planner {
public:
  explicit Planner(func::FuncOp entry) : body(entry.getBody().front()) {}

  void run(bool separate);

private:
  Value findPassedBuffer(Value buffer, Block *block,
                         SmallVectorImpl<memref::AllocOp> &replacements);
  void separateCarriedBuffers(Operation *terminator, OperandRange carried);
  void reserveAlone(memref::AllocOp alloc, bool alternating);
  void assignSlot(Arena &arena, memref::AllocOp alloc, unsigned lastUse);
  void reserve(Arena &arena);

  bool dependsOnData(Value size);
  bool hoist(Value size, Operation *point);
  bool isKnownAt(memref::AllocOp alloc, Operation *point);

  Operation *getOutermost(Operation *op) {
    return body.findAncestorOpInBlock(*op);
  }
  unsigned getPosition(Operation *op) {
    return positions.lookup(getOutermost(op));
  }

  Block &body;
  DenseMap<Operation *, unsigned> positions;
  DenseMap<Value, bool> dataDependence;
  /// The arguments of loop regions that are handed on unless they grow.
  DenseSet<Value> passedOn;
  /// The op that ends the prologue, which is all that runs when the caller only
  /// reserves memory.
  Operation *prologueEnd = nullptr;
  SetVector<memref::AllocOp> carriedBuffers;
  unsigned lastCheck = 0;
  int64_t blockCount = 0;
};

} // namespace

void Planner::reserveAlone(memref::AllocOp alloc, bool alternating) {
  ImplicitLocOpBuilder b(alloc.getLoc(), alloc);
  if (alternating && isKnownAt(alloc, prologueEnd)) {
    ImplicitLocOpBuilder early(alloc.getLoc(), prologueEnd);
    for (int64_t block : {blockCount, blockCount + 1})
      kernel::ReserveOp::create(early, getMemoryType(b.getContext()), block,
                                createByteCount(early, alloc));
  }
  placeAlloc(alloc, kernel::ReserveOp::create(
                        b, getMemoryType(b.getContext()), blockCount,
                        createByteCount(b, alloc), alternating));
  blockCount += alternating ? 2 : 1;
}

/// Follows `buffer` back through the ops of `block` that either pass a buffer
/// on or replace it with a new one. Returns null if it is new on every path.
Value Planner::findPassedBuffer(
    Value buffer, Block *block,
    SmallVectorImpl<memref::AllocOp> &replacements) {
  buffer = skipCasts(buffer);
  auto result = dyn_cast<OpResult>(buffer);
  if (!result || result.getParentBlock() != block)
    return buffer;
  unsigned index = result.getResultNumber();
  if (auto alloc = buffer.getDefiningOp<memref::AllocOp>();
      alloc && !carriedBuffers.contains(alloc)) {
    replacements.push_back(alloc);
    return nullptr;
  }
  if (auto loop = buffer.getDefiningOp<scf::WhileOp>();
      loop && index < loop.getInits().size() &&
      passedOn.contains(loop.getBeforeArguments()[index]) &&
      passedOn.contains(loop.getAfterArguments()[index]))
    return findPassedBuffer(loop.getInits()[index], block, replacements);
  auto branch = buffer.getDefiningOp<scf::IfOp>();
  if (!branch)
    return buffer;
  auto follow = [&](scf::YieldOp yield) {
    return findPassedBuffer(yield.getOperand(index), yield->getBlock(),
                            replacements);
  };
  Value first = follow(branch.thenYield()), second = follow(branch.elseYield());
  if (first && second && first != second)
    return buffer;
  Value passed = first ? first : second;
  return passed ? findPassedBuffer(passed, block, replacements) : nullptr;
}

static bool writesOnlyNewMemory(Operation &op) {
  if (auto copy = dyn_cast<linalg::CopyOp>(op))
    return copy.getOutputs()[0].getDefiningOp<memref::AllocOp>();
  return isa<memref::AllocOp>(op) || isMemoryEffectFree(&op);
}

/// Bufferization copies what a loop's condition passes on, even if that is what
/// it received. This takes time, and memory whose size only the loop knows.
static void forwardUnchanged(scf::ConditionOp condition) {
  auto arguments = condition->getBlock()->getArguments();
  for (auto [passed, received] :
       llvm::zip(condition.getArgsMutable(), arguments)) {
    auto alloc = passed.get().getDefiningOp<memref::AllocOp>();
    if (!alloc || alloc.getType() != received.getType() ||
        !passed.get().hasNUses(2))
      continue;
    auto copy = dyn_cast_if_present<linalg::CopyOp>(alloc->getNextNode());
    if (!copy || copy.getInputs()[0] != received ||
        copy.getOutputs()[0] != alloc ||
        llvm::any_of(llvm::make_range(std::next(copy->getIterator()),
                                      condition->getIterator()),
                     [](Operation &op) { return !writesOnlyNewMemory(op); }))
      continue;
    passed.set(received);
    copy.erase();
    alloc.erase();
  }
}

/// Makes each buffer that a loop's `terminator` hands on either the one it
/// received in that position, or one that the next iteration does not write.
void Planner::separateCarriedBuffers(Operation *terminator,
                                     OperandRange carried) {
  Block *block = terminator->getBlock();
  auto received = block->getArguments().drop_front(
      isa<scf::ForOp>(block->getParentOp()) ? 1 : 0);
  for (auto [index, buffer] : llvm::enumerate(carried)) {
    if (!isa<MemRefType>(buffer.getType()))
      continue;
    SmallVector<memref::AllocOp> replacements;
    Value source = findPassedBuffer(buffer, block, replacements);
    if (index < received.size() && source == received[index]) {
      passedOn.insert(source);
    } else if (source) {
      ImplicitLocOpBuilder b(terminator->getLoc(), terminator);
      replacements = {createCopy(b, buffer)};
      terminator->setOperand(
          carried.getBeginOperandIndex() + index,
          b.createOrFold<memref::CastOp>(buffer.getType(), replacements[0]));
    }
    carriedBuffers.insert_range(replacements);
  }
}

bool Planner::dependsOnData(Value size) {
  Operation *op = size.getDefiningOp();
  if (!op)
    return false;
  if (auto known = dataDependence.find(size); known != dataDependence.end())
    return known->second;
  bool depends = op->getNumRegions() != 0 || !isMemoryEffectFree(op) ||
                 llvm::any_of(op->getOperands(), [&](Value operand) {
                   return dependsOnData(operand);
                 });
  return dataDependence[size] = depends;
}

/// Tries to move the computation of `size` before `point`.
bool Planner::hoist(Value size, Operation *point) {
  Operation *op = size.getDefiningOp();
  if (size.getParentBlock() == &body) {
    if (!op || positions[op] < positions[point])
      return true;
  } else if (!op || !isPure(op) || op->getParentOfType<scf::IfOp>()) {
    // A size may leave a loop, but not a branch, where it may be meaningless.
    return false;
  }
  // Every check on input sizes alone precedes the first buffer, so a division
  // of such sizes is safe from there on.
  if (op->getNumRegions() != 0 || (!isPure(op) && dependsOnData(size)) ||
      !llvm::all_of(op->getOperands(),
                    [&](Value operand) { return hoist(operand, point); }))
    return false;
  op->moveBefore(point);
  positions[op] = positions[point] - 1;
  return true;
}

/// Tries to have the size of `alloc` ready before `point`, which may be null.
bool Planner::isKnownAt(memref::AllocOp alloc, Operation *point) {
  // A size read from data may be anything until it has been checked.
  return point && llvm::all_of(alloc.getDynamicSizes(), [&](Value size) {
           return (lastCheck < positions[point] || !dependsOnData(size)) &&
                  hoist(size, point);
         });
}

/// Puts `alloc` in the free slot that it is likely to enlarge least.
void Planner::assignSlot(Arena &arena, memref::AllocOp alloc,
                         unsigned lastUse) {
  auto getMisfit = [&](Slot &slot) {
    memref::AllocOp other = slot.buffers.back();
    return std::make_tuple(
        slot.busyUntil >= getPosition(alloc),
        !llvm::equal(other.getDynamicSizes(), alloc.getDynamicSizes()),
        std::abs(getStaticBytes(other.getType()) -
                 getStaticBytes(alloc.getType())));
  };
  Slot *slot = llvm::min_element(arena.slots, [&](Slot &a, Slot &b) {
    return getMisfit(a) < getMisfit(b);
  });
  if (arena.slots.empty() || slot->busyUntil >= getPosition(alloc))
    slot = &arena.slots.emplace_back();
  slot->buffers.push_back(alloc);
  slot->busyUntil = lastUse;
}

void Planner::reserve(Arena &arena) {
  ImplicitLocOpBuilder b(arena.start->getLoc(), arena.start);
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, value);
  };
  SmallVector<Value> offsets;
  // Only the total saturates: LLVM is slow to analyse offsets that are not
  // plain sums, and none is used if the total is refused.
  Value end = constant(0), total = end;
  for (Slot &slot : arena.slots) {
    offsets.push_back(end);
    Value bytes = constant(0);
    for (memref::AllocOp alloc : slot.buffers)
      bytes = b.createOrFold<arith::MaxUIOp>(bytes, createByteCount(b, alloc));
    bytes = b.createOrFold<arith::AddIOp>(bytes, constant(kAlignment - 1));
    bytes = b.createOrFold<arith::AndIOp>(bytes, constant(-kAlignment));
    end = b.createOrFold<arith::AddIOp>(end, bytes);
    total = b.createOrFold<arith::AddIOp>(total, bytes);
    total = b.createOrFold<arith::MinUIOp>(total, constant(kMaxBytes));
  }
  Value memory = kernel::ReserveOp::create(b, getMemoryType(b.getContext()),
                                           blockCount++, total);
  for (auto [slot, offset] : llvm::zip(arena.slots, offsets))
    for (memref::AllocOp alloc : slot.buffers)
      placeAlloc(alloc, memory, offset);
}

void Planner::run(bool separate) {
  body.walk(forwardUnchanged);
  SmallVector<Operation *> terminators;
  body.walk([&](Operation *op) {
    if (isa<scf::ForOp, scf::WhileOp>(op))
      for (Region &region : op->getRegions())
        terminators.push_back(region.front().getTerminator());
  });
  for (Operation *op : terminators)
    separateCarriedBuffers(
        op, op->getOperands().drop_front(isa<scf::ConditionOp>(op) ? 1 : 0));

  for (auto [index, op] : llvm::enumerate(body)) {
    positions[&op] = index + 1;
    if (isa<native::OutputShapesOp>(op))
      prologueEnd = &op;
  }
  for (memref::AllocOp alloc : carriedBuffers)
    reserveAlone(alloc, /*alternating=*/true);

  BufferViewFlowAnalysis views(body.getParentOp());
  SmallVector<Arena> arenas{{prologueEnd, {}}};
  SmallVector<memref::AllocOp> loners;
  SmallVector<Operation *> events;
  body.walk([&](Operation *op) {
    if (isa<native::CheckOp, memref::AllocOp>(op))
      events.push_back(op);
  });
  for (Operation *op : events) {
    auto alloc = dyn_cast<memref::AllocOp>(op);
    if (!alloc) {
      lastCheck = getPosition(op);
      continue;
    }
    if (separate) {
      loners.push_back(alloc);
      continue;
    }
    Arena *arena =
        &arenas[isKnownAt(alloc, prologueEnd) ? 0 : arenas.size() - 1];
    if (!isKnownAt(alloc, arena->start)) {
      if (!isKnownAt(alloc, getOutermost(alloc))) {
        loners.push_back(alloc);
        continue;
      }
      arena = &arenas.emplace_back(Arena{getOutermost(alloc), {}});
    }
    unsigned lastUse = getPosition(alloc);
    for (Value view : views.resolve(alloc))
      for (Operation *user : view.getUsers())
        lastUse = std::max(lastUse, getPosition(user));
    assignSlot(*arena, alloc, lastUse);
  }

  for (Arena &arena : arenas)
    if (!arena.slots.empty())
      reserve(arena);
  for (memref::AllocOp alloc : loners)
    reserveAlone(alloc, /*alternating=*/false);
}

namespace {
struct PlanArenaPass : latebind::impl::PlanArenaPassBase<PlanArenaPass> {
  using Base::Base;

  void runOnOperation() override {
    if (getOperation().isPublic())
      Planner(getOperation()).run(separate);
  }
};
} // namespace
