//===- ResolveScopes.cpp - From requests to variables ---------------------===//

#include "latebind/Dialect/Late/IR/Entry.h"
#include "latebind/Dialect/Late/IR/Initializers.h"
#include "latebind/Dialect/Late/IR/LateOps.h"
#include "latebind/Dialect/Late/IR/ScopeRules.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"
#include "latebind/Support/Locations.h"

#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/TypeSwitch.h"

namespace latebind::late {
#define GEN_PASS_DEF_RESOLVESCOPESPASS
#include "latebind/Dialect/Late/Transforms/Passes.h.inc"
} // namespace latebind::late

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

namespace {

class ScopeResolver {
public:
  ScopeResolver(ModuleOp module, bool nameLayers)
      : nameLayers(nameLayers), rewriter(module.getContext()), symbols(module),
        firstOp(module.getBody()->begin()) {}

  LogicalResult resolve(func::FuncOp entry) {
    // One entry's `reuse_variables` at the root does not reach the next.
    scopes.getCurrent() = VariableScope();
    return resolve(entry.front());
  }

private:
  LogicalResult resolve(Block &block) {
    for (Operation &op : llvm::make_early_inc_range(block)) {
      if (nameLayers)
        op.setLoc(addLayerName(op.getLoc(), scopes.getCurrent().name));
      LogicalResult result =
          llvm::TypeSwitch<Operation *, LogicalResult>(&op)
              .Case<ScopeOp, ReuseVariablesOp, VariableOp, GetVariableOp>(
                  [&](auto op) { return resolve(op); })
              .Case<InstanceOp, CallOp, func::CallOp>([](Operation *op) {
                return op->emitOpError(
                    "must be inlined before scopes are resolved");
              })
              .Default([&](Operation *op) {
                return success(
                    llvm::all_of(op->getRegions(), [&](Region &region) {
                      return succeeded(resolve(region.front()));
                    }));
              });
      if (failed(result))
        return failure();
    }
    return success();
  }

  LogicalResult resolve(ScopeOp op) {
    scopes.enter(op.getNaming(), op.getName(), op.getReuse(),
                 op.getInitializerAttr());
    if (failed(resolve(*op.getBody())))
      return failure();
    scopes.exit();

    Operation *yield = op.getBody()->getTerminator();
    rewriter.inlineBlockBefore(op.getBody(), op);
    rewriter.setInsertionPoint(op);
    for (auto [result, value] :
         llvm::zip_equal(op.getResults(), yield->getOperands()))
      result.replaceAllUsesWith(
          withType(rewriter, yield->getLoc(), value, result.getType()));
    rewriter.eraseOp(op);
    rewriter.eraseOp(yield);
    return success();
  }

  LogicalResult resolve(ReuseVariablesOp op) {
    scopes.getCurrent().reuse = Reuse::On;
    rewriter.eraseOp(op);
    return success();
  }

  LogicalResult resolve(VariableOp op) {
    return declare(op, op.getName(), op.getInitializerAttr(),
                   [&](const VariableStore::Request &request) {
                     return store.getPlainVariable(request);
                   });
  }

  LogicalResult resolve(GetVariableOp op) {
    const VariableScope &scope = scopes.getCurrent();
    return declare(op, scope.qualify(op.getName()),
                   op.getInitializer().value_or(scope.initializer),
                   [&](const VariableStore::Request &request) {
                     return store.getVariable(request, scope.reuse);
                   });
  }

  /// Replaces `op` by a use of the variable `name`, which `lookUp` creates or
  /// shares.
  template <typename OpTy, typename LookUp>
  LogicalResult declare(OpTy op, StringRef name, Attribute initializer,
                        LookUp lookUp) {
    Type elementType = op.getType().getElementType();
    std::optional<ArrayRef<int64_t>> shape = op.getStaticSizes();
    if (!shape)
      shape = getInitializerShape(initializer);
    FailureOr<VariableStore::Outcome> outcome =
        lookUp({name, elementType, shape && !llvm::is_contained(*shape, -1),
                op.getLoc()});
    if (failed(outcome))
      return failure();

    StringAttr symbol = rewriter.getStringAttr("/" + name);
    DenseI64ArrayAttr stated = op.getStaticSizesAttr();
    if (*outcome == VariableStore::Outcome::Shared) {
      symbols.lookup<GlobalOp>(symbol).setIsShared(true);
    } else if (symbols.lookup(symbol)) {
      return emitError(op.getLoc()) << "the symbol " << symbol << " is taken";
    } else {
      stated = rewriter.getDenseI64ArrayAttr(*shape);
      rewriter.clearInsertionPoint();
      symbols.insert(
          GlobalOp::create(rewriter, op.getLoc(), symbol.getValue(),
                           RankedTensorType::get(*shape, elementType),
                           initializer ? initializer
                                       : getDefaultInitializer(elementType),
                           /*value=*/ElementsAttr()),
          firstOp);
      symbols.lookup<GlobalOp>(symbol).setIsNonTrainable(
          op.getIsNonTrainable());
    }
    if (op.getIsLocal())
      symbols.lookup<GlobalOp>(symbol).setIsLocal(true);
    rewriter.setInsertionPoint(op);
    rewriter.replaceOpWithNewOp<UseOp>(op, op.getType(),
                                       FlatSymbolRefAttr::get(symbol),
                                       op.getSizes(), stated);
    return success();
  }

  bool nameLayers;
  IRRewriter rewriter;
  SymbolTable symbols;
  /// Globals go before this, in the order of their creation.
  Block::iterator firstOp;
  ScopeStack scopes;
  VariableStore store;
};

struct ResolveScopes
    : latebind::late::impl::ResolveScopesPassBase<ResolveScopes> {
  using Base::Base;

  void runOnOperation() override {
    ScopeResolver resolver(getOperation(), nameLayers);
    for (func::FuncOp entry : getEntries(getOperation()))
      if (failed(resolver.resolve(entry)))
        return signalPassFailure();
  }
};

} // namespace
