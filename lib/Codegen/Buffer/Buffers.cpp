//===- Buffers.cpp - Sizing buffers and placing them in memory ------------===//

#include "Buffers.h"

#include "latebind/Dialect/Kernel/KernelOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"

using namespace mlir;

MemRefType latebind::getMemoryType(MLIRContext *context) {
  return MemRefType::get({ShapedType::kDynamic}, IntegerType::get(context, 8));
}

int64_t latebind::getStaticBytes(MemRefType type) {
  uint64_t bytes = type.getElementType().isIndex()
                       ? sizeof(int64_t)
                       : llvm::divideCeil(type.getElementTypeBitWidth(), 8);
  for (int64_t size : type.getShape())
    if (ShapedType::isStatic(size))
      bytes = llvm::SaturatingMultiply<uint64_t>(bytes, size);
  return std::min<uint64_t>(bytes, kMaxBytes);
}

Value latebind::createByteCount(ImplicitLocOpBuilder &b,
                                memref::AllocOp alloc) {
  Value bytes =
      arith::ConstantIndexOp::create(b, getStaticBytes(alloc.getType()));
  for (Value size : alloc.getDynamicSizes()) {
    Value limit = arith::ConstantIndexOp::create(b, kMaxBytes);
    auto product = arith::MulUIExtendedOp::create(b, bytes, size);
    Value fits =
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, product.getHigh(),
                              arith::ConstantIndexOp::create(b, 0));
    bytes = arith::SelectOp::create(
        b, fits, arith::MinUIOp::create(b, product.getLow(), limit), limit);
  }
  return bytes;
}

void latebind::placeAlloc(memref::AllocOp alloc, Value memory, Value offset) {
  ImplicitLocOpBuilder b(alloc.getLoc(), alloc);
  if (!offset)
    offset = arith::ConstantIndexOp::create(b, 0);
  alloc->replaceAllUsesWith(memref::ViewOp::create(
      b, alloc.getType(), memory, offset, alloc.getDynamicSizes()));
  alloc.erase();
}

bool latebind::isContiguous(MemRefType type) {
  return type.getLayout().isIdentity() ||
         type.areTrailingDimsContiguous(type.getRank());
}

memref::AllocOp latebind::createCopy(ImplicitLocOpBuilder &b, Value buffer) {
  auto copy =
      memref::AllocOp::create(b, memref::getMixedSizes(b, b.getLoc(), buffer),
                              getElementTypeOrSelf(buffer));
  linalg::CopyOp::create(b, buffer, copy.getResult());
  return copy;
}

Value latebind::skipCasts(Value buffer) {
  while (auto castOp = buffer.getDefiningOp<memref::CastOp>())
    buffer = castOp.getSource();
  return buffer;
}

Value latebind::getViewRoot(Value value) {
  auto buffer = dyn_cast<MemrefValue>(value);
  return buffer ? memref::skipViewLikeOps(buffer) : value;
}

bool latebind::makesBuffer(Operation *op) {
  return isa_and_present<memref::AllocOp, kernel::OutputOp,
                         kernel::NextStateOp>(op);
}
