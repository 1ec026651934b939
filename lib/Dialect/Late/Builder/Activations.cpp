//===- Activations.cpp - Activations and softmax --------------------------===//

#include "latebind/Dialect/Late/Builder/Activations.h"

#include "latebind/Dialect/Late/Builder/Elementwise.h"

using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

Tensor graph::relu6(Tensor x) {
  return x.getBuilder().create<Relu6Op>(x.getElementType(), x);
}

Tensor graph::leakyRelu(Tensor x, double alpha) {
  GraphBuilder &builder = x.getBuilder();
  return builder.create<LeakyReluOp>(x.getElementType(), x,
                                     builder.getFloatAttr(alpha));
}

Tensor graph::elu(Tensor x, double alpha) {
  GraphBuilder &builder = x.getBuilder();
  return builder.create<EluOp>(x.getElementType(), x,
                               alpha == 1 ? nullptr
                                          : builder.getFloatAttr(alpha));
}

Tensor graph::selu(Tensor x) {
  return x.getBuilder().create<SeluOp>(x.getElementType(), x);
}

Tensor graph::gelu(Tensor x, bool approximate) {
  return x.getBuilder().create<GeluOp>(x.getElementType(), x, approximate);
}

Tensor graph::silu(Tensor x) {
  return x.getBuilder().create<SiluOp>(x.getElementType(), x);
}

Tensor graph::hardSigmoid(Tensor x, double slope, double offset) {
  return minimum(relu(x * slope + offset), 1);
}

Tensor graph::mish(Tensor x) {
  return x.getBuilder().create<MishOp>(x.getElementType(), x);
}

Tensor graph::softplus(Tensor x) {
  return x.getBuilder().create<SoftplusOp>(x.getElementType(), x);
}

Tensor graph::softsign(Tensor x) {
  return x.getBuilder().create<SoftsignOp>(x.getElementType(), x);
}

Tensor graph::softmax(Tensor x, int64_t axis) {
  return x.getBuilder().create<SoftmaxOp>(x.getElementType(), x, axis);
}

Tensor graph::logSoftmax(Tensor x, int64_t axis) {
  return x.getBuilder().create<LogSoftmaxOp>(x.getElementType(), x, axis);
}
