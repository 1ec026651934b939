//===- LoadWeights.cpp - Applies --weights --------------------------------===//

#include "latebind/IR/Elements.h"
#include "latebind/IR/LateOps.h"
#include "latebind/Support/ModelInterface.h"
#include "latebind/Support/Safetensors.h"
#include "latebind/Support/Spelling.h"
#include "latebind/Transforms/Passes.h"

namespace latebind::late {
#define GEN_PASS_DEF_LOADWEIGHTSPASS
#include "latebind/Transforms/Passes.h.inc"
} // namespace latebind::late

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

/// Looking for a near name takes time in proportion to the file.
static constexpr size_t kMaxSuggestions = 5;

/// Refers to the mapped file where it is aligned, which writers see to.
static AsmResourceBlob makeBlob(const SafetensorsFile &file,
                                const SafetensorsFile::Tensor &tensor) {
  size_t alignment = getByteWidth(*tensor.dtype);
  if (!llvm::isAddrAligned(llvm::Align(alignment), tensor.data.data()))
    return HeapAsmResourceBlob::allocateAndCopyWithAlign(tensor.data,
                                                         alignment);
  return UnmanagedAsmResourceBlob::allocateWithAlign(
      tensor.data, alignment,
      [owner = file.getBuffer()](void *, size_t, size_t) {});
}

namespace {

struct LoadWeights : latebind::late::impl::LoadWeightsPassBase<LoadWeights> {
  using Base::Base;

  void runOnOperation() override {
    llvm::Expected<SafetensorsFile> file = SafetensorsFile::open(path);
    if (!file) {
      emitError(UnknownLoc::get(&getContext()), toString(file.takeError()));
      return signalPassFailure();
    }
    SmallVector<GlobalOp> missing;
    for (GlobalOp global : getOperation().getOps<GlobalOp>()) {
      auto entry = file->getTensors().find(global.getVariableName());
      if (entry != file->getTensors().end()) {
        if (failed(load(global, *file, entry->second)))
          return signalPassFailure();
      } else if (!global.getIsLocal()) {
        missing.push_back(global);
      }
    }
    if (!missing.empty()) {
      reportMissing(missing, *file);
      signalPassFailure();
    }
  }

  /// Leaves comparing the shapes to inference, which knows the lazy dims.
  LogicalResult load(GlobalOp global, const SafetensorsFile &file,
                     const SafetensorsFile::Tensor &tensor) {
    DType dtype = *getDType(global.getType().getElementType());
    auto error = [&] {
      return emitError(global.getLoc())
             << "variable '" << global.getVariableName() << "' ";
    };
    if (tensor.dtype != dtype)
      return error() << "is " << latebind::getName(dtype) << ", but is "
                     << (tensor.dtype ? latebind::getName(*tensor.dtype)
                                      : StringRef(tensor.dtypeName))
                     << " in " << path;
    if (static_cast<int64_t>(tensor.shape.size()) > kMaxRank)
      return error() << "has rank " << tensor.shape.size() << " in " << path;
    RankedTensorType type = global.getType().clone(tensor.shape);
    global.setType(type);
    global.setValueAttr(
        makeElements(type, global.getVariableName(), makeBlob(file, tensor)));
    return success();
  }

  void reportMissing(MutableArrayRef<GlobalOp> missing,
                     const SafetensorsFile &file) {
    InFlightDiagnostic error = emitError(missing.front().getLoc());
    error << path << " has no value for "
          << quoteNames(llvm::map_to_vector(missing, [](GlobalOp global) {
               return global.getVariableName();
             }));

    SymbolTable symbols(getOperation());
    SmallVector<StringRef> unused;
    for (const std::string &name : llvm::make_first_range(file.getTensors()))
      if (!symbols.lookup("/" + name))
        unused.push_back(name);
    for (GlobalOp global : missing.take_front(kMaxSuggestions))
      if (auto nearest = findNearest(global.getVariableName(), unused))
        error.attachNote(global.getLoc())
            << "the nearest to '" << global.getVariableName()
            << "' in the file is '" << *nearest << "'";
  }
};

} // namespace
