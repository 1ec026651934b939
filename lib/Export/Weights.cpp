//===- Weights.cpp - Writes weights without LLVM holding them -------------===//
//
// LLVM would keep a constant twice: in its context, and in the assembler. So
// the code only refers to weights, which go straight into the object file.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

#include "llvm/BinaryFormat/ELF.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace latebind;
using namespace llvm;

/// Code reaches 2 GB, which it shares with the rest of its host.
static constexpr size_t kMaxNearBytes = size_t(1) << 28;
/// Tables and messages stay near, wherever they come in the module.
static constexpr size_t kMaxSmallBytes = 4096;
/// Returns the section for constants that are out of the way of the code.
static DataSection getFarSection(const Triple &triple) {
  if (!triple.isAArch64())
    return {".lrodata", ELF::SHF_ALLOC | ELF::SHF_X86_64_LARGE};
  // There are no large sections here. Unwind tables reach only 2 GiB, to both
  // code and `.data`, and linkers put an unknown writable section after those.
  return {".latebind_weights", ELF::SHF_ALLOC | ELF::SHF_WRITE};
}

/// Returns the contents of `global` if they need not pass through the back end.
static std::optional<ArrayRef<char>> findContents(GlobalVariable &global,
                                                  const Weights &weights) {
  if (auto weight = weights.find(global.getName()); weight != weights.end())
    return weight->second;
  if (!global.isConstant() || !global.hasInitializer())
    return std::nullopt;
  // The context keeps these bytes for as long as it lives.
  auto *array = dyn_cast<ConstantDataArray>(global.getInitializer());
  StringRef bytes = array ? array->getRawDataValues() : "";
  if (bytes.size() <= kMaxSmallBytes)
    return std::nullopt;
  return ArrayRef(bytes.data(), bytes.size());
}

Error latebind::verifyDataSize(const Module &module, const CpuTarget &target) {
  uint64_t total = 0, limit = target.platform->maxDataMiB;
  for (const GlobalVariable &global : module.globals())
    total += module.getDataLayout().getTypeAllocSize(global.getValueType());
  if (total <= limit << 20)
    return Error::success();
  return createStringError("the library would hold " + Twine(total >> 20) +
                           " MiB of data, more than the limit on " +
                           target.platform->name + " of " + Twine(limit) +
                           " MiB");
}

void latebind::defineWeights(Module &module, const Weights &weights) {
  for (GlobalVariable &global : module.globals()) {
    auto weight = weights.find(global.getName());
    if (weight == weights.end())
      continue;
    global.setAlignment(module.getDataLayout().getPreferredAlign(&global));
    global.replaceInitializer(ConstantDataArray::getString(
        module.getContext(),
        StringRef(weight->second.data(), weight->second.size()),
        /*AddNull=*/false));
    global.setLinkage(GlobalValue::PrivateLinkage);
  }
}

std::vector<DataSection> latebind::placeWeights(Module &module,
                                                const Weights &weights) {
  const Triple &triple = module.getTargetTriple();
  const DataLayout &layout = module.getDataLayout();
  DataSection near{".rodata", ELF::SHF_ALLOC}, far = getFarSection(triple);
  size_t total = 0;
  for (GlobalVariable &global : module.globals()) {
    std::optional<ArrayRef<char>> contents = findContents(global, weights);
    if (!contents && global.isDeclaration())
      continue;
    size_t bytes = layout.getTypeAllocSize(global.getValueType());
    total += bytes;
    bool isFar = bytes > kMaxSmallBytes && total > kMaxNearBytes;
    if (isFar && !triple.isAArch64()) {
      global.setCodeModel(CodeModel::Large);
    } else if (isFar && global.isConstant()) {
      global.setSection(far.name);
      global.setConstant(false);
    }
    if (!contents)
      continue;
    (isFar ? far : near)
        .constants.push_back({global.getName().str(), *contents,
                              layout.getPreferredAlign(&global)});
    global.setInitializer(nullptr);
    shareWithinLibrary(global);
  }
  return std::vector{std::move(near), std::move(far)};
}
