//===- Numbers.h - Constants as numbers, and back ---------------*- C++ -*-===//

#ifndef LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_NARROW_NUMBERS_H
#define LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_NARROW_NUMBERS_H

#include "latebind/Dialect/Late/Builder/Elementwise.h"
#include "latebind/Dialect/Late/IR/Elements.h"
#include "latebind/Support/MlirTypes.h"

namespace latebind::late {

/// Returns null unless `value` is a constant.
inline mlir::ElementsAttr getConstant(mlir::Value value) {
  auto constant = value.getDefiningOp<ConstantOp>();
  return constant ? constant.getValue() : nullptr;
}

DType getDTypeOfElements(mlir::Value tensor);

/// Whether `value` is a tensor that is known to have one element.
bool hasOneElement(mlir::Value value);

/// Returns the elements, each converted to `T`.
template <typename T>
std::vector<T> readNumbers(mlir::ElementsAttr elements) {
  std::vector<T> numbers(elements.getNumElements());
  const char *bytes = getBytes(elements).data();
  visitCType(*getDType(elements.getElementType()), [&](auto element) {
    for (T &number : numbers) {
      std::memcpy(&element, bytes, sizeof element);
      number = static_cast<T>(element);
      bytes += sizeof element;
    }
  });
  return numbers;
}

/// Returns the element of a constant that has just one.
std::optional<float> readScalar(mlir::Value value);

/// Makes an attribute of `dtype`, whose C type must be `T`.
template <typename T>
mlir::ElementsAttr makeNumbers(mlir::MLIRContext *context, DType dtype,
                               mlir::ArrayRef<int64_t> shape,
                               const std::vector<T> &numbers) {
  return makeElements(
      mlir::RankedTensorType::get(shape, getModelType(context, dtype)),
      "narrow",
      mlir::HeapAsmResourceBlob::allocateAndCopyWithAlign(
          {reinterpret_cast<const char *>(numbers.data()),
           numbers.size() * sizeof(T)},
          alignof(int64_t)));
}

/// A builder of what is to replace `op`.
class Replacer : public graph::GraphBuilder {
public:
  explicit Replacer(mlir::Operation *op) : GraphBuilder(op->getContext()) {
    moveTo(op);
  }

  void moveTo(mlir::Operation *op) {
    setLocation(op->getLoc());
    getOpBuilder().setInsertionPoint(op);
  }

  mlir::Type getType(DType dtype) { return getModelType(getContext(), dtype); }
  graph::Tensor scalar(DType dtype, graph::Operand number) {
    return number.build(*this, getType(dtype));
  }

  /// Returns the value of `x`, with the type of `old`.
  mlir::Value getLike(graph::Tensor x, mlir::Value old);
  void replace(mlir::Value old, graph::Tensor x) {
    old.replaceAllUsesWith(getLike(x, old));
  }

  /// Returns what an op that only moves its first operand makes of `x`.
  graph::Tensor moveLike(mlir::Operation *movement, graph::Tensor x);
};

/// Whether `op` rearranges or picks from its first operand, and takes no other
/// elements.
bool onlyRearranges(mlir::Operation *op);

/// Erases the tensor ops in `root` that nothing uses.
void eraseUnused(mlir::Operation *root);

} // namespace latebind::late

#endif // LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_NARROW_NUMBERS_H
