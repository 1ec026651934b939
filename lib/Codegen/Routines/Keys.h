//===- Keys.h - Integers that order as numbers do ---------------*- C++ -*-===//
//
// A number's key is a signed integer of its width. Keys order as their numbers
// do, the two zeros have one key, and every NaN has the greatest.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_LIB_CODEGEN_ROUTINES_KEYS_H
#define LATEBIND_LIB_CODEGEN_ROUTINES_KEYS_H

#include "RoutineBuilder.h"

namespace latebind {

/// These take scalars or vectors.
mlir::Type getKeyType(mlir::Type numbers);
mlir::Value toKey(RoutineBuilder &b, mlir::Value number);
mlir::Value fromKey(RoutineBuilder &b, mlir::Value key, mlir::Type numbers);

/// Keys, and the position in a row that each came from. Both arrays have a
/// second half at `half`, and each half has room for `kSlack` more elements.
struct KeyList {
  static constexpr int64_t kSlack = 64;

  Address keys, positions;
  Index half;
};

/// Puts the first `count` positions in order of falling keys, keeping equals in
/// their order, and returns where they now are. `count` is from 1 to `most`.
Address sortKeys(RoutineBuilder &b, const KeyList &list, Index count,
                 Index most, int64_t lanes);

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_ROUTINES_KEYS_H
