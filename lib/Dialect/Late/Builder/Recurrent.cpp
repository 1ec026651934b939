//===- Recurrent.cpp - Recurrent layers -----------------------------------===//

#include "latebind/Dialect/Late/Builder/Recurrent.h"

#include "latebind/Dialect/Late/Builder/ControlFlow.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

Tensors graph::lstm(Tensor x, const RecurrentLayer &layer,
                    const LstmOptions &options) {
  GraphBuilder &builder = x.getBuilder();
  Type type = x.getElementType();
  return builder.createAll<LstmOp>(
      {type, type, type, type}, x, layer.kernel, layer.recurrentKernel,
      layer.bias, layer.recurrentBias, layer.lengths, layer.hidden,
      options.cell, options.peepholes, builder.getFloatAttr(options.cellClip),
      layer.reverse);
}

Tensors graph::gru(Tensor x, const RecurrentLayer &layer, bool resetAfter) {
  Type type = x.getElementType();
  return x.getBuilder().createAll<GruOp>(
      {type, type}, x, layer.kernel, layer.recurrentKernel, layer.bias,
      layer.recurrentBias, layer.lengths, layer.hidden, resetAfter,
      layer.reverse);
}

Tensors graph::simpleRnn(Tensor x, const RecurrentLayer &layer,
                         function_ref<Tensor(Tensor)> activation) {
  Recurrence run = recur(x, layer, layer.hidden, /*numSequences=*/1,
                         [&](Tensor projected, ArrayRef<Tensor> states) {
                           Tensor own = dense(states[0], layer.recurrentKernel,
                                              layer.recurrentBias);
                           return Tensors{activation(projected + own)};
                         });
  return {run.sequences[0], run.lastStates[0]};
}

//===----------------------------------------------------------------------===//
// The parts of a layer
//===----------------------------------------------------------------------===//

Tensor graph::dense(Tensor x, Tensor kernel, std::optional<Tensor> bias) {
  Tensor product = matmul(x, kernel);
  return bias ? product + *bias : product;
}

static LstmStep takeLstmStep(ArrayRef<Tensor> gates, Tensor cell,
                             std::optional<Tensor> peepholes,
                             std::optional<double> cellClip,
                             const CellActivations &activations) {
  assert(gates.size() == 4 && "an LSTM has four gates");
  auto open = [&](Tensor gate, int64_t peephole) {
    if (peepholes)
      gate = gate + cell * slice(*peepholes, Slice::at(peephole));
    return activations.gate(gate);
  };
  Tensor inputGate = open(gates[0], 0), forgetGate = open(gates[1], 1);
  Tensor candidate = activations.candidate(gates[2]);
  Tensor kept = forgetGate * cell;
  cell = kept + inputGate * candidate;
  if (cellClip)
    cell = maximum(minimum(cell, *cellClip), -*cellClip);
  Tensor outputGate = open(gates[3], 2), squashed = activations.cell(cell);
  return {inputGate, forgetGate,           candidate, outputGate, cell,
          squashed,  outputGate * squashed};
}

/// Returns the longest of `lengths`, which must all be within `time`.
static Tensor countSteps(Tensor lengths, Tensor time) {
  Tensor isNonNegative = lengths >= 0;
  Tensor areValid = reduce(Reduction::All, isNonNegative & (lengths <= time),
                           /*axes=*/std::nullopt);
  GraphBuilder &builder = lengths.getBuilder();
  builder.createAll<AssertOp>(
      {}, areValid, StringRef("a length is outside the sequence"), ValueRange(),
      builder.getOpBuilder().getArrayAttr({}));
  return reduce(Reduction::Max, lengths, /*axes=*/std::nullopt);
}

Recurrence graph::recur(Tensor x, const RecurrentLayer &layer,
                        ArrayRef<std::optional<Tensor>> starts,
                        size_t numSequences, BuildStep buildStep) {
  Tensor time = sizeOf(x, 0), batch = sizeOf(x, 1);
  Tensor units = sizeOf(layer.recurrentKernel, 0);
  Tensor projected = dense(x, layer.kernel, layer.bias);

  // The reshapes say that there is one batch size, lest the loop broadcast.
  std::optional<Tensor> lengths;
  if (layer.lengths)
    lengths =
        reshape(convert(*layer.lengths, time.getElementType()), {batch, 1});
  Tensor count = lengths ? countSteps(*lengths, time) : time;
  Tensor zero = Operand(0).buildLike(x);
  Tensors inits;
  for (const std::optional<Tensor> &start : starts)
    inits.push_back(start ? reshape(*start, {batch, units})
                          : fill(zero, {batch, units}));
  inits.append(numSequences, fill(zero, {time, batch, units}));

  Tensors ends = forLoop(count, inits, [&](Tensor step, ArrayRef<Tensor> now) {
    if (layer.reverse)
      step = count - 1 - step;
    ArrayRef<Tensor> states = now.drop_back(numSequences);
    Tensors next = buildStep(slice(projected, Slice::at(step)), states);
    auto unlessEnded = [&](Tensor value, Operand otherwise) {
      return lengths ? select(step < *lengths, value, otherwise) : value;
    };
    Tensors carried;
    for (auto [state, old] : llvm::zip_equal(next, states))
      carried.push_back(unlessEnded(state, old));
    Tensor position = expandDims(step, 0);
    for (auto [sequence, state] : llvm::zip(now.take_back(numSequences), next))
      carried.push_back(
          scatter(sequence, position, expandDims(unlessEnded(state, 0), 0)));
    return carried;
  });
  return {Tensors(ArrayRef(ends).drop_back(numSequences)),
          Tensors(ArrayRef(ends).take_back(numSequences))};
}

LstmStep graph::lstmStep(ArrayRef<Tensor> gates, Tensor cell,
                         std::optional<Tensor> peepholes,
                         std::optional<double> cellClip) {
  return takeLstmStep(gates, cell, peepholes, cellClip, {});
}

/// Returns the columns of `count` gates, from the one numbered `first`.
static Tensor takeGates(const RecurrentLayer &layer, Tensor x, int64_t first,
                        int64_t count = 1) {
  Tensor units = sizeOf(layer.recurrentKernel, 0), begin = units * first;
  return sliceAxis(x, -1, Slice::range(begin, units * (first + count)));
}

Recurrence graph::recurAsLstm(Tensor x, const RecurrentLayer &layer,
                              const LstmOptions &options, size_t numSequences,
                              const CellActivations &activations) {
  auto buildStep = [&](Tensor projected, ArrayRef<Tensor> states) {
    Tensor sums = projected +
                  dense(states[0], layer.recurrentKernel, layer.recurrentBias);
    Tensors gates;
    for (int64_t gate : llvm::seq(4))
      gates.push_back(takeGates(layer, sums, gate));
    LstmStep step = takeLstmStep(gates, states[1], options.peepholes,
                                 options.cellClip, activations);
    return Tensors{step.hidden, step.cell};
  };
  return recur(x, layer, {layer.hidden, options.cell}, numSequences, buildStep);
}

Recurrence graph::recurAsGru(Tensor x, const RecurrentLayer &layer,
                             bool resetAfter, size_t numSequences,
                             const CellActivations &activations) {
  // The recurrent weights of some of the gates, which the loop must not slice.
  auto takeWeights = [&](int64_t first, int64_t count) {
    std::optional<Tensor> bias = layer.recurrentBias;
    if (bias)
      bias = takeGates(layer, *bias, first, count);
    return std::pair(takeGates(layer, layer.recurrentKernel, first, count),
                     bias);
  };
  auto beforeReset = resetAfter
                         ? std::pair(layer.recurrentKernel, layer.recurrentBias)
                         : takeWeights(0, 2);
  auto afterReset = takeWeights(2, 1);

  auto buildStep = [&](Tensor projected, ArrayRef<Tensor> states) {
    Tensor hidden = states[0];
    Tensor own = dense(hidden, beforeReset.first, beforeReset.second);
    auto open = [&](int64_t gate) {
      Tensor given = takeGates(layer, projected, gate);
      return activations.gate(given + takeGates(layer, own, gate));
    };
    Tensor update = open(0), reset = open(1);
    Tensor recalled =
        resetAfter ? reset * takeGates(layer, own, 2)
                   : dense(reset * hidden, afterReset.first, afterReset.second);
    Tensor candidate =
        activations.candidate(takeGates(layer, projected, 2) + recalled);
    Tensor fresh = (1 - update) * candidate;
    return Tensors{fresh + update * hidden};
  };
  return recur(x, layer, layer.hidden, numSequences, buildStep);
}
