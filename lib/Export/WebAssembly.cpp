//===- WebAssembly.cpp - A .wasm file and its ES module -------------------===//

#include "WebAssembly.h"

#include "CApi.h"
#include "Linker.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace latebind;
using namespace llvm;

/// All of the ES module but its description of the model.
static constexpr char kModule[] =
#include "Module.mjs.inc"
    ;

/// Kernels keep their panels on the stack, so the linker's 64 KiB is too few.
static constexpr int64_t kStackBytes = 1 << 20;

/// Returns the first of `paths` that exists. Debian's `package` has one.
static Expected<std::string> findInput(ArrayRef<std::string> paths,
                                       const Twine &package,
                                       const LibraryFiles &files) {
  for (const std::string &path : paths)
    if (sys::fs::exists(path))
      return path;
  return createStringError("cannot find '" + paths.back() + "' to link '" +
                           files.library + "'; install Debian's package " +
                           package + ", or write a .a or .o instead");
}

static Expected<std::string> findInLibc(StringRef name,
                                        const LibraryFiles &files) {
  std::string root = sys::Process::GetEnv("WASI_SYSROOT").value_or("/usr");
  return findInput({formatv("{0}/lib/wasm32-wasip1/{1}", root, name),
                    formatv("{0}/lib/wasm32-wasi/{1}", root, name)},
                   "wasi-libc", files);
}

/// The C library calls these for arithmetic on 128 bits.
static Expected<std::string> findBuiltins(const LibraryFiles &files) {
  return findInput({formatv("/usr/lib/llvm-{0}/lib/clang/{0}/lib/wasi/"
                            "libclang_rt.builtins-wasm32.a",
                            LLVM_VERSION_MAJOR)},
                   "libclang-rt-" + Twine(LLVM_VERSION_MAJOR) + "-dev-wasm32",
                   files);
}

Error latebind::linkWebAssembly(StringRef object, const CpuTarget &target,
                                const LibraryFiles &files,
                                OutputFiles &outputs) {
  std::string start, libc, builtins;
  if (Error error = findInLibc("libc.a", files).moveInto(libc))
    return error;
  if (Error error = findInLibc("crt1-reactor.o", files).moveInto(start))
    return error;
  if (Error error = findBuiltins(files).moveInto(builtins))
    return error;

  // A wheel has lld under just this one name.
  Command command{findOwnTool(target.platform->linker), "-flavor", "wasm"};
  append_values(command, start, object.str(), libc, builtins,
                "--entry=_initialize", "--export-dynamic",
                "--export=aligned_alloc", "--export=free");
  // At the start of memory, a stack that overflows traps and harms no weights.
  append_values(command, "--stack-first", "-z",
                "stack-size=" + std::to_string(kStackBytes));
  command.emplace_back(files.isProfiled ? "--strip-debug" : "--strip-all");
  return runLinker(command, target.platform->linkerPackage, files, outputs);
}

namespace {
/// Describes a model in JSON, from which the ES module also takes its types.
/// The model's names occur nowhere else, so none is ever read as code.
class Describer {
public:
  Expected<json::Value> describe(const ModelInterface &interface,
                                 const LibraryFiles &files);

private:
  json::Value text(StringRef name);
  json::Array tensors(ArrayRef<TensorInfo> infos);

  std::optional<std::string> malformed;
};
} // namespace

json::Value Describer::text(StringRef name) {
  if (json::isUTF8(name))
    return name.str();
  malformed = json::fixUTF8(name);
  return nullptr;
}

json::Array Describer::tensors(ArrayRef<TensorInfo> infos) {
  json::Array described;
  for (const TensorInfo &info : infos) {
    json::Array dims;
    for (const DimInfo &dim : info.dims)
      dims.push_back(dim.size ? json::Value(*dim.size) : text(dim.name));
    described.push_back(json::Object{{"name", text(info.name)},
                                     {"dtype", getName(info.dtype)},
                                     {"dims", std::move(dims)}});
  }
  return described;
}

Expected<json::Value> Describer::describe(const ModelInterface &interface,
                                          const LibraryFiles &files) {
  json::Array entries, variables;
  for (const EntryInfo &entry : interface.entries)
    entries.push_back(json::Object{{"name", text(entry.name)},
                                   {"inputs", tensors(entry.inputs)},
                                   {"outputs", tensors(entry.outputs)}});
  for (const VariableInfo &variable : interface.variables)
    if (variable.slot)
      variables.push_back(json::Object{{"name", text(variable.name)},
                                       {"dtype", getName(variable.dtype)},
                                       {"dims", json::Array(variable.shape)}});
  CApi api(interface, files.name);
  json::Object model{{"file", text(sys::path::filename(files.library))},
                     {"prefix", api.prefix},
                     {"resetState", api.resetState},
                     {"entries", std::move(entries)},
                     {"variables", std::move(variables)}};
  if (malformed)
    return createStringError("the name '" + *malformed +
                             "' is not UTF-8, which JavaScript needs");
  return std::move(model);
}

Error latebind::writeEsModule(const ModelInterface &interface,
                              const LibraryFiles &files, raw_ostream &os) {
  Expected<json::Value> description = Describer().describe(interface, files);
  if (!description)
    return description.takeError();
  os << "// A model compiled by Latebind. Do not edit.\n// @ts-check\n\n"
     << "/** The model's entries, and its variables that are not frozen. */\n"
     << formatv("export const description = /** @type {{const} */ ({0:2});\n\n",
                *description)
     << kModule;
  return Error::success();
}
