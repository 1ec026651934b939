//===- DType.h - The element types of a model -------------------*- C++ -*-===//

#ifndef LATEBIND_SUPPORT_DTYPE_H
#define LATEBIND_SUPPORT_DTYPE_H

#include "latebind/Support/Half.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/ErrorHandling.h"

#include <cstdint>
#include <optional>
#include <string>

namespace latebind {

/// An element type as users see it. Its value is that of the C ABI.
enum class DType : uint8_t {
#define LATEBIND_DTYPE(Id, ...) Id,
#include "latebind/Support/DTypes.def"
};

enum class DTypeClass : uint8_t { Float, Signed, Unsigned, Bool };

/// A row of DTypes.def, which describes the fields.
struct DTypeInfo {
  DType dtype;
  DTypeClass typeClass;
  int64_t bytes;
  DType accumulator;
  llvm::StringLiteral name, mlirName, safetensorsName, onnxName, cType;
};

inline constexpr DTypeInfo kDTypes[] = {
#define LATEBIND_DTYPE(Id, Class, Bytes, Accumulator, Name, Mlir, Safetensors, \
                       Onnx, Abi, CType)                                       \
  {DType::Id,   DTypeClass::Class,                                             \
   Bytes,       DType::Accumulator,                                            \
   Name,        Mlir,                                                          \
   Safetensors, Onnx,                                                          \
   #CType},
#include "latebind/Support/DTypes.def"
};

constexpr const DTypeInfo &getInfo(DType dtype) {
  return kDTypes[static_cast<size_t>(dtype)];
}

/// Returns TensorFlow's name for `dtype`, such as "float32".
constexpr llvm::StringRef getName(DType dtype) { return getInfo(dtype).name; }

constexpr int64_t getByteWidth(DType dtype) { return getInfo(dtype).bytes; }

constexpr bool isFloat(DType dtype) {
  return getInfo(dtype).typeClass == DTypeClass::Float;
}
constexpr bool isSigned(DType dtype) {
  return getInfo(dtype).typeClass == DTypeClass::Signed;
}
constexpr bool isHalf(DType dtype) {
  return isFloat(dtype) && getByteWidth(dtype) == 2;
}

/// Returns the least and the greatest of integers narrower than 64 bits.
constexpr std::pair<int64_t, int64_t> getIntegerRange(DType dtype) {
  int64_t count = int64_t(1) << (8 * getByteWidth(dtype));
  int64_t least = isSigned(dtype) ? -count / 2 : 0;
  return {least, least + count - 1};
}

/// Returns one `column` of the table as a list for a message, with a
/// `conjunction` such as "or".
std::string listDTypes(llvm::StringLiteral DTypeInfo::*column,
                       llvm::StringRef conjunction);

/// Returns the dtype that has `name` in one `column` of the table, such as
/// `&DTypeInfo::safetensorsName`.
std::optional<DType> lookUpDType(llvm::StringLiteral DTypeInfo::*column,
                                 llvm::StringRef name);

/// Calls `visitor` with a zero of the C type of `dtype`, or of a `Half`.
template <typename Visitor>
auto visitCType(DType dtype, Visitor visitor) {
  if (isHalf(dtype))
    return dtype == DType::F16 ? visitor(Float16()) : visitor(BFloat16());
  switch (dtype) {
#define LATEBIND_DTYPE(Id, Class, Bytes, Accumulator, Name, Mlir, Safetensors, \
                       Onnx, Abi, CType)                                       \
  case DType::Id:                                                              \
    return visitor(CType());
#include "latebind/Support/DTypes.def"
  }
  llvm_unreachable("unknown dtype");
}

} // namespace latebind

#endif // LATEBIND_SUPPORT_DTYPE_H
