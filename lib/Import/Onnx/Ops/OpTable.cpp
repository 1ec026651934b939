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
       {addAttentionOps, addControlFlowOps, addCreationOps, addElementwiseOps,
        addImageOps, addIndexingOps, addLossOps, addMicrosoftOps,
        addNormalizationOps, addProductOps, addRecurrentOps, addReductionOps,
        addSequenceOps, addShapeOps, addSignalOps, addWindowOps})
    addFamily(*this);
}

const OpTable &OpTable::get() {
  static const OpTable table;
  return table;
}

const Translation *OpTable::find(const NodeProto &node) const {
  auto found = translations.find(getOpName(node));
  return found == translations.end() ? nullptr : &found->second;
}

std::vector<std::string> OpTable::getNames() const {
  auto names = llvm::make_first_range(translations);
  return {names.begin(), names.end()};
}
