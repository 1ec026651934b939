//===- Backward.h - The walk from targets to sources ------------*- C++ -*-===//

#ifndef LATEBIND_LIB_DIALECT_LATE_AUTODIFF_BACKWARD_H
#define LATEBIND_LIB_DIALECT_LATE_AUTODIFF_BACKWARD_H

#include "Adjoint.h"
#include "SizeFinder.h"

#include "latebind/Dialect/Late/Autodiff/Activity.h"

namespace latebind::autodiff {

/// What all the parts of one gradient share.
struct Context {
  graph::GraphBuilder &builder;
  const Activity &activity;
  late::ShapeAnalysis &analysis;
  const SizeFinder &sizes;
  /// Each branch or loop that has been made anew with more results. The old op
  /// keeps its uses until the end, since the analyses know it.
  llvm::MapVector<mlir::Operation *, mlir::Operation *> successors = {};
};

/// Sums gradients at the builder's insertion point. A branch or a loop has a
/// walk of its own for each region.
class Backward {
public:
  explicit Backward(Context &context) : context(context) {}

  /// The result stays valid as other values gain gradients.
  Adjoint &getAdjoint(mlir::Value value);
  /// Returns the gradient that `value` has so far.
  graph::Tensor build(mlir::Value value);
  /// Adds `seed` to the gradient of `value`, if that is active.
  void add(mlir::Value value, graph::Tensor seed);

  /// Applies the rule of each op that comes before `end` in its block, from the
  /// last to the first. A failure is the builder's error.
  void walkFrom(mlir::Operation *end);

  Context &context;

private:
  void visit(mlir::Operation *op);
  void passRowsThrough(late::ReshapeOp op);

  llvm::DenseMap<mlir::Value, std::unique_ptr<Adjoint>> adjoints;
};

/// An op of one result, as its rule sees it.
class Site {
public:
  Site(Backward &backward, mlir::Operation *op);

  graph::Tensor getOperand(unsigned position) const {
    return g.getBuilder().wrap(op->getOperand(position));
  }
  /// Whether a gradient must be given for this operand.
  bool wants(unsigned position) const {
    return backward.context.activity.isActive(op->getOperand(position));
  }

  Adjoint &getAdjoint(unsigned position);
  void add(unsigned position, graph::Tensor term) {
    getAdjoint(position).add(term);
  }
  /// Adds a term of shape `dims`, to which the operand was broadcast.
  void addBroadcast(unsigned position, graph::Tensor term,
                    mlir::ArrayRef<Dim> dims);

  /// These give symbolic shapes, of an operand and of the result.
  Dims getDims(unsigned position) const;
  Dims getDims() const;
  template <typename Plan>
  const Plan &getPlan() const {
    return std::any_cast<const Plan &>(getFacts().result.plan);
  }
  ShapeSolver &getSolver() const {
    return backward.context.analysis.getSolver();
  }

  /// Whether every operand that wants a gradient has been given one.
  bool isComplete() const;

  mlir::Operation *op;
  /// The gradient of the result, the result, and the first and last operands.
  graph::Tensor g, y, x, z;

private:
  const late::OpFacts &getFacts() const {
    return backward.context.analysis.getFacts(op);
  }

  Backward &backward;
  llvm::SmallBitVector given;
};

} // namespace latebind::autodiff

#endif // LATEBIND_LIB_DIALECT_LATE_AUTODIFF_BACKWARD_H
