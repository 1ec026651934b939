//===- GradientOps.cpp - Differentiation ----------------------------------===//

#include "latebind/Dialect/Late/IR/LateOps.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

SmallVector<Type> late::getGradientTypes(ValueRange sources) {
  return llvm::map_to_vector(sources.getTypes(), [](Type type) -> Type {
    if (auto reference = dyn_cast<RefType>(type))
      return UnrankedTensorType::get(reference.getElementType());
    return type;
  });
}

LogicalResult GradientOp::verify() {
  if (!getSeeds().empty() &&
      !areCompatible(getSeeds().getTypes(), getTargets().getTypes()))
    return emitOpError("needs a seed of each target's type, or none");
  if (!areCompatible(getGradientTypes(getSources()), getResultTypes()))
    return emitOpError("needs a result of each source's type");
  return success();
}

FailureOr<ResultFacts> GradientOp::inferFacts(ShapeSolver &solver,
                                              ArrayRef<TensorFacts> operands) {
  ArrayRef<TensorFacts> rest = operands.drop_front(getTargets().size());
  for (auto [target, seed] :
       llvm::zip(operands, rest.take_front(getSeeds().size())))
    if (target.hasRank() && seed.hasRank() &&
        failed(solver.requireSameShape(
            *target.dims, *seed.dims,
            ShapeMessage() << "a tensor of shape " << *target.dims
                           << " cannot have a gradient of shape "
                           << *seed.dims)))
      return failure();
  return llvm::map_to_vector<1>(
      rest.slice(getSeeds().size(), getSources().size()),
      std::mem_fn(&TensorFacts::withoutElements));
}

LogicalResult CustomGradientOp::verify() {
  if (!areCompatible(getValues().getTypes(), getResultTypes()) ||
      !areCompatible(getBackward().getArgumentTypes(), getResultTypes()))
    return emitOpError(
        "needs a result and an argument of its region of each value's type");
  return success();
}
