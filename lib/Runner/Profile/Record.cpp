//===- Record.cpp - Makes a profile from a library's events ---------------===//

#include "../LoadedModel.h"
#include "Profile.h"
#include "Timing.h"
#include "latebind/Runner/Library.h"
#include "latebind/Runtime/Observer.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace latebind;
using namespace llvm;

static constexpr double kObservedSeconds = 0.4, kUnobservedSeconds = 0.1;
/// A median needs a few calls, unless those would take long.
static constexpr size_t kMinCalls = 5, kMaxCalls = 10'000;
static constexpr double kMaxSeconds = 2;
static constexpr size_t kMaxSpans = 100'000;

/// Returns the time that two readings of the clock find between them.
static double measureClock() {
  std::vector<double> samples(101);
  for (double &sample : samples) {
    Clock::time_point start = Clock::now();
    sample = getSeconds(Clock::now() - start);
  }
  return findMedian(samples);
}

namespace {

/// Follows the events that the reference of `kernel.probe` lists.
class Recorder {
public:
  /// Runs `call`, and adds it to the profile unless it fails.
  Error record(function_ref<Error()> call);
  Profile finish();

  static void observe(const char *text, int64_t first, int64_t second) {
    if (current)
      current->handle(text, first, second);
  }

private:
  enum class Kind { Begin, Work, End, Reserve, Hold, Release, Unknown };
  struct Event {
    Kind kind;
    /// That of a step, a block of the arena, or a temporary.
    size_t number;
  };
  struct Temporary {
    int64_t bytes;
    /// The step that first uses it, once that has ended.
    std::optional<size_t> maker;
  };

  Event parse(StringRef text);
  void handle(const char *text, int64_t first, int64_t second);
  void endStep(size_t step, Clock::time_point end);

  /// The library's observer serves every instance, on any thread.
  static inline thread_local Recorder *current = nullptr;

  Profile profile;
  double clockSeconds = measureClock();
  DenseMap<const char *, Event> events;
  DenseMap<size_t, int64_t> blocks;
  double calls = 0;
  /// For each step, the mean time of a run in each call that had any.
  std::vector<std::vector<double>> runTimes;

  // The current call.
  Clock::time_point callStart, stepStart;
  std::vector<Cost> costs;
  Cost work;
  DenseMap<size_t, Temporary> live;
  /// What the current step has released, which counts until it ends.
  SmallDenseSet<size_t> released;
  bool isInStep = false;
};

} // namespace

Recorder::Event Recorder::parse(StringRef text) {
  std::optional<json::Value> value = expectedToOptional(json::parse(text));
  const json::Object *object = value ? value->getAsObject() : nullptr;
  if (!object)
    return {Kind::Unknown, 0};
  Kind kind = StringSwitch<Kind>(object->getString("kind").value_or(""))
                  .Case("begin", Kind::Begin)
                  .Case("work", Kind::Work)
                  .Case("end", Kind::End)
                  .Case("reserve", Kind::Reserve)
                  .Case("hold", Kind::Hold)
                  .Case("release", Kind::Release)
                  .Default(Kind::Unknown);
  if (kind != Kind::End)
    return {kind, size_t(object->getInteger("number").value_or(0))};

  ProfileStep &step = profile.steps.emplace_back();
  json::Path::Root root;
  json::ObjectMapper mapper(*value, root);
  mapper.mapOptional("layers", step.layers);
  mapper.mapOptional("source", step.source);
  mapper.mapOptional("kernel", step.kernel);
  if (step.layers.empty())
    step.layers = {"(unnamed)"};
  costs.emplace_back();
  return {kind, profile.steps.size() - 1};
}

void Recorder::handle(const char *text, int64_t first, int64_t second) {
  auto [known, isNew] = events.try_emplace(text);
  if (isNew) {
    // This is no part of the step.
    Clock::time_point start = Clock::now();
    known->second = parse(text);
    stepStart += Clock::now() - start;
  }
  auto [kind, number] = known->second;
  switch (kind) {
  case Kind::Begin:
    isInStep = true;
    stepStart = Clock::now();
    return;
  case Kind::Work:
    work.bytes += double(first);
    work.operations += double(second);
    return;
  case Kind::End:
    return endStep(number, Clock::now());
  case Kind::Reserve:
    blocks[number] = std::max(blocks[number], first);
    return;
  case Kind::Hold:
    live[number] = {first, std::nullopt};
    return;
  case Kind::Release:
    if (isInStep)
      released.insert(number);
    else
      live.erase(number);
    return;
  case Kind::Unknown:
    return;
  }
}

void Recorder::endStep(size_t step, Clock::time_point end) {
  Cost cost = std::exchange(work, {});
  cost.runs = 1;
  cost.seconds = std::max(getSeconds(end - stepStart) - clockSeconds, 0.0);
  costs[step] += cost;

  int64_t liveBytes = 0;
  for (Temporary &temporary : make_second_range(live)) {
    temporary.maker = temporary.maker.value_or(step);
    liveBytes += temporary.bytes;
  }
  if (liveBytes > profile.peakBytes) {
    profile.peakBytes = liveBytes;
    profile.peakStep = step;
    for (ProfileStep &any : profile.steps)
      any.heldBytes = 0;
    for (Temporary &temporary : make_second_range(live))
      profile.steps[*temporary.maker].heldBytes += temporary.bytes;
  }
  if (profile.spans.size() < kMaxSpans)
    profile.spans.push_back(
        {step, getSeconds(stepStart - callStart), cost, liveBytes});

  for (size_t number : released)
    live.erase(number);
  released.clear();
  isInStep = false;
}

Error Recorder::record(function_ref<Error()> call) {
  SaveAndRestore observing(current, this);
  fill(costs, Cost());
  work = {};
  live.clear();
  released.clear();
  isInStep = false;
  profile.spans.clear();
  callStart = Clock::now();
  if (Error error = call())
    return error;
  runTimes.resize(costs.size());
  for (auto [step, cost, times] : zip_equal(profile.steps, costs, runTimes)) {
    step.cost += cost;
    if (cost.runs > 0)
      times.push_back(cost.seconds / cost.runs);
  }
  ++calls;
  return Error::success();
}

Profile Recorder::finish() {
  // A step that only some calls run counts in proportion.
  for (auto [step, times] : zip_equal(profile.steps, runTimes)) {
    Cost &cost = step.cost;
    cost.runs /= calls;
    cost.operations /= calls;
    cost.bytes /= calls;
    cost.seconds = cost.runs * findMedian(times);
  }
  for (int64_t bytes : make_second_range(blocks))
    profile.arenaBytes += bytes;
  return std::move(profile);
}

/// Repeats `call` for about `seconds`, and returns its median time. State that
/// each call adds to, such as a cache, may fill up, and is then reset.
static Expected<double> repeatFor(double seconds, LoadedModel &model,
                                  function_ref<Error()> call) {
  std::vector<double> times;
  bool isReset = false;
  for (double spent = 0;
       times.size() < kMaxCalls &&
       spent < (times.size() < kMinCalls ? kMaxSeconds : seconds);) {
    Clock::time_point start = Clock::now();
    Error error = call();
    if (!error) {
      spent += times.emplace_back(getSeconds(Clock::now() - start));
      isReset = false;
      continue;
    }
    if (std::exchange(isReset, true))
      return error;
    consumeError(std::move(error));
    if (Error error = model.resetState())
      return error;
  }
  return std::max(findMedian(times) - measureClock(), 0.0);
}

Expected<Profile> latebind::recordProfile(LoadedModel &model,
                                          function_ref<Error()> call) {
  auto *observe = reinterpret_cast<decltype(latebind_observe) *>(
      findSymbol(model.describe(), "latebind_observe"));
  if (!observe)
    return createStringError(
        "the library cannot be profiled; compile the model with --profile");

  Expected<double> seconds = repeatFor(kUnobservedSeconds, model, call);
  if (!seconds)
    return seconds.takeError();

  observe(Recorder::observe);
  scope_exit stop([&] { observe(nullptr); });
  Recorder recorder;
  if (Error error = repeatFor(kObservedSeconds, model, [&] {
                      return recorder.record(call);
                    }).takeError())
    return error;
  Profile profile = recorder.finish();
  profile.seconds = *seconds;
  return profile;
}
