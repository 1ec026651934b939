//===- Windows.cpp - Lowers convolution, pooling and padding --------------===//

#include "Lowering.h"
#include "Scalars.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

using ScalarBuilder = scalar::Builder;

static Tensor pad(TensorBuilder &tensors, const Tensor &input,
                  ArrayRef<Padding> amounts, Value element) {
  Dims before, after, shape;
  for (auto [dim, padding] : llvm::zip_equal(input.dims, amounts)) {
    before.push_back(padding.before);
    after.push_back(padding.after);
    shape.push_back(padding.before + dim + padding.after);
  }
  if (shape == input.dims)
    return input;
  if (llvm::is_contained(input.dims, 0))
    return tensors.full(shape, input.dtype, element);
  SmallVector<OpFoldResult> low = tensors.getSizes(before);
  Value padded =
      tensor::PadOp::create(tensors.getBuilder(), Type(), input.value, low,
                            tensors.getSizes(after), element);
  return tensors.wrap(padded, std::move(shape), input.dtype);
}

/// Returns the scalar that an op's third operand holds.
static Value readBorder(LoweringContext &context) {
  return tensor::ExtractOp::create(context.tensors.getBuilder(),
                                   context.operands[2].value, ValueRange());
}

static Tensor lowerPad(PadOp, LoweringContext &context) {
  return pad(context.tensors, context.operands[0], context.getPlan<PadPlan>(),
             readBorder(context));
}

static Tensor padSpace(LoweringContext &context, Value element) {
  PadPlan amounts(context.operands[0].getRank());
  for (auto [axis, dim] : llvm::enumerate(context.getPlan<WindowPlan>()))
    amounts[axis + 1] = dim.padding;
  return pad(context.tensors, context.operands[0], amounts, element);
}

/// Returns the subscripts (batch, space...) of the padded input, given the
/// loops (batch, places...) from 0 and those over the window from
/// `firstWindowLoop`. A window of size 1 is left out, so that places merge.
static SmallVector<AffineExpr> slide(const WindowPlan &plan,
                                     unsigned firstWindowLoop, Builder &b) {
  SmallVector<AffineExpr> subscripts = {b.getAffineDimExpr(0)};
  for (auto [axis, dim] : llvm::enumerate(plan))
    subscripts.push_back(b.getAffineDimExpr(1 + axis) * dim.stride +
                         b.getAffineDimExpr(firstWindowLoop + axis) *
                             (dim.size == 1 ? 0 : dim.dilation));
  return subscripts;
}

namespace {
/// One of the three tensors of a convolution, with its channels split into
/// groups, and how the loops index it.
struct View {
  Dims dims;
  SmallVector<AffineExpr> subscripts;
};

/// The loops are (batch, places..., group, output, window..., channel). With
/// one group there is no loop for it, and with several none of size 1 within a
/// group, so that a depthwise convolution runs along its channels.
struct ConvLoops {
  ConvLoops(LoweringContext &context, ArrayRef<Dim> inputDims,
            ArrayRef<Dim> filterDims, ArrayRef<Dim> outputDims, int64_t groups);

  AffineMap getMap(const View &view) const {
    return AffineMap::get(count, /*symbolCount=*/0, view.subscripts,
                          view.subscripts.front().getContext());
  }

  unsigned count;
  View input, filter, output;
};
} // namespace

ConvLoops::ConvLoops(LoweringContext &context, ArrayRef<Dim> inputDims,
                     ArrayRef<Dim> filterDims, ArrayRef<Dim> outputDims,
                     int64_t groups) {
  Builder &b = context.tensors.getBuilder();
  const auto &plan = context.getPlan<WindowPlan>();
  const Dim &channels = filterDims[plan.size()];
  Dim outputs = context.algebra.floorDiv(filterDims.back(), groups);
  bool hasGroups = groups > 1;
  bool hasOutputs = !hasGroups || outputs != 1;
  bool hasChannels = !hasGroups || channels != 1;
  unsigned groupLoop = 1 + plan.size();
  unsigned outputLoop = groupLoop + hasGroups;
  unsigned windowLoop = outputLoop + hasOutputs;
  unsigned channelLoop = windowLoop + plan.size();
  count = channelLoop + hasChannels;

  ArrayRef<AffineExpr> all = b.getMultiDimIdentityMap(count).getResults();
  input = {Dims(inputDims.drop_back()), slide(plan, windowLoop, b)};
  filter = {Dims(filterDims.drop_back(2)),
            llvm::to_vector(all.slice(windowLoop, plan.size()))};
  output = {Dims(outputDims.drop_back()),
            llvm::to_vector(all.take_front(groupLoop))};
  auto addDim = [&](View &view, bool exists, const Dim &size, unsigned loop) {
    if (!exists)
      return;
    view.dims.push_back(size);
    view.subscripts.push_back(all[loop]);
  };
  addDim(input, hasGroups, groups, groupLoop);
  addDim(input, hasChannels, channels, channelLoop);
  addDim(filter, hasChannels, channels, channelLoop);
  for (View *view : {&filter, &output}) {
    addDim(*view, hasGroups, groups, groupLoop);
    addDim(*view, hasOutputs, outputs, outputLoop);
  }
}

/// Sums the products of the padded input and the second operand, which
/// `factor` describes, into `result`. The loops of the result come first.
static Tensor contract(LoweringContext &context, const Tensor &padded,
                       const ConvLoops &loops, const View &factor,
                       const View &result) {
  TensorBuilder &tensors = context.tensors;
  ScalarBuilder &b = tensors.getBuilder();
  SetVector<AffineExpr> order(llvm::from_range, result.subscripts);
  order.insert_range(factor.subscripts);
  AffineMap reorder =
      inversePermutation(loops.getMap({{}, llvm::to_vector(order)}));
  auto getMap = [&](const View &view) {
    return loops.getMap(view).compose(reorder);
  };
  Tensor lhs = tensors.reshape(padded, loops.input.dims);
  Tensor rhs = tensors.reshape(context.operands[1], factor.dims);
  Value zero = scalar::getIdentity(b, Combiner::Add, context.dtype);
  Tensor sums = tensors.sumProducts(
      lhs, rhs, {getMap(loops.input), getMap(factor), getMap(result)},
      tensors.full(result.dims, context.dtype, zero));
  return tensors.reshape(sums, context.shape);
}

static Tensor padWithZeros(LoweringContext &context) {
  return padSpace(context, scalar::getIdentity(context.tensors.getBuilder(),
                                               Combiner::Add, context.dtype));
}

template <typename OpTy>
static Tensor lowerConv(OpTy op, LoweringContext &context) {
  Tensor input = std::is_same_v<OpTy, ConvOp>
                     ? padWithZeros(context)
                     : padSpace(context, readBorder(context));
  ConvLoops loops(context, input.dims, context.operands[1].dims, context.shape,
                  op.getGroups());
  return contract(context, input, loops, loops.filter, loops.output);
}

static Tensor lowerConvFilterGradient(ConvFilterGradientOp op,
                                      LoweringContext &context) {
  Tensor input = padWithZeros(context);
  ConvLoops loops(context, input.dims, context.shape, context.operands[1].dims,
                  op.getGroups());
  return contract(context, input, loops, loops.output, loops.filter);
}

/// Divides the sum of each window by the number of its elements that are not
/// padding.
static Tensor divideByCounts(LoweringContext &context, const Tensor &sums) {
  TensorBuilder &tensors = context.tensors;
  const auto &plan = context.getPlan<WindowPlan>();
  SmallVector<Value> starts, ends;
  for (auto [axis, dim] : llvm::enumerate(plan)) {
    starts.push_back(tensors.getIndex(dim.padding.before));
    ends.push_back(tensors.getIndex(dim.padding.before +
                                    context.operands[0].dims[axis + 1]));
  }
  Tensor counts = tensors.generate(
      {}, {}, Dims(ArrayRef(sums.dims).slice(1, plan.size())), sums.dtype,
      [&](ScalarBuilder &b, ValueRange) {
        auto index = [&](int64_t value) {
          return scalar::constant(b, b.getIndexType(), value);
        };
        Value count = index(1);
        for (auto [axis, dim] : llvm::enumerate(plan)) {
          Value covered = index(*dim.size.getConstant());
          if (dim.padding.before != 0 || dim.padding.after != 0) {
            Value first = arith::MulIOp::create(
                b, linalg::IndexOp::create(b, axis), index(dim.stride));
            Value end = arith::MinSIOp::create(
                b, arith::AddIOp::create(b, first, covered), ends[axis]);
            covered = arith::SubIOp::create(
                b, end, arith::MaxSIOp::create(b, first, starts[axis]));
          }
          count = arith::MulIOp::create(b, count, covered);
        }
        return scalar::fromIndex(b, count, sums.dtype);
      });
  // With the counts apart, the division can be the pooling's epilogue.
  AffineMap all = tensors.getBuilder().getMultiDimIdentityMap(sums.getRank());
  return tensors.generate(
      {sums, counts}, {all, all.getSliceMap(1, plan.size())}, sums.dims,
      sums.dtype, [](ScalarBuilder &b, ValueRange x) -> Value {
        return arith::DivFOp::create(b, x[0], x[1]);
      });
}

static Tensor lowerPool(PoolOp op, LoweringContext &context) {
  TensorBuilder &tensors = context.tensors;
  ScalarBuilder &b = tensors.getBuilder();
  const auto &plan = context.getPlan<WindowPlan>();
  Combiner combiner =
      op.getKind() == Reduction::Max ? Combiner::Max : Combiner::Add;
  Value identity = scalar::getIdentity(b, combiner, context.dtype);

  unsigned rank = context.shape.size(), loops = rank + plan.size();
  SmallVector<AffineExpr> inputAt = slide(plan, rank, b);
  inputAt.push_back(b.getAffineDimExpr(rank - 1));
  AffineMap all = AffineMap::getMultiDimIdentityMap(loops, b.getContext());
  // As in linalg's own pooling ops, an unread operand bounds the window's
  // loops.
  Tensor window = tensors.empty(Dims(op.getWindow()), context.dtype);
  Tensor result =
      tensors.accumulate({padSpace(context, identity), window},
                         {AffineMap::get(loops, 0, inputAt, b.getContext()),
                          all.getMinorSubMap(plan.size())},
                         tensors.full(context.shape, context.dtype, identity),
                         all.getMajorSubMap(rank), combiner,
                         [](ScalarBuilder &, ValueRange x) { return x[0]; });
  return combiner == Combiner::Max ? result : divideByCounts(context, result);
}

void late::addWindowLowerings(Lowerings &lowerings) {
  lowerings.add<PadOp>(lowerPad);
  lowerings.add<ConvOp>(lowerConv<ConvOp>);
  lowerings.add<WideningConvOp>(lowerConv<WideningConvOp>);
  lowerings.add<ConvFilterGradientOp>(lowerConvFilterGradient);
  lowerings.add<PoolOp>(lowerPool);
}
