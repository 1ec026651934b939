//===- BlockProducts.cpp - Products by weights in blocks ------------------===//

#include "BlockProducts.h"

#include "../Translator.h"
#include "Conventions.h"
#include "Levels.h"
#include "OpTable.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/Quantization.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Support/Levels.h"
#include "latebind/Support/MlirTypes.h"

#include <numeric>

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

namespace {

/// Weights with a row for each column of the product.
struct BlockWeights {
  Tensor multiply(Tensor x, bool roundsInput) const;

  /// As `late.grouped_matmul` takes them.
  Tensor levels, scales;
  /// What each block adds to its levels before it scales them, in f32.
  std::optional<Tensor> offsets;
  int64_t blockSize;
};

} // namespace

static Tensor sumBlocks(Tensor x, int64_t blockSize) {
  SizeList shape = Size::allOf(x);
  if (x.getBuilder().hasError())
    return x;
  Size depth = shape.pop_back_val(), count = countBlocks(depth, blockSize);
  if (Size lack = count * blockSize - depth; lack.getStatic() != 0)
    x = padEnd(x, -1, lack);
  return reduce(Reduction::Sum,
                reshape(x, join({shape, count, Size(blockSize)})), {{-1}});
}

Tensor BlockWeights::multiply(Tensor x, bool roundsInput) const {
  int64_t group =
      blockSize <= kMaxGroup ? blockSize : std::gcd(blockSize, kMaxGroup);
  Tensor groupScales = scales;
  if (group != blockSize) {
    Tensor count =
        countBlocks(Size::of(x, -1), group).toScalar(x.getBuilder(), 64);
    groupScales =
        gather(scales, floorDiv(range(0, count), blockSize / group), 1);
  }
  Tensor product = groupedMatmul(x, levels, groupScales, group, roundsInput);
  if (!offsets)
    return product;
  Tensor shifts = *offsets * convert(scales, offsets->getElementType());
  Tensor sums = sumBlocks(x, blockSize);
  bool isRow = x.getRank() == 1;
  Tensor rest = matmul(isRow ? expandDims(sums, 0) : sums, shifts, false,
                       /*transposeRhs=*/true);
  return product + (isRow ? squeeze(rest, {{0}}) : rest);
}

/// Takes 128 from each of some unsigned bytes. Integers wrap.
static Tensor centerBytes(Tensor bytes) {
  return convert(bytes - 128,
                 getModelType(bytes.getBuilder().getContext(), DType::I8));
}

/// Takes a matrix with four levels in each byte, and gives each a nibble. The
/// middle level moves from 2 to 8.
static Tensor widenToNibbles(Tensor bytes) {
  Tensor pairs = unpackLevels(bytes, 4, Size::of(bytes, 1) * 2);
  return floorMod(pairs, 4) + floorDiv(pairs, 4) * 16 + 0x66;
}

static Tensor translateMatMulNBits(Node &n) {
  enum Input : uint8_t { Rows, Weights, Scales, ZeroPoints, Groups, Biases };
  constexpr int64_t kAllowsInt8 = 4;
  int64_t depth = n.getPositiveInt("K"), width = n.getPositiveInt("N"),
          blockSize = n.getPositiveInt("block_size"), bits = getBits(n);
  Tensor x = n.getRanked(Rows, 1);
  requireSizes(x, Size::of(x, -1), Size(depth), "the input does not fit K");
  n.require(!n.has(Groups), "g_idx is not implemented");
  n.require(!n.getFlag("weight_prepacked"),
            "weights that are packed for a GPU are not implemented");
  n.require(n[Weights].getElementType().isUnsignedInteger(8),
            "the weights must be uint8");
  if (!n.require(blockSize % kGroupGranule == 0,
                 "block_size must be a multiple of " + Twine(kGroupGranule)))
    return x;

  Size count = countBlocks(depth, blockSize);
  Tensor bytes = reshape(n[Weights], {width, count * (blockSize * bits / 8)});
  bytes = bits == 8   ? centerBytes(bytes)
          : bits == 2 ? widenToNibbles(bytes)
                      : bytes;
  if (depth % blockSize != 0)
    bytes = crop(bytes, 1, Size(0), countBlocks(depth, bits == 8 ? 1 : 2));
  // The kernel widens the scales itself.
  BlockWeights weights{bytes, reshape(n.getUnwidened(Scales), {width, count}),
                       std::nullopt, blockSize};
  if (std::optional<Tensor> given = n.find(ZeroPoints)) {
    Tensor zeroPoints =
        given->getElementType().isFloat()
            ? reshape(*given, {width, count})
            : unpackLevels(
                  reshape(*given, {width, countBlocks(count, 8 / bits)}), bits,
                  count);
    weights.offsets = (1 << (bits - 1)) - convert(zeroPoints, getF32(n));
  }
  Tensor product =
      weights.multiply(x, n.getInt("accuracy_level", 0) == kAllowsInt8);
  return n.has(Biases) ? product + n[Biases] : product;
}

/// Reads a `DequantizeLinear`, if a grouped product can take its operands.
static std::optional<BlockWeights> readBlockWeights(Node &n,
                                                    int64_t depthAxis) {
  const TensorProto *stored = n.findStored(0);
  int64_t blockSize = n.getInt("block_size", 0);
  if (!stored || stored->dims_size() != 2 || blockSize == 0 ||
      blockSize % kGroupGranule != 0 || n.getAxis(2, 1) != depthAxis ||
      n[1].getRank() != 2)
    return std::nullopt;
  auto byRows = [&](Tensor x) {
    return depthAxis == 0 ? transpose(x, std::nullopt) : x;
  };
  Tensor levels = n.getLevels(0);
  Type type = levels.getElementType();
  if (!type.isInteger(8))
    return std::nullopt;

  // The kernel's levels are less than the file's by this much.
  int64_t middle = 0;
  levels = byRows(levels);
  if (findPackedType(stored->data_type())) {
    middle = type.isUnsignedInteger() ? 8 : 0;
    levels = packNibbles(toNibbles(levels));
  } else if (type.isUnsignedInteger()) {
    middle = 128;
    levels = centerBytes(levels);
  }
  BlockWeights weights{levels, byRows(n[1]), std::nullopt, blockSize};
  if (n.has(2))
    weights.offsets = middle - convert(byRows(n.getLevels(2)), getF32(n));
  else if (middle != 0)
    weights.offsets = Operand(middle).build(n.getBuilder(), getF32(n));
  return weights;
}

std::optional<Tensor> latebind::onnx::multiplyIfInBlocks(Node &n, Tensor x,
                                                         int64_t depthAxis) {
  const NodeProto *maker = n.findMaker(1);
  if (!maker || getOpName(*maker) != "DequantizeLinear")
    return std::nullopt;
  Node decoding(n.getTranslator(), *maker, n.getScope(), {});
  std::optional<BlockWeights> weights = readBlockWeights(decoding, depthAxis);
  if (!weights)
    return std::nullopt;
  requireSizes(x, Size::of(x, -1), Size::of(n[1], depthAxis),
               "the input does not fit the weights");
  return weights->multiply(x, /*roundsInput=*/false);
}

void latebind::onnx::addBlockProductOps(OpTable &ops) {
  ops.addFormula("com.microsoft.MatMulNBits", translateMatMulNBits);
}
