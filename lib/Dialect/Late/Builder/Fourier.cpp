//===- Fourier.cpp - Fourier transforms -----------------------------------===//

#include "latebind/Dialect/Late/Builder/Fourier.h"

#include "Tables.h"

#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Size.h"
#include "latebind/Support/UnitRoot.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using late::FftOp;

using ComplexTable = std::vector<std::complex<double>>;

/// Up to this length, a product with a matrix is faster than butterflies.
static constexpr int64_t kShortLength = 16;
/// Up to this length, it is faster than Bluestein's transform.
static constexpr int64_t kMaxMatrixLength = 128;
/// A transform's tables grow with its length. Bluestein's is up to twice as
/// long as the next power of 2.
static constexpr int64_t kMaxTransformLength = FftOp::kMaxLength / 2;

//===----------------------------------------------------------------------===//
// Complex tensors
//===----------------------------------------------------------------------===//

static Complex mapParts(Complex z, function_ref<Tensor(Tensor)> function) {
  return {function(z.real), function(z.imag)};
}

/// An inverse transform is a forward one between swapped parts.
static Complex swapParts(Complex z) { return {z.imag, z.real}; }

static Complex multiplyByTable(Complex z, const ComplexTable &table) {
  int64_t size = table.size();
  Tensor real = tabulateLike(
      z.real, size, [&](int64_t, int64_t i) { return table[i].real(); });
  Tensor imag = tabulateLike(
      z.real, size, [&](int64_t, int64_t i) { return table[i].imag(); });
  return {z.real * real - z.imag * imag, z.real * imag + z.imag * real};
}

/// Cuts the last axis to `length`, or pads it with zeros.
static Tensor fitLength(Tensor x, int64_t length) {
  if (x.getStaticSize(-1) == length)
    return x;
  x = padEnd(x, -1, (length - Size::of(x, -1)).atLeast(0));
  return crop(x, x.getRank() - 1, Size(0), Size(length));
}

static Complex fitLength(Complex z, int64_t length) {
  return mapParts(z, [&](Tensor x) { return fitLength(x, length); });
}

namespace {

/// Goes from a tensor to a matrix with a row for each signal, and back.
class SignalRows {
public:
  explicit SignalRows(Tensor x) : batch(Size::allOf(x)) {
    if (!batch.empty())
      batch.pop_back();
  }

  Tensor flatten(Tensor x, int64_t length) const {
    return reshape(fitLength(x, length), {productOf(batch), length});
  }
  Complex flatten(Complex z, int64_t length) const {
    return {flatten(z.real, length), flatten(z.imag, length)};
  }
  Tensor restore(Tensor x) const {
    return reshape(x, join({batch, Size::of(x, 1)}));
  }
  Complex restore(Complex z) const {
    return {restore(z.real), restore(z.imag)};
  }

private:
  SizeList batch;
};

} // namespace

//===----------------------------------------------------------------------===//
// Transforms of the rows of a matrix
//===----------------------------------------------------------------------===//

/// Transforms a table whose size is a power of 2.
static ComplexTable transformTable(const ComplexTable &table) {
  size_t half = table.size() / 2;
  if (half == 0)
    return table;
  ComplexTable parts[2], result(table.size());
  for (auto [place, value] : llvm::enumerate(table))
    parts[place % 2].push_back(value);
  ComplexTable even = transformTable(parts[0]), odd = transformTable(parts[1]);
  for (size_t bin : llvm::seq(half)) {
    auto turned = odd[bin] * std::polar(1.0, -llvm::numbers::pi * bin / half);
    result[bin] = even[bin] + turned;
    result[bin + half] = even[bin] - turned;
  }
  return result;
}

static bool hasButterflies(int64_t length, bool isReal) {
  return length > kShortLength && FftOp::takesLength(length, isReal);
}

/// Takes real numbers, or the two parts of complex ones.
static Complex transformByButterflies(ArrayRef<Tensor> parts, int64_t length) {
  Tensor both = parts.front().getBuilder().create<FftOp>(
      parts.front().getElementType(), parts, length);
  return {slice(both, Slice::at(0)), slice(both, Slice::at(1))};
}

/// Returns what one part of input `place` adds to one part of `bin`.
static double getWeight(int64_t length, int64_t place, bool fromImag,
                        int64_t bin, bool toImag) {
  std::complex<double> root = getUnitRoot(length, place * bin);
  if (fromImag)
    return toImag ? root.real() : -root.imag();
  return toImag ? root.imag() : root.real();
}

/// Takes the same `parts`, and gives the first `bins`.
static Complex transformByMatrix(ArrayRef<Tensor> parts, int64_t length,
                                 int64_t bins) {
  Tensor x = parts.size() == 1 ? parts.front() : concat(parts, 1);
  auto buildPart = [&](bool isImag) {
    auto formula = [&](int64_t from, int64_t bin) {
      return getWeight(length, from, from >= length, bin, isImag);
    };
    int64_t inputs = parts.size() * length;
    return matmul(x, tabulateLike(x, {inputs, bins}, formula));
  };
  return {buildPart(false), buildPart(true)};
}

/// Bluestein's transform of any length, as a convolution whose length is a
/// power of 2.
static Complex transformByChirp(Complex z, int64_t length) {
  int64_t size = llvm::NextPowerOf2(2 * length - 2);
  ComplexTable chirp, kernel(size);
  for (int64_t i : llvm::seq(length)) {
    double turns = i * i % (2 * length);
    chirp.push_back(std::polar(1.0, -llvm::numbers::pi * turns / length));
    kernel[i] = kernel[(size - i) % size] =
        std::conj(chirp.back()) / static_cast<double>(size);
  }
  z = fitLength(multiplyByTable(z, chirp), size);
  z = multiplyByTable(transformByButterflies({z.real, z.imag}, size),
                      transformTable(kernel));
  z = swapParts(transformByButterflies({z.imag, z.real}, size));
  return multiplyByTable(fitLength(z, length), chirp);
}

static Complex transformRows(Complex z, int64_t length) {
  if (hasButterflies(length, /*isReal=*/false))
    return transformByButterflies({z.real, z.imag}, length);
  if (length <= kMaxMatrixLength)
    return transformByMatrix({z.real, z.imag}, length, length);
  return transformByChirp(z, length);
}

//===----------------------------------------------------------------------===//
// Transforms of the last axis
//===----------------------------------------------------------------------===//

/// In the spectrum of real numbers, a bin with a mirror image counts twice.
static int countImages(int64_t length, int64_t bin) {
  return 2 * bin % length == 0 ? 1 : 2;
}

static Complex transformForward(Complex z, int64_t length) {
  SignalRows rows(z.real);
  return rows.restore(transformRows(rows.flatten(z, length), length));
}

static Complex transformBackward(Complex z, int64_t length) {
  z = swapParts(transformForward(swapParts(z), length));
  return mapParts(z, [&](Tensor x) { return x / length; });
}

static Complex transformRealForward(Tensor x, int64_t length) {
  SignalRows rows(x);
  int64_t bins = length / 2 + 1;
  x = rows.flatten(x, length);
  if (hasButterflies(length, /*isReal=*/true))
    return rows.restore(transformByButterflies(x, length));
  if (length <= kMaxMatrixLength)
    return rows.restore(transformByMatrix(x, length, bins));
  Tensor zeros = fill(Operand(0).buildLike(x), shapeOf(x));
  Complex z = fitLength(transformRows({x, zeros}, length), bins);
  // A bin with no mirror image is real, however the sums are rounded. Adding 0
  // makes the zero positive, which its angle depends on.
  Tensor isComplex = tabulateLike(x, bins, [&](int64_t, int64_t bin) {
    return countImages(length, bin) - 1;
  });
  return rows.restore({z.real, z.imag * isComplex + 0});
}

static Tensor transformRealBackward(Complex z, int64_t length) {
  SignalRows rows(z.real);
  int64_t bins = length / 2 + 1;
  z = rows.flatten(z, bins);
  Tensors parts = {z.real, z.imag};
  if (hasButterflies(length, /*isReal=*/true))
    return rows.restore(z.real.getBuilder().create<FftOp>(
        z.real.getElementType(), ArrayRef(parts), length, /*toReal=*/true));
  if (length <= kMaxMatrixLength) {
    auto formula = [&](int64_t from, int64_t place) {
      int64_t bin = from % bins;
      return getWeight(length, place, /*fromImag=*/false, bin, from >= bins) *
             countImages(length, bin) / length;
    };
    return rows.restore(matmul(
        concat(parts, 1), tabulateLike(z.real, {2 * bins, length}, formula)));
  }
  Tensor images = tabulateLike(z.real, bins, [&](int64_t, int64_t bin) {
    return countImages(length, bin);
  });
  z = mapParts(z, [&](Tensor x) { return x * images; });
  return rows.restore(transformBackward(z, length).real);
}

//===----------------------------------------------------------------------===//
// Transforms of several axes
//===----------------------------------------------------------------------===//

static bool checkTransform(Tensor x, ArrayRef<int64_t> lengths) {
  GraphBuilder &b = x.getBuilder();
  if (!isa<FloatType>(x.getElementType()))
    b.fail(BuildError::Kind::ElementType, "a Fourier transform takes floats",
           x);
  if (lengths.empty() || x.getRank() < static_cast<int64_t>(lengths.size()))
    b.fail(BuildError::Kind::Shape,
           "cannot transform " + Twine(lengths.size()) +
               " dims of a tensor of rank " + Twine(x.getRank()),
           x);
  for (int64_t length : lengths)
    if (length < 1 || length > kMaxTransformLength)
      b.fail(BuildError::Kind::Shape,
             "the length of a transform is " + Twine(length) +
                 (length < 1 ? "; it must be positive"
                             : "; the limit is 4,194,304"));
  return !b.hasError();
}

/// Applies `step` along an axis for each of `lengths`. The last `skipped` axes
/// come after those.
static Complex transformAxes(function_ref<Complex(Complex, int64_t)> step,
                             Complex z, ArrayRef<int64_t> lengths,
                             int64_t skipped) {
  int64_t rank = z.real.getRank(), axis = rank - skipped - lengths.size();
  for (int64_t length : lengths) {
    if (z.real.getBuilder().hasError())
      break;
    SmallVector<int64_t> order = llvm::to_vector(llvm::seq(rank));
    std::swap(order[axis++], order.back());
    auto swapAxes = [&](Tensor x) {
      return axis == rank ? x : transpose(x, order);
    };
    z = mapParts(step(mapParts(z, swapAxes), length), swapAxes);
  }
  return z;
}

static Complex getFailure(Tensor x) {
  Tensor none = x.getBuilder().wrap(Value());
  return {none, none};
}

Complex graph::fft(Complex z, ArrayRef<int64_t> lengths) {
  if (!checkTransform(z.real, lengths))
    return getFailure(z.real);
  return transformAxes(transformForward, z, lengths, 0);
}

Complex graph::inverseFft(Complex z, ArrayRef<int64_t> lengths) {
  if (!checkTransform(z.real, lengths))
    return getFailure(z.real);
  return transformAxes(transformBackward, z, lengths, 0);
}

Complex graph::realFft(Tensor x, ArrayRef<int64_t> lengths) {
  if (!checkTransform(x, lengths))
    return getFailure(x);
  Complex z = transformRealForward(x, lengths.back());
  return transformAxes(transformForward, z, lengths.drop_back(), 1);
}

Tensor graph::inverseRealFft(Complex z, ArrayRef<int64_t> lengths) {
  if (!checkTransform(z.real, lengths))
    return getFailure(z.real).real;
  z = transformAxes(transformBackward, z, lengths.drop_back(), 1);
  return transformRealBackward(z, lengths.back());
}
