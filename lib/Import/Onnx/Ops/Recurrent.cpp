//===- Recurrent.cpp - LSTM, GRU and RNN ----------------------------------===//

#include "Conventions.h"
#include "OpTable.h"

#include "latebind/Dialect/Late/Builder/Activations.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Recurrent.h"
#include "latebind/Dialect/Late/Builder/Slicing.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

namespace {

/// Builds one direction of a layer, and returns its outputs and last states.
using BuildDirection = function_ref<Tensors(
    Tensor x, const RecurrentLayer &layer, int64_t direction)>;

/// The inputs that the three ops share.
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
  Tensors gates = splitEvenly(x, 0, static_cast<int64_t>(order.size()));
  return concat(
      llvm::map_to_vector<2>(order, [&](int64_t gate) { return gates[gate]; }),
      0);
}

static std::optional<Tensor> getFirstState(Node &n, size_t input,
                                           int64_t direction) {
  if (!n.has(input))
    return std::nullopt;
  return sliceAxis(n.getRanked(input, 3, 3), n.getFlag("layout"),
                   Slice::at(direction));
}

/// Returns the activations that the node names, or none.
static SmallVector<std::string> getActivations(Node &n) {
  const AttributeProto *names =
      n.findAttribute("activations", AttributeProto::STRINGS);
  if (!names)
    return {};
  return llvm::map_to_vector(names->strings(),
                             [](StringRef name) { return name.lower(); });
}

static void requireActivations(Node &n, ArrayRef<StringRef> usual) {
  for (auto [position, name] : llvm::enumerate(getActivations(n)))
    n.require(name == usual[position % usual.size()],
              "the activation '" + name + "' is not implemented in this place");
}

static Data translateLayer(Node &n, ArrayRef<int64_t> gateOrder,
                           BuildDirection build) {
  auto reversals = n.choose<SmallVector<bool, 2>>(
      "direction", {{"forward", {false}},
                    {"reverse", {true}},
                    {"bidirectional", {false, true}}});
  bool isBatchFirst = n.getFlag("layout");
  Tensor x = n.getRanked(Steps, 3, 3),
         recurrent = n.getRanked(RecurrentWeights, 3, 3);
  x = isBatchFirst ? swapAxes(x, 0, 1) : x;
  int64_t units = recurrent.getStaticSize(2).value_or(0);
  n.require(n.getInt("hidden_size", units) == units || units == 0,
            "hidden_size does not fit the weights");

  SmallVector<Tensors, 3> results;
  for (auto [position, isReversed] : llvm::enumerate(reversals)) {
    auto direction = static_cast<int64_t>(position);
    auto getKernel = [&](Tensor weights) {
      return transpose(
          reorderGates(takeDirection(weights, direction), gateOrder),
          std::nullopt);
    };
    RecurrentLayer layer(getKernel(n.getRanked(Weights, 3, 3)),
                         getKernel(recurrent));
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

static Data translateLstm(Node &n) {
  requireActivations(n, {"sigmoid", "tanh", "tanh"});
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
        Tensors results = lstm(x, layer, options);
        results.pop_back();
        return results;
      });
}

static Data translateGru(Node &n) {
  requireActivations(n, {"sigmoid", "tanh"});
  return translateLayer(
      n, {0, 1, 2}, [&](Tensor x, const RecurrentLayer &layer, int64_t) {
        return gru(x, layer, n.getFlag("linear_before_reset"));
      });
}

static Data translateRnn(Node &n) {
  SmallVector<std::string> names = getActivations(n);
  names.resize(2, "tanh");
  return translateLayer(
      n, {0}, [&](Tensor x, const RecurrentLayer &layer, int64_t direction) {
        return simpleRnn(x, layer, [&](Tensor sums) {
          StringRef name = names[direction];
          n.require(llvm::is_contained({"tanh", "relu", "sigmoid"}, name),
                    "the activation '" + name + "' is not implemented");
          return name == "relu"      ? relu(sums)
                 : name == "sigmoid" ? sigmoid(sums)
                                     : tanh(sums);
        });
      });
}

void latebind::onnx::addRecurrentOps(OpTable &ops) {
  ops.add("GRU", translateGru);
  ops.add("LSTM", translateLstm);
  ops.add("RNN", translateRnn);
}
