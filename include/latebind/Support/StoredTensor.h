//===- StoredTensor.h - A tensor as a weights file has it -------*- C++ -*-===//

#ifndef LATEBIND_SUPPORT_STOREDTENSOR_H
#define LATEBIND_SUPPORT_STOREDTENSOR_H

#include "latebind/Support/DType.h"

#include "llvm/ADT/ArrayRef.h"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace latebind {

struct StoredTensor {
  /// The element type as safetensors spells it, such as "F32" or "BF16".
  std::string dtypeName;
  std::vector<int64_t> shape;
  /// Row-major and little-endian. It need not be aligned.
  llvm::ArrayRef<char> data;
  /// Keeps `data` alive, unless something else does.
  std::shared_ptr<const void> owner;

  /// Returns nothing if models have no such element type.
  std::optional<DType> getDType() const;

  /// Returns the f32 tensor that has the values of this one, whose floats are
  /// of 16 bits.
  StoredTensor widen() const;
};

using StoredTensors = std::map<std::string, StoredTensor, std::less<>>;

} // namespace latebind

#endif // LATEBIND_SUPPORT_STOREDTENSOR_H
