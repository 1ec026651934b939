//===- NativeOps.cpp - The native dialect and its ops ---------------------===//

#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace latebind::native;

#include "latebind/Dialect/Native/NativeOpsDialect.cpp.inc"

using Effects = SmallVectorImpl<MemoryEffects::EffectInstance>;

template <typename Routine>
static void addRoutineEffects(Routine op, Effects &effects) {
  if (op.getResult())
    return;
  for (OpOperand &operand : op->getOpOperands())
    if (operand.getOperandNumber() < op.getInputs().size())
      effects.emplace_back(MemoryEffects::Read::get(), &operand);
    else
      effects.emplace_back(MemoryEffects::Write::get(), &operand);
}

#define GET_OP_CLASSES
#include "latebind/Dialect/Native/NativeOps.cpp.inc"

void NativeDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "latebind/Dialect/Native/NativeOps.cpp.inc"
      >();
}

//===----------------------------------------------------------------------===//
// CheckOp and OutputShapesOp
//===----------------------------------------------------------------------===//

std::string CheckOp::escape(StringRef text) {
  std::string escaped;
  for (char character : text)
    escaped.append(character == '{' ? 2 : 1, character);
  return escaped;
}

LogicalResult CheckOp::canonicalize(CheckOp op, PatternRewriter &rewriter) {
  if (!matchPattern(op.getCondition(), m_One()))
    return failure();
  rewriter.eraseOp(op);
  return success();
}

ParseResult OutputShapesOp::parse(OpAsmParser &parser, OperationState &state) {
  SmallVector<OpAsmParser::UnresolvedOperand> sizes;
  SmallVector<int32_t> ranks;
  for (bool more = succeeded(parser.parseOptionalLSquare()); more;) {
    SmallVector<OpAsmParser::UnresolvedOperand> shape;
    if (parser.parseOperandList(shape) || parser.parseRSquare())
      return failure();
    ranks.push_back(shape.size());
    sizes.append(shape);
    more = succeeded(parser.parseOptionalComma());
    if (more && parser.parseLSquare())
      return failure();
  }
  Builder &builder = parser.getBuilder();
  state.getOrAddProperties<Properties>().ranks =
      builder.getDenseI32ArrayAttr(ranks);
  return failure(
      parser.parseOptionalAttrDict(state.attributes) ||
      parser.resolveOperands(sizes, builder.getIndexType(), state.operands));
}

void OutputShapesOp::print(OpAsmPrinter &printer) {
  llvm::interleave(
      getShapes(), printer,
      [&](OperandRange shape) { printer << " [" << shape << "]"; }, ",");
  printer.printOptionalAttrDict((*this)->getAttrs(), {getRanksAttrName()});
}

//===----------------------------------------------------------------------===//
// ReshapeOp and StretchOp
//===----------------------------------------------------------------------===//

template <typename ViewOp, typename... Rest>
static void buildView(OpBuilder &builder, OperationState &state, Value source,
                      ArrayRef<OpFoldResult> sizes, Rest... rest) {
  auto [shape, dynamicSizes] = decomposeMixedValues(sizes);
  Type type = cast<RankedTensorType>(source.getType()).clone(shape);
  ViewOp::build(builder, state, type, source, dynamicSizes, shape, rest...);
}

template <typename ViewOp>
static LogicalResult verifyView(ViewOp op) {
  RankedTensorType type = op.getType();
  if (type.getShape() != op.getStaticSizes() ||
      type.getNumDynamicDims() != op.getSizes().size())
    return op.emitOpError("has sizes that do not match its type ") << type;
  return success();
}

/// Replaces `op` by `value`, whose type may know more or fewer of the sizes.
static void replaceWithCast(PatternRewriter &rewriter, Operation *op,
                            Value value) {
  rewriter.replaceOp(op, rewriter.createOrFold<tensor::CastOp>(
                             op->getLoc(), op->getResult(0).getType(), value));
}

/// Moves constant sizes into the type, and looks through a cast of the source.
template <typename ViewOp>
static LogicalResult refineView(ViewOp op, PatternRewriter &rewriter) {
  auto castOp = op.getSource().template getDefiningOp<tensor::CastOp>();
  if (tensor::canFoldIntoConsumerOp(castOp)) {
    rewriter.modifyOpInPlace(
        op, [&] { op.getSourceMutable().assign(castOp.getSource()); });
    return success();
  }
  SmallVector<OpFoldResult> sizes = op.getMixedSizes();
  if (failed(foldDynamicIndexList(sizes, /*onlyNonNegative=*/true)))
    return failure();
  auto [shape, dynamicSizes] = decomposeMixedValues(sizes);
  auto refined = cast<ViewOp>(rewriter.clone(*op));
  refined.getSizesMutable().assign(dynamicSizes);
  refined.setStaticSizes(shape);
  refined.getResult().setType(op.getType().clone(shape));
  replaceWithCast(rewriter, op, refined);
  return success();
}

template <typename ViewOp>
static LogicalResult foldDimOfView(tensor::DimOp op,
                                   PatternRewriter &rewriter) {
  auto view = op.getSource().getDefiningOp<ViewOp>();
  std::optional<int64_t> dim = op.getConstantIndex();
  if (!view || !dim || *dim < 0 || *dim >= view.getType().getRank() ||
      !view.getType().isDynamicDim(*dim))
    return failure();
  rewriter.replaceOp(op, cast<Value>(view.getMixedSizes()[*dim]));
  return success();
}

void ReshapeOp::build(OpBuilder &builder, OperationState &state, Value source,
                      ArrayRef<OpFoldResult> sizes) {
  buildView<ReshapeOp>(builder, state, source, sizes);
}

SmallVector<OpFoldResult> ReshapeOp::getMixedSizes() {
  return getMixedValues(getStaticSizes(), getSizes(), getContext());
}

LogicalResult ReshapeOp::reifyResultShapes(OpBuilder &,
                                           ReifiedRankedShapedTypeDims &dims) {
  dims.push_back(getMixedSizes());
  return success();
}

LogicalResult ReshapeOp::verify() { return verifyView(*this); }

static LogicalResult simplifyReshape(ReshapeOp op, PatternRewriter &rewriter) {
  if (auto inner = op.getSource().getDefiningOp<ReshapeOp>()) {
    rewriter.modifyOpInPlace(
        op, [&] { op.getSourceMutable().assign(inner.getSource()); });
    return success();
  }
  // A single dynamic size follows from the element count, unless that is 0.
  RankedTensorType type = op.getType();
  if (type != op.getSource().getType() || type.getNumDynamicDims() > 1 ||
      llvm::is_contained(type.getShape(), 0))
    return failure();
  rewriter.replaceOp(op, op.getSource());
  return success();
}

void ReshapeOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                            MLIRContext *) {
  patterns.add(foldDimOfView<ReshapeOp>);
  patterns.add(refineView<ReshapeOp>);
  patterns.add(simplifyReshape);
}

void StretchOp::build(OpBuilder &builder, OperationState &state, Value source,
                      ArrayRef<OpFoldResult> sizes, ArrayRef<int64_t> axes) {
  buildView<StretchOp>(builder, state, source, sizes, axes);
}

SmallVector<OpFoldResult> StretchOp::getMixedSizes() {
  return getMixedValues(getStaticSizes(), getSizes(), getContext());
}

LogicalResult StretchOp::reifyResultShapes(OpBuilder &,
                                           ReifiedRankedShapedTypeDims &dims) {
  dims.push_back(getMixedSizes());
  return success();
}

LogicalResult StretchOp::verify() {
  int64_t rank = getType().getRank();
  if (getSource().getType().getRank() != rank)
    return emitOpError("cannot change the rank");
  for (int64_t axis : getAxes())
    if (axis < 0 || axis >= rank)
      return emitOpError("has axis ") << axis << " outside rank " << rank;
  return verifyView(*this);
}

void StretchOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                            MLIRContext *) {
  patterns.add(foldDimOfView<StretchOp>);
  patterns.add(refineView<StretchOp>);
}

LogicalResult GrowOp::verify() {
  if (static_cast<int64_t>(getSizes().size()) != getType().getRank())
    return emitOpError("needs a size for each dim");
  return success();
}
