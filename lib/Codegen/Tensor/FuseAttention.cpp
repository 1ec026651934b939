//===- FuseAttention.cpp - Fuse masks and views into attention ------------===//

#include "Slices.h"
#include "ViewPatterns.h"
#include "latebind/Codegen/Passes.h"
#include "latebind/Dialect/Kernel/KernelOps.h"
#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

namespace latebind {
#define GEN_PASS_DEF_FUSEATTENTIONPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;
using kernel::AttentionOp;

/// The region runs for each score of each head. Many of these ops fold away.
static constexpr size_t kMaxScoringOps = 64;

namespace {

/// A tensor, and its subscripts in terms of the loops of attention.
struct Access {
  ShapedType getType() const { return cast<ShapedType>(tensor.getType()); }

  /// Returns the size of the dim whose subscript is `loop`, if there is one.
  std::optional<int64_t> getSize(unsigned loop) const {
    std::optional<unsigned> dim =
        map.getResultPosition(getAffineDimExpr(loop, map.getContext()));
    return dim ? std::optional(getType().getDimSize(*dim)) : std::nullopt;
  }

  Value tensor;
  AffineMap map;
};

} // namespace

/// Returns the op that makes `tensor`, if that computes each element from one
/// element of each input.
static linalg::GenericOp matchElementwise(Value tensor) {
  auto op = tensor.getDefiningOp<linalg::GenericOp>();
  if (!op || op.getNumResults() != 1 || op.hasIndexSemantics() ||
      !op.getIndexingMapsArray().back().isIdentity() ||
      op.isInitTensor(op.getDpsInitOperand(0)))
    return nullptr;
  auto isPlain = [&](OpOperand *input) {
    return isa<TensorType>(input->get().getType()) &&
           op.getMatchingIndexingMap(input).isProjectedPermutation(
               /*allowZeroInResults=*/true);
  };
  return llvm::all_of(op.getDpsInputOperands(), isPlain) ? op : nullptr;
}

static bool onlyMoves(linalg::GenericOp op) {
  return op.getNumDpsInputs() == 1 && op.getBody()->getTerminator()->getOperand(
                                          0) == op.getBody()->getArgument(0);
}

//===----------------------------------------------------------------------===//
// Views
//===----------------------------------------------------------------------===//

/// Returns where the elements of `access` come from, if they are only moved.
/// No dim may be stretched along the loops `whole`.
static std::optional<Access> findSource(const Access &access,
                                        ArrayRef<unsigned> whole) {
  if (auto stretch = access.tensor.getDefiningOp<native::StretchOp>()) {
    for (int64_t axis : stretch.getAxes())
      for (unsigned loop : whole)
        if (access.map.getResult(axis).isFunctionOfDim(loop))
          return std::nullopt;
    return Access{stretch.getSource(), access.map};
  }
  if (auto reshape = access.tensor.getDefiningOp<native::ReshapeOp>())
    if (AffineMap toSource = matchUnitReshape(reshape))
      return Access{reshape.getSource(), toSource.compose(access.map)};
  if (linalg::GenericOp op = matchElementwise(access.tensor);
      op && onlyMoves(op))
    return Access{op.getInputs()[0],
                  op.getIndexingMapsArray()[0].compose(access.map)};
  if (std::optional<CopiedSlice> slice = CopiedSlice::match(access.tensor))
    return Access{slice->createView(), access.map};
  return std::nullopt;
}

/// Follows `access` back for as long as it has the loops `whole` in full.
static Access skipMoves(Access access, ArrayRef<unsigned> whole = {}) {
  while (std::optional<Access> source = findSource(access, whole)) {
    if (llvm::any_of(whole, [&](unsigned loop) {
          return source->getSize(loop) != access.getSize(loop);
        }))
      break;
    access = *source;
  }
  return access;
}

/// Returns the transpose that alone reads the result of `op`, if any.
static linalg::GenericOp findResultTranspose(AttentionOp op) {
  Operation *user = op->hasOneUse() ? *op->user_begin() : nullptr;
  if (!isa_and_present<linalg::GenericOp>(user) ||
      user->getBlock() != op->getBlock())
    return nullptr;
  linalg::GenericOp move = matchElementwise(user->getResult(0));
  return move && onlyMoves(move) && move.getInputs()[0] == op.getResult() &&
                 move.getIndexingMapsArray()[0].isPermutation()
             ? move
             : nullptr;
}

//===----------------------------------------------------------------------===//
// The region
//===----------------------------------------------------------------------===//

/// Whether `op` is worth repeating for each head, and safe on any operands.
static bool isCheapArithmetic(Operation &op) {
  return isa<arith::ArithDialect>(op.getDialect()) && isSpeculatable(&op) &&
         !isa<arith::DivFOp, arith::RemFOp, arith::RemSIOp, arith::RemUIOp,
              arith::FloorDivSIOp>(op);
}

namespace {

/// Grows the region of attention by what computes its arguments.
class Scoring {
public:
  explicit Scoring(AttentionOp op) : op(op), body(*op.getBody()) {}

  /// Returns what stands for an element of `access` in the region. This is a
  /// new argument, unless the element can be computed there.
  Value getElement(OpBuilder &builder, Access access);

  /// What the new arguments are elements of.
  SmallVector<Access> extras;

private:
  Value compute(OpBuilder &builder, const Access &access);

  AttentionOp op;
  Block &body;
  DenseMap<std::pair<Value, AffineMap>, Value> elements;
  size_t addedOps = 0;
};

} // namespace

/// Returns null unless `access` is constant, or is cheap and large.
Value Scoring::compute(OpBuilder &builder, const Access &access) {
  if (SplatElementsAttr splat; matchPattern(access.tensor, m_Constant(&splat)))
    return arith::ConstantOp::create(builder, op.getLoc(),
                                     splat.getSplatValue<TypedAttr>());
  linalg::GenericOp producer = matchElementwise(access.tensor);
  if (!producer || !access.map.isFunctionOfDim(op.getQueryLoop()) ||
      !access.map.isFunctionOfDim(op.getKeyLoop()))
    return nullptr;
  Block &formula = *producer.getBody();
  if (addedOps + formula.getOperations().size() > kMaxScoringOps ||
      !llvm::all_of(formula.without_terminator(), isCheapArithmetic))
    return nullptr;
  addedOps += formula.getOperations().size();

  IRMapping mapping;
  for (OpOperand *input : producer.getDpsInputOperands()) {
    AffineMap map = producer.getMatchingIndexingMap(input).compose(access.map);
    mapping.map(producer.getMatchingBlockArgument(input),
                getElement(builder, {input->get(), map}));
  }
  for (Operation &nested : formula.without_terminator())
    builder.clone(nested, mapping);
  return mapping.lookupOrDefault(formula.getTerminator()->getOperand(0));
}

Value Scoring::getElement(OpBuilder &builder, Access access) {
  access = skipMoves(access);
  // A dim of size 1 follows no loop.
  SmallVector<AffineExpr> subscripts(access.map.getResults());
  for (auto [subscript, size] :
       llvm::zip(subscripts, access.getType().getShape()))
    if (size == 1)
      subscript = builder.getAffineConstantExpr(0);
  access.map = AffineMap::get(access.map.getNumDims(), /*symbolCount=*/0,
                              subscripts, builder.getContext());
  if (Value known = elements.lookup({access.tensor, access.map}))
    return known;

  Value element = compute(builder, access);
  if (!element) {
    extras.push_back(access);
    element = body.addArgument(access.getType().getElementType(), op.getLoc());
  }
  return elements[{access.tensor, access.map}] = element;
}

static void fuseIntoAttention(AttentionOp op) {
  SmallVector<AffineMap> maps = op.getMaps();
  auto getAccess = [&](unsigned operand) {
    return Access{op.getOperand(operand), maps[operand]};
  };
  SmallVector<Access> accesses{
      skipMoves(getAccess(AttentionOp::kQuery), op.getDepthLoop()),
      skipMoves(getAccess(AttentionOp::kKey), op.getDepthLoop()),
      skipMoves(getAccess(AttentionOp::kValue),
                {op.getKeyLoop(), op.getWidthLoop()})};

  Block *body = op.getBody();
  OpBuilder builder = OpBuilder::atBlockBegin(body);
  Scoring scoring(op);
  for (unsigned extra : llvm::seq(op.getExtras().size()))
    body->getArgument(1 + extra).replaceAllUsesWith(scoring.getElement(
        builder, getAccess(AttentionOp::kFirstExtra + extra)));
  body->eraseArguments(1, op.getExtras().size());
  accesses.append(scoring.extras);

  Access init{op.getInit(), maps.back()};
  while (linalg::GenericOp transpose = findResultTranspose(op)) {
    init = {transpose.getOutputs()[0],
            inversePermutation(transpose.getIndexingMapsArray()[0])
                .compose(init.map)};
    op->moveBefore(transpose);
    op.getResult().setType(cast<RankedTensorType>(init.getType()));
    transpose->replaceAllUsesWith(op);
    transpose.erase();
  }
  accesses.push_back(init);

  op->setOperands(
      llvm::map_to_vector(accesses, [](const Access &x) { return x.tensor; }));
  op.setIndexingMapsAttr(builder.getAffineMapArrayAttr(
      llvm::map_to_vector(accesses, [](const Access &x) { return x.map; })));
}

namespace {
struct FuseAttentionPass
    : latebind::impl::FuseAttentionPassBase<FuseAttentionPass> {
  void runOnOperation() override {
    SmallVector<AttentionOp> ops;
    getOperation()->walk([&](AttentionOp op) {
      if (op.getResult())
        ops.push_back(op);
    });
    llvm::for_each(ops, fuseIntoAttention);
  }
};
} // namespace
