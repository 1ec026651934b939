//===- Initializers.cpp - The tensors that a file stores ------------------===//

#include "Initializers.h"

#include "latebind/Dialect/Late/IR/Elements.h"
#include "latebind/Support/MlirTypes.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

std::optional<StoredTensor> Initializers::read(const TensorProto &tensor) {
  llvm::Expected<StoredTensor> stored = file.readTensor(tensor);
  if (stored)
    return std::move(*stored);
  builder.fail(
      BuildError::Kind::Argument,
      (tensor.name().empty() ? "a constant" : "'" + tensor.name() + "'") +
          " has " + toString(stored.takeError()));
  return std::nullopt;
}

/// The initializers of two subgraphs may have the same name.
std::string Initializers::claimName(StringRef name) const {
  std::string free = name.str();
  for (int suffix = 1; weights->count(free); ++suffix)
    free = (name + "_" + Twine(suffix)).str();
  return free;
}

Tensor Initializers::useAsConstant(const TensorProto &tensor) {
  ElementsAttr &value = constants[&tensor];
  if (!value) {
    std::optional<StoredTensor> stored = read(tensor);
    if (!stored)
      return builder.wrap(Value());
    DType dtype = *stored->getDType();
    value = makeElements(
        RankedTensorType::get(stored->shape,
                              getModelType(builder.getContext(), dtype)),
        "constant",
        HeapAsmResourceBlob::allocateAndCopyWithAlign(stored->data,
                                                      getByteWidth(dtype)));
  }
  return constant(builder, value);
}

Tensor Initializers::use(const TensorProto &tensor) {
  if (auto found = variables.find(&tensor); found != variables.end())
    return graph::read(found->second);
  std::optional<StoredTensor> stored = read(tensor);
  if (!stored)
    return builder.wrap(Value());
  Type type = getModelType(builder.getContext(), *stored->getDType());
  int64_t count = ShapedType::getNumElements(stored->shape);
  if (stored->shape.empty() ||
      count <= (type.isFloat() ? 0 : kMaxTrackedElements))
    return useAsConstant(tensor);

  VariableSpec spec{claimName(tensor.name()),
                    type,
                    {stored->shape.begin(), stored->shape.end()}};
  spec.isTrainable = type.isFloat();
  Tensor reference = model.declareFirst(spec);
  if (reference) {
    weights->emplace(spec.name, std::move(*stored));
    variables.try_emplace(&tensor, reference);
  }
  return graph::read(reference);
}

Tensor Initializers::drawKey() {
  if (!drawCount || !*drawCount)
    drawCount = model.declareFirst({"random_draws",
                                    builder.getOpBuilder().getI64Type(),
                                    {},
                                    ZerosAttr::get(builder.getContext()),
                                    /*isLocal=*/true,
                                    /*isTrainable=*/false});
  Tensor count = graph::read(*drawCount);
  assign(*drawCount, count + 1);
  return count;
}
