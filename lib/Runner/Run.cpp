//===- Run.cpp - Runs a compiled model on .npy files ----------------------===//

#include "latebind/Runner/Run.h"

#include "Array.h"
#include "LoadedModel.h"
#include "Profile/Profile.h"
#include "latebind/Support/OutputFiles.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include <chrono>

using namespace latebind;
using namespace llvm;

template <typename Info>
static std::string listNames(ArrayRef<Info> infos) {
  auto quote = [](const Info &info) {
    return "'" + std::string(info.name) + "'";
  };
  return infos.empty() ? "none" : join(map_range(infos, quote), ", ");
}

static Expected<const latebind_entry_info &>
findEntry(const latebind_model &model, StringRef name) {
  ArrayRef entries(model.entries, model.entry_count);
  for (const latebind_entry_info &entry : entries)
    if (name == entry.name || (name.empty() && entries.size() == 1))
      return entry;
  if (name.empty())
    return createStringError("choose an entry with --function: the model has " +
                             listNames(entries));
  return createStringError("the model has no entry '" + name + "'; it has " +
                           listNames(entries));
}

/// Returns the file that `arguments` give for each tensor, or "". `role` is
/// "input" or "output".
static Expected<std::vector<StringRef>>
assignFiles(ArrayRef<std::string> arguments,
            ArrayRef<latebind_tensor_info> infos, StringRef role) {
  std::vector<StringRef> files(infos.size());
  for (StringRef argument : arguments) {
    // Names and paths may both contain '=', so take the longest name that fits.
    std::optional<size_t> match;
    StringRef file = argument;
    for (auto [index, info] : enumerate(infos)) {
      StringRef rest = argument;
      if (rest.consume_front(info.name) && rest.consume_front("=") &&
          rest.size() < file.size()) {
        match = index;
        file = rest;
      }
    }

    if (!match && argument.contains('=') && !sys::fs::exists(argument))
      return createStringError("the entry has no " + role + " '" +
                               argument.split('=').first + "'; it has " +
                               listNames(infos));
    if (file.empty() || (!match && infos.size() != 1))
      return createStringError("write --" + role + " NAME=FILE, not '" +
                               argument + "'; the entry has " +
                               listNames(infos));
    size_t index = match.value_or(0);
    if (!files[index].empty())
      return createStringError(role + " '" + infos[index].name +
                               "' is given twice");
    files[index] = file;
  }
  return files;
}

/// Times batches of calls for half a second.
static Error benchmark(StringRef entry, function_ref<Error()> call,
                       raw_ostream &os) {
  using namespace std::chrono;
  std::vector<double> samples;
  int64_t batch = 1, total = 0;
  auto end = steady_clock::now() + 500ms;
  while (samples.size() < 3 || steady_clock::now() < end) {
    auto start = steady_clock::now();
    for (int64_t i = 0; i < batch; ++i)
      if (Error error = call())
        return error;
    duration<double, std::micro> elapsed = steady_clock::now() - start;
    // A short batch would mostly time the clock.
    if (elapsed < 100us) {
      batch *= 2;
      continue;
    }
    samples.push_back(elapsed.count() / batch);
    total += batch;
  }
  sort(samples);
  os << formatv("{0}: median {1:f3} us, fastest {2:f3} us, over {3} calls\n",
                entry, samples[samples.size() / 2], samples[0], total);
  return Error::success();
}

namespace {
/// One entry with its tensors.
class Call {
public:
  Call(LoadedModel &model, const latebind_entry_info &entry)
      : model(model), entry(entry), inputInfos(entry.inputs, entry.input_count),
        outputInfos(entry.outputs, entry.output_count),
        outputs(entry.output_count) {}

  Error run(const RunOptions &options, raw_ostream &os);

private:
  Error readInputs(ArrayRef<std::string> arguments);
  Error allocateOutputs();
  Error writeOutputs(ArrayRef<StringRef> paths, OutputFiles &files);
  Error profile(const RunOptions &options, OutputFiles &files, raw_ostream &os);
  Error invoke() {
    return model.invoke(entry.name, inputs.data(), outputs.data());
  }

  LoadedModel &model;
  const latebind_entry_info &entry;
  ArrayRef<latebind_tensor_info> inputInfos, outputInfos;
  std::vector<latebind_tensor> inputs, outputs;
  /// The owners of their data.
  std::vector<Array> arrays;
};
} // namespace

Error Call::readInputs(ArrayRef<std::string> arguments) {
  auto paths = assignFiles(arguments, inputInfos, "input");
  if (!paths)
    return paths.takeError();
  for (auto [info, path] : zip(inputInfos, *paths)) {
    if (path.empty())
      return createStringError("input '%s' is missing; add --input %s=FILE.npy",
                               info.name, info.name);
    if (Error error = readNpy(path).moveInto(arrays.emplace_back()))
      return error;
    inputs.push_back(arrays.back().tensor);
  }
  return Error::success();
}

Error Call::allocateOutputs() {
  if (Error error =
          model.inferShapes(entry.name, inputs.data(), outputs.data()))
    return error;
  for (auto [info, output] : zip(outputInfos, outputs)) {
    if (info.is_lent)
      continue;
    if (Error error = Array::allocate(output).moveInto(arrays.emplace_back()))
      return error;
    output = arrays.back().tensor;
  }
  return Error::success();
}

Error Call::writeOutputs(ArrayRef<StringRef> paths, OutputFiles &files) {
  for (auto [index, path] : enumerate(paths)) {
    auto write = [&output = outputs[index]](raw_ostream &os) {
      writeNpy(output, os);
      return Error::success();
    };
    if (!path.empty())
      if (Error error = files.write(path, write))
        return error;
  }
  return Error::success();
}

Error Call::profile(const RunOptions &options, OutputFiles &files,
                    raw_ostream &os) {
  Expected<Profile> profile = recordProfile(model, [&] { return invoke(); });
  if (!profile)
    return profile.takeError();
  SmallVector<std::string> types;
  for (auto [info, input] : zip(inputInfos, inputs))
    types.push_back(formatType(info.name, input));
  profile->call = entry.name + ("(" + join(types, ", ") + ")");

  auto write = [&](raw_ostream &trace) {
    writeTrace(*profile, trace);
    return Error::success();
  };
  if (!options.trace.empty())
    if (Error error = files.write(options.trace, write))
      return error;
  printReport(*profile, measurePeaks(options.threads), os);
  return Error::success();
}

Error Call::run(const RunOptions &options, raw_ostream &os) {
  auto paths = assignFiles(options.outputs, outputInfos, "output");
  if (!paths)
    return paths.takeError();
  if (Error error = readInputs(options.inputs))
    return error;
  if (Error error = allocateOutputs())
    return error;
  if (Error error = invoke())
    return error;
  OutputFiles files;
  if (Error error = writeOutputs(*paths, files))
    return error;
  bool profiles = options.profile || !options.trace.empty();
  if (profiles)
    if (Error error = profile(options, files, os))
      return error;
  if (Error error = files.commit())
    return error;

  if (options.benchmark)
    return benchmark(entry.name, [&] { return invoke(); }, os);
  if (options.outputs.empty() && !profiles)
    for (auto [info, output] : zip(outputInfos, outputs))
      print(info.name, output, os);
  return Error::success();
}

Error latebind::run(const RunOptions &options, raw_ostream &os) {
  if (options.threads < 1 || options.threads > LATEBIND_MAX_THREADS)
    return createStringError("--threads must be from 1 to %d, not %d",
                             LATEBIND_MAX_THREADS, options.threads);
  Expected<LoadedModel> model =
      LoadedModel::load(options.library, options.threads);
  if (!model)
    return model.takeError();
  auto entry = findEntry(model->describe(), options.entry);
  if (!entry)
    return entry.takeError();
  return Call(*model, *entry).run(options, os);
}
