//===- Signal.cpp - Frames, windows and cosine transforms -----------------===//

#include "latebind/Dialect/Late/Builder/Signal.h"

#include "Tables.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/Size.h"
#include "latebind/Dialect/Late/Builder/Windows.h"

#include <numeric>

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

/// Fewer elements than this are gathered as quickly one by one.
static constexpr int64_t kLeastRun = 8;

/// Whether each of the named `numbers` is known and positive, and nothing else
/// has failed.
static bool checkPositive(
    GraphBuilder &b,
    std::initializer_list<std::pair<StringRef, std::optional<int64_t>>>
        numbers) {
  for (auto [name, number] : numbers)
    if (!number)
      b.fail(BuildError::Kind::Shape, name + " must be known while building");
    else if (*number < 1)
      b.fail(BuildError::Kind::Shape,
             name + " must be positive, not " + Twine(*number));
  return !b.hasError();
}

static Size countStrides(const Size &size, int64_t step) {
  return (size - 1) / step + 1;
}

Tensor graph::frame(Tensor x, int64_t length, int64_t step, int64_t axis,
                    std::optional<Tensor> padValue) {
  GraphBuilder &b = x.getBuilder();
  if (!checkPositive(b,
                     {{"the length of a frame", length}, {"the step", step}}))
    return b.wrap(Value());
  if (padValue) {
    Size size = Size::of(x, axis);
    Size needed = length + step * (countStrides(size, step) - 1);
    x = padEnd(x, axis, (needed - size).atLeast(0), *padValue);
  }
  int64_t run = std::gcd(length, step);
  std::optional<int64_t> place =
      run >= kLeastRun && x.hasRank() ? resolveAxis(x, axis) : std::nullopt;
  if (!place)
    return takeWindows(x, axis, length, step);

  // Frames are made of whole runs, which need only one index each.
  SizeList shape = Size::allOf(x);
  ArrayRef<Size> before = ArrayRef(shape).take_front(*place),
                 after = ArrayRef(shape).drop_front(*place + 1);
  Size runs = shape[*place] / run;
  x = reshape(crop(x, *place, Size(0), runs * run),
              join({before, runs, Size(run), after}));
  x = takeWindows(x, *place, length / run, step / run);
  return reshape(x, join({before, Size::of(x, *place), Size(length), after}));
}

Tensor graph::overlapAndAdd(Tensor frames, int64_t step) {
  GraphBuilder &b = frames.getBuilder();
  Size count = Size::of(frames, -2);
  SizeList batch = Size::allOf(frames);
  std::optional<int64_t> length = frames.getStaticSize(-1);
  if (!checkPositive(b,
                     {{"the length of a frame", length}, {"the step", step}}))
    return b.wrap(Value());
  batch.pop_back_n(2);
  Size signals = productOf(batch), parts = countStrides(*length, step);

  // Each frame is cut into steps, and a step's row is moved along by its place
  // in the frame.
  Tensor x = padEnd(frames, -1, parts * step - *length);
  x = reshape(x, {signals, count, parts, step});
  x = padEnd(transpose(x, SmallVector<int64_t>{0, 2, 1, 3}), 2, parts);
  x = reshape(x, {signals, parts * (count + parts) * step});
  Size width = (count + parts - 1) * step, size = (count - 1) * step + *length;
  x = sliceAxis(x, 1, Slice::range({}, parts * width));
  x = reduce(Reduction::Sum, reshape(x, {signals, parts, width}),
             SmallVector<int64_t>{1});
  return reshape(sliceAxis(x, 1, Slice::range({}, size)), join({batch, size}));
}

Tensor graph::raisedCosine(GraphBuilder &builder, Type elementType,
                           int64_t length, int64_t period, double level) {
  if (!checkPositive(builder, {{"the length of a window", length},
                               {"the period", period}}))
    return builder.wrap(Value());
  return tabulate(builder, elementType, length, [&](int64_t, int64_t i) {
    return level - (1 - level) * std::cos(2 * llvm::numbers::pi * i / period);
  });
}

Tensor graph::invertWindow(Tensor window, int64_t step) {
  GraphBuilder &b = window.getBuilder();
  if (!checkPositive(b, {{"the step", step}}))
    return b.wrap(Value());
  Size length = Size::of(window, 0), overlaps = countStrides(length, step);
  Tensor squares = padEnd(window * window, 0, overlaps * step - length);
  Tensor sums = sumAlong(reshape(squares, {overlaps, step}), 0);
  Tensor repeated = reshape(broadcastTo(sums, {overlaps, step}), {-1});
  return window / crop(repeated, 0, Size(0), length);
}

Tensor graph::melWeights(GraphBuilder &builder, Type elementType, int64_t bands,
                         int64_t bins, double sampleRate, double lowest,
                         double highest) {
  bool areRising = 0 <= lowest && lowest < highest && highest <= sampleRate / 2;
  if (!areRising)
    builder.fail(BuildError::Kind::Argument,
                 "the edges must rise from 0 to at most half the sample rate");
  if (!checkPositive(builder, {{"the number of bands", bands},
                               {"the number of bins", bins}}))
    return builder.wrap(Value());
  auto toMel = [](double hertz) { return 1127 * std::log1p(hertz / 700); };
  double width = (toMel(highest) - toMel(lowest)) / (bands + 1.0);
  auto formula = [&](int64_t bin, int64_t band) {
    if (bin == 0)
      return 0.0;
    double mel = toMel(sampleRate / 2 / (bins - 1) * bin);
    double peak = toMel(lowest) + (band + 1) * width;
    return std::max(1 - std::abs(mel - peak) / width, 0.0);
  };
  return tabulate(builder, elementType, {bins, bands}, formula);
}

/// Returns what input `n` adds to output `k`.
static double getCosineWeight(int64_t type, int64_t length, bool isOrthonormal,
                              int64_t n, int64_t k) {
  using llvm::numbers::pi;
  if (type == 1)
    return std::cos(pi * n * k / (length - 1)) * (n % (length - 1) ? 2 : 1);
  if (type == 3)
    return getCosineWeight(2, length, isOrthonormal, k, n) *
           (n == 0 && !isOrthonormal ? 0.5 : 1);
  double weight =
      2 * std::cos(pi * (n + 0.5) * (k + (type == 4 ? 0.5 : 0)) / length);
  if (!isOrthonormal)
    return weight;
  return weight / std::sqrt((k == 0 && type == 2 ? 4 : 2) * length);
}

Tensor graph::dct(Tensor x, int64_t type, int64_t length, bool isOrthonormal) {
  GraphBuilder &b = x.getBuilder();
  if (type < 1 || type > 4)
    b.fail(BuildError::Kind::Argument, "the type must be 1, 2, 3 or 4");
  if (type == 1 && (isOrthonormal || length < 2))
    b.fail(BuildError::Kind::Argument,
           "a transform of type 1 takes no norm, and at least two elements");
  if (!isa<FloatType>(x.getElementType()))
    b.fail(BuildError::Kind::ElementType, "a cosine transform takes floats", x);
  std::optional<int64_t> size = x.getStaticSize(-1);
  if (!checkPositive(b, {{"the length of the input", size},
                         {"the length of the transform", length}}))
    return b.wrap(Value());
  Tensor matrix = tabulateLike(
      x, {std::min(*size, length), length}, [&](int64_t n, int64_t k) {
        return getCosineWeight(type, length, isOrthonormal, n, k);
      });
  // The new axis lets a vector be multiplied too.
  x = slice(x, {Slice::newAxis(), Slice::ellipsis(), Slice::range({}, length)});
  return slice(matmul(x, matrix), Slice::at(0));
}
