//===- Library.cpp - Opens a compiled model's shared library --------------===//

#include "latebind/Runner/Library.h"

#include "Upgrade.h"
#include "latebind/Support/FileKind.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"

#include <atomic>
#include <dlfcn.h>

using namespace latebind;
using namespace llvm;

using Description = std::shared_ptr<const latebind_model>;

/// Returns the system that a file of this kind is for, unless it may be Linux.
static StringRef findOtherSystem(file_magic kind) {
  switch (kind) {
  case file_magic::coff_import_library:
  case file_magic::coff_object:
  case file_magic::pecoff_executable:
    return "Windows";
  case file_magic::macho_dynamically_linked_shared_lib:
  case file_magic::macho_object:
    return "macOS";
  case file_magic::wasm_object:
    return "WebAssembly";
  default:
    return "";
  }
}

static Error refuseTarget(StringRef target) {
  return createStringError("it was compiled for " + target +
                           "; to run the model here, compile it without "
                           "--target");
}

/// The loader crashes on a truncated library, and explains others poorly.
static Error verifyLibrary(StringRef path) {
  auto file = MemoryBuffer::getFile(path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!file)
    return errorCodeToError(file.getError());
  file_magic magic = identify_magic((*file)->getBuffer());
  if (StringRef system = findOtherSystem(magic); !system.empty())
    return refuseTarget(system);
  if (magic != file_magic::elf_shared_object) {
    StringRef kind = guessFileKind((*file)->getBuffer());
    return createStringError(
        "it is " + (kind.empty() ? "not a shared library; compile the model "
                                   "with -o libNAME.so"
                                 : kind));
  }
  auto object = object::ObjectFile::createELFObjectFile(**file);
  if (!object)
    return createStringError("it is truncated or damaged: " +
                             toString(object.takeError()));
  Triple::ArchType arch = (*object)->getArch();
  if (arch != Triple(sys::getProcessTriple()).getArch())
    return refuseTarget(Triple::getArchTypeName(arch));
  return Error::success();
}

/// Given a path that it has seen, the loader returns the same library even if
/// the file has been replaced. So each call spells the path in a new way.
static std::string spellAnew(StringRef path) {
  static std::atomic<uint64_t> calls;
  StringRef name = sys::path::filename(path);
  std::string spelling = path.drop_back(name.size()).str() + "./";
  for (uint64_t bits = calls++; bits; bits >>= 1)
    spelling += bits & 1 ? "./" : "/";
  return spelling + name.str();
}

static Expected<Description> loadDescription(StringRef path) {
  if (Error error = verifyLibrary(path))
    return error;
  void *handle = dlopen(spellAnew(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle)
    return createStringError(Twine(dlerror()));
  std::shared_ptr<void> library(handle, dlclose);
  auto *describe = reinterpret_cast<const latebind_model *(*)()>(
      dlsym(handle, "latebind_describe"));
  if (!describe)
    return createStringError("it is not a model compiled by Latebind");
  if (describe()->abi_version != LATEBIND_ABI_VERSION)
    return createStringError(
        "it was compiled by another version of Latebind; compile it again");
  return upgrade(Description(library, describe()));
}

Expected<Description> latebind::openLibrary(StringRef path) {
  Expected<Description> model = loadDescription(path);
  if (!model)
    return createStringError("cannot load '" + path +
                             "': " + toString(model.takeError()));
  return model;
}

void *latebind::findSymbol(const latebind_model &model, const char *name) {
  Dl_info library;
  if (!dladdr(model.program, &library))
    return nullptr;
  std::unique_ptr<void, int (*)(void *)> handle(
      dlopen(library.dli_fname, RTLD_NOW | RTLD_NOLOAD), dlclose);
  return handle ? dlsym(handle.get(), name) : nullptr;
}
