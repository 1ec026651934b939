//===- Scatter.cpp - Lowers a scatter to a loop ---------------------------===//

#include "Lowering.h"
#include "Scalars.h"

#include "latebind/Dialect/Late/Analysis/CheckBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

using ScalarBuilder = scalar::Builder;

static Value index(ScalarBuilder &b, int64_t value) {
  return arith::ConstantIndexOp::create(b, value);
}

/// Builds `for i in [from, to): tensor = step(i, tensor)`.
static Value repeat(ScalarBuilder &b, Value from, Value to, Value tensor,
                    function_ref<Value(Value, Value)> step) {
  auto loop = scf::ForOp::create(b, from, to, index(b, 1), tensor);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  scf::YieldOp::create(b,
                       step(loop.getInductionVar(), loop.getRegionIterArg(0)));
  return loop.getResult(0);
}

/// An extreme keeps a NaN, but not the order of the two zeros, which would take
/// twice as long.
static Value combineUpdate(ScalarBuilder &b, Reduction kind, DType dtype,
                           Value old, Value update) {
  if (!isFloat(dtype) || (kind != Reduction::Min && kind != Reduction::Max))
    return scalar::combine(b, getCombiner(kind), dtype, old, update);
  Value wins = scalar::compare(
      b, kind == Reduction::Min ? Comparison::Less : Comparison::Greater, dtype,
      update, old);
  Value isNaN = scalar::compare(b, Comparison::NotEqual, dtype, update, update);
  // Setting every bit makes a NaN. A second select would become a masked store,
  // which is slow on AMD's AVX2.
  Type bits = b.getIntegerType(8 * getByteWidth(dtype));
  Value best = arith::BitcastOp::create(
      b, bits, arith::SelectOp::create(b, wins, update, old));
  return arith::BitcastOp::create(
      b, old.getType(),
      arith::OrIOp::create(b, best, arith::ExtSIOp::create(b, bits, isNaN)));
}

/// Returns the indices of element `position` in a tensor of shape `sizes`.
static SmallVector<Value> unravel(TensorBuilder &tensors, Value position,
                                  ArrayRef<Dim> sizes) {
  ScalarBuilder &b = tensors.getBuilder();
  SmallVector<Value> indices;
  for (const Dim &size : llvm::reverse(sizes.drop_front())) {
    Value divisor =
        arith::MaxUIOp::create(b, tensors.getIndex(size), index(b, 1));
    indices.push_back(arith::RemUIOp::create(b, position, divisor));
    position = arith::DivUIOp::create(b, position, divisor);
  }
  indices.push_back(position);
  return llvm::to_vector(llvm::reverse(indices));
}

static Tensor buildScatter(ScatterOp op, LoweringContext &context,
                           Tensor result, int64_t depth) {
  TensorBuilder &tensors = context.tensors;
  ScalarBuilder &b = tensors.getBuilder();
  const Tensor &indices = context.operands[1], &updates = context.operands[2];
  ArrayRef<Dim> merged = ArrayRef(result.dims).take_front(depth);
  Value limit = tensors.getIndex(product(merged)),
        count = tensors.getIndex(indices.dims[0]);
  SmallVector<OpFoldResult> sizes = tensors.getSizes(result.dims);
  std::fill_n(sizes.begin(), depth, b.getIndexAttr(1));
  SmallVector<OpFoldResult> strides(sizes.size(), b.getIndexAttr(1));
  auto combine = [&](ScalarBuilder &b, Value old, Value update) {
    return combineUpdate(b, *op.getKind(), context.dtype, old, update);
  };

  auto updateElement = [&](Value base, ValueRange place, Value step) -> Value {
    Value element = tensor::ExtractOp::create(b, updates.value, step);
    if (op.getKind())
      element = combine(b, tensor::ExtractOp::create(b, base, place), element);
    return tensor::InsertOp::create(b, element, base, place);
  };
  auto updateRow = [&](Value base, ValueRange place, Value step) -> Value {
    size_t rank = updates.getRank();
    SmallVector<OpFoldResult> offsets(rank, b.getIndexAttr(0));
    offsets[0] = step;
    Value slice = tensor::ExtractSliceOp::create(
        b, updates.value, offsets, ArrayRef(sizes).take_back(rank),
        ArrayRef(strides).take_back(rank));
    offsets.resize(sizes.size(), b.getIndexAttr(0));
    llvm::copy(place, offsets.begin());
    if (op.getKind()) {
      auto type = cast<RankedTensorType>(slice.getType());
      Value old = tensor::ExtractSliceOp::create(b, type, base, offsets, sizes,
                                                 strides);
      AffineMap same = b.getMultiDimIdentityMap(rank);
      slice = linalg::GenericOp::create(
                  b, type, slice, old, ArrayRef{same, same},
                  SmallVector(rank, utils::IteratorType::parallel),
                  [&](OpBuilder &nested, Location loc, ValueRange x) {
                    ScalarBuilder inner(loc, nested);
                    linalg::YieldOp::create(inner, combine(inner, x[1], x[0]));
                  })
                  .getResult(0);
    }
    return tensor::InsertSliceOp::create(b, slice, base, offsets, sizes,
                                         strides);
  };

  result.value =
      repeat(b, index(b, 0), count, result.value, [&](Value step, Value base) {
        Value row = scalar::toIndex(
            b, tensor::ExtractOp::create(b, indices.value, step));
        (CheckBuilder(op.getLoc())
         << "index " << row << " is not in [0, " << limit << ")")
            .build(b, arith::CmpIOp::create(b, arith::CmpIPredicate::ult, row,
                                            limit));
        SmallVector<Value> place = unravel(tensors, row, merged);
        return result.getRank() == depth ? updateElement(base, place, step)
                                         : updateRow(base, place, step);
      });
  return result;
}

static Tensor lowerScatter(ScatterOp op, LoweringContext &context) {
  const Tensor &base = context.operands[0];
  if (context.operands[1].dims[0] == 0)
    return base;
  // A reshape saves dividing each index, but a loop would copy what it reshapes
  // in each turn.
  int64_t depth = op.getDepth();
  if (depth == 1 || op->getParentOfType<scf::WhileOp>())
    return buildScatter(op, context, base, depth);
  Dims rows(ArrayRef(base.dims).drop_front(depth - 1));
  rows.front() = product(ArrayRef(base.dims).take_front(depth));
  TensorBuilder &tensors = context.tensors;
  return tensors.reshape(
      buildScatter(op, context, tensors.reshape(base, rows), /*depth=*/1),
      base.dims);
}

void late::addScatterLowerings(Lowerings &lowerings) {
  lowerings.add<ScatterOp>(lowerScatter);
}
