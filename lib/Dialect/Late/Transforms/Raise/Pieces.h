//===- Pieces.h - Reads a formula off a graph -------------------*- C++ -*-===//

#ifndef LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_RAISE_PIECES_H
#define LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_RAISE_PIECES_H

#include "latebind/Dialect/Late/IR/LateOps.h"

#include "llvm/ADT/SmallPtrSet.h"

namespace latebind::late {

/// Returns the value of a float constant of rank 0, which cannot change the
/// shape of what it is broadcast with. It may be the root of a constant.
std::optional<double> matchScalar(mlir::Value value);

/// Returns the axes of `op`, counted from the end and in order.
mlir::SmallVector<int64_t> getAxesFromEnd(ReduceOp op);

/// A product, however its multiplications and divisions are grouped.
struct Product {
  /// Whether the coefficient is `wanted`, but for rounding.
  bool hasCoefficient(double wanted) const;
  /// Whether this is `wanted * x^power`.
  bool isMonomial(double wanted, mlir::Value x, size_t power = 1) const;

  /// The product of the scalar constants, which are of type `elementType`.
  double coefficient = 1;
  mlir::Type elementType;
  mlir::SmallVector<mlir::Value> factors, divisors;
};

/// The ops that one attempt to recognize a formula has taken to be part of it.
class Pieces {
public:
  explicit Pieces(mlir::Operation *root) : root(root) {}

  /// Returns the op that makes `value` if it is an `Op` beside the root.
  template <typename Op>
  Op take(mlir::Value value) {
    auto op = value.getDefiningOp<Op>();
    if (!op || op->getBlock() != root->getBlock())
      return nullptr;
    ops.insert(op);
    return op;
  }

  /// Returns the product that gives `value`. A part that has other readers
  /// stays one factor.
  Product takeProduct(mlir::Value value);

  /// Returns `x` and the constant, if `value` is the sum of the two.
  std::optional<std::pair<mlir::Value, double>> takeShifted(mlir::Value value);

  /// Returns the reduction of this kind that gives `value` and keeps its dims.
  ReduceOp takeReduction(Reduction kind, mlir::Value value);
  /// Returns the reduction, if `value` is `x - reduce(x)`.
  ReduceOp takeCentred(Reduction kind, mlir::Value value);

  /// Runs `attempt`, and forgets what it took if it fails.
  bool tryTo(mlir::function_ref<bool()> attempt);
  /// Tries `attempt` on the operands of a commutative op, in both orders.
  bool
  tryBothOrders(mlir::Operation *op,
                mlir::function_ref<bool(mlir::Value, mlir::Value)> attempt);

  /// Whether nothing but the pieces reads their elements, save the root's.
  bool arePrivate() const;
  /// Erases those that have no uses left.
  void eraseUnused();

private:
  void addFactor(Product &product, mlir::Value value, bool isWhole);

  mlir::Operation *root;
  llvm::SmallPtrSet<mlir::Operation *, 16> ops;
};

} // namespace latebind::late

#endif // LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_RAISE_PIECES_H
