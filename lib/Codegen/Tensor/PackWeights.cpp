//===- PackWeights.cpp - Lay constants out in the order they are read -----===//

#include "PackedLayout.h"
#include "latebind/Codegen/Passes.h"
#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectResourceBlobManager.h"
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
/// A lookup in panels reads across cache lines. From this size on, that is
/// little beside the product, and a second copy would crowd the cache.
static constexpr int64_t kMinTiedElements = 1 << 16;

/// Returns the offset of each iteration of `loops`.
static SmallVector<int64_t> getOffsets(const PackedLayout::Loops &loops) {
  SmallVector<int64_t> offsets{0};
  for (auto [size, stride] : loops) {
    SmallVector<int64_t> nested;
    for (int64_t offset : offsets)
      for (int64_t step : llvm::seq(size))
        nested.push_back(offset + step * stride);
    offsets = std::move(nested);
  }
  return offsets;
}

static SmallVector<int64_t> getPaddedDepths(const PackedLayout &layout) {
  SmallVector<int64_t> padded;
  for (auto [step, offset] : llvm::enumerate(getOffsets(layout.depths))) {
    padded.push_back(offset);
    if ((step + 1) % layout.depthRun == 0)
      padded.resize(llvm::alignTo(padded.size(), layout.depthLanes), kPadding);
  }
  return padded;
}

/// Fills `packed`, which starts as zeros, from elements of `bytes` in `source`.
static void copyPanels(const char *source, const PackedLayout &layout,
                       int64_t bytes, char *packed) {
  int64_t lanes = layout.depthLanes;
  SmallVector<int64_t> depths = getPaddedDepths(layout);
  for (int64_t batch : getOffsets(layout.batches)) {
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
  int64_t bytes = type.getElementTypeBitWidth() / 8;
  ArrayRef<char> data;
  SmallVector<char> repeated;
  StringRef name = "weights";
  if (auto dense = dyn_cast<DenseElementsAttr>(source)) {
    if (dense.isSplat() && layout.depthLanes == 1)
      return dense.resizeSplat(type);
    data = dense.getRawData();
    if (dense.isSplat()) {
      for (int64_t count = dense.size(); count > 0; --count)
        llvm::append_range(repeated, data);
      data = repeated;
    }
  } else if (auto resource = dyn_cast<DenseResourceElementsAttr>(source)) {
    data = resource.getData();
    name = resource.getRawHandle().getKey();
  }
  if (data.empty() || data.size() != size_t(source.getNumElements() * bytes))
    return {};

  AsmResourceBlob blob = HeapAsmResourceBlob::allocate(
      type.getNumElements() * bytes, alignof(int64_t));
  llvm::fill(blob.getMutableData(), 0);
  copyPanels(data.data(), layout, bytes, blob.getMutableData().data());
  return DenseResourceElementsAttr::get(type, (name + "_packed").str(),
                                        std::move(blob));
}

/// Returns the dim of `matrix` that holds the columns of `layout`, if its other
/// dim is the depth, with one step to each row of a panel.
static std::optional<unsigned> findColumnDim(ShapedType matrix,
                                             const PackedLayout &layout) {
  if (matrix.getRank() != 2 || layout.depthLanes != 1 ||
      matrix.getNumElements() != layout.columns * layout.paddedDepth)
    return std::nullopt;
  unsigned dim = layout.columnStride == 1 ? 1 : 0;
  int64_t depthStride = dim == 1 ? layout.columns : 1;
  SmallVector<int64_t> depths = getOffsets(layout.depths);
  bool isInOrder = llvm::all_of(llvm::enumerate(depths), [&](auto step) {
    return step.value() == int64_t(step.index()) * depthStride;
  });
  if (!isInOrder || matrix.getDimSize(dim) != layout.columns)
    return std::nullopt;
  return dim;
}

/// If all that still reads the `constants` of one matrix looks elements up, as
/// a tied embedding does, has it find them in `packed`. The matrix is then
/// stored only once.
static bool redirectLookups(ArrayRef<arith::ConstantOp> constants,
                            const PackedLayout &layout, TypedAttr packed) {
  auto matrix = cast<ShapedType>(constants.front()->getResult(0).getType());
  std::optional<unsigned> dim = findColumnDim(matrix, layout);
  auto isLookup = [](Operation *user) {
    return isa<tensor::ExtractOp>(user) || isOpTriviallyDead(user);
  };
  if (!dim || matrix.getNumElements() < kMinTiedElements ||
      !llvm::all_of(constants, [&](Operation *constant) {
        return llvm::all_of(constant->getUsers(), isLookup);
      }))
    return false;

  for (arith::ConstantOp constant : constants) {
    SmallVector<tensor::ExtractOp> lookups;
    for (Operation *user : constant->getUsers())
      if (auto lookup = dyn_cast<tensor::ExtractOp>(user))
        lookups.push_back(lookup);
    if (lookups.empty())
      continue;
    ImplicitLocOpBuilder b(constant.getLoc(), constant);
    Value panels = native::ReshapeOp::create(
        b, arith::ConstantOp::create(b, packed),
        getAsIndexOpFoldResult(
            b.getContext(),
            {llvm::divideCeilSigned(layout.columns, layout.width),
             layout.paddedDepth, layout.width}));
    Value width = arith::ConstantIndexOp::create(b, layout.width);
    for (tensor::ExtractOp lookup : lookups) {
      b.setInsertionPoint(lookup);
      Value column = lookup.getIndices()[*dim];
      Value panel = arith::DivUIOp::create(b, column, width);
      Value place = arith::RemUIOp::create(b, column, width);
      lookup->setOperands(
          {panels, panel, lookup.getIndices()[1 - *dim], place});
    }
  }
  return true;
}

namespace {
struct PackWeightsPass : latebind::impl::PackWeightsPassBase<PackWeightsPass> {
  void runOnOperation() override {
    DenseMap<Attribute, std::map<PackedLayout, TypedAttr>> cache;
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

    llvm::MapVector<Attribute, SmallVector<arith::ConstantOp>> originals;
    getOperation()->walk([&](arith::ConstantOp op) {
      if (cache.contains(op.getValue()))
        originals[op.getValue()].push_back(op);
    });
    for (auto &[source, constants] : originals)
      for (auto &[layout, packed] : cache[source])
        if (packed && redirectLookups(constants, layout, packed))
          break;
  }
};
} // namespace
