//===- MergeObjects.h - Makes one object file of several --------*- C++ -*-===//

#ifndef LATEBIND_LIB_EXPORT_MERGEOBJECTS_H
#define LATEBIND_LIB_EXPORT_MERGEOBJECTS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Alignment.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

#include <optional>
#include <string>
#include <vector>

namespace latebind {

using Objects = std::vector<std::unique_ptr<llvm::MemoryBuffer>>;

/// A section of constants that the objects only refer to.
struct DataSection {
  struct Constant {
    std::string name;
    llvm::ArrayRef<char> bytes;
    llvm::Align alignment;
  };

  llvm::StringRef name;
  /// ELF's flags.
  uint64_t flags;
  std::vector<Constant> constants = {};
};

/// How a symbol appears outside its library.
struct PublicSymbol {
  std::string name;
  bool isWeak = false;
};

/// Returns nothing for a symbol that is to be private.
using FindPublicSymbol =
    llvm::function_ref<std::optional<PublicSymbol>(llvm::StringRef)>;

/// Writes one relocatable ELF file that holds `objects` and `data`. Hidden
/// symbols become local, and so do those that `findPublic` does not know.
void mergeObjects(const Objects &objects, llvm::ArrayRef<DataSection> data,
                  FindPublicSymbol findPublic, llvm::raw_pwrite_stream &os);

} // namespace latebind

#endif // LATEBIND_LIB_EXPORT_MERGEOBJECTS_H
