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

void OpTable::addFormula(llvm::StringRef name, Translation translation,
                         std::vector<size_t> typedLike) {
  add(name, [translation = std::move(translation),
             typedLike = std::move(typedLike)](Node &n) {
    n.widenHalves();
    Data results = translation(n);
    for (auto [output, result] : llvm::enumerate(results)) {
      size_t input = output < typedLike.size() ? typedLike[output] : 0;
      mlir::Type type =
          n.getUnwidened(n.has(input) ? input : 0).getElementType();
      const auto *x = std::get_if<Tensor>(&result);
      if (x && holdsHalves(type) && x->getElementType().isF32())
        result = convert(*x, type);
    }
    return results;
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
