//===- Array.h - A tensor that owns its data --------------------*- C++ -*-===//

#ifndef LATEBIND_LIB_RUNNER_ARRAY_H
#define LATEBIND_LIB_RUNNER_ARRAY_H

#include "latebind/Runtime/Abi.h"
#include "latebind/Support/DType.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace latebind {

inline DType getDType(const latebind_tensor &tensor) {
  return static_cast<DType>(tensor.dtype);
}

inline llvm::ArrayRef<int64_t> getShape(const latebind_tensor &tensor) {
  return llvm::ArrayRef(tensor.shape, tensor.rank);
}

/// Returns nothing if the size overflows.
std::optional<int64_t> getByteSize(const latebind_tensor &tensor);

struct Array {
  /// Returns an array with the dtype and shape of `type`, and arbitrary data.
  static llvm::Expected<Array> allocate(const latebind_tensor &type);

  latebind_tensor tensor = {};
  std::unique_ptr<llvm::WritableMemoryBuffer> buffer;
};

/// Returns text like "name: float32[2, 3]".
std::string formatType(llvm::StringRef name, const latebind_tensor &tensor);

/// Prints the type on a line, and then a line for each row.
void print(llvm::StringRef name, const latebind_tensor &tensor,
           llvm::raw_ostream &os);

/// Reads any version, order and endianness of NumPy's format.
llvm::Expected<Array> parseNpy(llvm::StringRef data);

/// An error's message names `path` and the cause.
llvm::Expected<Array> readNpy(llvm::StringRef path);

void writeNpy(const latebind_tensor &tensor, llvm::raw_ostream &os);

} // namespace latebind

#endif // LATEBIND_LIB_RUNNER_ARRAY_H
