//===- TensorBuilder.cpp - Builds linalg from symbolic shapes -------------===//

#include "TensorBuilder.h"

#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

Value TensorBuilder::getIndex(const Dim &dim) {
  return dims.build(builder, builder.getLoc(), dim);
}

SmallVector<OpFoldResult> TensorBuilder::getSizes(ArrayRef<Dim> shape) {
  return llvm::map_to_vector(shape, [&](const Dim &dim) -> OpFoldResult {
    if (std::optional<int64_t> size = dim.getConstant())
      return builder.getIndexAttr(*size);
    return getIndex(dim);
  });
}

Tensor TensorBuilder::wrap(Value value, Dims shape, DType dtype) {
  Type type = cast<TensorType>(value.getType()).clone(getStaticShape(shape));
  if (type != value.getType())
    value = tensor::CastOp::create(builder, type, value);
  return {value, std::move(shape), dtype};
}

Tensor TensorBuilder::empty(Dims shape, DType dtype) {
  Value value = tensor::EmptyOp::create(
      builder, getSizes(shape), getStorageType(builder.getContext(), dtype));
  return {value, std::move(shape), dtype};
}

Tensor TensorBuilder::full(Dims shape, DType dtype, Value element) {
  Tensor result = empty(std::move(shape), dtype);
  result.value =
      linalg::FillOp::create(builder, element, result.value).getResult(0);
  return result;
}

/// Whether two shapes with equally many elements must be equal: they differ in
/// one dynamic dim at most, and the others are static and not 0.
static bool mustBeEqual(ArrayRef<Dim> first, ArrayRef<Dim> second) {
  SmallVector<int64_t> sizes = getStaticShape(first);
  return sizes == getStaticShape(second) && !llvm::is_contained(sizes, 0) &&
         llvm::count_if(sizes, ShapedType::isDynamic) <= 1;
}

Tensor TensorBuilder::reshape(const Tensor &input, Dims shape) {
  if (input.dims == shape || mustBeEqual(input.dims, shape))
    return wrap(input.value, std::move(shape), input.dtype);
  Value value =
      native::ReshapeOp::create(builder, input.value, getSizes(shape));
  return wrap(value, std::move(shape), input.dtype);
}

Tensor TensorBuilder::insert(const Tensor &part, Tensor whole,
                             ArrayRef<Dim> offsets) {
  if (llvm::is_contained(part.dims, 0))
    return whole;
  SmallVector<OpFoldResult> start = getSizes(offsets);
  SmallVector<OpFoldResult> strides(start.size(), builder.getIndexAttr(1));
  whole.value = tensor::InsertSliceOp::create(
      builder, part.value, whole.value, start, getSizes(part.dims), strides);
  return whole;
}

Tensor TensorBuilder::stretch(const Tensor &input, Dims shape) {
  SmallVector<int64_t> axes;
  for (int64_t axis = 0; axis < input.getRank(); ++axis)
    if (input.dims[axis] != shape[axis])
      axes.push_back(axis);
  if (axes.empty())
    return input;
  Value value =
      native::StretchOp::create(builder, input.value, getSizes(shape), axes);
  return wrap(value, std::move(shape), input.dtype);
}

/// Builds the `linalg.generic` that writes `init`. `body` is given the inputs'
/// elements and then that of `init`.
static Tensor buildGeneric(ImplicitLocOpBuilder &builder,
                           ArrayRef<Tensor> inputs, ArrayRef<AffineMap> maps,
                           Tensor init, AffineMap initMap,
                           TensorBuilder::Body body) {
  SmallVector<AffineMap> allMaps(maps);
  allMaps.push_back(initMap);
  SmallVector<Value> values = llvm::map_to_vector(
      inputs, [](const Tensor &input) { return input.value; });
  SmallVector<utils::IteratorType> iterators;
  for (unsigned loop = 0; loop < initMap.getNumDims(); ++loop)
    iterators.push_back(initMap.isFunctionOfDim(loop)
                            ? utils::IteratorType::parallel
                            : utils::IteratorType::reduction);
  auto generic = linalg::GenericOp::create(
      builder, init.value.getType(), values, init.value, allMaps, iterators,
      [&](OpBuilder &nested, Location loc, ValueRange elements) {
        ImplicitLocOpBuilder b(loc, nested);
        linalg::YieldOp::create(b, body(b, elements));
      });
  init.value = generic.getResult(0);
  return init;
}

Tensor TensorBuilder::generate(ArrayRef<Tensor> inputs,
                               ArrayRef<AffineMap> maps, Dims shape,
                               DType dtype, Body body) {
  AffineMap identity = builder.getMultiDimIdentityMap(shape.size());
  return buildGeneric(builder, inputs, maps, empty(std::move(shape), dtype),
                      identity,
                      [&](ImplicitLocOpBuilder &b, ValueRange elements) {
                        return body(b, elements.drop_back());
                      });
}

Tensor TensorBuilder::map(ArrayRef<Tensor> inputs, Dims shape, DType dtype,
                          Body body) {
  SmallVector<Tensor, 3> stretched;
  SmallVector<AffineMap> maps;
  for (const Tensor &input : inputs) {
    Dims sizes;
    SmallVector<AffineExpr> subscripts;
    size_t axis = shape.size() - input.dims.size();
    for (const Dim &dim : input.dims) {
      bool repeats = dim == 1 && shape[axis] != 1;
      sizes.push_back(repeats ? dim : shape[axis]);
      subscripts.push_back(repeats ? builder.getAffineConstantExpr(0)
                                   : builder.getAffineDimExpr(axis));
      ++axis;
    }
    stretched.push_back(stretch(input, std::move(sizes)));
    maps.push_back(AffineMap::get(shape.size(), /*symbolCount=*/0, subscripts,
                                  builder.getContext()));
  }
  return generate(stretched, maps, std::move(shape), dtype, body);
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

Tensor TensorBuilder::accumulate(ArrayRef<Tensor> inputs,
                                 ArrayRef<AffineMap> maps, Tensor init,
                                 AffineMap initMap, Combiner combiner,
                                 Body body) {
  return buildGeneric(builder, inputs, maps, init, initMap,
                      [&](ImplicitLocOpBuilder &b, ValueRange elements) {
                        return scalar::combine(b, combiner, init.dtype,
                                               body(b, elements.drop_back()),
                                               elements.back());
                      });
}

Tensor TensorBuilder::sumProducts(const Tensor &lhs, const Tensor &rhs,
                                  ArrayRef<AffineMap> maps,
                                  const Tensor &init) {
  return accumulate(
      {lhs, rhs}, maps.drop_back(), init, maps.back(), Combiner::Add,
      [&](ImplicitLocOpBuilder &b, ValueRange x) {
        Value left = scalar::convert(b, x[0], lhs.dtype, init.dtype);
        return scalar::combine(b, Combiner::Mul, init.dtype, left,
                               scalar::convert(b, x[1], rhs.dtype, init.dtype));
      });
}

Tensor TensorBuilder::reduce(const Tensor &input, ArrayRef<int64_t> axes,
                             Combiner combiner) {
  if (axes.empty())
    return input;
  Dims shape;
  for (auto [axis, dim] : llvm::enumerate(input.dims))
    if (!llvm::is_contained(axes, static_cast<int64_t>(axis)))
      shape.push_back(dim);
  Value identity = scalar::getIdentity(builder, combiner, input.dtype);
  AffineMap whole = builder.getMultiDimIdentityMap(input.getRank());
  return accumulate(
      input, whole, full(std::move(shape), input.dtype, identity),
      whole.dropResults(axes), combiner,
      [](ImplicitLocOpBuilder &, ValueRange elements) { return elements[0]; });
}

Tensor TensorBuilder::reduceKeepingDims(const Tensor &input,
                                        ArrayRef<int64_t> axes,
                                        Combiner combiner) {
  Dims shape = input.dims;
  for (int64_t axis : axes)
    shape[axis] = 1;
  return reshape(reduce(input, axes, combiner), std::move(shape));
}

Value TensorBuilder::reduceToScalar(const Tensor &input, Combiner combiner) {
  Tensor result =
      reduce(input, llvm::to_vector(llvm::seq(input.getRank())), combiner);
  return tensor::ExtractOp::create(builder, result.value, ValueRange());
}
