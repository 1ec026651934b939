//===- Reductions.cpp - Recognizes the forms of a reduction ---------------===//

#include "Reductions.h"

#include "latebind/Dialect/Kernel/Subscripts.h"
#include "latebind/Support/MlirTypes.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace latebind;

Operation *latebind::findCombiner(Block &body) {
  Value total = body.getArguments().back();
  Operation *op = body.getTerminator()->getOperand(0).getDefiningOp();
  if (!op || !total.hasOneUse() || *total.user_begin() != op ||
      !op->hasOneUse() || !op->hasTrait<OpTrait::IsCommutative>() ||
      !arith::getNeutralElement(op))
    return nullptr;
  return op;
}

Value latebind::getTerm(Operation *combiner) {
  Value total = combiner->getBlock()->getArguments().back();
  return combiner->getOperand(combiner->getOperand(0) == total ? 1 : 0);
}

/// Returns the combiner of `op` if it reduces two tensors over its last
/// loops, starting from the neutral element.
static Operation *matchReduction(linalg::LinalgOp op) {
  if (!op.hasPureTensorSemantics() || op.getNumDpsInputs() != 2 ||
      op.getNumDpsInits() != 1 || op.getNumReductionLoops() == 0 ||
      op.getNumParallelLoops() == 0 ||
      !llvm::all_of(op->getOperandTypes(), llvm::IsaPred<RankedTensorType>))
    return nullptr;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  AffineMap all =
      AffineMap::getMultiDimIdentityMap(op.getNumLoops(), op.getContext());
  Operation *combiner = findCombiner(*op.getBlock());
  auto fill = op.getDpsInits()[0].getDefiningOp<linalg::FillOp>();
  Attribute start;
  if (!combiner || !fill || !llvm::all_of(maps, isLinear) ||
      maps[2] != all.getMajorSubMap(op.getNumParallelLoops()) ||
      !matchPattern(fill.value(), m_Constant(&start)) ||
      start != *arith::getNeutralElement(combiner))
    return nullptr;
  return combiner;
}

/// Returns whether `value` is one of `Ops`, applied to both of a body's inputs.
template <typename... Ops>
static bool joinsInputs(Value value) {
  Operation *op = value.getDefiningOp();
  return isa_and_present<Ops...>(op) &&
         llvm::is_contained(op->getOperands(),
                            op->getBlock()->getArgument(0)) &&
         llvm::is_contained(op->getOperands(), op->getBlock()->getArgument(1));
}

static bool isSquaredDifference(Value term) {
  auto square = term.getDefiningOp<arith::MulFOp>();
  return square && square.getLhs() == square.getRhs() &&
         joinsInputs<arith::SubFOp>(square.getLhs());
}

/// Returns the dtype as which `factor` reads `element`, if it only widens it.
static std::optional<DType> matchWidening(Value factor, Value element) {
  Operation *op = factor.getDefiningOp();
  if (isa_and_present<arith::ExtFOp>(op)) {
    auto half = op->getOperand(0).getDefiningOp<arith::BitcastOp>();
    return half && half.getIn() == element ? findDType(half.getType())
                                           : std::nullopt;
  }
  if (isa_and_present<arith::ExtSIOp, arith::SIToFPOp, arith::ExtUIOp>(op))
    factor = op->getOperand(0);
  if (factor != element)
    return std::nullopt;
  if (!isa_and_present<arith::ExtUIOp>(op))
    return findDType(element.getType());
  return findDType(IntegerType::get(element.getContext(),
                                    element.getType().getIntOrFloatBitWidth(),
                                    IntegerType::Unsigned));
}

/// Returns the types that `term` reads, if it multiplies both of the inputs.
static std::optional<kernel::ProductTypes> matchProduct(Value term) {
  Operation *op = term.getDefiningOp();
  std::optional<DType> accumulated = findDType(term.getType());
  if (!isa_and_present<arith::MulFOp, arith::MulIOp>(op) || !accumulated)
    return std::nullopt;
  if (isSquaredDifference(term))
    return {{*accumulated, *accumulated, *accumulated}};
  for (unsigned side : {0, 1}) {
    std::optional<DType> lhs =
        matchWidening(op->getOperand(side), op->getBlock()->getArgument(0));
    std::optional<DType> rhs =
        matchWidening(op->getOperand(1 - side), op->getBlock()->getArgument(1));
    if (lhs && rhs)
      return {{*lhs, *rhs, *accumulated}};
  }
  return std::nullopt;
}

std::optional<MatmulForm> latebind::matchMatmul(linalg::LinalgOp op) {
  Operation *combiner = matchReduction(op);
  if (!isa_and_present<arith::AddFOp, arith::AddIOp>(combiner))
    return std::nullopt;
  std::optional<kernel::ProductTypes> types = matchProduct(getTerm(combiner));
  if (!types)
    return std::nullopt;
  MatmulForm form{op.getDpsInputOperand(0), op.getDpsInputOperand(1), *types,
                  isSquaredDifference(getTerm(combiner))};

  auto follows = [&](OpOperand *operand, unsigned loop) {
    return op.getMatchingIndexingMap(operand).isFunctionOfDim(loop);
  };
  unsigned n = op.getNumParallelLoops() - 1;
  if (follows(form.lhs, n)) {
    std::swap(form.lhs, form.rhs);
    std::swap(form.types.lhs, form.types.rhs);
  }
  auto isInRhs = [&](unsigned loop) { return follows(form.rhs, loop); };
  // Without rows, nothing is reused and a plain reduction is as fast.
  if (follows(form.lhs, n) || llvm::all_of(llvm::seq(n), isInRhs) ||
      !llvm::all_of(llvm::seq(n, op.getNumLoops()), isInRhs) ||
      !follows(form.lhs, op.getNumLoops() - 1) ||
      !op.getMatchingIndexingMap(form.rhs).isProjectedPermutation(
          /*allowZeroInResults=*/true))
    return std::nullopt;
  return form;
}

std::optional<WindowForm> latebind::matchWindow(linalg::LinalgOp op) {
  Operation *combiner = matchReduction(op);
  if (!isa_and_present<arith::AddFOp, arith::MaximumFOp>(combiner) ||
      !llvm::all_equal(op.getBlock()->getArgumentTypes()))
    return std::nullopt;
  Value term = getTerm(combiner);
  WindowForm form{joinsInputs<arith::MulFOp>(term),
                  isa<arith::MaximumFOp>(combiner)};
  if (form.isWeighted ? form.isMaximum : term != op.getBlock()->getArgument(0))
    return std::nullopt;

  // Each subscript of the input follows one loop of the result, and perhaps one
  // of the window. The last loop of the result is left for the lanes.
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  unsigned rank = op.getNumParallelLoops();
  bool slides = false;
  for (AffineExpr subscript : maps[0].getResults()) {
    auto count = [&](unsigned first, unsigned end) {
      return llvm::count_if(llvm::seq(first, end), [&](unsigned loop) {
        return subscript.isFunctionOfDim(loop);
      });
    };
    int64_t windows = count(rank, op.getNumLoops());
    if (count(0, rank) != 1 || windows + count(rank - 1, rank) > 1)
      return std::nullopt;
    slides |= windows != 0;
  }
  if (!slides || !maps[1].isProjectedPermutation(/*allowZeroInResults=*/true))
    return std::nullopt;
  return form;
}
