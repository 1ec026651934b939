//===- Precision.h - Lowers the precision of a model's layers ---*- C++ -*-===//
//
// `late-lower-precision` finds the layers and lowers them all. The driver takes
// the same steps, but between them it runs the model to see what each would
// lose.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_DIALECT_LATE_TRANSFORMS_PRECISION_H
#define LATEBIND_DIALECT_LATE_TRANSFORMS_PRECISION_H

#include "latebind/Support/Precision.h"

#include "mlir/IR/BuiltinOps.h"

#include <map>

namespace latebind::late {

/// An op that reads enough constant weights of f32 to gain from fewer bits.
struct Layer {
  /// Lets the layer keep more bits if it loses too much with these. Returns
  /// whether it does.
  bool raiseIfLossy();
  bool isConvolution() const;

  mlir::Operation *op;
  /// The layer's own name, and those of the variables that it reads.
  llvm::SmallVector<std::string, 2> names;
  Precision precision;
  /// The error as a share of the root mean square: of the weights at first, and
  /// of the result once that is measured.
  double loss = 0;
  /// The least and the greatest input, if those are known.
  std::optional<std::pair<float, float>> inputRange = std::nullopt;
};

/// Puts the name of each frozen matrix in the locations of the ops that read
/// it, where it outlives the variable. Takes a resolved model.
void noteWeightNames(mlir::ModuleOp module);

/// Returns the layers in program order. Those that a regex of `keep` matches
/// are left out. Fails if one matches nothing in the model.
mlir::FailureOr<std::vector<Layer>>
findLayers(mlir::ModuleOp module, Precision precision,
           llvm::ArrayRef<std::string> keep);

/// Builds the narrow forms of layers. It rounds each set of weights only once.
class LayerLowering {
public:
  /// With `roundsToBf16`, a product of such weights has such an input too.
  explicit LayerLowering(bool roundsToBf16) : roundsToBf16(roundsToBf16) {}

  /// Sets the loss of each layer's weights, and raises those that lose much.
  void weigh(llvm::MutableArrayRef<Layer> layers);

  /// Builds what `layer` would compute, before `op`. That is the layer's own op
  /// or a copy of it.
  mlir::Value buildBeside(const Layer &layer, mlir::Operation *op);

  /// Replaces the layers' ops in `module`.
  void apply(mlir::ModuleOp module, llvm::ArrayRef<Layer> layers);

  /// Weights in fewer bits, with their scales if they are levels.
  struct Rounded {
    mlir::ElementsAttr weights, scales;
    double loss;
  };

private:
  const Rounded &round(const Layer &layer);

  bool roundsToBf16;
  /// By the weights, the precision, and how the layer reads them.
  std::map<std::tuple<const void *, Precision, int>, Rounded> cache;
};

} // namespace latebind::late

#endif // LATEBIND_DIALECT_LATE_TRANSFORMS_PRECISION_H
