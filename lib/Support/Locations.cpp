//===- Locations.cpp - Pointing at the user's source ----------------------===//

#include "latebind/Support/Locations.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace mlir;

FileLineColRange latebind::getSourceLine(Location location) {
  while (auto call = dyn_cast<CallSiteLoc>(location))
    location = call.getCallee();
  return location->findInstanceOf<FileLineColRange>();
}

std::string latebind::getLayerName(Location location) {
  if (auto call = dyn_cast<CallSiteLoc>(location)) {
    std::string outer = getLayerName(call.getCaller());
    std::string inner = getLayerName(call.getCallee());
    return outer.empty() || inner.empty() ? outer + inner : outer + "/" + inner;
  }
  if (auto fused = dyn_cast<FusedLoc>(location))
    for (Location part : fused.getLocations())
      if (std::string name = getLayerName(part); !name.empty())
        return name;
  auto named = dyn_cast<NameLoc>(location);
  return named ? named.getName().str() : "";
}

Location latebind::addLayerName(Location location, StringRef name) {
  std::string path = getLayerName(location);
  // A front end may have named the op after the same module or scope already,
  // with a number to make it unique.
  auto getStem = [](StringRef part) {
    return part.rtrim("0123456789").rtrim('_');
  };
  StringRef last = name.substr(name.rfind('/') + 1);
  if (name.empty() || llvm::any_of(llvm::split(path, '/'), [&](StringRef part) {
        return part == last ||
               (!getStem(last).empty() && getStem(part) == getStem(last));
      }))
    return location;
  return NameLoc::get(StringAttr::get(location.getContext(),
                                      path + (path.empty() ? "" : "/") + name),
                      location);
}

static StringRef dropFolders(StringRef file) {
  return llvm::sys::path::filename(file, llvm::sys::path::Style::windows);
}

std::string latebind::formatSourceLine(Location location) {
  FileLineColRange place = getSourceLine(location);
  if (!place)
    return "";
  return llvm::formatv("{0}:{1}", dropFolders(place.getFilename()),
                       place.getStartLine());
}

std::string latebind::formatLocation(Location location, Folders folders) {
  std::string layer = getLayerName(location);
  FileLineColRange place = getSourceLine(location);
  if (!place)
    return layer.empty() ? "<unknown>" : layer;
  StringRef file = place.getFilename();
  if (folders == Folders::Drop)
    file = dropFolders(file);
  std::string text = llvm::formatv("{0}:{1}:{2}", file, place.getStartLine(),
                                   place.getStartColumn());
  return layer.empty() ? text : text + " (" + layer + ")";
}

void latebind::attachNoteWithCallers(InFlightDiagnostic &error,
                                     Location location, const Twine &text) {
  error.attachNote(location) << text;
  while (auto call = dyn_cast<CallSiteLoc>(location)) {
    location = call.getCaller();
    error.attachNote(location) << "called from here";
  }
}
