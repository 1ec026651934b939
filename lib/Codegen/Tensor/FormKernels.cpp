//===- FormKernels.cpp - Fuse reductions with their neighbours ------------===//

#include "TiledProducts.h"
#include "Windows.h"
#include "latebind/Codegen/Passes.h"
#include "latebind/Dialect/Kernel/KernelOps.h"
#include "latebind/Support/MlirTypes.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

namespace latebind {
#define GEN_PASS_DEF_FORMKERNELSPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;

/// An epilogue runs along a row, so on a shorter one it is better left apart.
static constexpr int64_t kMinEpilogueColumns = 3;

/// Returns the map from the loops of a reader of `op`'s `operand`, which it
/// indexes by `map`, to the loops of `op`.
static AffineMap mapToLoops(linalg::GenericOp op, OpOperand &operand,
                            AffineMap map) {
  return inversePermutation(op.getMatchingIndexingMap(&operand)).compose(map);
}

/// If `value` is a transpose, replaces it by its source and adjusts `map`.
static void absorbTranspose(Value &value, AffineMap &map) {
  auto op = value.getDefiningOp<linalg::GenericOp>();
  if (!op || op.getNumDpsInputs() != 1 || op.getNumResults() != 1 ||
      !llvm::all_of(op.getIndexingMapsArray(),
                    std::mem_fn(&AffineMap::isPermutation)) ||
      op.getBody()->getTerminator()->getOperand(0) !=
          op.getBody()->getArgument(0) ||
      !isa<RankedTensorType>(op.getInputs()[0].getType()))
    return;
  value = op.getInputs()[0];
  map = op.getIndexingMapsArray()[0].compose(
      mapToLoops(op, *op.getDpsInitOperand(0), map));
}

/// Returns the only use of `reduced` if its owner can be the epilogue. A result
/// that `holdsSums` on the way must keep their type.
static OpOperand *findEpilogue(Value reduced, bool holdsSums) {
  int64_t columns = cast<ShapedType>(reduced.getType()).getShape().back();
  if (!reduced.hasOneUse() ||
      (ShapedType::isStatic(columns) && columns < kMinEpilogueColumns))
    return nullptr;
  OpOperand *use = &*reduced.use_begin();
  auto op = dyn_cast<linalg::GenericOp>(use->getOwner());
  if (!op || op->getBlock() != reduced.getParentBlock() ||
      op.getNumResults() != 1 || op.getNumReductionLoops() != 0 ||
      !op.isDpsInput(use) || op.isInitTensor(op.getDpsInitOperand(0)))
    return nullptr;
  // The result is stored a row at a time.
  AffineMap read = op.getMatchingIndexingMap(use);
  AffineMap write = op.getIndexingMapsArray().back();
  Type stored = getElementTypeOrSelf(op.getResult(0));
  if ((holdsSums && stored != getElementTypeOrSelf(reduced)) ||
      stored.isIndex() || stored.isInteger(1) || !read.isPermutation() ||
      !write.isPermutation() ||
      read.getResults().back() != write.getResults().back())
    return nullptr;
  bool hasPlainOperands = llvm::all_of(op->getOpOperands(), [&](OpOperand &o) {
    return isa<RankedTensorType>(o.get().getType()) &&
           op.getMatchingIndexingMap(&o).isProjectedPermutation(
               /*allowZeroInResults=*/true);
  });
  bool hasPlainBody =
      llvm::all_of(op.getBody()->without_terminator(), [](Operation &nested) {
        return OpTrait::hasElementwiseMappableTraits(&nested) ||
               nested.hasTrait<OpTrait::ConstantLike>();
      });
  return hasPlainOperands && hasPlainBody ? use : nullptr;
}

namespace {

/// What a fused op has besides the two operands that it reduces.
class Fusion {
public:
  /// Leaves `rewriter` where the fused op belongs.
  Fusion(IRRewriter &rewriter, linalg::LinalgOp reduction, bool holdsSums);
  Fusion(IRRewriter &rewriter, Operation *reduction, Value init, AffineMap map,
         bool holdsSums);

  /// Returns `all`, which are for the operands that come before the extras, and
  /// then the maps of the rest.
  ArrayAttr getMaps(SmallVector<AffineMap> all) const {
    all.append(maps);
    return rewriter.getAffineMapArrayAttr(all);
  }

  /// Gives `fused` its epilogue, and puts it in place of the ops it stands for.
  void replaceWith(Operation *fused);

  SmallVector<Value> extras;
  Value init;

private:
  Value absorbEpilogue(OpOperand &use);

  IRRewriter &rewriter;
  Operation *reduction, *last;
  /// The maps of the extras, and then that of `init`.
  SmallVector<AffineMap> maps;
  std::unique_ptr<Block> body = std::make_unique<Block>();
};

} // namespace

Fusion::Fusion(IRRewriter &rewriter, linalg::LinalgOp reduction, bool holdsSums)
    : Fusion(
          rewriter, reduction,
          reduction.getDpsInits()[0].getDefiningOp<linalg::FillOp>().output(),
          reduction.getIndexingMapsArray().back(), holdsSums) {}

Fusion::Fusion(IRRewriter &rewriter, Operation *reduction, Value init,
               AffineMap map, bool holdsSums)
    : init(init), rewriter(rewriter), reduction(reduction), last(reduction),
      maps{map} {
  Value element = body->addArgument(getElementTypeOrSelf(init), last->getLoc());
  rewriter.setInsertionPointToEnd(body.get());
  if (OpOperand *use = findEpilogue(reduction->getResult(0), holdsSums))
    element = absorbEpilogue(*use);
  kernel::YieldOp::create(rewriter, last->getLoc(), element);
  rewriter.setInsertionPoint(last);
}

Value Fusion::absorbEpilogue(OpOperand &use) {
  auto epilogue = cast<linalg::GenericOp>(use.getOwner());
  AffineMap toLoops = mapToLoops(epilogue, use, maps.pop_back_val());
  IRMapping mapping;
  mapping.map(epilogue.getMatchingBlockArgument(&use), body->getArgument(0));
  for (OpOperand &operand : epilogue->getOpOperands()) {
    if (&operand == &use)
      continue;
    maps.push_back(epilogue.getMatchingIndexingMap(&operand).compose(toLoops));
    if (epilogue.isDpsInit(&operand))
      continue;
    extras.push_back(operand.get());
    Value argument = epilogue.getMatchingBlockArgument(&operand);
    mapping.map(argument,
                body->addArgument(argument.getType(), argument.getLoc()));
  }
  for (Operation &nested : epilogue.getBody()->without_terminator())
    rewriter.clone(nested, mapping);
  init = epilogue.getOutputs()[0];
  last = epilogue;
  return mapping.lookupOrDefault(
      epilogue.getBody()->getTerminator()->getOperand(0));
}

void Fusion::replaceWith(Operation *fused) {
  fused->getRegion(0).push_back(body.release());
  rewriter.replaceOp(last, fused);
  if (last != reduction)
    rewriter.eraseOp(reduction);
}

static void formMatmul(IRRewriter &rewriter, linalg::LinalgOp op,
                       const MatmulForm &form) {
  Value lhs = form.lhs->get(), rhs = form.rhs->get();
  AffineMap lhsMap = op.getMatchingIndexingMap(form.lhs);
  AffineMap rhsMap = op.getMatchingIndexingMap(form.rhs);
  bool isNarrow = form.types.rhs != form.types.accumulated;
  ArrayAttr reads;
  if (isNarrow) {
    reads = rewriter.getTypeArrayAttr(
        {getModelType(op.getContext(), form.types.lhs),
         getModelType(op.getContext(), form.types.rhs)});
  } else {
    absorbTranspose(lhs, lhsMap);
    absorbTranspose(rhs, rhsMap);
  }
  Fusion fusion(rewriter, op, /*holdsSums=*/!isNarrow);
  fusion.replaceWith(kernel::MatmulOp::create(
      rewriter, op.getLoc(), fusion.init.getType(), lhs, rhs, fusion.extras,
      fusion.init, fusion.getMaps({lhsMap, rhsMap}), /*tiling=*/nullptr,
      /*packed=*/false, form.isDistance, /*window=*/nullptr, reads,
      countShortSteps(op, form)));
}

static void addEpilogue(IRRewriter &rewriter, kernel::GroupedMatmulOp op) {
  if (!op.getResult() || !op.getExtras().empty() ||
      !op.getBody()->without_terminator().empty())
    return;
  SmallVector<AffineMap> maps = op.getMaps();
  Fusion fusion(rewriter, op, op.getInit(), maps.back(), /*holdsSums=*/false);
  fusion.replaceWith(kernel::GroupedMatmulOp::create(
      rewriter, op.getLoc(), fusion.init.getType(), op.getLhs(),
      op.getWeights(), op.getScales(), fusion.extras, fusion.init,
      fusion.getMaps({maps.front()}), op.getBits(), op.getGroup(),
      op.getRoundsInput(), op.getScaleType(), op.getPacked()));
}

static void addEpilogue(IRRewriter &rewriter, kernel::WindowOp op) {
  if (!op.getResult() || !op.getExtras().empty() ||
      !op.getBody()->without_terminator().empty())
    return;
  SmallVector<AffineMap> maps = op.getMaps();
  Fusion fusion(rewriter, op, op.getInit(), maps.back(), /*holdsSums=*/false);
  auto fused = kernel::WindowOp::create(
      rewriter, op.getLoc(), fusion.init.getType(), op.getInput(),
      op.getFilter(), fusion.extras, fusion.init, op.getPadding(),
      fusion.getMaps({maps[0], maps[1]}), op.getWeighted(), op.getMaximum());
  fused->setDiscardableAttrs(op->getDiscardableAttrDictionary());
  fusion.replaceWith(fused);
}

static void formWindow(IRRewriter &rewriter, linalg::LinalgOp op,
                       const WindowForm &form) {
  Value input = op.getDpsInputs()[0];
  Fusion fusion(rewriter, op, /*holdsSums=*/false);
  SmallVector<Value> padding;
  if (tensor::PadOp pad = findPadding(op)) {
    input = pad.getSource();
    padding = getValueOrCreateConstantIndexOp(rewriter, op.getLoc(),
                                              pad.getMixedLowPad());
  }
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  fusion.replaceWith(kernel::WindowOp::create(
      rewriter, op.getLoc(), fusion.init.getType(), input, op.getDpsInputs()[1],
      fusion.extras, fusion.init, padding, fusion.getMaps({maps[0], maps[1]}),
      form.isWeighted, form.isMaximum));
}

namespace {
struct FormKernelsPass : latebind::impl::FormKernelsPassBase<FormKernelsPass> {
  void runOnOperation() override {
    SmallVector<Operation *> reductions;
    getOperation()->walk([&](Operation *op) {
      auto structured = dyn_cast<linalg::LinalgOp>(op);
      if (structured ? structured.getNumReductionLoops() != 0
                     : isa<kernel::GroupedMatmulOp, kernel::WindowOp>(op))
        reductions.push_back(op);
    });
    // Of two reductions that meet in one elementwise op, the later takes it, so
    // that neither is moved.
    IRRewriter rewriter(&getContext());
    for (Operation *reduction : llvm::reverse(reductions)) {
      auto op = dyn_cast<linalg::LinalgOp>(reduction);
      if (auto formed = dyn_cast<kernel::WindowOp>(reduction))
        addEpilogue(rewriter, formed);
      else if (!op)
        addEpilogue(rewriter, cast<kernel::GroupedMatmulOp>(reduction));
      else if (std::optional<WindowForm> window = matchWindow(op))
        formWindow(rewriter, op, *window);
      else if (std::optional<MatmulForm> matmul = matchMatmul(op);
               matmul && shouldTile(op, *matmul))
        formMatmul(rewriter, op, *matmul);
    }
  }
};
} // namespace
