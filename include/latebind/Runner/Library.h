//===- Library.h - Opens a compiled model's shared library ------*- C++ -*-===//

#ifndef LATEBIND_RUNNER_LIBRARY_H
#define LATEBIND_RUNNER_LIBRARY_H

#include "latebind/Runtime/Abi.h"

#include "llvm/Support/Error.h"

namespace latebind {

/// Returns the description of the model that is now in the file `path`. The
/// library stays loaded for as long as the result lives.
llvm::Expected<std::shared_ptr<const latebind_model>>
openLibrary(llvm::StringRef path);

/// Returns the address of `name` in the library that `openLibrary` took `model`
/// from, or null.
void *findSymbol(const latebind_model &model, const char *name);

} // namespace latebind

#endif // LATEBIND_RUNNER_LIBRARY_H
