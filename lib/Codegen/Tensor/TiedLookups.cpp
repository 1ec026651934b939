//===- TiedLookups.cpp - Lookups in a matrix that is packed ---------------===//

#include "TiedLookups.h"

#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace latebind;

/// A lookup in panels reads across cache lines. From this size on, that is
/// little beside the product, and a second copy would crowd the cache.
static constexpr int64_t kMinTiedElements = 1 << 16;

TiedLookups::TiedLookups(Operation *root) {
  root->walk([&](arith::ConstantOp op) {
    if (isa<ElementsAttr>(op.getValue()))
      constants[op.getValue()].push_back(op);
  });
}

static void redirectLookup(tensor::ExtractOp lookup, Value packed,
                           const TiedLookups::Panels &panels) {
  ImplicitLocOpBuilder b(lookup.getLoc(), lookup);
  auto divide = [&](unsigned dim, int64_t size) {
    Value index = lookup.getIndices()[dim];
    Value divisor = arith::ConstantIndexOp::create(b, size);
    return std::pair{b.createOrFold<arith::DivUIOp>(index, divisor),
                     b.createOrFold<arith::RemUIOp>(index, divisor)};
  };
  auto [panel, column] = divide(panels.columnDim, panels.width);
  auto [step, place] = divide(1 - panels.columnDim, panels.stepDepth);
  Value element =
      tensor::ExtractOp::create(b, packed, {panel, step, column, place});
  if (panels.flippedBits != 0)
    element = arith::XOrIOp::create(
        b, element,
        arith::ConstantIntOp::create(b, element.getType(), panels.flippedBits));
  lookup.replaceAllUsesWith(element);
  lookup.erase();
}

bool TiedLookups::redirect(ElementsAttr matrix, TypedAttr packed,
                           const Panels &panels) {
  auto isLookup = [](Operation *user) {
    return isa<tensor::ExtractOp>(user) || isOpTriviallyDead(user);
  };
  if (matrix.getNumElements() < kMinTiedElements ||
      !llvm::all_of(constants[matrix], [&](Operation *constant) {
        return llvm::all_of(constant->getUsers(), isLookup);
      }))
    return false;

  int64_t columns = matrix.getShapedType().getDimSize(panels.columnDim);
  for (arith::ConstantOp constant : constants[matrix]) {
    ImplicitLocOpBuilder b(constant.getLoc(), constant);
    Value view = native::ReshapeOp::create(
        b, arith::ConstantOp::create(b, packed),
        getAsIndexOpFoldResult(b.getContext(),
                               {llvm::divideCeilSigned(columns, panels.width),
                                panels.depth / panels.stepDepth, panels.width,
                                panels.stepDepth}));
    for (Operation *user : llvm::to_vector(constant->getUsers()))
      if (auto lookup = dyn_cast<tensor::ExtractOp>(user))
        redirectLookup(lookup, view, panels);
  }
  return true;
}
