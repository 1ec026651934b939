//===- ShapeAnalysis.h - Symbolic shapes of an entry ------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_ANALYSIS_SHAPEANALYSIS_H
#define LATEBIND_DIALECT_LATE_ANALYSIS_SHAPEANALYSIS_H

#include "latebind/Dialect/Late/IR/Entry.h"
#include "latebind/Dialect/Late/IR/LateOps.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringMap.h"

namespace latebind::late {

/// What is known at one op, given that its requirements and all earlier ones
/// hold. Later ones are left out: they may not have been checked yet when the
/// op runs.
struct OpFacts {
  mlir::SmallVector<TensorFacts, 0> operands;
  TensorFacts result;
  /// The range of the solver's requirements that this op added.
  size_t firstRequirement = 0, numRequirements = 0;
};

/// Finishes what a rule says of `result`: merges in its type, gives each
/// unknown dim a symbol, and enforces the limits on rank and size.
InferredFacts completeFacts(ShapeSolver &solver, TensorFacts facts,
                            mlir::Value result);

/// Applies the shape rules to an entry, once, in program order. Types hold only
/// static sizes, so each pass that needs the symbolic ones runs this anew.
class ShapeAnalysis {
public:
  /// The entry's modules and scopes must be resolved, and `symbols` must hold
  /// its globals.
  ShapeAnalysis(mlir::func::FuncOp entry, const mlir::SymbolTable &symbols)
      : entry(entry), symbols(symbols), solver(entry.getLoc()) {}

  /// Fails, after an error, if the shapes contradict each other.
  mlir::LogicalResult run();

  /// Fails, after an error, unless every shape can be computed at run time.
  mlir::LogicalResult verifyComputable() const;

  ShapeSolver &getSolver() { return solver; }

  /// Returns what is known where `value` is defined.
  const TensorFacts &getFacts(mlir::Value value) const {
    return values.at(value);
  }
  const OpFacts &getFacts(mlir::Operation *op) const { return ops.at(op); }
  mlir::ArrayRef<Requirement> getRequirements(mlir::Operation *op) const;

  /// Returns the variables that the entry uses, with their shapes.
  const auto &getVariables() const { return variables; }

private:
  void addInputs();
  mlir::LogicalResult visit(mlir::Operation *op);
  InferredFacts infer(mlir::Operation *op,
                      mlir::MutableArrayRef<TensorFacts> operands);
  InferredFacts applyRule(ShapeRuleOpInterface op,
                          mlir::ArrayRef<TensorFacts> operands);
  InferredFacts inferUse(UseOp op, mlir::ArrayRef<TensorFacts> operands);
  mlir::LogicalResult checkWrite(mlir::Operation *op,
                                 mlir::ArrayRef<TensorFacts> operands);
  InferredFacts complete(TensorFacts facts, mlir::Value result);
  GlobalOp getGlobal(UseOp op) const;

  using Shapes = std::vector<std::optional<Dims>>;

  mlir::LogicalResult
  checkControlFlow(mlir::Operation *op,
                   mlir::MutableArrayRef<TensorFacts> operands);
  mlir::LogicalResult visitRegions(IfOp op);
  mlir::LogicalResult visitRegions(WhileOp op);
  mlir::LogicalResult visitRegions(CustomGradientOp op);
  /// Returns the shapes that `region` yields, as far as they can be told
  /// outside it, and spelled as in `expected` where they are equal.
  mlir::FailureOr<Shapes> visitRegion(mlir::Region &region,
                                      const Shapes &expected);
  void define(mlir::ValueRange results, const Shapes &shapes);

  mlir::func::FuncOp entry;
  const mlir::SymbolTable &symbols;
  ShapeSolver solver;
  llvm::DenseMap<mlir::Value, TensorFacts> values;
  llvm::DenseMap<mlir::Operation *, OpFacts> ops;
  llvm::MapVector<GlobalOp, Dims> variables;
  /// The first value whose shape no rule gives in full.
  mlir::Value firstIncomputable;
  unsigned nesting = 0;
};

} // namespace latebind::late

#endif // LATEBIND_DIALECT_LATE_ANALYSIS_SHAPEANALYSIS_H
