//===- EmitWinograd.cpp - Vector code for Winograd's method ---------------===//
//
// A thread takes a block of tiles through all the steps while it is in cache.
// It transforms the block's inputs. For each panel of outputs, it multiplies
// them by the weights and transforms the sums back. Last, it repairs the places
// that the transforms may have spoiled. No tile depends on its block.
//
//===----------------------------------------------------------------------===//

#include "DirectSums.h"
#include "Emitters.h"
#include "WinogradProducts.h"
#include "WinogradTransform.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

namespace {

/// Emits the work of one thread.
class WinogradEmitter {
public:
  WinogradEmitter(const WinogradTiles &tiles, kernel::WinogradOp op,
                  Address scratch, const CpuTarget &target)
      : tiles(tiles), b(tiles.b), layout(tiles.layout), scratch(scratch),
        blockTiles(int64_t(op.getBlockTiles())),
        lanes(fitLanes(target.vectorBytes / int64_t(sizeof(float)),
                       tiles.channels.size)),
        products(tiles, scratch, blockTiles, target),
        direct(tiles, op, scratch, lanes) {}

  void emit(Share share);

private:
  using Run = WinogradTiles::Run;

  void emitBlock(Interval block, Interval panels);
  void transformInputs(const Run &run);
  void transformSquare(const Run &run, Index plane, Index row, Index column,
                       Address slot);
  void transformSums(const Run &run, Index panel);

  const WinogradTiles &tiles;
  KernelBuilder &b;
  const WinogradLayout &layout;
  Address scratch;
  int64_t blockTiles, lanes;
  WinogradProducts products;
  DirectSums direct;
};

} // namespace

/// Transforms the pixels that begin at `row` and `column` of those under `run`.
void WinogradEmitter::transformSquare(const Run &run, Index plane, Index row,
                                      Index column, Address slot) {
  WinogradTransform down(b, tiles.down, &Winograd::input),
      across(b, tiles.across, &Winograd::input);
  int64_t rows = tiles.down.getPoints(), columns = tiles.across.getPoints();
  Index stride = tiles.channels.strides[0];
  auto getPixel = [&](int64_t y, IndexLike x) {
    return tiles.getPixel(run, row + y * tiles.down.getPhases(),
                          column + b.index(x) * tiles.across.getPhases());
  };
  auto transform = [&](bool isInside) {
    b.vectorLoop(tiles.channels.size, lanes, [&](Index channel, Lanes used) {
      auto getColumn = [&](Index x) {
        return llvm::map_to_vector(llvm::seq(rows), [&](int64_t y) {
          WinogradTiles::Pixel pixel = getPixel(y, x);
          return b.loadIf(b.either(b.flag(isInside), pixel.exists),
                          pixel.address + plane * tiles.planes.strides[0] +
                              channel * stride,
                          stride, used);
        });
      };
      auto putRow = [&](Index y, const Values &vectors) {
        for (auto [x, vector] : llvm::enumerate(vectors))
          b.store(vector,
                  slot + channel + (y * columns + x) * layout.inputs.stride,
                  /*stride=*/1, used);
      };
      down.multiplySquare(across, lanes, getColumn, b.index(rows), putRow);
    });
  };
  b.branch(
      b.both(getPixel(0, 0).exists, getPixel(rows - 1, columns - 1).exists),
      [&] { transform(/*isInside=*/true); },
      [&] { transform(/*isInside=*/false); });
}

void WinogradEmitter::transformInputs(const Run &run) {
  kernel::WinogradAxisAttr down = tiles.down, across = tiles.across;
  int64_t step = across.getPlaces() * across.getPhases();
  int64_t reach = across.getPoints() * across.getPhases();
  Index slots = (run.count - 1) * across.getPitch() + across.getBlocks();
  b.loop(0, slots, 1, [&](Index number) {
    Index column = number * step;
    direct.measure(run, {b.select(number == 0, 0, column + (reach - step)),
                         column + reach});
    Address slot =
        scratch + ((run.slot + number) * layout.slot + layout.inputs.offset);
    b.loop(0, b.index(layout.slot) / tiles.channels.size, 1, [&](Index group) {
      Index rows = group / across.getPhases(), blocks = rows / down.getPhases();
      Index row =
          blocks % down.getBlocks() * (down.getTaps() * down.getPhases()) +
          rows % down.getPhases();
      transformSquare(run, blocks / down.getBlocks(), row,
                      column + group % across.getPhases(),
                      slot + group * tiles.channels.size);
    });
  });
}

void WinogradEmitter::transformSums(const Run &run, Index panel) {
  WinogradTransform down(b, tiles.down, &Winograd::output),
      across(b, tiles.across, &Winograd::output);
  int64_t columns = tiles.across.getPoints();
  Index first = panel * layout.panel.width;
  b.loop(0, run.count, 1, [&](Index number) {
    WinogradTiles::Tile tile = tiles.getTile(run, number);
    Address sums = scratch + ((run.first + number) * layout.panel.width +
                              layout.sums.offset);
    tiles.forEachVector(first, products.lanes, [&](Index output, Lanes used) {
      auto getColumn = [&](Index x) {
        return llvm::map_to_vector(
            llvm::seq(tiles.down.getPoints()), [&](int64_t y) {
              return b.load(sums + output +
                                (x + y * columns) * layout.sums.stride,
                            /*stride=*/1, {products.lanes});
            });
      };
      auto putRow = [&](Index row, const Values &places) {
        for (int64_t column : llvm::seq<int64_t>(places.size()))
          b.branch(b.index(column) < tile.columns, [&] {
            tiles.store(tile, row, column, first + output, used,
                        places[column]);
          });
      };
      down.multiplySquare(across, products.lanes, getColumn, tile.rows, putRow);
    });
  });
}

void WinogradEmitter::emitBlock(Interval block, Interval panels) {
  Address needsRepair = b.allocate(b.getI1Type(), 1);
  b.storeScalar(b.flag(false), needsRepair);
  tiles.forEachRun(block, [&](const Run &run) {
    transformInputs(run);
    products.addRun(run);
    b.branch(direct.judge(run),
             [&] { b.storeScalar(b.flag(true), needsRepair); });
  });
  b.loop(panels.begin, panels.end, 1, [&](Index panel) {
    products.emit(block.end - block.begin, panel);
    tiles.forEachRun(block, [&](const Run &run) { transformSums(run, panel); });
  });
  b.branch(b.loadScalar(needsRepair), [&] {
    tiles.forEachRun(block, [&](const Run &run) {
      direct.repair(run, panels, products.lanes);
    });
  });
}

void WinogradEmitter::emit(Share share) {
  Index panels = ceilDiv(tiles.outputs.size, layout.panel.width);
  // Threads that divide the tiles each go through all the weights, and threads
  // that divide the outputs each transform all the inputs.
  Value hasFewTiles = b.both(
      tiles.count * (layout.panel.isTransformed ? 4 : 2) < tiles.outputs.size,
      tiles.count < share.parts * blockTiles);
  auto [ofPanels, ofTiles] = share.assign(b.either(
      tiles.count < share.parts, b.both(hasFewTiles, share.isEven(panels))));
  Interval own = ofTiles.of(tiles.count), ownPanels = ofPanels.of(panels);
  Index count = max(own.end - own.begin, 1);
  Index even = ceilDiv(count, ceilDiv(count, blockTiles));
  Index step = min(ceilDiv(even, products.rows) * products.rows, blockTiles);
  b.loop(own.begin, own.end, step, [&](Index first) {
    emitBlock({first, min(first + step, own.end)}, ownPanels);
  });
}

void latebind::emitWinograd(kernel::WinogradOp op, const CpuTarget &target) {
  KernelBuilder b(op);
  WinogradTiles tiles(b, op);
  SmallVector<Index> strides;
  Address scratch = b.flatten(op.getScratch(), strides);
  Index threads = b.index(b.createOrFold<memref::DimOp>(op.getScratch(), 0));
  Index vectors =
      ceilDiv(tiles.outputs.size * sizeof(float), target.vectorBytes);
  Index cycles =
      tiles.count * vectors * (tiles.layout.points * tiles.layout.depth / 2);
  b.parallel(cycles, threads, [&](Share share) {
    WinogradEmitter(tiles, op, scratch + share.part * strides[0], target)
        .emit(share);
  });
}
