//===- Choice.cpp - The value of --loss or --optimizer --------------------===//

#include "Choice.h"

#include "latebind/Support/Spelling.h"

#include <cmath>

using namespace mlir;
using namespace latebind;
using namespace latebind::training;

FailureOr<double> training::parseSetting(MLIRContext *context,
                                         const Twine &name, StringRef text) {
  text = text.trim();
  if (text.equals_insensitive("true") || text.equals_insensitive("false"))
    return text.equals_insensitive("true");
  double number;
  if (text.getAsDouble(number) || !std::isfinite(number) || number < 0)
    return emitError(UnknownLoc::get(context))
           << name << " must be true, false or a number of at least 0, not '"
           << text << "'";
  return number;
}

FailureOr<std::pair<size_t, Settings>>
training::parseChoice(MLIRContext *context, StringRef flag, StringRef text,
                      ArrayRef<StringRef> names,
                      function_ref<Settings(size_t)> getDefaults) {
  auto error = [&] { return emitError(UnknownLoc::get(context)); };
  SmallVector<StringRef> items;
  text.split(items, ',', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  StringRef name = items.empty() ? "" : items.front().trim();
  if (name.empty())
    return error() << "--train needs " << flag << ", which is one of "
                   << quoteNames(names);
  const StringRef *found = llvm::find(names, name.lower());
  if (found == names.end())
    return error() << flag << ": there is no '" << name << "'; there are "
                   << quoteNames(names);

  size_t position = found - names.begin();
  Settings settings = getDefaults(position);
  for (StringRef item : llvm::drop_begin(items)) {
    auto [key, spelled] = item.split('=');
    key = key.trim();
    auto setting = settings.find(key);
    if (setting == settings.end())
      return error() << flag << ": " << name << " has no setting '" << key
                     << "'; it has "
                     << quoteNames(SmallVector<StringRef>(
                            llvm::make_first_range(settings)));
    FailureOr<double> value = parseSetting(context, flag + ": " + key, spelled);
    if (failed(value))
      return failure();
    setting->second = *value;
  }
  return std::pair(position, std::move(settings));
}
