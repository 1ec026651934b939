//===- RegionShapes.cpp - Shapes through branches and loops ---------------===//
//
// What a region requires holds only while it runs, so the solver forgets it at
// the region's end. A size that differs between branches, or between the turns
// of a loop, gets a symbol of its own, which is read from the tensor.
//
//===----------------------------------------------------------------------===//

#include "latebind/Dialect/Late/Analysis/ShapeAnalysis.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

/// Each level may be analyzed more than once for each pass over the one above.
static constexpr unsigned kMaxNesting = 16;

/// Checks the values that go into `op`, or that its regions give back, against
/// the types that it states for them.
static LogicalResult mergeWithStatedTypes(ShapeSolver &solver, Operation *op,
                                          MutableArrayRef<TensorFacts> values) {
  SmallVector<ValueRange> targets = {op->getResults()};
  for (Region &region : op->getRegions())
    targets.push_back(region.getArguments());
  for (ValueRange target : targets) {
    for (auto [facts, value] : llvm::zip(values, target)) {
      InferredFacts merged = mergeWithType(solver, facts, value);
      if (failed(merged))
        return failure();
      facts = std::move(*merged);
    }
  }
  return success();
}

LogicalResult
ShapeAnalysis::checkControlFlow(Operation *op,
                                MutableArrayRef<TensorFacts> operands) {
  if (isa<WhileOp>(op))
    return mergeWithStatedTypes(solver, op, operands);
  if (isa<YieldOp>(op) && isa<CustomGradientOp>(op->getParentOp()))
    return success();
  auto loop = dyn_cast<WhileOp>(op->getParentOp());
  bool isTest = loop && op->getParentRegion() == &loop.getConditionRegion();
  if (isa<YieldOp>(op) && !isTest)
    return mergeWithStatedTypes(solver, op->getParentOp(), operands);
  return inferSetShape(solver, operands[0], {});
}

FailureOr<ShapeAnalysis::Shapes>
ShapeAnalysis::visitRegion(Region &region, const Shapes &expected) {
  llvm::SaveAndRestore nested(nesting, nesting + 1);
  if (nesting > kMaxNesting)
    return emitError(region.getLoc())
           << "branches and loops nest more than " << kMaxNesting << " deep";
  ShapeSolver::Scope scope(solver);
  for (Operation &op : region.front())
    if (failed(visit(&op)))
      return failure();

  Shapes yielded;
  for (const TensorFacts &facts : getFacts(&region.front().back()).operands)
    yielded.push_back(facts.dims);
  for (auto [shape, wanted] : llvm::zip(yielded, expected))
    if (shape && wanted)
      for (auto [dim, size] : llvm::zip(*shape, *wanted))
        if (dim == solver.resolve(size))
          dim = size;
  for (std::optional<Dims> &shape : yielded)
    if (shape)
      for (Dim &dim : *shape)
        if (!scope.outlives(dim))
          dim = Dim::unknown();
  return yielded;
}

/// Makes unknown each dim of `shapes` that `others` do not share. Returns
/// whether there was one.
static FailureOr<bool>
keepCommonDims(ShapeSolver &solver, Location loc,
               MutableArrayRef<std::optional<Dims>> shapes,
               ArrayRef<std::optional<Dims>> others) {
  bool changed = false;
  for (auto [index, shape, other] : llvm::enumerate(shapes, others)) {
    if (!shape || !other) {
      changed |= shape.has_value();
      shape.reset();
      continue;
    }
    if (shape->size() != other->size())
      return emitError(loc)
             << "result " << index << " has shape " << solver.toString(*shape)
             << " on one path and " << solver.toString(*other)
             << " on another; its rank must not change";
    for (auto [dim, size] : llvm::zip_equal(*shape, *other)) {
      if (dim.isUnknown() || dim == size)
        continue;
      dim = Dim::unknown();
      changed = true;
    }
  }
  return changed;
}

void ShapeAnalysis::define(ValueRange results, const Shapes &shapes) {
  for (auto [value, shape] : llvm::zip_equal(results, shapes)) {
    TensorFacts &facts = values[value] = TensorFacts();
    facts.value = value;
    facts.dims = shape;
    if (shape)
      for (auto [axis, dim] : llvm::enumerate(*facts.dims))
        if (dim.isUnknown())
          dim = solver.addExtent(value, axis);
  }
}

LogicalResult ShapeAnalysis::visitRegions(IfOp op) {
  FailureOr<Shapes> shapes = visitRegion(op.getThenRegion(), /*expected=*/{});
  if (failed(shapes))
    return failure();
  FailureOr<Shapes> others = visitRegion(op.getElseRegion(), *shapes);
  if (failed(others) ||
      failed(keepCommonDims(solver, op.getLoc(), *shapes, *others)))
    return failure();
  define(op.getResults(), *shapes);
  return success();
}

/// Supposes that the loop keeps every size, and gives up those that it does
/// not.
LogicalResult ShapeAnalysis::visitRegions(WhileOp op) {
  Shapes carried;
  for (const TensorFacts &init : getFacts(op).operands)
    carried.push_back(init.dims);
  // What starts empty is there to be filled, and an op that reads it on a later
  // turn would be refuted for the first.
  for (auto [shape, type] : llvm::zip_equal(carried, op.getResultTypes()))
    if (auto ranked = dyn_cast<RankedTensorType>(type); ranked && shape)
      for (auto [dim, size] : llvm::zip_equal(*shape, ranked.getShape()))
        if (dim == 0 && ShapedType::isDynamic(size))
          dim = Dim::unknown();

  auto visitOnce = [&]() -> FailureOr<bool> {
    define(op.getConditionRegion().getArguments(), carried);
    if (failed(visitRegion(op.getConditionRegion(), /*expected=*/{})))
      return failure();
    define(op.getBodyRegion().getArguments(), carried);
    FailureOr<Shapes> next = visitRegion(op.getBodyRegion(), carried);
    if (failed(next))
      return failure();
    return keepCommonDims(solver, op.getLoc(), carried, *next);
  };
  for (FailureOr<bool> changed = true; *changed;)
    if (changed = visitOnce(); failed(changed))
      return failure();
  define(op.getResults(), carried);
  return success();
}

LogicalResult ShapeAnalysis::visitRegions(CustomGradientOp op) {
  Shapes shapes;
  for (const TensorFacts &facts :
       ArrayRef(getFacts(op).operands).take_front(op.getNumResults()))
    shapes.push_back(facts.dims);
  define(op.getResults(), shapes);
  define(op.getBackward().getArguments(), shapes);
  return visitRegion(op.getBackward(), /*expected=*/{});
}
