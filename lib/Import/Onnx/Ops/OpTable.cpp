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

void OpTable::addFormula(llvm::StringRef name, Translation translation) {
  add(name, [translation = std::move(translation)](Node &n) {
    mlir::Type type = n[0].getElementType();
    n.widenHalves();
    Data results = translation(n);
    for (Datum &result : results)
      if (const auto *x = std::get_if<Tensor>(&result);
          x && holdsHalves(type) && x->getElementType().isF32())
        result = convert(*x, type);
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
