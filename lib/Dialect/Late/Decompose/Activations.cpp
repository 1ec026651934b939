//===- Activations.cpp - What activations and softmax mean ----------------===//

#include "Decompositions.h"

#include "latebind/Dialect/Late/Builder/Activations.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"

#include "llvm/Support/MathExtras.h"

using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

static Tensor decomposeRelu6(GraphBuilder &b, Relu6Op op) {
  return minimum(relu(b.wrap(op.getInput())), 6);
}

static Tensor decomposeLeakyRelu(GraphBuilder &b, LeakyReluOp op) {
  Tensor x = b.wrap(op.getInput());
  Tensor isPositive = x > 0;
  return select(isPositive, x, x * op.getAlphaAttr().getValueAsDouble());
}

static Tensor decomposeElu(GraphBuilder &b, EluOp op) {
  Tensor x = b.wrap(op.getInput());
  // This form is known not to overflow, which makes its code shorter.
  Tensor below = expm1(-abs(x));
  if (mlir::FloatAttr alpha = op.getAlphaAttr())
    below = alpha.getValueAsDouble() * below;
  return select(x < 0, below, x);
}

static Tensor decomposeSelu(GraphBuilder &b, SeluOp op) {
  return 1.0507009873554805 * elu(b.wrap(op.getInput()), 1.6732632423543772);
}

static Tensor decomposeGelu(GraphBuilder &b, GeluOp op) {
  Tensor x = b.wrap(op.getInput());
  // 1 + tanh(y) is 2 sigmoid(2y), which keeps its digits where y is negative.
  if (op.getApproximate())
    return x * sigmoid(x * (x * x * (2 * kGeluScale * kGeluCubic) +
                            2 * kGeluScale));
  Tensor half = 0.5 * x;
  return half * (1 + erf(x * (llvm::numbers::sqrt2 / 2)));
}

static Tensor decomposeSilu(GraphBuilder &b, SiluOp op) {
  Tensor x = b.wrap(op.getInput());
  return x * sigmoid(x);
}

static Tensor decomposeMish(GraphBuilder &b, MishOp op) {
  Tensor x = b.wrap(op.getInput());
  // The tanh of a logarithm is a ratio. Past this bound, it rounds to 1.
  Tensor power = exp(minimum(x, 20)), above = power * (power + 2);
  return x * (above / (above + 2));
}

static Tensor decomposeSoftplus(GraphBuilder &b, SoftplusOp op) {
  Tensor x = b.wrap(op.getInput());
  Tensor rest = log1p(exp(-abs(x)));
  return maximum(x, 0) + rest;
}

static Tensor decomposeSoftsign(GraphBuilder &b, SoftsignOp op) {
  Tensor x = b.wrap(op.getInput());
  return x / (abs(x) + 1);
}

static Tensor decomposeSoftmax(GraphBuilder &b, SoftmaxOp op) {
  Tensor x = b.wrap(op.getInput());
  Tensor weights = exp(x - maxAlong(x, op.getAxis()));
  // One division for each row, and not for each element.
  return weights * (1 / sumAlong(weights, op.getAxis()));
}

static Tensor decomposeLogSoftmax(GraphBuilder &b, LogSoftmaxOp op) {
  Tensor x = b.wrap(op.getInput());
  Tensor shifted = x - maxAlong(x, op.getAxis());
  return shifted - log(sumAlong(exp(shifted), op.getAxis()));
}

void late::attachActivations(mlir::MLIRContext &context) {
  attachDecompositions<decomposeRelu6, decomposeLeakyRelu, decomposeElu,
                       decomposeSelu, decomposeGelu, decomposeSilu,
                       decomposeMish, decomposeSoftplus, decomposeSoftsign,
                       decomposeSoftmax, decomposeLogSoftmax>(context);
}
