//===- Movement.cpp - Lowers ops that make or move elements ---------------===//

#include "Lowering.h"
#include "Routines.h"
#include "Scalars.h"

#include "latebind/Dialect/Late/Analysis/CheckBuilder.h"
#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

using ScalarBuilder = scalar::Builder;

/// Fewer channels than this leave most of a vector unused.
static constexpr int64_t kFewChannels = 8;
/// Enough rows to fill several vectors.
static constexpr int64_t kManyRows = 32;

static Value copyElement(ScalarBuilder &, ValueRange elements) {
  return elements[0];
}

static Tensor lowerConstant(ConstantOp op, LoweringContext &context) {
  ScalarBuilder &outer = context.tensors.getBuilder();
  Type stored = getStorageType(op.getContext(), context.dtype);
  auto materialize = [&](TypedAttr value) -> Tensor {
    return {arith::ConstantOp::create(outer, value), context.shape,
            context.dtype};
  };
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(op.getValue()))
    return materialize(DenseResourceElementsAttr::get(
        op.getType().clone(stored), resource.getRawHandle()));

  auto dense = cast<DenseElementsAttr>(op.getValue());
  if (context.dtype == DType::Bool)
    dense =
        dense.mapValues(stored, [](const APInt &flag) { return flag.zext(8); });
  else
    dense = dense.bitcast(stored);
  bool willBePacked = llvm::any_of(
      op->getUsers(),
      llvm::IsaPred<GroupedMatmulOp, WideningConvOp, WideningMatmulOp>);
  if (!dense.isSplat() || dense.size() == 1 || willBePacked)
    return materialize(dense);
  // A splat takes no room in the model, and should take none in the library.
  return context.mapOperands([&](ScalarBuilder &b, ValueRange) {
    return arith::ConstantOp::create(b, dense.getSplatValue<TypedAttr>());
  });
}

static Tensor lowerReshape(Operation *, LoweringContext &context) {
  return context.tensors.reshape(context.operands[0], context.shape);
}

static Tensor lowerBroadcast(Operation *, LoweringContext &context) {
  return context.tensors.map(context.operands[0], context.shape, context.dtype,
                             copyElement);
}

static Tensor lowerGrow(GrowOp, LoweringContext &context) {
  TensorBuilder &tensors = context.tensors;
  ScalarBuilder &b = tensors.getBuilder();
  const Tensor &input = context.operands[0];
  if (input.dims == context.shape)
    return input;
  if (llvm::is_contained(input.dims, 0))
    return tensors.full(context.shape, context.dtype,
                        scalar::getIdentity(b, Combiner::Add, context.dtype));

  Dims common = input.dims;
  SmallVector<Value> sizes;
  for (auto [dim, size] : llvm::zip_equal(common, context.shape)) {
    sizes.push_back(tensors.getIndex(size));
    if (dim != size)
      dim = Dim::unknown();
  }
  Value source = tensors.wrap(input.value, common, context.dtype).value;
  return tensors.wrap(native::GrowOp::create(b, source, sizes), context.shape,
                      context.dtype);
}

static Tensor lowerRange(RangeOp, LoweringContext &context) {
  return context.mapOperands([&](ScalarBuilder &b, ValueRange x) {
    Value step =
        scalar::fromIndex(b, linalg::IndexOp::create(b, 0), context.dtype);
    return arith::AddIOp::create(b, x[0], arith::MulIOp::create(b, step, x[2]));
  });
}

static Tensor lowerTranspose(TransposeOp op, LoweringContext &context) {
  int64_t rank = context.shape.size();
  SmallVector<unsigned> loops(rank);
  for (int64_t loop = 0; loop < rank; ++loop)
    loops[op.getAxes() ? wrapAxis((*op.getAxes())[loop], rank)
                       : rank - 1 - loop] = loop;
  return context.tensors.generate(
      context.operands[0],
      AffineMap::getMultiDimMapWithTargets(rank, loops, op.getContext()),
      context.shape, context.dtype, copyElement);
}

/// Returns how many neighbours in the result come from `part`, or 0 if that is
/// not known.
static int64_t getRunLength(const Dims &part, int64_t axis) {
  return product(ArrayRef(part).drop_front(axis)).getConstant().value_or(0);
}

static Tensor join(LoweringContext &context, ArrayRef<Tensor> parts,
                   int64_t axis) {
  TensorBuilder &tensors = context.tensors;
  // Runs of a few elements are better shuffled together than stored one by one.
  Dim rows = product(ArrayRef(context.shape).take_front(axis));
  int64_t width = getRunLength(context.shape, axis);
  if (width != 0 && width <= kFewChannels &&
      rows.getConstant().value_or(kManyRows) >= kManyRows) {
    SmallVector<Value> matrices;
    for (const Tensor &part : parts)
      if (int64_t run = getRunLength(part.dims, axis))
        matrices.push_back(tensors.reshape(part, {rows, run}).value);
    if (matrices.size() == parts.size() && parts.size() > 1)
      return callRoutine<native::InterleaveOp>(context, matrices,
                                               {rows, width});
  }

  Tensor result = tensors.empty(context.shape, context.dtype);
  Dims offsets(result.getRank(), 0);
  for (const Tensor &part : parts) {
    result = tensors.insert(part, result, offsets);
    offsets[axis] = offsets[axis] + part.dims[axis];
  }
  return result;
}

static Tensor lowerConcat(ConcatOp op, LoweringContext &context) {
  return join(context, context.operands,
              wrapAxis(op.getAxis(), context.shape.size()));
}

static Tensor lowerStack(StackOp op, LoweringContext &context) {
  int64_t axis = wrapAxis(op.getAxis(), context.shape.size());
  Dims shape = context.shape;
  shape[axis] = 1;
  for (Tensor &part : context.operands)
    part = context.tensors.reshape(part, shape);
  return join(context, context.operands, axis);
}

/// Returns the place along `axis` of a result. The loops of last dims that are
/// 1 are not named, so that the lanes run along an earlier one.
static Value getPlace(ScalarBuilder &b, ArrayRef<Dim> shape, int64_t axis) {
  if (product(shape.drop_front(axis)) == 1)
    return arith::ConstantIndexOp::create(b, 0);
  return linalg::IndexOp::create(b, axis);
}

static bool takesAll(const SliceRange &range, const Dim &size) {
  return range.step == 1 && range.size == size;
}

/// Merges a few whole channels into the run of places before them, so that a
/// crop of an image fills its vectors.
static void mergeChannels(Dims &inputShape, SlicePlan &ranges, Dims &shape) {
  while (ranges.size() > 1) {
    std::optional<int64_t> channels = inputShape.back().getConstant();
    SliceRange &places = ranges.end()[-2];
    int64_t last = shape.size() - 1;
    if (!channels || *channels == 1 || *channels >= kFewChannels ||
        !takesAll(ranges.back(), *channels) || places.step != 1 ||
        ranges.back().resultAxis != last || places.resultAxis != last - 1)
      return;
    for (Dim *dim : {&places.offset, &places.size, &inputShape.end()[-2],
                     &shape.end()[-2]})
      *dim = *dim * *channels;
    ranges.pop_back();
    inputShape.pop_back();
    shape.pop_back();
  }
}

/// A slice reads its elements rather than making a strided view, so it fuses
/// into what uses it, and a negative step needs nothing more.
static Tensor lowerSlice(SliceOp, LoweringContext &context) {
  TensorBuilder &tensors = context.tensors;
  Tensor input = context.operands[0];
  SlicePlan ranges = context.getPlan<SlicePlan>();
  if (llvm::equal(ranges, input.dims, takesAll))
    return tensors.reshape(input, context.shape);
  Dims inputShape = input.dims, shape = context.shape;
  mergeChannels(inputShape, ranges, shape);
  input = tensors.reshape(input, inputShape);

  SmallVector<Value> offsets =
      llvm::map_to_vector(ranges, [&](const SliceRange &range) {
        return tensors.getIndex(range.offset);
      });
  Tensor result =
      tensors.map({}, shape, context.dtype, [&](ScalarBuilder &b, ValueRange) {
        SmallVector<Value> position = offsets;
        for (auto [index, range] : llvm::zip_equal(position, ranges)) {
          if (!range.resultAxis)
            continue;
          Value loop = getPlace(b, shape, *range.resultAxis);
          Value step = arith::ConstantIndexOp::create(b, range.step);
          index = b.createOrFold<arith::AddIOp>(
              b.createOrFold<arith::MulIOp>(loop, step), index);
        }
        return tensor::ExtractOp::create(b, input.value, position);
      });
  return tensors.reshape(result, context.shape);
}

/// Takes one pass, since a negative index is the greatest of all as an unsigned
/// number.
static void checkIndices(Location loc, TensorBuilder &tensors,
                         const Tensor &indices, const Dim &size) {
  ScalarBuilder &b = tensors.getBuilder();
  Type type = getElementTypeOrSelf(indices.value);
  Value zero =
      tensors.full({}, indices.dtype, scalar::constant(b, type, 0)).value;
  AffineMap all = b.getMultiDimIdentityMap(indices.getRank());
  auto search = linalg::GenericOp::create(
      b, zero.getType(), indices.value, zero,
      ArrayRef{all, AffineMap::get(indices.getRank(), 0, b.getContext())},
      SmallVector(indices.getRank(), utils::IteratorType::reduction),
      [](OpBuilder &nested, Location loc, ValueRange x) {
        linalg::YieldOp::create(
            nested, loc, arith::MaxUIOp::create(nested, loc, x).getResult());
      });
  Value greatest = scalar::toIndex(
      b, tensor::ExtractOp::create(b, search.getResult(0), ValueRange()));
  Value limit = tensors.getIndex(size);
  Value areValid = b.createOrFold<arith::OrIOp>(
      arith::CmpIOp::create(b, arith::CmpIPredicate::ult, greatest, limit),
      b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::eq,
                                    tensors.getIndex(product(indices.dims)),
                                    tensors.getIndex(0)));
  (CheckBuilder(loc) << "index " << greatest << " is not in [0, " << limit
                     << ")")
      .build(b, areValid);
}

static Tensor lowerGather(GatherOp op, LoweringContext &context) {
  const Tensor &table = context.operands[0], &indices = context.operands[1];
  int64_t axis = wrapAxis(op.getAxis(), table.getRank());
  int64_t batchDims = op.getBatchDims();
  int64_t indexDims = indices.getRank() - batchDims;
  checkIndices(op.getLoc(), context.tensors, indices, table.dims[axis]);

  SmallVector<unsigned> loops;
  for (int64_t dim = 0; dim < indices.getRank(); ++dim)
    loops.push_back(dim < batchDims ? dim : axis + dim - batchDims);
  AffineMap map = AffineMap::getMultiDimMapWithTargets(context.shape.size(),
                                                       loops, op.getContext());
  return context.tensors.generate(
      indices, map, context.shape, context.dtype,
      [&](ScalarBuilder &b, ValueRange x) {
        SmallVector<Value> position;
        for (int64_t dim = 0; dim < table.getRank(); ++dim)
          position.push_back(
              dim == axis ? scalar::toIndex(b, x[0])
                          : getPlace(b, context.shape,
                                     dim < axis ? dim : dim + indexDims - 1));
        return tensor::ExtractOp::create(b, table.value, position);
      });
}

void late::addMovementLowerings(Lowerings &lowerings) {
  lowerings.add<ConstantOp>(lowerConstant);
  lowerings.add<SetShapeOp, ReshapeOp, ExpandDimsOp, SqueezeOp>(lowerReshape);
  lowerings.add<BroadcastToOp, FillOp>(lowerBroadcast);
  lowerings.add<GrowOp>(lowerGrow);
  lowerings.add<RangeOp>(lowerRange);
  lowerings.add<TransposeOp>(lowerTranspose);
  lowerings.add<ConcatOp>(lowerConcat);
  lowerings.add<StackOp>(lowerStack);
  lowerings.add<SliceOp>(lowerSlice);
  lowerings.add<GatherOp>(lowerGather);
}
