//===- Differentiate.cpp - Replaces each late.gradient --------------------===//

#include "Rules.h"
#include "SparseUpdates.h"

#include "latebind/Dialect/Late/Autodiff/Passes.h"
#include "latebind/Dialect/Late/Decompose/Passes.h"
#include "latebind/Dialect/Late/IR/Entry.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"
#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace latebind::late {
#define GEN_PASS_DEF_DIFFERENTIATEPASS
#include "latebind/Dialect/Late/Autodiff/Passes.h.inc"
} // namespace latebind::late

using namespace mlir;
using namespace latebind;
using namespace latebind::autodiff;
using namespace latebind::graph;
using namespace latebind::late;

//===----------------------------------------------------------------------===//
// Preparing
//===----------------------------------------------------------------------===//

/// Gives each variable one reference, at the start of `entry`, so that it is a
/// value like any other. The old ones stay for the shapes that they require.
static void unifyReferences(func::FuncOp entry) {
  SmallVector<UseOp> uses;
  entry.walk([&](UseOp use) { uses.push_back(use); });
  auto builder = OpBuilder::atBlockBegin(&entry.front());
  DenseMap<Attribute, Value> references;
  for (UseOp use : uses) {
    if (use->use_empty())
      continue;
    Value &reference = references[use.getGlobalAttr()];
    if (!reference)
      reference =
          UseOp::create(builder, use.getLoc(), use.getType(),
                        use.getGlobalAttr(), ValueRange(), DenseI64ArrayAttr());
    use.replaceAllUsesWith(reference);
  }
}

/// Moves each read out of the branches and loops that do not assign its
/// variable, so that they need not save what they read.
static void hoistReads(func::FuncOp entry) {
  SmallVector<ReadOp> reads;
  DenseSet<std::pair<Operation *, Value>> assigned;
  entry.walk([&](Operation *op) {
    if (auto read = dyn_cast<ReadOp>(op))
      reads.push_back(read);
    else if (isa<AssignOp, AssignAddOp>(op))
      for (Operation *outer = op; outer; outer = outer->getParentOp())
        assigned.insert({outer, op->getOperand(0)});
  });
  for (ReadOp read : reads)
    while (isa<IfOp, WhileOp>(read->getParentOp()) &&
           !assigned.contains({read->getParentOp(), read.getVariable()}))
      read->moveBefore(read->getParentOp());
}

/// A relu gives the same after a maximum as before it, and its gradient then
/// has fewer elements to mask.
static void sinkRelus(func::FuncOp entry) {
  entry.walk([](PoolOp pool) {
    auto relu = pool.getInput().getDefiningOp<ReluOp>();
    if (pool.getKind() != Reduction::Max || !relu || !relu->hasOneUse())
      return;
    pool.getInputMutable().assign(relu.getInput());
    relu->moveAfter(pool);
    relu.getResult().setType(pool.getType());
    pool.replaceAllUsesWith(relu.getResult());
    relu.getInputMutable().assign(pool);
  });
}

/// Decomposes the active composites that have no rule, and returns whether
/// there were any. They stay, unused, for the checks of their shapes.
static FailureOr<bool> decomposeActive(func::FuncOp entry, GradientOp op) {
  Activity activity(op);
  SmallVector<Operation *> composites;
  entry.walk([&](Operation *other) {
    if (other->hasTrait<Composite>() && !findRule(other) &&
        llvm::any_of(other->getResults(),
                     [&](Value result) { return activity.flowsFrom(result); }))
      composites.push_back(other);
  });
  for (Operation *composite : composites)
    if (failed(decomposeUses(composite)))
      return failure();
  return !composites.empty();
}

//===----------------------------------------------------------------------===//
// Building
//===----------------------------------------------------------------------===//

static Tensors buildGradients(Context &context, GradientOp op) {
  GraphBuilder &b = context.builder;
  Backward backward(context);
  for (auto [position, target] : llvm::enumerate(op.getTargets())) {
    Tensor y = b.wrap(target);
    backward.add(target,
                 op.getSeeds().empty()
                     ? graph::fill(Operand(1).buildLike(y), Size::allOf(y))
                     : b.wrap(op.getSeeds()[position]));
  }
  for (Operation *end = op; !isa<func::FuncOp>(end); end = end->getParentOp())
    backward.walkFrom(end);
  return llvm::map_to_vector<2>(
      op.getSources(), [&](Value source) { return backward.build(source); });
}

/// Adds to `sparse` the gradients that are zero but for some rows.
static LogicalResult replaceGradient(func::FuncOp entry, GradientOp op,
                                     SetVector<Value> &sparse) {
  SymbolTable symbols(entry->getParentOp());
  ShapeAnalysis analysis(entry, symbols);
  if (failed(analysis.run()))
    return failure();
  GraphBuilder builder(op.getContext());
  builder.setLocation(op.getLoc());
  builder.getOpBuilder().setInsertionPoint(op);
  for (UseOp use : entry.getOps<UseOp>())
    builder.wrap(use, TensorFacts::ranked(*getStatedDims(
                          symbols.lookup<GlobalOp>(use.getGlobal()).getType(),
                          use.getLoc())));

  Activity activity(op);
  SizeFinder sizes(entry, analysis, builder);
  Context context{builder, activity, analysis, sizes};
  Tensors gradients = buildGradients(context, op);
  if (std::optional<BuildError> error = builder.takeError()) {
    error->notes.emplace_back(op.getLoc(), "the gradient is taken here");
    return error->emit();
  }

  for (auto [result, gradient] : llvm::zip_equal(op.getResults(), gradients))
    result.replaceAllUsesWith(gradient.getValue());
  op.erase();
  for (Tensor gradient : gradients)
    if (gradient.getValue().getDefiningOp<ScatterOp>())
      sparse.insert(gradient.getValue());
  for (auto [old, successor] : context.successors) {
    old->replaceAllUsesWith(
        successor->getResults().take_front(old->getNumResults()));
    old->erase();
  }
  return success();
}

/// Returns the first gradient in `entry`. One within a custom gradient waits
/// until that is used.
static GradientOp findGradient(func::FuncOp entry) {
  GradientOp found;
  entry.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<CustomGradientOp>(op))
      return WalkResult::skip();
    found = dyn_cast<GradientOp>(op);
    return found ? WalkResult::interrupt() : WalkResult::advance();
  });
  return found;
}

namespace {
struct Differentiate : late::impl::DifferentiatePassBase<Differentiate> {
  void getDependentDialects(DialectRegistry &registry) const override {
    DifferentiatePassBase::getDependentDialects(registry);
    registerDecompositions(registry);
  }

  void runOnOperation() override {
    for (func::FuncOp entry : getEntries(getOperation()))
      if (failed(differentiate(entry)))
        return signalPassFailure();
  }

  LogicalResult differentiate(func::FuncOp entry) {
    if (findGradient(entry)) {
      entry->setAttr(native::NativeDialect::kFlushesDenormalsAttrName,
                     UnitAttr::get(&getContext()));
      unifyReferences(entry);
      hoistReads(entry);
      sinkRelus(entry);
    }
    SetVector<Value> sparse;
    while (GradientOp op = findGradient(entry)) {
      FailureOr<bool> decomposed = decomposeActive(entry, op);
      if (failed(decomposed) ||
          (!*decomposed && failed(replaceGradient(entry, op, sparse))) ||
          failed(inferShapes(getOperation())))
        return failure();
    }
    entry.walk([](CustomGradientOp op) {
      op.replaceAllUsesWith(op.getValues());
      op.erase();
    });
    // This waits, since it takes away uses that a later gradient would follow.
    llvm::for_each(sparse, keepSparse);
    return sparse.empty() ? success() : inferShapes(getOperation());
  }
};
} // namespace
