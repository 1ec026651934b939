//===- Layers.h - Biases, learned slopes and embeddings ---------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_LAYERS_H
#define LATEBIND_DIALECT_LATE_BUILDER_LAYERS_H

#include "latebind/Dialect/Late/Builder/GraphBuilder.h"

namespace latebind::graph {

/// Adds a vector along the channels, which are the last dim or else the second.
/// Unlike `add`, this does not repeat a vector of one element.
Tensor addBias(Tensor x, Tensor bias, bool hasChannelsFirst = false);

/// `leakyRelu` and `silu` with a tensor for their parameter, which broadcasts.
Tensor parametricRelu(Tensor x, Tensor slope);
Tensor swish(Tensor x, Tensor beta);

/// Scales down each embedding whose Euclidean norm is above `maxNorm`. An
/// embedding is the last `rank` dims.
Tensor clipEmbeddings(Tensor rows, int64_t rank, Tensor maxNorm);
/// For ids that are dealt to `tables` in turn, returns their rows in the
/// concatenation of the tables, or -1 for an id that has no row.
Tensor locateDealtRows(Tensor ids, mlir::ArrayRef<Tensor> tables);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_LAYERS_H
