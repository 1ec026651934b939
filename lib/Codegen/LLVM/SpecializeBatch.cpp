//===- SpecializeBatch.cpp - A path of its own for a batch of one ---------===//
//
// The copy is made from finished vector code, and only index arithmetic and
// control flow fold away. So a row has the same bits on either path.
//
//===----------------------------------------------------------------------===//

#include "latebind/Codegen/Passes.h"
#include "latebind/Dialect/Kernel/KernelOps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace latebind {
#define GEN_PASS_DEF_SPECIALIZEBATCHPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;

/// The most ops that the path may add, which make a few kilobytes of code.
static constexpr int64_t kMaxAddedOps = 2500;

/// Returns the inputs of `entry` that have a batch, unless it has any other
/// dynamic dim. The length of a vector is not taken for a batch by itself.
static SmallVector<Value> getBatchedInputs(func::FuncOp entry) {
  SmallVector<Value> inputs;
  bool hasRows = false;
  for (Value input : entry.getArguments()) {
    auto type = dyn_cast<MemRefType>(input.getType());
    if (!type || type.hasStaticShape())
      continue;
    if (!ShapedType::isStaticShape(type.getShape().drop_front()))
      return {};
    inputs.push_back(input);
    hasRows |= type.getRank() > 1;
  }
  return hasRows ? inputs : SmallVector<Value>();
}

static int64_t countOps(Operation *root) {
  int64_t count = 0;
  root->walk([&](Operation *) { ++count; });
  return count;
}

/// Sizes that become static may put a view out of bounds, where the entry has
/// no use for it or has failed a check before.
static bool areViewsValid(func::FuncOp function) {
  ScopedDiagnosticHandler silence(function.getContext(),
                                  [](Diagnostic &) { return success(); });
  auto check = [](ViewLikeOpInterface view) {
    return WalkResult(verify(view));
  };
  return !function.walk(check).wasInterrupted();
}

namespace {

/// A copy of an entry for a batch of one, with copies of the kernels it calls.
class SingleRowPath {
public:
  SingleRowPath(func::FuncOp entry, ArrayRef<Value> inputs,
                SymbolTable &symbols, const FrozenRewritePatternSet &patterns);

  /// Fails unless every kernel is then so short that its overhead matters.
  LogicalResult specializeKernels();
  /// Makes the entry take this path when it can.
  void install();

private:
  func::FuncOp specialize(func::FuncOp kernel, TypeRange types);
  LogicalResult runOnCaller(func::FuncOp kernel);

  func::FuncOp entry;
  ArrayRef<Value> inputs;
  SymbolTable &symbols;
  const FrozenRewritePatternSet &patterns;
  OwningOpRef<func::FuncOp> copy;
  /// Each call in the copy, and the number of the kernel that it is to call.
  SmallVector<std::pair<func::CallOp, size_t>> calls;
  SmallVector<OwningOpRef<func::FuncOp>> kernels;
};

} // namespace

SingleRowPath::SingleRowPath(func::FuncOp entry, ArrayRef<Value> inputs,
                             SymbolTable &symbols,
                             const FrozenRewritePatternSet &patterns)
    : entry(entry), inputs(inputs), symbols(symbols), patterns(patterns),
      copy(entry.clone()) {
  auto b = ImplicitLocOpBuilder::atBlockBegin(entry.getLoc(), &copy->front());
  for (Value original : inputs) {
    Value input =
        copy->getArgument(cast<BlockArgument>(original).getArgNumber());
    auto type = cast<MemRefType>(input.getType());
    SmallVector<int64_t> shape(type.getShape());
    shape.front() = 1;
    auto row = memref::ReinterpretCastOp::create(b, type.clone(shape), input,
                                                 /*offset=*/0, shape,
                                                 computeStrides(shape));
    input.replaceAllUsesExcept(memref::CastOp::create(b, type, row), row);
  }
  (void)applyPatternsGreedily(*copy, patterns);
}

/// Does the `kernel.parallel` of `kernel` in place, unless threads may share
/// it.
LogicalResult SingleRowPath::runOnCaller(func::FuncOp kernel) {
  for (auto op :
       llvm::make_early_inc_range(kernel.getOps<kernel::ParallelOp>())) {
    if (getConstantIntValue(op.getMostParts()).value_or(2) > 1)
      return failure();
    IRRewriter rewriter(op);
    Value part = arith::ConstantIndexOp::create(rewriter, op.getLoc(), 0);
    Value parts = arith::ConstantIndexOp::create(rewriter, op.getLoc(), 1);
    rewriter.inlineBlockBefore(op.getBody(), op, {part, parts});
    rewriter.eraseOp(op);
  }
  return success();
}

/// Returns a copy of `kernel` that takes `types`. Only its sizes are folded so
/// far, which is enough to tell how long it takes.
func::FuncOp SingleRowPath::specialize(func::FuncOp kernel, TypeRange types) {
  func::FuncOp special = kernel.clone();
  special.setName((kernel.getName() + ".single").str());
  auto b =
      ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &special.front());
  for (auto [argument, type] : llvm::zip(special.getArguments(), types)) {
    if (argument.getType() == type)
      continue;
    auto general = memref::CastOp::create(b, argument.getType(), argument);
    argument.replaceAllUsesExcept(general, general);
    argument.setType(type);
  }
  special.setType(b.getFunctionType(types, kernel.getResultTypes()));
  (void)applyOpPatternsGreedily(
      llvm::to_vector(llvm::make_pointer_range(special.getOps())), patterns,
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
  return special;
}

LogicalResult SingleRowPath::specializeKernels() {
  DenseMap<std::pair<Operation *, Type>, size_t> numbers;
  int64_t added = countOps(*copy);
  WalkResult walked = copy->walk([&](func::CallOp call) {
    auto kernel = symbols.lookup<func::FuncOp>(call.getCallee());
    if (!kernel || kernel.isExternal())
      return WalkResult::advance();
    for (OpOperand &operand : call->getOpOperands())
      if (auto general = operand.get().getDefiningOp<memref::CastOp>())
        operand.set(general.getSource());
    FunctionType type = call.getCalleeType();
    if (type == kernel.getFunctionType())
      return WalkResult(success(kernel.getOps<kernel::ParallelOp>().empty()));

    auto [known, isNew] = numbers.try_emplace({kernel, type}, kernels.size());
    calls.emplace_back(call, known->second);
    if (isNew) {
      func::FuncOp special =
          *kernels.emplace_back(specialize(kernel, type.getInputs()));
      if (failed(runOnCaller(special)))
        return WalkResult::interrupt();
      (void)applyPatternsGreedily(special, patterns);
      if (!areViewsValid(special))
        return WalkResult::interrupt();
      added += countOps(special);
    }
    return WalkResult(success(added <= kMaxAddedOps));
  });
  return success(!walked.wasInterrupted() && !kernels.empty() &&
                 areViewsValid(*copy));
}

void SingleRowPath::install() {
  SmallVector<StringAttr> names;
  for (OwningOpRef<func::FuncOp> &kernel : kernels)
    names.push_back(symbols.insert(kernel.release()));
  for (auto [call, number] : calls)
    call.setCallee(names[number]);

  Block *general = entry.front().splitBlock(entry.front().begin());
  IRRewriter rewriter(entry.getContext());
  rewriter.setInsertionPointToStart(&entry.front());
  ImplicitLocOpBuilder b(entry.getLoc(), rewriter);
  Value one = arith::ConstantIndexOp::create(b, 1), isSingle;
  for (Value input : inputs) {
    Value isOne = arith::CmpIOp::create(
        b, arith::CmpIPredicate::eq, memref::DimOp::create(b, input, 0), one);
    isSingle = isSingle ? arith::AndIOp::create(b, isSingle, isOne) : isOne;
  }
  auto branch = scf::IfOp::create(b, isSingle, /*withElseRegion=*/true);
  func::ReturnOp::create(b);
  general->getTerminator()->erase();
  copy->front().getTerminator()->erase();
  rewriter.inlineBlockBefore(&copy->front(), branch.thenYield(),
                             entry.getArguments());
  rewriter.inlineBlockBefore(general, branch.elseYield());
}

namespace {
struct SpecializeBatchPass
    : latebind::impl::SpecializeBatchPassBase<SpecializeBatchPass> {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet canonical(context);
    for (RegisteredOperationName name : context->getRegisteredOperations())
      name.getCanonicalizationPatterns(canonical, context);
    patterns = std::move(canonical);
    return success();
  }

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto entry : llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      if (!entry.isPublic() || entry.getNumResults() != 0 ||
          !entry.getBody().hasOneBlock() || countOps(entry) > kMaxAddedOps)
        continue;
      SmallVector<Value> inputs = getBatchedInputs(entry);
      if (inputs.empty())
        continue;
      SingleRowPath path(entry, inputs, symbols, patterns);
      if (succeeded(path.specializeKernels()))
        path.install();
    }
  }

  FrozenRewritePatternSet patterns;
};
} // namespace
