//===- FoldMatmulReshapes.cpp - Recognizes an N-D matmul ------------------===//

#include "latebind/Dialect/Late/Analysis/ShapeAnalysis.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"
#include "latebind/Shape/Einsum.h"

#include "mlir/IR/PatternMatch.h"

namespace latebind::late {
#define GEN_PASS_DEF_FOLDMATMULRESHAPESPASS
#include "latebind/Dialect/Late/Transforms/Passes.h.inc"
} // namespace latebind::late

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

/// Returns the equation of `op` for a first operand of any rank, if `op`
/// multiplies rows by a matrix.
static std::optional<std::string> generalizeRows(EinsumOp op) {
  if (op.getInputs().size() != 2)
    return std::nullopt;
  EinsumEquation equation =
      cantFail(EinsumEquation::parse(op.getEquation(), 2));
  StringRef rows = equation.inputs[0].spelling,
            matrix = equation.inputs[1].spelling,
            product = equation.output.spelling;
  if (rows.size() != 2 || matrix.size() != 2 || product.size() != 2 ||
      rows[0] != product[0] || rows[0] == rows[1] || matrix.contains(rows[0]))
    return std::nullopt;
  return ("..." + rows.drop_front() + "," + matrix + "->..." +
          product.drop_front())
      .str();
}

static bool multipliesRows(Operation *op) {
  if (auto einsum = dyn_cast_if_present<EinsumOp>(op))
    return generalizeRows(einsum).has_value();
  auto matmul = dyn_cast_if_present<MatmulOp>(op);
  return matmul && !matmul.getTransposeLhs();
}

/// Returns the ops that lead to `restore` from the reshape before them, last
/// first, if they are one product and any `late.stop_gradient`.
static SmallVector<Operation *> findChain(ReshapeOp restore) {
  SmallVector<Operation *> chain;
  bool hasProduct = false;
  Operation *op = restore.getInput().getDefiningOp();
  for (; isa_and_present<StopGradientOp>(op) ||
         (!hasProduct && multipliesRows(op));
       op = op->getOperand(0).getDefiningOp()) {
    if (!hasProduct && !op->hasOneUse())
      return {};
    hasProduct |= !isa<StopGradientOp>(op);
    chain.push_back(op);
  }
  if (!hasProduct || !isa_and_present<ReshapeOp>(op))
    return {};
  return chain;
}

static ReshapeOp getFlattening(ArrayRef<Operation *> chain) {
  return chain.back()->getOperand(0).getDefiningOp<ReshapeOp>();
}

/// Whether `restore` is `reshape(matmul(reshape(x, [-1, p]), w), shape)`, with
/// `shape` that of `x` but for the last dim.
static bool undoesFlattening(ReshapeOp restore, const ShapeAnalysis &analysis) {
  SmallVector<Operation *> chain = findChain(restore);
  if (chain.empty() || !analysis.getRequirements(restore).empty())
    return false;

  ReshapeOp flatten = getFlattening(chain);
  ArrayRef<Dim> input = *analysis.getFacts(flatten.getInput()).dims;
  ArrayRef<Dim> rows = *analysis.getFacts(flatten.getResult()).dims;
  ArrayRef<Dim> product = *analysis.getFacts(restore.getInput()).dims;
  ArrayRef<Dim> result = *analysis.getFacts(restore.getResult()).dims;
  return product.size() == 2 && input.size() >= 2 &&
         result.size() == input.size() && input.back() == rows.back() &&
         result.back() == product.back() &&
         result.drop_back() == input.drop_back();
}

static void keepLeadingDims(IRRewriter &rewriter, ReshapeOp restore) {
  // An earlier match may have taken the first reshape as its own.
  SmallVector<Operation *> chain = findChain(restore);
  if (chain.empty())
    return;
  Value x = getFlattening(chain).getInput();
  rewriter.setInsertionPoint(restore);
  for (Operation *op : llvm::reverse(chain)) {
    Operation *copy = rewriter.clone(*op);
    if (auto einsum = dyn_cast<EinsumOp>(copy))
      einsum.setEquation(*generalizeRows(einsum));
    Type type = isa<StopGradientOp>(op) ? x.getType() : restore.getType();
    copy->setOperand(0, x);
    x = copy->getResult(0);
    x.setType(type);
  }
  rewriter.replaceOp(restore, x);
  for (Operation *op : chain)
    if (op->use_empty())
      rewriter.eraseOp(op);
}

namespace {

struct FoldMatmulReshapes
    : latebind::late::impl::FoldMatmulReshapesPassBase<FoldMatmulReshapes> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    IRRewriter rewriter(&getContext());
    for (func::FuncOp entry : getEntries(getOperation())) {
      ShapeAnalysis analysis(entry, symbols);
      if (failed(analysis.run()) || failed(analysis.verifyComputable()))
        return signalPassFailure();
      SmallVector<ReshapeOp> matches;
      entry.walk([&](ReshapeOp op) {
        if (undoesFlattening(op, analysis))
          matches.push_back(op);
      });

      for (ReshapeOp restore : matches)
        keepLeadingDims(rewriter, restore);
    }
  }
};

} // namespace
