//===- WebAssemblyAddresses.cpp - Addresses that cost no instructions -----===//
//
// A load in WebAssembly has a constant offset, but LLVM uses it only for a sum
// that is known not to wrap. Its own strength reduction forgets that, and would
// leave a tile's loop with nearly as many integer instructions as others.
//
//===----------------------------------------------------------------------===//

#include "WebAssembly.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace latebind;
using namespace llvm;

namespace {
/// The loads and stores of a block whose addresses differ by constants. All of
/// them run, so no offset from the lowest can wrap.
struct Group {
  /// The address of the first.
  const SCEV *address;
  /// Each one's operand, and its distance from the first.
  SmallVector<std::pair<Use *, int64_t>> members;
  int64_t lowest = 0;
};

class AddressSharer {
public:
  AddressSharer(Function &function, TargetLibraryInfo &library)
      : function(function), dominators(function), loops(dominators),
        assumptions(function),
        evolution(function, library, assumptions, dominators, loops) {}

  void run();

private:
  SmallVector<Group> findGroups(BasicBlock &block);
  Value *addPointerToLoop(const Group &group, BasicBlock &block);
  void endByPointer(Loop &loop, Value *start, const SCEV *step, Value *next);
  Value *expandBefore(Loop &loop, const SCEV *value);

  Function &function;
  DominatorTree dominators;
  LoopInfo loops;
  AssumptionCache assumptions;
  ScalarEvolution evolution;
  /// These wait until the analyses are no longer needed.
  SmallVector<std::pair<Use *, Value *>> replacements;
  SmallPtrSet<Loop *, 8> endedLoops;
};
} // namespace

static Use *findAddress(Instruction &op) {
  if (isa<LoadInst>(op))
    return &op.getOperandUse(LoadInst::getPointerOperandIndex());
  if (isa<StoreInst>(op))
    return &op.getOperandUse(StoreInst::getPointerOperandIndex());
  return nullptr;
}

SmallVector<Group> AddressSharer::findGroups(BasicBlock &block) {
  SmallVector<Group> groups;
  for (Instruction &op : block) {
    Use *use = findAddress(op);
    // The back end has its own offsets for the stack and for globals.
    if (!use ||
        isa<AllocaInst, Constant>(use->get()->stripInBoundsConstantOffsets()))
      continue;
    const SCEV *address = evolution.getSCEV(*use);
    std::optional<APInt> distance;
    Group *group = find_if(groups, [&](const Group &other) {
      distance = evolution.computeConstantDifference(address, other.address);
      return distance.has_value();
    });
    if (!distance)
      group = &groups.emplace_back(Group{address, {}});
    group->members.emplace_back(use, distance ? distance->getSExtValue() : 0);
    group->lowest = std::min(group->lowest, group->members.back().second);
  }
  return groups;
}

/// A `freeze` costs nothing, and keeps later passes from taking the sum apart.
static Value *addOpaquely(IRBuilder<> &builder, Value *pointer, Value *bytes) {
  return builder.CreateFreeze(builder.CreatePtrAdd(pointer, bytes));
}

/// Computes before `loop` what `value` is in its first turn, or returns null.
static Value *copyFirstValue(Loop &loop, Value *value) {
  auto *op = dyn_cast<Instruction>(value);
  if (!op || !loop.contains(op))
    return value;
  if (isa<PHINode>(op) && op->getParent() == loop.getHeader())
    return cast<PHINode>(op)->getIncomingValueForBlock(loop.getLoopPreheader());
  if (!isa<BinaryOperator, CastInst, GetElementPtrInst>(op))
    return nullptr;
  SmallVector<Value *> operands;
  for (Value *operand : op->operands())
    if (!operands.emplace_back(copyFirstValue(loop, operand)))
      return nullptr;
  Instruction *copy = op->clone();
  copy->insertBefore(loop.getLoopPreheader()->getTerminator()->getIterator());
  for (auto [index, operand] : enumerate(operands))
    copy->setOperand(index, operand);
  return copy;
}

/// Returns null unless `value` can be computed there.
Value *AddressSharer::expandBefore(Loop &loop, const SCEV *value) {
  SCEVExpander expander(evolution, "address", /*PreserveLCSSA=*/false);
  Instruction *place = loop.getLoopPreheader()->getTerminator();
  if (!expander.isSafeToExpandAt(value, place))
    return nullptr;
  return expander.expandCodeFor(value, value->getType(), place);
}

/// Has `loop` end when `next` is `step` past the last address that it takes
/// from `start`, which frees its counter.
void AddressSharer::endByPointer(Loop &loop, Value *start, const SCEV *step,
                                 Value *next) {
  const SCEV *repeats = evolution.getBackedgeTakenCount(&loop);
  auto *branch = dyn_cast<BranchInst>(loop.getLoopLatch()->getTerminator());
  if (!branch || loop.getExitingBlock() != loop.getLoopLatch() ||
      isa<SCEVCouldNotCompute>(repeats) || !evolution.isKnownNonZero(step) ||
      !endedLoops.insert(&loop).second)
    return;
  repeats = evolution.getTruncateOrZeroExtend(repeats, step->getType());
  Value *span = expandBefore(
      loop, evolution.getAddExpr(evolution.getMulExpr(repeats, step), step));
  if (!span)
    return;
  IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
  Value *end = builder.CreatePtrAdd(start, span);
  builder.SetInsertPoint(branch);
  replacements.emplace_back(&branch->getOperandUse(0),
                            loop.contains(branch->getSuccessor(0))
                                ? builder.CreateICmpNE(next, end)
                                : builder.CreateICmpEQ(next, end));
}

/// Returns the group's lowest address as a variable of the loop around `block`,
/// or null unless it takes an equal step in each turn of an innermost loop.
Value *AddressSharer::addPointerToLoop(const Group &group, BasicBlock &block) {
  auto *address = dyn_cast<SCEVAddRecExpr>(group.address);
  Loop *loop = loops.getLoopFor(&block);
  if (!address || address->getLoop() != loop || !address->isAffine() ||
      !loop->isInnermost() || !loop->isLoopSimplifyForm() ||
      !dominators.dominates(&block, loop->getLoopLatch()))
    return nullptr;
  const SCEV *step = address->getStepRecurrence(evolution);
  Value *first = copyFirstValue(*loop, *group.members.front().first);
  Value *bytes = expandBefore(*loop, step);
  if (!first || !bytes)
    return nullptr;

  IRBuilder<> builder(loop->getLoopPreheader()->getTerminator());
  Value *start = addOpaquely(builder, first, builder.getInt32(group.lowest));
  builder.SetInsertPoint(loop->getHeader()->begin());
  PHINode *pointer = builder.CreatePHI(start->getType(), 2);
  builder.SetInsertPoint(loop->getLoopLatch()->getTerminator());
  Value *next = addOpaquely(builder, pointer, bytes);
  pointer->addIncoming(start, loop->getLoopPreheader());
  pointer->addIncoming(next, loop->getLoopLatch());
  endByPointer(*loop, start, step, next);
  return pointer;
}

void AddressSharer::run() {
  for (Loop *loop : to_vector(loops))
    simplifyLoop(loop, &dominators, &loops, &evolution, &assumptions,
                 /*MSSAU=*/nullptr, /*PreserveLCSSA=*/false);
  for (BasicBlock &block : function) {
    for (const Group &group : findGroups(block)) {
      Value *base = addPointerToLoop(group, block);
      if (!base && group.members.size() == 1)
        continue;
      Use *first = group.members.front().first;
      IRBuilder<> builder(cast<Instruction>(first->getUser()));
      if (!base)
        base = addOpaquely(builder, *first, builder.getInt32(group.lowest));
      for (auto [use, distance] : group.members)
        replacements.emplace_back(
            use, builder.CreatePtrAdd(base,
                                      builder.getInt32(distance - group.lowest),
                                      "", GEPNoWrapFlags::noUnsignedWrap()));
    }
  }

  SmallVector<WeakTrackingVH> replaced;
  for (auto [use, value] : replacements) {
    replaced.emplace_back(use->get());
    use->set(value);
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
  for (BasicBlock &block : function)
    DeleteDeadPHIs(&block);
}

void latebind::shareAddresses(Module &module) {
  TargetLibraryInfoImpl facts(module.getTargetTriple());
  TargetLibraryInfo library(facts);
  for (Function &function : module)
    if (!function.isDeclaration() && !function.hasOptSize())
      AddressSharer(function, library).run();
}
