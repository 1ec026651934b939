//===- NeuralOps.cpp - Binds each layer and loss to its shape rule --------===//

#include "latebind/Dialect/Late/IR/LateOps.h"

#include "latebind/Shape/NeuralRules.h"

#include <cmath>

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

using Operands = ArrayRef<TensorFacts>;

/// Returns the facts of an optional operand of `op`, or null without one.
static const TensorFacts *findOperand(Operation *op, Operands operands,
                                      Value operand) {
  for (auto [value, facts] : llvm::zip_equal(op->getOperands(), operands))
    if (value == operand)
      return &facts;
  return nullptr;
}

//===----------------------------------------------------------------------===//
// Normalizations and attention
//===----------------------------------------------------------------------===//

template <typename Op>
static InferredFacts inferAlongAxes(Op op, ShapeSolver &solver,
                                    Operands operands) {
  return inferNormalization(
      solver, operands[0], findOperand(op, operands, op.getScale()),
      findOperand(op, operands, op.getOffset()), op.getAxes());
}

InferredFacts LayerNormOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferAlongAxes(*this, solver, operands);
}

InferredFacts RmsNormOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferAlongAxes(*this, solver, operands);
}

InferredFacts GroupNormOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferGroupNorm(
      solver, operands[0], findOperand(*this, operands, getScale()),
      findOperand(*this, operands, getOffset()), getGroups(), getAxis());
}

InferredFacts AttentionOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferAttention(solver, operands[0], operands[1], operands[2],
                        findOperand(*this, operands, getBias()),
                        findOperand(*this, operands, getMask()), getCausal(),
                        getHeadsPerKey());
}

/// Returns the size of the last dim of `tensor`, or `kDynamic`.
static int64_t getRowLength(TypedValue<TensorType> tensor) {
  TensorType type = tensor.getType();
  return type.hasRank() ? type.getShape().back() : ShapedType::kDynamic;
}

std::optional<double> AttentionOp::getStaticScale() {
  if (FloatAttr scale = getScaleAttr())
    return scale.getValueAsDouble();
  int64_t depth = getRowLength(getQuery());
  if (ShapedType::isDynamic(depth))
    return std::nullopt;
  return 1 / std::sqrt(std::max<double>(depth, 1));
}

double AttentionOp::getMaskedScoreOrDefault() {
  FloatAttr score = getMaskedScoreAttr();
  return score ? score.getValueAsDouble()
               : -std::numeric_limits<double>::infinity();
}

bool AttentionOp::zeroesMasked() {
  // The causal mask alone leaves each query a key, and the others no weight.
  return !getKeepMasked() && (getMask() || (getCausal() && getMaskedScore()));
}

bool AttentionOp::hasKernel() {
  // The kernel keeps some queries and their results on the stack.
  constexpr int64_t kMaxDepthAndWidth = 512;
  int64_t depth = getRowLength(getQuery()), width = getRowLength(getValue());
  if (!getType().getElementType().isF32() || depth <= 0 || width <= 0 ||
      depth + width > kMaxDepthAndWidth || !(*getStaticScale() > 0))
    return false;
  // One matrix of keys is a layer's weights, and the queries are its batch.
  TensorType keys = getKey().getType();
  return !keys.hasStaticShape() || keys.getRank() > 2;
}

//===----------------------------------------------------------------------===//
// Losses
//===----------------------------------------------------------------------===//

InferredFacts SoftmaxCrossEntropyOp::inferFacts(ShapeSolver &solver,
                                                Operands operands) {
  if (failed(inferAlongAxis(solver, operands[0], getAxis())))
    return failure();
  InferredFacts terms = inferBroadcast(solver, operands);
  if (failed(terms))
    return failure();
  int64_t axis = getAxis();
  return inferReduce(solver, *terms, ArrayRef(axis), /*keepDims=*/false,
                     /*combiner=*/std::nullopt);
}

InferredFacts SparseSoftmaxCrossEntropyOp::inferFacts(ShapeSolver &solver,
                                                      Operands operands) {
  return inferSparseLoss(solver, operands[0], operands[1]);
}

InferredFacts SigmoidCrossEntropyOp::inferFacts(ShapeSolver &solver,
                                                Operands operands) {
  return inferBinaryLoss(solver, operands[0], operands[1]);
}

InferredFacts LogPoissonLossOp::inferFacts(ShapeSolver &solver,
                                           Operands operands) {
  return inferBinaryLoss(solver, operands[0], operands[1]);
}

InferredFacts WeightedCrossEntropyOp::inferFacts(ShapeSolver &solver,
                                                 Operands operands) {
  InferredFacts losses = inferBinaryLoss(solver, operands[0], operands[1]);
  if (failed(losses))
    return failure();
  return inferBroadcast(solver, {*losses, operands[2]});
}

//===----------------------------------------------------------------------===//
// Recurrent layers
//===----------------------------------------------------------------------===//

template <typename Op>
static RecurrentFacts getLayerFacts(Op op, Operands operands) {
  return {operands[0],
          operands[1],
          operands[2],
          findOperand(op, operands, op.getBias()),
          findOperand(op, operands, op.getRecurrentBias()),
          findOperand(op, operands, op.getLengths()),
          findOperand(op, operands, op.getHidden())};
}

static TensorFacts getStateFacts(ArrayRef<Dim> sequence) {
  return TensorFacts::ranked(Dims(sequence.drop_front()));
}

FailureOr<ResultFacts> LstmOp::inferFacts(ShapeSolver &solver,
                                          Operands operands) {
  RecurrentFacts layer = getLayerFacts(*this, operands);
  layer.cell = findOperand(*this, operands, getCell());
  layer.peepholes = findOperand(*this, operands, getPeepholes());
  FailureOr<Dims> dims = inferRecurrent(solver, layer, /*gates=*/4);
  if (failed(dims))
    return failure();
  TensorFacts sequence = TensorFacts::ranked(*dims);
  TensorFacts state = getStateFacts(*dims);
  return ResultFacts{sequence, state, state, sequence};
}

FailureOr<ResultFacts> GruOp::inferFacts(ShapeSolver &solver,
                                         Operands operands) {
  FailureOr<Dims> dims =
      inferRecurrent(solver, getLayerFacts(*this, operands), /*gates=*/3);
  if (failed(dims))
    return failure();
  return ResultFacts{TensorFacts::ranked(*dims), getStateFacts(*dims)};
}
