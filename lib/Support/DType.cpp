//===- DType.cpp - The element types of a model ---------------------------===//

#include "latebind/Support/DType.h"

#include "latebind/Runtime/Abi.h"

#include "llvm/ADT/StringExtras.h"

using namespace latebind;

// Abi.h is copied into each model's header, so it cannot include the table.
#define LATEBIND_DTYPE(Id, Class, Bytes, Accumulator, Name, Mlir, Safetensors, \
                       Onnx, Abi, CType)                                       \
  static_assert(int(DType::Id) == Abi && sizeof(CType) == Bytes);
#include "latebind/Support/DTypes.def"

std::optional<DType>
latebind::lookUpDType(llvm::StringLiteral DTypeInfo::*column,
                      llvm::StringRef name) {
  for (const DTypeInfo &info : kDTypes)
    if (info.*column == name)
      return info.dtype;
  return std::nullopt;
}

std::string latebind::listDTypes(llvm::StringLiteral DTypeInfo::*column,
                                 llvm::StringRef conjunction) {
  llvm::ArrayRef rows(kDTypes);
  auto names = llvm::map_range(rows.drop_back(), std::mem_fn(column));
  return (llvm::join(names, ", ") + " " + conjunction + " " +
          rows.back().*column)
      .str();
}
