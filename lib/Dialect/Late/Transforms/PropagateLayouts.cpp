//===- PropagateLayouts.cpp - Keeps the channels last ---------------------===//
//
// A front end for channels-first models wraps each window op in transposes.
// This moves the transpose after one down through the ops that follow, until it
// meets the transpose before the next.
//
//===----------------------------------------------------------------------===//

#include "latebind/Dialect/Late/IR/LateOps.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

namespace latebind::late {
#define GEN_PASS_DEF_PROPAGATELAYOUTSPASS
#include "latebind/Dialect/Late/Transforms/Passes.h.inc"
} // namespace latebind::late

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

using Permutation = SmallVector<int64_t>;

static Permutation getPermutation(TransposeOp op) {
  int64_t rank = op.getType().getRank();
  if (!op.getAxes())
    return llvm::to_vector(llvm::reverse(llvm::seq(rank)));
  return llvm::map_to_vector(
      *op.getAxes(), [&](int64_t axis) { return (axis + rank) % rank; });
}

/// Builds a transpose, merged with one that `value` may be.
static Value createTranspose(ImplicitLocOpBuilder &b, Value value,
                             Permutation order) {
  if (auto inner = value.getDefiningOp<TransposeOp>()) {
    order = applyPermutation(getPermutation(inner), order);
    value = inner.getInput();
  }
  if (isIdentityPermutation(order))
    return value;
  auto type = cast<RankedTensorType>(value.getType());
  return TransposeOp::create(
      b, type.clone(applyPermutation(type.getShape(), order)), value,
      b.getDenseI64ArrayAttr(order));
}

namespace {

/// Rebuilds one op in the layout that its operand had before `transpose`.
class LayoutMover {
public:
  LayoutMover(Operation *op, TransposeOp transpose)
      : b(op->getLoc(), op), op(op), order(getPermutation(transpose)),
        inverse(invertPermutationVector(order)),
        rank(static_cast<int64_t>(order.size())) {}

  /// Returns the new result, or null if the op depends on its layout.
  Value move();
  /// How the new result is transposed into the old one.
  const Permutation &getOrder() const { return order; }

private:
  int64_t moveAxis(int64_t axis) const { return order[(axis + rank) % rank]; }
  SmallVector<int64_t> moveAxes(ArrayRef<int64_t> axes) const {
    return llvm::map_to_vector(axes,
                               [&](int64_t axis) { return moveAxis(axis); });
  }
  Value moveOperand(Value operand);
  /// Clones the op, with its first `count` operands and its result moved.
  template <typename Op = Operation *>
  Op cloneMoved(size_t count = SIZE_MAX);
  template <typename Op>
  Value moveAlongAxis(Op old, size_t count);
  Value movePad(PadOp old);
  Value moveSlice(SliceOp old);
  Value moveReduce(ReduceOp old);

  ImplicitLocOpBuilder b;
  Operation *op;
  Permutation order, inverse;
  int64_t rank;
};

} // namespace

/// Also takes an operand that is broadcast. One that varies along a single dim
/// is only reshaped, so that a bias becomes the vector that other passes
/// expect.
Value LayoutMover::moveOperand(Value operand) {
  auto type = cast<RankedTensorType>(operand.getType());
  SmallVector<int64_t> shape(rank - type.getRank(), 1);
  llvm::append_range(shape, type.getShape());
  if (type.getRank() == 0)
    return operand;
  if (type.hasStaticShape() && !operand.getDefiningOp<TransposeOp>() &&
      llvm::count(shape, 1) >= rank - 1) {
    SmallVector<int64_t> moved = applyPermutation(shape, inverse);
    ArrayRef<int64_t> sizes = moved;
    // The operand that has the op's rank must keep it.
    if (!isa<ConcatOp>(op))
      sizes = sizes.drop_while([](int64_t size) { return size == 1; });
    return ReshapeOp::create(b, type.clone(sizes), operand,
                             ConstantOp::create(b, b.getI64TensorAttr(sizes)));
  }
  for (int64_t added = type.getRank() + 1; added <= rank; ++added)
    operand = ExpandDimsOp::create(
        b, type.clone(ArrayRef(shape).take_back(added)), operand, 0);
  return createTranspose(b, operand, inverse);
}

template <typename Op>
Op LayoutMover::cloneMoved(size_t count) {
  SmallVector<Value> operands(op->getOperands());
  for (Value &operand : MutableArrayRef(operands).take_front(count))
    operand = moveOperand(operand);
  Operation *moved = b.clone(*op);
  moved->setOperands(operands);
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  if (type.getRank() == rank)
    moved->getResult(0).setType(
        type.clone(applyPermutation(type.getShape(), inverse)));
  if constexpr (std::is_pointer_v<Op>)
    return moved;
  else
    return cast<Op>(moved);
}

template <typename Op>
Value LayoutMover::moveAlongAxis(Op old, size_t count) {
  auto moved = cloneMoved<Op>(count);
  moved.setAxis(moveAxis(old.getAxis()));
  return moved.getResult();
}

Value LayoutMover::movePad(PadOp old) {
  Value amounts = GatherOp::create(
      b, old.getAmounts().getType(), old.getAmounts(),
      ConstantOp::create(b, b.getI64TensorAttr(inverse)), /*axis=*/0);
  auto moved = cloneMoved<PadOp>(1);
  moved.getAmountsMutable().assign(amounts);
  return moved;
}

Value LayoutMover::moveSlice(SliceOp old) {
  auto whole = SubscriptAttr::get(b.getContext(), SubscriptKind::Range,
                                  std::nullopt, std::nullopt, 1);
  SmallVector<Attribute> subscripts(rank, whole);
  SmallVector<ValueRange> bounds(rank);
  ValueRange unread = old.getBounds();
  int64_t axis = 0;
  for (auto item : old.getSubscripts().getAsRange<SubscriptAttr>()) {
    if (item.getKind() == SubscriptKind::Ellipsis) {
      axis += rank + 1 - static_cast<int64_t>(old.getSubscripts().size());
      continue;
    }
    if (item.getKind() != SubscriptKind::Range)
      return nullptr;
    size_t count = (item.getBegin() == ShapedType::kDynamic) +
                   (item.getEnd() == ShapedType::kDynamic);
    if (axis < 0 || axis >= rank)
      return nullptr;
    subscripts[order[axis]] = item;
    bounds[order[axis++]] = unread.take_front(count);
    unread = unread.drop_front(count);
  }
  SmallVector<Value> operands;
  for (ValueRange own : bounds)
    llvm::append_range(operands, own);
  auto moved = cloneMoved<SliceOp>(1);
  moved.setSubscriptsAttr(b.getArrayAttr(subscripts));
  moved.getBoundsMutable().assign(operands);
  return moved;
}

Value LayoutMover::moveReduce(ReduceOp old) {
  if (!old.getAxes())
    return nullptr;
  SmallVector<int64_t> axes = moveAxes(*old.getAxes());
  auto moved = cloneMoved<ReduceOp>();
  moved.setAxes(axes);
  if (old.getKeepDims() || axes.empty())
    return moved;
  llvm::erase_if(order,
                 [&](int64_t axis) { return llvm::is_contained(axes, axis); });
  for (int64_t &axis : order)
    axis -= llvm::count_if(
        axes, [before = axis](int64_t gone) { return gone < before; });
  moved.getResult().setType(old.getType().clone(applyPermutation(
      old.getType().getShape(), invertPermutationVector(order))));
  return moved;
}

Value LayoutMover::move() {
  if (op->hasTrait<Pointwise>() || isa<SetShapeOp>(op)) {
    bool keepsRank =
        cast<RankedTensorType>(op->getResult(0).getType()).getRank() == rank;
    return keepsRank ? cloneMoved()->getResult(0) : Value();
  }
  bool movesFirst =
      llvm::all_of(op->getOperands().take_front(), [&](Value first) {
        auto transpose = first.getDefiningOp<TransposeOp>();
        return transpose && getPermutation(transpose) == order;
      });
  if (!movesFirst && !isa<ConcatOp>(op))
    return nullptr;
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](ConcatOp old) { return moveAlongAxis(old, SIZE_MAX); })
      .Case<SoftmaxOp, LogSoftmaxOp, ScanOp>(
          [&](auto old) { return moveAlongAxis(old, 1); })
      .Case([&](GroupNormOp old) {
        return order.front() == 0 ? moveAlongAxis(old, 1) : Value();
      })
      .Case([&](GatherOp old) {
        return old.getIndices().getType().getRank() == 1 &&
                       old.getBatchDims() == 0
                   ? moveAlongAxis(old, 1)
                   : Value();
      })
      .Case<LayerNormOp, RmsNormOp, ResizeOp>([&](auto old) -> Value {
        auto moved =
            cloneMoved<decltype(old)>(isa<ResizeOp>(op) ? 1 : SIZE_MAX);
        moved.setAxes(moveAxes(old.getAxes()));
        return moved;
      })
      .Case([&](PadOp old) { return movePad(old); })
      .Case([&](SliceOp old) { return moveSlice(old); })
      .Case([&](ReduceOp old) { return moveReduce(old); })
      .Default(Value());
}

namespace {
struct PropagateLayouts
    : latebind::late::impl::PropagateLayoutsPassBase<PropagateLayouts> {
  void runOnOperation() override {
    hasChannelsLast.clear();
    SmallVector<Operation *> ops;
    getOperation().walk([&](ShapeRuleOpInterface op) {
      if (op->getNumResults() == 1 &&
          isa<RankedTensorType>(op->getResult(0).getType()))
        ops.push_back(op);
    });
    for (Operation *op : ops)
      visit(op);
  }

  /// Returns `value`, if it is a transpose of what came from a window op.
  TransposeOp getMovable(Value value) const {
    auto transpose = value.getDefiningOp<TransposeOp>();
    return transpose && hasChannelsLast.contains(transpose.getInput())
               ? transpose
               : nullptr;
  }

  static void replace(Operation *op, Value source, const Permutation &order) {
    ImplicitLocOpBuilder b(op->getLoc(), op);
    Value old = op->getResult(0);
    old.replaceAllUsesWith(withType(
        b, op->getLoc(), createTranspose(b, source, order), old.getType()));
  }

  void visit(Operation *op) {
    if (auto transpose = dyn_cast<TransposeOp>(op);
        transpose && transpose.getInput().getDefiningOp<TransposeOp>())
      return replace(op, transpose.getInput(), getPermutation(transpose));
    auto isChannelsLast = [&](Value operand) {
      return hasChannelsLast.contains(operand);
    };
    if (isa<ConvOp, ConvTransposeOp, PoolOp, DilatedPoolOp>(op) ||
        (!isa<TransposeOp, MatmulOp>(op) &&
         llvm::any_of(op->getOperands(), isChannelsLast) &&
         (op->hasTrait<Pointwise>() ||
          isa<ConcatOp, PadOp, SliceOp, ReshapeOp, SetShapeOp>(op)))) {
      hasChannelsLast.insert(op->getResult(0));
      return;
    }
    for (Value operand : op->getOperands())
      if (TransposeOp transpose = getMovable(operand)) {
        LayoutMover mover(op, transpose);
        if (Value moved = mover.move()) {
          hasChannelsLast.insert(moved);
          return replace(op, moved, mover.getOrder());
        }
      }
  }

  DenseSet<Value> hasChannelsLast;
};
} // namespace
