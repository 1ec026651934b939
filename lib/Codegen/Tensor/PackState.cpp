//===- PackState.cpp - Pack kept weights when they are set ----------------===//

#include "PackedLayout.h"
#include "Preparer.h"
#include "latebind/Codegen/Passes.h"
#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace latebind {
#define GEN_PASS_DEF_PACKSTATEPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;

/// Returns the offset of iteration number `position` of `loops`.
static AffineExpr getOffset(const PackedLayout::Loops &loops,
                            AffineExpr position) {
  AffineExpr offset = getAffineConstantExpr(0, position.getContext());
  if (loops.empty())
    return offset;
  for (auto [size, stride] : llvm::reverse(llvm::drop_begin(loops))) {
    offset = offset + position % size * stride;
    position = position.floorDiv(size);
  }
  return offset + position * loops.front().second;
}

/// Returns the element of `source` that belongs at the current iteration of a
/// loop nest over the dims of `layout`, or zero where it is padded.
static Value buildElement(ImplicitLocOpBuilder &b, Value source,
                          const PackedLayout &layout) {
  SmallVector<Value> indices;
  for (unsigned loop : llvm::seq(5))
    indices.push_back(linalg::IndexOp::create(b, loop));
  auto evaluate = [&](AffineExpr expression) {
    return affine::expandAffineExpr(b, b.getLoc(), expression, indices, {});
  };
  auto isBelow = [&](AffineExpr expression, int64_t limit) -> Value {
    return arith::CmpIOp::create(b, arith::CmpIPredicate::slt,
                                 evaluate(expression),
                                 arith::ConstantIndexOp::create(b, limit));
  };

  AffineExpr batch, panel, step, column, lane;
  bindDims(b.getContext(), batch, panel, step, column, lane);
  int64_t paddedRun = llvm::alignTo(layout.depthRun, layout.stepDepth);
  AffineExpr padded = step * layout.stepDepth + lane;
  AffineExpr inRun = padded % paddedRun;
  AffineExpr depth = padded.floorDiv(paddedRun) * layout.depthRun + inRun;
  AffineExpr n = panel * layout.width + column;
  Value offset =
      evaluate(getOffset(layout.batches, batch) +
               getOffset(layout.depths, depth) + n * layout.columnStride);
  if (layout.columns % layout.width == 0 && paddedRun == layout.depthRun)
    return tensor::ExtractOp::create(b, source, offset);

  Value exists = arith::AndIOp::create(b, isBelow(n, layout.columns),
                                       isBelow(inRun, layout.depthRun));
  offset = arith::SelectOp::create(b, exists, offset,
                                   arith::ConstantIndexOp::create(b, 0));
  Value element = tensor::ExtractOp::create(b, source, offset);
  return arith::SelectOp::create(
      b, exists, element,
      arith::ConstantOp::create(b, b.getZeroAttr(element.getType())));
}

static void pack(kernel::MatmulOp op, Preparer &preparer) {
  bool isKept = isFixed(op.getRhs());
  ImplicitLocOpBuilder b(op.getLoc(), isKept ? op : findRepeatingLoop(op));
  auto reshape = [&](Value value, ArrayRef<int64_t> shape) -> Value {
    return native::ReshapeOp::create(
        b, value, getAsIndexOpFoldResult(b.getContext(), shape));
  };
  PackedLayout layout(op);
  ShapedType type = op.getRhs().getType();
  Value source = reshape(op.getRhs(), type.getNumElements());
  Value empty = tensor::EmptyOp::create(
      b,
      ArrayRef{llvm::product_of(ArrayRef(layout.shape).drop_back()),
               llvm::divideCeilSigned(layout.columns, layout.width),
               layout.paddedDepth / layout.stepDepth, layout.width,
               layout.stepDepth},
      type.getElementType());
  auto packing = linalg::GenericOp::create(
      b, empty.getType(), /*inputs=*/ValueRange(), empty,
      b.getMultiDimIdentityMap(5),
      SmallVector<utils::IteratorType>(5, utils::IteratorType::parallel),
      [&](OpBuilder &builder, Location loc, ValueRange) {
        ImplicitLocOpBuilder body(loc, builder);
        linalg::YieldOp::create(body, buildElement(body, source, layout));
      });
  layout.apply(
      op, reshape(isKept ? preparer.prepare(packing) : packing.getResult(0),
                  layout.shape));
}

namespace {
struct PackStatePass : latebind::impl::PackStatePassBase<PackStatePass> {
  void runOnOperation() override {
    SmallVector<kernel::MatmulOp> products;
    getOperation().walk([&](kernel::MatmulOp op) {
      if (op.getTiling() && !op.getPacked() &&
          (isFixed(op.getRhs()) || findRepeatingLoop(op)) &&
          op.getRhs().getType().getNumElements() > 0)
        products.push_back(op);
    });
    Preparer preparer(getOperation());
    for (kernel::MatmulOp op : products)
      pack(op, preparer);
    preparer.dropUnusedArguments();
  }
};
} // namespace
