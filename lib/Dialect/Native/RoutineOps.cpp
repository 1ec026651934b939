//===- RoutineOps.cpp - Algorithms that linalg cannot express -------------===//

#include "latebind/Dialect/Native/NativeOps.h"

using namespace mlir;
using namespace latebind::native;

static bool isWord(Type type) {
  return type.isIntOrFloat() &&
         llvm::is_contained({32U, 64U}, type.getIntOrFloatBitWidth());
}

/// Returns the type of `values`, if there is just one and it is of `rank`.
static ShapedType getOnlyType(ValueRange values, int64_t rank) {
  if (values.size() != 1)
    return {};
  auto type = cast<ShapedType>(values.front().getType());
  return type.hasRank() && type.getRank() == rank ? type : ShapedType();
}

/// They must also have the element type of `like`.
static bool areMatricesOfStaticWidth(ValueRange values, Value like) {
  return llvm::all_of(values, [&](Value value) {
    ShapedType type = getOnlyType(value, 2);
    return type && !type.isDynamicDim(1) &&
           type.getElementType() == getElementTypeOrSelf(like);
  });
}

/// Whether there is one of `values` for each of `ranks`, and all have the
/// element type of `like`, which holds floats.
static bool areFloatsOfRanks(ValueRange values, ArrayRef<int64_t> ranks,
                             Value like) {
  Type element = getElementTypeOrSelf(like);
  return isa<FloatType>(element) &&
         llvm::equal(values, ranks, [&](Value value, int64_t rank) {
           ShapedType type = getOnlyType(value, rank);
           return type && type.getElementType() == element;
         });
}

template <typename Op>
static LogicalResult verifyWritesPositions(Op op) {
  ShapedType init = getOnlyType(op.getInit(), 2);
  if (!init || !isWord(init.getElementType()) ||
      !init.getElementType().isInteger())
    return op.emitOpError("must write a matrix of i32 or i64");
  return success();
}

template <typename Op>
static LogicalResult verifyGivesPositions(Op op, bool (*takes)(Type)) {
  ShapedType input = getOnlyType(op.getInputs(), 2);
  if (!input || !takes(input.getElementType()))
    return op.emitOpError("needs one matrix, of an element type that it takes");
  return verifyWritesPositions(op);
}

template <typename Op>
static LogicalResult verifySolver(Op op, size_t inputs) {
  if (!areFloatsOfRanks(op.getInputs(), SmallVector<int64_t>(inputs, 3),
                        op.getInit()) ||
      failed(verifyCompatibleShape(op.getInputs().back().getType(),
                                   op.getInit().getType())))
    return op.emitOpError("needs ")
           << inputs << " inputs of floats of rank 3, the last like its init";
  return success();
}

LogicalResult TopKOp::verify() { return verifyGivesPositions(*this, isWord); }

LogicalResult FirstEqualOp::verify() {
  return verifyGivesPositions(*this, isWord);
}

LogicalResult TruePositionsOp::verify() {
  return verifyGivesPositions(*this,
                              [](Type type) { return type.isInteger(8); });
}

LogicalResult InterleaveOp::verify() {
  if (getInputs().empty() ||
      !areMatricesOfStaticWidth(getInputs(), getInit()) ||
      !areMatricesOfStaticWidth(getInit(), getInit()))
    return emitOpError("needs matrices of one element type and static widths");
  int64_t width = 0;
  for (Type type : getInputs().getTypes())
    width += cast<ShapedType>(type).getDimSize(1);
  if (width != getInit().getType().getDimSize(1))
    return emitOpError("must write ") << width << " columns";
  return success();
}

LogicalResult ResampleOp::verify() {
  ValueRange x = getInputs();
  if (x.size() != 3 ||
      !areFloatsOfRanks({x[0], x[2], getInit()}, {3, 2, 3}, getInit()) ||
      !getOnlyType(x[1], 2) || !getElementTypeOrSelf(x[1]).isInteger(32))
    return emitOpError(
        "needs floats of rank 3, and matrices of i32 indices and of weights");
  return success();
}

LogicalResult ScanOp::verify() {
  ShapedType input = getOnlyType(getInputs(), 3);
  if (!input ||
      input.getElementType() != getInit().getType().getElementType() ||
      failed(verifyCompatibleShape(input, getInit().getType())))
    return emitOpError("needs one input of rank 3, and an init that is alike");
  return success();
}

LogicalResult FftOp::verify() {
  ShapedType init = getInit().getType();
  if (getInputs().empty() || getInputs().size() > 2 ||
      !areMatricesOfStaticWidth(getInputs(), getInit()) ||
      !isa<FloatType>(init.getElementType()))
    return emitOpError("needs one or two matrices of floats, of static width");
  int64_t from = cast<ShapedType>(getInputs()[0].getType()).getDimSize(1);
  bool isReal = getInputs().size() == 1;
  bool isInverse = !isReal && getOnlyType(getInit(), 2);
  int64_t length = isInverse ? 2 * (from - 1) : from;
  if (length < 4 || (isReal && length % 2 != 0) ||
      (!isInverse && !getOnlyType(getInit(), 3)) ||
      init.getShape().back() != (isReal ? length / 2 + 1 : length))
    return emitOpError("cannot transform rows of ") << from << " into " << init;
  return success();
}

LogicalResult EliminateOp::verify() { return verifySolver(*this, 1); }
LogicalResult CholeskyOp::verify() { return verifySolver(*this, 1); }
LogicalResult SubstituteOp::verify() { return verifySolver(*this, 2); }

LogicalResult SuppressOp::verify() {
  if (getInputs().empty() ||
      !areFloatsOfRanks(getInputs(), {2, 3, 0, 0}, getInputs().front()))
    return emitOpError("needs scores, boxes and two scalars of one float type");
  return verifyWritesPositions(*this);
}
