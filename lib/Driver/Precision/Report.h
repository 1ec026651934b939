//===- Report.h - What lowering the precision has cost ----------*- C++ -*-===//

#ifndef LATEBIND_LIB_DRIVER_PRECISION_REPORT_H
#define LATEBIND_LIB_DRIVER_PRECISION_REPORT_H

#include "Trial.h"

#include "latebind/Dialect/Late/Transforms/Precision.h"

namespace latebind {

/// How close one output stays to that of the float model, over several calls.
class Agreement {
public:
  Agreement(std::string name, bool hasRealInputs)
      : name(std::move(name)), hasRealInputs(hasRealInputs) {}

  void add(const StoredTensor &exact, const StoredTensor &narrow);
  /// Whether the output is no longer of any use, by the standard of
  /// `precision`.
  bool hasCollapsed(Precision precision) const;
  void print(llvm::raw_ostream &os) const;

private:
  double getCosine() const;

  std::string name;
  bool hasRealInputs;
  /// The sums of the products of the two, and of the squares of each.
  double both = 0, exactEnergy = 0, narrowEnergy = 0;
  double largestDifference = 0;
  /// The elements of floats, and those that only the narrow model lost to a NaN
  /// or an infinity.
  int64_t floats = 0, lost = 0;
  /// The rows whose greatest elements are compared, or else the integers.
  int64_t choices = 0, equalChoices = 0;
};

/// Returns the bytes of the constants in `module`.
uint64_t countWeightBytes(mlir::ModuleOp module);

void printSize(llvm::raw_ostream &os, llvm::ArrayRef<late::Layer> layers,
               Precision precision, uint64_t bytesBefore, uint64_t bytesAfter);

/// Returns the few lowered layers that lose most, the worst first.
llvm::SmallVector<const late::Layer *>
findLossiest(llvm::ArrayRef<late::Layer> layers);

/// Prints a line of layers with their losses, unless there are none.
void printLayers(llvm::raw_ostream &os, llvm::StringRef title,
                 llvm::ArrayRef<const late::Layer *> layers);

} // namespace latebind

#endif // LATEBIND_LIB_DRIVER_PRECISION_REPORT_H
