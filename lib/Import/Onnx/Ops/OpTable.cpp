//===- OpTable.cpp - The translation of each op ---------------------------===//

#include "OpTable.h"

using namespace latebind::onnx;

std::string latebind::onnx::getOpName(const NodeProto &node) {
  return normalizeDomain(node.domain()).empty()
             ? node.op_type()
             : node.domain() + "." + node.op_type();
}

OpTable::OpTable() {
  for (auto addFamily :
       {addAttentionOps, addBlockProductOps, addControlFlowOps, addCreationOps,
        addElementwiseOps, addImageOps, addIndexingOps, addLossOps,
        addMicrosoftOps, addNormalizationOps, addProductOps, addQuantizationOps,
        addQuantizedLayerOps, addRecurrentOps, addReductionOps, addSequenceOps,
        addShapeOps, addSignalOps, addWindowOps})
    addFamily(*this);
}

const OpTable &OpTable::get() {
  static const OpTable table;
  return table;
}

static Data translateInF32(Node &n, const Translation &translation,
                           llvm::ArrayRef<size_t> typedLike) {
  n.widenHalves();
  Data results = translation(n);
  for (auto [output, result] : llvm::enumerate(results)) {
    const auto *x = std::get_if<Tensor>(&result);
    size_t input = output < typedLike.size() ? typedLike[output] : 0;
    if (!x || !x->getElementType().isF32() || input == kKeepsType)
      continue;
    mlir::Type type = n.getUnwidened(n.has(input) ? input : 0).getElementType();
    // The fastest products of bfloat16 need both factors rounded.
    if (type.isBF16())
      result = convert(*x, type);
    else if (type.isF16())
      result = Unrounded{*x};
  }
  return results;
}

void OpTable::addFormula(llvm::StringRef name, Translation translation,
                         std::vector<size_t> typedLike) {
  add(name,
      [translation = std::move(translation), typedLike = std::move(typedLike)](
          Node &n) { return translateInF32(n, translation, typedLike); });
}

void OpTable::addMovement(llvm::StringRef name, Translation translation) {
  add(name, [translation = std::move(translation)](Node &n) {
    return std::holds_alternative<Unrounded>(n.getDatum(0)) &&
                   n.hasOnlyUnroundedHalves()
               ? translateInF32(n, translation, {})
               : translation(n);
  });
}

const Translation *OpTable::find(llvm::StringRef name) const {
  auto found = translations.find(name.str());
  return found == translations.end() ? nullptr : &found->second;
}

std::vector<std::string> OpTable::getNames() const {
  auto names = llvm::make_first_range(translations);
  return {names.begin(), names.end()};
}
