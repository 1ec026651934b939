//===- Cost.cpp - How long an elementwise body takes ----------------------===//

#include "Cost.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

static constexpr int64_t kAdditionsPerCycle = 2;

static int64_t estimateOpWork(Operation *op) {
  return TypeSwitch<Operation *, int64_t>(op)
      .Case<math::AbsFOp, math::CopySignOp, math::FloorOp, math::CeilOp,
            math::RoundEvenOp>([](auto) { return 1; })
      .Case<tensor::ExtractOp, memref::LoadOp>([](auto) { return 4; })
      .Case<arith::DivFOp, math::SqrtOp>([](auto) { return 8; })
      // These work in f64, or one lane at a time.
      .Case<math::PowFOp, arith::RemFOp, arith::DivSIOp, arith::DivUIOp,
            arith::RemSIOp, arith::RemUIOp, arith::FloorDivSIOp>(
          [](auto) { return 32; })
      .Default([](Operation *other) {
        return isa<math::MathDialect>(other->getDialect()) ? 16 : 1;
      });
}

int64_t latebind::estimateWork(Block &body) {
  int64_t work = 0;
  for (Operation &op : body.without_terminator())
    work += estimateOpWork(&op);
  return work;
}

int64_t latebind::estimateCycles(Block &body) {
  return llvm::divideCeilSigned(estimateWork(body) + body.getNumArguments(),
                                kAdditionsPerCycle);
}
