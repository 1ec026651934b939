//===- GroupBands.cpp - Run chains of kernels down an image together ------===//

#include "../BandSchedule.h"
#include "../PassTarget.h"
#include "Buffers.h"
#include "latebind/Codegen/Limits.h"
#include "latebind/Codegen/Passes.h"
#include "latebind/Dialect/Kernel/KernelOps.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace latebind {
#define GEN_PASS_DEF_GROUPBANDSPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;

/// A longer chain saves little more, and takes long to compile.
static constexpr size_t kMaxChainImages = 8;
/// An image that fills the second-level cache this many times comes from main
/// memory. Bands then pay even if they do not fit in that cache themselves.
static constexpr int64_t kCachesInHugeImage = 16;
/// The share of a chain's work that each further thread may have to repeat.
static constexpr double kMaxRepeatedShare = 1.0 / 24;
/// An image of unknown size is taken to be this large, or less if it has many
/// channels, which networks give only to their small images.
static constexpr int64_t kLikelySide = 256, kLikelyRowElements = 64 * 256;

static MemRefType getImageType(Value image) {
  return cast<MemRefType>(image.getType());
}

static Value getWrittenImage(Operation *kernel) {
  return getWholeImage(
      cast<DestinationStyleOpInterface>(kernel).getDpsInits()[0]);
}

static std::optional<BandForm> findForm(Operation *op) {
  auto kernel = dyn_cast<BandKernel>(op);
  return kernel ? kernel.getBandForm() : std::nullopt;
}

//===----------------------------------------------------------------------===//
// Which kernels can form a chain
//===----------------------------------------------------------------------===//

namespace {

/// Kernels of which all but the last write only what the others read.
class Chain {
public:
  explicit Chain(Operation *last) : kernels{last} {}

  /// Adds the writers of one more image, or returns false.
  bool grow();

  SmallVector<Operation *> kernels;

private:
  std::optional<SmallVector<Operation *>> findWriters(Value image) const;
  bool canSink(Operation *writer, Value image) const;
};

} // namespace

/// Returns the uses of `image`, directly or through views that keep its dims.
static std::optional<SmallVector<OpOperand *>> findImageUses(Value image) {
  SmallVector<OpOperand *> uses;
  for (OpOperand &use : image.getUses()) {
    auto view = dyn_cast<memref::SubViewOp>(use.getOwner());
    if (!view) {
      uses.push_back(&use);
      continue;
    }
    if (!view.hasUnitStride() || view.getDroppedDims().any() ||
        !isZeroInteger(view.getMixedOffsets()[0]))
      return std::nullopt;
    llvm::append_range(uses, llvm::make_pointer_range(view->getUses()));
  }
  return uses;
}

/// Returns whether a `writer` of `image` may wait until the last kernel runs.
bool Chain::canSink(Operation *writer, Value image) const {
  for (Operation *op = writer; op != kernels.back(); op = op->getNextNode()) {
    if (makesBuffer(op) || llvm::is_contained(kernels, op) ||
        isMemoryEffectFree(op))
      continue;
    auto other = dyn_cast<DestinationStyleOpInterface>(op);
    if (!other || other.getNumDpsInits() != 1)
      return false;
    // The writer cannot read a buffer that is made after it.
    Value written = getWrittenImage(op);
    auto alloc = written.getDefiningOp<memref::AllocOp>();
    bool isMadeLater = alloc && alloc->getBlock() == op->getBlock() &&
                       writer->isBeforeInBlock(alloc);
    if (written != image && !isMadeLater)
      return false;
  }
  return true;
}

/// Returns the kernels that write `image`, if only the chain reads it and they
/// can all join.
std::optional<SmallVector<Operation *>> Chain::findWriters(Value image) const {
  std::optional<SmallVector<OpOperand *>> uses = findImageUses(image);
  if (!image.getDefiningOp<memref::AllocOp>() || !uses)
    return std::nullopt;
  SmallVector<Operation *> writers;
  Operation *firstReader = kernels.back();
  for (OpOperand *use : *uses) {
    Operation *user = use->getOwner();
    std::optional<BandForm> form = findForm(user);
    if (!form || user->getBlock() != firstReader->getBlock())
      return std::nullopt;
    const BandAccess *access =
        llvm::find_if(form->accesses, [&](const BandAccess &candidate) {
          return candidate.operand == use;
        });
    bool writes = access == &form->accesses.back();
    if (access == form->accesses.end() || !access->isImage() ||
        writes == llvm::is_contained(kernels, user))
      return std::nullopt;
    if (writes)
      writers.push_back(user);
    else if (user->isBeforeInBlock(firstReader))
      firstReader = user;
  }
  // The last kernel writes its first band before the others have read theirs.
  Value result = getViewRoot(getWrittenImage(kernels.back()));
  auto canJoin = [&](Operation *writer) {
    return writer->isBeforeInBlock(firstReader) && canSink(writer, image) &&
           llvm::none_of(writer->getOperands(), [&](Value operand) {
             return getViewRoot(operand) == result;
           });
  };
  if (writers.empty() || !llvm::all_of(writers, canJoin))
    return std::nullopt;
  return writers;
}

bool Chain::grow() {
  for (Operation *reader : kernels) {
    for (Value operand : reader->getOperands()) {
      if (auto writers = findWriters(getWholeImage(operand))) {
        kernels.append(*writers);
        llvm::sort(kernels, std::mem_fn(&Operation::isBeforeInBlock));
        return true;
      }
    }
  }
  return false;
}

//===----------------------------------------------------------------------===//
// Which chains pay
//===----------------------------------------------------------------------===//

namespace {

/// The memory of a chain's bands, from sizes that are either exact or likely.
class BandSizes {
public:
  /// `getSize` takes a buffer that has `scale` rows for each of the last
  /// kernel's, and one of its dims.
  using Sizer = function_ref<Index(Value buffer, int64_t scale, unsigned dim)>;

  BandSizes(const BandSchedule &schedule, Sizer getSize,
            const CpuTarget &target);

  /// Returns the product of the sizes from `firstDim` on.
  Index countElements(Value buffer, int64_t scale, unsigned firstDim) const;
  Index countBytes(Value buffer, int64_t scale, unsigned firstDim) const;

  /// A band takes `fixedBytes + height * rowBytes`.
  Index fixedBytes, rowBytes;
  Index leastHeight;

private:
  Sizer getSize;
};

} // namespace

Index BandSizes::countElements(Value buffer, int64_t scale,
                               unsigned firstDim) const {
  Index count = getSize(buffer, scale, firstDim);
  for (unsigned dim = firstDim + 1; dim < getImageType(buffer).getRank(); ++dim)
    count = count * getSize(buffer, scale, dim);
  return count;
}

Index BandSizes::countBytes(Value buffer, int64_t scale,
                            unsigned firstDim) const {
  return countElements(buffer, scale, firstDim) *
         getStaticBytes(getImageType(buffer).clone(ArrayRef<int64_t>()));
}

BandSizes::BandSizes(const BandSchedule &schedule, Sizer getSize,
                     const CpuTarget &target)
    : getSize(getSize) {
  KernelBuilder &b = *schedule.runUp.builder;
  fixedBytes = rowBytes = leastHeight = b.index(1);
  for (const auto &[buffer, image] : schedule.images) {
    Index bytes = countBytes(buffer, image.scale, 2);
    fixedBytes = fixedBytes + bytes * (image.filled - image.kept);
    rowBytes = rowBytes + bytes * image.scale;
  }
  for (const BandSchedule::Stage &stage : schedule.stages) {
    Value result = getWrittenImage(stage.kernel);
    fixedBytes = fixedBytes + stage.form.fixedBytes;
    Index places = getImageType(result).getRank() > 3
                       ? getSize(result, stage.scale, 2) * stage.scale
                       : b.index(stage.scale);
    leastHeight = max(leastHeight,
                      ceilDiv(b.index(stage.form.leastPlaces), max(places, 1)));
  }
  // A microcontroller is shorter of memory than of time.
  leastHeight =
      schedule.roundUp(isMicrocontroller(target) ? b.index(1) : leastHeight);
}

static int64_t getLikelySide(const BandSchedule &schedule) {
  int64_t side = kLikelySide;
  for (const auto &[buffer, image] : schedule.images)
    side = std::min(
        side, kLikelyRowElements / image.scale /
                  std::max<int64_t>(getImageType(buffer).getShape().back(), 1));
  return std::max<int64_t>(side, 1);
}

/// Returns what the chain reads from other kernels for each place of its
/// result, if it is worth forming. A chain is best cut where that is least.
static std::optional<double> judgeChain(const Chain &chain,
                                        const CpuTarget &target) {
  Block discarded;
  KernelBuilder b(chain.kernels.back());
  b.setInsertionPointToEnd(&discarded);
  std::optional<BandSchedule> schedule =
      BandSchedule::build(b, chain.kernels, BandSchedule::Use::Estimate);
  if (!schedule)
    return std::nullopt;
  int64_t side = getLikelySide(*schedule);
  auto getLikelySize = [&](Value buffer, int64_t scale, unsigned dim) {
    MemRefType type = getImageType(buffer);
    return b.index(type.isDynamicDim(dim) ? side * scale
                                          : type.getDimSize(dim));
  };
  BandSizes sizes(*schedule, getLikelySize, target);
  auto get = [](Index value) { return double(*value.getConstant()); };

  double work = 0, repeated = 0, largest = 0, read = 0, weights = 0;
  bool slides = false;
  for (const BandSchedule::Stage &stage : schedule->stages) {
    Value result = stage.form.accesses.back().operand->get();
    double rowWork = double(stage.form.operations) *
                     get(sizes.countElements(result, stage.scale, 2));
    work += rowWork * get(getLikelySize(result, stage.scale, 1));
    repeated += rowWork * std::max(get(stage.lag + stage.lead), 0.0);
    weights += double(stage.form.fixedBytes);
    for (const BandAccess &access : ArrayRef(stage.form.accesses).drop_back()) {
      if (!access.isImage())
        continue;
      Value buffer = access.operand->get();
      double bytes =
          get(sizes.countBytes(buffer, stage.scale * access.stride, 1));
      if (schedule->images.contains(getWholeImage(buffer)))
        largest = std::max(largest, bytes);
      // An input of the entry takes its memory wherever the chain is cut.
      else if (!isMicrocontroller(target) ||
               !isa<BlockArgument>(getViewRoot(buffer)))
        read += bytes;
      slides |= access.reach > 1;
    }
  }
  auto cache = double(target.l2Bytes);
  bool fits =
      get(sizes.fixedBytes + sizes.leastHeight * sizes.rowBytes) <= cache;
  bool isHuge = largest >= kCachesInHugeImage * cache && weights <= 4 * cache;
  // Without a window, `group-rows` does better.
  if (!slides || largest <= cache || !(fits || isHuge) ||
      (hasThreads(target) && repeated > work * kMaxRepeatedShare))
    return std::nullopt;
  Value result = getWrittenImage(chain.kernels.back());
  return read / get(sizes.countElements(result, /*scale=*/1, 1));
}

//===----------------------------------------------------------------------===//
// The pass
//===----------------------------------------------------------------------===//

static void wrapChain(const Chain &chain, Value threads,
                      const CpuTarget &target) {
  Operation *last = chain.kernels.back();
  KernelBuilder b(last);
  BandSchedule schedule =
      *BandSchedule::build(b, chain.kernels, BandSchedule::Use::Code);
  auto getSize = [&](Value buffer, int64_t, unsigned dim) {
    return b.index(b.createOrFold<memref::DimOp>(buffer, dim));
  };
  BandSizes sizes(schedule, getSize, target);
  Index room = max(b.index(target.l2Bytes) - sizes.fixedBytes, 0);
  Index fitting =
      room / max(sizes.rowBytes * schedule.granule, 1) * schedule.granule;
  Value result = schedule.stages.back().form.accesses.back().operand->get();
  Index all = schedule.roundUp(max(getSize(result, 1, 1), 1)) + schedule.runUp;
  Index height = isMicrocontroller(target)
                     ? sizes.leastHeight
                     : min(max(fitting, sizes.leastHeight), all);

  auto bands = kernel::BandsOp::create(b, height.value);
  Block *body = &bands.getRegion().emplaceBlock();
  for (const auto &[buffer, image] : schedule.images) {
    auto alloc = buffer.getDefiningOp<memref::AllocOp>();
    b.setInsertionPoint(bands);
    SmallVector<OpFoldResult> shape = alloc.getMixedSizes();
    shape[0] = threads;
    shape[1] = getAsOpFoldResult(image.getCapacity(height).value);
    Value rows =
        memref::AllocOp::create(b, shape, alloc.getType().getElementType());
    b.setInsertionPointToEnd(body);
    auto rolling = kernel::RollingOp::create(b, alloc.getType(), rows,
                                             alloc.getDynamicSizes());
    alloc->replaceAllUsesWith(rolling);
    alloc.erase();
    for (Operation *user : rolling->getUsers())
      if (isa<memref::SubViewOp>(user))
        user->moveBefore(body, body->end());
  }
  for (Operation *kernel : chain.kernels)
    kernel->moveBefore(body, body->end());
}

namespace {
struct GroupBandsPass
    : TargetPass<latebind::impl::GroupBandsPassBase<GroupBandsPass>> {
  using TargetPass::TargetPass;

  /// Returns the best chain that ends in `last`, if any pays.
  std::optional<Chain> chooseChain(Operation *last) const {
    std::optional<Chain> best;
    double least = std::numeric_limits<double>::infinity();
    Chain chain(last);
    for (size_t images = 0; images < kMaxChainImages && chain.grow();
         ++images) {
      if (auto read = judgeChain(chain, target); read && *read <= least) {
        best = chain;
        least = *read;
      }
    }
    return best;
  }

  void runOnOperation() override {
    SmallVector<Operation *> kernels;
    getOperation().walk([&](BandKernel kernel) { kernels.push_back(kernel); });
    Value threads;
    for (Operation *last : llvm::reverse(kernels)) {
      // Its result must not be another name for a buffer that the chain reads.
      if (isa<kernel::BandsOp>(last->getParentOp()) || !findForm(last) ||
          !makesBuffer(getViewRoot(getWrittenImage(last)).getDefiningOp()))
        continue;
      std::optional<Chain> chain = chooseChain(last);
      if (!chain)
        continue;
      if (!threads) {
        auto b = OpBuilder::atBlockBegin(&getOperation().front());
        threads = kernel::ThreadsOp::create(b, getOperation().getLoc(),
                                            b.getIndexType());
      }
      wrapChain(*chain, threads, target);
    }
  }
};
} // namespace
