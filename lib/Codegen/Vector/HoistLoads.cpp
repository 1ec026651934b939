//===- HoistLoads.cpp - Loads a row's index only once ---------------------===//

#include "Emitters.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

using namespace mlir;

static void hoistLoadsFrom(scf::ForOp loop) {
  // A loop that never runs may have no element to load.
  std::optional<APInt> trips = loop.getStaticTripCount();
  if (!trips || trips->isZero())
    return;
  auto isWritten = [&](Value buffer) {
    return llvm::any_of(buffer.getUsers(), [&](Operation *user) {
      return loop->isAncestor(user) &&
             hasEffect<MemoryEffects::Write>(user, buffer);
    });
  };
  moveLoopInvariantCode(
      loop.getLoopRegions(),
      [&](Value value, Region *) { return loop.isDefinedOutsideOfLoop(value); },
      [&](Operation *op, Region *) {
        if (auto load = dyn_cast<memref::LoadOp>(op))
          return !isWritten(load.getMemRef());
        return op->getNumRegions() == 0 && isPure(op);
      },
      [&](Operation *op, Region *) { loop.moveOutOfLoop(op); });
}

void latebind::hoistLoads(Operation *op) {
  op->walk([](scf::ForOp loop) {
    if (!loop.getOps<memref::LoadOp>().empty())
      hoistLoadsFrom(loop);
  });
}
