//===- Reductions.cpp - Products, sums and windows ------------------------===//

#include "latebind/Dialect/Late/Builder/Reductions.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

Tensor graph::matmul(Tensor lhs, Tensor rhs, bool transposeLhs,
                     bool transposeRhs) {
  return lhs.getBuilder().create<MatmulOp>(lhs.getElementType(), lhs, rhs,
                                           transposeLhs, transposeRhs);
}

Tensor graph::reduce(Reduction kind, Tensor x, const Axes &axes,
                     bool keepDims) {
  GraphBuilder &builder = x.getBuilder();
  return builder.create<ReduceOp>(x.getElementType(), kind, x,
                                  builder.getListAttr(axes), keepDims);
}

Tensor graph::sumAlong(Tensor x, int64_t axis) {
  return reduce(Reduction::Sum, x, {{axis}}, /*keepDims=*/true);
}

Tensor graph::maxAlong(Tensor x, int64_t axis) {
  return reduce(Reduction::Max, x, {{axis}}, /*keepDims=*/true);
}

Tensor graph::argmax(Tensor x, int64_t axis, Type integerType) {
  return x.getBuilder().create<ArgmaxOp>(integerType, x, axis);
}

Tensor graph::argmin(Tensor x, int64_t axis, Type integerType) {
  return x.getBuilder().create<ArgminOp>(integerType, x, axis);
}

Tensor graph::topK(Tensor x, Tensor k, Type integerType) {
  return x.getBuilder().create<TopKOp>(integerType, x, k);
}

Tensor graph::scan(Reduction kind, Tensor x, int64_t axis) {
  return x.getBuilder().create<ScanOp>(x.getElementType(), kind, x, axis);
}

static DenseI64ArrayAttr unlessEmpty(GraphBuilder &builder,
                                     const SmallVector<int64_t> &list) {
  return builder.getListAttr(list.empty() ? Axes() : list);
}

Tensor graph::conv(Tensor x, Tensor filter, const WindowOptions &window,
                   int64_t groups) {
  GraphBuilder &builder = x.getBuilder();
  return builder.create<ConvOp>(
      x.getElementType(), x, filter, unlessEmpty(builder, window.strides),
      unlessEmpty(builder, window.padding), window.isSame,
      unlessEmpty(builder, window.dilations), groups);
}

Tensor graph::convFilterGradient(Tensor x, Tensor seed, ArrayRef<int64_t> sizes,
                                 const WindowOptions &window, int64_t groups) {
  GraphBuilder &builder = x.getBuilder();
  return builder.create<ConvFilterGradientOp>(
      x.getElementType(), x, seed, sizes, unlessEmpty(builder, window.strides),
      unlessEmpty(builder, window.padding), window.isSame,
      unlessEmpty(builder, window.dilations), groups);
}

Tensor graph::pool(Reduction kind, Tensor x, ArrayRef<int64_t> sizes,
                   const WindowOptions &window) {
  GraphBuilder &builder = x.getBuilder();
  if (llvm::any_of(window.dilations, [](int64_t step) { return step != 1; })) {
    if (window.isSame || !window.padding.empty())
      return builder.fail(BuildError::Kind::Argument,
                          "a dilated pool cannot be padded");
    return builder.create<DilatedPoolOp>(x.getElementType(), kind, x, sizes,
                                         unlessEmpty(builder, window.strides),
                                         window.dilations);
  }
  return builder.create<PoolOp>(
      x.getElementType(), kind, x, sizes, unlessEmpty(builder, window.strides),
      unlessEmpty(builder, window.padding), window.isSame);
}
