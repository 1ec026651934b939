//===- Idioms.cpp - How PyTorch spells attention --------------------------===//

#include "Idioms.h"

#include "../Known.h"
#include "Conventions.h"

#include "latebind/Dialect/Late/Builder/Activations.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

template <typename Op>
static Op getMaker(Value value) {
  return value ? value.getDefiningOp<Op>() : nullptr;
}

Tensor latebind::onnx::simplifyReshapedTranspose(Tensor reshaped) {
  auto outer = getMaker<ReshapeOp>(reshaped.getValue());
  auto transposed = outer ? getMaker<TransposeOp>(outer.getInput()) : nullptr;
  auto inner =
      transposed ? getMaker<ReshapeOp>(transposed.getInput()) : nullptr;
  if (!inner || transposed.getAxes() != ArrayRef<int64_t>{0, 2, 1})
    return reshaped;
  GraphBuilder &builder = reshaped.getBuilder();
  Tensor source = builder.wrap(inner.getInput());
  std::optional<Dims> dims = source.getFacts().dims;
  if (!dims || dims->size() < 2 ||
      ArrayRef(*dims).take_back(2) !=
          ArrayRef(*builder.wrap(inner.getResult()).getFacts().dims)
              .take_back(2))
    return reshaped;
  std::swap(dims->back(), dims->end()[-2]);
  return dims == reshaped.getFacts().dims ? swapAxes(source, -2, -1) : reshaped;
}

Tensor latebind::onnx::simplifyGuardedSoftmax(Tensor selected) {
  auto guard = getMaker<SelectOp>(selected.getValue());
  auto test = guard ? getMaker<CompareOp>(guard.getCondition()) : nullptr;
  auto weights = test ? getMaker<SoftmaxOp>(guard.getOnFalse()) : nullptr;
  auto sum = weights ? getMaker<AddOp>(weights.getInput()) : nullptr;
  GraphBuilder &builder = selected.getBuilder();
  if (!sum || !getMaker<MatmulOp>(sum.getLhs()) ||
      test.getComparison() != Comparison::NotEqual ||
      test.getLhs() != weights || test.getRhs() != weights ||
      guard.getOnTrue().getType().getRank() != 0 ||
      findFloats(builder.wrap(guard.getOnTrue())) != SmallVector<double>{0})
    return selected;
  Tensor isSeen = notEqual(builder.wrap(sum.getRhs()), -kInfinity);
  return select(
      isSeen,
      softmax(select(isSeen, builder.wrap(sum.getResult()), -kInfinity),
              weights.getAxis()),
      0);
}
