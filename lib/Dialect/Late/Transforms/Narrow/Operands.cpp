//===- Operands.cpp - The narrow forms of a product's operands ------------===//

#include "Operands.h"

#include "../Shapes.h"
#include "latebind/Dialect/Late/Builder/Movement.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

static bool areOnes(ArrayRef<int64_t> sizes) {
  return llvm::all_of(sizes, [](int64_t size) { return size == 1; });
}

std::optional<Columns> Columns::of(Operation *product) {
  ArrayRef<int64_t> shape = getShape(product->getOperand(1));
  auto matmul = dyn_cast<MatmulOp>(product);
  if (!ShapedType::isStaticShape(shape) || llvm::is_contained(shape, 0) ||
      (matmul && (matmul.getTransposeLhs() || !areOnes(shape.drop_back(2)))))
    return std::nullopt;
  bool areRows = matmul && matmul.getTransposeRhs();
  int64_t count = shape.end()[areRows ? -2 : -1];
  return Columns{count, llvm::product_of(shape) / count, areRows};
}

bool late::isDepthwise(Operation *op) {
  auto conv = dyn_cast<ConvOp>(op);
  return conv && conv.getGroups() > 1 &&
         getShape(conv.getFilter()).end()[-2] == 1;
}

//===----------------------------------------------------------------------===//
// Weights
//===----------------------------------------------------------------------===//

/// Returns what a constant parameter has for each column, unless it changes
/// within one.
template <typename T>
static std::vector<T> readColumns(Value parameter, const Columns &columns) {
  ElementsAttr elements = getConstant(parameter);
  if (!elements)
    return {};
  std::vector<T> numbers = readNumbers<T>(elements);
  if (numbers.size() == 1)
    return std::vector<T>(columns.count, numbers.front());
  ArrayRef<int64_t> shape = getShape(parameter);
  size_t fromEnd = columns.areRows ? 2 : 1;
  if (int64_t(numbers.size()) != columns.count || shape.size() < fromEnd ||
      shape[shape.size() - fromEnd] != columns.count)
    return {};
  return numbers;
}

std::optional<WeightLevels> WeightLevels::match(Operation *product,
                                                const Columns &columns) {
  Value stored = product->getOperand(1);
  WeightLevels weights;
  weights.shape = getShape(stored);
  std::vector<int32_t> zeros(columns.count);
  if (auto op = stored.getDefiningOp<DequantizeOp>()) {
    stored = op.getInput();
    weights.scales = readColumns<float>(op.getScale(), columns);
    zeros = readColumns<int32_t>(op.getZeroPoint(), columns);
  } else if (auto op = stored.getDefiningOp<CastOp>()) {
    stored = op.getInput();
    weights.scales.assign(columns.count, 1);
  }
  DType sum = getDTypeOfElements(product->getResult(0));
  if (!getConstant(stored) || isFloat(getDTypeOfElements(stored)) ||
      getByteWidth(getDTypeOfElements(stored)) > (sum == DType::I32 ? 4 : 2) ||
      getShape(stored) != weights.shape || zeros.empty() ||
      sum != (weights.scales.empty() ? DType::I32 : DType::F32))
    return std::nullopt;

  weights.levels = readNumbers<int32_t>(getConstant(stored));
  weights.sums.resize(columns.count);
  std::vector<int64_t> sizes(columns.count);
  for (auto [position, level] : llvm::enumerate(weights.levels)) {
    int64_t column =
        columns.areRows ? position / columns.depth : position % columns.count;
    level -= zeros[column];
    if (!llvm::isInt<16>(level))
      return std::nullopt;
    if (!llvm::isInt<8>(level))
      weights.dtype = DType::I16;
    weights.sums[column] += level;
    sizes[column] += std::abs(level);
  }
  weights.greatestSum = *llvm::max_element(sizes);
  return weights;
}

Tensor WeightLevels::build(Replacer &b, DType as) const {
  auto make = [&](auto zero) {
    return makeNumbers(
        b.getContext(), as, shape,
        std::vector<decltype(zero)>(levels.begin(), levels.end()));
  };
  return constant(b, as == DType::I8    ? make(int8_t())
                     : as == DType::I16 ? make(int16_t())
                                        : make(float()));
}

//===----------------------------------------------------------------------===//
// Inputs
//===----------------------------------------------------------------------===//

namespace {
/// A value, and the ops that only rearrange it on its way to a reader.
struct Route {
  explicit Route(Value value) : source(value) {
    while (onlyRearranges(source.getDefiningOp())) {
      movements.push_back(source.getDefiningOp());
      source = movements.back()->getOperand(0);
    }
  }

  /// Takes `other` the same way.
  Tensor follow(Replacer &b, Value other) const {
    Tensor moved = b.wrap(other);
    for (Operation *movement : llvm::reverse(movements))
      moved = b.moveLike(movement, moved);
    return moved;
  }

  Value source;
  SmallVector<Operation *> movements;
};
} // namespace

std::optional<Tensor> late::findCastSource(Replacer &b, Value value,
                                           DType dtype) {
  Route route(value);
  auto op = route.source.getDefiningOp<CastOp>();
  if (!op || getDTypeOfElements(op.getInput()) != dtype)
    return std::nullopt;
  return route.follow(b, op.getInput());
}

/// Returns the zero point of `dtype` that the i32 `value` stands for.
static Value narrowZeroPoint(Replacer &b, Value value, DType dtype) {
  if (std::optional<Tensor> source = findCastSource(b, value, dtype))
    return source->getValue();
  auto [least, most] = getIntegerRange(dtype);
  ElementsAttr elements = getConstant(value);
  if (!elements || llvm::any_of(readNumbers<int32_t>(elements),
                                [least = least, most = most](int32_t zero) {
                                  return zero < least || zero > most;
                                }))
    return nullptr;
  return convert(b.wrap(value), b.getType(dtype)).getValue();
}

std::optional<InputLevels> InputLevels::match(Replacer &b, Operation *product) {
  Route route(product->getOperand(0));
  Value levels, zeroPoint, scale;
  if (auto op = route.source.getDefiningOp<DequantizeOp>()) {
    levels = op.getInput();
    zeroPoint = op.getZeroPoint();
    scale = op.getScale();
  } else if (getDTypeOfElements(route.source) == DType::I32) {
    auto difference = route.source.getDefiningOp<SubOp>();
    Value wide = difference ? difference.getLhs() : route.source;
    auto cast = wide.getDefiningOp<CastOp>();
    if (!cast || getByteWidth(getDTypeOfElements(cast.getInput())) > 2)
      return std::nullopt;
    levels = cast.getInput();
    DType dtype = getDTypeOfElements(levels);
    zeroPoint = difference ? narrowZeroPoint(b, difference.getRhs(), dtype)
                           : b.scalar(dtype, 0).getValue();
  } else if (auto op = route.source.getDefiningOp<CastOp>();
             op && getDTypeOfElements(op.getInput()) == DType::I8) {
    levels = op.getInput();
    zeroPoint = b.scalar(DType::I8, 0).getValue();
    scale = b.scalar(DType::F32, 1).getValue();
  }
  if (!zeroPoint || getShape(levels) != getShape(route.source) ||
      !llvm::is_contained({DType::U8, DType::I8, DType::I16},
                          getDTypeOfElements(levels)))
    return std::nullopt;

  // A scale may be one for each row or image. Padding needs one zero point.
  size_t summed = isa<ConvOp>(product) ? getShape(levels).size() - 1 : 1;
  auto fit = [&](Value parameter, bool mayVary) -> std::optional<Tensor> {
    if (hasOneElement(parameter))
      return getShape(parameter).empty() ? b.wrap(parameter)
                                         : reshape(b.wrap(parameter), {});
    if (mayVary && route.movements.empty() &&
        areOnes(getShape(parameter).take_back(summed)))
      return b.wrap(parameter);
    return std::nullopt;
  };
  std::optional<Tensor> zero = fit(zeroPoint, isa<MatmulOp>(product));
  std::optional<Tensor> factor = scale ? fit(scale, true) : std::nullopt;
  if (!zero || (scale && !factor))
    return std::nullopt;
  return InputLevels{route.follow(b, levels), *zero, factor};
}

int64_t InputLevels::getReach() const {
  auto [least, most] = getIntegerRange(*getDType(levels.getElementType()));
  std::optional<float> zero = readScalar(zeroPoint.getValue());
  return zero ? int64_t(std::max(*zero - least, most - *zero)) : most - least;
}
