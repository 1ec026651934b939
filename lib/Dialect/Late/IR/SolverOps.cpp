//===- SolverOps.cpp - Factorizations and linear systems ------------------===//

#include "latebind/Dialect/Late/IR/LateOps.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

static InferredFacts inferMatrices(ShapeSolver &solver, const TensorFacts &x,
                                   bool areSquare) {
  if (!x.hasRank())
    return TensorFacts::unranked();
  if (x.getRank() < 2)
    return solver.emitError() << "needs matrices, but an operand has shape "
                              << solver.toString(*x.dims);
  Dim rows = x.dims->end()[-2], columns = x.dims->back();
  ShapeMessage message;
  message << "the matrices of " << *x.dims
          << (areSquare ? " are not square" : " have more rows than columns");
  if (failed(areSquare ? solver.requireEqual(columns, rows, message)
                       : solver.requireAtLeast(columns, rows, message)))
    return failure();
  return TensorFacts::ranked(*x.dims);
}

InferredFacts EliminateOp::inferFacts(ShapeSolver &solver,
                                      ArrayRef<TensorFacts> operands) {
  return inferMatrices(solver, operands[0], /*areSquare=*/false);
}

InferredFacts CholeskyOp::inferFacts(ShapeSolver &solver,
                                     ArrayRef<TensorFacts> operands) {
  return inferMatrices(solver, operands[0], /*areSquare=*/true);
}

InferredFacts SubstituteOp::inferFacts(ShapeSolver &solver,
                                       ArrayRef<TensorFacts> operands) {
  InferredFacts matrix = inferMatrices(solver, operands[0], /*areSquare=*/true);
  if (failed(matrix) || !matrix->hasRank())
    return matrix;
  matrix->dims->back() = Dim::unknown();
  return inferSetShape(solver, operands[1], *matrix->dims);
}
