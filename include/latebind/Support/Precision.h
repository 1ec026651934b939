//===- Precision.h - What a float model may be lowered to -------*- C++ -*-===//

#ifndef LATEBIND_SUPPORT_PRECISION_H
#define LATEBIND_SUPPORT_PRECISION_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/CommandLine.h"

namespace latebind {

enum class Precision : uint8_t { F32, F16, BF16, Int8, Int4 };

/// Returns the value of `--precision`.
constexpr llvm::StringRef getName(Precision precision) {
  constexpr llvm::StringLiteral kNames[] = {"f32", "f16", "bf16", "int8",
                                            "int4"};
  return kNames[static_cast<size_t>(precision)];
}

/// Returns the values of an option that takes a precision.
inline llvm::cl::ValuesClass listPrecisions() {
  auto describe = [](Precision precision, llvm::StringRef text) {
    return llvm::cl::OptionEnumValue{getName(precision), int(precision), text};
  };
  return llvm::cl::values(
      describe(Precision::F32, "as the model has them"),
      describe(Precision::F16, "IEEE's floats of 16 bits"),
      describe(Precision::BF16, "floats of 16 bits with the range of f32"),
      describe(Precision::Int8, "8 bits, with a scale for each output"),
      describe(Precision::Int4, "4 bits, with a scale for each 32 weights"));
}

} // namespace latebind

#endif // LATEBIND_SUPPORT_PRECISION_H
