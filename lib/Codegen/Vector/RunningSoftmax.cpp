//===- RunningSoftmax.cpp - A softmax, one block of keys at a time --------===//
//
// The greatest score starts out finite and ignores NaN. A score of minus
// infinity therefore always weighs zero, and a NaN or an infinity spoils the
// total, as it does in a plain softmax.
//
//===----------------------------------------------------------------------===//

#include "RunningSoftmax.h"

#include "BodyVectorizer.h"
#include "Matrix.h"
#include "Shuffles.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace latebind;
using kernel::AttentionOp;
using Values = KernelBuilder::Values;

static constexpr float kInfiniteScore = std::numeric_limits<float>::infinity();
static constexpr float kLowestScore = std::numeric_limits<float>::lowest();
/// The exponential of anything less is zero.
static constexpr float kVanishingScore = -128;

RunningSoftmax::RunningSoftmax(AttentionOp op, const IterationSpace &space,
                               const Layout &layout)
    : op(op), terminator(cast<kernel::ScoreOp>(op.getBody()->getTerminator())),
      space(space), b(space.builder), layout(layout),
      stagedKeys(space.loops[op.getKeyLoop()]),
      stagedLanes(layout.isAlongKeys ? stagedKeys
                                     : space.loops[op.getQueryLoop()]) {
  for (Address *state : {&greatest, &total, &anyKept, &decay})
    *state = b.allocate(b.getF32Type(), layout.slots * layout.width);

  int64_t keyStride = layout.isAlongKeys ? 1 : layout.width;
  for (auto [operand, extra] : llvm::enumerate(op.getOperands())) {
    if (operand < AttentionOp::kFirstExtra ||
        operand + 1 == op->getNumOperands() || !stagedLanes.dims[operand])
      continue;
    bool hasKeys = stagedKeys.dims[operand].has_value();
    staged.emplace_back(
        operand,
        b.allocate(getElementTypeOrSelf(extra),
                   hasKeys ? layout.blockKeys * keyStride : layout.width));
    stagedLanes.strides[operand] = b.index(1);
    stagedKeys.strides[operand] = b.index(hasKeys ? keyStride : 0);
  }
}

Value RunningSoftmax::real(float number) {
  return b.splat(arith::ConstantOp::create(b, b.getF32FloatAttr(number)),
                 layout.width);
}

Value RunningSoftmax::larger(Value greatest, Value next) {
  return arith::SelectOp::create(
      b, arith::CmpFOp::create(b, arith::CmpFPredicate::OGT, next, greatest),
      next, greatest);
}

Value RunningSoftmax::load(Address address) {
  return b.load(address, /*stride=*/1, {layout.width});
}

void RunningSoftmax::store(Value vector, Address address) {
  b.store(vector, address, /*stride=*/1, {layout.width});
}

/// Gives each lane the sum or the maximum of all the lanes of its query.
Value RunningSoftmax::spread(Value vector, bool adds) {
  for (int64_t gap = 1; layout.isAlongKeys && gap < layout.width; gap *= 2) {
    Value swapped = pickLanes(b, vector, layout.width,
                              [&](int64_t lane) { return lane ^ gap; });
    vector = adds ? b.add(vector, swapped) : larger(vector, swapped);
  }
  return vector;
}

void RunningSoftmax::reset(Index slot) {
  Index offset = slot * layout.width;
  store(real(kLowestScore), greatest + offset);
  store(real(0), total + offset);
  store(real(0), anyKept + offset);
}

RunningSoftmax::Block RunningSoftmax::stage(Block block) {
  const Loop &queries = space.loops[op.getQueryLoop()];
  const Loop &keys = space.loops[op.getKeyLoop()];
  for (auto [operand, copy] : staged) {
    Matrix elements{std::exchange(block.start.addresses[operand], copy),
                    block.queries, keys.dims[operand] ? block.keys : b.index(1),
                    queries.strides[operand], keys.strides[operand]};
    if (layout.isAlongKeys)
      storeColumns(elements.transposed(), copy, layout.blockKeys, layout.lanes);
    else
      storeColumns(elements, copy, layout.width, layout.lanes);
  }
  return block;
}

/// Evaluates the region on the vector that starts at `key`. Without `products`,
/// it finds only which weights are kept.
RunningSoftmax::Scores RunningSoftmax::score(const Block &block, Index key,
                                             Value products) {
  BodyVectorizer region(space, *op.getBody(),
                        block.start.advance(stagedKeys, key), stagedLanes,
                        {layout.width}, AttentionOp::kFirstExtra - 1);
  region.set(op.getBody()->getArgument(0), products);
  Scores result;
  if (terminator.getKept())
    result.kept = region.getVector(terminator.getKept());
  if (products)
    result.scores = region.getVector(terminator.getScore());
  // Lanes past the last key repeat its extras, but must weigh nothing.
  if (products && layout.isAlongKeys)
    result.scores = arith::SelectOp::create(
        b, b.getMask(b.firstLanes(block.keys - key, layout.width)),
        result.scores, real(-kInfiniteScore));
  return result;
}

Index RunningSoftmax::countVisible(const Block &block, Value bound) {
  // The greatest score will be no less than the least that the first key has.
  Value least =
      larger(load(greatest + block.slot * layout.width),
             score(block, b.index(0), arith::NegFOp::create(b, bound)).scores);
  auto areAllBelow = [&](Value vector, float limit) -> Value {
    return vector::ReductionOp::create(
        b, vector::CombiningKind::AND,
        arith::CmpFOp::create(b, arith::CmpFPredicate::OLT, vector,
                              real(limit)));
  };
  auto isHidden = [&](Index key) {
    auto [most, kept] = score(block, key, bound);
    // A query whose only kept keys weigh nothing must still come out as NaN.
    if (kept)
      most = arith::SelectOp::create(b, kept, larger(most, real(kLowestScore)),
                                     most);
    return areAllBelow(arith::SubFOp::create(b, most, least), kVanishingScore);
  };
  auto search = [&] {
    return b.fold(
        0, block.keys - 1, 1, b.index(0).value,
        [&](Index key, ValueRange count) -> Values {
          return {b.select(isHidden(key), b.index(count[0]), key + 1).value};
        });
  };
  Value endsHidden =
      b.both(areAllBelow(bound, kInfiniteScore), isHidden(block.keys - 1));
  return b.index(b.choose(endsHidden, search,
                          [&] { return Values{block.keys.value}; })[0]);
}

/// Replaces `products` by scores, and returns the slot's greatest so far.
Value RunningSoftmax::findGreatest(const Block &block, Address products) {
  int64_t keysPerVector = layout.getKeysPerVector();
  Index vectors = ceilDiv(block.keys, keysPerVector);
  Value most =
      b.fold(0, vectors, 1, load(greatest + block.slot * layout.width),
             [&](Index vector, ValueRange earlier) -> Values {
               Address address = products + vector * layout.width;
               Value scores =
                   score(block, vector * keysPerVector, load(address)).scores;
               store(scores, address);
               return {larger(earlier[0], scores)};
             })[0];
  return spread(most, /*adds=*/false);
}

/// Returns the weights of `scores`, which are no more than `greatest`.
static Value weighScores(KernelBuilder &b, Value scores, Value greatest) {
  // In this form, the exponential is known not to overflow.
  Value gap =
      math::AbsFOp::create(b, arith::SubFOp::create(b, scores, greatest));
  return math::ExpOp::create(b, arith::NegFOp::create(b, gap));
}

void RunningSoftmax::weigh(const Block &block, Address products,
                           function_ref<void(Index)> meanwhile) {
  int64_t width = layout.width, keysPerVector = layout.getKeysPerVector();
  Index offset = block.slot * width;
  Value most = findGreatest(block, products);

  // An exponential is a long chain, so two vectors take turns at its steps.
  Index vectors = ceilDiv(block.keys, keysPerVector);
  b.branch(vectors % 2 == 1,
           [&] { store(real(-kInfiniteScore), products + vectors * width); });
  auto weighPair = [&](Index first, ValueRange earlier) -> Values {
    Value pair = weighScores(
        b, b.load(products + first * width, /*stride=*/1, {2 * width}),
        pickLanes(b, most, 2 * width,
                  [&](int64_t lane) { return lane % width; }));
    Value sum = earlier[0], hasKept = earlier[1];
    for (int64_t half : {0, 1}) {
      Value weights = pickLanes(
          b, pair, width, [&](int64_t lane) { return half * width + lane; });
      sum = b.add(sum, weights);
      Index key = min(first + half, vectors - 1) * keysPerVector;
      if (meanwhile)
        meanwhile(key);
      if (Value kept = score(block, key, /*products=*/nullptr).kept) {
        weights = arith::SelectOp::create(b, kept, weights, real(0));
        hasKept = arith::SelectOp::create(b, kept, real(1), hasKept);
      }
      store(weights, products + (first + half) * width);
    }
    return {sum, hasKept};
  };
  Values sums =
      b.fold(0, vectors, 2,
             {real(0), terminator.getKept() ? load(anyKept + offset) : real(1)},
             weighPair);

  Value factors = weighScores(b, load(greatest + offset), most);
  store(factors, decay + offset);
  store(most, greatest + offset);
  store(b.multiplyAdd(load(total + offset), factors,
                      spread(sums[0], /*adds=*/true)),
        total + offset);
  store(sums[1], anyKept + offset);
}

Address RunningSoftmax::conclude(Index slot) {
  Index offset = slot * layout.width;
  Value hasKept = arith::CmpFOp::create(
      b, arith::CmpFPredicate::OGT,
      spread(load(anyKept + offset), /*adds=*/false), real(0));
  Value inverse = arith::DivFOp::create(b, real(1), load(total + offset));
  store(arith::SelectOp::create(b, hasKept, inverse, real(1)), total + offset);
  return total + offset;
}
