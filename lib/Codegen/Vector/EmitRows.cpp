//===- EmitRows.cpp - Loops over blocks of rows ---------------------------===//

#include "../RowKernel.h"
#include "Emitters.h"
#include "Nest.h"
#include "latebind/Dialect/Kernel/KernelOps.h"
#include "latebind/Target/CpuTarget.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace latebind;

/// Tiles of 6 or 8 rows fill a block of this many.
static constexpr int64_t kTileRows = 24;

namespace {

/// What the kernels of a group come to together.
struct Totals {
  Totals(KernelBuilder &b, kernel::RowsOp op, const CpuTarget &target);

  Index rows, cycles;
  /// The bytes that are written for each row.
  Index rowBytes;
  /// A block is a multiple of this many rows.
  Index granule;
  /// The cache that a block may fill with what it writes.
  int64_t blockBytes;
};

} // namespace

Totals::Totals(KernelBuilder &b, kernel::RowsOp op, const CpuTarget &target)
    : cycles(b.index(0)), rowBytes(b.index(1)), granule(b.index(kTileRows)),
      blockBytes(target.l2Bytes / 4) {
  // Only a product gains from more rows than the nearest cache holds.
  if (op.getBody()->getOps<kernel::MatmulOp>().empty()) {
    granule = b.index(1);
    blockBytes = target.l1Bytes / 2;
  }
  for (RowKernel member : op.getBody()->getOps<RowKernel>()) {
    IterationSpace space = member.buildIterationSpace(b);
    ArrayRef<Loop> outer = ArrayRef(space.loops).take_front(op.getDepth());
    ArrayRef<Loop> inner = ArrayRef(space.loops).drop_front(op.getDepth());
    rows = Nest(b, outer).size;

    Type element = getElementTypeOrSelf(member->getOperands().back());
    int64_t bytes = llvm::divideCeilSigned(element.getIntOrFloatBitWidth(), 8);
    Index vectors = ceilDiv(Nest(b, inner).size * bytes, target.vectorBytes);
    cycles = cycles + rows * member.buildRowCycles(vectors);
    if (!inner.empty() && inner.front().dims.back())
      rowBytes = rowBytes + inner.front().size * bytes;

    // A batch is not cut.
    auto isRow = [&](const Loop &loop) { return !member.isBatchLoop(loop.id); };
    if (!llvm::all_of(outer, isRow))
      granule = max(Nest(b, llvm::filter_to_vector<4>(outer, isRow)).size, 1);
  }
}

void RowBlock::placeScratch(IterationSpace &space) const {
  Index rows = space.builder.index(skipped);
  for (auto [operand, address, stride] :
       llvm::zip(space.operands, space.origin.addresses,
                 space.loops[depth - 1].strides))
    if (llvm::is_contained(scratch, operand))
      address.offset = address.offset - rows * stride;
}

static DenseMap<Type, Value> allocatePanelCopies(KernelBuilder &b,
                                                 kernel::RowsOp op) {
  llvm::MapVector<Type, int64_t> sizes;
  for (RowKernel member : op.getBody()->getOps<RowKernel>()) {
    if (MemRefType copy = member.getPanelCopyType()) {
      int64_t &size = sizes[copy.getElementType()];
      size = std::max(size, copy.getNumElements());
    }
  }
  DenseMap<Type, Value> copies;
  for (auto [element, size] : sizes)
    copies[element] = b.allocate(element, size).buffer;
  return copies;
}

void latebind::emitRows(kernel::RowsOp op, const CpuTarget &target) {
  KernelBuilder b(op);
  Totals totals(b, op, target);
  b.parallel(totals.cycles, [&](Share share) {
    DenseMap<Type, Value> panelCopies = allocatePanelCopies(b, op);
    Interval own = share.of(totals.rows), room = own;
    Index granules =
        b.index(totals.blockBytes) / (totals.rowBytes * totals.granule);
    Index step = max(granules, 1) * totals.granule;
    if (std::optional<int64_t> most = op.getRoom()) {
      room = share.of(min(totals.rows, *most));
      step = b.select(totals.rows < *most + 1, step,
                      min(step, room.end - room.begin));
    }
    b.loop(own.begin - own.begin % min(totals.granule, step), own.end, step,
           [&](Index first) {
             Index begin = max(first, own.begin);
             RowBlock block{unsigned(op.getDepth()),
                            begin.value,
                            min(first + step, own.end).value,
                            (begin - room.begin).value,
                            op.getScratch(),
                            panelCopies};
             for (Operation &member : *op.getBody()) {
               auto copy = cast<RowKernel>(b.clone(member));
               copy.emitBlock(target, block);
               copy->erase();
             }
           });
  });
}
