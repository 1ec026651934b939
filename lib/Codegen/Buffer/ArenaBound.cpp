//===- ArenaBound.cpp - The most working memory of a call -----------------===//
//
// The header gives this as a macro. An exact formula would have many nested
// maxima, and each of them would double the text that the macro expands to.
//
//===----------------------------------------------------------------------===//

#include "latebind/Codegen/ArenaBound.h"

#include "Buffers.h"
#include "latebind/Dialect/Kernel/KernelOps.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace latebind;

/// A longer polynomial is of no use to a reader, and slow to multiply.
static constexpr size_t kMaxTerms = 64;
/// Of two bounds that both hold, the one is kept that is less at this size.
static constexpr double kLikelyDim = 8;

static SizeBound getConstant(double value) {
  return value > 0 ? SizeBound{{{{}, value}}} : SizeBound();
}

static SizeBound operator+(SizeBound x, const SizeBound &y) {
  for (const auto &[product, coefficient] : y.terms)
    x.terms[product] += coefficient;
  return x;
}

static SizeBound operator*(const SizeBound &x, const SizeBound &y) {
  SizeBound result;
  for (const auto &[left, first] : x.terms) {
    for (const auto &[right, second] : y.terms) {
      SizeBound::Product product = left;
      llvm::append_range(product, right);
      llvm::sort(product);
      result.terms[product] += first * second;
    }
  }
  return result;
}

static SizeBound getGreater(SizeBound x, const SizeBound &y) {
  x.cover(y);
  return x;
}

static SizeBound getLesser(const SizeBound &x, const SizeBound &y) {
  auto estimate = [](const SizeBound &bound) {
    double total = 0;
    for (const auto &[product, coefficient] : bound.terms)
      total += coefficient * std::pow(kLikelyDim, product.size());
    return total;
  };
  return estimate(x) <= estimate(y) ? x : y;
}

namespace {

/// The numbers from `-below` to `above`.
struct Extent {
  static Extent of(double value) {
    return {getConstant(-value), getConstant(value)};
  }
  Extent operator-() const { return {above, below}; }
  Extent operator+(const Extent &y) const {
    return {below + y.below, above + y.above};
  }
  Extent operator*(const Extent &y) const {
    return {below * y.above + above * y.below,
            above * y.above + below * y.below};
  }
  Extent join(const Extent &y) const {
    return {getGreater(below, y.below), getGreater(above, y.above)};
  }
  Extent min(const Extent &y) const {
    return {getGreater(below, y.below), getLesser(above, y.above)};
  }
  /// Allows for rounding either way.
  Extent divide(int64_t divisor) const {
    Extent quotient = *this * of(1 / double(divisor));
    double rounding = 1 - 1 / std::abs(double(divisor));
    for (SizeBound *side : {&quotient.below, &quotient.above})
      if (!side->terms.empty())
        *side = *side + getConstant(rounding);
    return quotient;
  }

  SizeBound below, above;
};

class Bounder {
public:
  std::optional<Extent> get(Value size);

private:
  std::optional<Extent> derive(Value size);
  std::optional<Extent> derive(AffineExpr size, affine::AffineApplyOp op);

  DenseMap<Value, std::optional<Extent>> known;
};

} // namespace

std::optional<Extent> Bounder::get(Value size) {
  if (auto found = known.find(size); found != known.end())
    return found->second;
  std::optional<Extent> extent = derive(size);
  if (extent && extent->above.terms.size() > kMaxTerms)
    extent.reset();
  return known[size] = extent;
}

std::optional<Extent> Bounder::derive(AffineExpr size,
                                      affine::AffineApplyOp op) {
  if (auto constant = dyn_cast<AffineConstantExpr>(size))
    return Extent::of(double(constant.getValue()));
  if (auto dim = dyn_cast<AffineDimExpr>(size))
    return get(op.getDimOperands()[dim.getPosition()]);
  if (auto symbol = dyn_cast<AffineSymbolExpr>(size))
    return get(op.getSymbolOperands()[symbol.getPosition()]);
  auto binary = cast<AffineBinaryOpExpr>(size);
  std::optional<Extent> x = derive(binary.getLHS(), op);
  std::optional<Extent> y = derive(binary.getRHS(), op);
  if (!x || !y)
    return std::nullopt;
  if (size.getKind() == AffineExprKind::Add)
    return *x + *y;
  if (size.getKind() == AffineExprKind::Mul)
    return *x * *y;
  if (size.getKind() == AffineExprKind::Mod)
    return y;
  auto divisor = dyn_cast<AffineConstantExpr>(binary.getRHS());
  return divisor ? x->divide(divisor.getValue()) : x;
}

std::optional<Extent> Bounder::derive(Value size) {
  Operation *op = size.getDefiningOp();
  if (!op)
    return std::nullopt;
  if (std::optional<int64_t> constant = getConstantIntValue(size))
    return Extent::of(double(*constant));
  // An instance in a buffer has one thread.
  if (isa<kernel::ThreadsOp>(op))
    return Extent::of(1);
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
    return derive(apply.getMap().getResult(0), apply);
  if (auto dim = dyn_cast<memref::DimOp>(op)) {
    auto input = dyn_cast<BlockArgument>(dim.getSource());
    if (!input || !isa<func::FuncOp>(input.getOwner()->getParentOp()) ||
        !dim.getConstantIndex())
      return std::nullopt;
    Extent extent = Extent::of(1);
    extent.above.terms[{{input.getArgNumber(), *dim.getConstantIndex()}}] = 1;
    return extent;
  }
  if (!isa<arith::ArithDialect>(op->getDialect()) || op->getNumOperands() < 2)
    return std::nullopt;

  Value last = op->getOperands().back();
  std::optional<int64_t> constant = getConstantIntValue(last);
  std::optional<Extent> x = get(op->getOperands().drop_back().back());
  std::optional<Extent> y = get(last);
  // A size that saturates is refused, however large the buffer.
  if (isa<arith::SelectOp, arith::MinUIOp>(op) && constant == kMaxBytes)
    return x;
  if (!x || !y)
    return std::nullopt;
  return TypeSwitch<Operation *, std::optional<Extent>>(op)
      .Case([&](arith::AddIOp) { return *x + *y; })
      .Case([&](arith::SubIOp) { return *x + -*y; })
      .Case([&](arith::MulIOp) { return *x * *y; })
      // These two count bytes, and round them to an alignment.
      .Case([&](arith::MulUIExtendedOp) {
        return Extent{{}, x->above * y->above};
      })
      .Case([&](arith::AndIOp) { return Extent{{}, x->above}; })
      .Case<arith::MinSIOp, arith::MinUIOp>([&](auto) { return x->min(*y); })
      .Case<arith::MaxSIOp, arith::MaxUIOp>(
          [&](auto) { return -(-*x).min(-*y); })
      .Case([&](arith::SelectOp) { return x->join(*y); })
      .Case<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp,
            arith::CeilDivSIOp, arith::CeilDivUIOp>([&](auto) {
        return constant.value_or(0) ? x->divide(*constant) : x->join(-*x);
      })
      .Case<arith::RemSIOp, arith::RemUIOp>([&](auto) { return y->join(-*y); })
      .Default([](Operation *) { return std::nullopt; });
}

static std::optional<ArenaBound> boundArena(func::FuncOp function) {
  Bounder bounder;
  std::map<int64_t, SizeBound> blocks;
  WalkResult walk = function.walk([&](kernel::ReserveOp op) {
    std::optional<Extent> bytes = bounder.get(op.getBytes());
    if (!bytes)
      return WalkResult::interrupt();
    for (int64_t turn : llvm::seq(op.getAlternating() ? 2 : 1))
      blocks[int64_t(op.getNumber()) + turn].cover(bytes->above);
    return WalkResult::advance();
  });
  if (walk.wasInterrupted())
    return std::nullopt;
  ArenaBound arena;
  for (const auto &[number, bytes] : blocks)
    arena = {arena.bytes + bytes, number + 1};
  return arena;
}

std::map<std::string, ArenaBound> latebind::boundArenas(ModuleOp module) {
  std::map<std::string, ArenaBound> bounds;
  for (auto function : module.getOps<func::FuncOp>())
    if (function.isPublic())
      if (std::optional<ArenaBound> bound = boundArena(function))
        bounds[function.getName().str()] = *bound;
  return bounds;
}
