//===- EmitWindow.cpp - Vector code for a sliding window ------------------===//
//
// The lanes run along the channels. A tile is a few neighbouring places, which
// share the weights and most of the input. Padding is never stored: rows of the
// window that lie outside the input are skipped, and a tile at the edge tests
// each column.
//
//===----------------------------------------------------------------------===//

#include "../MicroKernels/Dsp.h"
#include "../Tensor/Windows.h"
#include "BodyVectorizer.h"
#include "Emitters.h"
#include "Nest.h"
#include "latebind/Codegen/Limits.h"
#include "latebind/Dialect/Kernel/KernelOps.h"
#include "latebind/Dialect/Kernel/Subscripts.h"
#include "latebind/Target/CpuTarget.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <map>

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

/// The positions of the op's operands.
static constexpr unsigned kInput = 0, kFilter = 1;
/// Enough independent sums to keep the multipliers busy.
static constexpr int64_t kMaxTile = 8;
/// Each place of a tile has a copy of the epilogue, and its own registers.
static constexpr int64_t kMaxCompactTile = 2;
/// The weights of a row this wide, a tile and an input fit in 16 registers.
static constexpr int64_t kMaxUnrolledWindow = 7;

namespace {

/// How the window moves along one dim of the input.
struct Slide {
  Loop place, window;
  int64_t stride, dilation;
  Index size, padding;
};

class WindowEmitter {
public:
  WindowEmitter(kernel::WindowOp op, const CpuTarget &target);

  void emit();

private:
  void findSlides();
  void emitTile(const Point &point, Lanes used);
  Value reduceLevels(const Point &point, Lanes used);
  Values addRows(ArrayRef<Slide> rest, const Point &point, ValueRange sums,
                 function_ref<Values(const Point &, ValueRange)> addRow);
  Values addRow(const Point &point, ValueRange sums, Index firstColumn,
                bool isInside, Lanes used);
  Value getNeutral();
  Interval getRowsInside(const Slide &slide, const Point &point);
  Value sumPaddingRows(const Point &point, Lanes used);

  kernel::WindowOp op;
  KernelBuilder b;
  IterationSpace space;
  unsigned output;
  /// The type that the epilogue is given.
  Type element;
  /// Null unless the input is made of levels.
  IntegerAttr zeroPoint;
  bool hasDsp;
  int64_t lanes, tile;
  /// The last dim that the window slides along, and the others.
  Slide across;
  SmallVector<Slide, 2> down;
  /// The loops over the window that do not move in the input.
  SmallVector<Loop, 2> repeats;
};

} // namespace

WindowEmitter::WindowEmitter(kernel::WindowOp op, const CpuTarget &target)
    : op(op), b(op),
      space(b, op->getOperands().drop_back(op.getPadding().size()),
            op.getMaps()),
      output(op.getInitMutable().getOperandNumber()),
      element(op.getBody()->getArgument(0).getType()),
      zeroPoint(op->getAttrOfType<IntegerAttr>(kZeroPointAttrName)),
      hasDsp(target.has(CpuFeature::Dsp)) {
  findSlides();
  Index channels = space.loops[op.getInit().getType().getRank() - 1].size;
  lanes = fitLanes(target.vectorBytes * 8 / element.getIntOrFloatBitWidth(),
                   channels);
  bool isCompact = favorsSize(op) || isMicrocontroller(target);
  tile = zeroPoint ? 1 : isCompact ? kMaxCompactTile : kMaxTile;
  if (int64_t places = across.place.size.getConstant().value_or(0))
    tile = llvm::divideCeilSigned(places, llvm::divideCeilSigned(places, tile));
}

void WindowEmitter::findSlides() {
  AffineMap map = op.getMaps()[kInput];
  for (const Loop &window :
       llvm::drop_begin(space.loops, op.getInit().getType().getRank())) {
    std::optional<unsigned> dim = window.dims[kInput];
    if (!dim) {
      repeats.push_back(window);
      continue;
    }
    const Loop &place = *llvm::find_if(
        space.loops, [&](Loop &loop) { return loop.dims[kInput] == dim; });
    down.push_back({place, window,
                    getCoefficient(map.getResult(*dim), place.id),
                    getCoefficient(map.getResult(*dim), window.id),
                    b.index(b.createOrFold<memref::DimOp>(op.getInput(), *dim)),
                    op.getPadding().empty() ? b.index(0)
                                            : b.index(op.getPadding()[*dim])});
    Address &input = space.origin.addresses[kInput];
    input.offset = input.offset - down.back().padding * place.strides[kInput] /
                                      down.back().stride;
  }
  across = down.pop_back_val();
}

Value WindowEmitter::getNeutral() {
  auto kind = op.getMaximum() ? arith::AtomicRMWKind::maximumf
                              : arith::AtomicRMWKind::addf;
  return b.splat(arith::getIdentityValue(kind, element, b, b.getLoc()), lanes);
}

/// Adds one row of the window to the sums of a tile.
Values WindowEmitter::addRow(const Point &point, ValueRange sums,
                             Index firstColumn, bool isInside, Lanes used) {
  const Loop &channels = space.loops[op.getInit().getType().getRank() - 1];
  Index columnStride = across.window.strides[kInput] / across.dilation;
  auto load = [&](Address address, unsigned operand) {
    return b.splat(b.load(address, channels.strides[operand], used), lanes);
  };
  auto loadColumn = [&](Index offset) {
    Index column = firstColumn + offset;
    // Of sizes that are static, only a few columns can ever lie outside.
    Index leftmost = offset - across.padding;
    Index rightmost = leftmost + (across.place.getBlocks(tile).size - 1) *
                                     tile * across.stride;
    Value exists = b.either(
        b.flag(isInside),
        b.both(b.either(b.index(-1) < leftmost, b.index(-1) < column),
               b.either(rightmost < across.size, column < across.size)));
    return b.choose(
        exists,
        [&]() -> Values {
          return {
              load(point.addresses[kInput] + offset * columnStride, kInput)};
        },
        [&]() -> Values { return {getNeutral()}; })[0];
  };

  int64_t size = across.window.size.getConstant().value_or(0);
  int64_t taps = 0 < size && size <= kMaxUnrolledWindow ? size : 1;
  return b.fold(
      0, across.window.size, taps, sums, [&](Index first, ValueRange earlier) {
        // Each column is loaded once, for all the places and taps that read it.
        std::map<int64_t, SmallVector<std::pair<int64_t, int64_t>>> readers;
        Values weights, next(earlier);
        for (int64_t tap : llvm::seq(taps)) {
          if (op.getWeighted())
            weights.push_back(load(
                point.advance(across.window, first + tap).addresses[kFilter],
                kFilter));
          for (int64_t place : llvm::seq(tile))
            readers[place * across.stride + tap * across.dilation].emplace_back(
                place, tap);
        }
        for (auto &[offset, pairs] : readers) {
          Value input = loadColumn(first * across.dilation + offset);
          for (auto [place, tap] : pairs) {
            Value &sum = next[place];
            if (op.getWeighted())
              sum = b.multiplyAdd(input, weights[tap], sum);
            else
              sum = op.getMaximum() ? b.maximum(sum, input) : b.add(sum, input);
          }
        }
        return next;
      });
}

Interval WindowEmitter::getRowsInside(const Slide &slide, const Point &point) {
  Index above = slide.padding - point.indices[slide.place.id] * slide.stride;
  if (zeroPoint && op.getPadding().empty())
    return {b.index(0), slide.window.size};
  return {ceilDiv(max(above, 0), slide.dilation),
          min(ceilDiv(max(above + slide.size, 0), slide.dilation),
              slide.window.size)};
}

/// Returns what the rows of the window that lie in the padding give each place
/// of a tile: zero, but NaN where one of their weights is not finite.
Value WindowEmitter::sumPaddingRows(const Point &point, Lanes used) {
  Values sum = {getNeutral()};
  if (!op.getWeighted() || op.getPadding().empty())
    return sum[0];
  const Loop &channels = space.loops[op.getInit().getType().getRank() - 1];
  for (const Slide &slide : down) {
    SmallVector<Loop, 2> others = repeats;
    for (const Slide &other : down)
      if (&other != &slide)
        others.push_back(other.window);
    others.push_back(across.window);
    Nest taps(b, others);
    auto addRow = [&](Index row, ValueRange above) {
      return b.fold(0, taps.size, 1, above, [&](Index turn, ValueRange before) {
        Point tap = taps.at(point.advance(slide.window, row), turn);
        Value weight =
            b.load(tap.addresses[kFilter], channels.strides[kFilter], used);
        return Values{
            b.multiplyAdd(getNeutral(), b.splat(weight, lanes), before[0])};
      });
    };
    auto [begin, end] = getRowsInside(slide, point);
    sum = b.fold(0, min(begin, slide.window.size), 1, sum, addRow);
    sum = b.fold(end, slide.window.size, 1, sum, addRow);
  }
  return sum[0];
}

/// Emits the loops over those rows of the window that lie in the input.
Values
WindowEmitter::addRows(ArrayRef<Slide> rest, const Point &point,
                       ValueRange sums,
                       function_ref<Values(const Point &, ValueRange)> addRow) {
  if (rest.empty()) {
    Nest nest(b, repeats);
    return b.fold(0, nest.size, 1, sums, [&](Index turn, ValueRange earlier) {
      return addRow(nest.at(point, turn), earlier);
    });
  }
  const Slide &slide = rest.front();
  auto [begin, end] = getRowsInside(slide, point);
  return b.fold(begin, end, 1, sums, [&](Index row, ValueRange earlier) {
    return addRows(rest.drop_front(), point.advance(slide.window, row), earlier,
                   addRow);
  });
}

/// Returns the sums or the maxima of one place, as floats.
Value WindowEmitter::reduceLevels(const Point &point, Lanes used) {
  const Loop &channels = space.loops[op.getInit().getType().getRank() - 1];
  auto load = [&](const Point &tap, unsigned operand) {
    return b.splat(
        b.load(tap.addresses[operand], channels.strides[operand], used), lanes);
  };
  auto integers = [&](int64_t value) {
    return b.splat(arith::ConstantIntOp::create(b, b.getI32Type(), value),
                   lanes);
  };
  Value start = integers(op.getMaximum() ? INT32_MIN : 0);
  auto addTap = [&](const Point &tap, ValueRange sums) -> Values {
    Value levels = load(tap, kInput);
    if (op.getWeighted() && hasDsp && lanes == 4)
      return {dsp::addEachByte(b, levels, zeroPoint.getInt(),
                               load(tap, kFilter), sums[0])};
    Value term = arith::ExtSIOp::create(b, start.getType(), levels);
    term = b.add(term, integers(-zeroPoint.getInt()));
    if (op.getMaximum())
      return {arith::MaxSIOp::create(b, sums[0], term)};
    if (op.getWeighted())
      term = arith::MulIOp::create(
          b, term,
          arith::ExtSIOp::create(b, start.getType(), load(tap, kFilter)));
    return {b.add(sums[0], term)};
  };
  SmallVector<Slide, 2> slides = down;
  slides.push_back(across);
  Value total = addRows(slides, point, start, addTap)[0];
  Value floats =
      arith::SIToFPOp::create(b, VectorType::get(lanes, element), total);
  if (!op.getMaximum() || op.getPadding().empty())
    return floats;
  // A window may lie wholly in the padding.
  Value isEmpty =
      arith::CmpIOp::create(b, arith::CmpIPredicate::eq, total, start);
  return arith::SelectOp::create(b, isEmpty, getNeutral(), floats);
}

void WindowEmitter::emitTile(const Point &point, Lanes used) {
  Index firstPlace = point.indices[across.place.id] * tile;
  Index firstColumn = firstPlace * across.stride - across.padding;
  Index lastColumn = firstColumn + (tile - 1) * across.stride +
                     (across.window.size - 1) * across.dilation;
  Value start = zeroPoint ? nullptr : sumPaddingRows(point, used);
  auto getSums = [&](bool isInside) {
    if (zeroPoint)
      return Values{reduceLevels(point, used)};
    return addRows(down, point, Values(tile, start),
                   [&](const Point &row, ValueRange sums) {
                     return addRow(row, sums, firstColumn, isInside, used);
                   });
  };
  Value hasInnerTiles = b.both(b.flag(!zeroPoint && !favorsSize(op)),
                               b.index(2 * tile) < across.place.size);
  Values sums = b.choose(
      b.both(hasInnerTiles,
             b.both(b.index(-1) < firstColumn, lastColumn < across.size)),
      [&] { return getSums(true); }, [&] { return getSums(false); });

  const Loop &channels = space.loops[op.getInit().getType().getRank() - 1];
  bool areTilesWhole = (across.place.size % tile).is(0);
  for (int64_t place : llvm::seq(tile)) {
    Point next = point.advance(across.place, b.index(place));
    b.branch(areTilesWhole ? b.flag(true)
                           : firstPlace + place < across.place.size,
             [&] {
               b.store(applyEpilogue(space, *op.getBody(), next, channels, used,
                                     sums[place]),
                       next.addresses[output], channels.strides[output], used);
             });
  }
}

void WindowEmitter::emit() {
  ArrayRef<Loop> loops =
      ArrayRef(space.loops).take_front(op.getInit().getType().getRank());
  SmallVector<Loop, 4> outer(loops.take_front(across.place.id));
  outer.push_back(across.place.getBlocks(tile));
  Nest tiles(b, outer);
  Nest within(b, loops.drop_front(across.place.id + 1).drop_back());
  const Loop &channels = loops.back();

  b.parallel(Nest(b, space.loops).size / lanes, [&](Share share) {
    tiles.forEach(space.origin, share, [&](const Point &corner) {
      within.forEach(corner, b.getWhole(), [&](const Point &point) {
        b.vectorLoop(channels.size, lanes, [&](Index channel, Lanes used) {
          emitTile(point.advance(channels, channel), used);
        });
      });
    });
  });
}

void latebind::emitWindow(kernel::WindowOp op, const CpuTarget &target) {
  WindowEmitter(op, target).emit();
}
