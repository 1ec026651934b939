//===- Quantizers.cpp - Rewrites of late.quantize -------------------------===//

#include "Quantizers.h"

#include "latebind/Dialect/Late/Analysis/Uses.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Quantization.h"

#include <cmath>

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

/// Returns what flipping the sign adds to a byte of `dtype`.
static int64_t getFlip(DType dtype) { return isSigned(dtype) ? 128 : -128; }

bool late::isUniform(QuantizeOp op) {
  return getDTypeOfElements(op.getInput()) == DType::F32 &&
         std::isnormal(readScalar(op.getScale()).value_or(0)) &&
         *readScalar(op.getScale()) > 0 && readScalar(op.getZeroPoint()) &&
         op.getInput().getType().getShape() == op.getType().getShape();
}

Tensor late::flipSign(Tensor levels) {
  GraphBuilder &b = levels.getBuilder();
  DType own = *getDType(levels.getElementType());
  Type other =
      getModelType(b.getContext(), isSigned(own) ? DType::U8 : DType::I8);
  if (std::optional<float> level = readScalar(levels.getValue()))
    return Operand(int64_t(*level) + getFlip(own)).build(b, other);
  // Integers wrap.
  return convert(levels + getFlip(own), other);
}

/// Returns the input of `op` and the bounds that it gives it, if it is a clamp.
static std::optional<std::tuple<Value, float, float>>
matchClamp(Operation *op) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  if (isa<ReluOp>(op))
    return {{op->getOperand(0), 0, kInfinity}};
  if (!isa<MinimumOp, MaximumOp>(op))
    return std::nullopt;
  for (unsigned side : {0, 1}) {
    std::optional<float> bound = readScalar(op->getOperand(side));
    Value input = op->getOperand(1 - side);
    if (!bound || std::isnan(*bound) ||
        input.getType() != op->getResult(0).getType())
      continue;
    if (isa<MinimumOp>(op))
      return {{input, -kInfinity, *bound}};
    return {{input, *bound, kInfinity}};
  }
  return std::nullopt;
}

void late::tidyQuantizer(QuantizeOp op, DType preferred) {
  if (!isUniform(op))
    return;
  float scale = *readScalar(op.getScale());
  auto zero = int64_t(*readScalar(op.getZeroPoint()));
  auto [low, high] = op.getBounds();
  Value input = op.getInput();
  SmallVector<Operation *> movements;
  while (Operation *source = input.getDefiningOp()) {
    if (!hasOneReader(input) || source->getBlock() != op->getBlock())
      break;
    if (auto clamp = matchClamp(source)) {
      auto toLevel = [&, least = low, most = high](float bound) {
        return int64_t(std::clamp<float>(std::nearbyint(bound / scale) + zero,
                                         least, most));
      };
      low = toLevel(std::get<1>(*clamp));
      high = toLevel(std::get<2>(*clamp));
      input = std::get<0>(*clamp);
    } else if (onlyRearranges(source) && !isa<SliceOp, GatherOp>(source)) {
      movements.push_back(source);
      input = source->getOperand(0);
    } else {
      break;
    }
  }

  Replacer b(op);
  DType dtype = getDTypeOfElements(op);
  auto isIndifferent = [&](OpOperand &use) {
    return isa<DequantizeOp>(use.getOwner()) && use.getOperandNumber() == 0;
  };
  bool flips = getByteWidth(dtype) == 1 && dtype != preferred &&
               llvm::all_of(op->getUses(), isIndifferent);
  int64_t shift = flips ? getFlip(dtype) : 0;
  Tensor levels = quantize(b.wrap(input), b.scalar(DType::F32, scale),
                           b.scalar(flips ? preferred : dtype, zero + shift),
                           {{low + shift, high + shift}});
  for (Operation *movement : llvm::reverse(movements))
    levels = b.moveLike(movement, levels);
  if (!flips)
    return b.replace(op, levels);
  for (Operation *user : llvm::to_vector(op->getUsers())) {
    auto reader = cast<DequantizeOp>(user);
    b.moveTo(reader);
    reader.getInputMutable().assign(levels.getValue());
    reader.getZeroPointMutable().assign(
        flipSign(b.wrap(reader.getZeroPoint())).getValue());
  }
}

void late::avoidDivision(QuantizeOp op) {
  if (!isUniform(op) || readScalar(op.getScale()) == 1.0f ||
      !isa_and_present<AddOp, ConvOp, MatmulOp>(op.getInput().getDefiningOp()))
    return;
  Replacer b(op);
  Tensor steps = b.wrap(op.getInput()) * (1 / *readScalar(op.getScale()));
  op.getInputMutable().assign(steps.getValue());
  op.getScaleMutable().assign(b.scalar(DType::F32, 1).getValue());
}

void late::skipLevels(DequantizeOp op) {
  auto source = op.getInput().getDefiningOp<QuantizeOp>();
  if (!source || !isUniform(source) || !hasOneReader(source) ||
      source->getBlock() != op->getBlock() ||
      getDTypeOfElements(op) != DType::F32 ||
      readScalar(op.getZeroPoint()) != readScalar(source.getZeroPoint()) ||
      op.getInput().getType().getShape() != op.getType().getShape())
    return;
  Replacer b(source);
  float zero = *readScalar(source.getZeroPoint());
  auto [low, high] = source.getBounds();
  Tensor steps = round(b.wrap(source.getInput()) / b.wrap(source.getScale()));
  // This way round, a NaN becomes the lowest level.
  steps = minimum(select(steps > low - zero, steps, low - zero), high - zero);
  b.moveTo(op);
  b.replace(op, steps * b.wrap(op.getScale()));
}
