//===- ConvTranspose.cpp - Transposed convolution -------------------------===//
//
// Output `i` of a dim has the phase `i % stride`. The outputs of one phase are
// a plain convolution of the input with some of the taps, so no zeros need to
// stand between the inputs.
//
//===----------------------------------------------------------------------===//

#include "Decompositions.h"

#include "latebind/Dialect/Late/Builder/ControlFlow.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Size.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

/// Fewer channels than this leave most of a register empty, unless the phases
/// share it.
static constexpr int64_t kLeastWideChannels = 16;

namespace {

/// The phases from `begin` up to `end`, which have equally many taps.
struct Phases {
  int64_t begin, end;
};

/// A dim of space, which goes from `length` inputs to `wanted` outputs.
struct SpaceDim {
  /// The most inputs that an output has.
  int64_t getTaps() const { return llvm::divideCeilSigned(window, stride); }
  int64_t getMargin() const { return (getTaps() - 1) * dilation; }
  /// The padding after the inputs.
  int64_t getOverhang() const { return getMargin() + isShort; }

  SmallVector<Phases, 2> groupPhases() const {
    if (int64_t longer = window % stride)
      return {{0, longer}, {longer, stride}};
    return {Phases{0, stride}};
  }

  Size length, wanted;
  int64_t window, stride, dilation;
  /// The outputs that are cropped from the start.
  Size before = 0;
  /// Whether the last outputs may lie past the reach of every input.
  bool isShort = false;
};

using Space = SmallVector<SpaceDim, 3>;

} // namespace

/// Returns [batch, space..., phases..., channels], for one group of phases
/// along each dim.
static Tensor convolvePhases(Tensor x, Tensor filter, const Space &space,
                             ArrayRef<Phases> groups) {
  GraphBuilder &b = x.getBuilder();
  Size outputs = Size::of(filter, -2), inputs = Size::of(filter, -1);
  SizeList lengths, phases;
  for (auto [dim, group] : llvm::zip_equal(space, groups)) {
    lengths.push_back(dim.length + dim.getOverhang());
    phases.push_back(group.end - group.begin);
  }
  SizeList shape = join({Size::of(x, 0), lengths, phases, outputs});

  SizeList taps, split;
  WindowOptions options;
  for (auto [axis, dim, group] : llvm::enumerate(space, groups)) {
    int64_t count =
        llvm::divideCeilSigned(dim.window - group.begin, dim.stride);
    if (count <= 0)
      return graph::fill(Operand(0).buildLike(x), shape);
    SmallVector<int64_t> picked;
    for (int64_t tap : llvm::reverse(llvm::seq(count)))
      for (int64_t phase : llvm::seq(group.begin, group.end))
        picked.push_back(tap * dim.stride + phase);
    Type i32 = b.getOpBuilder().getI32Type();
    filter = gather(filter, integers(b, i32, picked.size(), picked), axis);
    taps.push_back(count);
    split.append({count, phases[axis]});
    options.dilations.push_back(dim.dilation);
    options.padding.append({(count - 1) * dim.dilation, dim.getOverhang()});
  }
  if (llvm::all_of(options.dilations, [](int64_t gap) { return gap == 1; }))
    options.dilations.clear();
  if (llvm::all_of(options.padding, [](int64_t size) { return size == 0; }))
    options.padding.clear();

  // From [taps, phases, ..., outputs, inputs] to [taps..., inputs, phases...,
  // outputs].
  int64_t rank = split.size() + 2;
  SmallVector<int64_t> order;
  for (int64_t parity : {0, 1}) {
    for (int64_t axis = parity; axis < rank - 2; axis += 2)
      order.push_back(axis);
    order.push_back(rank - 1 - parity);
  }
  filter = transpose(reshape(filter, join({split, outputs, inputs})), order);
  filter = reshape(filter, join({taps, inputs, productOf(phases) * outputs}));
  return reshape(conv(x, filter, options), shape);
}

/// The same for all phases of the dims that `chosen` has no group for.
static Tensor joinPhases(Tensor x, Tensor filter, const Space &space,
                         SmallVector<Phases> chosen = {}) {
  size_t axis = chosen.size();
  if (axis == space.size())
    return convolvePhases(x, filter, space, chosen);
  Tensors parts;
  chosen.emplace_back();
  for (Phases group : space[axis].groupPhases()) {
    chosen.back() = group;
    parts.push_back(joinPhases(x, filter, space, chosen));
  }
  return parts.size() == 1 ? parts[0] : concat(parts, 1 + space.size() + axis);
}

/// Returns [batch, places, phases, ..., channels].
static Tensor interleavePhases(Tensor x, Tensor filter, const Space &space) {
  SmallVector<int64_t> order = {0};
  for (size_t axis : llvm::seq(space.size())) {
    order.push_back(1 + axis);
    order.push_back(1 + axis + space.size());
  }
  order.push_back(order.size());
  return transpose(joinPhases(x, filter, space), order);
}

/// The same for windows that just touch. A product that is broadcast over the
/// phases then writes each output where it belongs.
static Tensor multiplyPhases(Tensor x, Tensor filter, const Space &space) {
  SizeList places = {Size::of(x, 0)}, phases;
  for (const SpaceDim &dim : ArrayRef(space).drop_back()) {
    places.append({dim.length, 1});
    phases.append({1, dim.window});
  }
  Size inputs = Size::of(filter, -1);
  places.append({space.back().length, inputs});
  phases.append({Size::of(filter, -2) * space.back().window, inputs});
  return matmul(reshape(x, places), reshape(filter, phases),
                /*transposeLhs=*/false, /*transposeRhs=*/true);
}

static Tensor transposeByPhases(Tensor x, Tensor filter, const Space &space) {
  SizeList lengths, offsets, wanted;
  for (const SpaceDim &dim : space) {
    lengths.push_back((dim.length + dim.getOverhang()) * dim.stride);
    offsets.push_back(dim.before);
    wanted.push_back(dim.wanted);
  }
  bool windowsTouch = llvm::all_of(space, [](const SpaceDim &dim) {
    return dim.window == dim.stride && dim.getOverhang() == 0;
  });
  Tensor y = windowsTouch ? multiplyPhases(x, filter, space)
                          : interleavePhases(x, filter, space);
  y = reshape(y, join({Size::of(x, 0), lengths, Size::of(filter, -2)}));
  return crop(y, 1, offsets, wanted);
}

/// Whether one convolution, with taps of zero, is faster than one for each
/// group of phases.
static bool gainsFromExtraTaps(const Space &space, Tensor filter) {
  if (llvm::all_of(space,
                   [](auto &dim) { return dim.window % dim.stride == 0; }))
    return false;
  bool suitsWinograd =
      space.size() == 2 && space[0].getTaps() == 3 && space[1].getTaps() == 3;
  std::optional<int64_t> outputs = filter.getStaticSize(-2);
  return suitsWinograd || (outputs && *outputs < kLeastWideChannels);
}

/// Pads the window with zeros until all phases have equally many taps.
static Tensor transposeWithExtraTaps(Tensor x, Tensor filter, Space space) {
  SizeList amounts;
  for (SpaceDim &dim : space) {
    int64_t old = std::exchange(dim.window, dim.getTaps() * dim.stride);
    amounts.append({0, dim.window - old});
  }
  amounts.append(4, 0);
  return transposeByPhases(x, padBy(filter, amounts), space);
}

/// Adds the product of each input and tap to its output. This is slow, but it
/// multiplies no padding.
static Tensor transposeByScattering(Tensor x, Tensor filter,
                                    const Space &space) {
  GraphBuilder &b = x.getBuilder();
  auto toScalar = [&](const Size &size) { return size.toScalar(b, 64); };
  Size batch = Size::of(x, 0), channels = Size::of(filter, -2);
  SizeList shape = {batch};
  int64_t tapCount = 1;
  for (const SpaceDim &dim : space) {
    shape.push_back(dim.wanted);
    tapCount *= dim.window;
  }
  Tensor matrices = reshape(filter, {tapCount, channels, Size::of(filter, -1)});

  auto addTap = [&](Tensor tap, ArrayRef<Tensor> sums) {
    // Each is [batch, space...] in the end.
    Tensor rows = range(0, toScalar(batch));
    Tensor isInside = rows >= 0;
    Size count = batch;
    int64_t laterTaps = tapCount;
    for (const SpaceDim &dim : space) {
      laterTaps /= dim.window;
      Tensor offset = floorMod(floorDiv(tap, laterTaps), dim.window);
      Tensor places = range(0, toScalar(dim.length)) * dim.stride +
                      (offset * dim.dilation - toScalar(dim.before));
      Tensor wanted = toScalar(dim.wanted);
      rows = expandDims(rows, -1) * wanted + places;
      isInside = expandDims(isInside, -1) & (places >= 0) & (places < wanted);
      count = count * dim.length;
    }
    Tensor terms = matmul(x, slice(matrices, Slice::at(tap)),
                          /*transposeLhs=*/false, /*transposeRhs=*/true);
    // What is cropped goes to a first row, which is dropped.
    rows = reshape(select(isInside, rows + 1, 0), {count});
    return Tensors{scatter(sums[0], rows, reshape(terms, {count, channels}),
                           Reduction::Sum)};
  };
  Tensor zeros =
      fill(Operand(0).buildLike(x), {productOf(shape) + 1, channels});
  Tensor sums = forLoop(toScalar(tapCount), zeros, addTap).front();
  return reshape(slice(sums, Slice::range(1, {})), join({shape, channels}));
}

static SpaceDim describeSpaceDim(GraphBuilder &b, ConvTransposeOp op,
                                 int64_t axis, int64_t window) {
  std::optional<int64_t> known = b.wrap(op.getResult()).getStaticSize(axis + 1);
  SpaceDim dim{Size::of(b.wrap(op.getInput()), axis + 1),
               known ? *known : Size(extract(b.wrap(op.getShape()), axis + 1)),
               window, op.getStrides() ? (*op.getStrides())[axis] : 1,
               op.getDilations() ? (*op.getDilations())[axis] : 1};
  int64_t reach = (window - 1) * dim.dilation + 1;
  if (op.getSame())
    dim.before =
        ((dim.length - 1) * dim.stride + reach - dim.wanted).atLeast(0) / 2;
  else if (op.getPadding())
    dim.before = (*op.getPadding())[2 * axis];
  Size excess =
      dim.before + dim.wanted - (dim.length + dim.getMargin()) * dim.stride;
  dim.isShort = excess.getStatic() ? *excess.getStatic() > 0
                                   : dim.stride > 1 && !op.getSame();
  return dim;
}

static Tensor decomposeConvTranspose(GraphBuilder &b, ConvTransposeOp op) {
  Tensor x = b.wrap(op.getInput()), filter = b.wrap(op.getFilter());
  Space space;
  for (int64_t axis = 0; axis < filter.getRank() - 2; ++axis) {
    std::optional<int64_t> window = filter.getStaticSize(axis);
    if (!window)
      return b.fail(BuildError::Kind::Shape,
                    "the window of a transposed filter must be known", filter);
    space.push_back(describeSpaceDim(b, op, axis, *window));
  }

  bool hasExtraTaps = gainsFromExtraTaps(space, filter);
  Tensor fast = hasExtraTaps ? transposeWithExtraTaps(x, filter, space)
                             : transposeByPhases(x, filter, space);
  bool isPadded =
      llvm::any_of(space, [](auto &dim) { return dim.getOverhang() > 0; });
  if (!isa<FloatType>(x.getElementType()) || !(hasExtraTaps || isPadded))
    return fast;

  // A zero makes a NaN of what is not finite: an extra tap does so of an input,
  // and padding of a weight.
  double infinity = std::numeric_limits<double>::infinity();
  Tensor isSpoiled =
      hasExtraTaps ? notEqual(fast, fast) : logicalNot(abs(filter) < infinity);
  Tensors either = ifElse(
      reduce(Reduction::Any, isSpoiled, std::nullopt),
      [&] { return Tensors{transposeByScattering(x, filter, space)}; },
      [&] { return Tensors{fast}; });
  return reshape(either.front(), Size::allOf(fast));
}

void late::attachConvTranspose(MLIRContext &context) {
  attachDecompositions<decomposeConvTranspose>(context);
}
