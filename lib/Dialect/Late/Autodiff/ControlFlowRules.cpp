//===- ControlFlowRules.cpp - Gradients of branches and loops -------------===//

#include "Residuals.h"
#include "Rules.h"
#include "Tape.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/ControlFlow.h"
#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Math.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::autodiff;
using namespace latebind::graph;
using namespace latebind::late;

/// Returns the active values that the regions of `op` take from outside.
static SmallVector<Value> getCaptures(const Context &context, Operation *op) {
  SetVector<Value> values;
  getUsedValuesDefinedAbove(op->getRegions(), values);
  return llvm::filter_to_vector<6>(
      values, [&](Value value) { return context.activity.isActive(value); });
}

/// Takes what has been summed for `capture`, so that a region can go on adding
/// rows to it in place. Starting from zeros would cost the whole tensor in each
/// turn of a loop around the region.
static std::optional<Tensor> takeSum(Backward &outer, Value capture) {
  return std::exchange(outer.getAdjoint(capture).whole, std::nullopt);
}

static void appendOperands(Operation *op, ArrayRef<Tensor> values) {
  for (Tensor value : values)
    if (value)
      op->insertOperands(op->getNumOperands(), value.getValue());
}

/// Returns the op that has the regions of `op` by now.
static Operation *getCurrent(const Context &context, Operation *op) {
  while (Operation *successor = context.successors.lookup(op))
    op = successor;
  return op;
}

/// Gives a branch or a loop more results, and returns them. A loop starts them
/// from `inits`. The caller sees to it that the regions yield them.
static Tensors addResults(Context &context, Operation *original,
                          ArrayRef<Type> types, ArrayRef<Tensor> inits = {}) {
  GraphBuilder &b = context.builder;
  if (types.empty() || b.hasError())
    return Tensors(types.size(), b.wrap(Value()));
  Operation *old = getCurrent(context, original);
  OperationState state(old->getLoc(), old->getName(), old->getOperands(),
                       old->getResultTypes());
  state.addTypes(types);
  for (Region &region : old->getRegions()) {
    if (isa<WhileOp>(old))
      for (Type type : types)
        region.addArgument(type, old->getLoc());
    state.addRegion()->takeBody(region);
  }
  Operation *op = OpBuilder(old).create(state);
  appendOperands(op, inits);
  context.successors[old] = op;
  return b.wrap(op->getResults().take_back(types.size()));
}

/// Calls `build` with the insertion point before `op`.
template <typename Build>
static auto buildBefore(GraphBuilder &b, Operation *op, Build build) {
  OpBuilder::InsertionGuard guard(b.getOpBuilder());
  b.getOpBuilder().setInsertionPoint(op);
  return build();
}

void autodiff::pullBack(Backward &outer, CustomGradientOp op) {
  GraphBuilder &b = outer.context.builder;
  IRMapping mapping;
  for (auto [result, seed] :
       llvm::zip_equal(op.getResults(), op.getBackward().getArguments()))
    mapping.map(seed, outer.build(result).getValue());
  if (b.hasError())
    return;
  for (Operation &inner : op.getBody()->without_terminator())
    b.getOpBuilder().clone(inner, mapping);
  for (auto [input, given] : llvm::zip_equal(
           op.getInputs(), op.getBody()->getTerminator()->getOperands())) {
    Tensor term = b.wrap(mapping.lookupOrDefault(given));
    if (!outer.context.activity.isActive(input))
      continue;
    // Nothing else says that the two have one shape.
    SizeList shape = Size::allOf(b.wrap(input));
    requireSizes(term, Size::allOf(term), shape,
                 "a custom gradient must have the shape of its input");
    outer.add(input, reshape(term, shape));
  }
}

//===----------------------------------------------------------------------===//
// Branches
//===----------------------------------------------------------------------===//

/// Returns zeros that the other branch can yield in place of `saved`.
static Tensor buildStandIn(Context &context, Operation *op, Value saved) {
  auto type = cast<TensorType>(saved.getType());
  SizeList shape = llvm::map_to_vector<4>(type.getShape(), [](int64_t size) {
    return Size(ShapedType::isStatic(size) ? size : 0);
  });
  if (context.sizes.canFind(saved, op))
    shape = context.sizes.find(saved, op);
  return zeros(context.builder, type.getElementType(), shape);
}

void autodiff::pullBack(Backward &outer, IfOp op) {
  Context &context = outer.context;
  GraphBuilder &b = context.builder;
  SmallVector<Value> captures = getCaptures(context, op);
  SmallVector<std::pair<unsigned, Tensor>> seeds;
  for (OpResult result : op.getResults())
    if (context.activity.flowsFrom(result))
      seeds.emplace_back(result.getResultNumber(), outer.build(result));

  auto sums = llvm::map_to_vector<2>(
      captures, [&](Value capture) { return takeSum(outer, capture); });

  std::array forward{&op.getThenRegion().front(), &op.getElseRegion().front()};
  std::array<Block *, 2> backward{};
  auto buildBranch = [&](unsigned side) {
    backward[side] = b.getOpBuilder().getBlock();
    Operation *yield = forward[side]->getTerminator();
    Backward inner(context);
    for (auto [capture, sum] : llvm::zip_equal(captures, sums))
      inner.getAdjoint(capture).whole = sum;
    for (auto [position, seed] : seeds)
      inner.add(yield->getOperand(position), seed);
    inner.walkFrom(yield);
    return llvm::map_to_vector<2>(
        captures, [&](Value capture) { return inner.build(capture); });
  };
  Tensors terms = ifElse(
      b.wrap(op.getCondition()), [&] { return buildBranch(0); },
      [&] { return buildBranch(1); });
  for (auto [capture, term] : llvm::zip_equal(captures, terms))
    outer.add(capture, term);

  for (unsigned side = 0; side < 2 && !b.hasError(); ++side) {
    Residuals residuals(context, getCurrent(context, op), *forward[side],
                        *backward[side]);
    ValueRange saved = residuals.getSaved();
    appendOperands(forward[side]->getTerminator(), b.wrap(saved));
    Operation *other = forward[1 - side]->getTerminator();
    for (Value value : saved)
      appendOperands(other, buildBefore(b, other, [&] {
                       return buildStandIn(context, getCurrent(context, op),
                                           value);
                     }));
    Tensors results =
        addResults(context, op, llvm::to_vector(saved.getTypes()));
    residuals.rewrite(/*anchor=*/nullptr, [&](size_t i) { return results[i]; });
  }
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

/// Whether the value at `position` goes up by 1 in each turn.
static bool isCounter(WhileOp loop, unsigned position) {
  Block &body = loop.getBodyRegion().front();
  auto next = body.getTerminator()->getOperand(position).getDefiningOp<AddOp>();
  return next && next.getLhs() == body.getArgument(position) &&
         matchPattern(next.getRhs(), m_One());
}

/// Returns `value` as it is before `loop`, if the loop does not change it.
static Value findOutside(WhileOp loop, Value value, OpBuilder &builder) {
  if (!loop->isAncestor(value.getParentBlock()->getParentOp()))
    return value;
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    Block &body = loop.getBodyRegion().front();
    unsigned position = argument.getArgNumber();
    bool isKept = body.getTerminator()->getOperand(position) ==
                  body.getArgument(position);
    return isKept ? loop.getInits()[position] : Value();
  }
  // The condition runs at least once, so its ops may run before the loop too.
  Operation *op = value.getDefiningOp();
  if (op->getNumRegions() > 0 || !isMemoryEffectFree(op))
    return nullptr;
  IRMapping mapping;
  for (Value operand : op->getOperands()) {
    mapping.map(operand, findOutside(loop, operand, builder));
    if (!mapping.lookupOrNull(operand))
      return nullptr;
  }
  builder.clone(*op, mapping);
  return mapping.lookup(value);
}

/// Returns in i64 how many turns `condition` allows, if it only keeps counters
/// below their limits.
static std::optional<Tensor> countTurns(GraphBuilder &b, WhileOp loop,
                                        Value condition) {
  if (auto both = condition.getDefiningOp<AndOp>()) {
    std::optional<Tensor> lhs = countTurns(b, loop, both.getLhs());
    std::optional<Tensor> rhs = countTurns(b, loop, both.getRhs());
    return lhs && rhs ? std::optional(minimum(*lhs, *rhs)) : std::nullopt;
  }
  auto test = condition.getDefiningOp<CompareOp>();
  auto counter = test ? dyn_cast<BlockArgument>(test.getLhs()) : nullptr;
  if (!counter || test.getComparison() != Comparison::Less ||
      counter.getParentRegion() != &loop.getConditionRegion() ||
      !isCounter(loop, counter.getArgNumber()))
    return std::nullopt;
  Value limit = findOutside(loop, test.getRhs(), b.getOpBuilder());
  if (!limit)
    return std::nullopt;
  Tensor first = toI64(b.wrap(loop.getInits()[counter.getArgNumber()]));
  return maximum(toI64(b.wrap(limit)) - first, 0);
}

namespace {
/// Builds a second loop that goes through the turns of `loop` in reverse. It
/// carries the gradients of what the first carries, and sums those of what the
/// first takes from outside.
class ReverseLoop {
public:
  ReverseLoop(Backward &outer, WhileOp loop)
      : outer(outer), context(outer.context), b(context.builder), loop(loop),
        forward(loop.getBodyRegion().front()),
        captures(getCaptures(context, loop)) {}

  void build();

private:
  /// A product that is summed over the turns. Its factors are put on tapes, to
  /// be multiplied at once.
  struct DeferredProduct {
    Value capture;
    Adjoint::Product factors;
    /// The tensors of the forward loop that have the factors' rows.
    Value rows;
  };

  void countForwardTurns();
  Tensors buildTurn(Tensor step, ArrayRef<Tensor> carried);
  void deferProducts(Value capture, Adjoint &adjoint);
  void addDeferredProducts(WhileOp reverse);
  void saveResiduals();
  Tensors record(Operation *op, const Tape &tape, Tensor turn, Tensor item);
  Operation *getForwardOp() const { return getCurrent(context, loop); }

  Backward &outer;
  Context &context;
  GraphBuilder &b;
  WhileOp loop;
  Block &forward, *backward = nullptr;
  SmallVector<Value> captures;
  /// The active ones among the values that the loop carries.
  SmallVector<unsigned> positions;
  SmallVector<DeferredProduct> deferred;
  /// The number of turns, if it is known ahead, and as the loop counts it.
  std::optional<Tensor> plannedTurns, turns;
  /// The number of the turn, in each of the two loops.
  std::optional<Tensor> forwardTurn, backwardTurn;
};
} // namespace

void ReverseLoop::countForwardTurns() {
  Value test = loop.getConditionRegion().front().back().getOperand(0);
  Tensor zero = buildBefore(b, loop, [&] {
    plannedTurns = countTurns(b, loop, test);
    return Size(0).toScalar(b, 32);
  });
  if (!zero)
    return;
  turns = addResults(context, loop, zero.getValue().getType(), zero).front();
  forwardTurn = b.wrap(forward.getArguments().back());
  Operation *yield = forward.getTerminator();
  appendOperands(yield,
                 buildBefore(b, yield, [&] { return *forwardTurn + 1; }));
}

/// Has the loop `op` write `item` to `tape`, and returns the tape's parts.
Tensors ReverseLoop::record(Operation *op, const Tape &tape, Tensor turn,
                            Tensor item) {
  Tensors parts = addResults(context, op, tape.types, tape.inits);
  if (b.hasError())
    return parts;
  Block &body = getCurrent(context, op)->getRegion(1).front();
  Tensors carried = b.wrap(body.getArguments().take_back(parts.size()));
  appendOperands(body.getTerminator(),
                 buildBefore(b, body.getTerminator(),
                             [&] { return tape.write(carried, turn, item); }));
  return parts;
}

void ReverseLoop::deferProducts(Value capture, Adjoint &adjoint) {
  llvm::erase_if(adjoint.products, [&](const Adjoint::Product &product) {
    for (Tensor factor : {product.lhs, product.rhs}) {
      Value rows = factor.getValue();
      if (rows && rows.getParentBlock() == &forward &&
          context.sizes.canFind(rows, getForwardOp()) &&
          product.lhs.getStaticSize(-1) && product.rhs.getStaticSize(-1)) {
        deferred.push_back({capture, product, rows});
        return true;
      }
    }
    return false;
  });
}

Tensors ReverseLoop::buildTurn(Tensor step, ArrayRef<Tensor> carried) {
  backward = b.getOpBuilder().getBlock();
  backwardTurn = *turns - 1 - step;
  Backward inner(context);
  for (auto [capture, sum] :
       llvm::zip_equal(captures, carried.drop_front(positions.size())))
    inner.add(capture, sum);
  for (auto [position, seed] : llvm::zip(positions, carried))
    inner.add(forward.getTerminator()->getOperand(position), seed);
  inner.walkFrom(forward.getTerminator());

  Tensors next;
  for (unsigned position : positions)
    next.push_back(inner.build(forward.getArgument(position)));
  for (Value capture : captures) {
    deferProducts(capture, inner.getAdjoint(capture));
    next.push_back(inner.build(capture));
  }
  return next;
}

void ReverseLoop::addDeferredProducts(WhileOp reverse) {
  DenseMap<Value, Value> stacks;
  for (const DeferredProduct &product : deferred) {
    auto stack = [&](Tensor factor) {
      if (Value known = stacks.lookup(factor.getValue()); known || b.hasError())
        return b.wrap(known);
      Tape tape = buildBefore(b, getCurrent(context, reverse), [&] {
        SizeList shape = context.sizes.find(product.rows, getForwardOp());
        shape.back() = *factor.getStaticSize(-1);
        return Tape(b, cast<TensorType>(factor.getValue().getType()), shape,
                    turns);
      });
      Tensor items = record(reverse, tape, *backwardTurn, factor).front();
      stacks[factor.getValue()] = items.getValue();
      return items;
    };
    outer.getAdjoint(product.capture)
        .products.push_back(
            {stack(product.factors.lhs), stack(product.factors.rhs)});
  }
}

void ReverseLoop::saveResiduals() {
  Residuals residuals(context, getForwardOp(), forward, *backward);
  SmallVector<std::pair<Tape, Tensors>, 0> tapes;
  for (Value value : residuals.getSaved()) {
    Operation *op = getForwardOp();
    Tape tape = buildBefore(b, op, [&] {
      std::optional<SizeList> shape;
      if (context.sizes.canFind(value, op))
        shape = context.sizes.find(value, op);
      return Tape(b, cast<TensorType>(value.getType()), shape, plannedTurns);
    });
    tapes.emplace_back(tape, record(loop, tape, *forwardTurn, b.wrap(value)));
  }
  residuals.rewrite(backwardTurn->getValue().getDefiningOp(), [&](size_t i) {
    return tapes[i].first.read(tapes[i].second, *backwardTurn);
  });
}

void ReverseLoop::build() {
  SmallVector<Value> starts;
  Tensors inits;
  for (auto [position, result] : llvm::enumerate(loop.getResults())) {
    if (!context.activity.isActive(result) &&
        !context.activity.isActive(forward.getArgument(position)))
      continue;
    positions.push_back(position);
    starts.push_back(loop.getInits()[position]);
    inits.push_back(context.activity.flowsFrom(result)
                        ? outer.build(result)
                        : zerosLike(b.wrap(result)));
  }
  for (Value capture : captures) {
    std::optional<Tensor> sum = takeSum(outer, capture);
    inits.push_back(sum ? *sum : zerosLike(b.wrap(capture)));
  }
  countForwardTurns();
  if (b.hasError())
    return;

  // A size that changes from turn to turn does so in the gradient too.
  SmallVector<Type> types = {turns->getValue().getType()};
  for (unsigned position : positions)
    types.push_back(loop.getType(position));
  for (Tensor sum : ArrayRef(inits).drop_front(positions.size()))
    types.push_back(sum.getValue().getType());
  inits.insert(inits.begin(), Size(0).toScalar(b, 32));
  Tensors ends = whileLoop(
      inits, [&](ArrayRef<Tensor> now) { return Tensors{now[0] < *turns}; },
      [&](ArrayRef<Tensor> now) {
        Tensors next = buildTurn(now[0], now.drop_front());
        next.insert(next.begin(), now[0] + 1);
        return next;
      },
      types);
  if (b.hasError())
    return;
  auto reverse = ends[0].getValue().getDefiningOp<WhileOp>();
  addDeferredProducts(reverse);
  if (!b.hasError())
    saveResiduals();

  // Inference cannot tell that a size which changed is back where it began.
  starts.append(captures);
  for (auto [start, term] : llvm::zip_equal(starts, llvm::drop_begin(ends)))
    outer.add(start, reshape(term, Size::allOf(b.wrap(start))));
}

void autodiff::pullBack(Backward &outer, WhileOp op) {
  ReverseLoop(outer, op).build();
}
