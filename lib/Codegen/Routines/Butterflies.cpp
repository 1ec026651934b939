//===- Butterflies.cpp - Complex arithmetic in registers ------------------===//

#include "Butterflies.h"

#include "../Vector/Shuffles.h"
#include "latebind/Support/UnitRoot.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace latebind;

static Value createFloatLike(const ComplexLanes &z, double value) {
  KernelBuilder &b = *z.builder;
  auto type = cast<VectorType>(z.real.getType());
  return arith::ConstantOp::create(
      b, DenseElementsAttr::get(type,
                                b.getFloatAttr(type.getElementType(), value)));
}

template <typename Op>
static ComplexLanes combineParts(const ComplexLanes &x, const ComplexLanes &y) {
  return {x.builder, Op::create(*x.builder, x.real, y.real),
          Op::create(*x.builder, x.imag, y.imag)};
}

ComplexLanes ComplexLanes::operator+(const ComplexLanes &other) const {
  return combineParts<arith::AddFOp>(*this, other);
}

ComplexLanes ComplexLanes::operator-(const ComplexLanes &other) const {
  return combineParts<arith::SubFOp>(*this, other);
}

ComplexLanes ComplexLanes::operator*(const ComplexLanes &other) const {
  KernelBuilder &b = *builder;
  Value both = arith::MulFOp::create(b, imag, other.imag);
  Value crossed = arith::MulFOp::create(b, imag, other.real);
  return {builder,
          b.multiplyAdd(real, other.real, arith::NegFOp::create(b, both)),
          b.multiplyAdd(real, other.imag, crossed)};
}

ComplexLanes ComplexLanes::operator*(double factor) const {
  Value scale = createFloatLike(*this, factor);
  return combineParts<arith::MulFOp>(*this, {builder, scale, scale});
}

ComplexLanes ComplexLanes::conjugate() const {
  return {builder, real, arith::NegFOp::create(*builder, imag)};
}

ComplexLanes ComplexLanes::reverseLanes() const {
  int64_t lanes = getLaneCount(real);
  auto mirror = [&](int64_t lane) { return lanes - 1 - lane; };
  return {builder, pickLanes(*builder, real, lanes, mirror),
          pickLanes(*builder, imag, lanes, mirror)};
}

/// Multiplies by `getUnitRoot(length, turns)`, for less than half a turn.
static ComplexLanes turn(const ComplexLanes &z, int64_t length, int64_t turns) {
  if (turns == 0)
    return z;
  if (4 * turns == length)
    return ComplexLanes{z.builder, z.imag, z.real}.conjugate();
  std::complex<double> root = getUnitRoot(length, turns);
  return z * ComplexLanes{z.builder, createFloatLike(z, root.real()),
                          createFloatLike(z, root.imag())};
}

static ComplexLanes addScaled(const ComplexLanes &sum, const ComplexLanes &z,
                              double factor) {
  KernelBuilder &b = *z.builder;
  Value scale = createFloatLike(z, factor);
  return {&b, b.multiplyAdd(z.real, scale, sum.real),
          b.multiplyAdd(z.imag, scale, sum.imag)};
}

/// Inputs `k` and `-k` have conjugate weights, and so have bins `j` and `-j`.
static SmallVector<ComplexLanes> emitOddButterfly(ArrayRef<ComplexLanes> x) {
  int64_t length = x.size();
  auto pairs = llvm::seq<int64_t>(1, length / 2 + 1);
  SmallVector<ComplexLanes> bins(length, x[0]), sums, differences;
  for (int64_t k : pairs) {
    sums.push_back(x[k] + x[length - k]);
    differences.push_back(x[k] - x[length - k]);
    bins[0] = bins[0] + sums.back();
  }
  for (int64_t j : pairs) {
    ComplexLanes cosines = x[0], sines;
    for (auto [k, sum, difference] : llvm::zip(pairs, sums, differences)) {
      std::complex<double> root = getUnitRoot(length, j * k);
      cosines = addScaled(cosines, sum, root.real());
      sines = k == 1 ? difference * -root.imag()
                     : addScaled(sines, difference, -root.imag());
    }
    ComplexLanes turned = turn(sines, 4, 1);
    bins[j] = cosines + turned;
    bins[length - j] = cosines - turned;
  }
  return bins;
}

SmallVector<ComplexLanes> latebind::emitButterfly(ArrayRef<ComplexLanes> x) {
  if (x.size() % 2 != 0)
    return emitOddButterfly(x);
  int64_t half = x.size() / 2;
  SmallVector<ComplexLanes> sums, differences, bins;
  for (int64_t k : llvm::seq(half)) {
    sums.push_back(x[k] + x[k + half]);
    differences.push_back(turn(x[k] - x[k + half], x.size(), k));
  }
  sums = emitButterfly(sums);
  for (auto [even, odd] : llvm::zip(sums, emitButterfly(differences)))
    bins.append({even, odd});
  return bins;
}

void latebind::transposeSquare(MutableArrayRef<ComplexLanes> square) {
  for (Value ComplexLanes::*part : {&ComplexLanes::real, &ComplexLanes::imag}) {
    SmallVector<Value> rows = llvm::map_to_vector(
        square, [&](const ComplexLanes &z) { return z.*part; });
    transposeSquare(*square.front().builder, rows);
    for (auto [z, row] : llvm::zip(square, rows))
      z.*part = row;
  }
}
