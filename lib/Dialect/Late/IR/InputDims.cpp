//===- InputDims.cpp - The dims that --input gives ------------------------===//

#include "latebind/Dialect/Late/IR/InputDims.h"

#include "latebind/Support/ModelInterface.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

bool late::isDimName(StringRef text) {
  return !text.empty() && !llvm::isDigit(text.front()) &&
         llvm::all_of(text, [](char c) {
           return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c);
         });
}

llvm::Expected<SmallVector<InputDim>>
late::parseInputDims(StringRef text, StringRef specification, Location origin) {
  text = text.trim().ltrim("[(").rtrim(")]").trim();
  SmallVector<StringRef> items;
  if (!text.empty())
    text.drop_back(text.ends_with(",")).split(items, ',');
  if (static_cast<int64_t>(items.size()) > kMaxRank)
    return llvm::createStringError("--input " + specification +
                                   " has more than " + Twine(kMaxRank) +
                                   " dims");

  SmallVector<InputDim> dims;
  for (StringRef item : items) {
    item = item.trim();
    InputDim &dim =
        dims.emplace_back(InputDim{ShapedType::kDynamic, "", origin});
    if (item == "?" || item == "None" || item == "-1")
      continue;
    if (isDimName(item))
      dim.name = item.str();
    else if (item.getAsInteger(/*Radix=*/10, dim.size) || dim.size < 0)
      return llvm::createStringError(
          "--input " + specification + ": '" + item +
          "' is neither a size nor a name; write dims like batch,784");
  }
  return dims;
}
