//===- MlirTypes.cpp - The MLIR types of each dtype -----------------------===//

#include "latebind/Support/MlirTypes.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

using namespace mlir;
using namespace latebind;

#define MAKE_Float(Id, Bits) builder.get##Id##Type()
#define MAKE_Signed(Id, Bits) builder.getIntegerType(Bits)
#define MAKE_Unsigned(Id, Bits) builder.getIntegerType(Bits, /*isSigned=*/false)
#define MAKE_Bool(Id, Bits) builder.getI1Type()

Type latebind::getModelType(MLIRContext *context, DType dtype) {
  Builder builder(context);
  switch (dtype) {
#define LATEBIND_DTYPE(Id, Class, Bytes, ...)                                  \
  case DType::Id:                                                              \
    return MAKE_##Class(Id, 8 * Bytes);
#include "latebind/Support/DTypes.def"
  }
  llvm_unreachable("unknown dtype");
}

Type latebind::getStorageType(MLIRContext *context, DType dtype) {
  if (isFloat(dtype) && !isHalf(dtype))
    return getModelType(context, dtype);
  return IntegerType::get(context, 8 * getByteWidth(dtype));
}

std::optional<DType> latebind::findDType(Type modelType) {
  for (const DTypeInfo &info : kDTypes)
    if (modelType == getModelType(modelType.getContext(), info.dtype))
      return info.dtype;
  return std::nullopt;
}
