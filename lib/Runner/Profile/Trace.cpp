//===- Trace.cpp - Writes one call of a profile for Perfetto --------------===//

#include "Profile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace latebind;
using namespace llvm;

static constexpr double kMicroseconds = 1e6;

static json::Object makeEvent(StringRef phase, const std::string &name,
                              double start, json::Object arguments) {
  return json::Object{{"ph", phase},
                      {"name", name},
                      {"pid", 1},
                      {"tid", 1},
                      {"ts", start * kMicroseconds},
                      {"args", std::move(arguments)}};
}

static void writeEvents(const Profile &profile, json::OStream &json) {
  std::string call =
      json::isUTF8(profile.call) ? profile.call : json::fixUTF8(profile.call);
  json.value(makeEvent("M", "thread_name", 0, json::Object{{"name", call}}));
  for (const ProfileSpan &span : profile.spans) {
    const ProfileStep &step = profile.steps[span.step];
    json::Object event =
        makeEvent("X", join(step.layers, " + "), span.start,
                  json::Object{{"source", step.source},
                               {"operations", span.cost.operations},
                               {"bytes", span.cost.bytes}});
    event["cat"] = step.kernel;
    event["dur"] = span.cost.seconds * kMicroseconds;
    json.value(std::move(event));
    json.value(makeEvent("C", "temporaries", span.start,
                         json::Object{{"bytes", span.liveBytes}}));
  }
}

void latebind::writeTrace(const Profile &profile, raw_ostream &os) {
  json::OStream json(os);
  json.object([&] {
    json.attributeArray("traceEvents", [&] { writeEvents(profile, json); });
  });
  os << '\n';
}
