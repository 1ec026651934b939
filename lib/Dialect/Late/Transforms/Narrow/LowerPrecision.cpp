//===- LowerPrecision.cpp - Builds the narrow form of each layer ----------===//

#include "Layers.h"
#include "WeightRounding.h"

#include "../Shapes.h"
#include "latebind/Dialect/Late/Builder/Quantization.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"
#include "latebind/Support/Levels.h"

#include <cmath>

namespace latebind::late {
#define GEN_PASS_DEF_LOWERPRECISIONPASS
#include "latebind/Dialect/Late/Transforms/Passes.h.inc"
} // namespace latebind::late

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

/// The inputs that share a scale beside weights of 8 bits. With more, one large
/// channel of a language model would cost too many others their digits.
static constexpr int64_t kByteGroup = 64;
static constexpr float kUnsignedLevels = 255;

/// Whether the layer becomes a grouped product, or a lookup in such weights.
static bool hasRows(const Layer &layer) {
  return isa<GatherOp>(layer.op) || layer.precision == Precision::Int4 ||
         (suitsGroups(layer.op, layer.precision) && !layer.inputRange);
}

const Rounded &LayerLowering::round(const Layer &layer) {
  ElementsAttr weights = getLayerWeights(layer.op);
  Columns columns = *getLayerColumns(layer.op);
  bool isHalf = layer.precision < Precision::Int8;
  int reading = isHalf ? 0 : 1 + columns.areRows + 2 * hasRows(layer);
  Rounded &rounded =
      cache[{weights.getAsOpaquePointer(), layer.precision, reading}];
  if (rounded.weights)
    return rounded;
  if (isHalf)
    return rounded = roundToHalves(weights, layer.precision == Precision::F16
                                                ? DType::F16
                                                : DType::BF16);
  if (layer.precision == Precision::Int4)
    return rounded = roundToNibbleRows(weights, columns);
  return rounded = hasRows(layer) ? roundToByteRows(weights, columns)
                                  : roundInPlace(weights, columns);
}

void LayerLowering::weigh(MutableArrayRef<Layer> layers) {
  for (Layer &layer : layers)
    while (layer.precision != Precision::F32) {
      layer.loss = round(layer).loss;
      if (!layer.raiseIfLossy())
        break;
    }
}

/// Returns the nearest levels to `x` in a range that was measured.
static Tensor roundWithinRange(Replacer &b, Tensor x,
                               std::pair<float, float> range) {
  float low = std::min(range.first, 0.0f), high = std::max(range.second, 0.0f);
  float step = std::max(high - low, kLeastPeak) / kUnsignedLevels;
  Tensor scale = b.scalar(DType::F32, step);
  Tensor zero = b.scalar(DType::U8, std::lrint(-low / step));
  return dequantize(quantize(x, scale, zero), scale, zero);
}

static bool isNeverNegative(Value value) {
  Operation *op = value.getDefiningOp();
  if (isa_and_present<PoolOp, PadOp, MinimumOp, ConcatOp>(op))
    return llvm::all_of(op->getOperands(), [](Value operand) {
      return !isFloat(getDTypeOfElements(operand)) || isNeverNegative(operand);
    });
  return isa_and_present<ReluOp, SigmoidOp>(op) ||
         readScalar(value).value_or(-1) >= 0;
}

/// Returns the nearest levels to `x`, with a scale for each slice of the dims
/// from `firstAxis` on. If a slice has an element that is not finite, so is its
/// scale.
static Tensor roundEachSlice(Replacer &b, Tensor x, int64_t firstAxis) {
  bool isUnsigned = isNeverNegative(x.getValue());
  Tensor peak = reduce(Reduction::Max, isUnsigned ? x : abs(x),
                       llvm::to_vector(llvm::seq(firstAxis, x.getRank())),
                       /*keepDims=*/true);
  peak = maximum(peak, kLeastPeak);
  float levels = isUnsigned ? kUnsignedLevels : kPeakLevel;
  Tensor zero = b.scalar(DType::U8, isUnsigned ? 0 : 128);
  Tensor steps = x * (levels / peak);
  return dequantize(quantize(steps, b.scalar(DType::F32, 1), zero),
                    peak * (1 / levels), zero);
}

/// Returns what `op` makes of other operands.
static Tensor repeat(Replacer &b, Operation *op, Tensor input, Tensor weights) {
  Tensor result = b.moveLike(op, input);
  result.getValue().getDefiningOp()->setOperand(1, weights.getValue());
  return result;
}

Value LayerLowering::buildBeside(const Layer &layer, Operation *op) {
  const Rounded &rounded = round(layer);
  Replacer b(op);
  Type f32 = b.getType(DType::F32);
  Tensor weights = constant(b, rounded.weights), x = b.wrap(op->getOperand(0));
  auto finish = [&](Tensor result) {
    return b.getLike(result, op->getResult(0));
  };
  if (!rounded.scales) {
    if (isa<GatherOp>(op))
      return finish(convert(b.moveLike(op, weights), f32));
    if (layer.precision == Precision::BF16 && roundsToBf16)
      x = convert(convert(x, weights.getElementType()), f32);
    return finish(repeat(b, op, x, convert(weights, f32)));
  }

  Tensor scales = constant(b, rounded.scales), zero = b.scalar(DType::I8, 0);
  if (auto lookup = dyn_cast<GatherOp>(op)) {
    Tensor levels = b.moveLike(op, weights);
    return finish(
        dequantize(levels, gather(scales, b.wrap(lookup.getIndices())), zero));
  }
  if (!hasRows(layer)) {
    x = layer.inputRange
            ? roundWithinRange(b, x, *layer.inputRange)
            : roundEachSlice(b, x, layer.isConvolution() ? 1 : x.getRank() - 1);
    return finish(repeat(b, op, x, dequantize(weights, scales, zero)));
  }

  int64_t depth = getLayerColumns(op)->depth;
  int64_t group = layer.precision == Precision::Int4
                      ? kNibbleGroup
                      : std::min<int64_t>(kByteGroup, llvm::alignTo(depth, 16));
  // Weights of a higher rank would have given the result more dims.
  while (x.getRank() < cast<TensorType>(op->getResult(0).getType()).getRank())
    x = expandDims(x, 0);
  SmallVector<int64_t> shape(getShape(x.getValue()));
  if (std::exchange(shape.back(), depth) != depth)
    x = setShape(x, shape);
  return finish(groupedMatmul(x, weights, scales, group, /*roundsInput=*/true));
}

/// A sum that takes a tensor which some layers round can take the same levels.
/// Only those are then stored.
static void shareLevels(Operation *product) {
  auto rounded = product->getOperand(0).getDefiningOp<DequantizeOp>();
  Value exact = rounded.getInput().getDefiningOp<QuantizeOp>().getInput();
  for (OpOperand &use : llvm::make_early_inc_range(exact.getUses())) {
    Operation *reader = use.getOwner();
    if (isa<AddOp>(reader) && reader->getBlock() == rounded->getBlock() &&
        rounded->isBeforeInBlock(reader) &&
        rounded.getType() == exact.getType())
      use.set(rounded);
  }
}

void LayerLowering::apply(ModuleOp module, ArrayRef<Layer> layers) {
  for (const Layer &layer : layers) {
    if (layer.precision == Precision::F32)
      continue;
    Value narrow = buildBeside(layer, layer.op);
    layer.op->getResult(0).replaceAllUsesWith(narrow);
    if (layer.precision == Precision::Int8 && !hasRows(layer) &&
        layer.inputRange)
      shareLevels(narrow.getDefiningOp());
  }
  eraseUnused(module);
}

namespace {
struct LowerPrecision
    : latebind::late::impl::LowerPrecisionPassBase<LowerPrecision> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<std::vector<Layer>> layers =
        findLayers(getOperation(), precision, keep);
    if (failed(layers))
      return signalPassFailure();
    LayerLowering lowering(roundsToBf16);
    lowering.weigh(*layers);
    lowering.apply(getOperation(), *layers);
  }
};
} // namespace
