//===- Cost.cpp - How long an elementwise body takes ----------------------===//

#include "Cost.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

static constexpr int64_t kAdditionsPerCycle = 2;

static bool isPolynomial(Operation &op) {
  return isa<math::MathDialect>(op.getDialect()) &&
         !isa<math::AbsFOp, math::CopySignOp, math::FloorOp, math::CeilOp,
              math::RoundEvenOp, math::SqrtOp>(op);
}

static int64_t estimateOpWork(Operation &op) {
  // These work in f64, or one lane at a time.
  if (isa<math::PowFOp, arith::RemFOp, arith::DivSIOp, arith::DivUIOp,
          arith::RemSIOp, arith::RemUIOp, arith::FloorDivSIOp>(op))
    return 32;
  if (isPolynomial(op))
    return 16;
  if (isa<arith::DivFOp, math::SqrtOp>(op))
    return 8;
  return isa<tensor::ExtractOp, memref::LoadOp>(op) ? 4 : 1;
}

bool latebind::hasPolynomial(Block &body) {
  return llvm::any_of(body, isPolynomial);
}

int64_t latebind::estimateWork(Block &body) {
  int64_t work = 0;
  for (Operation &op : body.without_terminator())
    work += estimateOpWork(op);
  return work;
}

int64_t latebind::estimateCycles(Block &body) {
  return llvm::divideCeilSigned(estimateWork(body) + body.getNumArguments(),
                                kAdditionsPerCycle);
}
