//===- Lowering.h - How an op's lowering is written -------------*- C++ -*-===//

#ifndef LATEBIND_CONVERSION_LATETOLINALG_LOWERING_H
#define LATEBIND_CONVERSION_LATETOLINALG_LOWERING_H

#include "TensorBuilder.h"

#include "latebind/Dialect/Late/Analysis/ShapeAnalysis.h"

#include <functional>

namespace mlir {
class RewritePatternSet;
class TypeConverter;
} // namespace mlir

namespace latebind::late {

/// What the lowering of one op works from.
struct LoweringContext {
  /// Makes the result from the elements of the broadcast operands.
  Tensor mapOperands(TensorBuilder::Body body) {
    return tensors.map(operands, shape, dtype, body);
  }

  template <typename Plan>
  const Plan &getPlan() const {
    return std::any_cast<const Plan &>(facts.result.plan);
  }

  TensorBuilder tensors;
  DimAlgebra &algebra;
  /// The operands that are tensors.
  mlir::SmallVector<Tensor, 3> operands;
  /// The result's shape and dtype.
  Dims shape;
  DType dtype;
  const OpFacts &facts;
};

/// Holds one function for each op that gives a tensor.
class Lowerings {
public:
  using Function = std::function<Tensor(mlir::Operation *, LoweringContext &)>;

  /// Takes a function `Tensor(OpTy, LoweringContext &)`.
  template <typename... OpTys, typename Lower>
  void add(Lower lower) {
    (functions.try_emplace(
         OpTys::getOperationName(),
         [lower](mlir::Operation *op, LoweringContext &context) {
           return lower(mlir::cast<OpTys>(op), context);
         }),
     ...);
  }

  const Function *lookup(mlir::Operation *op) const {
    auto entry = functions.find(op->getName().getStringRef());
    return entry == functions.end() ? nullptr : &entry->second;
  }

private:
  llvm::StringMap<Function> functions;
};

void addAttentionLowerings(Lowerings &lowerings);
void addElementwiseLowerings(Lowerings &lowerings);
void addMatmulLowerings(Lowerings &lowerings);
void addMovementLowerings(Lowerings &lowerings);
void addQuantizationLowerings(Lowerings &lowerings);
void addRandomLowerings(Lowerings &lowerings);
void addReductionLowerings(Lowerings &lowerings);
void addRoutineLowerings(Lowerings &lowerings);
void addScatterLowerings(Lowerings &lowerings);
void addWindowLowerings(Lowerings &lowerings);

void populateAssertPatterns(const mlir::TypeConverter &converter,
                            mlir::RewritePatternSet &patterns);
void populateControlFlowPatterns(const mlir::TypeConverter &converter,
                                 mlir::RewritePatternSet &patterns);

/// Takes a tensor as it was before its type was converted.
DType getDTypeOf(mlir::Value tensor);

/// Maps an axis, which inference has checked, to its place from the start.
inline int64_t wrapAxis(int64_t axis, int64_t rank) {
  return axis < 0 ? axis + rank : axis;
}

} // namespace latebind::late

#endif // LATEBIND_CONVERSION_LATETOLINALG_LOWERING_H
