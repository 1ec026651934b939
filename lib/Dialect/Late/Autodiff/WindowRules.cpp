//===- WindowRules.cpp - Gradients of convolutions and pools --------------===//

#include "Rules.h"

#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Windows.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::autodiff;
using namespace latebind::graph;
using namespace latebind::late;

/// Returns the options of `op`, with a stride and a dilation for each of
/// `count` dims.
template <typename Op>
static WindowOptions getWindow(Op op, int64_t count) {
  auto getList = [](std::optional<ArrayRef<int64_t>> list, int64_t length) {
    return list ? llvm::to_vector(*list) : SmallVector<int64_t>(length, 1);
  };
  WindowOptions window{getList(op.getStrides(), count),
                       getList(std::nullopt, count),
                       getList(op.getPadding(), 0), op.getSame()};
  if constexpr (!std::is_same_v<Op, PoolOp>)
    window.dilations = getList(op.getDilations(), count);
  return window;
}

/// Returns the padding before a dim of space, where windows of `size` take
/// `places` along `length`.
static Size getPaddingBefore(const WindowOptions &window, int64_t axis,
                             const Size &size, const Size &places,
                             const Size &length) {
  if (!window.isSame)
    return window.padding.empty() ? 0 : window.padding[2 * axis];
  Size reach = (size - 1) * window.dilations[axis] + 1;
  if (window.strides[axis] == 1)
    return (reach - 1) / 2;
  return ((places - 1) * window.strides[axis] + reach - length).atLeast(0) / 2;
}

/// Returns `lengths` places of each dim of space, from `offsets` on. Those
/// outside `x` are `border`.
static Tensor shiftSpace(Tensor x, ArrayRef<Size> offsets,
                         ArrayRef<Size> lengths, Operand border = 0) {
  SizeList amounts(2, 0), starts;
  bool fits = true;
  for (auto [axis, offset, length] : llvm::enumerate(offsets, lengths)) {
    Size excess = offset + length - Size::of(x, axis + 1);
    amounts.append({(Size(0) - offset).atLeast(0), excess.atLeast(0)});
    starts.push_back(offset.atLeast(0));
    fits &= starts.back().getStatic() == 0 && excess.getStatic() >= 0;
  }
  amounts.append(2, 0);
  x = padBy(x, amounts, border);
  return fits ? x : crop(x, 1, starts, lengths);
}

//===----------------------------------------------------------------------===//
// Convolutions
//===----------------------------------------------------------------------===//

/// Returns the gradient of a convolution's `input`.
static Tensor unconvolve(Tensor seed, Tensor filter, Tensor input,
                         const WindowOptions &window, int64_t groups) {
  int64_t count = window.strides.size();
  auto isOne = [](int64_t number) { return number == 1; };
  if (groups == 1 && !llvm::all_of(window.strides, isOne) &&
      llvm::all_of(window.dilations, isOne))
    return convTranspose(seed, filter, Size::allOf(input), window);

  SizeList offsets, lengths;
  for (int64_t axis : llvm::seq(count)) {
    Size size = Size::of(filter, axis), length = Size::of(input, axis + 1);
    Size margin = (size - 1) * window.dilations[axis];
    offsets.push_back(
        getPaddingBefore(window, axis, size, Size::of(seed, axis + 1), length) -
        margin);
    lengths.push_back(length + margin);
    seed = spreadAxis(seed, axis + 1, window.strides[axis]);
  }
  seed = shiftSpace(seed, offsets, lengths);
  return conv(seed, flipFilter(filter, groups),
              {{}, window.dilations, {}, false}, groups);
}

static Tensor getFilterGradient(Tensor input, Tensor seed, Tensor filter,
                                const WindowOptions &window, int64_t groups) {
  SmallVector<int64_t> sizes = getStaticShape(*filter.getFacts().dims);
  sizes.pop_back_n(2);
  if (!ShapedType::isStaticShape(sizes))
    return input.getBuilder().fail(
        BuildError::Kind::Shape,
        "a filter has a gradient only if its window is known", filter);
  return convFilterGradient(input, seed, sizes, window, groups);
}

void autodiff::pullBack(Site &s, ConvOp op) {
  WindowOptions window = getWindow(op, s.x.getRank() - 2);
  if (s.wants(0))
    s.add(0, unconvolve(s.g, s.z, s.x, window, op.getGroups()));
  if (s.wants(1))
    s.add(1, getFilterGradient(s.x, s.g, s.z, window, op.getGroups()));
}

void autodiff::pullBack(Site &s, ConvTransposeOp op) {
  WindowOptions window = getWindow(op, s.x.getRank() - 2);
  Tensor filter = s.getOperand(1);
  if (s.wants(0))
    s.add(0, conv(s.g, filter, window));
  if (s.wants(1))
    s.add(1, getFilterGradient(s.g, s.x, filter, window, /*groups=*/1));
}

void autodiff::pullBack(Site &s, ConvFilterGradientOp op) {
  WindowOptions window = getWindow(op, s.x.getRank() - 2);
  if (s.wants(0))
    s.add(0, unconvolve(s.z, s.g, s.x, window, op.getGroups()));
  if (s.wants(1))
    s.add(1, conv(s.x, s.g, window, op.getGroups()));
}

//===----------------------------------------------------------------------===//
// Pools
//===----------------------------------------------------------------------===//

/// The elements of a window this small are compared faster without a loop.
static constexpr int64_t kMaxUnrolledWindow = 9;

namespace {
/// Lays out the windows of a pool as `[batch, places, window, ..., channels]`.
class PoolWindows {
public:
  PoolWindows(Site &s, ArrayRef<int64_t> sizes, const WindowOptions &window);

  Tensor take(Tensor x, Operand border) const;
  /// Adds each element of `terms` to the place that it was taken from.
  Tensor addBack(Tensor terms) const;

  /// Gives a tensor like the pool's result a dim of 1 for each of the window's.
  Tensor spread(Tensor pooled) const;
  /// Numbers the elements of a window, in row-major order.
  Tensor numberElements(GraphBuilder &builder) const;
  Tensor reduceEach(Reduction kind, Tensor windows) const;
  /// Returns the number of each window's first element that equals `wanted`.
  Tensor findFirst(Tensor windows, Tensor wanted) const;

  /// The sizes of the input's dims of space.
  SizeList lengths;

private:
  int64_t getCount() const { return sizes.size(); }
  Size getReach(int64_t axis) const;
  /// Whether the windows lie end to end along `axis`.
  bool areTiled(int64_t axis) const {
    return sizes[axis] == strides[axis] && dilations[axis] == 1;
  }

  SmallVector<int64_t> sizes, strides, dilations;
  SizeList places, before;
};
} // namespace

PoolWindows::PoolWindows(Site &s, ArrayRef<int64_t> sizes,
                         const WindowOptions &window)
    : sizes(sizes), strides(window.strides), dilations(window.dilations) {
  for (int64_t axis : llvm::seq(getCount())) {
    lengths.push_back(Size::of(s.x, axis + 1));
    places.push_back(Size::of(s.y, axis + 1));
    before.push_back(getPaddingBefore(window, axis, sizes[axis], places[axis],
                                      lengths[axis]));
  }
}

Size PoolWindows::getReach(int64_t axis) const {
  int64_t span = (sizes[axis] - 1) * dilations[axis] + 1;
  return ((places[axis] - 1) * strides[axis] + span).atLeast(0);
}

Tensor PoolWindows::take(Tensor x, Operand border) const {
  SizeList offsets, reaches, shape = {Size::of(x, 0)};
  for (int64_t axis : llvm::seq(getCount())) {
    offsets.push_back(Size(0) - before[axis]);
    reaches.push_back(getReach(axis));
    shape.append({places[axis], sizes[axis]});
  }
  shape.push_back(Size::of(x, -1));
  x = shiftSpace(x, offsets, reaches, border);
  if (!llvm::all_of(llvm::seq(getCount()),
                    [&](int64_t axis) { return areTiled(axis); }))
    for (int64_t axis : llvm::reverse(llvm::seq(getCount())))
      x = takeWindows(x, axis + 1, sizes[axis], strides[axis], dilations[axis]);
  return reshape(x, shape);
}

Tensor PoolWindows::addBack(Tensor terms) const {
  GraphBuilder &b = terms.getBuilder();
  for (int64_t axis = 0; axis < getCount() && terms; ++axis) {
    SizeList shape = Size::allOf(terms);
    shape.erase(shape.begin() + axis + 1);
    shape[axis + 1] = getReach(axis);
    if (areTiled(axis)) {
      terms = reshape(terms, shape);
      continue;
    }
    Tensor starts = range(0, places[axis].toScalar(b, 64)) * strides[axis];
    Tensor indices = expandDims(starts, 1);
    indices =
        indices + range(0, Size(sizes[axis]).toScalar(b, 64)) * dilations[axis];
    Tensor like = zeros(b, terms.getElementType(), shape);
    Adjoint sum;
    sum.rows.push_back(ungather(like, indices, terms, axis + 1));
    terms = sum.build(like);
  }
  return shiftSpace(terms, before, lengths);
}

Tensor PoolWindows::spread(Tensor pooled) const {
  SizeList shape = {Size::of(pooled, 0)};
  for (const Size &count : places)
    shape.append({count, 1});
  return reshape(pooled, join({shape, Size::of(pooled, -1)}));
}

Tensor PoolWindows::numberElements(GraphBuilder &builder) const {
  SizeList shape;
  for (int64_t size : sizes)
    shape.append({size, 1});
  Size count = ShapedType::getNumElements(sizes);
  return reshape(range(0, count.toScalar(builder, 32)), shape);
}

Tensor PoolWindows::reduceEach(Reduction kind, Tensor windows) const {
  auto axes = llvm::map_to_vector(llvm::seq(getCount()),
                                  [](int64_t axis) { return 2 * axis + 2; });
  return reduce(kind, windows, axes, /*keepDims=*/true);
}

Tensor PoolWindows::findFirst(Tensor windows, Tensor wanted) const {
  GraphBuilder &b = windows.getBuilder();
  int64_t count = ShapedType::getNumElements(sizes);
  if (count > kMaxUnrolledWindow)
    return reduceEach(Reduction::Min, select(equal(windows, spread(wanted)),
                                             numberElements(b), count));
  Tensor first = Size(count).toScalar(b, 32);
  for (int64_t number : llvm::reverse(llvm::seq(count))) {
    SmallVector<Slice> element = {Slice::all()};
    for (int64_t index : delinearize(number, computeStrides(sizes)))
      element.append({Slice::all(), Slice::at(index)});
    first = select(equal(slice(windows, element), wanted), number, first);
  }
  return spread(first);
}

static void unpool(Site &s, Reduction kind, const PoolWindows &windows) {
  Tensor g = windows.spread(s.g);
  if (kind == Reduction::Mean) {
    Tensor ones = graph::fill(Operand(1).buildLike(g),
                              join({Size(1), windows.lengths, Size(1)}));
    Tensor isInside = windows.take(ones, 0);
    Tensor counts = windows.reduceEach(Reduction::Sum, isInside);
    return s.add(0, windows.addBack(g * (isInside / counts)));
  }
  // The first of equal maxima takes the whole gradient. In three dims of space,
  // TensorFlow gives it to each of them.
  Tensor taken = windows.take(s.x, std::numeric_limits<double>::quiet_NaN());
  if (windows.lengths.size() == 3)
    return s.add(
        0, windows.addBack(select(equal(taken, windows.spread(s.y)), g, 0)));
  Tensor numbers = windows.numberElements(g.getBuilder());
  Tensor first = windows.findFirst(taken, s.y);
  s.add(0, windows.addBack(select(equal(numbers, first), g, 0)));
}

void autodiff::pullBack(Site &s, PoolOp op) {
  unpool(s, op.getKind(),
         {s, op.getWindow(), getWindow(op, op.getWindow().size())});
}

void autodiff::pullBack(Site &s, DilatedPoolOp op) {
  SmallVector<int64_t> ones(op.getWindow().size(), 1);
  WindowOptions window{llvm::to_vector(op.getStrides().value_or(ones)),
                       llvm::to_vector(op.getDilations()),
                       {},
                       false};
  unpool(s, op.getKind(), {s, op.getWindow(), window});
}
