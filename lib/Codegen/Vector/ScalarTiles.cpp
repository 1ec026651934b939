//===- ScalarTiles.cpp - Tiles with one sum in each register --------------===//

#include "ScalarTiles.h"

#include "BodyVectorizer.h"
#include "TileEmitter.h"
#include "latebind/Codegen/Limits.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

/// The most ops that a tile's copies of the epilogue may come to. Beyond that,
/// its sums go through the stack to one copy.
static constexpr size_t kMaxEpilogueOps = 160, kMaxSmallEpilogueOps = 56;
/// The most multiply-adds in one turn of the innermost loop.
static constexpr int64_t kMaxUnrolledProducts = 32;

namespace {

/// The tiles of one height.
class ScalarEmitter : ScalarTiles {
public:
  ScalarEmitter(const ScalarTiles &product, int64_t height)
      : ScalarTiles(product), b(space.builder), tiling(*op.getTiling()),
        n(space.loops[op.getColumnLoop()]),
        accumulated(op.getBody()->getArgument(0).getType()), height(height),
        width(tiling.getVectors()) {}

  void emitRows(const Point &origin, Interval range);

private:
  static constexpr unsigned kLhs = TileEmitter::kLhs, kRhs = TileEmitter::kRhs;

  Values multiply(ArrayRef<Address> lhs, ArrayRef<Address> rhs);
  void finish(ArrayRef<Point> starts, Index count, Index column,
              ValueRange sums);
  void store(const Point &point, Value sum);
  bool repeatsEpilogue();
  int64_t countUnrolledSteps(Index steps);

  KernelBuilder &b;
  kernel::TilingAttr tiling;
  const Loop &n;
  Type accumulated;
  int64_t height, width;
};

} // namespace

int64_t ScalarEmitter::countUnrolledSteps(Index steps) {
  std::optional<int64_t> known = steps.getConstant();
  if (!known || favorsSize(op))
    return 1;
  int64_t count = std::max<int64_t>(kMaxUnrolledProducts / (height * width), 1);
  while (*known % count != 0)
    --count;
  return count;
}

/// Takes where each row and each column starts, and returns the sums by rows.
Values ScalarEmitter::multiply(ArrayRef<Address> lhs, ArrayRef<Address> rhs) {
  int64_t stepDepth = tiling.getStepDepth(), run = tiling.getDepthRun();
  auto takeStep = [&](const Point &at, Lanes used, ValueRange sums) {
    Values weights = llvm::map_to_vector(rhs, [&](Address column) {
      return b.load(column + at.addresses[kRhs].offset, 1, {stepDepth});
    });
    Values next;
    for (Address row : lhs) {
      Value input = b.load(row + at.addresses[kLhs].offset, 1, used);
      for (Value weight : weights) {
        Value x = input, y = weight;
        if (op.getDistance())
          x = y = arith::SubFOp::create(b, x, y);
        next.push_back(microKernel.emitMultiplyAdd(b, x, y, sums[next.size()]));
      }
    }
    return next;
  };
  std::function<Values(ArrayRef<Loop>, const Point &, ValueRange)> descend =
      [&](ArrayRef<Loop> loops, const Point &at, ValueRange sums) {
        if (loops.empty())
          return takeStep(at, {stepDepth}, sums);
        const Loop &loop = loops.front();
        // The last step of a run may not fill its register.
        bool isRagged = loops.size() == 1 && run % stepDepth != 0;
        Index end = loop.size - (isRagged ? 1 : 0);
        int64_t pitch = loops.size() == 1 ? countUnrolledSteps(end) : 1;
        Values totals =
            b.fold(0, end, pitch, sums, [&](Index step, ValueRange earlier) {
              Values later(earlier);
              for (int64_t next : llvm::seq(pitch))
                later = descend(loops.drop_front(),
                                at.advance(loop, step + next), later);
              return later;
            });
        if (!isRagged)
          return totals;
        return takeStep(at.advance(loop, end),
                        b.firstLanes(b.index(run % stepDepth), stepDepth),
                        totals);
      };

  SmallVector<Loop, 2> loops = depth.loops;
  if (run < stepDepth)
    loops.push_back(space.getUnitLoop());
  Point first = space.origin;
  first.addresses[kLhs].offset = first.addresses[kRhs].offset = b.index(0);
  return descend(loops, first, Values(height * width, b.zeros(accumulated, 1)));
}

void ScalarEmitter::store(const Point &point, Value sum) {
  b.store(
      applyEpilogue(space, *op.getBody(), point, space.getUnitLoop(), {1}, sum),
      point.addresses.back(), /*stride=*/1, {1});
}

bool ScalarEmitter::repeatsEpilogue() {
  Block &epilogue = *op.getBody();
  return !hasPolynomial(epilogue) &&
         height * width * epilogue.getOperations().size() <=
             (favorsSize(op) ? kMaxSmallEpilogueOps : kMaxEpilogueOps);
}

/// Stores the sums of the first `count` rows.
void ScalarEmitter::finish(ArrayRef<Point> starts, Index count, Index column,
                           ValueRange sums) {
  Index columns = getBlockSize(n.size, column, width);
  if (repeatsEpilogue()) {
    for (int64_t row : llvm::seq(height))
      b.branch(row ? b.index(row) < count : b.flag(true), [&] {
        for (int64_t next : llvm::seq(width))
          b.branch(next ? b.index(next) < columns : b.flag(true), [&] {
            store(starts[row].advance(n, column + next),
                  sums[row * width + next]);
          });
      });
    return;
  }
  Address spill = b.allocate(accumulated, height * width);
  for (auto [number, sum] : llvm::enumerate(sums))
    b.store(sum, spill + number, /*stride=*/1, {1});
  b.loop(0, count, 1, [&](Index row) {
    Point start = starts.front();
    for (int64_t other : llvm::seq<int64_t>(1, height))
      for (auto [address, given] :
           llvm::zip(start.addresses, starts[other].addresses))
        address.offset = b.select(row == other, given.offset, address.offset);
    b.loop(0, columns, 1, [&](Index next) {
      store(start.advance(n, column + next),
            b.load(spill + row * width + next, /*stride=*/1, {1}));
    });
  });
}

void ScalarEmitter::emitRows(const Point &origin, Interval range) {
  Index size = range.end - range.begin;
  b.loop(0, size, height, [&](Index first) {
    Index count = getBlockSize(size, first, height);
    SmallVector<Point> starts;
    SmallVector<Address> lhs;
    for (int64_t row : llvm::seq(height)) {
      Index position = row ? first + min(count - 1, row) : first;
      starts.push_back(rows.at(origin, range.begin + position));
      lhs.push_back(starts.back().addresses[kLhs]);
    }
    b.loop(0, n.size, width, [&](Index column) {
      Address weights = origin.addresses[kRhs];
      Index last = getBlockSize(n.size, column, width) - 1;
      SmallVector<Address> rhs;
      for (int64_t next : llvm::seq(width))
        rhs.push_back(
            op.getPacked()
                ? weights + (column * depth.size + next) * tiling.getLaneDepth()
                : weights + (column + min(last, next)) * n.strides[kRhs]);
      finish(starts, count, column, multiply(lhs, rhs));
    });
  });
}

void ScalarTiles::emit(const Point &origin, Interval range) const {
  KernelBuilder &b = space.builder;
  Index count = rows.size.is(1) ? rows.size : range.end - range.begin;
  kernel::MatmulOp product = op;
  int64_t height = product.getTiling()->getRows();
  height = std::clamp<int64_t>(count.getConstant().value_or(height), 1, height);
  auto emitRows = [&](int64_t tall) {
    ScalarEmitter(*this, tall).emitRows(origin, range);
  };
  SmallVector<int64_t> sizes = product.getStaticLoopSizes();
  bool hasManyRows = llvm::any_of(
      rows.loops, [&](const Loop &loop) { return sizes[loop.id] > 1; });
  if (height == 1 || hasManyRows || favorsSize(op))
    return emitRows(height);
  b.branch(count == 1, [&] { emitRows(1); }, [&] { emitRows(height); });
}
