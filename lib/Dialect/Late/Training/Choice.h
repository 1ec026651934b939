//===- Choice.h - The value of --loss or --optimizer ------------*- C++ -*-===//

#ifndef LATEBIND_LIB_DIALECT_LATE_TRAINING_CHOICE_H
#define LATEBIND_LIB_DIALECT_LATE_TRAINING_CHOICE_H

#include "mlir/IR/Diagnostics.h"

#include <map>

namespace latebind::training {

/// Numbers by their keys. A flag is 0 or 1.
using Settings = std::map<llvm::StringRef, double>;

/// The default of a setting that has none.
constexpr double kUnset = -1;

/// Reads the value of one setting, which an error calls `name`.
mlir::FailureOr<double> parseSetting(mlir::MLIRContext *context,
                                     const llvm::Twine &name,
                                     llvm::StringRef text);

/// Reads `text`, which is NAME[,KEY=VALUE...], and returns the position of the
/// name among `names`. A later value of a key replaces an earlier one.
/// `getDefaults` gives the settings that a position has.
mlir::FailureOr<std::pair<size_t, Settings>>
parseChoice(mlir::MLIRContext *context, llvm::StringRef flag,
            llvm::StringRef text, llvm::ArrayRef<llvm::StringRef> names,
            llvm::function_ref<Settings(size_t)> getDefaults);

} // namespace latebind::training

#endif // LATEBIND_LIB_DIALECT_LATE_TRAINING_CHOICE_H
