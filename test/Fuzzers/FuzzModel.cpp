//===- FuzzModel.cpp - Any text is a model or an error --------------------===//
//
// Takes a model as far as linalg. What follows "--input " anywhere in the text,
// up to the next space, also serves as that flag.
//
//===----------------------------------------------------------------------===//

#include "latebind/Dialect/Late/IR/Elements.h"
#include "latebind/Dialect/Late/IR/LateOps.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"
#include "latebind/Driver/LatePipeline.h"
#include "latebind/Driver/ParseModel.h"
#include "latebind/Driver/Registration.h"

#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SourceMgr.h"

#include <random>

using namespace latebind;
using namespace mlir;

/// Larger variables are valid, but would only be slow to fill.
static constexpr uint64_t kMaxVariableBytes = 1 << 16;

static SmallVector<std::string> findInputFlags(StringRef text) {
  SmallVector<std::string> flags;
  for (StringRef rest : llvm::drop_begin(llvm::split(text, "--input ")))
    flags.emplace_back(rest.take_until(llvm::isSpace));
  return flags;
}

static void lower(ModuleOp module, StringRef text) {
  PassManager resolving(module->getName());
  resolving.addPass(late::createVerifySourcePass());
  resolving.addPass(late::createInstantiateModulesPass());
  resolving.addPass(late::createResolveScopesPass());
  resolving.addPass(late::createBindInputsPass({findInputFlags(text)}));
  resolving.addPass(late::createShapeListsPass());
  resolving.addPass(late::createInferShapesPass());
  if (failed(resolving.run(module)))
    return;
  for (late::GlobalOp global : module.getOps<late::GlobalOp>())
    if (global.getType().hasStaticShape() &&
        late::getByteSize(global.getType()) > kMaxVariableBytes)
      return;

  PassManager lowering(module->getName());
  lowering.addPass(late::createMaterializeVariablesPass());
  buildLinalgPipeline(lowering, /*rewrite=*/false,
                      llvm::Triple("x86_64-linux-gnu"));
  (void)lowering.run(module);
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler handler(sources, &context, llvm::nulls());

  StringRef text(data, size);
  if (OwningOpRef<ModuleOp> module = parseModel(
          llvm::MemoryBuffer::getMemBufferCopy(text), sources, context))
    lower(*module, text);
  return 0;
}

extern "C" size_t LLVMFuzzerMutate(char *data, size_t size, size_t maxSize);

static bool isWordCharacter(char c) {
  return llvm::isAlnum(c) || StringRef("%@#!_.").contains(c);
}

/// Most changes of a byte stop at the lexer, so mostly this changes a number, or
/// puts one word or line in the place of another.
extern "C" size_t LLVMFuzzerCustomMutator(char *data, size_t size,
                                          size_t maxSize, unsigned seed) {
  static constexpr StringRef kNumbers[] = {
      "0", "1", "2", "3", "17", "-1", "?", "2147483648", "9223372036854775807"};
  std::minstd_rand random(seed);
  unsigned kind = random() % 4;
  auto belongs = [&](char c) {
    return kind == 1   ? llvm::isDigit(c)
           : kind == 2 ? isWordCharacter(c)
                       : c != '\n';
  };
  SmallVector<StringRef> parts;
  for (StringRef rest(data, size); kind && !rest.empty();) {
    rest = rest.drop_until(belongs);
    parts.push_back(rest.take_while(belongs));
    rest = rest.drop_front(parts.back().size());
  }
  if (parts.empty())
    return LLVMFuzzerMutate(data, size, maxSize);

  StringRef old = parts[random() % parts.size()];
  // A word with the same first character is likely to be of the same kind.
  if (kind == 2)
    llvm::erase_if(parts, [&](StringRef part) {
      return !part.starts_with(old.take_front());
    });
  std::string text(data, size);
  text.replace(old.data() - data, old.size(),
               kind == 1 ? kNumbers[random() % std::size(kNumbers)]
                         : parts[random() % parts.size()]);
  return text.copy(data, maxSize);
}
