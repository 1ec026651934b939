//===- Stubs.h - Stands in for a target's C library -------------*- C++ -*-===//
//
// A linker needs only the names in a shared library, and not its code. Linking
// against stubs takes no SDK, and lets a library need nothing that is newer
// than they are, whatever the machine that links it has.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_LIB_EXPORT_STUBS_H
#define LATEBIND_LIB_EXPORT_STUBS_H

#include "llvm/TargetParser/Triple.h"

#include <string>
#include <vector>

namespace latebind {

/// Returns the contents of the files to link against for Linux, Android or
/// macOS. Those for glibc have what its version 2.17 had.
std::vector<std::string> makeStubs(const llvm::Triple &triple);

} // namespace latebind

#endif // LATEBIND_LIB_EXPORT_STUBS_H
