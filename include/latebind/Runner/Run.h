//===- Run.h - Runs a compiled model on .npy files --------------*- C++ -*-===//

#ifndef LATEBIND_RUNNER_RUN_H
#define LATEBIND_RUNNER_RUN_H

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace latebind {

struct RunOptions {
  std::string library;
  /// May be empty if the model has one entry.
  std::string entry;
  /// Each is "NAME=FILE", or "FILE" if the entry has just one.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  int threads = 1;
  bool benchmark = false;
  bool profile = false;
  /// Where to write a trace of one call. This implies `profile`.
  std::string trace;
};

/// Calls an entry and writes its outputs. Prints them to `os` if the options
/// ask for no file, benchmark or profile.
llvm::Error run(const RunOptions &options, llvm::raw_ostream &os);

} // namespace latebind

#endif // LATEBIND_RUNNER_RUN_H
