//===- Tape.h - Keeps a value of each turn of a loop ------------*- C++ -*-===//

#ifndef LATEBIND_LIB_DIALECT_LATE_AUTODIFF_TAPE_H
#define LATEBIND_LIB_DIALECT_LATE_AUTODIFF_TAPE_H

#include "latebind/Dialect/Late/Builder/Size.h"
#include "latebind/Dialect/Late/Builder/UnevenList.h"

namespace latebind::autodiff {

/// A list that a loop carries, and writes one item to in each turn.
class Tape {
public:
  /// `shape` is that of every item, if they have one. `turns` is their number,
  /// if it is known ahead.
  Tape(graph::GraphBuilder &builder, mlir::TensorType itemType,
       const std::optional<graph::SizeList> &shape,
       std::optional<graph::Tensor> turns);

  /// What the loop starts from, and the types that it carries those as.
  graph::Tensors inits;
  mlir::SmallVector<mlir::Type> types;

  /// Each takes the parts as they are in or after the loop. A turn is an i32.
  graph::Tensors write(mlir::ArrayRef<graph::Tensor> parts, graph::Tensor turn,
                       graph::Tensor item) const;
  graph::Tensor read(mlir::ArrayRef<graph::Tensor> parts,
                     graph::Tensor turn) const;

private:
  graph::UnevenList getUneven(mlir::ArrayRef<graph::Tensor> parts) const;

  bool grows;
  std::optional<graph::UnevenList> uneven;
};

} // namespace latebind::autodiff

#endif // LATEBIND_LIB_DIALECT_LATE_AUTODIFF_TAPE_H
