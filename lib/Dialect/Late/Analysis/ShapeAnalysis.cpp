//===- ShapeAnalysis.cpp - Symbolic shapes of an entry --------------------===//

#include "latebind/Dialect/Late/Analysis/ShapeAnalysis.h"

#include "latebind/Support/ModelInterface.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

/// No address space holds more, and byte sizes stay far from overflow.
static constexpr uint64_t kMaxStaticElements = uint64_t(1) << 48;

static LogicalResult verifyLimits(const ShapeSolver &solver, const Dims &dims) {
  if (static_cast<int64_t>(dims.size()) > kMaxRank)
    return solver.emitError() << "this tensor has rank " << dims.size()
                              << ", but the limit is " << kMaxRank;
  uint64_t staticElements = 1;
  for (const Dim &dim : dims)
    staticElements = llvm::SaturatingMultiply<uint64_t>(
        staticElements, std::max<int64_t>(dim.getConstant().value_or(1), 1));
  if (staticElements > kMaxStaticElements)
    return solver.emitError() << "a tensor of shape " << solver.toString(dims)
                              << " is too large; the limit is 2^48 elements";
  return success();
}

LogicalResult ShapeAnalysis::run() {
  addInputs();
  for (BlockArgument input : entry.getArguments()) {
    solver.setLocation(input.getLoc());
    const TensorFacts &facts = getFacts(input);
    if (facts.hasRank() && failed(verifyLimits(solver, *facts.dims)))
      return failure();
  }
  for (Operation &op : entry.front())
    if (failed(visit(&op)))
      return failure();
  return solver.verifyRequirements();
}

LogicalResult ShapeAnalysis::verifyComputable() const {
  if (!firstIncomputable)
    return success();
  if (auto squeeze = firstIncomputable.getDefiningOp<SqueezeOp>();
      squeeze && !squeeze.getAxes())
    return emitError(squeeze.getLoc())
           << "this squeeze needs its axes, since its rank would depend on "
              "whether a dynamic dim is 1";
  return emitError(firstIncomputable.getLoc())
         << "the rank of this tensor must be known at compile time, and its "
            "sizes must not overflow, nor be sums of more than "
         << Dim::kMaxTerms << " terms";
}

ArrayRef<Requirement> ShapeAnalysis::getRequirements(Operation *op) const {
  const OpFacts &facts = getFacts(op);
  return solver.getRequirements().slice(facts.firstRequirement,
                                        facts.numRequirements);
}

void ShapeAnalysis::addInputs() {
  llvm::StringMap<Dim> named;
  auto addDims = [&](BlockArgument input, bool wantNamed) {
    std::optional<SmallVector<InputDim>> dims =
        getInputDims(entry, input.getArgNumber());
    TensorFacts &facts = values[input];
    facts.value = input;
    if (!dims) {
      facts.sameShapeAs = input;
      if (!firstIncomputable)
        firstIncomputable = input;
      return;
    }
    if (!facts.hasRank())
      facts.dims.emplace(dims->size());
    for (auto [axis, dim] : llvm::enumerate(*dims)) {
      if (dim.name.empty() == wantNamed)
        continue;
      if (ShapedType::isStatic(dim.size)) {
        (*facts.dims)[axis] = Dim(dim.size).withOrigin(dim.origin);
        continue;
      }
      std::string name = dim.name;
      if (name.empty()) {
        name = getInputName(entry, input.getArgNumber()) + "_dim" +
               std::to_string(axis);
        while (named.contains(name))
          name += '_';
      }
      if (!named.contains(name))
        named[name] = solver.addInput(name, input, axis);
      (*facts.dims)[axis] = named[name];
    }
  };
  // Of two equal symbols the older one stays, which should be the user's name.
  for (bool wantNamed : {true, false})
    for (BlockArgument input : entry.getArguments())
      addDims(input, wantNamed);
}

LogicalResult ShapeAnalysis::visit(Operation *op) {
  solver.setLocation(op->getLoc());
  OpFacts facts;
  facts.firstRequirement = solver.getRequirements().size();
  for (Value operand : op->getOperands()) {
    TensorFacts &known =
        facts.operands.emplace_back(solver.resolve(values.lookup(operand)));
    known.plan.reset();
    if (operand.getType().isIndex() && isa<LateDialect>(op->getDialect()))
      known.elements = solver.getElements(known);
  }

  InferredFacts result = infer(op, facts.operands);
  bool hasOwnResult = op->getNumResults() == 1 && op->getNumRegions() == 0;
  if (succeeded(result) && hasOwnResult)
    result = complete(std::move(*result), op->getResult(0));
  if (failed(result))
    return failure();

  facts.result = std::move(*result);
  facts.numRequirements =
      solver.getRequirements().size() - facts.firstRequirement;
  if (facts.numRequirements > 0)
    for (TensorFacts &operand : facts.operands)
      operand = solver.resolve(std::move(operand));
  if (hasOwnResult)
    values[op->getResult(0)] = facts.result;
  ops[op] = std::move(facts);
  return llvm::TypeSwitch<Operation *, LogicalResult>(op)
      .Case<IfOp, WhileOp, CustomGradientOp>(
          [&](auto op) { return visitRegions(op); })
      .Default(success());
}

/// Returns the facts of a lone result. Several are recorded here.
InferredFacts ShapeAnalysis::applyRule(ShapeRuleOpInterface op,
                                       ArrayRef<TensorFacts> operands) {
  FailureOr<ResultFacts> results = op.inferAllFacts(solver, operands);
  if (failed(results))
    return failure();
  if (results->size() == 1)
    return std::move(results->front());
  for (auto [facts, result] : llvm::zip_equal(*results, op->getResults())) {
    InferredFacts completed = complete(std::move(facts), result);
    if (failed(completed))
      return failure();
    values[result] = std::move(*completed);
  }
  return TensorFacts();
}

InferredFacts ShapeAnalysis::infer(Operation *op,
                                   MutableArrayRef<TensorFacts> operands) {
  auto noResult = [](LogicalResult checked) -> InferredFacts {
    if (failed(checked))
      return failure();
    return TensorFacts();
  };
  return llvm::TypeSwitch<Operation *, InferredFacts>(op)
      .Case(
          [&](ShapeRuleOpInterface rule) { return applyRule(rule, operands); })
      .Case([&](UseOp use) { return inferUse(use, operands); })
      .Case([&](ReadOp) { return operands[0]; })
      .Case([&](CustomGradientOp) { return TensorFacts(); })
      .Case<AssignOp, AssignAddOp>(
          [&](auto) { return noResult(checkWrite(op, operands)); })
      .Case<IfOp, WhileOp, YieldOp, AssertOp>(
          [&](auto) { return noResult(checkControlFlow(op, operands)); })
      .Default([&](Operation *) -> InferredFacts {
        if (isa<LateDialect>(op->getDialect()))
          return op->emitOpError("must be resolved before shapes are inferred");
        // What remains is arithmetic on scalars.
        APInt constant;
        if (matchPattern(op, m_ConstantInt(&constant)))
          return TensorFacts::scalar(constant.getSExtValue());
        return TensorFacts::ranked({});
      });
}

/// Keeps the elements only as far as the run would compute the same ones.
static void dropInexactElements(TensorFacts &facts, Type elementType) {
  if (!facts.getTrackedCount() ||
      !(elementType.isIndex() || elementType.isSignlessInteger(32) ||
        elementType.isSignlessInteger(64)))
    facts.elements.reset();
  if (facts.elements && elementType.isInteger(32))
    for (Dim &element : *facts.elements)
      if (!llvm::isInt<32>(element.getConstant().value_or(0)))
        element = Dim::unknown();
}

InferredFacts ShapeAnalysis::complete(TensorFacts facts, Value result) {
  auto isUnknown = [](const Dim &dim) { return dim.isUnknown(); };
  bool isComputable = facts.hasRank() && llvm::none_of(*facts.dims, isUnknown);
  InferredFacts completed = completeFacts(solver, std::move(facts), result);
  if (failed(completed))
    return failure();
  // Sizes are lowered from what is known of their elements, and no other way.
  if (completed->elements && (result.getType().isIndex() ||
                              isa<DimsOp, ShapeOp>(result.getDefiningOp())))
    isComputable &= llvm::none_of(*completed->elements, isUnknown);
  if (!isComputable && !firstIncomputable)
    firstIncomputable = result;
  return completed;
}

InferredFacts late::completeFacts(ShapeSolver &solver, TensorFacts facts,
                                  Value result) {
  if (isa<TensorType>(result.getType())) {
    InferredFacts merged = mergeWithType(solver, facts, result);
    if (failed(merged))
      return failure();
    facts = std::move(*merged);
  }
  facts = solver.resolve(std::move(facts));
  facts.value = result;
  dropInexactElements(facts, getElementTypeOrSelf(result));
  if (!facts.hasRank())
    return facts;

  for (Dim &dim : *facts.dims)
    if (dim.isUnknown())
      dim = solver.addOpaque();
  if (failed(verifyLimits(solver, *facts.dims)))
    return failure();
  return facts;
}

//===----------------------------------------------------------------------===//
// Variables
//===----------------------------------------------------------------------===//

GlobalOp ShapeAnalysis::getGlobal(UseOp op) const {
  return symbols.lookup<GlobalOp>(op.getGlobalAttr().getAttr());
}

InferredFacts ShapeAnalysis::inferUse(UseOp op,
                                      ArrayRef<TensorFacts> operands) {
  GlobalOp global = getGlobal(op);
  std::optional<Dims> declared =
      getStatedDims(global.getType(), global.getLoc());
  if (!declared)
    return global.emitOpError("needs a ranked type");
  Dims &shape = variables.try_emplace(global, *declared).first->second;

  if (op.getStaticSizes()) {
    Dims wanted = getMixedDims(*op.getStaticSizes(), operands);
    llvm::replace(wanted, Dim(-1), Dim::unknown());
    ShapeMessage message;
    message << "variable '" << global.getVariableName() << "' has shape "
            << shape << (global.getValue() ? " in the weights" : "")
            << ", but is needed here with shape " << wanted;
    if (!global.getValue())
      message.setNote(global.getLoc(), "its shape was fixed here");
    if (failed(solver.requireSameShape(shape, wanted, message)))
      return failure();
    for (auto [dim, size] : llvm::zip_equal(shape, wanted)) {
      if (!dim.isUnknown() || size.isUnknown())
        continue;
      if (failed(solver.requireAtLeast(size, 0,
                                       ShapeMessage()
                                           << "the shape " << wanted
                                           << " has a negative size")))
        return failure();
      dim = size.withOrigin(op.getLoc());
    }
  }
  // Another entry may yet fix these.
  for (Dim &dim : shape)
    if (dim.isUnknown())
      dim = solver.addOpaque();
  return TensorFacts::ranked(shape);
}

LogicalResult ShapeAnalysis::checkWrite(Operation *op,
                                        ArrayRef<TensorFacts> operands) {
  const TensorFacts &variable = operands[0], &value = operands[1];
  auto use = variable.value.getDefiningOp<UseOp>();
  if (!use)
    return op->emitOpError("needs a variable from 'late.use'");
  for (auto loop = op->getParentOfType<WhileOp>(); loop;
       loop = loop->getParentOfType<WhileOp>())
    if (loop.getConditionRegion().isAncestor(op->getParentRegion()))
      return solver.emitError()
             << "the condition of a loop cannot assign variable '"
             << getGlobal(use).getVariableName() << "'";
  if (!value.hasRank()) {
    solver.learnRank(value, variable.getRank());
    return success();
  }
  return solver.requireSameShape(
      *variable.dims, *value.dims,
      ShapeMessage() << "cannot assign a value of shape " << *value.dims
                     << " to variable '" << getGlobal(use).getVariableName()
                     << "' of shape " << *variable.dims);
}
