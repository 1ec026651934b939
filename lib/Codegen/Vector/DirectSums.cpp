//===- DirectSums.cpp - Where Winograd's method steps aside ---------------===//

#include "DirectSums.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/bit.h"

using namespace mlir;
using namespace latebind;
using arith::CmpIPredicate;
using Values = KernelBuilder::Values;

static constexpr int32_t kTopMagnitude = std::numeric_limits<int32_t>::max();
/// What doubling a float adds to its magnitude.
static constexpr int32_t kOctave = 1 << 23;
/// How far a window may lie below the largest input of its tile.
static constexpr int32_t kWindowRange = 10 * kOctave;
/// How far a pixel that is not zero may. Beyond this even a window that holds
/// the largest input is in doubt, since its weight there may be zero.
static constexpr int32_t kPixelRange = 16 * kOctave;
/// The bits of a verdict for its first place, and then for its first row.
static constexpr int32_t kIsRedone = 1, kIsSummed = 2, kRowIsSummed = 0xaa;
static_assert(Winograd::kMaxPlaces == 4, "a verdict has a byte for each row");
/// The vectors of a pixel that one turn of a loop measures.
static constexpr int64_t kMeasuredVectors = 8;

DirectSums::DirectSums(const WinogradTiles &tiles, kernel::WinogradOp op,
                       Address scratch, int64_t lanes)
    : tiles(tiles), b(tiles.b), lanes(lanes),
      magnitudes(scratch + tiles.layout.magnitudes.offset),
      verdicts(b.allocate(b.getI32Type(), int64_t(op.getBlockTiles()))) {
  Value isWild = memref::LoadOp::create(b, op.getWild(), ValueRange());
  isFilterTame =
      arith::CmpIOp::create(b, CmpIPredicate::eq, isWild, constant(0));
}

Value DirectSums::constant(int32_t value) {
  return arith::ConstantOp::create(b, b.getI32IntegerAttr(value));
}

Value DirectSums::isBelow(Value x, Value y) {
  return arith::CmpIOp::create(b, CmpIPredicate::slt, x, y);
}

Value DirectSums::getPlaceBits(int32_t bits, Index row, IndexLike column) {
  Index shift = (row * Winograd::kMaxPlaces + column) * 2;
  return arith::ShLIOp::create(
      b, constant(bits),
      arith::IndexCastOp::create(b, b.getI32Type(), shift.value));
}

Value DirectSums::hasAny(Value verdict, Value bits) {
  return arith::CmpIOp::create(b, CmpIPredicate::ne,
                               arith::AndIOp::create(b, verdict, bits),
                               constant(0));
}

//===----------------------------------------------------------------------===//
// Measuring
//===----------------------------------------------------------------------===//

static Value loadBits(KernelBuilder &b, Address address, IndexLike stride,
                      Lanes used) {
  return arith::BitcastOp::create(
      b, VectorType::get(used.count, b.getI32Type()),
      b.splat(b.load(address, stride, used), used.count));
}

/// Returns the greatest magnitude among the channels and planes of a pixel.
Value DirectSums::getMagnitude(Address pixel) {
  int64_t channels = *tiles.channels.size.getConstant();
  int64_t width = fitLanes(lanes, tiles.channels.size);
  Index stride = tiles.channels.strides[0];
  auto include = [&](Address first, int64_t count, Value greatest) {
    for (int64_t done = 0; done < count; done += width) {
      Lanes used = b.firstLanes(b.index(std::min(width, count - done)), width);
      greatest = arith::MaxUIOp::create(
          b, greatest,
          arith::AndIOp::create(
              b, loadBits(b, first + stride * done, stride, used),
              b.splat(constant(kTopMagnitude), width)));
    }
    return greatest;
  };
  int64_t step = kMeasuredVectors * width, rest = channels % step;
  auto includePlane = [&](Index plane, ValueRange earlier) {
    Address first = pixel + plane * tiles.planes.strides[0];
    return b.fold(0, channels - rest, step,
                  include(first + stride * (channels - rest), rest, earlier[0]),
                  [&](Index channel, ValueRange before) -> Values {
                    return {include(first + channel * stride, step, before[0])};
                  });
  };
  Value greatest = b.fold(0, tiles.planes.size, 1,
                          b.zeros(b.getI32Type(), width), includePlane)[0];
  return vector::ReductionOp::create(b, vector::CombiningKind::MAXUI, greatest);
}

void DirectSums::measure(const Run &run, Interval columns) {
  b.loop(0, tiles.down.getSpan(), 1, [&](Index row) {
    b.loop(columns.begin, columns.end, 1, [&](Index column) {
      WinogradTiles::Pixel pixel = tiles.getPixel(run, row, column);
      Value magnitude = b.choose(
          pixel.exists, [&] { return Values{getMagnitude(pixel.address)}; },
          [&] { return Values{constant(0)}; })[0];
      b.storeScalar(arith::BitcastOp::create(b, b.getF32Type(), magnitude),
                    magnitudes + row * tiles.layout.magnitudes.stride + column);
    });
  });
}

//===----------------------------------------------------------------------===//
// Judging
//===----------------------------------------------------------------------===//

DirectSums::Extremes DirectSums::scan(Address corner, int64_t rows,
                                      int64_t columns) {
  // The last vector of a row overlaps the one before, so none needs a mask.
  auto width = int64_t(llvm::bit_floor(uint64_t(std::min(lanes, columns))));
  Value top = b.splat(constant(kTopMagnitude), width);
  Values extremes = {top, b.zeros(b.getI32Type(), width), top};
  extremes = b.fold(0, columns, width, extremes, [&](Index x, Values next) {
    for (int64_t y : llvm::seq(rows)) {
      Value bits = loadBits(b,
                            corner + min(x, columns - width) +
                                y * tiles.layout.magnitudes.stride,
                            /*stride=*/1, {width});
      // Zero wraps around, and so is never the least.
      Value lowered =
          arith::SubIOp::create(b, bits, b.splat(constant(1), width));
      next = {arith::MinUIOp::create(b, next[0], bits),
              arith::MaxUIOp::create(b, next[1], bits),
              arith::MinUIOp::create(b, next[2], lowered)};
    }
    return next;
  });
  using Kind = vector::CombiningKind;
  return {vector::ReductionOp::create(b, Kind::MINUI, extremes[0]),
          vector::ReductionOp::create(b, Kind::MAXUI, extremes[1]),
          vector::ReductionOp::create(b, Kind::MINUI, extremes[2])};
}

/// A place is redone unless its window has a magnitude above `threshold`.
Value DirectSums::judgePlaces(const WinogradTiles::Tile &tile, Address corner,
                              Value threshold) {
  auto judgePlace = [&](Index row, Index column, Value verdict) -> Value {
    Value window = scan(corner +
                            row * (tiles.down.getStride() *
                                   tiles.layout.magnitudes.stride) +
                            column * tiles.across.getStride(),
                        tiles.down.getWindow(), tiles.across.getWindow())
                       .greatest;
    // Windows of zeros are common, and need no work.
    Value bits = arith::SelectOp::create(
        b, b.both(isFilterTame, isBelow(window, constant(1))),
        getPlaceBits(kIsRedone, row, column),
        getPlaceBits(kIsRedone | kIsSummed, row, column));
    return arith::SelectOp::create(b, isBelow(threshold, window), verdict,
                                   arith::OrIOp::create(b, verdict, bits));
  };
  return b.fold(0, tile.rows, 1, constant(0), [&](Index row, ValueRange above) {
    return b.fold(0, tile.columns, 1, above, [&](Index x, ValueRange before) {
      return Values{judgePlace(row, x, before[0])};
    });
  })[0];
}

Value DirectSums::judge(const Run &run) {
  auto judgeTile = [&](Index number, ValueRange earlier) -> Values {
    Address corner = magnitudes + number * (tiles.across.getPlaces() *
                                            tiles.across.getStride());
    Extremes pixels =
        scan(corner, tiles.down.getSpan(), tiles.across.getSpan());
    auto belowGreatest = [&](int32_t distance) -> Value {
      return arith::SubIOp::create(b, pixels.greatest, constant(distance));
    };
    Value isModerate =
        b.both(isBelow(pixels.greatest,
                       constant(llvm::bit_cast<int32_t>(Winograd::kLargest))),
               isBelow(belowGreatest(kPixelRange), pixels.belowNonzero));
    Value threshold = arith::SelectOp::create(
        b, b.both(isFilterTame, isModerate), belowGreatest(kWindowRange),
        constant(kTopMagnitude));
    Value verdict = b.choose(
        isBelow(threshold, pixels.least), [&] { return Values{constant(0)}; },
        [&] {
          return Values{
              judgePlaces(tiles.getTile(run, number), corner, threshold)};
        })[0];
    b.storeScalar(verdict, verdicts + run.first + number);
    return {arith::OrIOp::create(b, earlier[0], verdict)};
  };
  return hasAny(b.fold(0, run.count, 1, constant(0), judgeTile)[0],
                constant(-1));
}

//===----------------------------------------------------------------------===//
// Repairing
//===----------------------------------------------------------------------===//

/// Returns a vector of outputs for each place in a row of a tile, whose first
/// window begins at `row` and `column` of the run's pixels.
Values DirectSums::sumRow(const Run &run, Index row, Index column,
                          Address weights, int64_t sumLanes) {
  const WinogradLayout &layout = tiles.layout;
  kernel::WinogradAxisAttr down = tiles.down, across = tiles.across;
  Index window = b.index(down.getWindow() * across.getWindow());
  auto addTap = [&](Index number, ValueRange before) {
    Index plane = number / window, y = number % window / across.getWindow(),
          x = number % across.getWindow();
    auto pixels =
        llvm::map_to_vector(llvm::seq(across.getPlaces()), [&](int64_t place) {
          return tiles.getPixel(run, row + y,
                                column + x + place * across.getStride());
        });
    // These count within their phases.
    Index tapY = y / down.getPhases(), tapX = x / across.getPhases();
    Index group =
        (plane * down.getBlocks() + tapY / down.getTaps()) * down.getPhases() +
        y % down.getPhases();
    Index firstStep = tapX / across.getTaps() * layout.slot +
                      (group * across.getPhases() + x % across.getPhases()) *
                          tiles.channels.size;
    Index tap =
        tapY % down.getTaps() * across.getTaps() + tapX % across.getTaps();
    return b.fold(0, tiles.channels.size, 1, before, [&](Index c, Values next) {
      Index step = firstStep + c;
      Index line =
          (step / layout.panel.blockDepth * layout.getPanelShape()[1] + tap) *
              layout.panel.blockDepth +
          step % layout.panel.blockDepth;
      Value weight =
          tiles.loadFilter(weights + line * layout.panel.width, sumLanes);
      Index offset =
          plane * tiles.planes.strides[0] + c * tiles.channels.strides[0];
      for (auto [pixel, sum] : llvm::zip(pixels, next))
        sum = b.multiplyAdd(b.loadIf(pixel.exists, pixel.address + offset,
                                     /*stride=*/0, {sumLanes}),
                            weight, sum);
      return next;
    });
  };
  return b.fold(0, tiles.planes.size * window, 1,
                Values(across.getPlaces(), b.zeros(b.getF32Type(), sumLanes)),
                addTap);
}

void DirectSums::repair(const Run &run, Interval panels, int64_t sumLanes) {
  const WinogradLayout &layout = tiles.layout;
  int64_t places = tiles.across.getPlaces();
  int64_t panelWeights = llvm::product_of(layout.getPanelShape());
  Address slots = b.allocate(b.getF32Type(), places * layout.panel.width);

  auto repairRow = [&](Index number, Value verdict, Index panel, Index row) {
    WinogradTiles::Tile tile = tiles.getTile(run, number);
    b.branch(hasAny(verdict, getPlaceBits(kRowIsSummed, row, 0)), [&] {
      b.loop(0, layout.panel.width, sumLanes, [&](Index output) {
        Values sums =
            sumRow(run, row * tiles.down.getStride(),
                   number * (places * tiles.across.getStride()),
                   tiles.filter + panel * panelWeights + output, sumLanes);
        for (auto [place, sum] : llvm::enumerate(sums))
          b.store(sum, slots + output + int64_t(place) * layout.panel.width, 1,
                  {sumLanes});
      });
    });
    b.loop(0, places, 1, [&](Index column) {
      b.branch(hasAny(verdict, getPlaceBits(kIsRedone, row, column)), [&] {
        Value isSummed = hasAny(verdict, getPlaceBits(kIsSummed, row, column));
        Index first = panel * layout.panel.width;
        tiles.forEachVector(first, sumLanes, [&](Index output, Lanes used) {
          tiles.store(tile, row, column, first + output, used,
                      b.loadIf(isSummed,
                               slots + column * layout.panel.width + output,
                               /*stride=*/1, {sumLanes}));
        });
      });
    });
  };
  b.loop(0, run.count, 1, [&](Index number) {
    Value verdict = b.loadScalar(verdicts + run.first + number);
    b.branch(hasAny(verdict, constant(-1)), [&] {
      b.loop(panels.begin, panels.end, 1, [&](Index panel) {
        b.loop(0, tiles.down.getPlaces(), 1,
               [&](Index row) { repairRow(number, verdict, panel, row); });
      });
    });
  });
}
