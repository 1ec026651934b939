//===- Backward.cpp - The walk from targets to sources --------------------===//

#include "Backward.h"

#include "Rules.h"

#include "latebind/Dialect/Late/Builder/Reductions.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::autodiff;
using namespace latebind::graph;
using namespace latebind::late;

//===----------------------------------------------------------------------===//
// Backward
//===----------------------------------------------------------------------===//

Adjoint &Backward::getAdjoint(Value value) {
  std::unique_ptr<Adjoint> &adjoint = adjoints[value];
  if (!adjoint)
    adjoint = std::make_unique<Adjoint>();
  return *adjoint;
}

Tensor Backward::build(Value value) {
  return getAdjoint(value).build(context.builder.wrap(value));
}

void Backward::add(Value value, Tensor seed) {
  if (context.activity.isActive(value))
    getAdjoint(value).add(seed);
}

void Backward::walkFrom(Operation *end) {
  GraphBuilder &builder = context.builder;
  Location outer = builder.getLocation();
  for (Operation *op = end->getPrevNode(); op && !builder.hasError();) {
    // A rule may insert ops before its own.
    Operation *earlier = op->getPrevNode();
    if (auto reshape = dyn_cast<ReshapeOp>(op))
      passRowsThrough(reshape);
    if (llvm::any_of(op->getResults(), [&](Value result) {
          return context.activity.flowsFrom(result) &&
                 !getAdjoint(result).empty();
        })) {
      builder.setLocation(op->getLoc());
      visit(op);
    }
    op = earlier;
  }
  builder.setLocation(outer);
}

/// A term stays a few rows if the reshape leaves each row as it is.
void Backward::passRowsThrough(ReshapeOp op) {
  if (!context.activity.flowsFrom(op) || getAdjoint(op).rows.empty())
    return;
  const OpFacts &facts = context.analysis.getFacts(op.getOperation());
  ShapeSolver &solver = context.analysis.getSolver();
  Dims from = *solver.resolve(facts.operands[0]).dims,
       to = *solver.resolve(facts.result).dims;
  llvm::erase_if(getAdjoint(op).rows, [&](const Adjoint::Rows &term) {
    ArrayRef<Dim> row = ArrayRef(to).drop_front(term.axis + 1);
    int64_t axis = int64_t(from.size() - row.size()) - 1;
    if (axis < 0 || ArrayRef(from).take_back(row.size()) != row)
      return false;
    getAdjoint(op.getInput())
        .rows.push_back({axis, term.indices, term.updates});
    return true;
  });
}

void Backward::visit(Operation *op) {
  llvm::TypeSwitch<Operation *>(op)
      .Case<IfOp, WhileOp, CustomGradientOp>(
          [&](auto op) { pullBack(*this, op); })
      .Case([&](ReadOp read) {
        getAdjoint(read.getVariable()).add(getAdjoint(read));
      })
      .Default([&](Operation *) {
        if (const Rule *rule = findRule(op)) {
          Site site(*this, op);
          if ((*rule)(site); site.isComplete())
            return;
        }
        context.builder.fail(BuildError::Kind::Argument,
                             "'" + op->getName().getStringRef() +
                                 "' has no gradient here; put a stop_gradient "
                                 "after it, or give it a custom gradient");
      });
}

//===----------------------------------------------------------------------===//
// Site
//===----------------------------------------------------------------------===//

Site::Site(Backward &backward, Operation *op)
    : op(op), g(backward.build(op->getResult(0))),
      y(g.getBuilder().wrap(op->getResult(0))), x(getOperand(0)),
      z(getOperand(op->getNumOperands() - 1)), backward(backward),
      given(op->getNumOperands()) {}

Adjoint &Site::getAdjoint(unsigned position) {
  given.set(position);
  return backward.getAdjoint(op->getOperand(position));
}

bool Site::isComplete() const {
  return llvm::all_of(llvm::seq(op->getNumOperands()), [&](unsigned position) {
    return given[position] || !wants(position);
  });
}

Dims Site::getDims(unsigned position) const {
  return *getSolver().resolve(getFacts().operands[position]).dims;
}

Dims Site::getDims() const {
  return *getSolver().resolve(getFacts().result).dims;
}

/// Sums `term` along `axis` if `size` turns out to be 1. Otherwise that is the
/// size of the axis already.
static Tensor sumIfBroadcast(Tensor term, int64_t axis, const Size &size) {
  SizeList shape = Size::allOf(term);
  if (!term)
    return term;
  Size copies = shape[axis] / size.atLeast(1);
  shape[axis] = size;
  shape.insert(shape.begin() + axis, copies);
  return reduce(Reduction::Sum, reshape(term, shape), {{axis}});
}

void Site::addBroadcast(unsigned position, Tensor term, ArrayRef<Dim> dims) {
  Dims own = getDims(position);
  int64_t added = dims.size() - own.size();
  SmallVector<int64_t> summed = llvm::to_vector(llvm::seq(added)), units, open;
  for (auto [axis, dim] : llvm::enumerate(own)) {
    if (dim == dims[added + axis] || dim.getConstant().value_or(1) != 1)
      continue;
    (dim == 1 ? units : open).push_back(axis);
    if (dim == 1)
      summed.push_back(added + axis);
  }
  if (!summed.empty())
    term = reduce(Reduction::Sum, term, summed);
  for (int64_t axis : units)
    term = expandDims(term, axis);
  for (int64_t axis : open)
    term = sumIfBroadcast(term, axis, Size::of(getOperand(position), axis));
  add(position, term);
}
