//===- Movement.cpp - Shapes, and moving elements -------------------------===//

#include "latebind/Dialect/Late/Builder/Movement.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

/// Builds an op whose result has the element type of its first operand.
template <typename Op, typename... Args>
static Tensor buildLike(Tensor x, const Args &...args) {
  return x.getBuilder().create<Op>(x.getElementType(), x, args...);
}

static Type getI64(GraphBuilder &builder) {
  return builder.getOpBuilder().getI64Type();
}

//===----------------------------------------------------------------------===//
// Sizes
//===----------------------------------------------------------------------===//

Tensor Sizes::build(GraphBuilder &builder) const {
  return vector ? *vector : dims(builder, items, getI64(builder));
}

Tensor graph::shape(Tensor x, Type integerType) {
  return x.getBuilder().create<ShapeOp>(integerType, x);
}

Tensor graph::shapeOf(Tensor x) { return shape(x, getI64(x.getBuilder())); }

Tensor graph::sizeOf(Tensor x, int64_t axis) {
  GraphBuilder &builder = x.getBuilder();
  if (std::optional<int64_t> size = x.getStaticSize(axis))
    return integers(builder, getI64(builder), {}, *size);
  return dims(builder, Operand(dim(x, axis)), getI64(builder),
              /*isScalar=*/true);
}

Tensors graph::sizesOf(Tensor x) {
  return llvm::map_to_vector<2>(llvm::seq(x.getRank()),
                                [&](int64_t axis) { return sizeOf(x, axis); });
}

Tensor graph::dim(Tensor x, int64_t axis) {
  GraphBuilder &builder = x.getBuilder();
  return builder.create<DimOp>(builder.getOpBuilder().getIndexType(), x, axis);
}

Tensor graph::extract(Tensor x, int64_t position) {
  GraphBuilder &builder = x.getBuilder();
  return builder.create<ExtractOp>(builder.getOpBuilder().getIndexType(), x,
                                   position);
}

Tensor graph::toIndex(GraphBuilder &builder, Operand scalar) {
  Tensor x = scalar.build(builder, builder.getOpBuilder().getIndexType());
  return x.getElementType().isIndex() ? x : extract(x, 0);
}

/// Returns a number as it is. For a tensor, adds an operand to `dynamic`.
static int64_t splitSize(GraphBuilder &builder, const Operand &size,
                         Tensors &dynamic) {
  if (!size.getIfTensor())
    return *size.getStaticInteger();
  dynamic.push_back(toIndex(builder, size));
  return ShapedType::kDynamic;
}

Tensor graph::dims(GraphBuilder &builder, ArrayRef<Operand> sizes,
                   Type integerType, bool isScalar) {
  Tensors dynamic;
  auto mixed = llvm::map_to_vector(sizes, [&](const Operand &size) {
    return splitSize(builder, size, dynamic);
  });
  SmallVector<int64_t> shape(isScalar ? 0 : 1, sizes.size());
  return builder.create<DimsOp>(RankedTensorType::get(shape, integerType),
                                dynamic, mixed);
}

//===----------------------------------------------------------------------===//
// Other shapes for the same elements
//===----------------------------------------------------------------------===//

Tensor graph::setShape(Tensor x,
                       const std::optional<SmallVector<int64_t>> &sizes) {
  Type type = x.getElementType();
  return x.getBuilder().create<SetShapeOp>(
      sizes ? RankedTensorType::get(*sizes, type) : type, x);
}

Tensor graph::reshape(Tensor x, const Sizes &shape) {
  return buildLike<ReshapeOp>(x, shape.build(x.getBuilder()));
}

Tensor graph::broadcastTo(Tensor x, const Sizes &shape) {
  return buildLike<BroadcastToOp>(x, shape.build(x.getBuilder()));
}

Tensor graph::expandDims(Tensor x, int64_t axis) {
  return buildLike<ExpandDimsOp>(x, axis);
}

Tensor graph::squeeze(Tensor x, const Axes &axes) {
  return buildLike<SqueezeOp>(x, x.getBuilder().getListAttr(axes));
}

Tensor graph::transpose(Tensor x, const Axes &permutation) {
  return buildLike<TransposeOp>(x, x.getBuilder().getListAttr(permutation));
}

//===----------------------------------------------------------------------===//
// Making, joining and picking
//===----------------------------------------------------------------------===//

Tensor graph::fill(Tensor value, const Sizes &shape) {
  return buildLike<FillOp>(value, shape.build(value.getBuilder()));
}

Tensor graph::grow(Tensor x, const Sizes &shape, bool early) {
  return buildLike<GrowOp>(x, shape.build(x.getBuilder()), early);
}

Tensor graph::range(Operand start, Operand limit, Operand delta) {
  const Operand &model = start.getIfTensor()   ? start
                         : limit.getIfTensor() ? limit
                                               : delta;
  Tensor like = *model.getIfTensor();
  Tensor first = start.buildLike(like), last = limit.buildLike(like);
  return buildLike<RangeOp>(first, last, delta.buildLike(like));
}

Tensor graph::random(Tensor key, const Sizes &shape, Type elementType) {
  GraphBuilder &builder = key.getBuilder();
  return builder.create<RandomOp>(elementType, key, shape.build(builder));
}

Tensor graph::pad(Tensor x, Tensor amounts, Operand value) {
  return buildLike<PadOp>(x, amounts, value.buildLike(x));
}

Tensor graph::concat(ArrayRef<Tensor> inputs, int64_t axis) {
  Tensor first = inputs.front();
  return first.getBuilder().create<ConcatOp>(first.getElementType(), inputs,
                                             axis);
}

Tensor graph::stack(ArrayRef<Tensor> inputs, int64_t axis) {
  Tensor first = inputs.front();
  return first.getBuilder().create<StackOp>(first.getElementType(), inputs,
                                            axis);
}

Tensor graph::gather(Tensor table, Tensor indices, int64_t axis,
                     int64_t batchDims) {
  return buildLike<GatherOp>(table, indices, axis, batchDims);
}

Tensor graph::scatter(Tensor base, Tensor indices, Tensor updates,
                      std::optional<Reduction> kind) {
  return scatterMerged(base, /*depth=*/1, indices, updates, kind);
}

Tensor graph::scatterMerged(Tensor base, int64_t depth, Tensor indices,
                            Tensor updates, std::optional<Reduction> kind) {
  MLIRContext *context = base.getBuilder().getContext();
  return buildLike<ScatterOp>(
      base, indices, updates,
      kind ? ReductionAttr::get(context, *kind) : ReductionAttr(), depth);
}

Tensor graph::slice(Tensor x, ArrayRef<Slice> items) {
  GraphBuilder &builder = x.getBuilder();
  Tensors bounds;
  auto split = [&](const Slice::Bound &bound) -> std::optional<int64_t> {
    if (!bound)
      return std::nullopt;
    return splitSize(builder, *bound, bounds);
  };
  SmallVector<Attribute> subscripts;
  for (const Slice &item : items) {
    if (item.step == 0)
      return builder.fail(BuildError::Kind::Argument,
                          "the step of a slice cannot be 0");
    std::optional<int64_t> begin = split(item.begin), end = split(item.end);
    subscripts.push_back(SubscriptAttr::get(builder.getContext(), item.kind,
                                            begin, end, item.step));
  }
  return buildLike<SliceOp>(x, bounds,
                            builder.getOpBuilder().getArrayAttr(subscripts));
}

Tensor graph::sliceAxis(Tensor x, int64_t axis, const Slice &item) {
  if (axis >= 0) {
    SmallVector<Slice, 4> items(axis, Slice::all());
    items.push_back(item);
    return slice(x, items);
  }
  SmallVector<Slice, 4> items = {Slice::ellipsis(), item};
  items.append(-axis - 1, Slice::all());
  return slice(x, items);
}
