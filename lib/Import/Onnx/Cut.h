//===- Cut.h - Chooses a model's inputs and outputs -------------*- C++ -*-===//

#ifndef LATEBIND_LIB_IMPORT_ONNX_CUT_H
#define LATEBIND_LIB_IMPORT_ONNX_CUT_H

#include "Order.h"

#include "latebind/Dialect/Late/Builder/GraphBuilder.h"
#include "latebind/Import/Onnx/Import.h"

namespace latebind::onnx {

/// The part of a graph that the options ask for.
struct Cut {
  struct Input {
    llvm::StringRef name;
    DType dtype;
    std::optional<graph::Extents> shape;
  };

  /// An input that an earlier call's output takes the place of.
  struct Tie {
    Input input;
    llvm::StringRef output;
  };

  /// Returns the outputs, and then those of the ties.
  Names getResults() const;

  std::vector<Input> inputs;
  Names outputs;
  std::vector<Tie> ties;
  /// The tensors that are made constant, each with its name.
  std::vector<TensorProto> constants;
  Nodes nodes;
};

/// The result refers to both arguments.
llvm::Expected<Cut> cutGraph(const GraphProto &graph,
                             const ImportOptions &options,
                             mlir::MLIRContext &context);

} // namespace latebind::onnx

#endif // LATEBIND_LIB_IMPORT_ONNX_CUT_H
