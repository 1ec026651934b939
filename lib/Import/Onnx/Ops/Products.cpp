//===- Products.cpp - Matrix products -------------------------------------===//

#include "BlockProducts.h"
#include "Conventions.h"
#include "OpTable.h"

#include "latebind/Dialect/Late/Builder/Einsum.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Solvers.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

/// As in NumPy, a vector is a row on the left and a column on the right.
static Tensor translateMatMul(Node &n) {
  Tensor lhs = n.getRanked(0, 1), rhs = n.getRanked(1, 1);
  if (std::optional<Tensor> product = multiplyIfInBlocks(n, lhs, 0))
    return *product;
  bool isRow = lhs.getRank() == 1, isColumn = rhs.getRank() == 1;
  Tensor product = matmul(isRow ? expandDims(lhs, 0) : lhs,
                          isColumn ? expandDims(rhs, 1) : rhs);
  product = isRow ? squeeze(product, {{-2}}) : product;
  return isColumn ? squeeze(product, {{-1}}) : product;
}

static Tensor translateGemm(Node &n) {
  Tensor lhs = n.getRanked(0, 1);
  bool isRow = lhs.getRank() == 1;
  double alpha = n.getFloat("alpha", 1), beta = n.getFloat("beta", 1);
  n.require(lhs.getElementType().isFloat() ||
                (alpha == std::trunc(alpha) && beta == std::trunc(beta)),
            "integers need an alpha and a beta that are whole");
  auto scale = [](Tensor x, double factor) {
    return factor == 1 ? x : x * factor;
  };
  bool turnsLhs = n.getFlag("transA") && !isRow, turnsRhs = n.getFlag("transB");
  lhs = isRow ? expandDims(lhs, 0) : lhs;
  std::optional<Tensor> grouped =
      turnsLhs ? std::nullopt : multiplyIfInBlocks(n, lhs, turnsRhs ? 1 : 0);
  Tensor product = grouped
                       ? *grouped
                       : matmul(lhs, n.getRanked(1, 2, 2), turnsLhs, turnsRhs);
  product = scale(isRow ? squeeze(product, {{-2}}) : product, alpha);
  return n.has(2) && beta != 0 ? product + scale(n[2], beta) : product;
}

static Tensor translateGroupedMatMul(Node &n) {
  Tensor groups = n.getRanked(2, 2, 2);
  Tensor rows = expandDims(expandDims(n.getRanked(0, 2, 2), 1), 1);
  Tensor product = squeeze(matmul(rows, gather(n.getRanked(1, 3, 3), groups),
                                  false, n.getFlag("transB")),
                           {{2}});
  return n.has(3) ? product + gather(n[3], groups) : product;
}

void latebind::onnx::addProductOps(OpTable &ops) {
  ops.addFormula("Det", [](Node &n) { return determinant(n.getRanked(0, 2)); });
  ops.addFormula("Einsum", [](Node &n) {
    return einsum(n.getString("equation"), n.getInputs());
  });
  ops.addFormula("Gemm", translateGemm);
  ops.addFormula("GroupedMatMul", translateGroupedMatMul);
  ops.addFormula("MatMul", translateMatMul);
}
