//===- EmitLinalg.cpp - Vector code for elementwise ops and reductions ----===//

#include "../Reductions.h"
#include "BodyVectorizer.h"
#include "Emitters.h"
#include "Nest.h"
#include "Reducer.h"
#include "ShortRows.h"
#include "latebind/Codegen/Limits.h"
#include "latebind/Dialect/Kernel/Subscripts.h"
#include "latebind/Target/CpuTarget.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

/// A body that takes no longer is worth repeating, to save on its loop.
static constexpr int64_t kMaxCheapCycles = 4;
/// This many registers take turns at a chain of ops, to hide their latency.
static constexpr int64_t kRegistersInFlight = 4;
/// A body that takes longer has too many values to keep several of each.
static constexpr int64_t kMaxInterleavedCycles = 64;
/// The most that a row may take, to be reduced together with its neighbours.
static constexpr int64_t kMaxShortRowCycles = 24;

namespace {

class LinalgEmitter {
public:
  LinalgEmitter(linalg::LinalgOp op, const CpuTarget &target);

  void emitAll();
  void emitBlock(const RowBlock &block);

private:
  SmallVector<Loop, 4> merge(ArrayRef<Loop> loops);
  Loop takeVectorLoop();
  int64_t getStepWidth(const Loop &inner) const;

  void emitByDensity(const Loop &inner, Share share);
  void emitNest(const Loop &inner, Share share);
  bool emitShortRows(const Loop &inner, Share share);
  bool emitShortReductions(const Loop &inner, Share share);
  bool emitTransposing(const Loop &inner, Share share);
  void emitGroups(const Nest &nest, Share share, int64_t size, Value condition,
                  function_ref<void(const Point &)> emitGroup,
                  function_ref<void(const Point &)> emitOne);

  void emitRow(const Point &start, const Loop &inner, int64_t width,
               Share share);
  void emitAcross(const Point &point, const Loop &inner, Lanes used);
  void emitAlong(const Point &point, const Loop &inner);
  Value reduceAlong(const Point &point, const Loop &inner);
  Value evaluate(const Point &point, const Loop &inner, Lanes used);
  void store(Value value, const Point &point, Index stride, Lanes used);

  linalg::LinalgOp op;
  Block &body;
  /// Null for an elementwise op.
  Operation *combiner;
  KernelBuilder b;
  IterationSpace space;
  std::optional<Reducer> reducer;
  /// The operand that is written.
  unsigned output;
  /// The lanes of a register, and those in use for the current inner loop.
  int64_t registerLanes, lanes;
  bool hasBytes = false;
  /// Whether to take one register at a time, whatever the shape.
  bool isCompact;
  /// Whether the op has only one iteration for each row of its neighbours.
  bool isMinor = false;
  /// The rough time that the body takes.
  int64_t cycles;
  SmallVector<Loop, 4> parallel, reduced;
  /// The iterations of `parallel` to emit, if not all.
  std::optional<Interval> rows;
};

} // namespace

LinalgEmitter::LinalgEmitter(linalg::LinalgOp op, const CpuTarget &target)
    : op(op), body(*op.getBlock()),
      combiner(op.getNumReductionLoops() ? findCombiner(body) : nullptr), b(op),
      space(b, op->getOperands(), op.getIndexingMapsArray()),
      output(op->getNumOperands() - 1),
      isCompact(favorsSize(op) || isMicrocontroller(target)) {
  unsigned widest = 32;
  for (Type type : body.getArgumentTypes()) {
    unsigned bits = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
    widest = std::max(widest, bits);
    hasBytes |= bits == 8;
  }
  lanes = registerLanes = target.vectorBytes * 8 / widest;
  if (combiner)
    reducer.emplace(b, combiner);
  cycles = estimateCycles(body);
  for (auto [loop, type] : llvm::zip(space.loops, op.getIteratorTypesArray()))
    loop.isReduction = type == utils::IteratorType::reduction;
}

/// Returns how many iterations of `inner` one step takes. LLVM splits a vector
/// of several registers op by op, so their chains of ops overlap.
int64_t LinalgEmitter::getStepWidth(const Loop &inner) const {
  auto isPlain = [](Index stride) { return stride.is(0) || stride.is(1); };
  if (isCompact || isMinor || !llvm::all_of(inner.strides, isPlain) ||
      !body.getOps<memref::LoadOp>().empty() || cycles > kMaxInterleavedCycles)
    return lanes;
  bool isCheap = cycles <= kMaxCheapCycles;
  // Going down columns, each step should use several cache lines.
  if (isCheap && combiner && !inner.isReduction)
    return 2 * kRegistersInFlight * lanes;
  if (hasPolynomial(body) || (isCheap && (combiner || hasBytes)))
    return kRegistersInFlight * lanes;
  return lanes;
}

/// Returns the width of the steps that take what those of `width` leave. Only a
/// known size goes through each, as only the steps that it needs are emitted.
static int64_t getNextWidth(int64_t width, int64_t lanes, Index size) {
  return size.getConstant() ? width / 2 : lanes;
}

/// Returns what an iteration stores or, in a reduction, contributes.
Value LinalgEmitter::evaluate(const Point &point, const Loop &inner,
                              Lanes used) {
  return BodyVectorizer(space, body, point, inner, used)
      .getVector(combiner ? getTerm(combiner)
                          : body.getTerminator()->getOperand(0));
}

/// Stores `value` or, in a reduction, combines it with what is there.
void LinalgEmitter::store(Value value, const Point &point, Index stride,
                          Lanes used) {
  Address address = point.addresses[output];
  if (reducer)
    value = reducer->combine(
        value, b.splat(b.load(address, stride, used), used.count));
  b.store(value, address, stride, used);
}

/// Each lane computes an element of the result.
void LinalgEmitter::emitAcross(const Point &point, const Loop &inner,
                               Lanes used) {
  auto getTerm = [&](const Point &next) { return evaluate(next, inner, used); };
  store(reducer ? reducer->reduceNest(reduced, point, used.count, getTerm)
                : getTerm(point),
        point, inner.strides[output], used);
}

/// Covers a parallel loop with steps of `width`, and then with narrower ones.
void LinalgEmitter::emitRow(const Point &start, const Loop &inner,
                            int64_t width, Share share) {
  auto emitStep = [&](Index position, Lanes used) {
    emitAcross(start.advance(inner, position), inner, used);
  };
  if (width == lanes)
    return b.vectorLoop(inner.size, lanes, share, emitStep);
  Interval steps = share.of(inner.size / width);
  b.loop(steps.begin * width, steps.end * width, width,
         [&](Index position) { emitStep(position, {width}); });
  Loop rest = inner;
  rest.size = inner.size % width;
  b.branch(share.part + 1 == share.parts, [&] {
    emitRow(start.advance(inner, inner.size - rest.size), rest,
            getNextWidth(width, lanes, rest.size), b.getWhole());
  });
}

/// Returns a vector whose lanes share the terms of one element of the result.
Value LinalgEmitter::reduceAlong(const Point &point, const Loop &inner) {
  return reducer->reduceNest(reduced, point, lanes, [&](const Point &start) {
    int64_t width = getStepWidth(inner);
    auto getTerm = [&](Index position) {
      return evaluate(start.advance(inner, position), inner, {width});
    };
    auto getEnd = [&] { return inner.size - inner.size % width; };
    Value total = reducer->reduceLoop(getEnd(), width, width, getTerm);
    while (width > lanes) {
      Index begin = getEnd();
      width = getNextWidth(width, lanes, inner.size);
      total = b.fold(begin, getEnd(), width, reducer->narrow(total, width),
                     [&](Index position, ValueRange earlier) -> Values {
                       return {reducer->combine(earlier[0], getTerm(position))};
                     })[0];
    }
    Index rest = inner.size % lanes;
    auto addRest = [&]() -> Values {
      Lanes used = b.firstLanes(rest, lanes);
      Value term = evaluate(start.advance(inner, getEnd()), inner, used);
      return {reducer->combine(
          total, arith::SelectOp::create(b, used.mask, term,
                                         reducer->getNeutral(lanes)))};
    };
    return b.choose(rest == 0, [&] { return Values{total}; }, addRest)[0];
  });
}

void LinalgEmitter::emitAlong(const Point &point, const Loop &inner) {
  store(reducer->narrow(reduceAlong(point, inner), 1), point, b.index(1), {1});
}

/// Emits the iterations of `nest` in groups of `size` if `condition` holds, and
/// the rest of them one by one.
void LinalgEmitter::emitGroups(const Nest &nest, Share share, int64_t size,
                               Value condition,
                               function_ref<void(const Point &)> emitGroup,
                               function_ref<void(const Point &)> emitOne) {
  const Loop &down = nest.loops.back();
  Interval range = rows ? *rows : share.of(nest.size);
  nest.forEachRun(space.origin, range, [&](const Point &start, Index count) {
    Index grouped = b.select(condition, count - count % size, 0);
    b.loop(0, grouped, size,
           [&](Index row) { emitGroup(start.advance(down, row)); });
    b.loop(grouped, count, 1,
           [&](Index row) { emitOne(start.advance(down, row)); });
  });
}

/// Emits an elementwise op with vectors that span several rows. The short loop
/// is `inner`, or else one along which an input is contiguous.
bool LinalgEmitter::emitShortRows(const Loop &inner, Share share) {
  auto tryAcross = [&](const Loop &across, ArrayRef<Loop> others) {
    Nest nest(b, others);
    if (nest.loops.empty())
      return false;
    std::optional<ShortRows> group =
        ShortRows::match(space, body, nest.loops.back(), across, registerLanes);
    if (!group)
      return false;
    lanes = fitLanes(registerLanes, across.size);
    emitGroups(
        nest, share, group->getGroupSize(), group->buildCondition(),
        [&](const Point &start) { group->emitGroup(start); },
        [&](const Point &start) {
          emitRow(start, across, lanes, b.getWhole());
        });
    return true;
  };
  if (tryAcross(inner, parallel))
    return true;
  if (rows || parallel.empty())
    return false;
  SmallVector<Loop, 4> others = parallel;
  others.back() = inner;
  return tryAcross(parallel.back(), others);
}

/// Combining the lanes of one short row takes longer than loading it, so as
/// many rows as there are lanes share that work.
bool LinalgEmitter::emitShortReductions(const Loop &inner, Share share) {
  Nest nest(b, parallel);
  std::optional<int64_t> vectors = ceilDiv(inner.size, lanes).getConstant();
  if (!vectors || *vectors * cycles > kMaxShortRowCycles || !reduced.empty() ||
      nest.loops.empty() || !nest.loops.back().strides[output].is(1))
    return false;
  auto emitGroup = [&](const Point &start) {
    Values totals;
    for (int64_t row : llvm::seq(lanes))
      totals.push_back(
          reduceAlong(start.advance(nest.loops.back(), b.index(row)), inner));
    store(reducer->narrowEach(totals), start, b.index(1), {lanes});
  };
  emitGroups(nest, share, lanes, b.flag(true), emitGroup,
             [&](const Point &start) { emitAlong(start, inner); });
  return true;
}

/// If an input is contiguous along another loop than `inner`, covers both loops
/// in tiles, each of which is first transposed onto the stack.
bool LinalgEmitter::emitTransposing(const Loop &inner, Share share) {
  auto isTransposed = [&](const Loop &loop, unsigned operand) {
    return loop.strides[operand].is(1) && inner.dims[operand] &&
           !inner.strides[operand].is(1) &&
           loop.size.getConstant().value_or(lanes) >= lanes / 2;
  };
  SmallVector<Loop, 4> outer = parallel;
  Loop *found = llvm::find_if(outer, [&](const Loop &loop) {
    return llvm::any_of(llvm::seq(output), [&](unsigned operand) {
      return isTransposed(loop, operand);
    });
  });
  if (lanes == 1 || found == outer.end())
    return false;
  Loop down = *found, across = inner;
  // A tile is as many squares as it takes to use whole cache lines.
  int64_t height = std::max(
      lanes,
      fitLanes(getLineElements(body.getArgument(output).getType()), down.size));
  *found = down.getBlocks(height);
  SmallVector<std::pair<unsigned, Address>> tiles;
  for (unsigned operand : llvm::seq(output)) {
    if (!isTransposed(down, operand))
      continue;
    tiles.emplace_back(operand, b.allocate(body.getArgument(operand).getType(),
                                           height * lanes));
    down.strides[operand] = b.index(lanes);
    across.strides[operand] = b.index(1);
  }

  Nest(b, outer).forEach(space.origin, share, [&](Point corner) {
    Index firstRow = corner.indices[down.id] = corner.indices[down.id] * height;
    Index rows = getBlockSize(down.size, firstRow, height);
    b.vectorLoop(inner.size, lanes, [&](Index column, Lanes used) {
      Point start = corner.advance(inner, column);
      Index columns = used.mask ? inner.size - column : b.index(lanes);
      // Without loops, LLVM keeps the tile in registers.
      auto forEachRow = [&](int64_t step, function_ref<void(Index)> emit) {
        if (!rows.is(height) || used.mask || height > 2 * lanes ||
            cycles > kMaxCheapCycles)
          return b.loop(0, rows, step, emit);
        for (int64_t row = 0; row < height; row += step)
          emit(b.index(row));
      };
      for (auto [operand, tile] : tiles) {
        Address from = std::exchange(start.addresses[operand], tile);
        Index stride = inner.strides[operand];
        forEachRow(lanes, [&, to = tile](Index row) {
          b.copyTransposed(from + row, stride, columns,
                           b.firstLanes(getBlockSize(rows, row, lanes), lanes),
                           to + row * lanes, lanes);
        });
      }
      forEachRow(1, [&](Index row) {
        emitAcross(start.advance(down, row), across, used);
      });
    });
  });
  return true;
}

void LinalgEmitter::emitNest(const Loop &inner, Share share) {
  lanes = fitLanes(registerLanes, inner.size);
  if (!isCompact && inner.isReduction && emitShortReductions(inner, share))
    return;
  if (!isCompact && !combiner &&
      (emitShortRows(inner, share) || (!rows && emitTransposing(inner, share))))
    return;
  Nest nest(b, parallel);
  std::pair<Share, Share> shares =
      share.assign(b.flag(inner.isReduction || !nest.loops.empty()));
  auto emitInner = [&](const Point &point) {
    if (inner.isReduction)
      return emitAlong(point, inner);
    emitRow(point, inner, getStepWidth(inner), shares.second);
  };
  if (rows)
    return nest.forEach(space.origin, *rows, emitInner);
  nest.forEach(space.origin, shares.first, emitInner);
}

/// Removes and returns the innermost loop of the largest operand, preferring
/// the result.
Loop LinalgEmitter::takeVectorLoop() {
  if (space.loops.empty())
    return space.getUnitLoop();
  auto countLoops = [&](unsigned operand) {
    return llvm::count_if(space.loops,
                          [&](Loop &loop) { return loop.dims[operand]; });
  };
  unsigned largest = output;
  for (unsigned operand : llvm::seq(output))
    if (countLoops(operand) > countLoops(largest))
      largest = operand;
  Loop *inner = llvm::max_element(space.loops, [&](Loop &x, Loop &y) {
    return std::pair(x.dims[largest], !x.isReduction) <
           std::pair(y.dims[largest], !y.isReduction);
  });
  Loop taken = *inner;
  space.loops.erase(inner);
  return taken;
}

/// A last dim's stride is unknown only where it may broadcast at run time. It
/// rarely does, so that case is kept off the fast path.
void LinalgEmitter::emitByDensity(const Loop &inner, Share share) {
  Loop dense = inner;
  Value isDense = b.flag(true);
  for (auto [operand, stride, dim] :
       llvm::zip(space.operands, dense.strides, dense.dims)) {
    if (!dim || stride.getConstant() ||
        *dim + 1 != cast<MemRefType>(operand.getType()).getRank())
      continue;
    isDense = b.both(stride == 1, isDense);
    stride = b.index(1);
  }
  b.branch(
      isDense, [&] { emitNest(dense, share); },
      [&] { emitNest(inner, share); });
}

/// Merges contiguous loops, but not those whose index the body reads.
SmallVector<Loop, 4> LinalgEmitter::merge(ArrayRef<Loop> loops) {
  return space.merge(loops, llvm::map_to_vector(body.getOps<linalg::IndexOp>(),
                                                [](linalg::IndexOp op) {
                                                  return unsigned(op.getDim());
                                                }));
}

void LinalgEmitter::emitAll() {
  space.loops = merge(space.loops);
  Loop inner = takeVectorLoop();
  for (Loop &loop : space.loops)
    (loop.isReduction ? reduced : parallel).push_back(loop);
  Index work = Nest(b, space.loops).size * ceilDiv(inner.size, lanes) * cycles;
  bool isOneTotal = parallel.empty() && inner.isReduction;
  b.parallel(isOneTotal ? b.index(0) : work,
             [&](Share share) { emitByDensity(inner, share); });
  if (Operation *loops = op->getPrevNode())
    hoistLoads(loops);
}

void LinalgEmitter::emitBlock(const RowBlock &block) {
  block.placeScratch(space);
  Index begin = b.index(block.begin), end = b.index(block.end);
  Loop inner = space.loops.size() > block.depth ? space.loops.back()
                                                : space.getUnitLoop();
  isMinor = inner.size.is(1);
  SmallVector<Loop, 4> all = merge(space.loops);
  if (!combiner && all.size() == 1) {
    // The rows run on from one another.
    space.origin = space.origin.advance(all[0], begin * inner.size);
    all[0].size = (end - begin) * inner.size;
    return emitByDensity(all[0], b.getWhole());
  }
  parallel = merge(ArrayRef(space.loops).take_front(block.depth));
  rows = Interval{begin, end};
  emitByDensity(inner, b.getWhole());
}

bool latebind::canEmitLinalg(linalg::LinalgOp op) {
  // Vectors of i1 are packed into bits, unlike buffers of them.
  auto isBit = [](Type type) {
    return getElementTypeOrSelf(type).isInteger(1);
  };
  return op.hasPureBufferSemantics() && op.getNumDpsInits() == 1 &&
         llvm::all_of(op.getIndexingMapsArray(), isLinear) &&
         llvm::none_of(op->getOperandTypes(), isBit) &&
         BodyVectorizer::canVectorize(*op.getBlock()) &&
         (op.getNumReductionLoops() == 0 || findCombiner(*op.getBlock()));
}

void latebind::emitLinalg(linalg::LinalgOp op, const CpuTarget &target,
                          const RowBlock *block) {
  LinalgEmitter emitter(op, target);
  if (block)
    return emitter.emitBlock(*block);
  emitter.emitAll();
}
