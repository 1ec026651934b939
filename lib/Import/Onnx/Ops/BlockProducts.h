//===- BlockProducts.h - Products by weights in blocks ----------*- C++ -*-===//

#ifndef LATEBIND_LIB_IMPORT_ONNX_OPS_BLOCKPRODUCTS_H
#define LATEBIND_LIB_IMPORT_ONNX_OPS_BLOCKPRODUCTS_H

#include "../Node.h"

namespace latebind::onnx {

/// Multiplies `x` by input 1 of `n` as a grouped product, if that input is a
/// stored matrix that a `DequantizeLinear` decodes in blocks along `depthAxis`.
std::optional<Tensor> multiplyIfInBlocks(Node &n, Tensor x, int64_t depthAxis);

} // namespace latebind::onnx

#endif // LATEBIND_LIB_IMPORT_ONNX_OPS_BLOCKPRODUCTS_H
