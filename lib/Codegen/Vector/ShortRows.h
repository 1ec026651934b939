//===- ShortRows.h - Vectors that span several rows -------------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_VECTOR_SHORTROWS_H
#define LATEBIND_LIB_CODEGEN_VECTOR_SHORTROWS_H

#include "IterationSpace.h"

namespace latebind {

/// Computes an elementwise op for a group of rows that would each leave a
/// vector partly empty, such as the three colors of some pixels. The lanes run
/// on from one row to the next, and an operand with any other layout is
/// shuffled to fit.
///
/// A body that reads its indices is instead evaluated one column at a time,
/// with a lane for each row. What its columns have in common is then computed
/// once.
class ShortRows {
public:
  /// `across` is to run along a row, and `down` from row to row. Returns
  /// nothing if the rows are not short, or an operand's layout does not suit.
  static std::optional<ShortRows> match(const IterationSpace &space,
                                        mlir::Block &body, const Loop &down,
                                        const Loop &across, int64_t lanes);

  int64_t getGroupSize() const { return rows; }
  /// Returns whether the strides that only a call knows are as `emitGroup`
  /// needs.
  mlir::Value buildCondition() const;
  void emitGroup(const Point &start) const;

private:
  enum class Layout : uint8_t {
    /// One element serves the whole group.
    Uniform,
    /// The rows follow one another.
    Dense,
    /// One row serves them all.
    OneRow,
    /// One element serves each row.
    OneColumn,
    /// Each column is contiguous.
    Planar
  };

  ShortRows(const IterationSpace &space, mlir::Block &body, const Loop &down,
            const Loop &across)
      : space(space), body(body), down(down), across(across) {}

  std::optional<Layout> findLayout(unsigned operand) const;
  std::optional<int64_t> getStep(Layout layout) const;
  mlir::Value load(unsigned operand, const Point &start, int64_t first) const;
  KernelBuilder::Values evaluateRows(const Point &start) const;
  KernelBuilder::Values evaluateColumns(const Point &start) const;
  mlir::Value interleave(mlir::ValueRange planes, int64_t first) const;

  const IterationSpace &space;
  mlir::Block &body;
  Loop down, across;
  int64_t rows = 0, columns = 0, lanes = 0;
  bool goesByColumns = false;
  llvm::SmallVector<Layout> layouts;
};

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_VECTOR_SHORTROWS_H
