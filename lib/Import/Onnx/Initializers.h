//===- Initializers.h - The tensors that a file stores ----------*- C++ -*-===//

#ifndef LATEBIND_LIB_IMPORT_ONNX_INITIALIZERS_H
#define LATEBIND_LIB_IMPORT_ONNX_INITIALIZERS_H

#include "ModelFile.h"

#include "latebind/Dialect/Late/Builder/Structure.h"

namespace latebind::onnx {

/// Turns stored tensors into constants and variables, as they are used.
class Initializers {
public:
  Initializers(ModelFile &file, graph::GraphBuilder &builder,
               graph::ModelBuilder &model)
      : file(file), builder(builder), model(model) {}

  /// Reads a variable, unless the tensor is a scalar or could be a shape.
  graph::Tensor use(const TensorProto &tensor);
  graph::Tensor useAsConstant(const TensorProto &tensor);
  /// Returns a key for random numbers, which differs each time that it runs.
  graph::Tensor drawKey();

  std::shared_ptr<const StoredTensors> getWeights() const { return weights; }

private:
  std::optional<StoredTensor> read(const TensorProto &tensor);
  std::string claimName(llvm::StringRef name) const;

  ModelFile &file;
  graph::GraphBuilder &builder;
  graph::ModelBuilder &model;
  std::shared_ptr<StoredTensors> weights = std::make_shared<StoredTensors>();
  llvm::DenseMap<const TensorProto *, graph::Tensor> variables;
  llvm::DenseMap<const TensorProto *, mlir::ElementsAttr> constants;
  std::optional<graph::Tensor> drawCount;
};

} // namespace latebind::onnx

#endif // LATEBIND_LIB_IMPORT_ONNX_INITIALIZERS_H
