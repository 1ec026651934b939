//===- WinogradProducts.cpp - The middle step of Winograd's method --------===//

#include "WinogradProducts.h"

#include "../Tensor/WinogradPlan.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

/// Evaluating the weights takes about the time and registers of this many
/// tiles.
static constexpr int64_t kEvaluationRows = 2;

WinogradProducts::WinogradProducts(const WinogradTiles &tiles, Address scratch,
                                   int64_t blockTiles, const CpuTarget &target)
    : lanes(std::gcd(tiles.layout.panel.width,
                     target.vectorBytes / int64_t(sizeof(float)))),
      rows(getWinogradRows(tiles.layout.panel.width / lanes, target)),
      tiles(tiles), b(tiles.b), layout(tiles.layout), scratch(scratch),
      tapWeights(layout.panel.blockDepth * layout.panel.width) {
  int64_t read = layout.panel.isTransformed ? layout.points : layout.taps;
  int64_t outputs = tiles.outputs.size.getConstant().value_or(0);
  if (read * layout.depth * outputs * int64_t(sizeof(float)) >
      target.l2Bytes / 4)
    pace = llvm::divideCeilSigned(read * layout.panel.width, layout.points);
  if (tiles.across.getBlocks() != tiles.across.getPitch())
    starts = b.allocate(b.getIndexType(), blockTiles);
}

void WinogradProducts::addRun(const WinogradTiles::Run &run) {
  if (!starts)
    return;
  b.loop(0, run.count, 1, [&](Index number) {
    Index slot = run.slot + number * tiles.across.getPitch();
    b.storeScalar((slot * layout.slot).value, *starts + run.first + number);
  });
}

//===----------------------------------------------------------------------===//
// Weights
//===----------------------------------------------------------------------===//

/// Returns whether a point is one of a pair, and so neither zero nor infinity.
static Value isPaired(kernel::WinogradAxisAttr axis, Index point) {
  return point < (axis.getPoints() - 1) / 2 * 2;
}

/// At zero and at infinity, a polynomial is one of its coefficients.
static Index getLoneTap(kernel::WinogradAxisAttr axis, Index point) {
  return point.builder->select(point == axis.getPoints() - 1,
                               axis.getTaps() - 1, 0);
}

Value WinogradProducts::getPoint(kernel::WinogradAxisAttr axis, Index number) {
  auto points =
      llvm::map_to_vector(Winograd(axis).filter,
                          [](ArrayRef<double> row) { return float(row[1]); });
  Value table = arith::ConstantOp::create(b, b.getF32VectorAttr(points));
  return b.splat(vector::ExtractOp::create(b, table, number.value), lanes);
}

/// Returns the taps across for a `row` of points. The first of a pair of rows
/// makes them for both.
Address WinogradProducts::transformDown(Index row, Address taps) {
  int64_t size = tiles.across.getTaps() * tapWeights;
  auto evaluatePair = [&] {
    Value point = getPoint(tiles.down, row);
    Value square = arith::MulFOp::create(b, point, point);
    Value opposite = arith::NegFOp::create(b, point);
    b.loop(0, size, layout.panel.width, [&](Index first) {
      for (int64_t column = 0; column < layout.panel.width; column += lanes) {
        // The even powers, and the odd ones divided by the point.
        std::array<Value, 2> halves;
        for (int64_t tap : llvm::reverse(llvm::seq(tiles.down.getTaps()))) {
          Value weight =
              tiles.loadFilter(taps + first + (tap * size + column), lanes);
          Value &half = halves[tap % 2];
          half = half ? b.multiplyAdd(half, square, weight) : weight;
        }
        for (int64_t side : {0, 1})
          b.store(b.multiplyAdd(halves[1], side ? opposite : point, halves[0]),
                  locate(layout.halfWeights, side) + first + column, 1,
                  {lanes});
      }
    });
  };
  Values found = b.choose(
      isPaired(tiles.down, row),
      [&]() -> Values {
        b.branch(row % 2 == 0, evaluatePair);
        return {scratch.buffer,
                locate(layout.halfWeights, row % 2).offset.value};
      },
      [&]() -> Values {
        Address lone = taps + getLoneTap(tiles.down, row) * size;
        if (tiles.filterType == DType::F32)
          return {lone.buffer, lone.offset.value};
        Address wide = locate(layout.halfWeights, 0);
        b.loop(0, size, lanes, [&](Index first) {
          b.store(tiles.loadFilter(lone + first, lanes), wide + first, 1,
                  {lanes});
        });
        return {wide.buffer, wide.offset.value};
      });
  return {found[0], b.index(found[1])};
}

/// Evaluates a `source`, if there is one, and keeps its value for other tiles.
Value WinogradProducts::loadWeights(const Pass &pass, Index offset,
                                    const Polynomial *source) {
  if (!source)
    return b.load(pass.weights + offset, 1, {lanes});
  Value sum;
  for (int64_t tap : llvm::reverse(llvm::seq(tiles.across.getTaps()))) {
    Value weight = b.load(source->taps + offset + tap * tapWeights, 1, {lanes});
    sum = sum ? b.multiplyAdd(sum, source->point, weight) : weight;
  }
  b.store(sum, pass.weights + offset, 1, {lanes});
  return sum;
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

/// Keeps the sums of `height` tiles in registers.
void WinogradProducts::multiply(const Pass &pass, Index first, int64_t height,
                                const Polynomial *source) {
  int64_t width = layout.panel.width, vectors = width / lanes;
  int64_t spacing = tiles.across.getPitch() * layout.slot;
  auto inputs = llvm::map_to_vector(llvm::seq(height), [&](int64_t row) {
    if (starts)
      return pass.inputs + b.index(b.loadScalar(*starts + first + row));
    return pass.inputs + first * spacing + row * spacing;
  });
  Address stored = pass.sums + first * width;
  Values sums = b.choose(
      pass.isFirst,
      [&] { return Values(height * vectors, b.zeros(b.getF32Type(), lanes)); },
      [&] {
        return llvm::map_to_vector(llvm::seq(height * vectors), [&](int64_t n) {
          return b.load(stored + n * lanes, 1, {lanes});
        });
      });
  sums = b.fold(0, pass.steps, 1, sums, [&](Index step, Values next) {
    if (pass.ahead)
      b.prefetch(*pass.ahead + step * pace, pace, Cache::L2);
    auto weights = llvm::map_to_vector(llvm::seq(vectors), [&](int64_t vector) {
      return loadWeights(pass, step * width + vector * lanes, source);
    });
    Value *sum = next.begin();
    for (Address row : inputs) {
      Value input = b.splat(b.loadScalar(row + step), lanes);
      for (Value weight : weights) {
        *sum = b.multiplyAdd(input, weight, *sum);
        ++sum;
      }
    }
    return next;
  });
  for (auto [number, sum] : llvm::enumerate(sums))
    b.store(sum, stored + int64_t(number) * lanes, 1, {lanes});
}

void WinogradProducts::multiplyAnyHeight(const Pass &pass, Index first,
                                         Index height, int64_t tallest,
                                         const Polynomial *source) {
  b.branch(
      b.likely(b.either(b.flag(tallest == 1), height == tallest)),
      [&] { multiply(pass, first, tallest, source); },
      [&] { multiplyAnyHeight(pass, first, height, tallest - 1, source); });
}

WinogradProducts::Groups WinogradProducts::divide(Index first,
                                                  Index end) const {
  Index count = ceilDiv(end - first, rows);
  return {first, count, (end - first) / max(count, 1),
          (end - first) % max(count, 1)};
}

void WinogradProducts::multiplyGroups(const Pass &pass, const Groups &groups) {
  b.loop(0, groups.count, 1, [&](Index group) {
    multiplyAnyHeight(
        pass,
        groups.first + group * groups.leastHeight +
            min(group, groups.tallerGroups),
        groups.leastHeight + b.select(group < groups.tallerGroups, 1, 0), rows,
        /*source=*/nullptr);
  });
}

void WinogradProducts::emit(Index count, Index panel) {
  int64_t columns = tiles.across.getPoints();
  int64_t blockDepth = layout.panel.blockDepth;
  int64_t blockWeights = layout.getPanelShape()[1] * tapWeights;
  Index load = count + kEvaluationRows;
  Index evaluating =
      max(ceilDiv(load, ceilDiv(load, rows)) - kEvaluationRows, 1);
  Groups all = divide(b.index(0), count), others = divide(evaluating, count);

  auto multiplyPoint = [&](Pass pass, Index column, Address taps) {
    auto evaluate = [&]() -> Values {
      Polynomial source{taps, getPoint(tiles.across, column)};
      multiplyAnyHeight(pass, b.index(0), evaluating,
                        std::max<int64_t>(rows - kEvaluationRows, 1), &source);
      return {scratch.buffer,           pass.weights.offset.value,
              others.first.value,       others.count.value,
              others.leastHeight.value, others.tallerGroups.value};
    };
    auto lookUp = [&]() -> Values {
      Index offset =
          taps.offset + getLoneTap(tiles.across, column) * tapWeights;
      return {taps.buffer,     offset.value,          all.first.value,
              all.count.value, all.leastHeight.value, all.tallerGroups.value};
    };
    Values rest = b.choose(isPaired(tiles.across, column), evaluate, lookUp);
    pass.weights = {rest[0], b.index(rest[1])};
    multiplyGroups(pass, {b.index(rest[2]), b.index(rest[3]), b.index(rest[4]),
                          b.index(rest[5])});
  };

  b.loop(0, layout.depth, blockDepth, [&](Index depth) {
    Address filter =
        tiles.filter +
        (panel * layout.getPanelShape()[0] + depth / blockDepth) * blockWeights;
    auto startPass = [&](Index point, Address weights, Address ahead) {
      return Pass{locate(layout.inputs, point) + depth,
                  weights,
                  locate(layout.sums, point),
                  getBlockSize(b.index(layout.depth), depth, blockDepth),
                  depth == 0,
                  pace ? std::optional(ahead) : std::nullopt};
    };
    if (layout.panel.isTransformed)
      return b.loop(0, layout.points, 1, [&](Index point) {
        Address weights = filter + (point + layout.taps) * tapWeights;
        multiplyGroups(startPass(point, weights, weights + tapWeights), all);
      });
    b.loop(0, tiles.down.getPoints(), 1, [&](Index row) {
      Address taps = transformDown(row, filter);
      b.loop(0, columns, 1, [&](Index column) {
        Index point = row * columns + column;
        Address ahead =
            filter + blockWeights + point * blockWeights / layout.points;
        multiplyPoint(startPass(point, locate(layout.weights, 0), ahead),
                      column, taps);
      });
    });
  });
}
