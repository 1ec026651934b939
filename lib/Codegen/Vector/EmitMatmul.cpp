//===- EmitMatmul.cpp - Vector code for a matrix product ------------------===//
//
// From the outside in, the loops run over batches, blocks of rows, blocks of
// depth, panels of columns, tiles of rows, and the depth of a block. Every
// element is summed in the same order whichever tile or thread it falls to.
//
// In a convolution the rows are the places, and the depth runs over the window
// and the channels. Each row of a tile has its own address, so the input is
// read where it lies.
//
//===----------------------------------------------------------------------===//

#include "../Cost.h"
#include "Emitters.h"
#include "ScalarTiles.h"
#include "TileEmitter.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

/// The positions of the op's operands.
static constexpr unsigned kLhs = TileEmitter::kLhs, kRhs = TileEmitter::kRhs;
/// Copying a panel pays once it is read by more tiles than this.
static constexpr int64_t kMaxTilesInPlace = 2;
/// Fewer rows take as long as this many, since they wait for the weights.
static constexpr int64_t kMinTimedRows = 4;

namespace {

class MatmulEmitter {
public:
  MatmulEmitter(kernel::MatmulOp op, const MicroKernel &microKernel);

  void emitAll();
  void emitBlock(const RowBlock &block);

private:
  void arrangeDepth(SmallVector<Loop, 4> loops);
  void emitBatch(const Point &origin, Interval range, Share share);
  void emitProduct(const Point &origin, Index firstRow, Index count,
                   int64_t panelCount, Share share);
  void forEachStrip(const Point &origin, int64_t panelCount, Index tiles,
                    Share share, function_ref<void(const Strip &)> body);
  Panels getPackedPanels(Address block, Index column, int64_t count);
  Panels getLoosePanel(const Strip &strip, Index tiles);
  void copyPanel(const Strip &strip);

  kernel::MatmulOp op;
  const MicroKernel &microKernel;
  kernel::TilingAttr tiling;
  KernelBuilder b;
  IterationSpace space;
  /// The type of a panel's elements.
  Type storedRhs;
  int64_t lanes, width;

  Nest batches, rows;
  Loop n;
  /// A block of depth is one iteration of `outerDepth`, `blockSize` of `k`, and
  /// all of `innerDepth`.
  Nest outerDepth, innerDepth;
  Loop k;
  int64_t blockSize;
  /// The steps in the whole depth.
  Index steps;
  /// These two use the stack, so they are made for the thread that runs them.
  std::optional<TileEmitter> tileEmitter;
  Address panelCopy;
};

} // namespace

MatmulEmitter::MatmulEmitter(kernel::MatmulOp op,
                             const MicroKernel &microKernel)
    : op(op), microKernel(microKernel), tiling(*op.getTiling()), b(op),
      space(b, op->getOperands(), op.getMaps()),
      storedRhs(getElementTypeOrSelf(op.getRhs())), lanes(tiling.getLanes()),
      width(TileEmitter::getWidth(tiling)) {
  space.setSizes(op.getStaticLoopSizes());
  ArrayRef<Loop> loops = space.loops;
  SmallVector<Loop, 4> ofBatches, ofRows;
  for (const Loop &loop : loops.take_front(op.getColumnLoop()))
    (loop.dims[kRhs] ? ofBatches : ofRows).push_back(loop);
  batches = Nest(b, space.merge(ofBatches));
  rows = Nest(b, space.merge(ofRows));
  n = loops[op.getColumnLoop()];
  arrangeDepth(llvm::to_vector<4>(loops.drop_front(op.getColumnLoop() + 1)));
}

void MatmulEmitter::arrangeDepth(SmallVector<Loop, 4> loops) {
  if (tiling.getStepDepth() == 1) {
    loops = space.merge(loops);
  } else {
    Loop run = loops.pop_back_val();
    if (!run.size.is(tiling.getDepthRun()))
      run.size = run.size * loops.pop_back_val().size;
    run.strides[kLhs] = b.index(1);
    loops.push_back(run.getBlocks(tiling.getStepDepth()));
  }
  if (loops.empty())
    loops.push_back(space.getUnitLoop());

  steps = b.index(1);
  for (Loop &loop : llvm::reverse(loops)) {
    if (op.getPacked())
      loop.strides[kRhs] = steps * tiling.getStepElements();
    steps = steps * loop.size;
  }

  blockSize = tiling.getBlockDepth();
  size_t blocked = loops.size() - 1;
  for (; blocked > 0; --blocked) {
    int64_t size = loops[blocked].size.getConstant().value_or(0);
    if (size == 0 || size > blockSize)
      break;
    blockSize /= size;
  }
  outerDepth = Nest(b, ArrayRef(loops).take_front(blocked));
  k = loops[blocked];
  k.size = b.select(outerDepth.size == 0, 0, k.size);
  innerDepth = Nest(b, ArrayRef(loops).drop_front(blocked + 1));
}

//===----------------------------------------------------------------------===//
// Panels
//===----------------------------------------------------------------------===//

/// `block` is where the strip's depth starts in the first panel.
Panels MatmulEmitter::getPackedPanels(Address block, Index column,
                                      int64_t count) {
  // Past the end, the last panel is read again and its sums are dropped.
  Index lastColumn = (ceilDiv(n.size, width) - 1) * width;
  Panels panels{{}, b.index(tiling.getStepElements())};
  for (int64_t panel : llvm::seq(count)) {
    Index first = panel ? min(column + panel * width, lastColumn) : column;
    panels.starts.push_back(block + first * steps * tiling.getLaneDepth());
  }
  return panels;
}

void MatmulEmitter::copyPanel(const Strip &strip) {
  Index stride = n.strides[kRhs];
  if (!stride.is(1) && strip.depth.loops.size() == 1 &&
      strip.depth.loops[0].strides[kRhs].is(1)) {
    // Columns past the last repeat it.
    return b.loop(0, width, lanes, [&](Index column) {
      b.vectorLoop(strip.depth.size, lanes, [&](Index step, Lanes used) {
        Index first = min(column, strip.columns - 1);
        b.copyTransposed(strip.start.addresses[kRhs] + first * stride + step,
                         stride, strip.columns - first, used,
                         panelCopy + step * width + column, width);
      });
    });
  }
  b.loop(0, strip.depth.size, 1, [&](Index step) {
    Address from = strip.depth.at(strip.start, step).addresses[kRhs];
    Address to = panelCopy + step * width;
    b.branch(strip.columns < width, [&] {
      b.store(b.zeros(storedRhs, width), to, /*stride=*/1, {width});
    });
    b.vectorLoop(strip.columns, lanes, [&](Index column, Lanes used) {
      b.store(b.load(from + column * stride, stride, used), to + column,
              /*stride=*/1, {lanes});
    });
  });
}

/// Returns a panel of a right operand that is not packed: where it lies if few
/// tiles will read it, and otherwise as a padded copy.
Panels MatmulEmitter::getLoosePanel(const Strip &strip, Index tiles) {
  Address source = strip.start.addresses[kRhs];
  auto useInPlace = [&]() -> Values {
    return {source.buffer, source.offset.value, k.strides[kRhs].value};
  };
  auto copy = [&]() -> Values {
    copyPanel(strip);
    return {panelCopy.buffer, panelCopy.offset.value, b.index(width).value};
  };
  Value isDense = b.both(b.both(n.strides[kRhs] == 1, strip.columns == width),
                         b.flag(innerDepth.loops.empty()));
  Values panel =
      b.choose(b.both(isDense, tiles < kMaxTilesInPlace + 1), useInPlace, copy);
  return {{{panel[0], b.index(panel[1])}}, b.index(panel[2])};
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

void MatmulEmitter::forEachStrip(const Point &origin, int64_t panelCount,
                                 Index tiles, Share share,
                                 function_ref<void(const Strip &)> body) {
  int64_t columns = panelCount * width;
  Interval strips = share.of(ceilDiv(n.size, columns));
  // With no depth there is still one block, to store the epilogue of zero.
  Index passes = max(outerDepth.size, 1);
  b.loop(0, passes, 1, [&](Index pass) {
    b.loop(0, max(k.size, 1), blockSize, [&](Index depth) {
      Point block = outerDepth.at(origin, pass).advance(k, depth);
      SmallVector<Loop, 4> loops{k};
      loops[0].size = getBlockSize(k.size, depth, blockSize);
      loops.append(innerDepth.loops);
      Strip strip;
      strip.depth = Nest(b, loops);
      strip.isFirst = b.both(pass == 0, depth == 0);
      strip.isLast = b.both(pass == passes - 1, k.size - depth < blockSize + 1);
      b.loop(strips.begin, strips.end, 1, [&](Index number) {
        Index column = number * columns;
        strip.start = block.advance(n, column);
        strip.columns = getBlockSize(n.size, column, columns);
        strip.panels = op.getPacked() ? getPackedPanels(block.addresses[kRhs],
                                                        column, panelCount)
                                      : getLoosePanel(strip, tiles);
        body(strip);
      });
    });
  });
}

/// Shares `count` rows evenly among the fewest tiles, so that none is left too
/// short to keep the multipliers busy: 8 rows are 4 + 4, not 6 + 2.
void MatmulEmitter::emitProduct(const Point &origin, Index firstRow,
                                Index count, int64_t panelCount, Share share) {
  Index tiles = ceilDiv(count, tiling.getRows());
  Index shortHeight = count / tiles, tallTiles = count % tiles;
  SmallVector<int64_t> heights;
  if (std::optional<int64_t> height = shortHeight.getConstant()) {
    if (!tallTiles.is(0))
      heights.push_back(*height + 1);
    heights.push_back(*height);
  } else {
    int64_t least = tiling.getRows() > 2 ? 2 : 1;
    for (int64_t height = tiling.getRows(); height >= least; --height)
      heights.push_back(height);
  }

  // With few rows, threads divide the weights, so that each reads only a part.
  Index strips = ceilDiv(n.size, panelCount * width);
  Value hasFewRows = count < min(n.size, share.parts * kAmpleRows);
  Value suitsColumns =
      b.either(tiles < share.parts, b.both(hasFewRows, share.isEven(strips)));
  Share ofColumns, ofRows;
  std::tie(ofColumns, ofRows) =
      share.assign(b.both(b.index(1) < strips, suitsColumns));
  Interval own = ofRows.of(tiles);
  Index ownTiles = max(own.end - own.begin, 1);
  Index blockTiles =
      ceilDiv(ownTiles, ceilDiv(ownTiles, tiling.getBlockTiles()));
  // Between them, the tiles of a strip prefetch the next strip's panel.
  bool looksAhead =
      op.getPacked() && tiling.getRowPrefetch() != 0 && !count.is(1);
  Index pace =
      min(ceilDiv(b.index(tiling.getStepElements() * panelCount), blockTiles),
          getLineElements(storedRhs));

  b.loop(own.begin, own.end, blockTiles, [&](Index first) {
    Index end = min(first + blockTiles, own.end);
    forEachStrip(origin, panelCount, tiles, ofColumns, [&](const Strip &strip) {
      b.loop(first, end, 1, [&](Index number) {
        Tile tile{firstRow + number * shortHeight + min(number, tallTiles),
                  shortHeight, std::nullopt, pace};
        if (!tallTiles.is(0))
          tile.height = shortHeight + b.select(number < tallTiles, 1, 0);
        if (looksAhead)
          tile.ahead = strip.panels.starts[0] +
                       steps * (panelCount * tiling.getStepElements()) +
                       (number - first) * strip.depth.size * pace;
        tileEmitter->emit(strip, tile, heights);
      });
    });
  });
}

void MatmulEmitter::emitBatch(const Point &origin, Interval range,
                              Share share) {
  if (lanes == 1) {
    SmallVector<Loop, 2> loops = outerDepth.loops;
    loops.push_back(k);
    loops.append(innerDepth.loops);
    Interval own = share.of(range.end - range.begin);
    return ScalarTiles{op, microKernel, space, rows, Nest(b, loops)}.emit(
        origin, {range.begin + own.begin, range.begin + own.end});
  }
  Index count = rows.size.is(1) ? rows.size : range.end - range.begin;
  b.branch(count == 1, [&] {
    emitProduct(origin, range.begin, b.index(1),
                op.getPacked() ? tiling.getRowPanels() : 1, share);
  });
  b.branch(b.index(1) < count, [&] {
    emitProduct(origin, range.begin, count,
                op.getPacked() ? tiling.getPanels() : 1, share);
  });
}

void MatmulEmitter::emitAll() {
  Index cycles = batches.size * max(rows.size, kMinTimedRows) * steps *
                 ceilDiv(n.size * tiling.getDepthLanes(), lanes) / 2;
  b.parallel(cycles, [&](Share share) {
    tileEmitter.emplace(op, microKernel, space, rows);
    if (!op.getPacked())
      panelCopy = b.allocate(storedRhs, getPanelCopySize(op));
    Value suitsBatches =
        b.both(b.both(b.index(1) < batches.size, share.isEven(batches.size)),
               b.either(b.flag(!op.getPacked()),
                        rows.size < share.parts * kAmpleRows));
    std::pair<Share, Share> shares = share.assign(suitsBatches);
    batches.forEach(space.origin, shares.first, [&](const Point &origin) {
      emitBatch(origin, {b.index(0), rows.size}, shares.second);
    });
  });
}

void MatmulEmitter::emitBlock(const RowBlock &block) {
  block.placeScratch(space);
  tileEmitter.emplace(op, microKernel, space, rows);
  panelCopy = {block.panelCopies.lookup(storedRhs), b.index(0)};
  Index begin = b.index(block.begin), end = b.index(block.end);
  if (batches.loops.empty())
    return b.branch(begin < end, [&] {
      emitBatch(space.origin, {begin, end}, b.getWhole());
    });
  Index length = max(rows.size, 1);
  b.loop(begin / length, ceilDiv(end, length), 1, [&](Index batch) {
    Index first = batch * length;
    emitBatch(batches.at(space.origin, batch),
              {max(begin - first, 0), min(end - first, length)}, b.getWhole());
  });
}

int64_t latebind::getPanelCopySize(kernel::MatmulOp op) {
  kernel::TilingAttr tiling = *op.getTiling();
  return llvm::alignTo(tiling.getBlockDepth(), tiling.getLanes()) *
         TileEmitter::getWidth(tiling);
}

void latebind::emitMatmul(kernel::MatmulOp op, const CpuTarget &target,
                          const RowBlock *block) {
  MatmulEmitter emitter(op, *findMicroKernel(op, target));
  if (block)
    return emitter.emitBlock(*block);
  emitter.emitAll();
}
