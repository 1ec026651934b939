//===- Math.cpp - Binds functions, statistics and matrices ----------------===//

#include "Binding.h"

#include "latebind/Dialect/Late/Builder/Casts.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Matrices.h"
#include "latebind/Dialect/Late/Builder/Solvers.h"
#include "latebind/Dialect/Late/Builder/Statistics.h"

using namespace latebind;
using namespace latebind::graph;
using namespace latebind::python;

static const OpFamily mathFamily([](OpTable &ops) {
  ops.def("is_finite", graph::isFinite);
  ops.def("sign", graph::sign);
  ops.def("truncate_div", graph::truncateDiv);
  ops.def("truncate_mod", graph::truncateMod);
  ops.def("integer_pow", graph::integerPow);
  ops.def("shift_left", graph::shiftLeft);
  ops.def("shift_right", graph::shiftRight);
  ops.def("bitwise_and", graph::bitwiseAnd);
  ops.def("bitwise_or", graph::bitwiseOr);
  ops.def("bitwise_xor", graph::bitwiseXor);
  ops.def("mul_no_nan", graph::mulNoNan);
  ops.def("div_no_nan", graph::divNoNan);
  ops.def("xlogy", graph::xLogY);
  ops.def("xlog1py", graph::xLog1pY);
  ops.def("xdivy", graph::xDivY);
  ops.def("tan", graph::tan);
  ops.def("asin", graph::asin);
  ops.def("acos", graph::acos);
  ops.def("atan", graph::atan);
  ops.def("sinh", graph::sinh);
  ops.def("cosh", graph::cosh);
  ops.def("asinh", graph::asinh);
  ops.def("acosh", graph::acosh);
  ops.def("atanh", graph::atanh);
  ops.def("erfc", graph::erfc);
  ops.def("variance", graph::variance);
  ops.def("log_sum_exp", graph::logSumExp);
  ops.def("euclidean_norm", graph::euclideanNorm);
  ops.def("vector_norm", graph::vectorNorm);
  ops.def("matrix_norm", graph::matrixNorm);
  ops.def("l2_normalize", graph::l2Normalize);
  ops.def("clip_by_norm", graph::clipByNorm);
  ops.def("accumulate", graph::accumulate);
  ops.def("cross", graph::cross);
  ops.def("band_part", graph::bandPart);
  ops.def("diagonal_matrix", graph::diagonalMatrix);
  ops.def("get_diagonal", graph::getDiagonal);
  ops.def("set_diagonal", graph::setDiagonal);
  ops.def("tensordot", graph::tensordot);
  ops.def("diagonal_tensor", graph::diagonalTensor);
  ops.def("count_nonzero", graph::countNonzero);
  ops.def("global_norm", graph::globalNorm);
  ops.def("clip_by_global_norm", graph::clipByGlobalNorm);
  ops.def("saturate_cast", graph::saturateCast);
  ops.def("convert_intensities", graph::convertIntensities);
  ops.def("solve", graph::solve);
  ops.def("solve_triangular", graph::solveTriangular);
  ops.def("invert_matrix", graph::invertMatrix);
  ops.def("determinant", graph::determinant);
  ops.def("log_determinant", graph::logDeterminant);
  ops.def("cholesky", graph::cholesky);
});
