//===- Progress.h - Shows that slow work is going on ------------*- C++ -*-===//

#ifndef LATEBIND_SUPPORT_PROGRESS_H
#define LATEBIND_SUPPORT_PROGRESS_H

#include "llvm/ADT/StringRef.h"

#include <future>

namespace latebind {

/// While it lives, this counts seconds on standard error, if that is a terminal
/// and the work is not soon done.
class Progress {
public:
  explicit Progress(llvm::StringLiteral activity);
  Progress(const Progress &) = delete;
  ~Progress() { stop(); }

  /// Clears the line, which must be done before anything else is printed.
  void stop();

private:
  std::promise<void> done;
  std::future<void> counter;
};

} // namespace latebind

#endif // LATEBIND_SUPPORT_PROGRESS_H
