//===- LoadTrained.cpp - Applies --trained --------------------------------===//

#include "latebind/Dialect/Late/Training/Passes.h"
#include "latebind/Dialect/Late/Transforms/LoadValue.h"
#include "latebind/Support/Spelling.h"
#include "latebind/Support/WeightsFile.h"

namespace latebind::late {
#define GEN_PASS_DEF_LOADTRAINEDPASS
#include "latebind/Dialect/Late/Training/Passes.h.inc"
} // namespace latebind::late

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

namespace {
struct LoadTrained : late::impl::LoadTrainedPassBase<LoadTrained> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(load()))
      signalPassFailure();
  }

  LogicalResult load() {
    Location nowhere = UnknownLoc::get(&getContext());
    llvm::Expected<StoredTensors> tensors = readWeights(path);
    if (!tensors)
      return emitError(nowhere, toString(tensors.takeError()));

    bool hasAny = false;
    for (GlobalOp global : getOperation().getOps<GlobalOp>()) {
      auto found = tensors->find(global.getVariableName());
      if (found == tensors->end())
        continue;
      if (failed(loadValue(global, found->second, path)))
        return failure();
      hasAny = true;
    }
    if (hasAny)
      return success();
    constexpr size_t kMaxNames = 5;
    SmallVector<StringRef> names(llvm::make_first_range(*tensors));
    return emitError(nowhere) << "--trained: '" << path
                              << "' has none of the model's variables; it has "
                              << quoteNames(names, kMaxNames);
  }
};
} // namespace
