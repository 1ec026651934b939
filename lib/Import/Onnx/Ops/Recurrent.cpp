//===- Recurrent.cpp - LSTM, GRU and RNN ----------------------------------===//

#include "Conventions.h"
#include "Levels.h"
#include "OpTable.h"

#include "latebind/Dialect/Late/Builder/Activations.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Recurrent.h"
#include "latebind/Dialect/Late/Builder/Slicing.h"

#include "llvm/ADT/StringSwitch.h"

#include <deque>

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

namespace {

/// Builds one direction of a layer, and returns its outputs and last states.
using BuildDirection = function_ref<Tensors(
    Tensor x, const RecurrentLayer &layer, int64_t direction)>;

/// Returns the matrix of one direction that an input holds, with its gates in
/// the dialect's order along the last dim.
using ReadKernel = Tensor (*)(Node &n, size_t input, int64_t direction,
                              ArrayRef<int64_t> gateOrder);

/// The inputs that the ops share.
enum RecurrentInput : uint8_t {
  Steps,
  Weights,
  RecurrentWeights,
  Biases,
  Lengths,
  FirstHidden,
  FirstCell,
  Peepholes
};

} // namespace

static Tensor takeDirection(Tensor x, int64_t direction) {
  return slice(x, Slice::at(direction));
}

/// Puts the gates, which lie along the first dim, in the dialect's order.
static Tensor reorderGates(Tensor x, ArrayRef<int64_t> order) {
  if (llvm::is_sorted(order))
    return x;
  // Unlike a concatenation, a lookup leaves narrow weights narrow.
  SizeList shape = Size::allOf(x);
  if (shape.empty())
    return x;
  auto count = static_cast<int64_t>(order.size());
  Tensor gates = reshape(
      x, join({Size(count), shape[0] / count, ArrayRef(shape).drop_front()}));
  GraphBuilder &b = x.getBuilder();
  return reshape(
      gather(gates, integers(b, b.getOpBuilder().getI64Type(), count, order)),
      shape);
}

static Tensor readKernel(Node &n, size_t input, int64_t direction,
                         ArrayRef<int64_t> gateOrder) {
  return transpose(
      reorderGates(takeDirection(n.getRanked(input, 3, 3), direction),
                   gateOrder),
      std::nullopt);
}

/// These weights are stored transposed. Their scales and zero points come after
/// all the usual inputs.
static Tensor readQuantizedKernel(Node &n, size_t input, int64_t direction,
                                  ArrayRef<int64_t> gateOrder) {
  auto take = [&](Tensor x) {
    x = takeDirection(x, direction);
    return x.getRank() == 0
               ? x
               : transpose(reorderGates(transpose(x, std::nullopt), gateOrder),
                           std::nullopt);
  };
  size_t scale = Peepholes + 1 + 2 * (input - Weights);
  return Quantization{take(n[scale]), take(n[scale + 1])}.dequantize(
      take(n.getRanked(input, 3, 3)));
}

static std::optional<Tensor> getFirstState(Node &n, size_t input,
                                           int64_t direction) {
  if (!n.has(input))
    return std::nullopt;
  return sliceAxis(n.getRanked(input, 3, 3), n.getFlag("layout"),
                   Slice::at(direction));
}

namespace {

/// The activations of a layer, in the order in which the node lists them.
class ActivationList {
public:
  ActivationList(Node &n, ArrayRef<StringRef> usual);

  /// Whether the dialect's own op computes the layer.
  bool isUsual() const { return !clip && !hasOthers; }
  /// Takes the next activation. Its input is clipped unless it is a cell's.
  std::function<Tensor(Tensor)> take(bool isClipped = true);

private:
  std::function<Tensor(Tensor)> build(StringRef name);

  Node &n;
  ArrayRef<StringRef> usual;
  std::vector<std::string> names;
  /// Each activation takes from these what it has a use for.
  std::deque<double> alphas, betas;
  std::optional<double> clip;
  size_t taken = 0;
  bool hasOthers = false;
};

} // namespace

ActivationList::ActivationList(Node &n, ArrayRef<StringRef> usual)
    : n(n), usual(usual), clip(n.findFloat("clip")) {
  if (const auto *list =
          n.findAttribute("activations", AttributeProto::STRINGS))
    for (StringRef name : list->strings()) {
      hasOthers |= name.lower() != usual[names.size() % usual.size()];
      names.push_back(name.lower());
    }
  for (auto [name, numbers] : {std::pair("activation_alpha", &alphas),
                               std::pair("activation_beta", &betas)})
    if (const auto *list = n.findAttribute(name, AttributeProto::FLOATS))
      numbers->assign(list->floats().begin(), list->floats().end());
}

std::function<Tensor(Tensor)> ActivationList::build(StringRef name) {
  auto takeNumber = [](std::deque<double> &numbers, double fallback) {
    if (numbers.empty())
      return fallback;
    double number = numbers.front();
    numbers.pop_front();
    return number;
  };
  if (name == "hardsigmoid")
    return [alpha = takeNumber(alphas, 0.2F), beta = takeNumber(betas, 0.5)](
               Tensor x) { return hardSigmoid(x, alpha, beta); };
  if (name == "affine")
    return [alpha = takeNumber(alphas, 1),
            beta = takeNumber(betas, 0)](Tensor x) { return alpha * x + beta; };
  if (name == "scaledtanh")
    return [alpha = takeNumber(alphas, 1), beta = takeNumber(betas, 1)](
               Tensor x) { return alpha * tanh(beta * x); };
  if (name == "leakyrelu")
    return [alpha = takeNumber(alphas, 0.01F)](Tensor x) {
      return leakyRelu(x, alpha);
    };
  if (name == "elu")
    return [alpha = takeNumber(alphas, 1)](Tensor x) { return elu(x, alpha); };
  auto plain = llvm::StringSwitch<Tensor (*)(Tensor)>(name)
                   .Case("relu", relu)
                   .Case("sigmoid", sigmoid)
                   .Case("softplus", softplus)
                   .Case("softsign", softsign)
                   .Case("tanh", graph::tanh)
                   .Default(nullptr);
  return n.require(plain, "the activation '" + name + "' is not implemented")
             ? plain
             : relu;
}

std::function<Tensor(Tensor)> ActivationList::take(bool isClipped) {
  size_t position = taken++;
  auto apply = build(position < names.size() ? names[position]
                                             : usual[position % usual.size()]);
  if (!clip || !isClipped)
    return apply;
  return [apply, bound = *clip](Tensor x) {
    return apply(maximum(minimum(x, bound), -bound));
  };
}

static Tensors getResults(const Recurrence &run) {
  Tensors results = run.sequences;
  llvm::append_range(results, run.lastStates);
  return results;
}

static Data translateLayer(Node &n, ArrayRef<int64_t> gateOrder,
                           BuildDirection build,
                           ReadKernel getKernel = readKernel) {
  auto reversals = n.choose<SmallVector<bool, 2>>(
      "direction", {{"forward", {false}},
                    {"reverse", {true}},
                    {"bidirectional", {false, true}}});
  bool isBatchFirst = n.getFlag("layout");
  Tensor x = n.getRanked(Steps, 3, 3);
  x = isBatchFirst ? swapAxes(x, 0, 1) : x;

  SmallVector<Tensors, 3> results;
  for (auto [position, isReversed] : llvm::enumerate(reversals)) {
    auto direction = static_cast<int64_t>(position);
    RecurrentLayer layer{getKernel(n, Weights, direction, gateOrder),
                         getKernel(n, RecurrentWeights, direction, gateOrder)};
    int64_t units = layer.recurrentKernel.getStaticSize(0).value_or(0);
    n.require(n.getInt("hidden_size", units) == units || units == 0,
              "hidden_size does not fit the weights");
    if (n.has(Biases)) {
      Tensors halves = splitEvenly(takeDirection(n[Biases], direction), 0, 2);
      layer.bias = reorderGates(halves[0], gateOrder);
      layer.recurrentBias = reorderGates(halves[1], gateOrder);
    }
    layer.lengths = n.find(Lengths);
    layer.hidden = getFirstState(n, FirstHidden, direction);
    layer.reverse = isReversed;
    Tensors own = build(x, layer, direction);
    results.resize(own.size());
    for (auto [list, result] : llvm::zip_equal(results, own))
      list.push_back(result);
  }

  Tensor outputs = stack(results.front(), 1);
  Data data = isBatchFirst ? permute(outputs, {2, 0, 1, 3}) : outputs;
  for (const Tensors &states : llvm::drop_begin(results))
    data.emplace_back(stack(states, isBatchFirst));
  return data;
}

static Data translateLstm(Node &n, ReadKernel getKernel) {
  constexpr StringRef kUsual[] = {"sigmoid", "tanh", "tanh"};
  ActivationList list(n, kUsual);
  n.require(!n.getFlag("input_forget"), "input_forget is not implemented");
  return translateLayer(
      n, {0, 2, 3, 1},
      [&](Tensor x, const RecurrentLayer &layer, int64_t direction) {
        LstmOptions options;
        options.cell = getFirstState(n, FirstCell, direction);
        if (n.has(Peepholes))
          options.peepholes = reshape(
              reorderGates(takeDirection(n[Peepholes], direction), {0, 2, 1}),
              {3, -1});
        if (!list.isUsual())
          return getResults(recurAsLstm(
              x, layer, options, /*numSequences=*/1,
              {list.take(), list.take(), list.take(/*isClipped=*/false)}));
        Tensors results = lstm(x, layer, options);
        results.pop_back();
        return results;
      },
      getKernel);
}

static Data translateGru(Node &n) {
  constexpr StringRef kUsual[] = {"sigmoid", "tanh"};
  ActivationList list(n, kUsual);
  bool resetsAfter = n.getFlag("linear_before_reset");
  return translateLayer(
      n, {0, 1, 2}, [&](Tensor x, const RecurrentLayer &layer, int64_t) {
        return list.isUsual()
                   ? gru(x, layer, resetsAfter)
                   : getResults(recurAsGru(x, layer, resetsAfter,
                                           /*numSequences=*/1,
                                           {list.take(), list.take()}));
      });
}

static Data translateRnn(Node &n) {
  constexpr StringRef kUsual[] = {"tanh"};
  ActivationList list(n, kUsual);
  return translateLayer(n, {0},
                        [&](Tensor x, const RecurrentLayer &layer, int64_t) {
                          return simpleRnn(x, layer, list.take());
                        });
}

void latebind::onnx::addRecurrentOps(OpTable &ops) {
  ops.addFormula("GRU", translateGru);
  ops.addFormula("LSTM", [](Node &n) { return translateLstm(n, readKernel); });
  ops.addFormula("RNN", translateRnn);
  // ONNX Runtime also rounds the activations, in a way that depends on its
  // threads. Here they stay floats.
  ops.add("com.microsoft.DynamicQuantizeLSTM",
          [](Node &n) { return translateLstm(n, readQuantizedKernel); });
}
