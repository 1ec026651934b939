//===- Passes.h - What --train adds -----------------------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_TRAINING_PASSES_H
#define LATEBIND_DIALECT_LATE_TRAINING_PASSES_H

#include "mlir/Pass/Pass.h"

namespace latebind::late {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "latebind/Dialect/Late/Training/Passes.h.inc"

} // namespace latebind::late

#endif // LATEBIND_DIALECT_LATE_TRAINING_PASSES_H
