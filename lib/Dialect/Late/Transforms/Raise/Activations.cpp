//===- Activations.cpp - Finds activations and softmax --------------------===//

#include "Match.h"

#include "latebind/Dialect/Late/Builder/Activations.h"

#include <cmath>

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

/// Whether `value` is `wanted * x^power`, where `x` may itself be a product.
static bool takeMonomial(Match &m, Value value, double wanted, Value x,
                         size_t power = 1) {
  return m.takeProduct(value).isMonomial(wanted, x, power);
}

/// Raises `Op` from the product of `x` and a gate. `takeGate` returns what the
/// gate is a function of, or null.
template <typename Op>
static bool raiseGated(Match &m, function_ref<Value(Value)> takeGate) {
  return m.tryFactors(m.takeProduct(m.root),
                      [&](Value gate, const Product &rest) {
                        Value input = takeGate(gate);
                        if (!input || rest.factors.size() != 1)
                          return false;
                        Value x = rest.factors.front();
                        return rest.isMonomial(1, x) &&
                               takeMonomial(m, input, 1, x) && m.raise<Op>(x);
                      });
}

static bool raiseSilu(Match &m) {
  return raiseGated<SiluOp>(m, [&](Value gate) {
    auto sigmoid = m.take<SigmoidOp>(gate);
    return sigmoid ? Value(sigmoid.getInput()) : Value();
  });
}

static bool raiseMish(Match &m) {
  return raiseGated<MishOp>(m, [&](Value gate) {
    auto tanh = m.take<TanhOp>(gate);
    auto softplus = tanh ? m.take<SoftplusOp>(tanh.getInput()) : nullptr;
    return softplus ? Value(softplus.getInput()) : Value();
  });
}

/// Whether `value` is the polynomial in `x` that GELU takes the tanh of.
static bool takeGeluPolynomial(Match &m, Value value, Value x) {
  Product product = m.takeProduct(value);
  return product.factors.size() == 1 &&
         product.isMonomial(graph::kGeluScale, product.factors.front()) &&
         m.tryBothOrders(m.take<AddOp>(product.factors.front()),
                         [&](Value linear, Value cubic) {
                           return linear == x &&
                                  takeMonomial(m, cubic, graph::kGeluCubic, x,
                                               3);
                         });
}

static bool raiseGelu(Match &m) {
  return m.tryFactors(
      m.takeProduct(m.root), [&](Value gate, const Product &rest) {
        if (rest.factors.size() != 1)
          return false;
        Value x = rest.factors.front();
        if (!rest.isMonomial(0.5, x))
          return false;
        if (auto erfc = m.take<ErfcOp>(gate))
          return takeMonomial(m, erfc.getInput(), -std::sqrt(0.5), x) &&
                 m.raise<GeluOp>(x, /*approximate=*/false);
        auto sum = m.takeShifted(gate);
        if (!sum || sum->second != 1)
          return false;
        if (auto erf = m.take<ErfOp>(sum->first))
          return takeMonomial(m, erf.getInput(), std::sqrt(0.5), x) &&
                 m.raise<GeluOp>(x, /*approximate=*/false);
        auto tanh = m.take<TanhOp>(sum->first);
        return tanh && takeGeluPolynomial(m, tanh.getInput(), x) &&
               m.raise<GeluOp>(x, /*approximate=*/true);
      });
}

/// Returns the maximum, if `total` is `sum(exp(x - max(x)))` along one axis,
/// and sets `weights` to the exponentials. A softmax that subtracts no maximum
/// overflows where the composite does not, and so is not one.
static ReduceOp takeSoftmaxTotal(Match &m, Value total, ExpOp &weights) {
  ReduceOp sum = m.takeReduction(Reduction::Sum, total);
  weights = sum ? m.take<ExpOp>(sum.getInput()) : nullptr;
  ReduceOp max =
      weights ? m.takeCentred(Reduction::Max, weights.getInput()) : nullptr;
  return max && max.getAxes()->size() == 1 &&
                 getAxesFromEnd(max) == getAxesFromEnd(sum)
             ? max
             : nullptr;
}

static bool raiseSoftmax(Match &m) {
  Product product = m.takeProduct(m.root);
  if (product.divisors.size() != 1)
    return false;
  ExpOp weights;
  ReduceOp max = takeSoftmaxTotal(m, product.divisors.pop_back_val(), weights);
  return max && product.isMonomial(1, weights) &&
         m.raise<SoftmaxOp>(max.getInput(), max.getAxes()->front());
}

static bool raiseLogSoftmax(Match &m) {
  auto sub = m.take<SubOp>(m.root);
  LogOp log = sub ? m.take<LogOp>(sub.getRhs()) : nullptr;
  ExpOp weights;
  ReduceOp max = log ? takeSoftmaxTotal(m, log.getInput(), weights) : nullptr;
  return max && weights.getInput() == sub.getLhs() &&
         m.raise<LogSoftmaxOp>(max.getInput(), max.getAxes()->front());
}

bool late::raiseActivation(Match &m) {
  return m.tryFormulas(
      {raiseSilu, raiseMish, raiseGelu, raiseSoftmax, raiseLogSoftmax});
}
