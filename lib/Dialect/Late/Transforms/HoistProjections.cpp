//===- HoistProjections.cpp - One large product for many small ------------===//

#include "Shapes.h"
#include "latebind/Dialect/Late/IR/Elements.h"
#include "latebind/Dialect/Late/IR/LateOps.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace latebind::late {
#define GEN_PASS_DEF_HOISTPROJECTIONSPASS
#include "latebind/Dialect/Late/Transforms/Passes.h.inc"
} // namespace latebind::late

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

static bool isInvariant(Value value, WhileOp loop) {
  return !loop->isAncestor(value.getParentRegion()->getParentOp());
}

/// Whether `value` moves by a constant on each turn of `loop`. A loop that
/// indexes by such a value is taken to visit about all of a tensor, which one
/// that looks up a token in a table does not.
static bool isCounter(Value value, WhileOp loop) {
  while (Operation *op = value.getDefiningOp()) {
    if (!isa<ExtractOp, CastOp, SetShapeOp, AddOp, SubOp>(op))
      return false;
    auto varying = llvm::to_vector(
        llvm::make_filter_range(op->getOperands(), [&](Value operand) {
          return !isInvariant(operand, loop);
        }));
    if (varying.size() != 1)
      return false;
    value = varying.front();
  }
  Block &body = loop.getBodyRegion().front();
  if (value.getParentBlock() != &body)
    return false;
  Operation *next = body.getTerminator()
                        ->getOperand(cast<BlockArgument>(value).getArgNumber())
                        .getDefiningOp();
  return isa_and_present<AddOp, SubOp>(next) && next->getOperand(0) == value &&
         matchPattern(next->getOperand(1), m_Constant());
}

/// Whether `op` takes one index of a dim, and all of every other.
static bool takesOneIndex(SliceOp op, int64_t rank) {
  int64_t indices = 0, place = 0;
  for (auto item : op.getSubscripts().getAsRange<SubscriptAttr>()) {
    bool isWhole = item.getKind() == SubscriptKind::Range &&
                   item.getBegin().value_or(0) == 0 && !item.getEnd() &&
                   item.getStep() == 1;
    bool isLeadingIndex =
        item.getKind() == SubscriptKind::Index && place < rank - 1;
    if (!isWhole && !isLeadingIndex)
      return false;
    indices += isLeadingIndex;
    ++place;
  }
  return indices == 1 && op.getBounds().size() == 1;
}

/// Returns the op that makes `value`, if that takes this turn's rows from a
/// sequence that was there before `loop`.
static Operation *matchStep(Value value, WhileOp loop) {
  Operation *op = value.getDefiningOp();
  if (!isa_and_present<SliceOp, GatherOp>(op) || op->getParentOp() != loop ||
      !isInvariant(op->getOperand(0), loop))
    return nullptr;
  auto sequence = cast<TensorType>(op->getOperand(0).getType());
  int64_t rank = sequence.getRank();
  if (rank < 2 || sequence.isDynamicDim(rank - 1))
    return nullptr;
  auto gather = dyn_cast<GatherOp>(op);
  bool keepsRows = gather
                       ? gather.getAxis() != -1 && gather.getAxis() != rank - 1
                       : takesOneIndex(cast<SliceOp>(op), rank);
  return keepsRows && isCounter(op->getOperand(1), loop) ? op : nullptr;
}

/// Returns the loop whose body multiplies by the same matrix on every turn.
static WhileOp matchRepeatedProduct(MatmulOp op) {
  auto loop = dyn_cast<WhileOp>(op->getParentOp());
  TensorType weights = op.getRhs().getType();
  if (!loop || op.getTransposeLhs() || op.getTransposeRhs() ||
      weights.getRank() != 2 || !weights.hasStaticShape())
    return nullptr;
  return isInvariant(op.getRhs(), loop) ? loop : nullptr;
}

static TensorType withLastDim(Value value, int64_t size) {
  auto type = cast<TensorType>(value.getType());
  SmallVector<int64_t> shape(type.getShape());
  shape.back() = size;
  return type.clone(shape);
}

/// `x[t] @ w` is `(x @ w)[t]`.
static LogicalResult hoistProduct(MatmulOp op, PatternRewriter &rewriter) {
  WhileOp loop = matchRepeatedProduct(op);
  Operation *step = loop ? matchStep(op.getLhs(), loop) : nullptr;
  ArrayRef<int64_t> weights = op.getRhs().getType().getShape();
  if (!step || op.getLhs().getType().getShape().back() != weights[0])
    return failure();

  Value sequence = step->getOperand(0);
  Operation *projected = rewriter.clone(*step);
  projected->getResult(0).setType(op.getType());
  rewriter.setInsertionPoint(loop);
  projected->setOperand(0, MatmulOp::create(rewriter, op.getLoc(),
                                            withLastDim(sequence, weights[1]),
                                            sequence, op.getRhs()));
  rewriter.replaceOp(op, projected);
  return success();
}

/// A bias follows its product out of the loop, and is then added for free.
static LogicalResult hoistBias(AddOp op, PatternRewriter &rewriter) {
  auto loop = dyn_cast<WhileOp>(op->getParentOp());
  Operation *step = loop ? matchStep(op.getLhs(), loop) : nullptr;
  if (!step || !step->hasOneUse() || !isInvariant(op.getRhs(), loop))
    return failure();
  auto product = step->getOperand(0).getDefiningOp<MatmulOp>();
  if (!product || !product->hasOneUse() ||
      getShape(op.getRhs()) != product.getType().getShape().take_back())
    return failure();

  rewriter.setInsertionPoint(loop);
  Value biased = AddOp::create(rewriter, op.getLoc(), product.getType(),
                               product, op.getRhs());
  rewriter.modifyOpInPlace(step, [&] { step->setOperand(0, biased); });
  rewriter.setInsertionPoint(op);
  rewriter.replaceOp(
      op, withType(rewriter, op.getLoc(), op.getLhs(), op.getType()));
  return success();
}

static ElementsAttr takeRows(ElementsAttr matrix, int64_t begin, int64_t end) {
  ShapedType type = matrix.getShapedType();
  auto withRows = [&](int64_t rows) {
    return type.clone({rows, type.getDimSize(1)});
  };
  ArrayRef<char> bytes = getBytes(matrix).slice(
      getByteSize(withRows(begin)), getByteSize(withRows(end - begin)));
  return makeElements(
      withRows(end - begin), "rows",
      HeapAsmResourceBlob::allocateAndCopyWithAlign(bytes, alignof(int64_t)));
}

/// `concat(x[t], h) @ w`, as TensorFlow 1's cells have it, is the sum of two
/// products, of which the first can then be hoisted.
static LogicalResult splitProduct(MatmulOp op, PatternRewriter &rewriter) {
  WhileOp loop = matchRepeatedProduct(op);
  auto concat = op.getLhs().getDefiningOp<ConcatOp>();
  auto constant = op.getRhs().getDefiningOp<ConstantOp>();
  if (!loop || !constant || !concat || concat.getInputs().size() != 2 ||
      (concat.getAxis() != -1 &&
       concat.getAxis() != concat.getType().getRank() - 1) ||
      !matchStep(concat.getInputs()[0], loop))
    return failure();
  int64_t split =
      cast<TensorType>(concat.getInputs()[0].getType()).getShape().back();
  ArrayRef<int64_t> weights = op.getRhs().getType().getShape();
  if (ShapedType::isDynamic(split) || split > weights[0])
    return failure();

  Location loc = op.getLoc();
  auto multiply = [&](Value part, int64_t begin, int64_t end) -> Value {
    rewriter.setInsertionPoint(loop);
    Value matrix = ConstantOp::create(
        rewriter, loc, takeRows(constant.getValue(), begin, end));
    rewriter.setInsertionPoint(op);
    return MatmulOp::create(rewriter, loc, op.getType(), part, matrix);
  };
  Value first = multiply(concat.getInputs()[0], 0, split);
  Value second = multiply(concat.getInputs()[1], split, weights[0]);
  // Says that the two have the same rows, lest their sum be taken to broadcast.
  Value shape = ShapeOp::create(
      rewriter, loc,
      RankedTensorType::get({op.getType().getRank()}, rewriter.getI64Type()),
      second);
  first = ReshapeOp::create(rewriter, loc, op.getType(), first, shape);
  rewriter.replaceOpWithNewOp<AddOp>(op, op.getType(), second, first);
  return success();
}

namespace {

struct HoistProjections
    : latebind::late::impl::HoistProjectionsPassBase<HoistProjections> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(hoistProduct).add(hoistBias).add(splitProduct);
    (void)applyPatternsGreedily(getOperation(), std::move(patterns));
  }
};

} // namespace
