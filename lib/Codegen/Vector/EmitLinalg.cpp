//===- EmitLinalg.cpp - Vector code for elementwise ops and reductions ----===//

#include "../Reductions.h"
#include "BodyVectorizer.h"
#include "Emitters.h"
#include "Nest.h"
#include "latebind/Dialect/Kernel/Subscripts.h"
#include "latebind/Target/CpuTarget.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

/// A sum of floats adds this many terms, then this many such sums, and so on,
/// so that rounding errors do not pile up.
static constexpr int64_t kSumBlock = 64;
static constexpr int kSumLevels = 3;
/// A cheap term is taken this many vectors at a time, which are combined among
/// themselves first, so that the total's latency is not the limit.
static constexpr int64_t kTermsInFlight = 4;
static constexpr int64_t kMaxCheapCycles = 4;

namespace {

class LinalgEmitter {
public:
  LinalgEmitter(linalg::LinalgOp op, int64_t vectorBytes);

  void emitAll();
  void emitBlock(const RowBlock &block);

private:
  SmallVector<Loop, 4> merge(ArrayRef<Loop> loops);
  Loop takeVectorLoop();
  void emitByDensity(const Loop &inner, Share share);
  void emitNest(const Loop &inner, Share share);
  bool emitTransposing(const Loop &inner, Share share);
  void emitAcross(const Point &point, const Loop &inner, Lanes used);
  void emitAlong(const Point &point, const Loop &inner);

  Value evaluate(const Point &point, const Loop &inner, Lanes used);
  Value reduceNest(ArrayRef<Loop> nest, const Point &point,
                   function_ref<Value(const Point &)> getValue);
  Value reduceLoop(Index size, int64_t step,
                   function_ref<Value(Index)> getValue);
  Value reduceBlocks(Index begin, Index end, ArrayRef<int64_t> steps,
                     function_ref<Value(Index)> getValue);
  Value reduceLanes(Value vector);
  Value combine(Value a, Value b);
  Value getNeutral();

  linalg::LinalgOp op;
  Block &body;
  /// Null for an elementwise op.
  Operation *combiner;
  KernelBuilder b;
  IterationSpace space;
  /// The operand that is written.
  unsigned output;
  int64_t lanes;
  /// The rough time that the body takes.
  int64_t cycles;
  SmallVector<Loop, 4> parallel, reduced;
  /// The iterations of `parallel` to emit, if not all.
  std::optional<Interval> rows;
};

} // namespace

LinalgEmitter::LinalgEmitter(linalg::LinalgOp op, int64_t vectorBytes)
    : op(op), body(*op.getBlock()),
      combiner(op.getNumReductionLoops() ? findCombiner(body) : nullptr), b(op),
      space(b, op->getOperands(), op.getIndexingMapsArray()),
      output(op->getNumOperands() - 1) {
  unsigned widest = 32;
  for (Type type : body.getArgumentTypes())
    widest =
        std::max(widest, type.isIndex() ? 64 : type.getIntOrFloatBitWidth());
  lanes = vectorBytes * 8 / widest;
  cycles = estimateCycles(body);
  for (auto [loop, type] : llvm::zip(space.loops, op.getIteratorTypesArray()))
    loop.isReduction = type == utils::IteratorType::reduction;
}

Value LinalgEmitter::combine(Value a, Value other) {
  if (isa<arith::MaximumFOp>(combiner))
    return b.maximum(a, other);
  Operation *copy = b.clone(*combiner);
  copy->setOperands({a, other});
  copy->getResult(0).setType(a.getType());
  return copy->getResult(0);
}

Value LinalgEmitter::getNeutral() {
  return b.splat(
      arith::ConstantOp::create(b, *arith::getNeutralElement(combiner)), lanes);
}

Value LinalgEmitter::reduceLanes(Value vector) {
  for (int64_t half = lanes / 2; half > 0; half /= 2) {
    auto take = [&](int64_t first) -> Value {
      return vector::ShuffleOp::create(
          b, vector, vector, llvm::to_vector(llvm::seq(first, first + half)));
    };
    Value low = take(0);
    vector = combine(low, take(half));
  }
  return vector::ExtractOp::create(b, vector, 0);
}

Value LinalgEmitter::reduceBlocks(Index begin, Index end,
                                  ArrayRef<int64_t> steps,
                                  function_ref<Value(Index)> getValue) {
  int64_t step = steps.back();
  return b.fold(
      begin, end, step, getNeutral(),
      [&](Index position, ValueRange total) -> Values {
        if (steps.size() == 1)
          return {combine(total[0], getValue(position))};
        Index blockEnd = min(position + step, end);
        return {combine(total[0], reduceBlocks(position, blockEnd,
                                               steps.drop_back(), getValue))};
      })[0];
}

Value LinalgEmitter::reduceLoop(Index size, int64_t step,
                                function_ref<Value(Index)> getValue) {
  SmallVector<int64_t> steps{step};
  if (isa<arith::AddFOp>(combiner))
    while (steps.size() < kSumLevels &&
           steps.back() * kSumBlock < size.getConstant().value_or(INT64_MAX))
      steps.push_back(steps.back() * kSumBlock);
  return reduceBlocks(b.index(0), size, steps, getValue);
}

Value LinalgEmitter::reduceNest(ArrayRef<Loop> nest, const Point &point,
                                function_ref<Value(const Point &)> getValue) {
  if (nest.empty())
    return getValue(point);
  return reduceLoop(nest.front().size, 1, [&](Index position) {
    return reduceNest(nest.drop_front(), point.advance(nest.front(), position),
                      getValue);
  });
}

/// Returns what an iteration stores or, in a reduction, contributes.
Value LinalgEmitter::evaluate(const Point &point, const Loop &inner,
                              Lanes used) {
  return BodyVectorizer(space, body, point, inner, used)
      .getVector(combiner ? getTerm(combiner)
                          : body.getTerminator()->getOperand(0));
}

/// Each lane computes an element of the result.
void LinalgEmitter::emitAcross(const Point &point, const Loop &inner,
                               Lanes used) {
  Value value = reduceNest(reduced, point, [&](const Point &next) {
    return evaluate(next, inner, used);
  });
  Address address = point.addresses[output];
  Index stride = inner.strides[output];
  if (combiner)
    value = combine(b.splat(b.load(address, stride, used), lanes), value);
  b.store(value, address, stride, used);
}

/// The lanes share the terms of one element of the result.
void LinalgEmitter::emitAlong(const Point &point, const Loop &inner) {
  int64_t step = lanes * (cycles <= kMaxCheapCycles ? kTermsInFlight : 1);
  Index rest = inner.size % lanes;
  Index whole = inner.size - rest, grouped = inner.size - inner.size % step;
  Value total = reduceNest(reduced, point, [&](const Point &start) {
    std::function<Value(Index, int64_t)> take = [&](Index first,
                                                    int64_t count) {
      if (count == lanes)
        return evaluate(start.advance(inner, first), inner, {lanes});
      Value low = take(first, count / 2);
      return combine(low, take(first + count / 2, count / 2));
    };
    Value sum = reduceLoop(grouped, step,
                           [&](Index first) { return take(first, step); });
    if (step > lanes)
      sum = b.fold(grouped, whole, lanes, sum,
                   [&](Index first, ValueRange earlier) -> Values {
                     return {combine(earlier[0], take(first, lanes))};
                   })[0];
    auto addRest = [&]() -> Values {
      Lanes used = b.firstLanes(rest, lanes);
      Value term = evaluate(start.advance(inner, whole), inner, used);
      return {combine(
          sum, arith::SelectOp::create(b, used.mask, term, getNeutral()))};
    };
    return b.choose(rest == 0, [&] { return Values{sum}; }, addRest)[0];
  });
  Address address = point.addresses[output];
  Value initial = b.loadScalar(address);
  b.storeScalar(combine(initial, reduceLanes(total)), address);
}

/// If an input is contiguous along another loop than `inner`, covers both loops
/// in squares, each of which is first transposed onto the stack.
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
  if (combiner || lanes == 1 || found == outer.end())
    return false;
  Loop down = *found, across = inner;
  *found = down.getBlocks(lanes);
  SmallVector<std::pair<unsigned, Address>> squares;
  for (unsigned operand : llvm::seq(output)) {
    if (!isTransposed(down, operand))
      continue;
    squares.emplace_back(
        operand,
        b.allocate(body.getArgument(operand).getType(), lanes * lanes));
    down.strides[operand] = b.index(lanes);
    across.strides[operand] = b.index(1);
  }

  Nest(b, outer).forEach(space.origin, share, [&](Point corner) {
    Index firstRow = corner.indices[down.id] = corner.indices[down.id] * lanes;
    Index rows = getBlockSize(down.size, firstRow, lanes);
    b.vectorLoop(inner.size, lanes, [&](Index column, Lanes used) {
      Point start = corner.advance(inner, column);
      for (auto [operand, square] : squares) {
        b.copyTransposed(start.addresses[operand], inner.strides[operand],
                         used.mask ? inner.size - column : b.index(lanes),
                         b.firstLanes(rows, lanes), square, lanes);
        start.addresses[operand] = square;
      }
      b.loop(0, rows, 1, [&](Index row) {
        emitAcross(start.advance(down, row), across, used);
      });
    });
  });
  return true;
}

void LinalgEmitter::emitNest(const Loop &inner, Share share) {
  if (!rows && emitTransposing(inner, share))
    return;
  Nest nest(b, parallel);
  std::pair<Share, Share> shares =
      share.assign(b.flag(inner.isReduction || !nest.loops.empty()));
  auto emitRow = [&](const Point &point) {
    if (inner.isReduction)
      return emitAlong(point, inner);
    b.vectorLoop(inner.size, lanes, shares.second,
                 [&](Index position, Lanes used) {
                   emitAcross(point.advance(inner, position), inner, used);
                 });
  };
  if (rows)
    return nest.forEach(space.origin, *rows, emitRow);
  nest.forEach(space.origin, shares.first, emitRow);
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
  lanes = fitLanes(lanes, inner.size);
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
  LinalgEmitter emitter(op, target.vectorBytes);
  if (block)
    return emitter.emitBlock(*block);
  emitter.emitAll();
}
