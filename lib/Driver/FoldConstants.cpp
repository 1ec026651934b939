//===- FoldConstants.cpp - Evaluates constants by compiling them ----------===//

#include "latebind/Dialect/Late/IR/Elements.h"
#include "latebind/Dialect/Late/IR/Entry.h"
#include "latebind/Dialect/Late/IR/LateOps.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"
#include "latebind/Driver/Compile.h"
#include "latebind/Driver/Passes.h"
#include "latebind/Driver/Registration.h"
#include "latebind/Runtime/Abi.h"
#include "latebind/Target/CpuTarget.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SetVector.h"

namespace latebind {
#define GEN_PASS_DEF_FOLDCONSTANTSPASS
#include "latebind/Driver/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

static constexpr int64_t kSmallElements = 1 << 16;

static bool isConstant(Operation *op) {
  return op->hasTrait<OpTrait::ConstantLike>();
}

static int64_t countElements(Value value) {
  auto type = dyn_cast<ShapedType>(value.getType());
  return type ? type.getNumElements() : 1;
}

static latebind_tensor describe(Value value, const char *data) {
  auto type = cast<ShapedType>(value.getType());
  latebind_tensor tensor = {
      const_cast<char *>(data),
      static_cast<int32_t>(*getDType(type.getElementType())),
      static_cast<int32_t>(type.getRank()),
      {}};
  llvm::copy(type.getShape(), tensor.shape);
  return tensor;
}

namespace {

/// A model of its own, which computes some values of another.
class Evaluation {
public:
  /// Takes large constants as inputs, which neither copies nor compiles them.
  Evaluation(Location loc, ArrayRef<Operation *> ops, ArrayRef<Value> results)
      : program(ModuleOp::create(loc)), results(results) {
    OpBuilder builder = OpBuilder::atBlockEnd(program->getBody());
    auto entry = func::FuncOp::create(builder, loc, "fold",
                                      builder.getFunctionType({}, {}));
    Block *body = entry.addEntryBlock();
    builder.setInsertionPointToEnd(body);
    IRMapping mapping;
    for (Operation *op : ops) {
      auto constant = dyn_cast<ConstantOp>(op);
      if (!constant || constant.getValue().isSplat() ||
          countElements(constant) <= kMaxTrackedElements) {
        builder.clone(*op, mapping);
        continue;
      }
      mapping.map(constant.getResult(),
                  body->addArgument(constant.getType(), op->getLoc()));
      inputs.push_back(
          describe(constant, getBytes(constant.getValue()).data()));
    }
    func::ReturnOp::create(builder, loc,
                           llvm::map_to_vector(results, [&](Value value) {
                             return mapping.lookup(value);
                           }));
    updateEntryType(entry);
  }

  std::shared_ptr<const latebind_model> compile() {
    return compileInProcess(
        *program, cantFail(CpuTarget::get("", "")).baselineCpu, Caller::Pass);
  }

  /// Returns false, and changes nothing, if the call of `model` fails.
  bool replaceResults(const latebind_model &model) {
    std::vector<AsmResourceBlob> blobs;
    std::vector<latebind_tensor> outputs;
    for (Value result : results) {
      blobs.push_back(HeapAsmResourceBlob::allocate(
          getByteSize(cast<ShapedType>(result.getType())), alignof(int64_t)));
      outputs.push_back(describe(result, blobs.back().getData().data()));
    }
    latebind_instance *instance = nullptr;
    llvm::scope_exit destroy([&] { model.api->destroy(instance); });
    if (model.api->create(&model, &instance, /*options=*/nullptr) ||
        model.api->invoke(instance, model.entries[0].name, inputs.data(),
                          outputs.data()))
      return false;

    IRRewriter rewriter(program->getContext());
    for (auto [result, blob] : llvm::zip_equal(results, blobs)) {
      rewriter.setInsertionPointAfterValue(result);
      ElementsAttr value = makeElements(cast<ShapedType>(result.getType()),
                                        "folded", std::move(blob));
      rewriter.replaceAllUsesWith(
          result, ConstantOp::create(rewriter, result.getLoc(), value));
    }
    return true;
  }

private:
  OwningOpRef<ModuleOp> program;
  ArrayRef<Value> results;
  std::vector<latebind_tensor> inputs;
};

class ConstantFolder {
public:
  ConstantFolder(ModuleOp module, bool keepsNarrow)
      : module(module), keepsNarrow(keepsNarrow) {}

  LogicalResult run() {
    findFoldable();
    SmallVector<Value> results = findResults();
    if (results.empty())
      return success();
    if (failed(fold(results)))
      return failure();
    for (Operation *op : llvm::reverse(foldable))
      if (op->use_empty())
        op->erase();
    return success();
  }

private:
  /// Finds the ops that depend on constants alone, in program order.
  void findFoldable() {
    int64_t stored = 0;
    module.walk([&](ConstantOp op) {
      if (!op.getValue().isSplat())
        stored += countElements(op);
    });
    module.walk([&](Operation *op) {
      if (isConstant(op)) {
        foldable.insert(op);
        return;
      }
      if (!isa<ShapeRuleOpInterface>(op) || (keepsNarrow && decodesWeights(op)))
        return;
      auto type = dyn_cast<TensorType>(op->getResult(0).getType());
      if (!type || !type.hasStaticShape())
        return;
      int64_t read = 0;
      for (Value operand : op->getOperands()) {
        if (!foldable.contains(operand.getDefiningOp()))
          return;
        read += countElements(operand);
      }
      if (type.getNumElements() <=
          std::max(kSmallElements, 2 * std::min(read, stored)))
        foldable.insert(op);
    });
  }

  /// Finds the values to store: those that the rest of the model reads, except
  /// where repeating a smaller one as it runs is free.
  SmallVector<Value> findResults() {
    SmallVector<Value> results;
    DenseSet<Operation *> repeated;
    for (Operation *op : llvm::reverse(foldable)) {
      bool isRead = llvm::any_of(op->getUsers(), [&](Operation *user) {
        return !foldable.contains(user) || repeated.contains(user);
      });
      if (isRead && isa<FillOp, BroadcastToOp>(op))
        repeated.insert(op);
      else if (isRead && !isConstant(op))
        results.push_back(op->getResult(0));
    }
    std::reverse(results.begin(), results.end());
    return results;
  }

  /// Replaces `results` by constants. A call that fails gives none of them, so
  /// each half is then tried alone, until only what fails is left for the run.
  LogicalResult fold(ArrayRef<Value> results) {
    Evaluation evaluation(module.getLoc(), findSources(results), results);
    std::shared_ptr<const latebind_model> model = evaluation.compile();
    if (!model)
      return failure();
    if (evaluation.replaceResults(*model) || results.size() == 1)
      return success();
    size_t half = results.size() / 2;
    return success(succeeded(fold(results.take_front(half))) &&
                   succeeded(fold(results.drop_front(half))));
  }

  /// Returns the ops that `results` are computed from, each after its operands.
  SmallVector<Operation *> findSources(ArrayRef<Value> results) {
    llvm::SetVector<Value> needed(llvm::from_range, results);
    for (size_t next = 0; next < needed.size(); ++next)
      needed.insert_range(needed[next].getDefiningOp()->getOperands());
    SmallVector<Operation *> sources;
    for (Value value : needed)
      if (isConstant(value.getDefiningOp()))
        sources.push_back(value.getDefiningOp());
    for (Operation *op : foldable)
      if (!isConstant(op) && needed.contains(op->getResult(0)))
        sources.push_back(op);
    return sources;
  }

  ModuleOp module;
  bool keepsNarrow;
  llvm::SetVector<Operation *> foldable;
};

struct FoldConstants : latebind::impl::FoldConstantsPassBase<FoldConstants> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    // No dialect may be loaded while passes run, so load those of every stage.
    registerDialects(registry);
  }

  void runOnOperation() override {
    if (failed(ConstantFolder(getOperation(), keepNarrow).run()))
      signalPassFailure();
  }
};

} // namespace
