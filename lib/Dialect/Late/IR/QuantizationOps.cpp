//===- QuantizationOps.cpp - Ops on narrow numbers ------------------------===//

#include "latebind/Dialect/Late/IR/LateOps.h"
#include "latebind/Shape/NeuralRules.h"
#include "latebind/Support/Levels.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

std::pair<int64_t, int64_t> QuantizeOp::getBounds() {
  if (std::optional<ArrayRef<int64_t>> range = getRange())
    return {range->front(), range->back()};
  return getIntegerRange(*getDType(getType().getElementType()));
}

LogicalResult QuantizeOp::verify() {
  auto [least, most] = getIntegerRange(*getDType(getType().getElementType()));
  std::optional<ArrayRef<int64_t>> range = getRange();
  if (range && (range->size() != 2 || range->front() < least ||
                range->front() > range->back() || range->back() > most))
    return emitOpError() << "needs a range of two levels in order, from "
                         << least << " to " << most;
  return success();
}

LogicalResult GroupedMatmulOp::verify() {
  int64_t group = getGroupAttr().getInt();
  if (group <= 0 || group % kGroupGranule != 0 || group > kMaxGroup)
    return emitOpError() << "needs a group that is a multiple of "
                         << kGroupGranule << ", and at most " << kMaxGroup;
  return success();
}

InferredFacts GroupedMatmulOp::inferFacts(ShapeSolver &solver,
                                          ArrayRef<TensorFacts> operands) {
  return inferGroupedMatmul(solver, operands[0], operands[1], operands[2],
                            getGroup(), getLevelsPerByte());
}

bool GroupedMatmulOp::hasKernel() {
  TensorType input = getInput().getType();
  int64_t depth = input.hasRank() ? input.getShape().back() : 0;
  return getWeights().getDefiningOp<ConstantOp>() &&
         getScales().getDefiningOp<ConstantOp>() &&
         getWeights().getType().getNumElements() > 0 && depth > 0 &&
         depth <= kMaxGroupedDepth / (getRoundsInput() ? 1 : 3);
}

InferredFacts WideningMatmulOp::inferFacts(ShapeSolver &solver,
                                           ArrayRef<TensorFacts> operands) {
  return inferMatmul(solver, operands[0], operands[1], getTransposeLhs(),
                     getTransposeRhs());
}
