//===- Export.cpp - Writes a model as a library and a header --------------===//

#include "Steps.h"
#include "latebind/Support/OutputFiles.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Target/TargetMachine.h"

using namespace latebind;
using namespace llvm;

Expected<LibraryFiles> LibraryFiles::get(StringRef path) {
  auto kind =
      StringSwitch<std::optional<LibraryKind>>(sys::path::extension(path))
          .Case(".so", LibraryKind::Shared)
          .Case(".a", LibraryKind::Static)
          .Case(".o", LibraryKind::Object)
          .Default(std::nullopt);
  StringRef name = sys::path::stem(path);
  if (!kind || name.empty())
    return createStringError("the output '" + path +
                             "' must be a name that ends in .so, .a or .o");
  if (name != "lib")
    name.consume_front("lib");
  StringRef directory = path.drop_back(sys::path::filename(path).size());
  return LibraryFiles{*kind, Sanitizer::None, name.str(), path.str(),
                      (directory + name + ".h").str()};
}

std::string latebind::formatCpus(ArrayRef<Variant> variants) {
  return join(
      map_range(variants,
                [](const Variant &variant) { return variant.target.tuneCpu; }),
      ",");
}

/// The C API finds things by name, and a C string cannot hold every name.
static Error verifyNames(const ModelInterface &interface) {
  SmallVector<StringRef> names;
  for (const VariableInfo &variable : interface.variables)
    names.push_back(variable.name);
  for (const EntryInfo &entry : interface.entries) {
    names.push_back(entry.name);
    for (const TensorInfo &tensor :
         concat<const TensorInfo>(entry.inputs, entry.outputs))
      names.push_back(tensor.name);
  }
  for (StringRef name : names)
    if (name.contains('\0'))
      return createStringError("the name that begins '" +
                               name.split('\0').first +
                               "' contains a null character");
  return Error::success();
}

Expected<std::unique_ptr<TargetMachine>>
latebind::prepareModule(Module &module, const ModelInterface &interface,
                        ArrayRef<Variant> variants, StringRef modelName) {
  const CpuTarget &target = variants.front().target;
  if (Error error = verifyNames(interface))
    return error;
  Expected<std::unique_ptr<TargetMachine>> machine =
      createTargetMachine(target);
  if (!machine)
    return machine.takeError();
  module.setSourceFileName(modelName);
  module.setTargetTriple(target.triple);
  module.setDataLayout((*machine)->createDataLayout());
  for (GlobalValue &global : module.global_values())
    if (!global.isDeclaration() && !global.hasLocalLinkage())
      global.setLinkage(GlobalValue::InternalLinkage);
  addDescription(module, interface, variants, modelName);
  return machine;
}

Error latebind::completeLibrary(Module &module, const ModelInterface &interface,
                                ArrayRef<Variant> variants,
                                const LibraryFiles &files) {
  Expected<std::unique_ptr<TargetMachine>> machine =
      prepareModule(module, interface, variants, files.name);
  if (!machine)
    return machine.takeError();
  CApi api(interface, files.name);
  addTypedFunctions(module, interface, api);
  // The runtime is optimized already, so it joins afterwards.
  optimize(module, **machine);
  if (Error error = linkRuntime(module, api, files.kind))
    return error;
  if (files.isProfiled)
    addObserver(module, files.kind);
  instrument(module, **machine, files.sanitizer);
  return Error::success();
}

Error latebind::writeAssembly(Module &module, const CpuTarget &target,
                              raw_pwrite_stream &os) {
  return writeMachineCode(module, target, CodeGenFileType::AssemblyFile, os);
}

static Error addLibrary(Module &module, const Weights &weights,
                        const CpuTarget &target, const LibraryFiles &files,
                        OutputFiles &outputs) {
  auto writeObject = [&](raw_pwrite_stream &os) {
    return writeMachineCode(module, target, CodeGenFileType::ObjectFile, os);
  };
  if (Error error = reserveWeights(module, weights))
    return error;
  Expected<std::string> object =
      outputs.writeScratch(files.library, writeObject);
  if (!object)
    return object.takeError();
  if (Error error = writeWeights(*object, weights))
    return createFileError(files.library, std::move(error));
  if (files.kind == LibraryKind::Object) {
    Expected<std::string> output = outputs.add(files.library);
    return output ? errorCodeToError(sys::fs::rename(*object, *output))
                  : output.takeError();
  }
  if (files.kind == LibraryKind::Static)
    return writeStaticLibrary(*object, files, outputs);
  return writeSharedLibrary(*object, target, files, outputs);
}

Error latebind::writeLibrary(Module &module, const Weights &weights,
                             const ModelInterface &interface,
                             ArrayRef<Variant> variants,
                             const LibraryFiles &files) {
  OutputFiles outputs;
  if (Error error = outputs.write(files.header, [&](raw_ostream &os) {
        writeHeader(interface, variants, files.name, os);
        return Error::success();
      }))
    return error;
  if (Error error =
          addLibrary(module, weights, variants.front().target, files, outputs))
    return error;
  return outputs.commit();
}
