//===- LateOps.h - The ops of the late dialect ------------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_IR_LATEOPS_H
#define LATEBIND_DIALECT_LATE_IR_LATEOPS_H

#include "latebind/Dialect/Late/IR/LateDialect.h"
#include "latebind/Shape/Rules.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace latebind::graph {
class GraphBuilder;
} // namespace latebind::graph

namespace latebind::late {

/// Marks an op for which `CompositeOpInterface` must have a model.
template <typename ConcreteType>
struct Composite : mlir::OpTrait::TraitBase<ConcreteType, Composite> {};

/// Marks an op that computes each element from those at the same place in its
/// broadcast operands. Upstream's `Elementwise` does not allow broadcasting.
template <typename ConcreteType>
struct Pointwise : mlir::OpTrait::TraitBase<ConcreteType, Pointwise> {};

/// Marks an op that does no arithmetic on elements. Those of its result come
/// from its operands of the same element type, or are zeros.
template <typename ConcreteType>
struct Movement : mlir::OpTrait::TraitBase<ConcreteType, Movement> {};

/// What is known of each result of an op.
using ResultFacts = mlir::SmallVector<TensorFacts, 1>;

/// Lets the rule of an op with one result return just that.
mlir::FailureOr<ResultFacts> toResultFacts(InferredFacts facts);
inline mlir::FailureOr<ResultFacts>
toResultFacts(mlir::FailureOr<ResultFacts> facts) {
  return facts;
}

/// Returns the dims that `type` states, with a dynamic one as unknown, and
/// `origin` as the origin of the others. An `index` is a scalar.
std::optional<Dims> getStatedDims(mlir::Type type, mlir::Location origin);

/// Merges `facts` with the shape that the type of `result` states.
InferredFacts mergeWithType(ShapeSolver &solver, const TensorFacts &facts,
                            mlir::Value result);

/// Expands a list of sizes in which `ShapedType::kDynamic` stands for the next
/// of `operands`.
Dims getMixedDims(mlir::ArrayRef<int64_t> staticSizes,
                  mlir::ArrayRef<TensorFacts> operands);

/// Whether values of the one list of types may stand for the other: tensors may
/// differ in how much of their shape they state.
bool areCompatible(mlir::TypeRange lhs, mlir::TypeRange rhs);

/// Returns the type of the gradient of each of these tensors or variables.
mlir::SmallVector<mlir::Type> getGradientTypes(mlir::ValueRange sources);

/// Whether the floats among the operands and results are all of one type.
bool hasOneFloatType(mlir::Operation *op);

/// Returns `value`, through a `late.set_shape` if it has another type.
mlir::Value withType(mlir::OpBuilder &builder, mlir::Location loc,
                     mlir::Value value, mlir::Type type);

/// Applies the shape rule of `op` to what its types say.
mlir::LogicalResult verifyShapeRule(mlir::Operation *op);

} // namespace latebind::late

#include "latebind/Dialect/Late/IR/LateInterfaces.h.inc"

#define GET_OP_CLASSES
#include "latebind/Dialect/Late/IR/LateOps.h.inc"

#endif // LATEBIND_DIALECT_LATE_IR_LATEOPS_H
