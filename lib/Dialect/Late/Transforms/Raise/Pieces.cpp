//===- Pieces.cpp - Reads a formula off a graph ---------------------------===//

#include "Pieces.h"

#include "latebind/Dialect/Late/Analysis/Uses.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

/// No formula has more, and the bound keeps a long chain from costing more than
/// its length.
static constexpr size_t kMaxPieces = 32;

std::optional<double> late::matchScalar(Value value) {
  // The scale of attention is often written as the root of a static size.
  Operation *op = value.getDefiningOp();
  if (isa_and_present<SqrtOp, RsqrtOp>(op)) {
    std::optional<double> square = matchScalar(op->getOperand(0));
    if (!square)
      return std::nullopt;
    return isa<SqrtOp>(op) ? std::sqrt(*square) : 1 / std::sqrt(*square);
  }
  if (DenseIntElementsAttr size;
      isa_and_present<CastOp>(op) &&
      isa<FloatType>(getElementTypeOrSelf(value)) &&
      matchPattern(op->getOperand(0), m_Constant(&size)) &&
      size.getType().getRank() == 0 && size.getSplatValue<APInt>().isIntN(24))
    return size.getSplatValue<APInt>().getZExtValue();

  DenseFPElementsAttr constant;
  if (!matchPattern(value, m_Constant(&constant)) ||
      constant.getType().getRank() != 0)
    return std::nullopt;
  return FloatAttr::getValueAsDouble(constant.getSplatValue<APFloat>());
}

SmallVector<int64_t> late::getAxesFromEnd(ReduceOp op) {
  int64_t rank = op.getInput().getType().getRank();
  auto axes = llvm::map_to_vector(*op.getAxes(), [&](int64_t axis) {
    return axis < 0 ? axis : axis - rank;
  });
  llvm::sort(axes);
  return axes;
}

bool Product::hasCoefficient(double wanted) const {
  int digits = cast<FloatType>(elementType).getFPMantissaWidth();
  return std::abs(coefficient - wanted) <=
         std::ldexp(std::abs(wanted), 2 - digits);
}

bool Product::isMonomial(double wanted, Value x, size_t power) const {
  return hasCoefficient(wanted) && divisors.empty() &&
         factors == SmallVector<Value>(power, x);
}

void Pieces::addFactor(Product &product, Value value, bool isWhole) {
  if (std::optional<double> scalar = matchScalar(value)) {
    product.coefficient *= *scalar;
    return;
  }
  if ((!isWhole && !hasOneReader(value)) || ops.size() > kMaxPieces) {
    product.factors.push_back(value);
    return;
  }

  auto power = value.getDefiningOp<PowOp>();
  double exponent = power ? matchScalar(power.getRhs()).value_or(0) : 0;
  if (auto mul = take<MulOp>(value)) {
    addFactor(product, mul.getLhs(), /*isWhole=*/false);
    addFactor(product, mul.getRhs(), /*isWhole=*/false);
  } else if (auto neg = take<NegOp>(value)) {
    product.coefficient = -product.coefficient;
    addFactor(product, neg.getInput(), /*isWhole=*/false);
  } else if (auto div = take<DivOp>(value)) {
    addFactor(product, div.getLhs(), /*isWhole=*/false);
    if (std::optional<double> scalar = matchScalar(div.getRhs()))
      product.coefficient /= *scalar;
    else
      product.divisors.push_back(div.getRhs());
  } else if ((exponent == 2 || exponent == 3) && take<PowOp>(value)) {
    product.factors.append(static_cast<size_t>(exponent), power.getLhs());
  } else {
    product.factors.push_back(value);
  }
}

Product Pieces::takeProduct(Value value) {
  Product product;
  product.elementType = getElementTypeOrSelf(value);
  addFactor(product, value, /*isWhole=*/value.getDefiningOp() == root);
  return product;
}

std::optional<std::pair<Value, double>> Pieces::takeShifted(Value value) {
  auto add = take<AddOp>(value);
  if (!add)
    return std::nullopt;
  if (std::optional<double> shift = matchScalar(add.getRhs()))
    return {{add.getLhs(), *shift}};
  if (std::optional<double> shift = matchScalar(add.getLhs()))
    return {{add.getRhs(), *shift}};
  return std::nullopt;
}

ReduceOp Pieces::takeReduction(Reduction kind, Value value) {
  auto reduce = take<ReduceOp>(value);
  return reduce && reduce.getKind() == kind && reduce.getKeepDims() &&
                 reduce.getAxes()
             ? reduce
             : nullptr;
}

ReduceOp Pieces::takeCentred(Reduction kind, Value value) {
  auto sub = take<SubOp>(value);
  ReduceOp centre = sub ? takeReduction(kind, sub.getRhs()) : nullptr;
  return centre && centre.getInput() == sub.getLhs() ? centre : nullptr;
}

bool Pieces::tryTo(function_ref<bool()> attempt) {
  auto before = ops;
  if (attempt())
    return true;
  ops = std::move(before);
  return false;
}

bool Pieces::tryBothOrders(Operation *op,
                           function_ref<bool(Value, Value)> attempt) {
  if (!op)
    return false;
  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  return tryTo([&] { return attempt(lhs, rhs); }) ||
         tryTo([&] { return attempt(rhs, lhs); });
}

bool Pieces::arePrivate() const {
  return llvm::all_of(ops, [&](Operation *op) {
    return op == root || llvm::all_of(op->getUsers(), [&](Operation *user) {
             return ops.contains(user) || isa<DimOp, ShapeOp>(user);
           });
  });
}

void Pieces::eraseUnused() {
  for (bool erasedAny = true; erasedAny;)
    erasedAny = ops.remove_if([](Operation *op) {
      if (!op->use_empty())
        return false;
      op->erase();
      return true;
    });
}
