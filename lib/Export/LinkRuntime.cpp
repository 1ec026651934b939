//===- LinkRuntime.cpp - Gives a model its own copy of the runtime --------===//

#include "Steps.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"

using namespace latebind;
using namespace llvm;

/// The files that lib/Runtime builds, by their names.
static constexpr std::pair<StringLiteral, StringLiteral> kRuntimes[] = {
#include "Runtimes.inc"
};

/// The result is a copy, since a reader needs its bytes aligned.
static std::unique_ptr<MemoryBuffer> getRuntime(const CpuTarget &target,
                                                StringRef suffix) {
  std::string name = (target.platform->runtime + suffix).str();
  const auto *found =
      find_if(kRuntimes, [&](const auto &row) { return row.first == name; });
  assert(found != std::end(kRuntimes) && "every target has a runtime");
  return MemoryBuffer::getMemBufferCopy(found->second, "runtime");
}

std::optional<PublicSymbol>
latebind::findPublicSymbol(StringRef name, const CApi &api, LibraryKind kind) {
  if (name == "latebind_export_reset_state")
    return PublicSymbol{api.resetState};
  if (name.consume_front("latebind_export"))
    return PublicSymbol{api.prefix + name.str()};
  if (name.starts_with(api.prefix + "_"))
    return PublicSymbol{name.str()};
  // Every model has these names. An object may become a shared library, but may
  // also join other models in a program.
  if (kind != LibraryKind::Static &&
      (name == "latebind_describe" || name == "latebind_observe"))
    return PublicSymbol{name.str(), /*isWeak=*/kind == LibraryKind::Object};
  return std::nullopt;
}

std::unique_ptr<MemoryBuffer>
latebind::getRuntimeObject(const CpuTarget &target) {
  return getRuntime(target, ".o");
}

static void makePublic(GlobalValue &global, const PublicSymbol &symbol,
                       LibraryKind kind) {
  Module &module = *global.getParent();
  bool isWindows = module.getTargetTriple().isOSWindows();
  global.setName(symbol.name);
  if (isWindows && kind == LibraryKind::Shared)
    global.setDLLStorageClass(GlobalValue::DLLExportStorageClass);
  if (!symbol.isWeak)
    return;
  global.setLinkage(GlobalValue::WeakAnyLinkage);
  if (isWindows)
    cast<Function>(global).setComdat(module.getOrInsertComdat(symbol.name));
}

Error latebind::linkRuntime(Module &module, const CpuTarget &target,
                            const CApi &api, const LibraryFiles &files) {
  Expected<std::unique_ptr<Module>> runtime =
      parseBitcodeFile(*getRuntime(target, files.isSmall ? "-small.bc" : ".bc"),
                       module.getContext());
  if (!runtime)
    return runtime.takeError();
  (*runtime)->setTargetTriple(module.getTargetTriple());
  // GCC's enums for Arm are shorter than Clang's, and its linker would warn of
  // it. No struct of the API holds one.
  if (target.triple.isThumb())
    (*runtime)->eraseNamedMetadata(
        (*runtime)->getOrInsertModuleFlagsMetadata());
  if (Linker::linkModules(module, std::move(*runtime)))
    return createStringError("cannot link the runtime into the model");

  for (GlobalValue &global : module.global_values()) {
    if (global.isDeclaration() || global.hasLocalLinkage())
      continue;
    if (auto exported = findPublicSymbol(global.getName(), api, files.kind))
      makePublic(global, *exported, files.kind);
    else
      global.setLinkage(GlobalValue::InternalLinkage);
  }
  return Error::success();
}
