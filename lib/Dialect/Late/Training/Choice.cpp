//===- Choice.cpp - The value of --loss or --optimizer --------------------===//

#include "Choice.h"

#include "latebind/Support/Spelling.h"

#include <cmath>

using namespace mlir;
using namespace latebind;
using namespace latebind::training;

static std::optional<double> parseValue(StringRef text) {
  if (text.equals_insensitive("true") || text.equals_insensitive("false"))
    return text.equals_insensitive("true");
  double number;
  if (text.getAsDouble(number) || !std::isfinite(number) || number < 0)
    return std::nullopt;
  return number;
}

FailureOr<std::pair<size_t, Settings>>
training::parseChoice(MLIRContext *context, StringRef flag, StringRef text,
                      ArrayRef<StringRef> names,
                      function_ref<Settings(size_t)> getDefaults) {
  auto error = [&] { return emitError(UnknownLoc::get(context)); };
  SmallVector<StringRef> items;
  text.split(items, ',');
  StringRef name = items.front();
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
    auto setting = settings.find(key);
    if (setting == settings.end())
      return error() << flag << ": " << name << " has no setting '" << key
                     << "'; it has "
                     << quoteNames(SmallVector<StringRef>(
                            llvm::make_first_range(settings)));
    std::optional<double> value = parseValue(spelled);
    if (!value)
      return error() << flag << ": " << key
                     << " must be true, false or a number of at least 0, not '"
                     << spelled << "'";
    setting->second = *value;
  }
  return std::pair(position, std::move(settings));
}
