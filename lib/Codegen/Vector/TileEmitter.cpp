//===- TileEmitter.cpp - One register tile of a matrix product ------------===//

#include "TileEmitter.h"

#include "../MicroKernels/Dots.h"
#include "BodyVectorizer.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

/// A larger epilogue is emitted once, in a loop, rather than for each register.
static constexpr size_t kMaxUnrolledEpilogue = 8;
/// Narrow products always scale their sums, and often round them.
static constexpr size_t kMaxUnrolledNarrowEpilogue = 32;
/// A row of a window with no more steps is not a loop, in the tallest tile.
static constexpr int64_t kMaxUnrolledSteps = 12;
/// The tallest kinds of tile, which do nearly all the work of a large product.
static constexpr size_t kCommonHeights = 2;

static bool hasUnrolledEpilogue(kernel::MatmulOp op) {
  Block &epilogue = *op.getBody();
  if (op.getTiling()->getLaneDepth() > 1)
    return epilogue.getOperations().size() <= kMaxUnrolledNarrowEpilogue &&
           !hasPolynomial(epilogue);
  return epilogue.getOperations().size() <= kMaxUnrolledEpilogue &&
         llvm::none_of(epilogue, [](Operation &nested) {
           return isa<math::MathDialect>(nested.getDialect());
         });
}

TileEmitter::TileEmitter(kernel::MatmulOp op, const MicroKernel &microKernel,
                         const IterationSpace &space, const Nest &rows)
    : op(op), microKernel(microKernel), tiling(*op.getTiling()),
      b(space.builder), space(space), rows(rows),
      n(space.loops[op.getColumnLoop()]),
      accumulated(op.getBody()->getArgument(0).getType()),
      lanes(tiling.getLanes()), width(getWidth(tiling)),
      output(op->getNumOperands() - 1),
      hasSmallEpilogue(hasUnrolledEpilogue(op)),
      spill(b.allocate(accumulated,
                       std::max(tiling.getRows() * tiling.getPanels(),
                                tiling.getRowPanels()) *
                           width)) {}

/// Returns the elements of a row that one step takes, repeated for each column.
Value TileEmitter::loadLhs(Address address, Lanes used) {
  if (used.count == 1)
    return b.splat(b.loadScalar(address), lanes);
  Value run = b.load(address, /*stride=*/1, used);
  if (tiling.getLaneDepth() > 1)
    return b.splatBits(run, lanes);
  return vector::ShuffleOp::create(
      b, run, run, llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
        return lane % used.count;
      }));
}

/// Asks for the weights that lie `ahead` elements past those of `step`.
void TileEmitter::prefetchStep(const Strip &strip, Index step, int64_t ahead) {
  for (Address panel : strip.panels.starts)
    b.prefetch(panel + step * strip.panels.stepStride + ahead,
               tiling.getStepElements(), Cache::L1);
}

Values TileEmitter::loadRhs(const Strip &strip, Index step) {
  Values rhs;
  int64_t count = lanes * tiling.getLaneDepth();
  for (Address panel : strip.panels.starts) {
    Address address = panel + step * strip.panels.stepStride;
    for (int64_t vector : llvm::seq(tiling.getVectors()))
      rhs.push_back(b.load(address + vector * count, /*stride=*/1, {count}));
  }
  return rhs;
}

/// Adds the products of two whole steps in 16 bits, and widens them only once.
Values TileEmitter::multiplyTwoSteps(const Strip &strip, const Tile &tile,
                                     ArrayRef<Point> starts, Index offset,
                                     Index step, ValueRange sums) {
  int64_t depth = tiling.getStepDepth();
  Values first = loadRhs(strip, step), second = loadRhs(strip, step + 1), next;
  if (tile.ahead)
    b.prefetch(*tile.ahead + step * tile.pace, 1, Cache::L2);
  for (const Point &start : starts) {
    Address address = start.addresses[kLhs] + offset;
    Value lhs = loadLhs(address, {depth});
    Values pairs = llvm::map_to_vector(first, [&](Value rhs) {
      return dots::multiplyPairsOnX86(b, lhs, rhs);
    });
    lhs = loadLhs(address + depth, {depth});
    for (auto [earlier, rhs] : llvm::zip_equal(pairs, second)) {
      Value both = b.add(earlier, dots::multiplyPairsOnX86(b, lhs, rhs));
      next.push_back(dots::addInOrder(b, sums[next.size()],
                                      dots::widenPairsOnX86(b, both)));
    }
  }
  return next;
}

/// `offset` is where the step lies in each row of the left operand.
Values TileEmitter::multiplyStep(const Strip &strip, const Tile &tile,
                                 ArrayRef<Point> starts, Index offset,
                                 Index step, Lanes used, ValueRange sums) {
  Values rhs = loadRhs(strip, step), next;
  if (tile.ahead)
    b.prefetch(*tile.ahead + step * tile.pace, 1, Cache::L2);

  for (const Point &start : starts) {
    Value lhs = loadLhs(start.addresses[kLhs] + offset, used);
    for (Value vector : rhs) {
      Value x = lhs, y = vector;
      if (op.getDistance())
        x = y = arith::SubFOp::create(b, x, y);
      next.push_back(microKernel.emitMultiplyAdd(b, x, y, sums[next.size()]));
    }
  }
  return next;
}

/// Returns a bit for each element of `row` from `first` that is not zero, as
/// far as `size`. Near the end, earlier elements are read and shifted out.
Value TileEmitter::findNonzeros(Address row, Index first, Index size) {
  constexpr int64_t kCount = kernel::TilingAttr::kZeroSearchDepth;
  Index start = min(first, size - kCount);
  Value flags = arith::CmpFOp::create(
      b, arith::CmpFPredicate::UNE, b.load(row + start, /*stride=*/1, {kCount}),
      b.zeros(accumulated, kCount));
  Value bits = vector::ExtractOp::create(
      b,
      vector::BitCastOp::create(b, VectorType::get(1, b.getI64Type()), flags),
      0);
  Value shift = arith::IndexCastOp::create(
      b, b.getI64Type(), min(first - start, kCount - 1).value);
  return arith::ShRUIOp::create(b, bits, shift);
}

/// Takes only those steps of a lone row whose element is not zero.
Values TileEmitter::multiplyNonzeros(const Strip &strip, const Tile &tile,
                                     const Point &start, ValueRange zeros) {
  constexpr int64_t kCount = kernel::TilingAttr::kZeroSearchDepth;
  Address row = start.addresses[kLhs];
  Index size = strip.depth.size;
  auto toIndex = [&](Value number) {
    return b.index(
        arith::IndexCastOp::create(b, b.getIndexType(), number).getResult());
  };
  auto takeLowest = [&](Value &bits) {
    Index position = toIndex(math::CountTrailingZerosOp::create(b, bits));
    Value one = arith::ConstantOp::create(b, b.getI64IntegerAttr(1));
    bits = arith::AndIOp::create(b, bits, arith::SubIOp::create(b, bits, one));
    return position;
  };
  return b.fold(0, size, kCount, zeros, [&](Index first, ValueRange sums) {
    // The loop also carries the steps that are left, and those to prefetch.
    Values carried(sums);
    carried.push_back(findNonzeros(row, first, size));
    Index count = toIndex(math::CtPopOp::create(b, carried.back()));
    if (tiling.getRowPrefetch() != 0)
      carried.push_back(findNonzeros(row, first + kCount, size));
    carried = b.fold(0, count, 1, carried, [&](Index, ValueRange earlier) {
      Values bits(earlier.drop_front(sums.size()));
      Index step = first + takeLowest(bits.front());
      if (tiling.getRowPrefetch() != 0)
        prefetchStep(strip, first + kCount + takeLowest(bits.back()), 0);
      Values next = multiplyStep(strip, tile, start, step, step, {1}, earlier);
      next.append(bits);
      return next;
    });
    carried.truncate(sums.size());
    return carried;
  });
}

/// Adds up the lanes that each column has, leaving one vector for each row.
Values TileEmitter::addDepthLanes(ValueRange sums) {
  Values totals;
  for (; !sums.empty(); sums = sums.drop_front(tiling.getVectors())) {
    Values row(sums.take_front(tiling.getVectors()));
    for (int64_t share = tiling.getDepthLanes(); share > 1; share /= 2) {
      Values halved;
      for (size_t first = 0; first < row.size(); first += 2) {
        auto [even, odd] =
            b.unzip(row[first], row[std::min(first + 1, row.size() - 1)]);
        halved.push_back(b.add(even, odd));
      }
      row = halved;
    }
    totals.push_back(row.front());
  }
  return totals;
}

/// Returns the sums of a tile over one block of depth, row by row.
Values TileEmitter::multiply(const Strip &strip, const Tile &tile,
                             ArrayRef<Point> starts) {
  int64_t stepDepth = tiling.getStepDepth();
  int64_t run = tiling.getDepthRun();
  // Where all loads come first, those of several steps would not fit.
  bool unrollsWindow = int64_t(starts.size()) == tiling.getRows() &&
                       strip.depth.loops.size() > 1 &&
                       microKernel.tile.rowRegisters == 0;
  int64_t together = std::max<int64_t>(microKernel.shortSteps, 1);
  auto multiplyAt = [&](Index offset, Index step, Lanes used, ValueRange sums) {
    if (starts.size() == 1 && tiling.getRowPrefetch() != 0)
      for (int64_t next : llvm::seq(together))
        prefetchStep(strip, step + next, tiling.getRowPrefetch());
    if (together == 2)
      return multiplyTwoSteps(strip, tile, starts, offset, step, sums);
    return multiplyStep(strip, tile, starts, offset, step, used, sums);
  };
  std::function<Values(ArrayRef<Loop>, Index, Index, ValueRange)> descend =
      [&](ArrayRef<Loop> loops, Index offset, Index step, ValueRange sums) {
        if (loops.empty())
          return multiplyAt(offset, step, {stepDepth}, sums);
        const Loop &loop = loops.front();
        auto getOffset = [&](Index position) {
          return offset + position * loop.strides[kLhs];
        };
        // The last step of a run may not fill its lanes.
        bool isRagged = loops.size() == 1 && run % stepDepth != 0;
        Index end = loop.size - (isRagged ? 1 : 0);
        auto takeStep = [&](Index position, ValueRange earlier) {
          return descend(loops.drop_front(), getOffset(position),
                         step * loop.size + position, earlier);
        };
        Values totals(sums);
        int64_t pitch = loops.size() == 1 ? together : 1;
        auto takeTurn = [&](Index turn, ValueRange earlier) {
          return takeStep(turn * pitch, earlier);
        };
        int64_t count = end.getConstant().value_or(INT64_MAX);
        if (unrollsWindow && loops.size() == 1 && count <= kMaxUnrolledSteps)
          for (int64_t turn : llvm::seq(count / pitch))
            totals = takeTurn(b.index(turn), totals);
        else
          totals = b.fold(0, end / pitch, 1, sums, takeTurn);
        if (!isRagged)
          return totals;
        return multiplyAt(getOffset(end), step * loop.size + end,
                          b.firstLanes(b.index(run % stepDepth), stepDepth),
                          totals);
      };

  SmallVector<Loop, 2> loops = strip.depth.loops;
  if (run < stepDepth)
    loops.push_back(space.getUnitLoop());
  size_t count =
      starts.size() * strip.panels.starts.size() * tiling.getVectors();
  Value zero = b.zeros(accumulated, lanes);
  Values sums(count, zero);
  if (tiling.getRowSkipsZeros() && starts.size() == 1 && loops.size() == 1 &&
      loops[0].strides[kLhs].is(1))
    sums = multiplyNonzeros(strip, tile, starts[0], sums);
  else
    sums = descend(loops, b.index(0), b.index(0), sums);
  // A skipped step could only have turned -0 into 0, so this does that always.
  if (tiling.getRowSkipsZeros())
    for (Value &sum : sums)
      sum = b.add(sum, zero);
  return tiling.getDepthLanes() == 1 ? sums : addDepthLanes(sums);
}

void latebind::storeBlockSums(const IterationSpace &space, Block &epilogue,
                              const Loop &n, Value isFirst, Value isLast,
                              ArrayRef<Point> points, Values sums,
                              ArrayRef<Lanes> used) {
  KernelBuilder &b = space.builder;
  Index stride = n.strides.back();
  auto transform = [&](function_ref<Value(const Point &, Lanes, Value)> get) {
    Values results;
    for (auto [point, mask, sum] : llvm::zip(points, used, sums))
      results.push_back(get(point, mask, sum));
    return results;
  };
  auto addEarlier = [&](const Point &point, Lanes mask, Value sum) {
    return b.add(b.load(point.addresses.back(), stride, mask), sum);
  };
  auto conclude = [&](const Point &point, Lanes mask, Value sum) {
    return applyEpilogue(space, epilogue, point, n, mask, sum);
  };
  auto keep = [&] { return sums; };
  sums = b.choose(isFirst, keep, [&] { return transform(addEarlier); });
  sums = b.choose(isLast, [&] { return transform(conclude); }, keep);
  for (auto [point, mask, sum] : llvm::zip(points, used, sums))
    b.store(sum, point.addresses.back(), stride, mask);
}

/// Asks for the memory that `finish` will use, while the tile is multiplied.
void TileEmitter::prefetchResults(ArrayRef<Point> starts, int64_t columns) {
  for (unsigned operand : llvm::seq(kRhs + 1, output + 1))
    if (starts.size() > 1 && n.strides[operand].is(1) &&
        !rows.loops.back().strides[operand].is(0))
      for (const Point &start : starts)
        b.prefetch(start.addresses[operand], columns, Cache::L1);
}

/// A whole tile of a common height is finished in registers. The others go
/// through the stack to one shared loop, which keeps the code small.
void TileEmitter::emit(const Strip &strip, const Tile &tile,
                       ArrayRef<int64_t> heights) {
  int64_t columns = strip.panels.starts.size() * width;
  int64_t whole = std::min(columns, n.size.getConstant().value_or(columns));
  int64_t leastCommon = heights.take_front(kCommonHeights).back();
  Value staysInRegisters = b.both(
      b.both(b.index(leastCommon - 1) < tile.height, strip.columns == whole),
      b.flag(hasSmallEpilogue));

  auto finishInRegisters = [&](ArrayRef<Point> starts, const Values &sums) {
    SmallVector<Point> points;
    SmallVector<Lanes> used;
    Values kept;
    for (auto [row, start] : llvm::enumerate(starts)) {
      for (int64_t column = 0; column < whole; column += lanes) {
        points.push_back(start.advance(n, b.index(column)));
        used.push_back(
            b.firstLanes(b.index(std::min(whole - column, lanes)), lanes));
        kept.push_back(sums[(row * columns + column) / lanes]);
      }
    }
    finish(strip, points, kept, used);
  };
  auto spillSums = [&](const Values &sums) {
    for (auto [number, sum] : llvm::enumerate(sums))
      b.store(sum, spill + number * lanes, /*stride=*/1, {lanes});
  };
  std::function<void(ArrayRef<int64_t>)> dispatch =
      [&](ArrayRef<int64_t> rest) {
        auto emitFirst = [&] {
          SmallVector<Point> starts =
              rows.getRun(strip.start, tile.row, rest.front());
          if (rest.front() >= leastCommon)
            prefetchResults(starts, whole);
          Values sums = multiply(strip, tile, starts);
          if (rest.front() < leastCommon)
            return spillSums(sums);
          b.branch(
              staysInRegisters, [&] { finishInRegisters(starts, sums); },
              [&] { spillSums(sums); });
        };
        if (rest.size() == 1)
          return emitFirst();
        // Without the hint, LLVM may spill a sum of the tallest tile.
        b.branch(b.likely(tile.height == rest.front()), emitFirst,
                 [&] { dispatch(rest.drop_front()); });
      };
  dispatch(heights);

  b.branch(staysInRegisters, /*ifTrue=*/{}, [&] {
    b.loop(0, tile.height, 1, [&](Index row) {
      Point start = rows.at(strip.start, tile.row + row);
      // A long epilogue is a chain, so several registers take turns at it.
      int64_t chains = hasSmallEpilogue ? 1 : microKernel.tile.epilogueChains;
      int64_t step = std::gcd(columns, chains * lanes);
      b.vectorLoop(strip.columns, step, [&](Index column, Lanes used) {
        Value sum =
            b.load(spill + row * columns + column, /*stride=*/1, {step});
        finish(strip, start.advance(n, column), {sum}, used);
      });
    });
  });
}
