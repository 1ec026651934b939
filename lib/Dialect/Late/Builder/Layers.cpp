//===- Layers.cpp - Biases, learned slopes and embeddings -----------------===//

#include "latebind/Dialect/Late/Builder/Layers.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Statistics.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

Tensor graph::addBias(Tensor x, Tensor bias, bool hasChannelsFirst) {
  int64_t axis = hasChannelsFirst ? 1 : -1;
  std::optional<int64_t> channels = x.getStaticSize(axis),
                         count = bias.getStaticSize(0);
  if ((bias.hasRank() && bias.getRank() != 1) ||
      (channels && count && channels != count))
    return x.getBuilder().fail(BuildError::Kind::Shape,
                               "a bias of shape " + formatShape(bias) +
                                   " does not fit shape " + formatShape(x),
                               {x, bias});
  // Adding would broadcast a size of 1, which the reshape refuses.
  if (!channels || !count)
    bias = reshape(bias, {Size::of(x, axis)});
  if (hasChannelsFirst && resolveAxis(x, axis))
    bias = appendUnitDims(bias, x.getRank() - 2);
  return x + bias;
}

Tensor graph::parametricRelu(Tensor x, Tensor slope) {
  return select(x > 0, x, x * slope);
}

Tensor graph::swish(Tensor x, Tensor beta) { return x * sigmoid(beta * x); }

Tensor graph::clipEmbeddings(Tensor rows, int64_t rank, Tensor maxNorm) {
  return clipByNorm(rows, llvm::to_vector(llvm::seq<int64_t>(-rank, 0)),
                    maxNorm);
}

Tensor graph::locateDealtRows(Tensor ids, ArrayRef<Tensor> tables) {
  auto counts = llvm::map_to_vector(
      tables, [](Tensor table) -> Operand { return Size::of(table, 0); });
  Tensor sizes = dims(ids.getBuilder(), counts, ids.getElementType());
  Tensor starts = accumulate(Reduction::Sum, sizes, 0, /*isExclusive=*/true,
                             /*isReversed=*/false);
  Tensor table = floorMod(ids, tables.size());
  Tensor row = floorDiv(ids, tables.size());
  return select((ids >= 0) & (row < gather(sizes, table)),
                gather(starts, table) + row, -1);
}
