//===- Trial.h - Runs a copy of a model in the compiler ---------*- C++ -*-===//

#ifndef LATEBIND_LIB_DRIVER_PRECISION_TRIAL_H
#define LATEBIND_LIB_DRIVER_PRECISION_TRIAL_H

#include "latebind/Runtime/Abi.h"
#include "latebind/Support/ModelInterface.h"
#include "latebind/Support/StoredTensor.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace latebind {

/// Compiles a module of primitives into this process, and consumes it. Returns
/// null after a diagnostic.
using Loader = llvm::function_ref<std::shared_ptr<const latebind_model>(
    mlir::ModuleOp, const ModelInterface &)>;

/// The inputs or the outputs of one call, in order.
using Arrays = std::vector<StoredTensor>;

/// Returns an array of zeros.
StoredTensor makeArray(DType dtype, llvm::ArrayRef<int64_t> shape);
/// The elements of an array that `makeArray` made may be changed.
inline char *getElements(const StoredTensor &array) {
  return const_cast<char *>(array.data.data());
}
std::vector<double> readElements(const StoredTensor &array);

/// Calls an entry of `model`, with its state as it is at first.
llvm::Expected<Arrays> callEntry(const latebind_model &model, size_t entry,
                                 const Arrays &inputs);

} // namespace latebind

#endif // LATEBIND_LIB_DRIVER_PRECISION_TRIAL_H
