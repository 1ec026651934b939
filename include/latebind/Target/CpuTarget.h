//===- CpuTarget.h - The CPU that code is generated for ---------*- C++ -*-===//

#ifndef LATEBIND_TARGET_CPUTARGET_H
#define LATEBIND_TARGET_CPUTARGET_H

#include "latebind/Target/Platform.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/TargetParser/Triple.h"

#include <cstdint>
#include <string>
#include <vector>

namespace latebind {

enum class CpuFeature : uint8_t {
#define LATEBIND_X86_FEATURE(Id, ...) Id,
#define LATEBIND_ARM_FEATURE(Id, ...) Id,
#define LATEBIND_FIXED_FEATURE(Id, ...) Id,
#include "latebind/Target/CpuFeatures.def"
};

/// What code generation knows of a CPU. Generated code uses the instructions
/// of `baselineCpu` and `features` alone, so that testing `features` at run
/// time is a complete check.
struct CpuTarget {
  /// Describes `cpu`, by LLVM's name for it. An empty triple is the host's. An
  /// empty CPU is the host's, or the baseline of another architecture.
  static llvm::Expected<CpuTarget> get(llvm::StringRef triple,
                                       llvm::StringRef cpu);

  bool has(CpuFeature feature) const;

  /// Returns `features` in LLVM's form, such as "+avx,+avx2".
  std::string getFeatureString() const;

  /// Whether one instruction does each of these.
  bool hasFma() const;
  bool roundsToIntegers() const;
  bool convertsFloat16() const;

  const Platform *platform = nullptr;
  llvm::Triple triple;
  /// The CPU as it was given to `get`.
  std::string requestedCpu;
  /// The architecture's oldest CPU: LLVM's `target-cpu`.
  std::string baselineCpu;
  /// The CPU to schedule for: LLVM's `tune-cpu`.
  std::string tuneCpu;
  /// LLVM's names for the rows of CpuFeatures.def that the CPU has.
  std::vector<std::string> features;

  int64_t vectorBytes = 16;
  int64_t vectorRegisters = 16;
  /// The data caches of one core.
  int64_t l1Bytes = 32 << 10;
  int64_t l2Bytes = 256 << 10;
};

} // namespace latebind

#endif // LATEBIND_TARGET_CPUTARGET_H
