//===- ViewPatterns.cpp - Lets fusion see through views -------------------===//

#include "ViewPatterns.h"

#include "../Reductions.h"
#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace latebind;

/// Returns whether `size` is known to be that of a dynamic dim of `tensor`.
static bool hasSize(Value tensor, int64_t dim, OpFoldResult size) {
  auto query = cast<Value>(size).getDefiningOp<tensor::DimOp>();
  if (query && query.getSource() == tensor && query.getConstantIndex() == dim)
    return true;
  if (auto op = tensor.getDefiningOp<DestinationStyleOpInterface>())
    return hasSize(op.getTiedOpOperand(cast<OpResult>(tensor))->get(), dim,
                   size);
  auto empty = tensor.getDefiningOp<tensor::EmptyOp>();
  return empty && empty.getMixedSizes()[dim] == size;
}

AffineMap latebind::matchUnitReshape(native::ReshapeOp op) {
  RankedTensorType from = op.getSource().getType(), to = op.getType();
  auto getLongDims = [](RankedTensorType type) {
    return llvm::filter_to_vector(llvm::seq(type.getRank()), [&](int64_t dim) {
      return type.getDimSize(dim) != 1;
    });
  };
  SmallVector<int64_t> fromDims = getLongDims(from), toDims = getLongDims(to);
  if (fromDims.size() != toDims.size() || llvm::is_contained(to.getShape(), 0))
    return {};
  SmallVector<AffineExpr> subscripts(from.getRank(),
                                     getAffineConstantExpr(0, op.getContext()));
  for (auto [fromDim, toDim] : llvm::zip(fromDims, toDims)) {
    // A single dynamic size follows from the number of elements.
    if (from.getDimSize(fromDim) != to.getDimSize(toDim) ||
        (to.isDynamicDim(toDim) && to.getNumDynamicDims() > 1 &&
         !hasSize(op.getSource(), fromDim, op.getMixedSizes()[toDim])))
      return {};
    subscripts[fromDim] = getAffineDimExpr(toDim, op.getContext());
  }
  return AffineMap::get(to.getRank(), /*symbolCount=*/0, subscripts,
                        op.getContext());
}

static bool hasPlainMaps(linalg::GenericOp op) {
  return !matchMatmul(op) &&
         llvm::all_of(op.getIndexingMapsArray(), [](AffineMap map) {
           return map.isProjectedPermutation(/*allowZeroInResults=*/true);
         });
}

static bool isPlainMap(linalg::GenericOp op) {
  return op.getNumResults() == 1 && hasPlainMaps(op) &&
         !op.hasIndexSemantics() &&
         op.getIndexingMapsArray().back().isIdentity() &&
         !op.isInitTensor(op.getDpsInitOperand(0));
}

/// Returns what the body of `op` makes of `inputs`, in a tensor of `sizes`.
static Value rebuild(PatternRewriter &rewriter, linalg::GenericOp op,
                     ValueRange inputs, SmallVector<AffineMap> maps,
                     ArrayRef<OpFoldResult> sizes) {
  Value empty = tensor::EmptyOp::create(rewriter, op.getLoc(), sizes,
                                        getElementTypeOrSelf(op.getResult(0)));
  maps.back() = rewriter.getMultiDimIdentityMap(sizes.size());
  auto copy = linalg::GenericOp::create(
      rewriter, op.getLoc(), empty.getType(), inputs, empty, maps,
      SmallVector<utils::IteratorType>(sizes.size(),
                                       utils::IteratorType::parallel));
  rewriter.cloneRegionBefore(op.getRegion(), copy.getRegion(),
                             copy.getRegion().end());
  return copy.getResult(0);
}

/// Makes `op` work in the shape of the reshape's source, and reshapes after it.
static void sinkReshape(PatternRewriter &rewriter, linalg::GenericOp op,
                        OpOperand &operand, AffineMap toSource) {
  auto reshape = operand.get().getDefiningOp<native::ReshapeOp>();
  SmallVector<OpFoldResult> sizes = reshape.getMixedSizes(), sourceSizes;
  for (AffineExpr subscript : toSource.getResults()) {
    auto dim = dyn_cast<AffineDimExpr>(subscript);
    sourceSizes.push_back(dim ? sizes[dim.getPosition()]
                              : rewriter.getIndexAttr(1));
  }
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  for (AffineMap &map : maps)
    map = map.compose(inverseAndBroadcastProjectedPermutation(toSource));
  SmallVector<Value> inputs = op.getInputs();
  inputs[operand.getOperandNumber()] = reshape.getSource();
  maps[operand.getOperandNumber()] =
      rewriter.getMultiDimIdentityMap(sourceSizes.size());
  rewriter.replaceOpWithNewOp<native::ReshapeOp>(
      op, rebuild(rewriter, op, inputs, maps, sourceSizes), sizes);
}

/// Makes `op` read the source of a reshape. Where it can, `op` takes that shape
/// too, so that it can be the source's epilogue.
static LogicalResult foldReshape(linalg::GenericOp op,
                                 PatternRewriter &rewriter) {
  for (OpOperand *operand : op.getDpsInputOperands()) {
    auto reshape = operand->get().getDefiningOp<native::ReshapeOp>();
    AffineMap toSource = reshape ? matchUnitReshape(reshape) : AffineMap();
    if (!toSource || !hasPlainMaps(op))
      continue;
    SmallVector<AffineMap> maps = op.getIndexingMapsArray();
    AffineMap &map = maps[operand->getOperandNumber()];
    if (map.isIdentity() && isPlainMap(op) && reshape->hasOneUse() &&
        reshape.getType().getShape() == op.getShape(op.getDpsInitOperand(0)) &&
        toSource.getNumResults() != 0 &&
        reshape.getSource().getDefiningOp<linalg::LinalgOp>()) {
      sinkReshape(rewriter, op, *operand, toSource);
      return success();
    }
    map = toSource.compose(map);
    // Some operand must still give each loop its size.
    if (!inversePermutation(concatAffineMaps(maps, op.getContext())))
      continue;
    rewriter.modifyOpInPlace(op, [&] {
      operand->set(reshape.getSource());
      op.setIndexingMapsAttr(rewriter.getAffineMapArrayAttr(maps));
    });
    return success();
  }
  return failure();
}

/// Stretches the inputs of an elementwise op instead of its result.
static LogicalResult hoistStretch(native::StretchOp stretch,
                                  PatternRewriter &rewriter) {
  auto op = stretch.getSource().getDefiningOp<linalg::GenericOp>();
  if (!op || !isPlainMap(op) || !op->hasOneUse() || !stretch->hasOneUse())
    return failure();
  OpOperand &use = *stretch->use_begin();
  auto reader = dyn_cast<linalg::GenericOp>(use.getOwner());
  if (!reader || reader->getBlock() != op->getBlock() ||
      !reader.getMatchingIndexingMap(&use).isPermutation())
    return failure();

  SmallVector<OpFoldResult> sizes = stretch.getMixedSizes();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<Value> inputs = op.getInputs();
  for (auto [input, map] : llvm::zip(inputs, maps)) {
    SmallVector<int64_t> axes;
    for (int64_t axis : stretch.getAxes())
      if (auto dim = map.getResultPosition(rewriter.getAffineDimExpr(axis)))
        axes.push_back(*dim);
    if (axes.empty())
      continue;
    SmallVector<OpFoldResult> inputSizes =
        tensor::getMixedSizes(rewriter, op.getLoc(), input);
    for (int64_t dim : axes)
      inputSizes[dim] = sizes[map.getDimPosition(dim)];
    input = native::StretchOp::create(rewriter, op.getLoc(), input, inputSizes,
                                      axes);
  }
  rewriter.replaceOp(stretch, rebuild(rewriter, op, inputs, maps, sizes));
  return success();
}

void latebind::populateViewPatterns(RewritePatternSet &patterns) {
  patterns.add(foldReshape);
  patterns.add(hoistStretch);
  native::ReshapeOp::getCanonicalizationPatterns(patterns,
                                                 patterns.getContext());
  native::StretchOp::getCanonicalizationPatterns(patterns,
                                                 patterns.getContext());
}
