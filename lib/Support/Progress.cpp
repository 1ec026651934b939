//===- Progress.cpp - Shows that slow work is going on --------------------===//

#include "latebind/Support/Progress.h"

#include "llvm/Support/raw_ostream.h"

using namespace latebind;

Progress::Progress(llvm::StringLiteral activity) {
  if (!llvm::errs().is_displayed())
    return;
  counter = std::async(std::launch::async, [activity, end = done.get_future()] {
    constexpr llvm::StringLiteral kClearLine = "\r\x1b[K";
    int seconds = 0;
    while (end.wait_for(std::chrono::seconds(1)) == std::future_status::timeout)
      llvm::errs() << kClearLine << activity << "... " << ++seconds << " s";
    if (seconds > 0)
      llvm::errs() << kClearLine;
  });
}

void Progress::stop() {
  if (!counter.valid())
    return;
  done.set_value();
  counter.get();
}
