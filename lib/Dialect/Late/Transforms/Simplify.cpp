//===- Simplify.cpp - Rewrites that let more ops fuse ---------------------===//

#include "latebind/Dialect/Late/Analysis/ShapeAnalysis.h"
#include "latebind/Dialect/Late/Analysis/Uses.h"
#include "latebind/Dialect/Late/Builder/Movement.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace latebind::late {
#define GEN_PASS_DEF_SIMPLIFYPASS
#include "latebind/Dialect/Late/Transforms/Passes.h.inc"
} // namespace latebind::late

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

static bool isView(Operation *op) {
  return isa_and_present<ReshapeOp, ExpandDimsOp, SqueezeOp, SetShapeOp>(op);
}

static ElementsAttr reshapeElements(ElementsAttr value, ShapedType type) {
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value))
    return DenseResourceElementsAttr::get(type, resource.getRawHandle());
  return cast<DenseElementsAttr>(value).reshape(type);
}

/// Replaces each size and shape that inference knows outright by a constant.
static void materializeKnownElements(func::FuncOp entry,
                                     const ShapeAnalysis &analysis) {
  SmallVector<std::pair<Operation *, SmallVector<int64_t>>> known;
  entry.walk([&](ShapeRuleOpInterface op) {
    const TensorFacts &facts = analysis.getFacts(op->getResult(0));
    if (!facts.elements || isa<ConstantOp>(op))
      return;
    SmallVector<int64_t> elements = getStaticShape(*facts.elements);
    auto type = dyn_cast<ShapedType>(op->getResult(0).getType());
    if (ShapedType::isStaticShape(elements) && (!type || type.hasStaticShape()))
      known.emplace_back(op, std::move(elements));
  });

  IRRewriter rewriter(entry);
  for (auto &[op, elements] : known) {
    rewriter.setInsertionPoint(op);
    auto type = dyn_cast<ShapedType>(op->getResult(0).getType());
    if (!type) {
      rewriter.replaceOpWithNewOp<arith::ConstantIndexOp>(op, elements.front());
      continue;
    }
    auto integers = llvm::map_to_vector(elements, [&](int64_t element) {
      return APInt(type.getElementTypeBitWidth(), element, /*isSigned=*/true);
    });
    rewriter.replaceOpWithNewOp<ConstantOp>(
        op, DenseElementsAttr::get(type, integers));
  }
}

/// Its decomposition comes too late for the rewrites that it would hinder.
static LogicalResult eraseStopGradient(StopGradientOp op,
                                       PatternRewriter &rewriter) {
  rewriter.replaceOp(
      op, withType(rewriter, op.getLoc(), op.getInput(), op.getType()));
  return success();
}

/// A branch on a constant, such as `is_training`, is one of its regions.
static LogicalResult inlineKnownBranch(IfOp op, PatternRewriter &rewriter) {
  DenseIntElementsAttr condition;
  if (!matchPattern(op.getCondition(), m_Constant(&condition)))
    return failure();
  Block &taken = op->getRegion(condition.getSplatValue<bool>() ? 0 : 1).front();
  Operation *yield = taken.getTerminator();
  rewriter.inlineBlockBefore(&taken, op);
  SmallVector<Value> results;
  for (auto [value, type] :
       llvm::zip_equal(yield->getOperands(), op.getResultTypes()))
    results.push_back(withType(rewriter, op.getLoc(), value, type));
  rewriter.eraseOp(yield);
  rewriter.replaceOp(op, results);
  return success();
}

/// Returns the source of `value` if it is a transpose of its last two dims.
static Value matchMatrixTranspose(Value value) {
  auto transpose = value.getDefiningOp<TransposeOp>();
  if (!transpose)
    return nullptr;
  int64_t rank = transpose.getType().getRank();
  if (!transpose.getAxes())
    return rank == 2 ? transpose.getInput() : Value();
  for (auto [place, axis] :
       llvm::enumerate(transpose.getAxes()->drop_back(1))) {
    int64_t wanted = static_cast<int64_t>(place) == rank - 2 ? rank - 1 : place;
    if (axis != wanted && axis != wanted - rank)
      return nullptr;
  }
  return transpose.getInput();
}

/// Weights are packed from either layout, so their transpose need not exist.
static LogicalResult absorbTransposedWeights(MatmulOp op,
                                             PatternRewriter &rewriter) {
  Value source = matchMatrixTranspose(op.getRhs());
  if (!source)
    return failure();
  rewriter.modifyOpInPlace(op, [&] {
    op.getRhsMutable().assign(source);
    op.setTransposeRhs(!op.getTransposeRhs());
  });
  return success();
}

static LogicalResult absorbZeroPadding(ConvOp op, PatternRewriter &rewriter) {
  auto pad = op.getInput().getDefiningOp<PadOp>();
  DenseIntElementsAttr attr;
  if (!pad || op.getSame() || op.getPadding() ||
      !matchPattern(pad.getValue(), m_PosZeroFloat()) ||
      !matchPattern(pad.getAmounts(), m_Constant(&attr)))
    return failure();
  auto amounts = llvm::map_to_vector(
      attr, [](const APInt &amount) { return amount.getSExtValue(); });
  ArrayRef<int64_t> all = amounts;
  if (all[0] || all[1] || all.end()[-2] || all.back() ||
      !llvm::all_of(all, llvm::isUInt<30>))
    return failure();
  rewriter.modifyOpInPlace(op, [&] {
    op.getInputMutable().assign(pad.getInput());
    op.setPadding(all.drop_front(2).drop_back(2));
  });
  return success();
}

/// Keras numbers the rows and columns of its causal mask by summing ones. As
/// ranges, they take no memory for each pair of a row and a column.
static LogicalResult countByRange(ScanOp op, PatternRewriter &rewriter) {
  auto fill = op.getInput().getDefiningOp<FillOp>();
  if (op.getKind() != Reduction::Sum ||
      !matchPattern(fill ? fill->getOperand(0) : op.getInput(), m_One()))
    return failure();
  graph::GraphBuilder b(op.getContext());
  b.setLocation(op.getLoc());
  b.getOpBuilder() = rewriter;
  graph::Tensor ones = b.wrap(op.getInput());
  graph::Tensor counts =
      convert(range(0, sizeOf(ones, op.getAxis())) + 1, ones.getElementType());
  int64_t rank = ones.getRank();
  for (int64_t axis = (op.getAxis() + rank) % rank; axis + 1 < rank; ++axis)
    counts = expandDims(counts, -1);
  counts = broadcastTo(counts, sizesOf(ones));
  assert(!b.hasError() && "a scan's axis is valid");
  rewriter.replaceOp(
      op, withType(rewriter, op.getLoc(), counts.getValue(), op.getType()));
  return success();
}

/// Returns `operand` as a vector, if it is a constant of the last dims of
/// `after`, which are the last dim of `before` split up. Such is the bias of a
/// projection into heads.
static ElementsAttr flattenLike(Value operand, TensorType before,
                                TensorType after) {
  auto constant = operand.getDefiningOp<ConstantOp>();
  if (!constant || before.getRank() == 0 ||
      constant.getType().getRank() > after.getRank())
    return nullptr;
  TensorType type = constant.getType();
  if (type.getShape() != after.getShape().take_back(type.getRank()) ||
      type.getNumElements() != before.getShape().back())
    return nullptr;
  return reshapeElements(constant.getValue(),
                         type.clone(type.getNumElements()));
}

/// Whether `operand` broadcasts in the same way to tensors of types `before`
/// and `after`, of which one is a reshape of the other.
static bool broadcastsAlike(Value operand, TensorType before,
                            TensorType after) {
  auto type = cast<TensorType>(operand.getType());
  if (!type.hasStaticShape() ||
      type.getRank() > std::min(before.getRank(), after.getRank()))
    return false;
  if (type.getNumElements() == 1)
    return true;
  int64_t width = type.getShape().back();
  return ShapedType::getNumElements(type.getShape().drop_back()) == 1 &&
         before.getShape().back() == width && after.getShape().back() == width;
}

namespace {

struct FoldViewOfConstant : OpInterfaceRewritePattern<ShapeRuleOpInterface> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(ShapeRuleOpInterface op,
                                PatternRewriter &rewriter) const override {
    if (!isView(op))
      return failure();
    auto type = cast<ShapedType>(op->getResult(0).getType());
    auto constant = op->getOperand(0).getDefiningOp<ConstantOp>();
    if (!constant || !type.hasStaticShape() ||
        type.getNumElements() != constant.getType().getNumElements())
      return failure();
    rewriter.replaceOpWithNewOp<ConstantOp>(
        op, reshapeElements(constant.getValue(), type));
    return success();
  }
};

/// Makes a scalar of a constant of one element that is broadcast, since that is
/// the form that other patterns know.
struct BroadcastScalars : OpTraitRewritePattern<Pointwise> {
  using OpTraitRewritePattern::OpTraitRewritePattern;

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    auto getRank = [](Value value) {
      auto type = dyn_cast<RankedTensorType>(value.getType());
      return type ? type.getRank() : 0;
    };
    for (OpOperand &operand : op->getOpOperands()) {
      auto constant = operand.get().getDefiningOp<ConstantOp>();
      auto givesRank = [&](Value other) {
        return other != operand.get() &&
               getRank(other) >= getRank(operand.get());
      };
      if (!constant || getRank(constant) == 0 ||
          constant.getType().getNumElements() != 1 ||
          llvm::none_of(op->getOperands(), givesRank))
        continue;
      Value scalar = ConstantOp::create(
          rewriter, constant.getLoc(),
          reshapeElements(constant.getValue(),
                          constant.getType().clone(ArrayRef<int64_t>())));
      rewriter.modifyOpInPlace(op, [&] { operand.set(scalar); });
      return success();
    }
    return failure();
  }
};

/// Moves an elementwise op ahead of a reshape, next to what it can fuse with.
/// Keras spells a 1-D convolution with such a reshape before its bias.
struct HoistAboveView : OpTraitRewritePattern<Pointwise> {
  using OpTraitRewritePattern::OpTraitRewritePattern;

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    auto type = dyn_cast<TensorType>(op->getResult(0).getType());
    const auto viewed = llvm::find_if(op->getOperands(), [&](Value operand) {
      return type && isView(operand.getDefiningOp()) &&
             operand.getType() == type;
    });
    if (viewed == op->getOperands().end())
      return failure();
    Operation *view = (*viewed).getDefiningOp();
    Value source = view->getOperand(0);
    Operation *producer = source.getDefiningOp();
    auto sourceType = cast<TensorType>(source.getType());
    if (!producer ||
        !(isa<MatmulOp, ConvOp>(producer) || producer->hasTrait<Pointwise>()) ||
        producer->getBlock() != op->getBlock() || !hasOneReader(source) ||
        !hasOneReader(*viewed))
      return failure();
    for (Value operand : op->getOperands())
      if (operand != *viewed && !broadcastsAlike(operand, sourceType, type) &&
          !flattenLike(operand, sourceType, type))
        return failure();

    IRMapping mapping;
    for (Value operand : op->getOperands())
      if (operand != *viewed && !broadcastsAlike(operand, sourceType, type))
        mapping.map(operand,
                    ConstantOp::create(rewriter, op->getLoc(),
                                       flattenLike(operand, sourceType, type))
                        .getResult());
    mapping.map(*viewed, source);
    Value early = rewriter.clone(*op, mapping)->getResult(0);
    early.setType(sourceType);
    Operation *viewAfter = rewriter.clone(*view);
    viewAfter->setOperand(0, early);
    rewriter.replaceOp(op, viewAfter);
    return success();
  }
};

struct Simplify : latebind::late::impl::SimplifyPassBase<Simplify> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (func::FuncOp entry : getEntries(getOperation())) {
      ShapeAnalysis analysis(entry, symbols);
      if (failed(analysis.run()) || failed(analysis.verifyComputable()))
        return signalPassFailure();
      materializeKnownElements(entry, analysis);
    }

    RewritePatternSet patterns(&getContext());
    patterns.add<BroadcastScalars, FoldViewOfConstant, HoistAboveView>(
        &getContext());
    patterns.add(eraseStopGradient)
        .add(inlineKnownBranch)
        .add(absorbTransposedWeights)
        .add(absorbZeroPadding)
        .add(countByRange);
    // Any number of these rewrites is correct, so convergence is not required.
    (void)applyPatternsGreedily(getOperation(), std::move(patterns),
                                GreedyRewriteConfig().setUseTopDownTraversal());
  }
};

} // namespace
