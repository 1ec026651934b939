//===- GraphBuilder.cpp - Builds ops and their shapes ---------------------===//

#include "latebind/Dialect/Late/Builder/GraphBuilder.h"

#include "ElementTypeErrors.h"

#include "latebind/Dialect/Late/Analysis/ShapeAnalysis.h"
#include "latebind/Support/Locations.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

LogicalResult BuildError::emit() const {
  InFlightDiagnostic diagnostic = emitError(location, text);
  for (const auto &[place, note] : notes)
    diagnostic.attachNote(place) << note;
  return diagnostic;
}

//===----------------------------------------------------------------------===//
// Tensor
//===----------------------------------------------------------------------===//

Type Tensor::getElementType() const {
  return value ? getElementTypeOrSelf(value)
               : Float32Type::get(builder->getContext());
}

const TensorFacts &Tensor::getFacts() const {
  static const TensorFacts scalar = TensorFacts::ranked({});
  return value ? builder->getFacts(value) : scalar;
}

int64_t Tensor::getRank() const {
  if (hasRank())
    return getFacts().getRank();
  builder->fail(
      BuildError::Kind::Shape,
      "the rank of this tensor must be known; state it with set_shape", *this);
  return 0;
}

std::optional<int64_t> Tensor::getStaticSize(int64_t axis) const {
  const std::optional<Dims> &dims = getFacts().dims;
  int64_t rank = dims ? dims->size() : 0;
  if (axis < -rank || axis >= rank)
    return std::nullopt;
  return (*dims)[axis < 0 ? axis + rank : axis].getConstant();
}

//===----------------------------------------------------------------------===//
// GraphBuilder
//===----------------------------------------------------------------------===//

GraphBuilder::GraphBuilder(MLIRContext *context)
    : builder(context), location(builder.getUnknownLoc()),
      solver(location, /*learns=*/false) {
  context->loadDialect<LateDialect, arith::ArithDialect, func::FuncDialect>();
}

Tensor GraphBuilder::fail(BuildError::Kind kind, const Twine &text,
                          ArrayRef<Tensor> operands) {
  if (!error)
    error = {kind, unwrap(operands), text.str(), location, {}};
  return Tensor(*this, nullptr);
}

Tensor GraphBuilder::wrap(Value value) { return Tensor(*this, value); }

Tensor GraphBuilder::wrap(Value value, TensorFacts known) {
  if (!value)
    return wrap(value);
  known.value = value;
  known.plan.reset();
  facts[value] = std::make_unique<TensorFacts>(std::move(known));
  return wrap(value);
}

Tensors GraphBuilder::wrap(ValueRange values) {
  return llvm::map_to_vector<2>(values, [&](Value x) { return wrap(x); });
}

std::optional<Tensor> GraphBuilder::wrapIfPresent(Value value) {
  return value ? std::optional(wrap(value)) : std::nullopt;
}

Dims GraphBuilder::getDims(const Extents &extents) {
  Dims dims;
  for (const Extent &extent : extents) {
    if (const auto *size = std::get_if<int64_t>(&extent)) {
      dims.push_back(Dim(*size).withOrigin(location));
    } else if (const auto *name = std::get_if<std::string>(&extent)) {
      auto [entry, isNew] = namedDims.try_emplace(*name);
      if (isNew)
        entry->second = solver.addInput(*name, Value(), /*axis=*/0);
      dims.push_back(entry->second);
    } else {
      dims.push_back(solver.addOpaque());
    }
  }
  return dims;
}

static Type getTypeWithFacts(Type elementType, const TensorFacts &known) {
  if (!elementType.isIntOrFloat())
    return elementType;
  if (!known.hasRank())
    return UnrankedTensorType::get(elementType);
  return RankedTensorType::get(getStaticShape(*known.dims), elementType);
}

Tensor GraphBuilder::addArgument(Block &block, Type elementType,
                                 const std::optional<Extents> &shape) {
  TensorFacts known;
  if (shape)
    known.dims = getDims(*shape);
  Value argument =
      block.addArgument(getTypeWithFacts(elementType, known), location);
  return wrap(argument, std::move(known));
}

Tensor GraphBuilder::restate(Tensor x, TensorFacts known) {
  if (auto result = dyn_cast_if_present<OpResult>(x.getValue()))
    result.setType(getTypeWithFacts(x.getElementType(), known));
  return wrap(x.getValue(), std::move(known));
}

const TensorFacts &GraphBuilder::getFacts(Value value) {
  if (auto found = facts.find(value); found != facts.end())
    return *found->second;
  TensorFacts known;
  known.dims = getStatedDims(value.getType(), value.getLoc());
  APInt number;
  if (auto constant = value.getDefiningOp<ConstantOp>())
    known = *constant.inferFacts(solver, {});
  else if (value.getType().isIndex() &&
           matchPattern(value, m_ConstantInt(&number)))
    known = TensorFacts::scalar(number.getSExtValue());
  if (known.hasRank())
    for (Dim &dim : *known.dims)
      if (dim.isUnknown())
        dim = solver.addOpaque();
  return wrap(value, std::move(known)).getFacts();
}

SmallVector<Type, 1> GraphBuilder::getStatedTypes(ArrayRef<Type> types) {
  return llvm::map_to_vector<1>(types, [](Type type) -> Type {
    return type.isIntOrFloat() ? UnrankedTensorType::get(type) : type;
  });
}

LogicalResult GraphBuilder::inferResults(Operation *op) {
  auto rule = dyn_cast<ShapeRuleOpInterface>(op);
  if (!rule)
    return success();
  solver.setLocation(op->getLoc());
  SmallVector<TensorFacts, 3> operands;
  for (Value operand : op->getOperands()) {
    TensorFacts &known = operands.emplace_back(getFacts(operand));
    if (operand.getType().isIndex())
      known.elements = solver.getElements(known);
  }
  FailureOr<ResultFacts> results = rule.inferAllFacts(solver, operands);
  if (failed(results))
    return failure();
  for (auto [known, result] : llvm::zip_equal(*results, op->getResults())) {
    InferredFacts completed = completeFacts(solver, std::move(known), result);
    if (failed(completed))
      return failure();
    auto type = dyn_cast<TensorType>(result.getType());
    if (type && completed->hasRank())
      result.setType(type.clone(getStaticShape(*completed->dims)));
    wrap(result, std::move(*completed));
  }
  return success();
}

Tensors GraphBuilder::finish(Operation *op) {
  auto kind = BuildError::Kind::Argument;
  ScopedDiagnosticHandler handler(getContext(), [&](Diagnostic &diagnostic) {
    if (error)
      return;
    error = {kind,
             op->getOperands(),
             diagnostic.str(),
             diagnostic.getLocation(),
             {}};
    for (const Diagnostic &note : diagnostic.getNotes())
      error->notes.emplace_back(note.getLocation(), note.str());
  });
  if (failed(op->getName().verifyInvariants(op))) {
    error = explainElementTypes(op).value_or(*error);
  } else {
    kind = BuildError::Kind::Shape;
    if (succeeded(inferResults(op)))
      return wrap(op->getResults());
  }

  Tensors failures(op->getNumResults(), Tensor(*this, nullptr));
  for (Value result : op->getResults())
    facts.erase(result);
  for (Region &region : op->getRegions())
    forget(region);
  op->erase();
  return failures;
}

void GraphBuilder::forget(Region &region) {
  region.walk([&](Block *block) {
    for (Value argument : block->getArguments())
      facts.erase(argument);
    for (Operation &op : *block)
      for (Value result : op.getResults())
        facts.erase(result);
  });
}
