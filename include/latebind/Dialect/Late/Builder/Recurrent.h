//===- Recurrent.h - Recurrent layers ---------------------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_RECURRENT_H
#define LATEBIND_DIALECT_LATE_BUILDER_RECURRENT_H

#include "latebind/Dialect/Late/Builder/Elementwise.h"

namespace latebind::graph {

/// What every recurrent layer takes, as `late.lstm` describes it.
struct RecurrentLayer {
  RecurrentLayer(Tensor kernel, Tensor recurrentKernel)
      : kernel(kernel), recurrentKernel(recurrentKernel) {}

  Tensor kernel, recurrentKernel;
  std::optional<Tensor> bias, recurrentBias, lengths, hidden;
  bool reverse = false;
};

/// What an LSTM takes besides.
struct LstmOptions {
  std::optional<Tensor> cell, peepholes;
  std::optional<double> cellClip;
};

/// Returns the outputs, the last hidden state, the last cell, and all cells.
Tensors lstm(Tensor x, const RecurrentLayer &layer,
             const LstmOptions &options = {});
/// These two return the outputs and the last hidden state.
Tensors gru(Tensor x, const RecurrentLayer &layer, bool resetAfter = true);
Tensors simpleRnn(Tensor x, const RecurrentLayer &layer,
                  mlir::function_ref<Tensor(Tensor)> activation);

//===----------------------------------------------------------------------===//
// The parts of a layer
//===----------------------------------------------------------------------===//

/// `x @ kernel + bias`.
Tensor dense(Tensor x, Tensor kernel, std::optional<Tensor> bias);

/// All that one step of an LSTM computes.
struct LstmStep {
  Tensor inputGate, forgetGate, candidate, outputGate;
  Tensor cell, squashedCell, hidden;
};

/// `gates` has the four sums before their activations, in `late.lstm`'s order.
LstmStep lstmStep(mlir::ArrayRef<Tensor> gates, Tensor cell,
                  std::optional<Tensor> peepholes,
                  std::optional<double> cellClip);

/// Gives the next states from the old ones and this step's projected input.
using BuildStep =
    mlir::function_ref<Tensors(Tensor projected, mlir::ArrayRef<Tensor>)>;

struct Recurrence {
  Tensors lastStates;
  /// The values that the first states have after each step.
  Tensors sequences;
};

/// Multiplies all of `x` by the layer's kernel at once, and then loops over
/// time. A state that `starts` leaves out begins as zeros.
Recurrence recur(Tensor x, const RecurrentLayer &layer,
                 mlir::ArrayRef<std::optional<Tensor>> starts,
                 size_t numSequences, BuildStep buildStep);

/// The activations of a cell. Only an LSTM has the last.
struct CellActivations {
  std::function<Tensor(Tensor)> gate = graph::sigmoid, candidate = graph::tanh,
                                cell = graph::tanh;
};

/// The loops that `late.lstm` and `late.gru` stand for, with any activations.
Recurrence recurAsLstm(Tensor x, const RecurrentLayer &layer,
                       const LstmOptions &options, size_t numSequences,
                       const CellActivations &activations = {});
Recurrence recurAsGru(Tensor x, const RecurrentLayer &layer, bool resetAfter,
                      size_t numSequences,
                      const CellActivations &activations = {});

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_RECURRENT_H
