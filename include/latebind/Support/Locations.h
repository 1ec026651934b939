//===- Locations.h - Pointing at the user's source --------------*- C++ -*-===//

#ifndef LATEBIND_SUPPORT_LOCATIONS_H
#define LATEBIND_SUPPORT_LOCATIONS_H

#include "mlir/IR/Diagnostics.h"

#include <string>

namespace latebind {

/// A library names files without their folders, so that it tells nothing of the
/// machine that built it, and is the same wherever it is built.
enum class Folders { Keep, Drop };

/// Returns where an op is written, or null. For an inlined op that is the place
/// in the callee.
mlir::FileLineColRange getSourceLine(mlir::Location location);

/// Returns the path of the layer that an op came from, such as "net/dense", or
/// "". It joins the names of the calls that led to the op, and the op's own.
std::string getLayerName(mlir::Location location);

/// Returns `location` with `name` at the end of its layer's path, unless that
/// has
/// its last part.
mlir::Location addLayerName(mlir::Location location, llvm::StringRef name);

/// Spells where an op is written as "file:line", without folders, or as "".
std::string formatSourceLine(mlir::Location location);

/// Spells `location` as "file:line:column", followed by its layer if it has
/// one.
std::string formatLocation(mlir::Location location,
                           Folders folders = Folders::Keep);

/// Attaches a note at `location`, and one at each call that led there: MLIR
/// shows the callers of an error, but not those of a note.
void attachNoteWithCallers(mlir::InFlightDiagnostic &error,
                           mlir::Location location, const llvm::Twine &text);

} // namespace latebind

#endif // LATEBIND_SUPPORT_LOCATIONS_H
