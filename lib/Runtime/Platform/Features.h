//===- Features.h - Describes a row of CpuFeatures.def ------------*- C -*-===//

#ifndef LATEBIND_LIB_RUNTIME_FEATURES_H
#define LATEBIND_LIB_RUNTIME_FEATURES_H

#include "Libc.h"
#include "Platform.h"

/// How a feature appears in a variant's list, and what is said if it is
/// missing.
#define DESCRIBE(Name)                                                         \
  "," Name ",", "this CPU lacks " Name                                         \
                ", which the model needs; compile it with an older --cpu"

#endif // LATEBIND_LIB_RUNTIME_FEATURES_H
