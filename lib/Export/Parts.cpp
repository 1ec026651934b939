//===- Parts.cpp - Compiles a large module on several threads -------------===//
//
// The kernels are divided into parts, each of which becomes an object file in
// an LLVM context of its own. The division follows from the code alone, so the
// objects are the same whatever the number of threads.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <mutex>

using namespace latebind;
using namespace llvm;

/// Enough work that setting LLVM up again is a small part of it.
static constexpr size_t kMinPartInstructions = 3000;
/// Taking out each part costs a pass over all of the module's symbols.
static constexpr size_t kMaxParts = 64;

using Part = SmallPtrSet<Function *, 16>;

/// Returns nothing if there are too few kernels to share.
static std::vector<Part> divideKernels(Module &module) {
  auto kernels = make_filter_range(module, [](Function &function) {
    return !function.isDeclaration() &&
           function.hasFnAttribute(Attribute::NoInline);
  });
  size_t total = 0;
  for (Function &kernel : kernels)
    total += kernel.getInstructionCount();
  size_t count = std::min(total / kMinPartInstructions, kMaxParts);
  if (count < 2)
    return {};

  std::vector<Part> parts(count);
  size_t taken = 0;
  for (Function &kernel : kernels) {
    size_t size = kernel.getInstructionCount();
    parts[(taken + size / 2) * count / total].insert(&kernel);
    taken += size;
  }
  erase_if(parts, std::mem_fn(&Part::empty));
  return parts;
}

void latebind::shareWithinLibrary(GlobalValue &global) {
  global.setLinkage(GlobalValue::ExternalLinkage);
  global.setVisibility(GlobalValue::HiddenVisibility);
}

/// Moves the functions of `part` out of `module`, and returns them as bitcode.
static std::string takePart(Module &module, const Part &part) {
  for (Function *kernel : part)
    shareWithinLibrary(*kernel);
  ValueToValueMapTy copies;
  std::unique_ptr<Module> copy =
      CloneModule(module, copies, [&](const GlobalValue *global) {
        return isa<Function>(global) && part.contains(cast<Function>(global));
      });
  for (GlobalValue &global : module.global_values()) {
    auto *twin = cast<GlobalValue>(copies[&global]);
    if (twin->isDeclaration() && twin->use_empty()) {
      twin->eraseFromParent();
    } else if (global.hasLocalLinkage()) {
      shareWithinLibrary(global);
      shareWithinLibrary(*twin);
    }
  }
  for (Function *kernel : part)
    kernel->deleteBody();

  std::string bitcode;
  raw_string_ostream os(bitcode);
  WriteBitcodeToFile(*copy, os);
  return bitcode;
}

Expected<Objects> latebind::compileInParts(Module &module,
                                           const CpuTarget &target) {
  simplifyCalls(module, target);
  std::vector<Part> parts = divideKernels(module);
  Objects objects(parts.size() + 1);
  std::mutex lock;
  Error errors = Error::success();
  auto compile = [&](Module &code, size_t number) {
    optimize(code, target);
    Error error = compileToObject(code, target).moveInto(objects[number]);
    std::scoped_lock held(lock);
    errors = joinErrors(std::move(errors), std::move(error));
  };

  // No thread outlives the call, so that the process may fork.
  DefaultThreadPool pool;
  for (size_t index : seq(parts.size())) {
    pool.async([&, index, bitcode = takePart(module, parts[index])] {
      LLVMContext context;
      context.setDiscardValueNames(true);
      compile(*cantFail(parseBitcodeFile({bitcode, "part"}, context)),
              index + 1);
    });
  }
  compile(module, 0);
  pool.wait();
  if (errors)
    return errors;
  return objects;
}
