//===- Jit.cpp - Loads a model into this process --------------------------===//
//
// The code is that of a library, but it calls this process's own runtime, so
// that loading takes no linker and no time to compile the runtime.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "latebind/Runtime/Runtime.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

#include <atomic>

using namespace latebind;
using namespace llvm;

static orc::SymbolMap getRuntimeSymbols(orc::LLJIT &jit) {
#define SYMBOL(name)                                                           \
  {                                                                            \
    jit.mangleAndIntern(#name), {                                              \
      orc::ExecutorAddr::fromPtr(&(name)), JITSymbolFlags::Exported            \
    }                                                                          \
  }
  return {SYMBOL(latebind_rt_api),
          SYMBOL(latebind_rt_input_data),
          SYMBOL(latebind_rt_input_dim),
          SYMBOL(latebind_rt_set_output_dim),
          SYMBOL(latebind_rt_shapes_only),
          SYMBOL(latebind_rt_output_data),
          SYMBOL(latebind_rt_state),
          SYMBOL(latebind_rt_next_state),
          SYMBOL(latebind_rt_edit_state),
          SYMBOL(latebind_rt_back_up),
          SYMBOL(latebind_rt_reserve),
          SYMBOL(latebind_rt_fail),
          SYMBOL(latebind_rt_status),
          SYMBOL(latebind_rt_parallel),
          SYMBOL(latebind_rt_flush_denormals),
          SYMBOL(latebind_rt_threads)};
#undef SYMBOL
}

/// The linker is never destroyed, since a model may outlive static objects.
static orc::LLJIT &getLinker() {
  static orc::LLJIT *linker = [] {
    std::unique_ptr<orc::LLJIT> jit =
        cantFail(orc::LLJITBuilder()
                     .setPlatformSetUp(orc::setUpInactivePlatform)
                     .create());
    cantFail(jit->getMainJITDylib().define(
        orc::absoluteSymbols(getRuntimeSymbols(*jit))));
    return jit.release();
  }();
  return *linker;
}

static Expected<std::shared_ptr<const latebind_model>>
link(std::unique_ptr<MemoryBuffer> object) {
  static std::atomic<uint64_t> count;
  orc::LLJIT &jit = getLinker();
  Expected<orc::JITDylib &> created =
      jit.createJITDylib(std::to_string(count++));
  if (!created)
    return created.takeError();
  std::shared_ptr<orc::JITDylib> library(
      &*created, [&jit](orc::JITDylib *unused) {
        consumeError(jit.getExecutionSession().removeJITDylib(*unused));
      });
  library->addToLinkOrder(jit.getMainJITDylib());
  if (Error error = jit.addObjectFile(*library, std::move(object)))
    return error;
  Expected<orc::ExecutorAddr> model = jit.lookup(*library, "latebind_rt_model");
  if (!model)
    return model.takeError();
  return std::shared_ptr<const latebind_model>(
      library, model->toPtr<const latebind_model *>());
}

Expected<std::shared_ptr<const latebind_model>>
latebind::loadIntoProcess(Module &module, const Weights &weights,
                          const ModelInterface &interface,
                          const Variant &variant) {
  if (Error error = prepareModule(module, interface, variant, "model"))
    return error;
  Expected<std::vector<DataSection>> data = placeWeights(module, weights);
  if (!data)
    return data.takeError();
  Expected<Objects> objects = compileInParts(module, variant.target);
  if (!objects)
    return objects.takeError();

  // Objects that are loaded apart might be out of each other's reach.
  SmallVector<char, 0> merged;
  raw_svector_ostream os(merged);
  mergeObjects(
      *objects, *data, [](StringRef name) { return PublicSymbol{name.str()}; },
      os);
  return link(std::make_unique<SmallVectorMemoryBuffer>(
      std::move(merged), /*RequiresNullTerminator=*/false));
}
