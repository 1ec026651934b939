//===- Steps.h - The steps of an export -------------------------*- C++ -*-===//

#ifndef LATEBIND_LIB_EXPORT_STEPS_H
#define LATEBIND_LIB_EXPORT_STEPS_H

#include "CApi.h"
#include "MergeObjects.h"
#include "latebind/Export/Export.h"

#include "llvm/Support/CodeGen.h"

namespace llvm {
class GlobalValue;
class TargetMachine;
} // namespace llvm

namespace latebind {

class OutputFiles;

/// Fits the generated code to its target and adds its description. The steps
/// below take only a module that has been through this.
llvm::Error prepareModule(llvm::Module &module, const ModelInterface &interface,
                          llvm::ArrayRef<Variant> variants,
                          llvm::StringRef modelName);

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

/// Defines the functions of Runtime/Observer.h.
void addObserver(llvm::Module &module);

/// Returns how a library shows the symbol `name` of its code or its runtime.
std::optional<PublicSymbol> findPublicSymbol(llvm::StringRef name,
                                             const CApi &api, LibraryKind kind);

/// Links the runtime in, and leaves only the library's public names visible.
llvm::Error linkRuntime(llvm::Module &module, const CpuTarget &target,
                        const CApi &api, const LibraryFiles &files);

/// Returns the same runtime, compiled already. Only Linux has one.
std::unique_ptr<llvm::MemoryBuffer> getRuntimeObject(const CpuTarget &target);

llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createTargetMachine(const CpuTarget &target);

/// Does the optimizations that must see a kernel and its callers together.
void simplifyCalls(llvm::Module &module, const CpuTarget &target);

/// Does the rest.
void optimize(llvm::Module &module, const CpuTarget &target);

/// Drops the messages that a small library's runtime ignores.
void dropUnusedText(llvm::Module &module, const CpuTarget &target);

void instrument(llvm::Module &module, const CpuTarget &target,
                Sanitizer sanitizer);

llvm::Error writeMachineCode(llvm::Module &module, const CpuTarget &target,
                             llvm::CodeGenFileType type,
                             llvm::raw_pwrite_stream &os);

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
compileToObject(llvm::Module &module, const CpuTarget &target);

/// Optimizes and compiles `module`, on several threads if it is large.
llvm::Expected<Objects> compileInParts(llvm::Module &module,
                                       const CpuTarget &target);

/// Lets the other objects of the library, and only those, refer to `global`.
void shareWithinLibrary(llvm::GlobalValue &global);

/// Fails if `module` has more data than its code could reach.
llvm::Error verifyDataSize(const llvm::Module &module, const CpuTarget &target);

/// Gives the declarations of `weights` their contents.
void defineWeights(llvm::Module &module, const Weights &weights);

/// Returns the ELF sections for `weights` and for the other large constants of
/// `module`, which become declarations. Puts large data away from the code.
std::vector<DataSection> placeWeights(llvm::Module &module,
                                      const Weights &weights);

/// Adds `files.library` to `outputs`, as an archive of the file `object`.
llvm::Error writeStaticLibrary(llvm::StringRef object, const CpuTarget &target,
                               const LibraryFiles &files, OutputFiles &outputs);

/// Adds `files.library` to `outputs`, linked from the file `object`.
llvm::Error writeSharedLibrary(llvm::StringRef object, const CpuTarget &target,
                               const LibraryFiles &files, OutputFiles &outputs);

void writeHeader(const ModelInterface &interface,
                 llvm::ArrayRef<Variant> variants, const LibraryFiles &files,
                 llvm::raw_ostream &os);

} // namespace latebind

#endif // LATEBIND_LIB_EXPORT_STEPS_H
