//===- Quantization.cpp - From floats to levels, and back -----------------===//

#include "../ModelFile.h"
#include "Conventions.h"
#include "Levels.h"
#include "OpTable.h"

#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Support/MlirTypes.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

/// Applies `convert` with the node's scale and zero point, which are for the
/// whole of `x`, for each place along an axis, or for each block along it.
static Tensor convertAsStated(Node &n, Tensor x, Type levelType,
                              Conversion convert) {
  Quantization stated = Quantization::read(n, 1, 2, levelType);
  int64_t axis = n.getInt("axis", 1);
  if (n.getInt("block_size", 0) != 0)
    return convertInBlocks(x, stated, n.wrapAxis(axis, x.getRank()),
                           n.getPositiveInt("block_size"), convert);
  Quantization fitted = stated.along(n, axis, x);
  n.require(stated.scale.getRank() <= 1 || fitted.scale.getRank() == 0,
            "a scale of more than one dim needs a block_size");
  return convert(x, fitted);
}

/// Returns the type of the levels that a `QuantizeLinear` gives, and their
/// range if they do not fill it.
static std::pair<Type, std::optional<Integers>> readLevelType(Node &n) {
  MLIRContext *context = n.getBuilder().getContext();
  int64_t stated = n.getInt("output_dtype", 0);
  if (const TensorProto *zeroPoint = n.findStored(2))
    stated = zeroPoint->data_type();
  if (std::optional<PackedType> packed = findPackedType(stated))
    return {getModelType(context, packed->dtype),
            Integers{packed->getLeast(), packed->getMost()}};
  return {n.has(2)      ? n[2].getElementType()
          : stated != 0 ? n.getType("output_dtype")
                        : getModelType(context, DType::U8),
          std::nullopt};
}

static Tensor translateQuantize(Node &n) {
  // It matters only to floats of 8 bits.
  n.ignore({"saturate"});
  std::pair<Type, std::optional<Integers>> levels = readLevelType(n);
  Type f32 = getF32(n),
       precision = n.getInt("precision", 0) ? n.getType("precision") : f32;
  return convertAsStated(
      n, convert(n[0], f32), levels.first, [&](Tensor x, Quantization own) {
        if (precision != f32) {
          x = convert(convert(x, precision) / convert(own.scale, precision),
                      f32);
          own.scale = Operand(1).buildLike(x);
        }
        return own.quantize(x, levels.second);
      });
}

static Tensor translateDequantize(Node &n) {
  Tensor levels = n.getLevels(0);
  Type type = n.getInt("output_dtype", 0) ? n.getType("output_dtype")
                                          : n[1].getElementType();
  return convert(convertAsStated(n, levels, levels.getElementType(),
                                 [](Tensor x, const Quantization &own) {
                                   return own.dequantize(x);
                                 }),
                 type);
}

static Data translateDynamicQuantize(Node &n) {
  Tensor x = n[0];
  Quantization own = Quantization::span(x);
  return {own.quantize(x), own.scale, own.zeroPoint};
}

/// Only the rows that are looked up are decoded.
static Tensor translateGatherBlocks(Node &n) {
  enum Input : uint8_t { Table, Indices, Scales, ZeroPoints };
  Tensor table = n.getLevels(Table), given = n[Indices];
  int64_t rank = table.getRank(), axis = n.getAxis(rank, 0, "gather_axis"),
          blockAxis = n.getAxis(rank, 1, "quantize_axis"),
          blockSize = n.getPositiveInt("block_size", 128), bits = getBits(n);
  Quantization blocks =
      Quantization::read(n, Scales, ZeroPoints, table.getElementType());
  const TensorProto *stored = n.findStored(Table);
  bool holdsBytes = !stored || !findPackedType(stored->data_type());
  bool isPacked = holdsBytes && bits < 8;
  if (!n.require(!isPacked || axis < rank - 1,
                 "levels that share a byte cannot be gathered singly"))
    return table;
  if (holdsBytes && !n.has(ZeroPoints))
    blocks.zeroPoint = Operand(1 << (bits - 1)).buildLike(table);

  Tensor size = convert(sizeOf(table, axis), given.getElementType());
  Tensor wrapped = wrapIndices(given, size);
  Tensor isInside = (wrapped >= 0) & (wrapped < size);
  Tensor indices = select(isInside, wrapped, 0);
  // A table of nibbles is packed again, at compile time.
  bool repacks = !holdsBytes && axis < rank - 1;
  Tensor levels =
      gather(repacks ? packNibbles(toNibbles(table)) : table, indices, axis);
  Tensor places = axis == blockAxis ? floorDiv(indices, blockSize) : indices;
  blocks.scale = convert(gather(n[Scales], places, axis), getF32(n));
  if (n.has(ZeroPoints))
    blocks.zeroPoint = gather(blocks.zeroPoint, places, axis);
  if (repacks) {
    levels = unpackLevels(levels, 4, Size::of(table, -1));
    blocks.zeroPoint = toNibbles(blocks.zeroPoint);
  } else if (isPacked) {
    levels = unpackLevels(levels, bits, Size::of(table, -1) * (8 / bits));
    blocks.zeroPoint =
        unpackLevels(blocks.zeroPoint, bits, Size::of(blocks.scale, -1));
  }

  Tensor rows =
      axis == blockAxis
          ? blocks.dequantize(levels)
          : dequantizeBlocks(levels, blocks,
                             blockAxis < axis ? blockAxis
                                              : blockAxis + given.getRank() - 1,
                             blockSize);
  return convert(select(appendUnitDims(isInside, rank - 1 - axis), rows, 0),
                 n[Scales].getElementType());
}

void latebind::onnx::addQuantizationOps(OpTable &ops) {
  for (std::string domain : {"", "com.microsoft."}) {
    ops.add(domain + "DequantizeLinear", translateDequantize);
    ops.add(domain + "QuantizeLinear", translateQuantize);
  }
  ops.add("DynamicQuantizeLinear", translateDynamicQuantize);
  ops.add("com.microsoft.GatherBlockQuantized", translateGatherBlocks);
}
