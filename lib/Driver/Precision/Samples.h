//===- Samples.h - The inputs that a model is tried on ----------*- C++ -*-===//

#ifndef LATEBIND_LIB_DRIVER_PRECISION_SAMPLES_H
#define LATEBIND_LIB_DRIVER_PRECISION_SAMPLES_H

#include "Trial.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace latebind {

/// Returns the calls that `arrays` hold for `entry`, or none if they lack one
/// of its inputs. They are named as the inputs are, or as `ENTRY.INPUT`, and a
/// lone one is for any lone input. A long batch becomes several calls.
llvm::Expected<std::vector<Arrays>> splitIntoCalls(const EntryInfo &entry,
                                                   const StoredTensors &arrays);

/// Makes up inputs for an entry.
class InputGenerator {
public:
  /// `function` shows which inputs are looked up in a table.
  InputGenerator(const EntryInfo &entry, mlir::func::FuncOp function);

  /// Returns the first inputs that are `accepted`, of several sizes.
  std::optional<Arrays>
  search(llvm::function_ref<bool(const Arrays &)> accepted) const;

private:
  Arrays generate(int64_t batch, int64_t size, int64_t otherInteger) const;

  const EntryInfo &entry;
  /// For each input, the rows of the table that it indexes, or 0.
  std::vector<int64_t> tableRows;
};

} // namespace latebind

#endif // LATEBIND_LIB_DRIVER_PRECISION_SAMPLES_H
