//===- Constants.cpp - The bytes of constant tensors ----------------------===//

#include "Constants.h"

#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace latebind;

ElementsAttr latebind::findConstant(Value value) {
  if (auto reshape = value.getDefiningOp<native::ReshapeOp>())
    value = reshape.getSource();
  ElementsAttr elements;
  matchPattern(value, m_Constant(&elements));
  return elements;
}

ArrayRef<char> latebind::getConstantBytes(ElementsAttr elements) {
  ArrayRef<char> bytes;
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(elements)) {
    bytes = resource.getData();
  } else if (auto dense = dyn_cast<DenseElementsAttr>(elements)) {
    bytes = dense.getRawData();
    if (dense.isSplat()) {
      std::string repeated;
      for (int64_t count = dense.size(); count > 0; --count)
        llvm::append_range(repeated, bytes);
      StringRef owned = StringAttr::get(dense.getContext(), repeated);
      bytes = {owned.data(), owned.size()};
    }
  }
  ShapedType type = elements.getShapedType();
  size_t size = type.getNumElements() * type.getElementTypeBitWidth() / 8;
  return bytes.size() == size ? bytes : ArrayRef<char>();
}

TypedAttr latebind::makePacked(ElementsAttr source, ArrayRef<int64_t> shape,
                               function_ref<void(char *)> fill) {
  auto type = RankedTensorType::get(shape, source.getElementType());
  AsmResourceBlob blob = HeapAsmResourceBlob::allocate(
      type.getNumElements() * type.getElementTypeBitWidth() / 8,
      alignof(int64_t));
  llvm::fill(blob.getMutableData(), 0);
  fill(blob.getMutableData().data());
  auto resource = dyn_cast<DenseResourceElementsAttr>(source);
  StringRef name = resource ? resource.getRawHandle().getKey() : "weights";
  return DenseResourceElementsAttr::get(type, (name + "_packed").str(),
                                        std::move(blob));
}
