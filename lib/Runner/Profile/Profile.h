//===- Profile.h - Where the time and memory of a call go -------*- C++ -*-===//

#ifndef LATEBIND_LIB_RUNNER_PROFILE_PROFILE_H
#define LATEBIND_LIB_RUNNER_PROFILE_PROFILE_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace latebind {

class LoadedModel;

struct Cost {
  Cost &operator+=(const Cost &other) {
    runs += other.runs;
    seconds += other.seconds;
    operations += other.operations;
    bytes += other.bytes;
    return *this;
  }

  double runs = 0, seconds = 0, operations = 0, bytes = 0;
};

/// A kernel, or a loop that belongs to one layer.
struct ProfileStep {
  /// Those that are fused in it. The first is the one that the others follow.
  std::vector<std::string> layers;
  /// The "file:line" of the first, or "".
  std::string source;
  std::string kernel;
  /// What it adds to a typical call.
  Cost cost;
  /// The temporaries that it has made, and that are needed at the peak.
  int64_t heldBytes = 0;
};

/// One run of a step.
struct ProfileSpan {
  size_t step;
  /// In seconds, from the start of the call.
  double start;
  Cost cost;
  /// All the temporaries that are needed meanwhile.
  int64_t liveBytes;
};

struct Profile {
  /// The entry with the types of its inputs.
  std::string call;
  /// The median time of a call that nothing observes.
  double seconds = 0;
  /// In the order that they first ran.
  std::vector<ProfileStep> steps;
  /// The last call, or as much of it as a trace can hold.
  std::vector<ProfileSpan> spans;
  int64_t arenaBytes = 0;
  /// The most that temporaries need at once, and the step that then runs.
  int64_t peakBytes = 0;
  size_t peakStep = 0;
};

/// Repeats `call`, which calls an entry of `model`, for about half a second.
llvm::Expected<Profile> recordProfile(LoadedModel &model,
                                      llvm::function_ref<llvm::Error()> call);

/// The most that this machine does in a second.
struct Peaks {
  int threads;
  /// Multiplications and additions of f32, in registers.
  double operations;
  /// Read from memory that no cache holds, or 0 if there is not enough.
  double bytes;
};

Peaks measurePeaks(int threads);

void printReport(const Profile &profile, const Peaks &peaks,
                 llvm::raw_ostream &os);

/// Writes the Trace Event Format, which Perfetto opens.
void writeTrace(const Profile &profile, llvm::raw_ostream &os);

} // namespace latebind

#endif // LATEBIND_LIB_RUNNER_PROFILE_PROFILE_H
