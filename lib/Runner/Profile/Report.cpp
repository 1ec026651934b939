//===- Report.cpp - Prints a profile as a table of layers -----------------===//

#include "Profile.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace latebind;
using namespace llvm;

static constexpr size_t kReportWidth = 120;

namespace {
/// The steps that begin with one layer.
struct Row {
  SetVector<StringRef> layers;
  /// The line of the first layer, if its name alone does not tell the row.
  StringRef source;
  /// Its kernel stands for those of the row.
  const ProfileStep *slowest = nullptr;
  Cost cost;
  int64_t heldBytes = 0;
};
} // namespace

static std::vector<Row> groupByLayer(ArrayRef<ProfileStep> steps) {
  MapVector<std::pair<StringRef, StringRef>, Row> rows;
  StringMap<size_t> uses;
  for (const ProfileStep &step : steps) {
    if (step.cost.runs == 0)
      continue;
    Row &row = rows[{step.layers.front(), step.source}];
    uses[step.layers.front()] += row.layers.empty();
    row.layers.insert(step.layers.begin(), step.layers.end());
    if (!row.slowest || step.cost.seconds > row.slowest->cost.seconds)
      row.slowest = &step;
    row.cost += step.cost;
    row.heldBytes += step.heldBytes;
  }
  for (auto &[key, row] : rows)
    if (uses[key.first] > 1)
      row.source = key.second;
  auto values = make_second_range(rows);
  return {values.begin(), values.end()};
}

/// A name must not be able to steer a terminal.
static std::string makePrintable(StringRef text) {
  std::string printable;
  for (char character : text)
    printable += isASCII(character) && !isPrint(character) ? '?' : character;
  return printable;
}

static std::pair<StringRef, StringRef> splitFolder(StringRef path) {
  size_t length = path.rfind('/') + 1;
  return {path.take_front(length), path.drop_front(length)};
}

/// Returns the folder, such as "net/", that all the layers are in.
static StringRef findSharedFolder(ArrayRef<Row> rows) {
  if (rows.size() < 2)
    return "";
  StringRef folder = splitFolder(rows.front().layers.front()).first;
  for (const Row &row : rows)
    for (StringRef layer : row.layers)
      while (!layer.starts_with(folder))
        folder = splitFolder(folder.drop_back()).first;
  return folder;
}

/// Returns the words of a label such as "dense/{MatMul, Add} + relu (from
/// a.py:7)".
static SmallVector<std::string> spellLayers(const Row &row, StringRef shared) {
  MapVector<StringRef, SmallVector<StringRef>> folders;
  for (StringRef layer : row.layers) {
    auto [folder, name] = splitFolder(layer.drop_front(shared.size()));
    folders[folder].push_back(name);
  }
  SmallVector<std::string> words;
  for (const auto &[folder, names] : folders) {
    bool hasBraces = names.size() > 1 && !folder.empty();
    for (auto [index, name] : enumerate(names)) {
      std::string word = name.str();
      if (hasBraces)
        word += index + 1 < names.size() ? "," : "}";
      if (index == 0 || !hasBraces)
        word.insert(0, (words.empty() ? "" : "+ ") + folder.str() +
                           (hasBraces ? "{" : ""));
      words.push_back(makePrintable(word));
    }
  }
  if (!row.source.empty())
    words.push_back("(from " + makePrintable(row.source) + ")");
  return words;
}

/// Prints `words` after `columns`, on as many lines as they need.
static void printWrapped(StringRef columns, ArrayRef<std::string> words,
                         raw_ostream &os) {
  os << columns;
  size_t column = columns.size();
  for (auto [index, word] : enumerate(words)) {
    if (index > 0 && column + 1 + word.size() > kReportWidth) {
      column = columns.size() + 2;
      (os << '\n').indent(column);
    }
    os << ' ' << word;
    column += 1 + word.size();
  }
  os << '\n';
}

static std::string formatSeconds(double seconds) {
  if (seconds < 1e-3)
    return formatv("{0:f2} us", seconds * 1e6);
  return seconds < 1 ? formatv("{0:f2} ms", seconds * 1e3).str()
                     : formatv("{0:f2} s", seconds).str();
}

static std::string formatBytes(int64_t bytes) {
  if (bytes < 1024)
    return formatv("{0} B", bytes);
  auto count = double(bytes) / 1024;
  const char *prefix = "KMG";
  for (; count >= 1024 && prefix[1]; ++prefix)
    count /= 1024;
  return formatv("{0:f1} {1}iB", count, *prefix);
}

/// Returns two columns: billions a second, and their share of `peak`.
static std::string formatRate(double amount, double seconds, double peak) {
  if (amount == 0 || seconds == 0)
    return formatv("{0,8} {1,5}", "-", "");
  double rate = amount / seconds;
  return formatv("{0,8:f1} {1,5}", rate / 1e9,
                 peak == 0 ? "" : formatv("{0:P0}", rate / peak).str());
}

static void printTimes(MutableArrayRef<Row> rows, StringRef shared,
                       const Peaks &peaks, raw_ostream &os) {
  Cost total;
  size_t kernelWidth = StringRef("kernel").size();
  for (const Row &row : rows) {
    total += row.cost;
    kernelWidth = std::max(kernelWidth, row.slowest->kernel.size());
  }
  auto pad = [&](StringRef kernel) {
    return makePrintable(kernel) +
           std::string(kernelWidth - kernel.size() + 1, ' ');
  };
  auto formatColumns = [&](const Cost &cost, StringRef kernel) -> std::string {
    std::string runs;
    raw_string_ostream(runs)
        << format(cost.runs < 10 ? "%.2g" : "%.0f", cost.runs);
    return formatv(
        "{0,10} {1,6:P1} {2} {3} {4,6}  {5}", formatSeconds(cost.seconds),
        total.seconds == 0 ? 0 : cost.seconds / total.seconds,
        formatRate(cost.operations, cost.seconds, peaks.operations),
        formatRate(cost.bytes, cost.seconds, peaks.bytes), runs, pad(kernel));
  };

  os << "      time  share  GFLOP/s  peak     GB/s  peak   runs  "
     << pad("kernel") << " layers";
  if (!shared.empty())
    os << " in " << makePrintable(shared);
  os << '\n';
  sort(rows, [](const Row &left, const Row &right) {
    return left.cost.seconds > right.cost.seconds;
  });
  for (const Row &row : rows)
    printWrapped(formatColumns(row.cost, row.slowest->kernel),
                 spellLayers(row, shared), os);
  printWrapped(formatColumns(total, ""), {"total"}, os);
}

static void printMemory(const Profile &profile, MutableArrayRef<Row> rows,
                        StringRef shared, raw_ostream &os) {
  if (profile.peakBytes == 0) {
    os << "The layers need no temporaries.\n";
    return;
  }
  StringRef running = profile.steps[profile.peakStep].layers.front();
  running.consume_front(shared);
  os << formatv("The arena has {0}. Temporaries need at most {1} of it at "
                "once, while {2} runs.\nThese layers made them:\n",
                formatBytes(profile.arenaBytes), formatBytes(profile.peakBytes),
                makePrintable(running));
  sort(rows, [](const Row &left, const Row &right) {
    return left.heldBytes > right.heldBytes;
  });
  for (const Row &row : rows)
    if (row.heldBytes > 0)
      printWrapped(formatv("{0,10} ", formatBytes(row.heldBytes)).str(),
                   spellLayers(row, shared), os);
}

void latebind::printReport(const Profile &profile, const Peaks &peaks,
                           raw_ostream &os) {
  os << makePrintable(profile.call) << '\n';
  os << formatv("A call takes {0} on {1} thread{2}. This machine's peaks are "
                "{3:f1} GFLOP/s, and {4:f1} GB/s from memory.\n\n",
                formatSeconds(profile.seconds), peaks.threads,
                peaks.threads == 1 ? "" : "s", peaks.operations / 1e9,
                peaks.bytes / 1e9);
  std::vector<Row> rows = groupByLayer(profile.steps);
  StringRef shared = findSharedFolder(rows);
  printTimes(rows, shared, peaks, os);
  os << '\n';
  printMemory(profile, rows, shared, os);
}
