//===- Idioms.h - How PyTorch spells attention ------------------*- C++ -*-===//
//
// Each of these takes the result of an op. It returns a plainer form, in which
// `-late-raise-composites` can find an attention, or else its argument.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_LIB_IMPORT_ONNX_OPS_IDIOMS_H
#define LATEBIND_LIB_IMPORT_ONNX_OPS_IDIOMS_H

#include "latebind/Dialect/Late/Builder/GraphBuilder.h"

namespace latebind::onnx {

/// The keys are transposed between two reshapes, which merge the leading dims
/// and restore them.
graph::Tensor simplifyReshapedTranspose(graph::Tensor reshaped);

/// A softmax has its NaNs replaced by zeros, for the queries that see no key.
/// The plainer form keeps a NaN that was among the scores, as PyTorch does.
graph::Tensor simplifyGuardedSoftmax(graph::Tensor selected);

} // namespace latebind::onnx

#endif // LATEBIND_LIB_IMPORT_ONNX_OPS_IDIOMS_H
