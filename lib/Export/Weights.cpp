//===- Weights.cpp - Writes weights without LLVM holding them -------------===//
//
// LLVM would keep a constant twice: in its context, and in the assembler. So
// the object gets zeros, which take no memory, and they are overwritten.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FileSystem.h"

using namespace latebind;
using namespace llvm;

/// Code reaches 2 GB, which it shares with the rest of its host.
static constexpr size_t kMaxNearBytes = size_t(1) << 28;
/// Tables and messages stay near, wherever they come in the module.
static constexpr size_t kMaxSmallBytes = 4096;
/// AArch64 code reaches 4 GiB, and some of that is the host's.
static constexpr size_t kMaxAArch64Bytes = size_t(7) << 29;

static void moveAwayFromCode(GlobalVariable &global, const Triple &triple) {
  if (!triple.isAArch64())
    return global.setCodeModel(CodeModel::Large);
  // There are no large sections here. Unwind tables reach only 2 GiB, to both
  // code and `.data`, and linkers put an unknown writable section after those.
  if (global.isConstant()) {
    global.setSection(".latebind_weights");
    global.setConstant(false);
  }
}

Error latebind::reserveWeights(Module &module, const Weights &weights) {
  size_t total = 0;
  for (GlobalVariable &global : module.globals()) {
    if (weights.contains(global.getName())) {
      global.setInitializer(Constant::getNullValue(global.getValueType()));
      global.setLinkage(GlobalValue::InternalLinkage);
      global.setExternallyInitialized(true);
    }
    if (global.isDeclaration())
      continue;
    size_t bytes =
        module.getDataLayout().getTypeAllocSize(global.getValueType());
    total += bytes;
    if (bytes > kMaxSmallBytes && total > kMaxNearBytes)
      moveAwayFromCode(global, module.getTargetTriple());
  }
  if (module.getTargetTriple().isAArch64() && total > kMaxAArch64Bytes)
    return createStringError(
        "the library would hold " + Twine(total >> 20) +
        " MiB of data, more than the limit on AArch64 of " +
        Twine(kMaxAArch64Bytes >> 20) + " MiB");
  return Error::success();
}

Error latebind::writeWeights(StringRef path, const Weights &weights) {
  auto file = object::ObjectFile::createObjectFile(path);
  if (!file)
    return file.takeError();
  std::error_code code;
  raw_fd_ostream os(path, code, sys::fs::CD_OpenExisting);
  if (code)
    return errorCodeToError(code);
  for (const object::SymbolRef &symbol : file->getBinary()->symbols()) {
    auto found = weights.find(cantFail(symbol.getName()));
    if (found == weights.end())
      continue;
    StringRef section = cantFail(cantFail(symbol.getSection())->getContents());
    os.seek(section.begin() - file->getBinary()->getData().begin() +
            cantFail(symbol.getValue()));
    os.write(found->second.data(), found->second.size());
  }
  os.close();
  code = os.error();
  os.clear_error();
  return errorCodeToError(code);
}
