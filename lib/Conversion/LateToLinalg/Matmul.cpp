//===- Matmul.cpp - Lowers matmul to one contraction ----------------------===//

#include "Lowering.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

/// Prepares an operand for the loops (batch..., m, n, k), of which its last two
/// dims follow `rowLoop` and `columnLoop`. A batch dim that repeats is left
/// out, so that the other operand's rows can be tiled across it.
static std::pair<Tensor, AffineMap> prepareOperand(LoweringContext &context,
                                                   const Tensor &operand,
                                                   unsigned rowLoop,
                                                   unsigned columnLoop) {
  ArrayRef<Dim> dims = operand.dims;
  Dims kept, stretched;
  SmallVector<unsigned> loops;
  unsigned loop = context.shape.size() - dims.size();
  for (const Dim &dim : dims.drop_back(2)) {
    if (dim != 1) {
      kept.push_back(dim);
      stretched.push_back(context.shape[loop]);
      loops.push_back(loop);
    }
    ++loop;
  }
  llvm::append_range(kept, dims.take_back(2));
  llvm::append_range(stretched, dims.take_back(2));
  loops.append({rowLoop, columnLoop});

  TensorBuilder &tensors = context.tensors;
  Tensor prepared = tensors.stretch(tensors.reshape(operand, kept), stretched);
  return {prepared,
          AffineMap::getMultiDimMapWithTargets(context.shape.size() + 1, loops,
                                               operand.value.getContext())};
}

template <typename OpTy>
static Tensor lowerMatmul(OpTy op, LoweringContext &context) {
  unsigned k = context.shape.size(), n = k - 1, m = k - 2;
  auto [lhs, lhsMap] = op.getTransposeLhs()
                           ? prepareOperand(context, context.operands[0], k, m)
                           : prepareOperand(context, context.operands[0], m, k);
  auto [rhs, rhsMap] = op.getTransposeRhs()
                           ? prepareOperand(context, context.operands[1], n, k)
                           : prepareOperand(context, context.operands[1], k, n);

  // A batch dim that is 1 on both sides is in no operand, and so has no loop.
  Dims shape;
  SmallVector<unsigned> loops;
  for (auto [loop, dim] : llvm::enumerate(context.shape)) {
    if (loop < m && dim == 1)
      continue;
    shape.push_back(dim);
    loops.push_back(loop);
  }
  SmallVector<AffineMap> maps = compressUnusedDims(
      {lhsMap, rhsMap,
       AffineMap::getMultiDimMapWithTargets(k + 1, loops, op.getContext())});

  ImplicitLocOpBuilder &b = context.tensors.getBuilder();
  Tensor product = context.tensors.full(
      shape, context.dtype,
      scalar::getIdentity(b, Combiner::Add, context.dtype));
  if constexpr (std::is_same_v<OpTy, MatmulOp>)
    product.value =
        linalg::ContractOp::create(b, product.value.getType(),
                                   ValueRange{lhs.value, rhs.value},
                                   product.value, b.getAffineMapArrayAttr(maps))
            .getResult(0);
  else
    product = context.tensors.sumProducts(lhs, rhs, maps, product);
  return context.tensors.reshape(product, context.shape);
}

void late::addMatmulLowerings(Lowerings &lowerings) {
  lowerings.add<MatmulOp>(lowerMatmul<MatmulOp>);
  lowerings.add<WideningMatmulOp>(lowerMatmul<WideningMatmulOp>);
}
