//===- Observer.cpp - What a profiled library's probes call ---------------===//
//
// This is all the runtime that a profile needs: the clock and the records are
// the host's. It is made here so that no other library holds any of it.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace latebind;
using namespace llvm;

void latebind::addObserver(Module &module) {
  LLVMContext &context = module.getContext();
  IRBuilder<> b(context);
  auto *observer = new GlobalVariable(
      module, b.getPtrTy(), /*isConstant=*/false, GlobalValue::InternalLinkage,
      ConstantPointerNull::get(b.getPtrTy()), "observer");

  Function *observe = Function::Create(
      FunctionType::get(b.getVoidTy(), b.getPtrTy(), /*isVarArg=*/false),
      GlobalValue::ExternalLinkage, "latebind_observe", module);
  b.SetInsertPoint(BasicBlock::Create(context, "", observe));
  b.CreateStore(observe->getArg(0), observer)
      ->setAtomic(AtomicOrdering::Monotonic);
  b.CreateRetVoid();

  Function *probe = module.getFunction("latebind_rt_probe");
  if (!probe)
    return;
  probe->setLinkage(GlobalValue::InternalLinkage);
  probe->addFnAttr(Attribute::NoInline);
  b.SetInsertPoint(BasicBlock::Create(context, "", probe));
  auto *report = BasicBlock::Create(context, "", probe);
  auto *done = BasicBlock::Create(context, "", probe);
  LoadInst *callee = b.CreateLoad(b.getPtrTy(), observer);
  callee->setAtomic(AtomicOrdering::Monotonic);
  b.CreateCondBr(b.CreateIsNull(callee), done, report);
  b.SetInsertPoint(report);
  b.CreateCall(probe->getFunctionType(), callee,
               to_vector_of<Value *>(make_pointer_range(probe->args())))
      ->setTailCall();
  b.CreateRetVoid();
  b.SetInsertPoint(done);
  b.CreateRetVoid();
}
