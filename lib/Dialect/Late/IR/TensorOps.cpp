//===- TensorOps.cpp - Binds each tensor op to its shape rule -------------===//

#include "latebind/Dialect/Late/IR/LateOps.h"

#include "latebind/Dialect/Late/IR/Elements.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

using Operands = ArrayRef<TensorFacts>;

//===----------------------------------------------------------------------===//
// Types as facts
//===----------------------------------------------------------------------===//

std::optional<Dims> late::getStatedDims(Type type, Location origin) {
  if (isa<UnrankedTensorType, RefType>(type))
    return std::nullopt;
  Dims dims;
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    for (int64_t size : tensor.getShape())
      dims.push_back(ShapedType::isDynamic(size)
                         ? Dim::unknown()
                         : Dim(size).withOrigin(origin));
  return dims;
}

InferredFacts late::mergeWithType(ShapeSolver &solver, const TensorFacts &facts,
                                  Value result) {
  std::optional<Dims> stated = getStatedDims(result.getType(), result.getLoc());
  return stated ? inferSetShape(solver, facts, *stated) : InferredFacts(facts);
}

bool late::areCompatible(TypeRange lhs, TypeRange rhs) {
  return llvm::equal(lhs, rhs, [](Type left, Type right) {
    return left == right ||
           (isModelTensor(left) && isModelTensor(right) &&
            getElementTypeOrSelf(left) == getElementTypeOrSelf(right) &&
            succeeded(verifyCompatibleShape(left, right)));
  });
}

bool late::hasOneFloatType(Operation *op) {
  SmallVector<Type> floats;
  for (TypeRange types :
       {TypeRange(op->getOperands()), TypeRange(op->getResults())})
    for (Type type : types)
      if (auto element = dyn_cast<FloatType>(getElementTypeOrSelf(type)))
        floats.push_back(element);
  return llvm::all_equal(floats);
}

Value late::withType(OpBuilder &builder, Location loc, Value value, Type type) {
  if (value.getType() == type)
    return value;
  return SetShapeOp::create(builder, loc, type, value);
}

Dims late::getMixedDims(ArrayRef<int64_t> staticSizes, Operands operands) {
  Dims dims;
  for (int64_t size : staticSizes)
    dims.push_back(ShapedType::isDynamic(size)
                       ? operands.consume_front().elements->front()
                       : Dim(size));
  return dims;
}

LogicalResult late::verifyShapeRule(Operation *op) {
  ShapeSolver solver(op->getLoc());
  SmallVector<TensorFacts, 3> operands;
  for (Value operand : op->getOperands()) {
    TensorFacts &facts = operands.emplace_back();
    facts.value = operand;
    facts.dims = getStatedDims(operand.getType(), op->getLoc());
    if (facts.hasRank())
      for (Dim &dim : *facts.dims)
        if (dim.isUnknown())
          dim = solver.addOpaque();
    if (operand.getType().isIndex())
      facts.elements = solver.getElements(facts);
  }
  FailureOr<ResultFacts> results =
      cast<ShapeRuleOpInterface>(op).inferAllFacts(solver, operands);
  if (failed(results))
    return failure();
  for (auto [facts, result] : llvm::zip_equal(*results, op->getResults()))
    if (failed(mergeWithType(solver, facts, result)))
      return failure();
  return success();
}

FailureOr<ResultFacts> late::toResultFacts(InferredFacts facts) {
  if (failed(facts))
    return failure();
  ResultFacts all;
  all.push_back(std::move(*facts));
  return all;
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

InferredFacts CastOp::inferFacts(ShapeSolver &, Operands operands) {
  return operands[0];
}

InferredFacts MatmulOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferMatmul(solver, operands[0], operands[1], getTransposeLhs(),
                     getTransposeRhs());
}

static std::optional<IntegerOp> getCombiner(Reduction kind) {
  switch (kind) {
  case Reduction::Sum:
    return IntegerOp::Add;
  case Reduction::Prod:
    return IntegerOp::Mul;
  case Reduction::Min:
    return IntegerOp::Min;
  case Reduction::Max:
    return IntegerOp::Max;
  default:
    return std::nullopt;
  }
}

InferredFacts ReduceOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferReduce(solver, operands[0], getAxes(), getKeepDims(),
                     getCombiner(getKind()));
}

LogicalResult ReduceOp::verify() {
  bool isLogical = getKind() == Reduction::All || getKind() == Reduction::Any;
  if (isLogical != getType().getElementType().isInteger(1))
    return emitOpError() << "'" << stringifyReduction(getKind()) << "' takes "
                         << (isLogical ? "booleans" : "numbers");
  return success();
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

InferredFacts ShapeOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferShapeOf(solver, operands[0], getType().getElementTypeBitWidth());
}

InferredFacts DimOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferDim(solver, operands[0], getAxis());
}

InferredFacts DimsOp::inferFacts(ShapeSolver &solver, Operands operands) {
  Dims sizes = getMixedDims(getStaticSizes(), operands);
  if (failed(
          requireSizesFit(solver, sizes, getType().getElementTypeBitWidth())))
    return failure();
  bool isScalar =
      sizes.size() == 1 && getType().hasRank() && getType().getRank() == 0;
  TensorFacts result =
      TensorFacts::ranked(isScalar ? Dims() : Dims{Dim(sizes.size())});
  result.elements = std::move(sizes);
  return result;
}

LogicalResult DimsOp::verify() {
  if (static_cast<int64_t>(getStaticSizes().size()) > kMaxTrackedElements)
    return emitOpError() << "takes at most " << kMaxTrackedElements << " sizes";
  return verifyListOfOperandsOrIntegers(*this, "size", getStaticSizes().size(),
                                        getStaticSizes(), getSizes());
}

InferredFacts ExtractOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferExtract(solver, operands[0], getPosition());
}

/// The result's type is merged in for every op, which leaves nothing to do.
InferredFacts SetShapeOp::inferFacts(ShapeSolver &, Operands operands) {
  return operands[0];
}

InferredFacts ReshapeOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferReshape(solver, operands[0], operands[1]);
}

InferredFacts BroadcastToOp::inferFacts(ShapeSolver &solver,
                                        Operands operands) {
  return inferBroadcastTo(solver, operands[0], operands[1]);
}

InferredFacts FillOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferFill(solver, operands[0], operands[1]);
}

InferredFacts GrowOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferGrow(solver, operands[0], operands[1]);
}

InferredFacts ExpandDimsOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferExpandDims(solver, operands[0], getAxis());
}

InferredFacts SqueezeOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferSqueeze(solver, operands[0], getAxes());
}

//===----------------------------------------------------------------------===//
// Making and moving elements
//===----------------------------------------------------------------------===//

InferredFacts ConstantOp::inferFacts(ShapeSolver &, Operands) {
  TensorFacts result = TensorFacts::ranked(*getStatedDims(getType(), getLoc()));
  auto integers = dyn_cast<DenseIntElementsAttr>(getValue());
  if (integers && result.getTrackedCount()) {
    result.elements.emplace();
    for (const APInt &element : integers)
      result.elements->push_back(
          Dim(element.getSExtValue()).withOrigin(getLoc()));
  }
  return result;
}

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

LogicalResult ConstantOp::verify() { return verifyElements(*this, getValue()); }

InferredFacts RangeOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferRange(solver, operands[0], operands[1], operands[2]);
}

InferredFacts RandomOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferFill(solver, operands[0], operands[1]);
}

InferredFacts PadOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferPad(solver, operands[0], operands[1], operands[2]);
}

InferredFacts TransposeOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferTranspose(solver, operands[0], getAxes());
}

InferredFacts ConcatOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferConcat(solver, operands, getAxis());
}

InferredFacts StackOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferStack(solver, operands, getAxis());
}

InferredFacts SliceOp::inferFacts(ShapeSolver &solver, Operands operands) {
  Operands bounds = operands.drop_front();
  auto getBound = [&](std::optional<int64_t> bound) -> std::optional<Dim> {
    if (bound == ShapedType::kDynamic)
      return bounds.consume_front().elements->front();
    return bound;
  };
  SmallVector<Subscript, 2> subscripts;
  for (auto item : getSubscripts().getAsRange<SubscriptAttr>())
    subscripts.push_back({static_cast<Subscript::Kind>(item.getKind()),
                          getBound(item.getBegin()), getBound(item.getEnd()),
                          item.getStep()});
  return inferSlice(solver, operands[0], subscripts);
}

LogicalResult SliceOp::verify() {
  size_t ellipses = 0, dynamicBounds = 0;
  for (auto item : getSubscripts().getAsRange<SubscriptAttr>()) {
    ellipses += item.getKind() == SubscriptKind::Ellipsis;
    dynamicBounds += item.getBegin() == ShapedType::kDynamic;
    dynamicBounds += item.getEnd() == ShapedType::kDynamic;
  }
  if (ellipses > 1)
    return emitOpError("can have only one '...'");
  if (dynamicBounds != getBounds().size())
    return emitOpError("needs one operand for each dynamic bound");
  return success();
}

InferredFacts GatherOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferGather(solver, operands[0], operands[1], getAxis(),
                     getBatchDims());
}

//===----------------------------------------------------------------------===//
// Ops whose steps have an order
//===----------------------------------------------------------------------===//

static LogicalResult verifyCombinesNumbers(Operation *op, Reduction kind) {
  if (!getCombiner(kind) || getElementTypeOrSelf(op->getResult(0)).isInteger(1))
    return op->emitOpError(
        "takes the 'sum', 'prod', 'min' or 'max' of numbers");
  return success();
}

InferredFacts ScanOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferAlongAxis(solver, operands[0], getAxis());
}

LogicalResult ScanOp::verify() {
  return verifyCombinesNumbers(*this, getKind());
}

InferredFacts TopKOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferTopK(solver, operands[0], operands[1],
                   getType().getElementTypeBitWidth());
}

InferredFacts TruePositionsOp::inferFacts(ShapeSolver &solver,
                                          Operands operands) {
  return inferTopK(solver, operands[0], operands[1],
                   getType().getElementTypeBitWidth());
}

InferredFacts FirstEqualOp::inferFacts(ShapeSolver &solver, Operands operands) {
  InferredFacts facts = inferAlongAxis(solver, operands[0], -1);
  if (succeeded(facts) && facts->hasRank() &&
      failed(requireSizesFit(solver, facts->dims->back(),
                             getType().getElementTypeBitWidth())))
    return failure();
  return facts;
}

InferredFacts SuppressOp::inferFacts(ShapeSolver &solver, Operands operands) {
  InferredFacts scores =
      inferSetShape(solver, operands[0], Dims(3, Dim::unknown()));
  if (failed(scores) ||
      failed(inferSetShape(solver, operands[1],
                           {scores->dims->front(), scores->dims->back(), 4})) ||
      failed(inferSetShape(solver, operands[2], {})) ||
      failed(inferSetShape(solver, operands[3], {})))
    return failure();
  return inferTopK(solver, *scores, operands[4],
                   getType().getElementTypeBitWidth());
}

InferredFacts ScatterOp::inferFacts(ShapeSolver &solver, Operands operands) {
  return inferScatter(solver, operands[0], operands[1], operands[2],
                      getDepth());
}

LogicalResult ScatterOp::verify() {
  return getKind() ? verifyCombinesNumbers(*this, *getKind()) : success();
}
