//===- ExpandBands.cpp - Loops over bands of an image ---------------------===//
//
// Threads divide the rows of the last kernel's result. Each works down its own
// rows a band at a time, and computes any other row only once. The rows that
// the next band still needs are moved to the top of their room.
//
//===----------------------------------------------------------------------===//

#include "../BandSchedule.h"
#include "../PassTarget.h"
#include "OutlineKernels.h"
#include "latebind/Codegen/Limits.h"
#include "latebind/Codegen/Passes.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace latebind {
#define GEN_PASS_DEF_EXPANDBANDSPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;

namespace {

/// A box of a buffer, which starts as the whole of it.
struct BufferBox {
  BufferBox(KernelBuilder &b, Value buffer)
      : b(b), buffer(buffer),
        sizes(memref::getMixedSizes(b, b.getLoc(), buffer)),
        offsets(sizes.size(), b.getIndexAttr(0)) {}

  Index get(OpFoldResult value) const {
    return b.index(getValueOrCreateConstantIndexOp(b, b.getLoc(), value));
  }

  /// Keeps only `count` from `first` along `dim`.
  BufferBox &narrow(unsigned dim, IndexLike first, IndexLike count) {
    offsets[dim] = getAsOpFoldResult((get(offsets[dim]) + first).value);
    sizes[dim] = getAsOpFoldResult(b.index(count).value);
    return *this;
  }

  Value createView() const {
    return memref::SubViewOp::create(
        b, buffer, offsets, sizes,
        SmallVector<OpFoldResult>(sizes.size(), b.getIndexAttr(1)));
  }

  KernelBuilder &b;
  Value buffer;
  SmallVector<OpFoldResult> sizes, offsets;
};

class BandsEmitter {
public:
  BandsEmitter(kernel::BandsOp op, SmallVectorImpl<Operation *> &copies);

  void emit(const CpuTarget &target);

private:
  /// The rows of the last kernel's result that a thread computes next.
  struct Band {
    Index thread, batch;
    /// The thread's first row in this image.
    Index start;
    Interval rows;
  };

  void emitImage(Index thread, Index batch, Interval rows);
  void roll(kernel::RollingOp image, Index thread, Index height);
  void emitStage(const BandSchedule::Stage &stage, const Band &band);
  Value createView(const BandAccess &access, const Band &band, Interval rows);
  Index getResultSize(const BandSchedule::Stage &stage, unsigned dim) {
    return getImageSize(b, stage.form.accesses.back().operand->get(), dim);
  }

  kernel::BandsOp op;
  /// Gets each kernel that is made for a band.
  SmallVectorImpl<Operation *> &copies;
  KernelBuilder b;
  BandSchedule schedule;
};

} // namespace

BandsEmitter::BandsEmitter(kernel::BandsOp op,
                           SmallVectorImpl<Operation *> &copies)
    : op(op), copies(copies), b(op) {
  SmallVector<Operation *> kernels;
  for (BandKernel kernel : op.getBody()->getOps<BandKernel>())
    kernels.push_back(kernel);
  schedule = *BandSchedule::build(b, kernels, BandSchedule::Use::Code);
}

Value BandsEmitter::createView(const BandAccess &access, const Band &band,
                               Interval rows) {
  Value operand = access.operand->get();
  Index count = rows.end - rows.begin;
  auto rolling = getWholeImage(operand).getDefiningOp<kernel::RollingOp>();
  if (!rolling) {
    BufferBox box(b, operand);
    if (access.batchDim)
      box.narrow(*access.batchDim, band.batch, 1);
    if (access.rowDim)
      box.narrow(*access.rowDim, rows.begin, count);
    return box.createView();
  }
  BufferBox box(b, rolling.getRows());
  if (auto view = operand.getDefiningOp<memref::SubViewOp>()) {
    box.offsets = view.getMixedOffsets();
    box.sizes = view.getMixedSizes();
  }
  const BandSchedule::Image &image = schedule.images[rolling];
  Index top = band.rows.begin * image.scale + image.kept;
  return box.narrow(0, band.thread, 1)
      .narrow(1, rows.begin - top, count)
      .createView();
}

void BandsEmitter::emitStage(const BandSchedule::Stage &stage,
                             const Band &band) {
  Index begin = max(max(band.rows.begin * stage.scale + stage.lead, 0),
                    band.start * stage.scale - stage.lag);
  Index end =
      min(band.rows.end * stage.scale + stage.lead, getResultSize(stage, 1));
  b.branch(begin < end, [&] {
    SmallVector<Value> operands(stage.kernel->getOperands());
    auto replace = [&](OpOperand *operand, Value value) {
      operands[operand->getOperandNumber()] = value;
    };
    for (const BandAccess &access : stage.form.accesses) {
      Interval rows{begin * access.stride,
                    (end - 1) * access.stride + access.reach};
      if (access.padding) {
        Index padding = b.index(access.padding->get());
        Index size = getImageSize(b, access.operand->get(), *access.rowDim);
        replace(access.padding, max(padding - rows.begin, 0).value);
        rows = {min(max(rows.begin - padding, 0), size),
                min(max(rows.end - padding, 0), size)};
      }
      replace(access.operand, createView(access, band, rows));
    }
    if (OpOperand *scratch = stage.form.scratch)
      replace(
          scratch,
          BufferBox(b, scratch->get()).narrow(0, band.thread, 1).createView());
    Operation *copy = b.clone(*stage.kernel);
    copy->setOperands(operands);
    copies.push_back(copy);
  });
}

/// Moves one row at a time, since the old rows may overlap the new.
void BandsEmitter::roll(kernel::RollingOp rolling, Index thread, Index height) {
  const BandSchedule::Image &image = schedule.images[rolling];
  auto getRow = [&](Index row) {
    return BufferBox(b, rolling.getRows())
        .narrow(0, thread, 1)
        .narrow(1, row, 1)
        .createView();
  };
  b.loop(0, image.filled - image.kept, 1, [&](Index row) {
    Value from = getRow(row + height * image.scale);
    copies.push_back(linalg::CopyOp::create(b, from, getRow(row)));
  });
}

void BandsEmitter::emitImage(Index thread, Index batch, Interval rows) {
  Index first = rows.begin - schedule.runUp, count = max(rows.end - first, 1);
  Index bands = ceilDiv(count, b.index(op.getHeight()));
  Index height = schedule.roundUp(ceilDiv(count, bands));
  b.loop(first, rows.end, height, [&](Index begin) {
    b.branch(first < begin, [&] {
      for (auto rolling : op.getBody()->getOps<kernel::RollingOp>())
        roll(rolling, thread, height);
    });
    Band band{
        thread, batch, rows.begin, {begin, min(begin + height, rows.end)}};
    for (const BandSchedule::Stage &stage : schedule.stages)
      emitStage(stage, band);
  });
}

void BandsEmitter::emit(const CpuTarget &target) {
  // A cycle multiplies and adds two vectors of floats.
  Index cycles = countBandOperations(b, op) / target.vectorBytes;
  auto rolling = *op.getBody()->getOps<kernel::RollingOp>().begin();
  const BandSchedule::Stage &last = schedule.stages.back();
  Index granules = ceilDiv(getResultSize(last, 1), schedule.granule);
  Index all = getResultSize(last, 0) * granules, length = max(granules, 1);
  b.parallel(cycles, min(getImageSize(b, rolling.getRows(), 0), all),
             [&](Share share) {
               Interval own = share.of(all);
               b.loop(own.begin / length, ceilDiv(own.end, length), 1,
                      [&](Index batch) {
                        Index first = batch * length;
                        emitImage(
                            share.part, batch,
                            {max(own.begin - first, 0) * schedule.granule,
                             min(own.end - first, length) * schedule.granule});
                      });
             });
}

namespace {
struct ExpandBandsPass
    : TargetPass<latebind::impl::ExpandBandsPassBase<ExpandBandsPass>> {
  using TargetPass::TargetPass;

  void runOnOperation() override {
    auto makeSerial = [&](Operation *function) {
      function->setAttr(kernel::KernelDialect::kSerialAttrName,
                        UnitAttr::get(&getContext()));
    };
    if (!hasThreads(target))
      llvm::for_each(getOperation().getOps<FunctionOpInterface>(), makeSerial);
    SmallVector<Operation *> copies;
    getOperation().walk([&](kernel::BandsOp op) {
      BandsEmitter(op, copies).emit(target);
      op.erase();
    });
    // In one large function, LLVM would spill the sums of a tile.
    llvm::for_each(outlineKernels(getOperation(), copies), makeSerial);
  }
};
} // namespace
