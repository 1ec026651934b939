//===- FormNarrowProducts.cpp - Multiplies operands while narrow ----------===//
//
// With levels x and w, a zero point z and scales, a product is
//
//   (sum(x * w) - z * sum(w)) * (scale of x) * (scale of w)
//
// where only the first sum depends on the input.
//
//===----------------------------------------------------------------------===//

#include "Operands.h"
#include "Quantizers.h"

#include "latebind/Dialect/Late/Analysis/Uses.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Quantization.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"

#include <cmath>

namespace latebind::late {
#define GEN_PASS_DEF_FORMNARROWPRODUCTSPASS
#include "latebind/Dialect/Late/Transforms/Passes.h.inc"
} // namespace latebind::late

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

/// Builds the widening form of `product`.
static Tensor multiply(Operation *product, Tensor input, Tensor weights,
                       DType sum, std::optional<Tensor> border = {}) {
  GraphBuilder &b = input.getBuilder();
  Type type = getModelType(b.getContext(), sum);
  if (auto op = dyn_cast<MatmulOp>(product))
    return b.create<WideningMatmulOp>(type, input, weights, false,
                                      op.getTransposeRhs());
  auto op = cast<ConvOp>(product);
  return b.create<WideningConvOp>(
      type, input, weights, border ? *border : Operand(0).buildLike(input),
      op.getStridesAttr(), op.getPaddingAttr(), op.getSame(),
      op.getDilationsAttr(), op.getGroups());
}

/// Returns the op that alone reads `value`, if it is an `Op` in the same block.
template <typename Op>
static Op findOnlyReader(Value value) {
  if (hasOneReader(value))
    for (Operation *user : value.getUsers())
      if (isa<Op>(user) && user->getBlock() == value.getParentBlock())
        return cast<Op>(user);
  return nullptr;
}

namespace {

/// Turns the sums of the levels into what the model computes from the product.
class Rescaling {
public:
  Rescaling(Replacer &b, Operation *product, const WeightLevels &weights)
      : b(b), last(product->getResult(0)), scales(weights.scales),
        offsets(weights.sums.size()) {}

  /// Makes up for a zero point that the sums did not take out.
  Tensor center(Tensor sums, Tensor zeroPoint, ArrayRef<int64_t> weightSums);
  /// Replaces the product. No offset may take a sum further than `room`.
  void finish(Tensor sums, std::optional<Tensor> inputScale, int64_t room);

private:
  void absorbBias(int64_t room);
  QuantizeOp absorbQuantizer();
  Tensor getColumns(const std::vector<float> &numbers) {
    return constant(b, makeNumbers(b.getContext(), DType::F32,
                                   int64_t(numbers.size()), numbers));
  }

  Replacer &b;
  /// The last value of the model that has been taken in. For each column, it is
  /// `(sum + offset) * scale + bias`.
  Value last;
  SmallVector<Value, 2> absorbed;
  std::vector<float> scales, biases;
  std::vector<int64_t> offsets;
};

} // namespace

Tensor Rescaling::center(Tensor sums, Tensor zeroPoint,
                         ArrayRef<int64_t> weightSums) {
  if (std::optional<float> zero = readScalar(zeroPoint.getValue())) {
    for (auto [offset, sum] : llvm::zip_equal(offsets, weightSums))
      offset = -int64_t(*zero) * sum;
    return sums;
  }
  Tensor wide = toI32(zeroPoint);
  return sums - wide * integers(b, sums.getElementType(),
                                int64_t(weightSums.size()), weightSums);
}

/// A bias that a file stored as integers is added exactly, as its own runtime
/// adds it.
void Rescaling::absorbBias(int64_t room) {
  auto add = findOnlyReader<AddOp>(last);
  if (!add || add.getType() != last.getType())
    return;
  ElementsAttr bias = getConstant(add->getOperand(add.getLhs() == last));
  if (!bias || bias.getNumElements() != int64_t(scales.size()) ||
      (scales.size() > 1 &&
       bias.getShapedType().getShape().back() != bias.getNumElements()))
    return;
  absorbed.push_back(std::exchange(last, add));
  biases = readNumbers<float>(bias);
  std::vector<int64_t> whole = offsets;
  for (auto [offset, real, scale] : llvm::zip_equal(whole, biases, scales)) {
    double steps = double(real) / scale, nearest = std::nearbyint(steps);
    double tolerance = 4 * std::numeric_limits<float>::epsilon();
    bool isWhole = std::abs(steps - nearest) <= tolerance * std::abs(steps);
    if (!isWhole || std::abs(steps) > room)
      return;
    offset += int64_t(nearest);
  }
  offsets = std::move(whole);
  biases.clear();
}

QuantizeOp Rescaling::absorbQuantizer() {
  auto op = findOnlyReader<QuantizeOp>(last);
  if (!op || !isUniform(op))
    return nullptr;
  absorbed.push_back(std::exchange(last, op));
  for (float &number : llvm::concat<float>(scales, biases))
    number /= *readScalar(op.getScale());
  return op;
}

void Rescaling::finish(Tensor sums, std::optional<Tensor> inputScale,
                       int64_t room) {
  QuantizeOp quantizer;
  if (auto known =
          inputScale ? readScalar(inputScale->getValue()) : std::nullopt) {
    for (float &scale : scales)
      scale *= *known;
    inputScale.reset();
    absorbBias(room);
    quantizer = absorbQuantizer();
  }

  // A bias that is not exact anyway can take the offset with it.
  for (auto [bias, offset, scale] : llvm::zip(biases, offsets, scales))
    bias = float(bias + double(std::exchange(offset, 0)) * scale);

  Tensor result = sums;
  if (llvm::any_of(offsets, [](int64_t offset) { return offset != 0; }))
    result = result + integers(b, sums.getElementType(),
                               int64_t(offsets.size()), offsets);
  if (!scales.empty())
    result = convert(result, b.getType(DType::F32)) * getColumns(scales);
  if (inputScale)
    result = result * *inputScale;
  if (!biases.empty())
    result = result + getColumns(biases);
  if (quantizer) {
    auto [low, high] = quantizer.getBounds();
    result = quantize(result, b.scalar(DType::F32, 1),
                      b.scalar(getDTypeOfElements(quantizer),
                               int64_t(*readScalar(quantizer.getZeroPoint()))),
                      {{low, high}});
  }
  b.replace(last, result);
  // A query of a size would keep the float product alive.
  for (Value value : absorbed)
    value.replaceUsesWithIf(sums.getValue(), [](OpOperand &use) {
      return isa<DimOp, ShapeOp>(use.getOwner());
    });
}

/// Products of bytes are exact in f32, and a depthwise convolution has so few
/// of them that floats are the faster way to add them up.
static void formDepthwise(Replacer &b, ConvOp op, const InputLevels &input,
                          const WeightLevels &weights) {
  int64_t room = (1 << std::numeric_limits<float>::digits) -
                 input.getReach() * weights.greatestSum;
  if (room < 0)
    return;
  Tensor steps =
      dequantize(input.levels, b.scalar(DType::F32, 1), input.zeroPoint);
  Tensor filter = weights.build(b, DType::F32);
  Tensor sums = b.moveLike(op, steps);
  sums.getValue().getDefiningOp()->setOperand(1, filter.getValue());
  if (!input.scale)
    return b.replace(op, toI32(sums));
  Rescaling(b, op, weights).finish(sums, input.scale, room);
}

static bool formOnLevels(Replacer &b, Operation *product, InputLevels input,
                         const WeightLevels &weights, DType preferred) {
  if (isDepthwise(product)) {
    formDepthwise(b, cast<ConvOp>(product), input, weights);
    return true;
  }
  // A product of integers wraps as its sums do.
  int64_t room = INT32_MAX - input.getReach() * weights.greatestSum;
  if (input.scale && room < 0)
    return false;
  DType dtype = *getDType(input.levels.getElementType());
  if (getByteWidth(dtype) == 1 && dtype != preferred) {
    input.levels = flipSign(input.levels);
    input.zeroPoint = flipSign(input.zeroPoint);
  }
  Tensor sums = multiply(product, input.levels, weights.build(b, weights.dtype),
                         DType::I32, input.zeroPoint);
  Rescaling rescaling(b, product, weights);
  rescaling.finish(rescaling.center(sums, input.zeroPoint, weights.sums),
                   input.scale, room);
  return true;
}

static void formOnHalves(Replacer &b, Operation *product, Value weights) {
  Value wide = product->getOperand(0);
  std::optional<Tensor> input;
  if (getDTypeOfElements(weights) == DType::BF16)
    input = findCastSource(b, wide, DType::BF16);
  b.replace(product->getResult(0),
            multiply(product, input.value_or(b.wrap(wide)), b.wrap(weights),
                     DType::F32));
}

static void formProduct(Operation *product, DType preferred) {
  Operation *decoding = product->getOperand(1).getDefiningOp();
  DType sum = getDTypeOfElements(product->getResult(0));
  std::optional<Columns> columns = Columns::of(product);
  if (!columns || !decoding || (sum != DType::I32 && !decodesWeights(decoding)))
    return;
  Replacer b(product);
  if (auto cast = dyn_cast<CastOp>(decoding);
      cast && isHalf(getDTypeOfElements(cast.getInput()))) {
    if (sum == DType::F32 && getConstant(cast.getInput()) &&
        !isDepthwise(product))
      formOnHalves(b, product, cast.getInput());
    return;
  }

  std::optional<WeightLevels> weights = WeightLevels::match(product, *columns);
  if (!weights)
    return;
  std::optional<InputLevels> input = InputLevels::match(b, product);
  if ((input && formOnLevels(b, product, *input, *weights, preferred)) ||
      sum != DType::F32 || weights->dtype != DType::I8 || isDepthwise(product))
    return;
  Tensor sums = multiply(product, b.wrap(product->getOperand(0)),
                         weights->build(b, DType::I8), DType::F32);
  Rescaling(b, product, *weights).finish(sums, std::nullopt, /*room=*/0);
}

namespace {
struct FormNarrowProducts
    : latebind::late::impl::FormNarrowProductsPassBase<FormNarrowProducts> {
  using Base::Base;

  /// Each step counts readers, so what an earlier one replaced must be gone.
  template <typename... Ops, typename Rewrite>
  void rewriteAll(Rewrite rewrite) {
    SmallVector<Operation *> ops;
    getOperation().walk([&](Operation *op) {
      if (isa<Ops...>(op))
        ops.push_back(op);
    });
    llvm::for_each(ops, rewrite);
    if (!ops.empty())
      eraseUnused(getOperation());
  }

  void runOnOperation() override {
    DType preferred = signedInputs ? DType::I8 : DType::U8;
    rewriteAll<QuantizeOp>(
        [&](Operation *op) { tidyQuantizer(cast<QuantizeOp>(op), preferred); });
    rewriteAll<MatmulOp, ConvOp>(
        [&](Operation *op) { formProduct(op, preferred); });
    rewriteAll<QuantizeOp>(
        [](Operation *op) { avoidDivision(cast<QuantizeOp>(op)); });
    if (!keepLevels)
      rewriteAll<DequantizeOp>(
          [](Operation *op) { skipLevels(cast<DequantizeOp>(op)); });
  }
};
} // namespace
