//===- Routines.cpp - Bufferizes routines, and emits them -----------------===//

#include "Routines.h"

#include "../Buffer/Buffers.h"
#include "../PassTarget.h"
#include "latebind/Codegen/Passes.h"
#include "latebind/Dialect/Kernel/KernelOps.h"
#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Bufferization/IR/DstBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace latebind {
#define GEN_PASS_DEF_EMITROUTINESPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;

/// Memory is planned before the number of threads is known. This many get
/// scratch memory, and any others stay idle.
static constexpr int64_t kMaxRoutineThreads = 32;

/// Calls `visit` with a null op of each routine's class.
template <typename Visit>
static void forEachRoutineClass(Visit visit) {
  using namespace native;
  std::apply([&](auto... classes) { (visit(classes), ...); },
             std::tuple<CholeskyOp, EliminateOp, FftOp, FirstEqualOp,
                        InterleaveOp, ResampleOp, ScanOp, SubstituteOp,
                        SuppressOp, TopKOp, TruePositionsOp>());
}

//===----------------------------------------------------------------------===//
// Bufferization
//===----------------------------------------------------------------------===//

template <typename Routine>
static void allocateScratch(Routine op) {
  RoutineBuilder b(op);
  Index threads = min(b.getSize(op.getInputs().front(), 0), kMaxRoutineThreads);
  for (auto [element, count] : getScratch(b, op)) {
    // Threads must not share a cache line.
    int64_t line = getLineElements(element);
    Index width = ceilDiv(count, line) * line;
    op.getScratchMutable().append(
        memref::AllocOp::create(
            b, getAsOpFoldResult(ValueRange{threads.value, width.value}),
            element)
            .getResult());
  }
}

namespace {
template <typename Routine>
struct RoutineModel : bufferization::DstBufferizableOpInterfaceExternalModel<
                          RoutineModel<Routine>, Routine> {
  bool bufferizesToMemoryRead(Operation *op, OpOperand &operand,
                              const bufferization::AnalysisState &) const {
    return cast<Routine>(op).isDpsInput(&operand);
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const bufferization::BufferizationOptions &options,
                          bufferization::BufferizationState &state) const {
    ImplicitLocOpBuilder b(op->getLoc(), rewriter);
    SmallVector<Value> given, operands;
    for (Value tensor : op->getOperands()) {
      FailureOr<Value> buffer = getBuffer(rewriter, tensor, options, state);
      if (failed(buffer))
        return failure();
      given.push_back(*buffer);
      operands.push_back(isContiguous(cast<MemRefType>(buffer->getType()))
                             ? *buffer
                             : createCopy(b, *buffer));
    }
    auto routine = Routine::create(b, TypeRange(), operands, op->getAttrs());
    allocateScratch(routine);
    if (operands.back() != given.back())
      linalg::CopyOp::create(b, operands.back(), given.back());
    bufferization::replaceOpWithBufferizedValues(rewriter, op, given.back());
    return success();
  }
};
} // namespace

void latebind::registerRoutineModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, native::NativeDialect *) {
    forEachRoutineClass([&](auto routine) {
      using Routine = decltype(routine);
      Routine::template attachInterface<RoutineModel<Routine>>(*context);
    });
  });
}

//===----------------------------------------------------------------------===//
// The pass
//===----------------------------------------------------------------------===//

int64_t RoutineContext::countLanes(Value buffer) const {
  return target.vectorBytes * 8 /
         getElementTypeOrSelf(buffer).getIntOrFloatBitWidth();
}

template <typename Routine>
static LogicalResult replaceRoutine(Routine op, const RoutineContext &context) {
  RoutineBuilder b(op);
  if (!op.hasPureBufferSemantics() ||
      op.getScratch().size() != getScratch(b, op).size())
    return op.emitOpError("must be bufferized first");
  emitRoutine(op, context);
  op.erase();
  return success();
}

namespace {
struct EmitRoutinesPass
    : TargetPass<latebind::impl::EmitRoutinesPassBase<EmitRoutinesPass>> {
  using TargetPass::TargetPass;

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    forEachRoutineClass([&](auto routine) {
      getOperation().walk([&](decltype(routine) op) {
        if (failed(replaceRoutine(op, {target, symbols})))
          signalPassFailure();
      });
    });
  }
};
} // namespace
