//===- VerifySource.cpp - Checks that a file is a model -------------------===//

#include "latebind/Dialect/Late/IR/Entry.h"
#include "latebind/Dialect/Late/IR/LateOps.h"
#include "latebind/Dialect/Late/IR/OpNames.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"

#include "llvm/ADT/StringSet.h"

namespace latebind::late {
#define GEN_PASS_DEF_VERIFYSOURCEPASS
#include "latebind/Dialect/Late/Transforms/Passes.h.inc"
} // namespace latebind::late

using namespace mlir;
using namespace latebind::late;

static LogicalResult
verifyTensors(func::FuncOp entry, StringRef role, TypeRange types,
              function_ref<std::string(func::FuncOp, unsigned)> getName) {
  llvm::StringSet<> names;
  for (auto [index, type] : llvm::enumerate(types)) {
    std::string name = getName(entry, index);
    if (!isModelTensor(type))
      return emitError(entry.getLoc())
             << role << " '" << name << "' has type " << type
             << ", but must be a tensor of "
             << latebind::listDTypes(&latebind::DTypeInfo::mlirName, "or")
             << ", of rank 16 or less";
    if (!names.insert(name).second)
      return emitError(entry.getLoc())
             << "two " << role << "s are called '" << name << "'";
  }
  return success();
}

static bool isIndexConstant(Operation *op) {
  return op->getName().getStringRef() == "arith.constant" &&
         op->getResult(0).getType().isIndex();
}

static LogicalResult verifyOp(Operation *op) {
  bool isDefinition = isa<func::FuncOp, ModuleDefOp, GlobalOp>(op);
  if (isa<ModuleOp>(op->getParentOp()) != isDefinition)
    return emitError(op->getLoc())
           << "'" << op->getName() << "' " << (isDefinition ? "must" : "cannot")
           << " be at the top of the file";
  if (auto function = dyn_cast<func::FuncOp>(op)) {
    if (!function.getBody().hasOneBlock())
      return emitError(op->getLoc(), "a function needs a body of one block");
    if (!function.isPublic())
      return success();
    return success(
        succeeded(verifyTensors(function, "input", function.getArgumentTypes(),
                                getInputName)) &&
        succeeded(verifyTensors(function, "output", function.getResultTypes(),
                                getOutputName)));
  }
  if (isa_and_present<LateDialect>(op->getDialect()) ||
      isa<func::CallOp, func::ReturnOp>(op) || isIndexConstant(op))
    return success();
  return emitError(op->getLoc())
         << "'" << op->getName()
         << "' cannot be used in a model; use the ops of the 'late' dialect"
         << suggestOp(op->getName().getStringRef(), op->getContext());
}

namespace {

struct VerifySource : latebind::late::impl::VerifySourcePassBase<VerifySource> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    WalkResult result = module.getBody()->walk<WalkOrder::PreOrder>(
        [](Operation *op) { return WalkResult(verifyOp(op)); });
    if (result.wasInterrupted())
      return signalPassFailure();
    if (getEntries(module).empty()) {
      emitError(module.getLoc(),
                "the model has no entry; it needs a public 'func.func'");
      return signalPassFailure();
    }
    markAllAnalysesPreserved();
  }
};

} // namespace
