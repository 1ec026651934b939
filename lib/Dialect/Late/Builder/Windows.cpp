//===- Windows.cpp - Variants of convolution and pooling ------------------===//

#include "latebind/Dialect/Late/Builder/Windows.h"

#include "latebind/Dialect/Late/Builder/Rearrange.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

Tensor graph::convTranspose(Tensor x, Tensor filter, const Sizes &shape,
                            const WindowOptions &window) {
  GraphBuilder &b = x.getBuilder();
  auto toAttr = [&](const SmallVector<int64_t> &list) {
    return b.getListAttr(list.empty() ? Axes() : list);
  };
  return b.create<ConvTransposeOp>(
      x.getElementType(), x, filter, shape.build(b), toAttr(window.strides),
      toAttr(window.padding), window.isSame, toAttr(window.dilations));
}

Tensor graph::spreadAxis(Tensor x, int64_t axis, int64_t stride) {
  SizeList shape = Size::allOf(x);
  if (stride == 1 || x.getBuilder().hasError())
    return x;
  shape[axis] = shape[axis] * stride;
  return reshape(padEnd(expandDims(x, axis + 1), axis + 1, stride - 1), shape);
}

Tensor graph::flipFilter(Tensor filter, int64_t groups) {
  int64_t count = filter.getRank() - 2;
  auto sizes = llvm::map_to_vector<4>(
      llvm::seq(count), [&](int64_t axis) { return Size::of(filter, axis); });
  Size outputs = Size::of(filter, -2), inputs = Size::of(filter, -1) / groups;
  filter = reshape(reverse(filter, llvm::to_vector(llvm::seq(count))),
                   join({sizes, outputs, Size(groups), inputs}));
  return reshape(swapAxes(filter, -3, -1),
                 join({sizes, inputs, outputs * groups}));
}

Tensor graph::croppedConvTranspose(Tensor x, Tensor filter,
                                   ArrayRef<Size> crops,
                                   const WindowOptions &window,
                                   int64_t groups) {
  int64_t count = x.getRank() - 2;
  if (count < 1 || groups < 1 || crops.size() != 2 * window.strides.size() ||
      !llvm::all_equal({static_cast<size_t>(count), window.strides.size(),
                        window.dilations.size()}))
    return x.getBuilder().fail(
        BuildError::Kind::Argument,
        "each dim of space needs a stride, a dilation and two crops");

  WindowOptions direct{window.strides, window.dilations, {}, false};
  bool isDirect = groups == 1;
  SizeList sizes, starts, amounts(2, 0);
  for (int64_t axis : llvm::seq(count)) {
    int64_t stride = window.strides[axis], dilation = window.dilations[axis];
    Size before = crops[2 * axis], after = crops[2 * axis + 1];
    Size margin = (Size::of(filter, axis) - 1) * dilation;
    sizes.push_back((Size::of(x, axis + 1) - 1) * stride + margin + 1 - before -
                    after);
    isDirect &= (stride == 1 || dilation == 1) && before.getStatic() >= 0 &&
                after.getStatic() > -stride;
    if (isDirect)
      direct.padding.append(
          {*before.getStatic(), std::max<int64_t>(*after.getStatic(), 0)});
    starts.push_back((before - margin).atLeast(0));
    amounts.append({(margin - before).atLeast(0),
                    (margin - after - (stride - 1)).atLeast(0)});
  }
  if (isDirect)
    return convTranspose(
        x, filter, join({Size::of(x, 0), sizes, Size::of(filter, -2)}), direct);

  for (int64_t axis : llvm::seq(count))
    x = spreadAxis(x, axis + 1, window.strides[axis]);
  amounts.append(2, 0);
  return crop(conv(padBy(x, amounts), flipFilter(filter, groups),
                   {{}, window.dilations, {}, false}, groups),
              1, starts, sizes);
}

Tensor graph::depthwiseConv(Tensor x, Tensor filter,
                            const WindowOptions &window) {
  std::optional<int64_t> channels = filter.getStaticSize(-2);
  if (!channels)
    return x.getBuilder().fail(
        BuildError::Kind::Shape,
        "the channels of a depthwise filter must be known", filter);
  SmallVector<int64_t> stated(filter.getRank(), ShapedType::kDynamic);
  stated.back() = *channels;
  SizeList shape = Size::allOf(filter);
  shape.back() = shape.back() * std::exchange(shape.end()[-2], 1);
  return conv(setShape(x, stated), reshape(filter, shape), window,
              std::max<int64_t>(*channels, 1));
}

Tensor graph::channelPool(Reduction kind, Tensor x, int64_t size) {
  return x.getBuilder().create<ChannelPoolOp>(x.getElementType(), kind, x,
                                              size);
}

Tensor graph::takeWindows(Tensor x, int64_t axis, int64_t size, int64_t stride,
                          int64_t dilation) {
  GraphBuilder &b = x.getBuilder();
  if (std::min({size, stride, dilation}) < 1)
    return b.fail(BuildError::Kind::Argument,
                  "a window's size, stride and dilation must be positive");
  auto toI32 = [&](const Size &number) { return number.toScalar(b, 32); };
  Size reach = Size(size - 1) * dilation + 1, length = Size::of(x, axis);
  // Every position is below the length, so none overflows if that does not.
  Size count = (Size(toI32(length)) - reach + stride).atLeast(0) / stride;
  Tensor starts = expandDims(range(0, toI32(count)), 1) * toI32(stride);
  return gather(x, starts + range(0, toI32(size)) * toI32(dilation), axis);
}

Tensor graph::extractPatches(Tensor x, ArrayRef<int64_t> sizes,
                             const WindowOptions &window) {
  GraphBuilder &b = x.getBuilder();
  int64_t count = sizes.size();
  x = setShape(x, SmallVector<int64_t>(count + 2, ShapedType::kDynamic));
  auto withDefault = [](const SmallVector<int64_t> &list, int64_t length,
                        int64_t value) {
    return list.empty() ? SmallVector<int64_t>(length, value) : list;
  };
  SmallVector<int64_t> strides = withDefault(window.strides, count, 1);
  SmallVector<int64_t> dilations = withDefault(window.dilations, count, 1);
  SmallVector<int64_t> padding = withDefault(window.padding, 2 * count, 0);
  if (!llvm::all_equal({sizes.size(), strides.size(), dilations.size()}) ||
      padding.size() != 2 * sizes.size() ||
      llvm::any_of(strides, [](int64_t stride) { return stride < 1; }))
    return b.fail(BuildError::Kind::Argument,
                  "each dim of a window needs a positive stride, a dilation "
                  "and two amounts of padding");

  SizeList amounts(padding.begin(), padding.end());
  for (int64_t axis = 0; window.isSame && axis < count; ++axis) {
    Size length = Size::of(x, axis + 1), stride = strides[axis];
    Size reach = (Size(sizes[axis]) - 1) * dilations[axis] + 1;
    Size total = ((length - 1) / stride * stride + reach - length).atLeast(0);
    amounts[2 * axis] = total / 2;
    amounts[2 * axis + 1] = total - amounts[2 * axis];
  }
  SizeList none(2, 0);
  x = padBy(x, join({none, amounts, none}));
  for (int64_t axis : llvm::reverse(llvm::seq(count)))
    x = takeWindows(x, axis + 1, sizes[axis], strides[axis], dilations[axis]);

  // From [batch, places, size, ..., channels] to [batch, places..., sizes...,
  // channels].
  SmallVector<int64_t> order = {0};
  for (int64_t first : {1, 2})
    for (int64_t axis : llvm::seq(count))
      order.push_back(first + 2 * axis);
  order.push_back(-1);
  x = transpose(x, order);
  if (!x)
    return x;
  SizeList shape = Size::allOf(x);
  return reshape(x, join({ArrayRef(shape).take_front(count + 1),
                          productOf(ArrayRef(shape).drop_front(count + 1))}));
}
