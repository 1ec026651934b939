//===- Resize.h - Translates Resize and Upsample ----------------*- C++ -*-===//

#ifndef LATEBIND_LIB_IMPORT_ONNX_OPS_RESIZE_H
#define LATEBIND_LIB_IMPORT_ONNX_OPS_RESIZE_H

#include "../Node.h"

namespace latebind::onnx {

Tensor translateResize(Node &n);

} // namespace latebind::onnx

#endif // LATEBIND_LIB_IMPORT_ONNX_OPS_RESIZE_H
