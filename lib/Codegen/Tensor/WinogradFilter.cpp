//===- WinogradFilter.cpp - The weights of a kernel.winograd --------------===//

#include "WinogradFilter.h"

#include "latebind/Dialect/Native/NativeOps.h"
#include "latebind/Support/MlirTypes.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace latebind;

WinogradFilter::WinogradFilter(const WinogradPlan &plan) : plan(plan) {
  const ConvolutionShape &shape = plan.shape;
  limits = {plan.across.getBlocks(), shape.through.window, shape.down.window,
            shape.across.window,     shape.channels,       shape.outputs};
  MLIRContext *context = plan.down.getContext();
  WinogradLayout layout = plan.getLayout();
  SmallVector<int64_t> sizes{
      llvm::divideCeilSigned(shape.outputs, plan.panel.width)};
  sizes.append(layout.getPanelShape());
  type = RankedTensorType::get(sizes, Float32Type::get(context));

  AffineExpr panel, block, tap, step, output;
  bindDims(context, panel, block, tap, step, output);
  // As `[block across][plane][block down][phase down][phase across][channel]`.
  SmallVector<AffineExpr> depth =
      delinearize(block * layout.panel.blockDepth + step,
                  computeStrides({limits[0], limits[1], plan.down.getBlocks(),
                                  plan.down.getPhases(),
                                  plan.across.getPhases(), shape.channels}));
  auto locate = [](kernel::WinogradAxisAttr axis, AffineExpr block,
                   AffineExpr tap, AffineExpr phase) {
    return (block * axis.getTaps() + tap) * axis.getPhases() + phase;
  };
  int64_t tapsAcross = plan.across.getTaps();
  source = AffineMap::get(
      5, /*symbolCount=*/0,
      {depth[0], depth[1],
       locate(plan.down, depth[2], tap.floorDiv(tapsAcross), depth[3]),
       locate(plan.across, depth[0], tap % tapsAcross, depth[4]), depth[5],
       panel * plan.panel.width + output},
      context);
}

/// Fills in the points of each block of the depth from its taps.
void WinogradFilter::transform(MutableArrayRef<float> packed) const {
  Winograd::Matrix down = Winograd(plan.down).filter,
                   across = Winograd(plan.across).filter;
  int64_t size = plan.panel.blockDepth * plan.panel.width;
  for (; !packed.empty();
       packed = packed.drop_front(type.getDimSize(2) * size)) {
    float *next = &packed[down[0].size() * across[0].size() * size];
    for (ArrayRef<double> ys : down) {
      for (ArrayRef<double> xs : across) {
        for (int64_t element : llvm::seq(size)) {
          double sum = 0;
          const float *weight = &packed[element];
          for (double y : ys)
            for (double x : xs)
              sum += y * x * *std::exchange(weight, weight + size);
          *next++ = float(sum);
        }
      }
    }
  }
}

TypedAttr WinogradFilter::packConstant(ArrayRef<float> weights,
                                       DType stored) const {
  std::vector<float> packed(type.getNumElements());
  SmallVector<int64_t> to = computeStrides(type.getShape()),
                       from = computeStrides(limits);
  from[0] = 0;
  int64_t width = type.getShape().back(), outputs = limits.back();
  for (int64_t row = 0; row < to[0]; row += width) {
    SmallVector<int64_t> place = delinearize(row, to);
    if (place[2] >= plan.down.getTaps() * plan.across.getTaps())
      continue;
    SmallVector<int64_t, 4> indices = source.compose(place);
    if (!llvm::equal(indices, limits, std::less()))
      continue;
    ArrayRef<float> rest = weights.slice(linearize(indices, from), outputs);
    for (int64_t first = 0; first < outputs; first += width)
      llvm::copy(rest.drop_front(first).take_front(width),
                 packed.begin() + first / width * to[0] + row);
  }
  if (plan.panel.isTransformed)
    transform(packed);
  return visitCType(stored, [&](auto zero) -> TypedAttr {
    auto elements = llvm::to_vector_of<decltype(zero), 0>(llvm::map_range(
        packed, [](float weight) { return decltype(zero)(weight); }));
    return DenseResourceElementsAttr::get(
        RankedTensorType::get(type.getShape(),
                              getStorageType(type.getContext(), stored)),
        "winograd",
        HeapAsmResourceBlob::allocateAndCopyInferAlign(ArrayRef(elements)));
  });
}

Operation *WinogradFilter::packFixed(ImplicitLocOpBuilder &outer,
                                     Value filter) const {
  filter = native::ReshapeOp::create(
      outer, filter,
      getAsIndexOpFoldResult(outer.getContext(),
                             ArrayRef(limits).drop_front()));
  auto body = [&](OpBuilder &builder, Location loc, ValueRange) {
    ImplicitLocOpBuilder b(loc, builder);
    SmallVector<Value> indices;
    for (unsigned loop : llvm::seq(source.getNumDims()))
      indices.push_back(linalg::IndexOp::create(b, loop));
    indices = *affine::expandAffineMap(b, loc, source, indices);
    Value exists = arith::ConstantOp::create(b, b.getBoolAttr(true));
    for (auto [index, limit] : llvm::zip_equal(indices, limits)) {
      Value last = arith::ConstantIndexOp::create(b, limit - 1);
      exists = arith::AndIOp::create(
          b, exists,
          arith::CmpIOp::create(b, arith::CmpIPredicate::sle, index, last));
      index = arith::MinSIOp::create(b, index, last);
    }
    Value weight =
        tensor::ExtractOp::create(b, filter, ValueRange(indices).drop_front());
    Value zero = arith::ConstantOp::create(b, b.getF32FloatAttr(0));
    linalg::YieldOp::create(
        b, arith::SelectOp::create(b, exists, weight, zero).getResult());
  };
  Value empty = tensor::EmptyOp::create(outer, type, ValueRange());
  return linalg::GenericOp::create(
      outer, type, /*inputs=*/ValueRange(), empty,
      outer.getMultiDimIdentityMap(5),
      SmallVector<utils::IteratorType>(5, utils::IteratorType::parallel), body);
}
