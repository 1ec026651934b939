//===- Routines.h - Calls a routine of the native dialect -------*- C++ -*-===//

#ifndef LATEBIND_CONVERSION_LATETOLINALG_ROUTINES_H
#define LATEBIND_CONVERSION_LATETOLINALG_ROUTINES_H

#include "Lowering.h"

#include "latebind/Dialect/Native/NativeOps.h"

namespace latebind::late {

/// Builds a routine that writes a tensor of `shape`, and reshapes that into the
/// result.
template <typename Routine, typename... Options>
Tensor callRoutine(LoweringContext &context, mlir::ValueRange inputs,
                   Dims shape, Options... options) {
  Tensor result = context.tensors.empty(std::move(shape), context.dtype);
  result.value = Routine::create(context.tensors.getBuilder(),
                                 result.value.getType(), inputs, result.value,
                                 /*scratch=*/mlir::ValueRange(), options...)
                     .getResult();
  return context.tensors.reshape(result, context.shape);
}

} // namespace latebind::late

#endif // LATEBIND_CONVERSION_LATETOLINALG_ROUTINES_H
