//===- PackGroups.cpp - Packs the weights of grouped products -------------===//

#include "PackGroups.h"

#include "Constants.h"
#include "latebind/Dialect/Kernel/KernelOps.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace latebind;
using kernel::GroupedMatmulOp;

static constexpr int64_t kWidth = GroupedMatmulOp::kPanelWidth;
static constexpr int64_t kWordBytes = GroupedMatmulOp::kColumnBytes;

static int64_t countPanels(ShapedType matrix) {
  return llvm::divideCeilSigned(matrix.getDimSize(0), kWidth);
}

/// The depth is padded with any level, since the input is padded with zeros.
static TypedAttr packWeights(GroupedMatmulOp op, ElementsAttr source) {
  ShapedType type = op.getWeights().getType();
  const auto *row =
      reinterpret_cast<const uint8_t *>(getConstantBytes(source).data());
  int64_t panelBytes =
      op.getGroups() * op.getGroup() * op.getBits() / 8 * kWidth;
  int64_t depth = op.getDepth(), rowBytes = type.getDimSize(1);
  bool isNibbles = op.getBits() == 4;
  return makePacked(source, {countPanels(type), panelBytes}, [&](char *packed) {
    for (int64_t n = 0; n < type.getDimSize(0); ++n, row += rowBytes) {
      char *column = packed + n / kWidth * panelBytes + n % kWidth * kWordBytes;
      for (int64_t k : llvm::seq(depth)) {
        int64_t word = k / kWordBytes;
        int level = isNibbles ? row[k / 2] >> k % 2 * 4 & 0xf : row[k] ^ 0x80;
        int64_t step = isNibbles ? word / 2 : word;
        column[step * kWidth * kWordBytes + k % kWordBytes] |=
            char(isNibbles ? level << word % 2 * 4 : level);
      }
    }
  });
}

static TypedAttr packScales(GroupedMatmulOp op, ElementsAttr source) {
  ShapedType type = op.getScales().getType();
  int64_t groups = type.getDimSize(1),
          bytes = type.getElementTypeBitWidth() / 8;
  const char *scale = getConstantBytes(source).data();
  return makePacked(
      source, {countPanels(type), groups * kWidth}, [&](char *packed) {
        for (int64_t n : llvm::seq(type.getDimSize(0)))
          for (int64_t group = 0; group < groups; ++group, scale += bytes)
            std::copy_n(
                scale, bytes,
                packed + ((n / kWidth * groups + group) * kWidth + n % kWidth) *
                             bytes);
      });
}

LogicalResult latebind::packGroups(Operation *root, TiedLookups &lookups) {
  // Besides a constant, these decide how it is packed.
  using Key = std::tuple<Attribute, Type, unsigned, int64_t, int64_t>;
  DenseMap<Key, TypedAttr> cache;
  SmallVector<std::tuple<ElementsAttr, TypedAttr, int64_t>> ofBytes;
  WalkResult result = root->walk([&](GroupedMatmulOp op) -> WalkResult {
    if (op.getPacked())
      return success();
    OpBuilder builder(op);
    for (OpOperand *operand :
         {&op.getWeightsMutable(), &op.getScalesMutable()}) {
      ElementsAttr source = findConstant(operand->get());
      if (!source || getConstantBytes(source).empty())
        return op.emitOpError("needs constant weights and scales");
      bool isWeights = operand == &op.getWeightsMutable();
      TypedAttr &packed = cache[{source, operand->get().getType(), op.getBits(),
                                 op.getGroup(), op.getDepth()}];
      if (!packed)
        packed = isWeights ? packWeights(op, source) : packScales(op, source);
      if (isWeights && op.getBits() == 8 &&
          source.getType() == operand->get().getType())
        ofBytes.emplace_back(source, packed, op.getGroups() * op.getGroup());
      operand->set(arith::ConstantOp::create(builder, op.getLoc(), packed));
    }
    op.setPacked(true);
    return success();
  });
  for (auto [source, packed, depth] : ofBytes)
    lookups.redirect(source, packed,
                     {/*columnDim=*/0, kWidth, depth, kWordBytes, INT8_MIN});
  return failure(result.wasInterrupted());
}
