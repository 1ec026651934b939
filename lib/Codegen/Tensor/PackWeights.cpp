//===- PackWeights.cpp - Lay constants out in the order they are read -----===//

#include "Constants.h"
#include "PackGroups.h"
#include "PackedLayout.h"
#include "TiedLookups.h"
#include "latebind/Codegen/Passes.h"
#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/MapVector.h"

#include <map>

namespace latebind {
#define GEN_PASS_DEF_PACKWEIGHTSPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;

/// The offset of a step of the depth that only fills out a register.
static constexpr int64_t kPadding = -1;

static SmallVector<int64_t> getPaddedDepths(const PackedLayout &layout) {
  SmallVector<int64_t> padded;
  for (auto [step, offset] : llvm::enumerate(listOffsets(layout.depths))) {
    padded.push_back(offset);
    if ((step + 1) % layout.depthRun == 0)
      padded.resize(llvm::alignTo(padded.size(), layout.stepDepth), kPadding);
  }
  return padded;
}

/// Fills `packed`, which starts as zeros, from elements of `bytes` in `source`.
static void copyPanels(const char *source, const PackedLayout &layout,
                       int64_t bytes, char *packed) {
  int64_t lanes = layout.stepDepth;
  SmallVector<int64_t> depths = getPaddedDepths(layout);
  for (int64_t batch : listOffsets(layout.batches)) {
    for (int64_t first = 0; first < layout.columns; first += layout.width) {
      int64_t used = std::min(layout.width, layout.columns - first);
      for (auto [step, depth] : llvm::enumerate(depths)) {
        if (depth == kPadding)
          continue;
        const char *from =
            source + (batch + depth + first * layout.columnStride) * bytes;
        char *to = packed +
                   (step / lanes * lanes * layout.width + step % lanes) * bytes;
        if (layout.columnStride == 1 && lanes == 1)
          std::memcpy(to, from, used * bytes);
        else
          for (int64_t n : llvm::seq(used))
            std::memcpy(to + n * lanes * bytes,
                        from + n * layout.columnStride * bytes, bytes);
      }
      packed += layout.paddedDepth * layout.width * bytes;
    }
  }
}

/// Returns null if the data of `source` is not at hand.
static TypedAttr pack(ElementsAttr source, const PackedLayout &layout) {
  auto type = RankedTensorType::get(layout.shape, source.getElementType());
  if (source.isSplat() && layout.stepDepth == 1)
    return cast<DenseElementsAttr>(source).resizeSplat(type);
  ArrayRef<char> data = getConstantBytes(source);
  if (data.empty())
    return {};
  return makePacked(source, layout.shape, [&](char *packed) {
    copyPanels(data.data(), layout, type.getElementTypeBitWidth() / 8, packed);
  });
}

/// Returns the dim of `matrix` that holds the columns of `layout`, if its other
/// dim is the depth, in order and without padding.
static std::optional<unsigned> findColumnDim(ShapedType matrix,
                                             const PackedLayout &layout) {
  if (matrix.getRank() != 2 ||
      matrix.getNumElements() != layout.columns * layout.paddedDepth)
    return std::nullopt;
  unsigned dim = layout.columnStride == 1 ? 1 : 0;
  int64_t depthStride = dim == 1 ? layout.columns : 1;
  SmallVector<int64_t> depths = listOffsets(layout.depths);
  bool isInOrder = llvm::all_of(llvm::enumerate(depths), [&](auto step) {
    return step.value() == int64_t(step.index()) * depthStride;
  });
  if (!isInOrder || matrix.getDimSize(dim) != layout.columns)
    return std::nullopt;
  return dim;
}

/// Has lookups in the matrix `source` find its elements in `packed`, if they
/// can.
static bool findInPanels(TiedLookups &lookups, ElementsAttr source,
                         const PackedLayout &layout, TypedAttr packed) {
  std::optional<unsigned> dim = findColumnDim(source.getShapedType(), layout);
  return dim && lookups.redirect(
                    source, packed,
                    {*dim, layout.width, layout.paddedDepth, layout.stepDepth});
}

namespace {
struct PackWeightsPass : latebind::impl::PackWeightsPassBase<PackWeightsPass> {
  void runOnOperation() override {
    llvm::MapVector<ElementsAttr, std::map<PackedLayout, TypedAttr>> cache;
    getOperation()->walk([&](kernel::MatmulOp op) {
      ElementsAttr source = op.getConstantRhs();
      if (!source || !op.getTiling())
        return;
      PackedLayout layout(op);
      TypedAttr &packed = cache[source][layout];
      if (!packed)
        packed = pack(source, layout);
      if (!packed)
        return;

      OpBuilder builder(op);
      layout.apply(op, arith::ConstantOp::create(builder, op.getLoc(), packed));
    });

    TiedLookups lookups(getOperation());
    for (auto &[source, layouts] : cache)
      for (auto &[layout, packed] : layouts)
        if (packed && findInPanels(lookups, source, layout, packed))
          break;
    if (failed(packGroups(getOperation(), lookups)))
      signalPassFailure();
  }
};
} // namespace
