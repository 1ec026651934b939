//===- WebAssembly.h - The steps of an export to WebAssembly ----*- C++ -*-===//

#ifndef LATEBIND_LIB_EXPORT_WEBASSEMBLY_H
#define LATEBIND_LIB_EXPORT_WEBASSEMBLY_H

#include "latebind/Export/Export.h"

namespace latebind {

class OutputFiles;

/// Has neighbouring loads and stores share one pointer, which a loop advances.
void shareAddresses(llvm::Module &module);

/// Adds `files.library` to `outputs`, linked from the file `object` and the
/// parts of WASI's C library that it uses.
llvm::Error linkWebAssembly(llvm::StringRef object, const CpuTarget &target,
                            const LibraryFiles &files, OutputFiles &outputs);

/// Writes the ES module that loads and calls `files.library`.
llvm::Error writeEsModule(const ModelInterface &interface,
                          const LibraryFiles &files, llvm::raw_ostream &os);

} // namespace latebind

#endif // LATEBIND_LIB_EXPORT_WEBASSEMBLY_H
