//===- Attention.cpp - Finds attention ------------------------------------===//

#include "Match.h"

#include "../Shapes.h"
#include "latebind/Shape/Einsum.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <cmath>

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

namespace {

/// The axes of a transpose, or none if the dims are in order.
using Order = SmallVector<int64_t>;

/// A tensor, and the transpose that lays it out as `late.attention` takes it.
struct Arranged {
  Value tensor;
  Order order;
};

/// The first product.
struct Scores {
  Arranged query, key;
};

/// The second product, and the transpose from the composite's result to its.
struct Mixture {
  Value weights;
  Arranged value;
  Order order;
};

/// What happens to the scores between the two products.
struct Weighting {
  /// The input of the softmax.
  Value logits;
  double scale = 1;
  Value bias, mask;
  bool subtractsBias = false, invertsMask = false, keepsMasked = false;
  double maskedScore = 0;
};

} // namespace

static Order getIdentityOrder(Value tensor) {
  return llvm::to_vector(
      llvm::seq(cast<TensorType>(tensor.getType()).getRank()));
}

static Arranged swapLastTwo(Value tensor) {
  Order order = getIdentityOrder(tensor);
  std::swap(order.end()[-2], order.back());
  return {tensor, order};
}

static Order getOrder(TransposeOp op) {
  Order order = getIdentityOrder(op);
  if (!op.getAxes())
    return Order(llvm::reverse(order));
  int64_t rank = order.size();
  return llvm::map_to_vector(
      *op.getAxes(), [&](int64_t axis) { return (axis + rank) % rank; });
}

/// Returns the same as one transpose of what is no transpose itself.
static Arranged mergeTransposes(Arranged x) {
  if (x.order.empty())
    x.order = getIdentityOrder(x.tensor);
  while (auto transpose = x.tensor.getDefiningOp<TransposeOp>())
    x = {transpose.getInput(), applyPermutation(getOrder(transpose), x.order)};
  return x;
}

static Value buildArranged(OpBuilder &builder, const Arranged &x) {
  if (llvm::is_sorted(x.order))
    return x.tensor;
  auto type = cast<TensorType>(x.tensor.getType());
  return TransposeOp::create(
      builder, x.tensor.getLoc(),
      type.clone(applyPermutation(type.getShape(), x.order)), x.tensor,
      builder.getDenseI64ArrayAttr(x.order));
}

/// Returns the transpose between two terms of an einsum, if they have the same
/// letters, each once.
static std::optional<Order> findOrder(StringRef from, StringRef to) {
  auto order = llvm::map_to_vector(
      to, [&](char letter) { return static_cast<int64_t>(from.find(letter)); });
  if (from.size() != to.size() || from.contains('.') ||
      !isPermutationVector(order))
    return std::nullopt;
  return order;
}

/// Returns `leading` and the one letter of `term` that `others` lacks.
static std::string withOwnLetter(const Twine &leading, StringRef term,
                                 StringRef others) {
  size_t place = term.find_first_not_of(others);
  return (leading + (place == StringRef::npos ? "?" : term.substr(place, 1)))
      .str();
}

static std::optional<EinsumEquation> getBinaryEquation(EinsumOp op) {
  if (!op || op.getInputs().size() != 2)
    return std::nullopt;
  return cantFail(EinsumEquation::parse(op.getEquation(), 2));
}

static std::optional<Scores> takeScores(Match &m, Value value) {
  if (auto matmul = m.take<MatmulOp>(value)) {
    auto arrange = [](Value operand, bool hasDepthLast) {
      return hasDepthLast ? Arranged{operand, {}} : swapLastTwo(operand);
    };
    return Scores{arrange(matmul.getLhs(), !matmul.getTransposeLhs()),
                  arrange(matmul.getRhs(), matmul.getTransposeRhs())};
  }
  if (auto transpose = m.take<TransposeOp>(value)) {
    if (transpose.getType().getRank() < 2 ||
        getOrder(transpose) != swapLastTwo(value).order)
      return std::nullopt;
    std::optional<Scores> swapped = takeScores(m, transpose.getInput());
    return swapped ? std::optional(Scores{swapped->key, swapped->query})
                   : std::nullopt;
  }

  auto einsum = m.take<EinsumOp>(value);
  std::optional<EinsumEquation> equation = getBinaryEquation(einsum);
  StringRef scores = equation ? StringRef(equation->output.spelling) : "";
  if (scores.size() < 2)
    return std::nullopt;
  // The keys have the last letter of the scores, and may come first.
  size_t keyAt =
      StringRef(equation->inputs[0].spelling).contains(scores.back()) ? 0 : 1;
  StringRef key = equation->inputs[keyAt].spelling;
  StringRef query = equation->inputs[1 - keyAt].spelling;
  auto queryOrder =
      findOrder(query, withOwnLetter(scores.drop_back(), query, scores));
  auto keyOrder =
      findOrder(key, withOwnLetter(scores.drop_back(2) + scores.take_back(),
                                   query, scores));
  if (!queryOrder || !keyOrder)
    return std::nullopt;
  return Scores{{einsum.getInputs()[1 - keyAt], *queryOrder},
                {einsum.getInputs()[keyAt], *keyOrder}};
}

static std::optional<Mixture> takeMixture(Match &m) {
  if (auto matmul = m.take<MatmulOp>(m.root)) {
    if (matmul.getTransposeLhs() || matmul.getTransposeRhs())
      return std::nullopt;
    return Mixture{matmul.getLhs(), {matmul.getRhs(), {}}, {}};
  }

  auto einsum = m.take<EinsumOp>(m.root);
  std::optional<EinsumEquation> equation = getBinaryEquation(einsum);
  StringRef weights = equation ? StringRef(equation->inputs[0].spelling) : "";
  if (weights.size() < 2 || !findOrder(weights, weights))
    return std::nullopt;
  StringRef value = equation->inputs[1].spelling;
  auto valueOrder =
      findOrder(value, withOwnLetter(weights.drop_back(2) + weights.take_back(),
                                     value, weights));
  auto order = findOrder(withOwnLetter(weights.drop_back(), value, weights),
                         equation->output.spelling);
  if (!valueOrder || !order)
    return std::nullopt;
  return Mixture{
      einsum.getInputs()[0], {einsum.getInputs()[1], *valueOrder}, *order};
}

//===----------------------------------------------------------------------===//
// Grouped heads
//===----------------------------------------------------------------------===//

/// Returns the operand of the op that makes `value`, if that only reshapes it.
static Value getReshaped(Value value) {
  auto isWhole = [](SubscriptAttr item) {
    return item.getKind() != SubscriptKind::Index &&
           item.getBegin().value_or(0) == 0 && !item.getEnd() &&
           item.getStep() == 1;
  };
  Operation *op = value.getDefiningOp();
  auto slice = dyn_cast_if_present<SliceOp>(op);
  bool reshapes =
      slice ? llvm::all_of(slice.getSubscripts().getAsRange<SubscriptAttr>(),
                           isWhole)
            : isa_and_present<ReshapeOp, ExpandDimsOp, SqueezeOp>(op);
  return reshapes ? op->getOperand(0) : Value();
}

/// If `x` has each head of another tensor several times in a row, as after
/// `tf.repeat`, makes it that tensor and returns how many times. Otherwise
/// returns 1.
static int64_t takeRepeatedHeads(const RaisedShapes &shapes, Arranged &x) {
  Value repeated = x.tensor;
  while (Value source = getReshaped(repeated))
    repeated = source;
  auto broadcast = repeated.getDefiningOp<BroadcastToOp>();
  if (!broadcast || x.order.size() < 3)
    return 1;
  Dims narrow = shapes.get(broadcast.getInput()), wide = shapes.get(broadcast);
  size_t place = llvm::mismatch(narrow, wide).first - narrow.begin();
  if (narrow.size() != wide.size() || place == narrow.size())
    return 1;
  std::optional<int64_t> count = wide[place].getConstant();
  ArrayRef<Dim> head = ArrayRef(wide).drop_front(place + 1);

  int64_t axis = x.order.end()[-3];
  Dims wanted = shapes.get(x.tensor);
  std::optional<int64_t> heads = wanted[axis].getConstant();
  if (count.value_or(0) < 2 || !heads || *heads % *count != 0 ||
      ArrayRef(narrow).drop_front(place + 1) != head ||
      product(head) != product(ArrayRef(wanted).drop_front(axis + 1)))
    return 1;
  wanted[axis] = *heads / *count;
  for (Value source = broadcast.getInput(); source;
       source = getReshaped(source))
    if (shapes.get(source) == wanted) {
      x.tensor = source;
      return *count;
    }
  return 1;
}

/// Returns how many heads of the query share each head of `key` and `value`,
/// which are left without their repeats.
static int64_t takeGroupedHeads(const RaisedShapes &shapes, Value query,
                                Arranged &key, Arranged &value) {
  Arranged fewKeys = mergeTransposes(key), fewValues = mergeTransposes(value);
  int64_t count = takeRepeatedHeads(shapes, fewKeys);
  ArrayRef<int64_t> shape = getShape(query);
  auto servesQuery = [&](const Arranged &x) {
    int64_t heads =
        cast<TensorType>(x.tensor.getType()).getDimSize(x.order.end()[-3]);
    return ShapedType::isStatic(heads) && heads * count == shape.end()[-3];
  };
  if (count == 1 || takeRepeatedHeads(shapes, fewValues) != count ||
      shape.size() < 3 || !servesQuery(fewKeys) || !servesQuery(fewValues))
    return 1;
  key = fewKeys;
  value = fewValues;
  return count;
}

//===----------------------------------------------------------------------===//
// The whole
//===----------------------------------------------------------------------===//

/// A dim of a tensor, counted from the end.
using DimOf = std::pair<Value, int64_t>;

static void appendDims(SmallVectorImpl<DimOf> &dims, Value tensor,
                       int64_t end) {
  int64_t rank = cast<TensorType>(tensor.getType()).getRank();
  for (int64_t axis : llvm::seq(-rank, end))
    dims.emplace_back(tensor, axis);
}

static Value buildBroadcast(ImplicitLocOpBuilder &b, Value x,
                            ArrayRef<DimOf> dims) {
  SmallVector<int64_t> shape;
  SmallVector<Value> sizes;
  for (auto [tensor, axis] : dims) {
    shape.push_back(getShape(tensor).end()[axis]);
    if (ShapedType::isDynamic(shape.back()))
      sizes.push_back(DimOp::create(b, b.getIndexType(), tensor, axis));
  }
  Value list = DimsOp::create(
      b, RankedTensorType::get({int64_t(shape.size())}, b.getI64Type()), sizes,
      shape);
  return BroadcastToOp::create(b, cast<TensorType>(x.getType()).clone(shape), x,
                               list);
}

static void buildAttention(Match &m, Scores scores, Value products,
                           Weighting weighting, Mixture mixture) {
  ImplicitLocOpBuilder b(m.root.getLoc(), m.root.getDefiningOp());
  Value query = buildArranged(b, scores.query);
  int64_t headsPerKey =
      takeGroupedHeads(m.shapes, query, scores.key, mixture.value);
  Value key = buildArranged(b, mergeTransposes(scores.key));
  Value value = buildArranged(b, mixture.value);

  // A mask that has sizes of its own may turn out to broadcast the products.
  // The composite's may not, so its operands are broadcast instead.
  Dims before = m.shapes.get(products), after = m.shapes.get(weighting.logits);
  if (ArrayRef(before).drop_back() != ArrayRef(after).drop_back()) {
    SmallVector<DimOf> dims;
    appendDims(dims, weighting.logits, -1);
    dims.emplace_back(query, -1);
    query = buildBroadcast(b, query, dims);
  }
  if (before.back() != after.back()) {
    SmallVector<DimOf> dims;
    appendDims(dims, key, -2);
    dims.append({{weighting.logits, -1}, {key, -1}});
    key = buildBroadcast(b, key, dims);
  }

  Value bias = weighting.bias, mask = weighting.mask;
  if (weighting.subtractsBias)
    bias = NegOp::create(b, bias.getType(), bias);
  if (weighting.invertsMask)
    mask = NotOp::create(b, mask.getType(), mask);
  bool hasMaskedScore = mask && !std::isinf(weighting.maskedScore);
  auto type = cast<TensorType>(m.root.getType());
  if (!mixture.order.empty())
    type = type.clone(applyPermutation(type.getShape(),
                                       invertPermutationVector(mixture.order)));
  Value result = AttentionOp::create(
      b, type, query, key, value, bias, mask,
      b.getF64FloatAttr(weighting.scale),
      /*causal=*/false, headsPerKey,
      hasMaskedScore ? b.getF64FloatAttr(weighting.maskedScore) : FloatAttr(),
      weighting.keepsMasked);
  m.composite = buildArranged(b, {result, mixture.order});
}

namespace {
/// A select between a tensor and a scalar.
struct Masked {
  Value shown, mask;
  double filler;
  /// Whether the mask is true where the filler is.
  bool isInverted;
};
} // namespace

static std::optional<Masked> takeMasked(Match &m, Value value) {
  auto select = m.take<SelectOp>(value);
  if (!select)
    return std::nullopt;
  if (std::optional<double> filler = matchScalar(select.getOnFalse()))
    return Masked{select.getOnTrue(), select.getCondition(), *filler, false};
  if (std::optional<double> filler = matchScalar(select.getOnTrue()))
    return Masked{select.getOnFalse(), select.getCondition(), *filler, true};
  return std::nullopt;
}

/// Takes the softmax that gives `weights`, and any mask around it. Returns the
/// scores from before both.
static Value takeMaskedSoftmax(Match &m, Value weights, Weighting &weighting) {
  std::optional<Masked> after = takeMasked(m, weights);
  auto softmax = m.take<SoftmaxOp>(after ? after->shown : weights);
  if (!softmax || (softmax.getAxis() != -1 &&
                   softmax.getAxis() != softmax.getType().getRank() - 1))
    return nullptr;
  weighting.logits = softmax.getInput();
  std::optional<Masked> before = takeMasked(m, weighting.logits);
  if (!before)
    return after ? Value() : weighting.logits;
  if (!(before->filler < 0) ||
      (after && (after->filler != 0 || after->mask != before->mask ||
                 after->isInverted != before->isInverted)))
    return nullptr;
  weighting.mask = before->mask;
  weighting.invertsMask = before->isInverted;
  weighting.maskedScore = before->filler;
  weighting.keepsMasked = !after;
  return before->shown;
}

/// Takes a number that multiplies an operand of the first product, and returns
/// it. PyTorch scales both by the root of the scale.
static double takeOperandScale(Match &m, Arranged &x) {
  double scale = 1;
  m.tryTo([&] {
    Product product = m.takeProduct(x.tensor);
    if (product.factors.size() != 1 || !product.divisors.empty() ||
        !m.arePrivate() || !(std::abs(std::log2(product.coefficient)) < 16) ||
        m.shapes.get(product.factors.front()) != m.shapes.get(x.tensor))
      return false;
    x.tensor = product.factors.front();
    scale = product.coefficient;
    return true;
  });
  return scale;
}

bool late::raiseAttention(Match &m) {
  std::optional<Mixture> mixture = takeMixture(m);
  Weighting weighting;
  Value unmasked =
      mixture ? takeMaskedSoftmax(m, mixture->weights, weighting) : Value();
  if (!unmasked)
    return false;

  auto takeRest = [&](Value scaled, Value bias) {
    Product product = m.takeProduct(scaled);
    if (product.factors.size() != 1 || !product.divisors.empty() ||
        !std::isnormal(static_cast<float>(product.coefficient)))
      return false;
    Value products = product.factors.front();
    if (m.shapes.get(products).size() != m.shapes.get(weighting.logits).size())
      return false;
    std::optional<Scores> scores = takeScores(m, products);
    if (!scores || !m.arePrivate())
      return false;
    weighting.scale = product.coefficient * takeOperandScale(m, scores->query) *
                      takeOperandScale(m, scores->key);
    weighting.bias = bias;
    buildAttention(m, *scores, products, weighting, *mixture);
    return true;
  };
  if (auto sub = m.take<SubOp>(unmasked)) {
    weighting.subtractsBias = true;
    return takeRest(sub.getLhs(), sub.getRhs());
  }
  return m.tryTo([&] { return takeRest(unmasked, nullptr); }) ||
         m.tryBothOrders(m.take<AddOp>(unmasked), takeRest);
}
