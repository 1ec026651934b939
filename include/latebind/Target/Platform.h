//===- Platform.h - The table of targets ------------------------*- C++ -*-===//

#ifndef LATEBIND_TARGET_PLATFORM_H
#define LATEBIND_TARGET_PLATFORM_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/TargetParser/Triple.h"

namespace latebind {

/// One of the values of --target.
struct Platform {
  /// Returns the row for `triple`, whose vendor does not matter.
  static llvm::Expected<const Platform &> find(const llvm::Triple &triple);

  llvm::StringLiteral name;
  /// Which build of the runtime it takes. lib/Runtime lists them.
  llvm::StringLiteral runtime;
  /// The oldest CPU, by LLVM's name.
  llvm::StringLiteral baselineCpu;
  /// The extension of a linked library, or nothing if there is no such thing.
  llvm::StringLiteral extension;
  /// The program that links one, and the Debian package that has it.
  llvm::StringLiteral linker, linkerPackage;
  /// The most data that a library's code can reach.
  uint64_t maxDataMiB;
};

} // namespace latebind

#endif // LATEBIND_TARGET_PLATFORM_H
