//===- WinogradTiles.cpp - Where the tiles of an image lie ----------------===//

#include "WinogradTiles.h"

#include "../Math/Halves.h"
#include "BodyVectorizer.h"
#include "latebind/Support/MlirTypes.h"

using namespace mlir;
using namespace latebind;

/// The loops of the op.
static constexpr unsigned kImages = 0, kDown = 1, kAcross = 2, kChannels = 3,
                          kThrough = 4, kPlanes = 5;

WinogradTiles::WinogradTiles(KernelBuilder &builder, kernel::WinogradOp op)
    : b(builder), down(op.getDown()), across(op.getAcross()), layout(op),
      image(b, op.getImage(), op.getMaps().front()),
      result(b, op.getEpilogueOperands(),
             ArrayRef<AffineMap>(op.getMaps()).drop_front()),
      epilogue(*op.getBody()), top(b.index(op.getTop())),
      left(b.index(op.getLeft())) {
  for (IterationSpace *space : {&image, &result}) {
    space->loops.resize(kPlanes + 1, space->getUnitLoop());
    for (Loop &loop : space->loops)
      if (!loop.size.value)
        loop.size = b.index(1);
  }
  channels = image.loops[kChannels];
  planes = image.loops[kPlanes];
  planes.size = b.index(int64_t(op.getPlanes()));
  outputs = result.loops[kChannels];
  SmallVector<Index> strides;
  filter = b.flatten(op.getFilter(), strides);
  filterType = *findDType(op.getHalves().value_or(b.getF32Type()));
  tilesDown =
      ceilDiv(result.loops[kDown].size, down.getPeriod()) * down.getDilation();
  tilesAcross = ceilDiv(result.loops[kAcross].size, across.getPeriod());
  count = result.loops[kImages].size * result.loops[kThrough].size * tilesDown *
          across.getDilation() * tilesAcross;
}

void WinogradTiles::forEachRun(Interval block,
                               function_ref<void(const Run &)> body) const {
  Index length = max(tilesAcross, 1), height = max(tilesDown, 1);
  Index firstLine = block.begin / length;
  b.loop(firstLine, ceilDiv(block.end, length), 1, [&](Index line) {
    Index begin = max(block.begin, line * length);
    Index lines = line / across.getDilation(), row = lines % height;
    Run run;
    Index depth = max(result.loops[kThrough].size, 1);
    run.batch = lines / height / depth;
    run.z = lines / height % depth;
    run.y =
        row / down.getDilation() * down.getPeriod() + row % down.getDilation();
    run.x = (begin - line * length) * across.getPeriod() +
            line % across.getDilation();
    run.first = begin - block.begin;
    run.slot = run.first * across.getPitch() +
               (line - firstLine) * (across.getBlocks() - across.getPitch());
    run.count = min(block.end, (line + 1) * length) - begin;
    body(run);
  });
}

WinogradTiles::Tile WinogradTiles::getTile(const Run &run, Index number) const {
  Index x = run.x + number * across.getPeriod();
  auto countPlaces = [&](unsigned loop, Index first,
                         kernel::WinogradAxisAttr axis) {
    Index size = result.loops[loop].size;
    if ((size % axis.getPeriod()).is(0))
      return b.index(axis.getPlaces());
    return min(ceilDiv(max(size - first, 0), axis.getDilation()),
               axis.getPlaces());
  };
  return {result.origin.advance(result.loops[kImages], run.batch)
              .advance(result.loops[kThrough], run.z)
              .advance(result.loops[kDown], run.y)
              .advance(result.loops[kAcross], x),
          countPlaces(kDown, run.y, down), countPlaces(kAcross, x, across)};
}

WinogradTiles::Pixel WinogradTiles::getPixel(const Run &run, IndexLike row,
                                             IndexLike column) const {
  Index y = run.y * down.getStride() - top + b.index(row) * down.getDilation();
  Index x = run.x * across.getStride() - left +
            b.index(column) * across.getDilation();
  Point pixel = image.origin.advance(image.loops[kImages], run.batch)
                    .advance(image.loops[kThrough], run.z)
                    .advance(image.loops[kDown], y)
                    .advance(image.loops[kAcross], x);
  return {pixel.addresses[0], b.both(b.isWithin(y, image.loops[kDown].size),
                                     b.isWithin(x, image.loops[kAcross].size))};
}

void WinogradTiles::forEachVector(Index first, int64_t lanes,
                                  function_ref<void(Index, Lanes)> body) const {
  Index columns = getBlockSize(outputs.size, first, layout.panel.width);
  // A mask that is constant makes a faster store.
  Index rest = outputs.size % lanes, whole = columns - columns % lanes;
  b.loop(0, whole, lanes, [&](Index column) { body(column, {lanes}); });
  b.branch(b.both(b.index(0) < rest, whole < columns),
           [&] { body(whole, b.firstLanes(rest, lanes)); });
}

void WinogradTiles::store(const Tile &tile, IndexLike row, IndexLike column,
                          Index output, Lanes used, Value sums) const {
  Point point =
      tile.corner.advance(outputs, output)
          .advance(result.loops[kDown], b.index(row) * down.getDilation())
          .advance(result.loops[kAcross],
                   b.index(column) * across.getDilation());
  b.store(applyEpilogue(result, epilogue, point, outputs, used, sums),
          point.addresses.back(), outputs.strides.back(), used);
}

Value WinogradTiles::loadFilter(Address address, int64_t lanes) const {
  return convertToF32(b, b.load(address, /*stride=*/1, {lanes}), filterType);
}
