//===- Conventions.h - ONNX's layouts and indices ---------------*- C++ -*-===//

#ifndef LATEBIND_LIB_IMPORT_ONNX_OPS_CONVENTIONS_H
#define LATEBIND_LIB_IMPORT_ONNX_OPS_CONVENTIONS_H

#include "../Node.h"

#include "latebind/Dialect/Late/Builder/Size.h"

namespace latebind::onnx {

/// These go from `[batch, channels, space...]` to the dialect's layout, and
/// back. `-late-propagate-layouts` later cancels them against each other.
Tensor toChannelsLast(Tensor x);
Tensor toChannelsFirst(Tensor x);
/// Makes a vector broadcast along the second dim of `x`.
Tensor alongChannels(Tensor vector, Tensor x);
/// Returns the axes from `first` to the last.
Integers getAxesFrom(Tensor x, int64_t first);

/// Takes the dim at `from` out, and puts it in at `to`.
Tensor moveAxis(Node &node, Tensor x, int64_t from, int64_t to);
/// Takes either kind of sequence. An empty one gets `itemType`, if that is
/// given.
graph::TensorList toList(Node &node, const Datum &sequence,
                         mlir::TensorType itemType = {});

/// Counts a negative index from the end of `size`, which broadcasts.
Tensor wrapIndices(Tensor indices, Tensor size);
/// Reads a vector whose length must be known at compile time.
graph::SizeList getSizes(Node &node, size_t input);
/// Merges the dims before `axis` into one, and the others into another.
Tensor flattenAt(Tensor x, int64_t axis);
/// Cuts the last dim of `[batch, length, width]` into heads, which go before
/// the length, and undoes that.
Tensor splitHeads(Tensor x, int64_t heads);
Tensor mergeHeads(Tensor x);

inline mlir::Type getI64(const Node &node) {
  return node.getBuilder().getOpBuilder().getI64Type();
}
inline mlir::Type getF32(const Node &node) {
  return node.getBuilder().getOpBuilder().getF32Type();
}

constexpr double kInfinity = std::numeric_limits<double>::infinity();

} // namespace latebind::onnx

#endif // LATEBIND_LIB_IMPORT_ONNX_OPS_CONVENTIONS_H
