//===- Export.h - Writes a model as a library and a header ------*- C++ -*-===//

#ifndef LATEBIND_EXPORT_EXPORT_H
#define LATEBIND_EXPORT_EXPORT_H

#include "latebind/Codegen/ArenaBound.h"
#include "latebind/Codegen/State.h"
#include "latebind/Support/ModelInterface.h"
#include "latebind/Target/CpuTarget.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

struct latebind_model;

namespace llvm {
class Module;
} // namespace llvm

namespace latebind {

enum class LibraryKind { Shared, Static, Object };

enum class Sanitizer { None, Address, Thread };

/// The files that a model is compiled to.
struct LibraryFiles {
  /// Takes a path such as "out/libNAME.so". Its extension may also be ".a",
  /// ".o", or that of another target's linked library.
  static llvm::Expected<LibraryFiles> get(llvm::StringRef path);

  /// Fails unless `target` has libraries of this kind.
  llvm::Error verify(const CpuTarget &target) const;
  /// Returns the library, the header, and any other file that comes with them.
  std::vector<std::string> getPaths() const;

  LibraryKind kind = LibraryKind::Shared;
  /// The host of an instrumented library supplies the sanitizer's runtime.
  Sanitizer sanitizer = Sanitizer::None;
  std::string name = "model";
  std::string library;
  std::string header;
  /// What a program needs besides: a DLL's import library. It may be empty.
  std::string companion = "";
  /// A profiled library exports `latebind_observe`, and keeps its symbols.
  bool isProfiled = false;
  /// A small library has no messages.
  bool isSmall = false;
};

/// A model's code for one CPU. In a list of them the best comes first, and all
/// have one triple.
struct Variant {
  CpuTarget target;
  /// What comes before the names of its functions.
  std::string prefix;
  StateUse state;
  std::map<std::string, ArenaBound> arenas;
};

/// Returns their CPUs, as --cpu takes them.
std::string formatCpus(llvm::ArrayRef<Variant> variants);

/// Turns `module`, which defines the entries of `interface`, into the whole of
/// a library: optimized, with its description, its C functions and the runtime.
llvm::Error completeLibrary(llvm::Module &module,
                            const ModelInterface &interface,
                            llvm::ArrayRef<Variant> variants,
                            const LibraryFiles &files);

/// The contents of constants that a module only declares, by their names.
using Weights = llvm::StringMap<llvm::ArrayRef<char>>;

/// Writes the library that `completeLibrary` would make of `module`, and its
/// header: both, or neither.
llvm::Error writeLibrary(llvm::Module &module, const Weights &weights,
                         const ModelInterface &interface,
                         llvm::ArrayRef<Variant> variants,
                         const LibraryFiles &files);

/// Makes `module`, which defines the entries of `interface`, callable in this
/// process for as long as the result lives.
llvm::Expected<std::shared_ptr<const latebind_model>>
loadIntoProcess(llvm::Module &module, const Weights &weights,
                const ModelInterface &interface, const Variant &variant);

llvm::Error writeAssembly(llvm::Module &module, const CpuTarget &target,
                          llvm::raw_pwrite_stream &os);

/// Lays out the signature of `entry`, with any unusual name in quotes.
std::string formatSignature(const EntryInfo &entry);

} // namespace latebind

#endif // LATEBIND_EXPORT_EXPORT_H
