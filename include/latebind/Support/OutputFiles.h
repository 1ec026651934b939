//===- OutputFiles.h - Writes several files, or none ------------*- C++ -*-===//

#ifndef LATEBIND_SUPPORT_OUTPUTFILES_H
#define LATEBIND_SUPPORT_OUTPUTFILES_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace latebind {

/// Collects new files beside their destinations, which stay as they were until
/// `commit` replaces them all. Missing directories are created.
class OutputFiles {
public:
  using Writer = llvm::function_ref<llvm::Error(llvm::raw_pwrite_stream &)>;

  OutputFiles() = default;
  OutputFiles(const OutputFiles &) = delete;
  OutputFiles &operator=(const OutputFiles &) = delete;
  ~OutputFiles();

  /// Returns the absolute path of an empty file that will become `path`.
  llvm::Expected<std::string> add(llvm::StringRef path);

  /// Adds `path`, with the contents that `writer` gives it.
  llvm::Error write(llvm::StringRef path, Writer writer);

  /// Writes a file that is only a step towards `path`, and returns its path.
  llvm::Expected<std::string> writeScratch(llvm::StringRef path, Writer writer,
                                           llvm::StringRef extension = ".tmp");

  llvm::Error commit();

private:
  llvm::Expected<std::string>
  createTemporary(llvm::StringRef path, llvm::StringRef extension = ".tmp");

  struct Replacement {
    std::string temporary;
    std::string destination;
  };
  std::vector<Replacement> replacements;
  std::vector<std::string> temporaries;
};

} // namespace latebind

#endif // LATEBIND_SUPPORT_OUTPUTFILES_H
