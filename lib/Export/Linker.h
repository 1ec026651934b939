//===- Linker.h - Runs the linker of a target -------------------*- C++ -*-===//

#ifndef LATEBIND_LIB_EXPORT_LINKER_H
#define LATEBIND_LIB_EXPORT_LINKER_H

#include "latebind/Export/Export.h"

namespace latebind {

class OutputFiles;

/// A program and its arguments.
using Command = std::vector<std::string>;

/// Returns the path of one of LLVM's tools, such as "ld.lld", from the LLVM
/// that is in use. A wheel has both. Otherwise returns `name`.
std::string findOwnTool(llvm::StringRef name);

/// Adds `files.library` to `outputs`, as `command` writes it when it is given
/// `-o` and a path. `package` is the Debian package that has the program, or is
/// empty if $CC names it.
llvm::Error runLinker(Command command, llvm::StringRef package,
                      const LibraryFiles &files, OutputFiles &outputs);

} // namespace latebind

#endif // LATEBIND_LIB_EXPORT_LINKER_H
