//===- MachineCode.cpp - Runs LLVM's optimizer and back end ---------------===//

#include "Steps.h"
#include "WebAssembly.h"

#include "llvm/Analysis/RuntimeLibcallInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <mutex>

using namespace latebind;
using namespace llvm;

/// A kernel takes each word of each buffer's descriptor, and uses few of them.
static constexpr StringLiteral kCallPipeline =
    "function(lower-expect,sroa,early-cse,simplifycfg,adce),"
    "deadargelim,globaldce";

/// The loops arrive tiled, unrolled and vectorized, so this only tidies up.
static constexpr StringLiteral kPipeline =
    "cgscc(inline,function-attrs),"
    "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,"
    "simplifycfg,loop-mssa(licm,loop-rotate,licm),"
    "loop(indvars,loop-deletion),gvn,instcombine<no-verify-fixpoint>,"
    // That splits the sums in addresses, whose first parts can leave their
    // loops.
    "early-cse,loop-mssa(licm),adce,simplifycfg),"
    "deadargelim,function(adce),globaldce";

static void initializeTargets() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  LLVMInitializeX86AsmParser();
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
  LLVMInitializeARMTargetInfo();
  LLVMInitializeARMTarget();
  LLVMInitializeARMTargetMC();
  LLVMInitializeARMAsmPrinter();
  LLVMInitializeWebAssemblyTargetInfo();
  LLVMInitializeWebAssemblyTarget();
  LLVMInitializeWebAssemblyTargetMC();
  LLVMInitializeWebAssemblyAsmPrinter();
}

Expected<std::unique_ptr<TargetMachine>>
latebind::createTargetMachine(const CpuTarget &target) {
  static std::once_flag once;
  std::call_once(once, initializeTargets);

  std::string error;
  const Target *backEnd = TargetRegistry::lookupTarget(target.triple, error);
  if (!backEnd)
    return createStringError(error);
  // A 32-bit program is linked whole, and drops the functions it does not call.
  TargetOptions options;
  bool isStatic = target.triple.isArch32Bit();
  options.FunctionSections = options.DataSections = isStatic;
  // Generated functions name their own features. The rest has to run on any
  // CPU, if only to refuse it.
  return std::unique_ptr<TargetMachine>(backEnd->createTargetMachine(
      target.triple, target.baselineCpu, /*Features=*/"", options,
      isStatic ? Reloc::Static : Reloc::PIC_));
}

static void runPasses(Module &module, const CpuTarget &target,
                      StringRef pipeline) {
  std::unique_ptr<TargetMachine> machine =
      cantFail(createTargetMachine(target));
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager callGraph;
  ModuleAnalysisManager modules;
  PassBuilder builder(machine.get());
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);

  ModulePassManager passes;
  cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

void latebind::simplifyCalls(Module &module, const CpuTarget &target) {
  runPasses(module, target, kCallPipeline);
}

void latebind::optimize(Module &module, const CpuTarget &target) {
  runPasses(module, target, kPipeline);
}

void latebind::dropUnusedText(Module &module, const CpuTarget &target) {
  runPasses(module, target, "deadargelim,function(sroa,dse,adce),globaldce");
}

void latebind::instrument(Module &module, const CpuTarget &target,
                          Sanitizer sanitizer) {
  if (sanitizer == Sanitizer::None)
    return;
  bool isAddress = sanitizer == Sanitizer::Address;
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    function.addFnAttr(isAddress ? Attribute::SanitizeAddress
                                 : Attribute::SanitizeThread);
    // A report's stack trace follows these.
    function.addFnAttr("frame-pointer", "all");
  }
  runPasses(module, target, isAddress ? "asan" : "tsan-module,function(tsan)");
  // GCC's runtime lacks these, and both compilers' intercept the plain ones.
  for (std::string name : {"memcpy", "memmove", "memset"})
    if (Function *checked = module.getFunction("__tsan_" + name))
      checked->replaceAllUsesWith(
          module.getOrInsertFunction(name, checked->getFunctionType())
              .getCallee());
}

/// The back end writes numbers one by one, but a string all at once. LLVM keeps
/// one copy of equal bytes, whatever their type.
static void storeArraysAsBytes(Module &module) {
  for (GlobalVariable &global : module.globals()) {
    if (!global.hasInitializer() || !global.getAlign())
      continue;
    if (auto *array = dyn_cast<ConstantDataArray>(global.getInitializer()))
      global.replaceInitializer(ConstantDataArray::getString(
          module.getContext(), array->getRawDataValues(), /*AddNull=*/false));
  }
}

/// Without an instruction for it, LLVM would call `roundeven`, which few C
/// libraries have.
static void useRintToRound(Module &module, const CpuTarget &target) {
  for (Function &function : make_early_inc_range(module)) {
    if (function.getIntrinsicID() != Intrinsic::roundeven ||
        target.triple.isAArch64())
      continue;
    function.replaceAllUsesWith(Intrinsic::getOrInsertDeclaration(
        &module, Intrinsic::rint, function.getReturnType()));
    function.eraseFromParent();
  }
}

/// LLVM 22 crashes if it has to make an integer of a comparison of 32 or 64
/// lanes for WebAssembly, as it does for the mask of a load.
static void splitWideComparisons(Function &function) {
  constexpr unsigned kMaxLanes = 16;
  for (Instruction &op : make_early_inc_range(instructions(function))) {
    auto *type = dyn_cast<FixedVectorType>(op.getType());
    unsigned lanes = type && isa<CmpInst>(op) ? type->getNumElements() : 0;
    if (lanes != 32 && lanes != 64)
      continue;
    IRBuilder<> builder(&op);
    SmallVector<Value *> pieces;
    for (unsigned first = 0; first < lanes; first += kMaxLanes) {
      SmallVector<int> taken = createSequentialMask(first, kMaxLanes, 0);
      Value *lhs = builder.CreateShuffleVector(op.getOperand(0), taken);
      Value *rhs = builder.CreateShuffleVector(op.getOperand(1), taken);
      pieces.push_back(
          builder.CreateCmp(cast<CmpInst>(op).getPredicate(), lhs, rhs));
    }
    op.replaceAllUsesWith(concatenateVectors(builder, pieces));
    op.eraseFromParent();
  }
}

/// Adds the back end to `passes`, as `TargetMachine::addPassesToEmitFile` does,
/// which has no way to leave out a pass. Returns false if it cannot.
static bool addBackEnd(legacy::PassManager &passes, TargetMachine &machine,
                       CodeGenFileType type, raw_pwrite_stream &os) {
  TargetPassConfig *config = machine.createPassConfig(passes);
  auto *moduleInfo = new MachineModuleInfoWrapperPass(&machine);
  passes.add(config);
  passes.add(moduleInfo);
  passes.add(new TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
  passes.add(new RuntimeLibraryInfoWrapper(machine.getTargetTriple()));
  config->setDisableVerify(true);
  if (machine.getTargetTriple().isX86()) {
    // With only 16 registers, the scheduler hoists a tile's loads and then has
    // to spill its sums. x86 CPUs reorder instructions anyway.
    config->disablePass(&MachineSchedulerID);
    // This may move a prologue to where r11 is live, which LLVM's loop of stack
    // probes overwrites.
    config->disablePass(&ShrinkWrapID);
  }

  if (config->addISelPasses())
    return false;
  config->addMachinePasses();
  config->setInitialized();
  if (machine.addAsmPrinter(passes, os, /*DwoOut=*/nullptr, type,
                            moduleInfo->getMMI().getContext()))
    return false;
  passes.add(createFreeMachineFunctionPass());
  return true;
}

Error latebind::writeMachineCode(Module &module, const CpuTarget &target,
                                 CodeGenFileType type, raw_pwrite_stream &os) {
  Expected<std::unique_ptr<TargetMachine>> machine =
      createTargetMachine(target);
  if (!machine)
    return machine.takeError();
  storeArraysAsBytes(module);
  useRintToRound(module, target);
  if (target.triple.isWasm()) {
    for_each(module, splitWideComparisons);
    shareAddresses(module);
  }
  // A large frame must not step over the guard page into the host's memory.
  // Windows has probes of its own, and a 32-bit target has no such page.
  if (target.triple.isArch64Bit() && !target.triple.isOSWindows())
    for (Function &function : module)
      function.addFnAttr("probe-stack", "inline-asm");
  // On Arm, any function that might unwind would link the unwinder.
  if (target.triple.isThumb())
    for (Function &function : module)
      function.setDoesNotThrow();
  legacy::PassManager passes;
  if (!addBackEnd(passes, **machine, type, os))
    return createStringError("LLVM cannot write code for " +
                             target.triple.str());
  passes.run(module);
  return Error::success();
}

Expected<std::unique_ptr<MemoryBuffer>>
latebind::compileToObject(Module &module, const CpuTarget &target) {
  SmallVector<char, 0> object;
  raw_svector_ostream os(object);
  if (Error error =
          writeMachineCode(module, target, CodeGenFileType::ObjectFile, os))
    return error;
  return std::make_unique<SmallVectorMemoryBuffer>(
      std::move(object), /*RequiresNullTerminator=*/false);
}
