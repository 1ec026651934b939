//===- LoadWeights.cpp - Applies --weights --------------------------------===//

#include "latebind/Dialect/Late/IR/Elements.h"
#include "latebind/Dialect/Late/IR/LateOps.h"
#include "latebind/Dialect/Late/Transforms/LoadValue.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"
#include "latebind/Support/ModelInterface.h"
#include "latebind/Support/WeightsFile.h"

namespace latebind::late {
#define GEN_PASS_DEF_LOADWEIGHTSPASS
#include "latebind/Dialect/Late/Transforms/Passes.h.inc"
} // namespace latebind::late

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

/// Refers to the mapped file where it is aligned, which writers see to.
static AsmResourceBlob makeBlob(const StoredTensor &tensor) {
  size_t alignment = getByteWidth(*tensor.getDType());
  if (!llvm::isAddrAligned(llvm::Align(alignment), tensor.data.data()))
    return HeapAsmResourceBlob::allocateAndCopyWithAlign(tensor.data,
                                                         alignment);
  return UnmanagedAsmResourceBlob::allocateWithAlign(
      tensor.data, alignment,
      [owner = tensor.owner](void *, size_t, size_t) {});
}

LogicalResult late::loadValue(GlobalOp global, StoredTensor tensor,
                              StringRef path) {
  DType dtype = *getDType(global.getType().getElementType());
  auto error = [&] {
    return emitError(global.getLoc())
           << "variable '" << global.getVariableName() << "' ";
  };
  if (dtype == DType::F32 && isHalf(tensor.getDType().value_or(dtype)))
    tensor = tensor.widen();
  if (std::optional<DType> stored = tensor.getDType(); stored != dtype)
    return error() << "is " << latebind::getName(dtype) << ", but is "
                   << (stored ? latebind::getName(*stored)
                              : StringRef(tensor.dtypeName))
                   << " in " << path;
  if (static_cast<int64_t>(tensor.shape.size()) > kMaxRank)
    return error() << "has rank " << tensor.shape.size() << " in " << path;
  RankedTensorType type = global.getType().clone(tensor.shape);
  global.setType(type);
  global.setValueAttr(
      makeElements(type, global.getVariableName(), makeBlob(tensor)));
  return success();
}

namespace {

struct LoadWeights : latebind::late::impl::LoadWeightsPassBase<LoadWeights> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(contents ? loadAll(*contents) : loadFile()))
      signalPassFailure();
  }

  LogicalResult loadFile() {
    llvm::Expected<StoredTensors> tensors = readWeights(path);
    if (!tensors)
      return emitError(UnknownLoc::get(&getContext()),
                       toString(tensors.takeError()));
    return loadAll(*tensors);
  }

  LogicalResult loadAll(const StoredTensors &tensors) {
    SmallVector<GlobalOp> missing;
    for (GlobalOp global : getOperation().getOps<GlobalOp>()) {
      auto entry = tensors.find(global.getVariableName());
      if (entry != tensors.end()) {
        if (failed(loadValue(global, entry->second, path)))
          return failure();
      } else if (!global.getIsLocal()) {
        missing.push_back(global);
      }
    }
    return missing.empty() ? success() : reportMissing(missing, tensors);
  }

  LogicalResult reportMissing(MutableArrayRef<GlobalOp> missing,
                              const StoredTensors &tensors) {
    SymbolTable symbols(getOperation());
    SmallVector<StringRef> names, unused;
    for (GlobalOp global : missing)
      names.push_back(global.getVariableName());
    for (const std::string &name : llvm::make_first_range(tensors))
      if (!symbols.lookup("/" + name))
        unused.push_back(name);

    std::vector<std::string> lines = explainMissingWeights(path, names, unused);
    InFlightDiagnostic error = emitError(missing.front().getLoc(), lines[0]);
    for (const std::string &line : llvm::drop_begin(lines))
      error.attachNote() << line;
    return error;
  }

  std::shared_ptr<const StoredTensors> contents;
};

} // namespace

std::unique_ptr<Pass>
late::createLoadWeightsPass(LoadWeightsPassOptions options,
                            std::shared_ptr<const StoredTensors> contents) {
  auto pass = std::make_unique<LoadWeights>(std::move(options));
  pass->contents = std::move(contents);
  return pass;
}
