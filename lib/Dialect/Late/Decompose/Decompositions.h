//===- Decompositions.h - What composite ops mean ---------------*- C++ -*-===//

#ifndef LATEBIND_LIB_DIALECT_LATE_DECOMPOSE_DECOMPOSITIONS_H
#define LATEBIND_LIB_DIALECT_LATE_DECOMPOSE_DECOMPOSITIONS_H

#include "latebind/Dialect/Late/Builder/GraphBuilder.h"

namespace latebind::late {

/// Makes `decomposition` the model of the op that it takes. It is a function of
/// a builder and that op, which returns a `Tensor` or `Tensors`. It need
/// not build a result that has no uses.
template <auto decomposition>
class Decomposition {
  using Op = typename llvm::function_traits<
      decltype(decomposition)>::template arg_t<1>;

  struct Model : CompositeOpInterface::ExternalModel<Model, Op> {
    mlir::SmallVector<mlir::Value> decompose(mlir::Operation *op,
                                             graph::GraphBuilder &b) const {
      graph::Tensors results{decomposition(b, mlir::cast<Op>(op))};
      return llvm::map_to_vector<6>(results,
                                    std::mem_fn(&graph::Tensor::getValue));
    }
  };

public:
  static void attach(mlir::MLIRContext &context) {
    Op::template attachInterface<Model>(context);
  }
};

template <auto... decompositions>
void attachDecompositions(mlir::MLIRContext &context) {
  (Decomposition<decompositions>::attach(context), ...);
}

// Each file has a family of ops.
void attachActivations(mlir::MLIRContext &context);
void attachAttention(mlir::MLIRContext &context);
void attachConvTranspose(mlir::MLIRContext &context);
void attachEinsum(mlir::MLIRContext &context);
void attachLosses(mlir::MLIRContext &context);
void attachNormalizations(mlir::MLIRContext &context);
void attachPooling(mlir::MLIRContext &context);
void attachQuantization(mlir::MLIRContext &context);
void attachRecurrent(mlir::MLIRContext &context);
void attachResize(mlir::MLIRContext &context);
void attachVariables(mlir::MLIRContext &context);

} // namespace latebind::late

#endif // LATEBIND_LIB_DIALECT_LATE_DECOMPOSE_DECOMPOSITIONS_H
