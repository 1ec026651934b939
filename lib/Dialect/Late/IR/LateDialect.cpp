//===- LateDialect.cpp - The dialect and its types ------------------------===//

#include "latebind/Dialect/Late/IR/LateDialect.h"

#include "latebind/Dialect/Late/IR/LateOps.h"
#include "latebind/Support/MlirTypes.h"
#include "latebind/Support/ModelInterface.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

#include "latebind/Dialect/Late/IR/LateDialect.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "latebind/Dialect/Late/IR/LateTypes.cpp.inc"

void LateDialect::initialize() {
  registerAttributes();
  addTypes<
#define GET_TYPEDEF_LIST
#include "latebind/Dialect/Late/IR/LateTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "latebind/Dialect/Late/IR/LateOps.cpp.inc"
      >();
}

Operation *LateDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                            Type type, Location loc) {
  auto elements = dyn_cast<ElementsAttr>(value);
  if (!elements || elements.getType() != type)
    return nullptr;
  return ConstantOp::create(builder, loc, elements);
}

std::optional<DType> late::getDType(Type elementType) {
  return findDType(elementType);
}

bool late::isModelTensor(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  if (!tensor || !getDType(tensor.getElementType()))
    return false;
  auto ranked = dyn_cast<RankedTensorType>(type);
  return !ranked || (ranked.getRank() <= kMaxRank && !ranked.getEncoding());
}
