//===- OpTable.h - The translation of each op -------------------*- C++ -*-===//

#ifndef LATEBIND_LIB_IMPORT_ONNX_OPS_OPTABLE_H
#define LATEBIND_LIB_IMPORT_ONNX_OPS_OPTABLE_H

#include "../Node.h"

#include <map>

namespace latebind::onnx {

using Translation = std::function<Data(Node &)>;

/// Returns the op's name, after its domain if that is not ONNX's own.
std::string getOpName(const NodeProto &node);

/// In place of an input's position, says that a result has a type of its own.
constexpr size_t kKeepsType = SIZE_MAX;

class OpTable {
public:
  static const OpTable &get();

  void add(llvm::StringRef name, Translation translation) {
    translations.emplace(name, std::move(translation));
  }
  /// For arithmetic, which is given floats of 16 bits as f32. Each result of
  /// f32 gets the type of the input that `typedLike` has for it, or else of the
  /// first.
  void addFormula(llvm::StringRef name, Translation translation,
                  std::vector<size_t> typedLike = {});
  /// For an op that only moves elements. It leaves `Unrounded` ones so, unless
  /// it joins them to others.
  void addMovement(llvm::StringRef name, Translation translation);

  const Translation *find(llvm::StringRef name) const;
  const Translation *find(const NodeProto &node) const {
    return find(getOpName(node));
  }
  std::vector<std::string> getNames() const;

private:
  OpTable();

  std::map<std::string, Translation> translations;
};

void addAttentionOps(OpTable &ops);
void addBlockProductOps(OpTable &ops);
void addControlFlowOps(OpTable &ops);
void addCreationOps(OpTable &ops);
void addElementwiseOps(OpTable &ops);
void addImageOps(OpTable &ops);
void addIndexingOps(OpTable &ops);
void addLossOps(OpTable &ops);
void addMicrosoftOps(OpTable &ops);
void addNormalizationOps(OpTable &ops);
void addProductOps(OpTable &ops);
void addQuantizationOps(OpTable &ops);
void addQuantizedLayerOps(OpTable &ops);
void addRecurrentOps(OpTable &ops);
void addReductionOps(OpTable &ops);
void addSequenceOps(OpTable &ops);
void addShapeOps(OpTable &ops);
void addSignalOps(OpTable &ops);
void addWindowOps(OpTable &ops);

} // namespace latebind::onnx

#endif // LATEBIND_LIB_IMPORT_ONNX_OPS_OPTABLE_H
