//===- Export.cpp - Writes a model as a library and a header --------------===//

#include "Steps.h"
#include "WebAssembly.h"
#include "latebind/Support/OutputFiles.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"
#include "llvm/Target/TargetMachine.h"

using namespace latebind;
using namespace llvm;

Expected<LibraryFiles> LibraryFiles::get(StringRef path) {
  auto kind =
      StringSwitch<std::optional<LibraryKind>>(sys::path::extension(path))
          .Cases({".so", ".dll", ".dylib", ".wasm"}, LibraryKind::Shared)
          .Case(".a", LibraryKind::Static)
          .Case(".o", LibraryKind::Object)
          .Default(std::nullopt);
  StringRef name = sys::path::stem(path);
  if (!kind || name.empty())
    return createStringError(
        "the output '" + path +
        "' must be a name that ends in .so, .a, .o, .dll, .dylib or .wasm");
  if (name != "lib")
    name.consume_front("lib");
  StringRef directory = path.drop_back(sys::path::filename(path).size());
  LibraryFiles files{*kind, Sanitizer::None, name.str(), path.str(),
                     (directory + name + ".h").str()};
  if (path.ends_with(".dll"))
    files.companion = (directory + name + ".lib").str();
  if (path.ends_with(".wasm"))
    files.companion = (directory + name + ".mjs").str();
  return files;
}

Error LibraryFiles::verify(const CpuTarget &target) const {
  StringRef linked = target.platform->extension;
  if (kind == LibraryKind::Shared && sys::path::extension(library) != linked)
    return createStringError("the output '" + library + "' must end in " +
                             linked + (linked.empty() ? "" : ", ") +
                             ".a or .o for " + target.platform->name);
  auto isForbidden = [](unsigned char c) {
    return c < ' ' || StringRef("\"*:<>?\\|").contains(c);
  };
  if (StringRef(library).ends_with(".dll") && any_of(name, isForbidden))
    return createStringError("Windows allows no file to have the name '" +
                             sys::path::filename(library) + "'");
  if (sanitizer != Sanitizer::None && !target.triple.isOSLinux())
    return createStringError("--sanitize is only for Linux");
  return Error::success();
}

std::vector<std::string> LibraryFiles::getPaths() const {
  std::vector paths{library, header};
  if (!companion.empty())
    paths.push_back(companion);
  return paths;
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

Error latebind::prepareModule(Module &module, const ModelInterface &interface,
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
  return Error::success();
}

/// Adds all that a library has besides the model's code and the runtime.
static Error addInterface(Module &module, const ModelInterface &interface,
                          ArrayRef<Variant> variants,
                          const LibraryFiles &files) {
  ModelInterface described = interface;
  if (files.isSmall)
    erase_if(described.variables,
             [](const VariableInfo &variable) { return !variable.slot; });
  if (Error error = prepareModule(module, described, variants, files.name))
    return error;
  addTypedFunctions(module, interface, CApi(interface, files.name));
  if (files.isProfiled)
    addObserver(module);
  return Error::success();
}

Error latebind::completeLibrary(Module &module, const ModelInterface &interface,
                                ArrayRef<Variant> variants,
                                const LibraryFiles &files) {
  const CpuTarget &target = variants.front().target;
  if (Error error = addInterface(module, interface, variants, files))
    return error;
  // The runtime is optimized already, so it joins afterwards.
  simplifyCalls(module, target);
  optimize(module, target);
  if (Error error =
          linkRuntime(module, target, CApi(interface, files.name), files))
    return error;
  if (files.isSmall)
    dropUnusedText(module, target);
  instrument(module, target, files.sanitizer);
  return Error::success();
}

Error latebind::writeAssembly(Module &module, const CpuTarget &target,
                              raw_pwrite_stream &os) {
  return writeMachineCode(module, target, CodeGenFileType::AssemblyFile, os);
}

/// Writes all of a library as one object file.
static Error writeObject(Module &module, const Weights &weights,
                         const ModelInterface &interface,
                         ArrayRef<Variant> variants, const LibraryFiles &files,
                         raw_pwrite_stream &os) {
  const CpuTarget &target = variants.front().target;
  // Only Linux's objects can be merged. A runtime that is to be instrumented or
  // made smaller has to be in one module with the rest.
  bool isLinux = target.triple.isOSLinux() && !target.triple.isAndroid();
  bool isWhole =
      !isLinux || files.sanitizer != Sanitizer::None || files.isSmall;
  if (Error error = (isWhole ? completeLibrary : addInterface)(
          module, interface, variants, files))
    return error;
  if (Error error = verifyDataSize(module, target))
    return error;
  if (!target.triple.isOSLinux()) {
    defineWeights(module, weights);
    return writeMachineCode(module, target, CodeGenFileType::ObjectFile, os);
  }
  std::vector<DataSection> data = placeWeights(module, weights);

  Objects objects;
  if (Error error =
          isWhole
              ? compileToObject(module, target).moveInto(objects.emplace_back())
              : compileInParts(module, target).moveInto(objects))
    return error;
  if (!isWhole)
    objects.push_back(getRuntimeObject(target));

  CApi api(interface, files.name);
  mergeObjects(
      objects, data,
      [&](StringRef name) { return findPublicSymbol(name, api, files.kind); },
      os);
  return Error::success();
}

/// Adds `files.library` to `outputs`, made from the object that `write` writes.
static Error addLibrary(OutputFiles::Writer write, const CpuTarget &target,
                        const LibraryFiles &files, OutputFiles &outputs) {
  if (files.kind == LibraryKind::Object)
    return outputs.write(files.library, write);
  Expected<std::string> object = outputs.writeScratch(files.library, write);
  if (!object)
    return object.takeError();
  if (files.kind == LibraryKind::Static)
    return writeStaticLibrary(*object, target, files, outputs);
  if (target.triple.isWasm())
    return linkWebAssembly(*object, target, files, outputs);
  return writeSharedLibrary(*object, target, files, outputs);
}

Error latebind::writeLibrary(Module &module, const Weights &weights,
                             const ModelInterface &interface,
                             ArrayRef<Variant> variants,
                             const LibraryFiles &files) {
  if (Error error = verifyNames(interface))
    return error;
  OutputFiles outputs;
  if (Error error = outputs.write(files.header, [&](raw_ostream &os) {
        writeHeader(interface, variants, files, os);
        return Error::success();
      }))
    return error;
  if (files.kind == LibraryKind::Shared &&
      variants.front().target.triple.isWasm())
    if (Error error = outputs.write(files.companion, [&](raw_ostream &os) {
          return writeEsModule(interface, files, os);
        }))
      return error;
  auto write = [&](raw_pwrite_stream &os) {
    return writeObject(module, weights, interface, variants, files, os);
  };
  if (Error error = addLibrary(write, variants.front().target, files, outputs))
    return error;
  return outputs.commit();
}
