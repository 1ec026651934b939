//===- Windows.cpp - Convolutions and pools -------------------------------===//

#include "Conventions.h"
#include "OpTable.h"

#include "latebind/Dialect/Late/Builder/Activations.h"
#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Indexing.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Statistics.h"
#include "latebind/Dialect/Late/Builder/Windows.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

namespace {

enum class AutoPad : uint8_t { NotSet, Valid, SameUpper, SameLower };

/// The attributes of an op that moves a window over `[batch, channels, ...]`.
struct WindowAttributes {
  WindowAttributes(Node &n, Integers sizes);

  int64_t getReach(size_t axis) const {
    return (sizes[axis] - 1) * dilations[axis] + 1;
  }
  /// Returns the amounts before and after one dim of space, given their sum.
  SizeList sharePadding(const Size &total) const;
  /// Returns two amounts for each dim of space of `x`, whose channels are last.
  SizeList getPadding(Tensor x) const;

  Integers sizes, strides, dilations, pads;
  AutoPad autoPad;
};

} // namespace

WindowAttributes::WindowAttributes(Node &n, Integers windowSizes)
    : sizes(std::move(windowSizes)),
      strides(n.getInts("strides", sizes.size(), 1)),
      dilations(n.getInts("dilations", sizes.size(), 1)),
      pads(n.getInts("pads", 2 * sizes.size(), 0)),
      autoPad(
          n.choose<AutoPad>("auto_pad", {{"NOTSET", AutoPad::NotSet},
                                         {"", AutoPad::NotSet},
                                         {"VALID", AutoPad::Valid},
                                         {"SAME_UPPER", AutoPad::SameUpper},
                                         {"SAME_LOWER", AutoPad::SameLower}})) {
  for (int64_t &number : llvm::concat<int64_t>(sizes, strides, dilations))
    if (!n.require(number > 0 && llvm::isInt<31>(number),
                   "a window's sizes, strides and dilations must be positive"))
      number = 1;
  n.require(llvm::all_of(pads, [](int64_t amount) { return amount >= 0; }),
            "pads cannot be negative");
}

SizeList WindowAttributes::sharePadding(const Size &total) const {
  Size less = total / 2, more = total - less;
  return autoPad == AutoPad::SameUpper ? SizeList{less, more}
                                       : SizeList{more, less};
}

SizeList WindowAttributes::getPadding(Tensor x) const {
  SizeList amounts;
  for (auto [axis, stride] : llvm::enumerate(strides)) {
    if (autoPad == AutoPad::NotSet) {
      amounts.append({pads[axis], pads[axis + sizes.size()]});
    } else if (autoPad == AutoPad::Valid) {
      amounts.append(2, 0);
    } else {
      Size length = Size::of(x, static_cast<int64_t>(axis) + 1);
      Size lastStart = (length + (stride - 1)) / stride * stride - stride;
      amounts.append(sharePadding(
          stride == 1 ? getReach(axis) - 1
                      : (lastStart + getReach(axis) - length).atLeast(0)));
    }
  }
  return amounts;
}

static std::optional<Integers> getStaticAmounts(ArrayRef<Size> amounts) {
  Integers numbers;
  for (const Size &amount : amounts) {
    if (!amount.getStatic())
      return std::nullopt;
    numbers.push_back(*amount.getStatic());
  }
  return numbers;
}

static Tensor padSpace(Tensor x, ArrayRef<Size> amounts, Operand value = 0) {
  SizeList none(2, 0);
  return padBy(x, join({none, amounts, none}), value);
}

//===----------------------------------------------------------------------===//
// Convolutions
//===----------------------------------------------------------------------===//

static WindowAttributes readFilterWindow(Node &n, Tensor filter) {
  Integers sizes;
  for (int64_t axis : getAxesFrom(filter, 2)) {
    n.require(filter.getStaticSize(axis).has_value(),
              "the size of the window must be known at compile time");
    sizes.push_back(filter.getStaticSize(axis).value_or(1));
  }
  n.require(n.findInts("kernel_shape").value_or(sizes) == sizes,
            "kernel_shape is not the shape of the weights");
  return {n, sizes};
}

/// Goes from `[first, second, window...]` to `[window..., second, first]`.
static Tensor toWindowFirst(Tensor filter) {
  Integers order = getAxesFrom(filter, 2);
  order.append({1, 0});
  return transpose(filter, order);
}

static Tensor finishConv(Node &n, Tensor sums) {
  return toChannelsFirst(n.has(2) ? sums + n.getRanked(2, 1, 1) : sums);
}

static Tensor translateConv(Node &n) {
  Tensor filter = n.getRanked(1, 3);
  Tensor x = toChannelsLast(n.getRanked(0, filter.getRank(), filter.getRank()));
  WindowAttributes window = readFilterWindow(n, filter);
  WindowOptions options{window.strides,
                        window.dilations,
                        {},
                        window.autoPad == AutoPad::SameUpper};
  if (!options.isSame) {
    SizeList amounts = window.getPadding(x);
    options.padding = getStaticAmounts(amounts).value_or(Integers());
    x = options.padding.empty() ? padSpace(x, amounts) : x;
  }
  if (llvm::all_of(options.padding, [](int64_t amount) { return amount == 0; }))
    options.padding.clear();
  return finishConv(
      n, conv(x, toWindowFirst(filter), options, n.getPositiveInt("group", 1)));
}

static Tensor translateConvTranspose(Node &n) {
  Tensor filter = n.getRanked(1, 3);
  Tensor x = toChannelsLast(n.getRanked(0, filter.getRank(), filter.getRank()));
  WindowAttributes window = readFilterWindow(n, filter);
  size_t count = window.sizes.size();
  Integers extra = n.getInts("output_padding", count, 0);
  std::optional<Integers> wanted = n.findInts("output_shape");
  if (!n.require(!wanted || (wanted->size() >= count &&
                             llvm::all_of(*wanted, llvm::isInt<31>)),
                 "output_shape needs a size for each dim of space"))
    return x;

  // What is cut from each end of all that the windows reach.
  SizeList crops;
  for (auto [axis, stride] : llvm::enumerate(window.strides)) {
    Size beyond = window.getReach(axis) + extra[axis] - stride;
    if (wanted)
      beyond = beyond + Size::of(x, static_cast<int64_t>(axis) + 1) * stride -
               ArrayRef(*wanted).take_back(count)[axis];
    SizeList ends = {window.pads[axis], window.pads[axis + count]};
    if (wanted || window.autoPad == AutoPad::SameUpper ||
        window.autoPad == AutoPad::SameLower) {
      ends = window.sharePadding(beyond.atLeast(0));
      ends[1] = wanted ? beyond - ends[0] : ends[1];
    }
    crops.append({ends[0], ends[1] - extra[axis]});
  }
  return finishConv(
      n, croppedConvTranspose(x, toWindowFirst(filter), crops,
                              {window.strides, window.dilations, {}, false},
                              n.getPositiveInt("group", 1)));
}

static Data translateCausalConv(Node &n) {
  Tensor x = toChannelsLast(n.getRanked(0, 3, 3)),
         filter = n.getRanked(1, 3, 3);
  int64_t dilation = n.getPositiveInt("dilation", 1);
  Size history = (Size::of(filter, 2) - 1) * dilation;
  Tensor whole = n.has(3) ? concat({toChannelsLast(n[3]), x}, 1)
                          : padSpace(x, {history, 0});
  Tensor y = finishConv(n, depthwiseConv(whole, permute(filter, {2, 0, 1}),
                                         {{}, {dilation}, {}, false}));
  bool isGated = n.choose<bool>(
      "activation", {{"none", false}, {"silu", true}, {"swish", true}});
  return {isGated ? silu(y) : y,
          toChannelsFirst(crop(whole, 1, Size::of(x, 1), history))};
}

//===----------------------------------------------------------------------===//
// Pools
//===----------------------------------------------------------------------===//

namespace {

class Pooler {
public:
  explicit Pooler(Node &n);

  Tensor takeMaxima();
  Tensor findMaxima(bool isColumnMajor);
  Tensor takeMeans(bool countsPadding);
  Tensor takeNorms(double order);

private:
  /// Pools an input that is padded already.
  Tensor poolWhole(Reduction kind, Tensor padded);
  Tensor poolIgnoringPadding(Reduction kind);
  Operand getLowest() const;

  Tensor x;
  WindowAttributes window;
  /// As the op states it, and with what `ceil_mode` adds.
  SizeList stated, padding;
};

} // namespace

Pooler::Pooler(Node &n)
    : x(n[0]), window(n, n.findInts("kernel_shape").value_or(Integers())) {
  auto rank = static_cast<int64_t>(window.sizes.size()) + 2;
  n.require(rank > 2, "attribute 'kernel_shape' is missing");
  x = toChannelsLast(n.getRanked(0, rank, rank));
  padding = stated = window.getPadding(x);
  if (!n.getFlag("ceil_mode") || window.autoPad != AutoPad::NotSet)
    return;
  // The last window may hang over the end, but may not start past it.
  for (auto [axis, stride] : llvm::enumerate(window.strides)) {
    int64_t after = *stated[2 * axis + 1].getStatic();
    padding[2 * axis + 1] =
        std::min(after + stride - 1, window.getReach(axis) - 1);
  }
}

Operand Pooler::getLowest() const {
  Type type = x.getElementType();
  if (type.isFloat())
    return -kInfinity;
  return type.isUnsignedInteger() ? 0
                                  : llvm::minIntN(type.getIntOrFloatBitWidth());
}

Tensor Pooler::poolWhole(Reduction kind, Tensor padded) {
  return pool(kind, padded, window.sizes,
              {window.strides, window.dilations, {}, false});
}

/// Returns a false tensor, with no error, if `late.pool` cannot pad like this.
Tensor Pooler::poolIgnoringPadding(Reduction kind) {
  std::optional<Integers> amounts = getStaticAmounts(padding);
  bool isSame = window.autoPad == AutoPad::SameUpper;
  if ((!amounts && !isSame) || llvm::product_of(window.dilations) != 1)
    return x.getBuilder().wrap(Value());
  return pool(kind, x, window.sizes,
              {window.strides, {}, isSame ? Integers() : *amounts, isSame});
}

Tensor Pooler::takeMaxima() {
  Tensor maxima = poolIgnoringPadding(Reduction::Max);
  return toChannelsFirst(
      maxima ? maxima
             : poolWhole(Reduction::Max, padSpace(x, padding, getLowest())));
}

Tensor Pooler::findMaxima(bool isColumnMajor) {
  Tensor given = toChannelsFirst(x);
  Integers order = getAxesFrom(given, 0);
  if (isColumnMajor && order.size() > 2)
    std::reverse(order.begin() + 2, order.end());
  Tensor numbers =
      range(0, productOf(Size::allOf(x)).toScalar(x.getBuilder(), 64));
  numbers = permute(reshape(numbers, shapeOf(permute(given, order))), order);
  auto getWindows = [&](Tensor image, Operand outside) {
    Tensor patches =
        extractPatches(padSpace(image, padding, outside), window.sizes,
                       {window.strides, window.dilations, {}, false});
    SizeList shape = Size::allOf(patches);
    shape.truncate(std::max<size_t>(shape.size(), 1) - 1);
    return swapAxes(
        reshape(patches, join({shape,
                               productOf(SizeList(window.sizes.begin(),
                                                  window.sizes.end())),
                               Size::of(x, -1)})),
        -2, -1);
  };
  Tensor best =
      argmax(getWindows(x, getLowest()), -1, numbers.getElementType());
  return toChannelsFirst(
      gatherLast(getWindows(toChannelsLast(numbers), -1), best));
}

Tensor Pooler::takeMeans(bool countsPadding) {
  bool countsZeros =
      countsPadding && llvm::any_of(stated, [](const Size &amount) {
        return amount.getStatic() != 0;
      });
  if (Tensor means = countsZeros ? x.getBuilder().wrap(Value())
                                 : poolIgnoringPadding(Reduction::Mean))
    return toChannelsFirst(means);
  SizeList shape = Size::allOf(x), beyond = padding;
  if (x.getBuilder().hasError())
    return x;
  shape.front() = shape.back() = 1;
  Tensor counted = graph::fill(Operand(1).buildLike(x), shape);
  if (countsPadding) {
    for (auto [amount, own] : llvm::zip_equal(beyond, stated))
      amount = (amount - own).atLeast(0);
    SizeList within = padding;
    for (auto [amount, rest] : llvm::zip_equal(within, beyond))
      amount = amount - rest;
    counted = padSpace(counted, within, 1);
  }
  return toChannelsFirst(poolWhole(Reduction::Mean, padSpace(x, padding)) /
                         poolWhole(Reduction::Mean, padSpace(counted, beyond)));
}

Tensor Pooler::takeNorms(double order) {
  Tensor means =
      poolWhole(Reduction::Mean, padSpace(graph::pow(abs(x), order), padding));
  return toChannelsFirst(graph::pow(
      means * productOf(SizeList(window.sizes.begin(), window.sizes.end()))
                  .getStatic()
                  .value_or(1),
      1 / order));
}

static Tensor translateAveragePool(Node &n) {
  bool countsPadding = n.getFlag("count_include_pad");
  bool isDilated = llvm::any_of(n.findInts("dilations").value_or(Integers()),
                                [](int64_t step) { return step != 1; });
  n.require(!(countsPadding && isDilated && n.getFlag("ceil_mode")),
            "dilations, ceil_mode and count_include_pad cannot be combined, "
            "since ONNX and ONNX Runtime then divide by different counts");
  return Pooler(n).takeMeans(countsPadding);
}

static Data translateMaxPool(Node &n) {
  Pooler pooler(n);
  bool isColumnMajor = n.getFlag("storage_order");
  return n.wants(1)
             ? Data{pooler.takeMaxima(), pooler.findMaxima(isColumnMajor)}
             : pooler.takeMaxima();
}

static Tensor translateMaxUnpool(Node &n) {
  Tensor x = n.getRanked(0, 3);
  WindowAttributes window(
      n, n.getInts("kernel_shape", getAxesFrom(x, 2).size(), 0));
  SizeList shape = Size::allOf(x);
  for (auto [axis, stride] : llvm::enumerate(window.strides))
    shape[axis + 2] = (shape[axis + 2] - 1) * stride +
                      (window.sizes[axis] - window.pads[axis] -
                       window.pads[axis + window.sizes.size()]);
  if (n.has(2))
    shape = getSizes(n, 2);
  return reshape(
      scatterRows(zeros(n.getBuilder(), x.getElementType(), {productOf(shape)}),
                  n[1], x),
      shape);
}

/// Adds each element of a patch to the place that it would be extracted from.
static Tensor translateCol2Im(Node &n) {
  WindowAttributes window(n, n.getKnownIntegers(2));
  SizeList space = getSizes(n, 1);
  if (!n.require(space.size() == window.sizes.size(),
                 "the image and the block differ in rank"))
    return n[0];
  Tensor x = n.getRanked(0, 3, 3);
  Size area = productOf(space),
       block = productOf(SizeList(window.sizes.begin(), window.sizes.end()));
  // Place 0 takes what falls on the padding.
  Tensor places = reshape(range(1, (area + 1).toScalar(n.getBuilder(), 32)),
                          join({Size(1), space, Size(1)}));
  places =
      extractPatches(padSpace(places, window.getPadding(places)), window.sizes,
                     {window.strides, window.dilations, {}, false});
  SizeList planes = {Size::of(x, 0), Size::of(x, 1) / block};
  Tensor terms = permute(reshape(x, {productOf(planes), block, Size::of(x, 2)}),
                         {2, 1, 0});
  Tensor sums = scatterRows(
      zeros(n.getBuilder(), x.getElementType(), {area + 1, productOf(planes)}),
      reshape(places, {-1, block}), terms, Reduction::Sum);
  return reshape(transpose(slice(sums, Slice::range(1, {})), std::nullopt),
                 join({planes, space}));
}

static Tensor poolGlobally(Node &n, Reduction kind) {
  Tensor x = n.getRanked(0, 3);
  return reduce(kind, x, getAxesFrom(x, 2), /*keepDims=*/true);
}

void latebind::onnx::addWindowOps(OpTable &ops) {
  ops.addFormula("AveragePool", translateAveragePool);
  ops.addFormula("CausalConvWithState", translateCausalConv);
  ops.addFormula("Col2Im", translateCol2Im);
  ops.addFormula("Conv", translateConv);
  ops.addFormula("ConvTranspose", translateConvTranspose);
  ops.addFormula("GlobalAveragePool",
                 [](Node &n) { return poolGlobally(n, Reduction::Mean); });
  ops.addFormula("GlobalLpPool", [](Node &n) {
    Tensor x = n.getRanked(0, 3);
    return vectorNorm(x, static_cast<double>(n.getPositiveInt("p", 2)),
                      getAxesFrom(x, 2), /*keepDims=*/true);
  });
  ops.addMovement("GlobalMaxPool",
                  [](Node &n) { return poolGlobally(n, Reduction::Max); });
  ops.addFormula("LpPool", [](Node &n) {
    return Pooler(n).takeNorms(static_cast<double>(n.getPositiveInt("p", 2)));
  });
  ops.addMovement("MaxPool", translateMaxPool);
  ops.add("MaxUnpool", translateMaxUnpool);
}
