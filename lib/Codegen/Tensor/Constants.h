//===- Constants.h - The bytes of constant tensors --------------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_TENSOR_CONSTANTS_H
#define LATEBIND_LIB_CODEGEN_TENSOR_CONSTANTS_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Value.h"

namespace latebind {

/// Returns the elements of `value` if it is a constant, perhaps reshaped.
mlir::ElementsAttr findConstant(mlir::Value value);

/// Returns every element's bytes, which live as long as the context. There are
/// none if the data is not at hand.
llvm::ArrayRef<char> getConstantBytes(mlir::ElementsAttr elements);

/// Returns the packed form of `source`. `fill` is given zeros to write it in.
mlir::TypedAttr makePacked(mlir::ElementsAttr source,
                           llvm::ArrayRef<int64_t> shape,
                           llvm::function_ref<void(char *)> fill);

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_TENSOR_CONSTANTS_H
