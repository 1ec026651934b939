//===- Attention.cpp - Lowers attention to its kernel ---------------------===//

#include "Lowering.h"

#include "latebind/Dialect/Kernel/KernelOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

namespace {

/// The loops of a `kernel.attention`.
struct AttentionLoops {
  AttentionLoops(AttentionOp op, unsigned numLeading) {
    auto addLoop = [&] { return getAffineDimExpr(count++, op.getContext()); };
    std::generate_n(std::back_inserter(ofKeys), numLeading, addLoop);
    ofQueries = ofKeys;
    if (op.getHeadsPerKey() > 1)
      ofQueries.back() = ofQueries.back() * op.getHeadsPerKey() + addLoop();
    for (AffineExpr *loop : {&query, &key, &depth, &width})
      *loop = addLoop();
  }

  /// Returns the map of `x`, which is broadcast to `[leading..., row, column]`.
  AffineMap getMap(const Tensor &x, ArrayRef<AffineExpr> leading,
                   AffineExpr row, AffineExpr column) const {
    SmallVector<AffineExpr> all(leading);
    all.append({row, column});
    return AffineMap::get(count, /*symbolCount=*/0,
                          ArrayRef(all).take_back(x.getRank()),
                          row.getContext());
  }

  unsigned count = 0;
  /// The subscripts of the leading dims, such as the batch and the heads.
  SmallVector<AffineExpr> ofQueries, ofKeys;
  AffineExpr query, key, depth, width;
};

} // namespace

/// Returns `count` positions, of which all up to the one at `skipped` are 0.
static Tensor buildPositions(TensorBuilder &tensors, const Dim &count,
                             const Dim &skipped) {
  Value offset = tensors.getIndex(skipped);
  return tensors.map(
      {}, {count}, DType::I32, [&](scalar::Builder &b, ValueRange) {
        Value place =
            arith::MaxSIOp::create(b, linalg::IndexOp::create(b, 0), offset);
        return scalar::fromIndex(b, arith::SubIOp::create(b, place, offset),
                                 DType::I32);
      });
}

/// `elements` are the product, and then those of the bias, the mask, and the
/// positions of the key and the query, as far as `op` has them.
static void buildScore(scalar::Builder &b, AttentionOp op,
                       ValueRange elements) {
  auto takeElement = [next = elements.begin()]() mutable { return *next++; };
  auto real = [&](double number) -> Value {
    return arith::ConstantOp::create(b, b.getFloatAttr(b.getF32Type(), number));
  };
  Value score =
      b.createOrFold<arith::MulFOp>(takeElement(), real(*op.getStaticScale()));
  if (op.getBias())
    score = arith::AddFOp::create(b, score, takeElement());
  Value isVisible = op.getMask() ? scalar::isTrue(b, takeElement()) : Value();
  if (op.getCausal()) {
    Value key = takeElement(), query = takeElement();
    Value isPast =
        scalar::compare(b, Comparison::LessEqual, DType::I32, key, query);
    isVisible =
        isVisible ? arith::AndIOp::create(b, isVisible, isPast) : isPast;
  }
  if (isVisible)
    score = arith::SelectOp::create(b, isVisible, score,
                                    real(op.getMaskedScoreOrDefault()));
  kernel::ScoreOp::create(b, score, op.zeroesMasked() ? isVisible : Value());
}

static Tensor lowerAttention(AttentionOp op, LoweringContext &context) {
  TensorBuilder &tensors = context.tensors;
  const Tensor &query = context.operands[0], &key = context.operands[1],
               &value = context.operands[2];
  AttentionLoops loops(op, context.shape.size() - 2);
  SmallVector<AffineMap> maps{
      loops.getMap(query, loops.ofQueries, loops.query, loops.depth),
      loops.getMap(key, loops.ofKeys, loops.key, loops.depth),
      loops.getMap(value, loops.ofKeys, loops.key, loops.width)};

  SmallVector<Tensor, 4> extras(ArrayRef(context.operands).drop_front(3));
  if (op.getCausal()) {
    const Dim &queries = query.dims.end()[-2], &keys = value.dims.end()[-2];
    extras.push_back(buildPositions(tensors, keys, keys - queries));
    extras.push_back(
        tensors.reshape(buildPositions(tensors, queries, 0), {queries, 1}));
  }
  for (const Tensor &extra : extras)
    maps.push_back(
        loops.getMap(extra, loops.ofQueries, loops.query, loops.key));
  Tensor result = tensors.empty(context.shape, context.dtype);
  maps.push_back(
      loops.getMap(result, loops.ofQueries, loops.query, loops.width));

  ImplicitLocOpBuilder &b = tensors.getBuilder();
  auto attention = kernel::AttentionOp::create(
      b, result.value.getType(), query.value, key.value, value.value,
      llvm::map_to_vector(extras, [](const Tensor &x) { return x.value; }),
      result.value, b.getAffineMapArrayAttr(maps), op.getHeadsPerKey());
  SmallVector<Type> types{b.getF32Type()};
  for (const Tensor &extra : extras)
    types.push_back(getStorageType(op.getContext(), extra.dtype));
  OpBuilder::InsertionGuard guard(b);
  Block *body = b.createBlock(&attention.getScoring(), {}, types,
                              SmallVector<Location>(types.size(), op.getLoc()));
  buildScore(b, op, body->getArguments());
  result.value = attention.getResult();
  return result;
}

void late::addAttentionLowerings(Lowerings &lowerings) {
  lowerings.add<AttentionOp>(lowerAttention);
}
