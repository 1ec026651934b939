//===- Steps.h - The steps of an export -------------------------*- C++ -*-===//

#ifndef LATEBIND_LIB_EXPORT_STEPS_H
#define LATEBIND_LIB_EXPORT_STEPS_H

#include "CApi.h"
#include "latebind/Export/Export.h"

#include "llvm/Support/CodeGen.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace latebind {

class OutputFiles;

/// Fits the generated code to its target and adds its description. Returns the
/// machine to optimize it for.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
prepareModule(llvm::Module &module, const ModelInterface &interface,
              llvm::ArrayRef<Variant> variants, llvm::StringRef modelName);

/// Whether an entry assigns `variable`, which is otherwise a weight.
inline bool isState(const VariableInfo &variable, const Variant &variant) {
  return variable.slot && variant.state.assigned.count(*variable.slot);
}

/// Defines `latebind_rt_model`, the description that the runtime works from.
void addDescription(llvm::Module &module, const ModelInterface &interface,
                    llvm::ArrayRef<Variant> variants,
                    llvm::StringRef modelName);

/// Defines the functions of `api`.
void addTypedFunctions(llvm::Module &module, const ModelInterface &interface,
                       const CApi &api);

/// Links the runtime in, and leaves only the library's public names visible.
llvm::Error linkRuntime(llvm::Module &module, const CApi &api,
                        LibraryKind kind);

/// Defines the functions of Runtime/Observer.h.
void addObserver(llvm::Module &module, LibraryKind kind);

llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createTargetMachine(const CpuTarget &target);

void optimize(llvm::Module &module, llvm::TargetMachine &machine);

void instrument(llvm::Module &module, llvm::TargetMachine &machine,
                Sanitizer sanitizer);

llvm::Error writeMachineCode(llvm::Module &module, const CpuTarget &target,
                             llvm::CodeGenFileType type,
                             llvm::raw_pwrite_stream &os);

/// Defines each of `weights` as zeros, for `writeWeights` to fill in, and
/// puts large data out of the way of the code.
llvm::Error reserveWeights(llvm::Module &module, const Weights &weights);

/// Writes `weights` at their symbols in the object file at `path`.
llvm::Error writeWeights(llvm::StringRef path, const Weights &weights);

/// Adds `files.library` to `outputs`, as an archive of the file `object`.
llvm::Error writeStaticLibrary(llvm::StringRef object,
                               const LibraryFiles &files, OutputFiles &outputs);

/// Adds `files.library` to `outputs`, linked from the file `object`.
llvm::Error writeSharedLibrary(llvm::StringRef object, const CpuTarget &target,
                               const LibraryFiles &files, OutputFiles &outputs);

void writeHeader(const ModelInterface &interface,
                 llvm::ArrayRef<Variant> variants, llvm::StringRef modelName,
                 llvm::raw_ostream &os);

} // namespace latebind

#endif // LATEBIND_LIB_EXPORT_STEPS_H
