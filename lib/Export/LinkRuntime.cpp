//===- LinkRuntime.cpp - Gives a model its own copy of the runtime --------===//

#include "Steps.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"

using namespace latebind;
using namespace llvm;

alignas(4) static constexpr char kX86Bitcode[] =
#include "Runtime.x86_64.bc.inc"
    ;
alignas(4) static constexpr char kAArch64Bitcode[] =
#include "Runtime.aarch64.bc.inc"
    ;
alignas(8) static constexpr char kX86Object[] =
#include "Runtime.x86_64.o.inc"
    ;
alignas(8) static constexpr char kAArch64Object[] =
#include "Runtime.aarch64.o.inc"
    ;

template <size_t Size>
static StringRef getEmbedded(const char (&literal)[Size]) {
  return {literal, Size - 1};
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

std::unique_ptr<MemoryBuffer> latebind::getRuntimeObject(const Triple &triple) {
  return MemoryBuffer::getMemBuffer(triple.isAArch64()
                                        ? getEmbedded(kAArch64Object)
                                        : getEmbedded(kX86Object));
}

Error latebind::linkRuntime(Module &module, const CApi &api, LibraryKind kind) {
  StringRef bitcode = module.getTargetTriple().isAArch64()
                          ? getEmbedded(kAArch64Bitcode)
                          : getEmbedded(kX86Bitcode);
  Expected<std::unique_ptr<Module>> runtime =
      parseBitcodeFile({bitcode, "runtime"}, module.getContext());
  if (!runtime)
    return runtime.takeError();
  (*runtime)->setTargetTriple(module.getTargetTriple());
  if (Linker::linkModules(module, std::move(*runtime)))
    return createStringError("cannot link the runtime into the model");

  for (GlobalValue &global : module.global_values()) {
    if (global.isDeclaration() || global.hasLocalLinkage())
      continue;
    std::optional<PublicSymbol> exported =
        findPublicSymbol(global.getName(), api, kind);
    if (!exported) {
      global.setLinkage(GlobalValue::InternalLinkage);
      continue;
    }
    global.setName(exported->name);
    if (exported->isWeak)
      global.setLinkage(GlobalValue::WeakAnyLinkage);
  }
  return Error::success();
}
