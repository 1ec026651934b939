//===- Rules.cpp - The table of gradients ---------------------------------===//
//
// In a formula, `s.g` is the gradient of the op's result, `s.y` is that result,
// and `s.x` and `s.z` are its first and last operands. At a kink or a tie, each
// formula gives TensorFlow's value. A composite that is not listed is
// differentiated through its decomposition.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"

#include "latebind/Dialect/Late/Builder/Activations.h"
#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"

#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::autodiff;
using namespace latebind::graph;
using namespace latebind::late;

using llvm::numbers::inv_sqrt2;
using llvm::numbers::inv_sqrtpi;

namespace {
class RuleTable {
public:
  RuleTable() {
    addArithmetic();
    addFunctions();
    addActivations();
    addLosses();
    addOthers();
  }

  DenseMap<TypeID, Rule> rules;

private:
  /// The gradient of one operand. Null is for an operand that has none.
  using Formula = Tensor (*)(Site &);

  /// An op whose formulas have the shape of its result, and are summed back
  /// along the dims that their operands were broadcast in.
  template <typename Op, typename... Formulas>
  void pointwise(Formulas... given) {
    rules[TypeID::get<Op>()] = [formulas =
                                    std::array{Formula(given)...}](Site &s) {
      for (auto [position, formula] : llvm::enumerate(formulas))
        if (s.wants(position))
          s.addBroadcast(position, formula(s), s.getDims());
    };
  }

  /// Ops whose formula has the shape of their first operand.
  template <typename... Ops>
  void unary(Formula formula) {
    ((rules[TypeID::get<Ops>()] = [=](Site &s) { s.add(0, formula(s)); }), ...);
  }

  template <typename Op>
  void rule(void (*pull)(Site &, Op) = pullBack) {
    rules[TypeID::get<Op>()] = [=](Site &s) { pull(s, cast<Op>(s.op)); };
  }

  void addArithmetic();
  void addFunctions();
  void addActivations();
  void addLosses();
  void addOthers();
};
} // namespace

static Tensor same(Site &s) { return s.g; }
static Tensor negated(Site &s) { return -s.g; }

void RuleTable::addArithmetic() {
  pointwise<AddOp>(same, same);
  pointwise<SubOp>(same, negated);
  pointwise<MulOp>([](Site &s) { return s.g * s.z; },
                   [](Site &s) { return s.g * s.x; });
  pointwise<DivOp>([](Site &s) { return s.g / s.z; },
                   [](Site &s) { return -(s.g * (s.y / s.z)); });
  pointwise<FloorModOp>(same,
                        [](Site &s) { return -(s.g * floorDiv(s.x, s.z)); });
  pointwise<PowOp>(
      [](Site &s) { return pow(s.x, s.z - 1) * s.z * s.g; },
      [](Site &s) { return log(select(s.x > 0, s.x, 1)) * s.y * s.g; });
  pointwise<Atan2Op>(
      [](Site &s) { return s.g / (s.x * s.x + s.z * s.z) * s.z; },
      [](Site &s) { return -(s.g / (s.x * s.x + s.z * s.z) * s.x); });
  pointwise<MaximumOp>([](Site &s) { return select(s.x >= s.z, s.g, 0); },
                       [](Site &s) { return select(s.x >= s.z, 0, s.g); });
  pointwise<MinimumOp>([](Site &s) { return select(s.x <= s.z, s.g, 0); },
                       [](Site &s) { return select(s.x <= s.z, 0, s.g); });
  pointwise<SelectOp>(
      nullptr, [](Site &s) { return select(s.x, s.g, 0); },
      [](Site &s) { return select(s.x, 0, s.g); });
  pointwise<BroadcastToOp>(same);
  pointwise<FillOp>(same);
  unary<NegOp>(negated);
  unary<AbsOp>([](Site &s) { return s.g * sign(s.x); });
  unary<CastOp>([](Site &s) { return convert(s.g, s.x.getElementType()); });
}

void RuleTable::addFunctions() {
  unary<ExpOp>([](Site &s) { return s.g * s.y; });
  unary<Expm1Op>([](Site &s) { return s.g * exp(s.x); });
  unary<LogOp>([](Site &s) { return s.g / s.x; });
  unary<Log1pOp>([](Site &s) { return s.g / (1 + s.x); });
  unary<SqrtOp>([](Site &s) { return 0.5 * s.g / s.y; });
  unary<RsqrtOp>([](Site &s) { return -0.5 * s.g * s.y * s.y * s.y; });
  unary<SinOp>([](Site &s) { return s.g * cos(s.x); });
  unary<CosOp>([](Site &s) { return -(s.g * sin(s.x)); });
  unary<TanOp>([](Site &s) { return s.g * (1 + s.y * s.y); });
  unary<AsinOp>([](Site &s) { return s.g * rsqrt(1 - s.x * s.x); });
  unary<AcosOp>([](Site &s) { return -(s.g * rsqrt(1 - s.x * s.x)); });
  unary<AtanOp>([](Site &s) { return s.g / (1 + s.x * s.x); });
  unary<SinhOp>([](Site &s) { return s.g * cosh(s.x); });
  unary<CoshOp>([](Site &s) { return s.g * sinh(s.x); });
  unary<TanhOp>([](Site &s) { return s.g * (1 - s.y * s.y); });
  unary<AsinhOp>([](Site &s) { return s.g / cosh(s.y); });
  unary<AcoshOp>([](Site &s) { return s.g / sinh(s.y); });
  unary<AtanhOp>([](Site &s) { return s.g / (1 - s.x * s.x); });
  unary<ErfOp>(
      [](Site &s) { return exp(-(s.x * s.x)) * (2 * inv_sqrtpi) * s.g; });
  unary<ErfcOp>(
      [](Site &s) { return exp(-(s.x * s.x)) * (-2 * inv_sqrtpi) * s.g; });
}

static Tensor getGeluSlope(Tensor x, bool isApproximate) {
  Tensor square = x * x;
  if (!isApproximate) {
    Tensor below = 0.5 * (1 + erf(x * inv_sqrt2));
    return below + exp(square * -0.5) * (inv_sqrtpi * inv_sqrt2) * x;
  }
  constexpr double linear = 2 * kGeluScale, cubic = linear * kGeluCubic;
  Tensor gate = sigmoid(x * (square * cubic + linear));
  Tensor steepness = square * (3 * cubic) + linear;
  return gate + (1 - gate) * gate * x * steepness;
}

// A formula reads the result where it can, so that the input need not be kept.
void RuleTable::addActivations() {
  unary<SigmoidOp>([](Site &s) { return (1 - s.y) * s.y * s.g; });
  unary<ReluOp>([](Site &s) { return select(s.y > 0, s.g, 0); });
  unary<Relu6Op>(
      [](Site &s) { return select(s.y > 0, select(s.y < 6, s.g, 0), 0); });
  unary<SoftplusOp>([](Site &s) { return s.g * sigmoid(s.x); });
  unary<EluOp>([](Site &s) {
    FloatAttr alpha = cast<EluOp>(s.op).getAlphaAttr();
    Tensor below = (s.y + (alpha ? alpha.getValueAsDouble() : 1)) * s.g;
    return select(s.x < 0, below, s.g);
  });
  unary<GeluOp>([](Site &s) {
    return s.g * getGeluSlope(s.x, cast<GeluOp>(s.op).getApproximate());
  });
  unary<SiluOp>([](Site &s) {
    Tensor gate = sigmoid(s.x);
    return (1 + s.x * (1 - gate)) * gate * s.g;
  });
  unary<SoftmaxOp>([](Site &s) {
    return (s.g - sumAlong(s.g * s.y, cast<SoftmaxOp>(s.op).getAxis())) * s.y;
  });
  unary<LogSoftmaxOp>([](Site &s) {
    Tensor total = sumAlong(s.g, cast<LogSoftmaxOp>(s.op).getAxis());
    return s.g - total * exp(s.y);
  });
}

/// As in TensorFlow, the labels are taken to add up to 1.
static void pullSoftmaxLoss(Site &s, SoftmaxCrossEntropyOp op) {
  Tensor g = expandDims(s.g, op.getAxis());
  Dims dims = s.getDims();
  int64_t axis = fromStart(op.getAxis(), g), fromEnd = axis - g.getRank();
  Dim classes = 1;
  for (const Dims &operand : {s.getDims(0), s.getDims(1)})
    if (static_cast<int64_t>(operand.size()) >= -fromEnd)
      classes = s.getSolver().broadcast(classes, operand.end()[fromEnd]);
  dims.insert(dims.begin() + axis, classes);
  if (s.wants(0))
    s.addBroadcast(0, (softmax(s.x, op.getAxis()) - s.z) * g, dims);
  if (s.wants(1)) {
    Tensor term = -logSoftmax(s.x, op.getAxis()) * g;
    s.addBroadcast(1, term + zerosLike(s.z), dims);
  }
}

void RuleTable::addLosses() {
  rule(pullSoftmaxLoss);
  unary<SparseSoftmaxCrossEntropyOp>([](Site &s) {
    Tensor shares = softmax(s.x), labels = toI32(expandDims(s.z, -1));
    Tensor isLabel = equal(positionsAlong(s.x, -1), labels);
    return select(isLabel, shares - 1, shares) * expandDims(s.g, -1);
  });
  pointwise<SigmoidCrossEntropyOp>(
      [](Site &s) { return (sigmoid(s.x) - s.z) * s.g; },
      [](Site &s) { return -(s.g * s.x); });
}

void RuleTable::addOthers() {
  unary<SetShapeOp>([](Site &s) {
    return s.getDims() == s.getDims(0) ? s.g : reshape(s.g, Size::allOf(s.x));
  });
  unary<ReshapeOp, ExpandDimsOp, SqueezeOp>(
      [](Site &s) { return reshape(s.g, Size::allOf(s.x)); });
  rule<TransposeOp>();
  rule<ConcatOp>();
  rule<StackOp>();
  rule<PadOp>();
  rule<GrowOp>();
  rule<SliceOp>();
  rule<GatherOp>();
  rule<ScatterOp>();
  rule<ResampleOp>();
  rule<ReduceOp>();
  rule<ScanOp>();
  rule<MatmulOp>();
  rule<FftOp>();
  rule<SubstituteOp>();
  rule<CholeskyOp>();
  rule<EliminateOp>();
  rule<ConvOp>();
  rule<ConvTransposeOp>();
  rule<ConvFilterGradientOp>();
  rule<PoolOp>();
  rule<DilatedPoolOp>();
}

const Rule *autodiff::findRule(Operation *op) {
  static const RuleTable table;
  auto found = table.rules.find(op->getName().getTypeID());
  return found == table.rules.end() ? nullptr : &found->second;
}
