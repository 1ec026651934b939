//===- Layers.cpp - The user's layers that a kernel stands for ------------===//
//
// Fusion moves the scalar ops of one layer into the kernel of another, and they
// keep their locations. So no pass has to record what it has fused.
//
//===----------------------------------------------------------------------===//

#include "Layers.h"

#include "latebind/Support/Locations.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;

std::string latebind::describeLayer(Location location) {
  std::string name = getLayerName(location);
  return name.empty() ? formatSourceLine(location) : name;
}

/// Constants, fills and ops on indices are shared, and may come from any layer.
/// An op that groups kernels has the location of just one.
static bool standsForLayer(Operation *op) {
  if (op->hasTrait<OpTrait::ConstantLike>() ||
      op->hasTrait<OpTrait::IsTerminator>() || isa<linalg::FillOp>(op))
    return false;
  if (op->getNumRegions() != 0)
    return isa<DestinationStyleOpInterface>(op);
  return op->getNumResults() == 0 ||
         !llvm::all_of(op->getResultTypes(),
                       llvm::IsaPred<IndexType, MemRefType>);
}

SmallVector<Location> latebind::findLayers(Operation *op) {
  SmallVector<Location> layers;
  llvm::StringSet<> known{""};
  auto add = [&](Location layer) {
    if (known.insert(describeLayer(layer)).second)
      layers.push_back(layer);
  };
  op->walk([&](Operation *nested, const WalkStage &stage) {
    // A generic has the location of the last op that was fused into it.
    bool isDue = isa<linalg::GenericOp>(nested) ? stage.isAfterAllRegions()
                                                : stage.isBeforeAllRegions();
    if (isDue && standsForLayer(nested))
      add(nested->getLoc());
  });
  if (layers.empty())
    add(op->getLoc());
  return layers;
}
