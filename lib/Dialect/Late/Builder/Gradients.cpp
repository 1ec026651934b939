//===- Gradients.cpp - Asks for gradients ---------------------------------===//

#include "latebind/Dialect/Late/Builder/Gradients.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

static SmallVector<Value> getValues(ArrayRef<Tensor> tensors) {
  return llvm::map_to_vector(tensors, std::mem_fn(&Tensor::getValue));
}

Tensors graph::gradients(ArrayRef<Tensor> targets, ArrayRef<Tensor> sources,
                         ArrayRef<Tensor> seeds, ArrayRef<Tensor> stops) {
  GraphBuilder &builder = targets.front().getBuilder();
  if (builder.hasError())
    return Tensors(sources.size(), builder.wrap(Value()));
  return builder.createAll<GradientOp>(getGradientTypes(getValues(sources)),
                                       targets, seeds, sources, stops);
}

Tensor graph::stopGradient(Tensor x) {
  return x.getBuilder().create<StopGradientOp>(x.getElementType(), x);
}

Tensors graph::customGradient(ArrayRef<Tensor> values, ArrayRef<Tensor> inputs,
                              BuildRegion buildBackward) {
  GraphBuilder &builder = values.front().getBuilder();
  if (builder.hasError())
    return Tensors(values);
  SmallVector<Value> given = getValues(values);
  SmallVector<Type> types(ValueRange(given).getTypes());
  Region backward;
  buildRegion(builder, backward, types, buildBackward);
  if (builder.hasError()) {
    builder.forget(backward);
    return Tensors(values.size(), builder.wrap(Value()));
  }
  auto op =
      CustomGradientOp::create(builder.getOpBuilder(), builder.getLocation(),
                               types, given, getValues(inputs));
  op.getBackward().takeBody(backward);
  return builder.finish(op);
}
