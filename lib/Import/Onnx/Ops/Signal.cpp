//===- Signal.cpp - Fourier transforms and their windows ------------------===//

#include "Conventions.h"
#include "OpTable.h"

#include "latebind/Dialect/Late/Builder/Fourier.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Signal.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

/// The last dim has a real part, and perhaps an imaginary one.
static Complex unpackComplex(Node &n, Tensor x) {
  std::optional<int64_t> parts = x.getStaticSize(-1);
  n.require(parts == 1 || parts == 2,
            "the last dim of the signal must be known to be 1 or 2");
  Tensor real = sliceAxis(x, -1, Slice::at(0));
  return {real, parts == 2 ? sliceAxis(x, -1, Slice::at(1))
                           : fill(Operand(0).buildLike(x), shapeOf(real))};
}

/// Returns `[..., bins, 2]`.
static Tensor transformForward(Complex z, int64_t length, bool isReal,
                               bool isOneSided) {
  z = isReal && isOneSided ? realFft(z.real, length) : fft(z, length);
  Tensor bins = stack({z.real, z.imag}, -1);
  return isOneSided && !isReal
             ? sliceAxis(bins, -2, Slice::range({}, length / 2 + 1))
             : bins;
}

static Tensor translateDft(Node &n) {
  Tensor x = n.getRanked(0, 2);
  int64_t axis =
      n.wrapAxis(n.has(2) ? n.getKnownInteger(2)
                          : n.getInt("axis", n.getOpset() < 20 ? 1 : -2),
                 x.getRank());
  bool isInverse = n.getFlag("inverse"), isOneSided = n.getFlag("onesided");
  std::optional<int64_t> size = x.getStaticSize(axis);
  if (!n.require(axis < x.getRank() - 1, "the axis cannot be the last") ||
      !n.require(n.has(1) || size, "the length must be known at compile time"))
    return x;
  int64_t length = n.has(1)                  ? n.getKnownInteger(1)
                   : isInverse && isOneSided ? 2 * (*size - 1)
                                             : *size;

  Complex z = unpackComplex(n, swapAxes(x, axis, -2));
  if (!isInverse)
    return swapAxes(
        transformForward(z, length, x.getStaticSize(-1) == 1, isOneSided), axis,
        -2);
  if (isOneSided)
    return swapAxes(expandDims(inverseRealFft(z, length), -1), axis, -2);
  z = inverseFft(z, length);
  return swapAxes(stack({z.real, z.imag}, -1), axis, -2);
}

static Tensor translateStft(Node &n) {
  Tensor x = n.getRanked(0, 2, 3);
  x = x.getRank() == 2 ? expandDims(x, -1) : x;
  std::optional<Tensor> window = n.find(2);
  std::optional<int64_t> length = n.has(3) ? n.getKnownInteger(3)
                                  : window ? window->getStaticSize(0)
                                           : x.getStaticSize(1);
  if (!n.require(length.has_value(),
                 "the length of a frame must be known at compile time"))
    return x;
  int64_t step = n.getKnownInteger(1);
  auto cut = [&](Tensor signal) {
    Tensor frames = frame(signal, *length, step);
    return window ? frames * *window : frames;
  };
  Complex z = unpackComplex(n, x);
  return transformForward({cut(z.real), cut(z.imag)}, *length,
                          x.getStaticSize(-1) == 1,
                          n.getFlag("onesided", true));
}

/// Sums cosines of rising frequency, with these weights.
static Tensor buildCosineWindow(Node &n, ArrayRef<double> weights) {
  Tensor size = n.getScalar(0);
  Type wide = n.getBuilder().getOpBuilder().getF64Type();
  Tensor period = convert(n.getFlag("periodic", true) ? size : size - 1, wide);
  Tensor angles =
      convert(range(0, size), wide) * (2 * llvm::numbers::pi) / period;
  Tensor sum = Operand(weights.front()).buildLike(angles);
  for (auto [multiple, weight] : llvm::drop_begin(llvm::enumerate(weights)))
    sum = sum + weight * cos(angles * multiple);
  return convert(sum, n.getType("output_datatype", getF32(n)));
}

static Tensor translateHammingWindow(Node &n) {
  if (n.getOpset() < 29)
    return buildCosineWindow(n, {25.0 / 46, -21.0 / 46});
  return buildCosineWindow(
      n, {n.getFloat("alpha", 0.54F), -n.getFloat("beta", 0.46F)});
}

void latebind::onnx::addSignalOps(OpTable &ops) {
  ops.add("BlackmanWindow",
          [](Node &n) { return buildCosineWindow(n, {0.42, -0.5, 0.08}); });
  ops.addFormula("DFT", translateDft);
  ops.add("HammingWindow", translateHammingWindow);
  ops.add("HannWindow",
          [](Node &n) { return buildCosineWindow(n, {0.5, -0.5}); });
  ops.addFormula("STFT", translateStft);
}
