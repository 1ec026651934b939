//===- Recurrent.cpp - What LSTM and GRU mean -----------------------------===//

#include "Decompositions.h"

#include "latebind/Dialect/Late/Builder/Movement.h"
#include "latebind/Dialect/Late/Builder/Recurrent.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

template <typename Op>
static RecurrentLayer wrapLayer(GraphBuilder &b, Op op) {
  RecurrentLayer layer(b.wrap(op.getKernel()), b.wrap(op.getRecurrentKernel()));
  layer.bias = b.wrapIfPresent(op.getBias());
  layer.recurrentBias = b.wrapIfPresent(op.getRecurrentBias());
  layer.lengths = b.wrapIfPresent(op.getLengths());
  layer.hidden = b.wrapIfPresent(op.getHidden());
  layer.reverse = op.getReverse();
  return layer;
}

static Tensors decomposeLstm(GraphBuilder &b, LstmOp op) {
  LstmOptions options{b.wrapIfPresent(op.getCell()),
                      b.wrapIfPresent(op.getPeepholes()), std::nullopt};
  if (FloatAttr clip = op.getCellClipAttr())
    options.cellClip = clip.getValueAsDouble();
  size_t numSequences = !op.getCells().use_empty()     ? 2
                        : !op.getOutputs().use_empty() ? 1
                                                       : 0;
  Recurrence run = recurAsLstm(b.wrap(op.getInput()), wrapLayer(b, op), options,
                               numSequences);
  run.sequences.resize(2, b.wrap(Value()));
  return {run.sequences[0], run.lastStates[0], run.lastStates[1],
          run.sequences[1]};
}

static Tensors decomposeGru(GraphBuilder &b, GruOp op) {
  size_t numSequences = op.getOutputs().use_empty() ? 0 : 1;
  Recurrence run = recurAsGru(b.wrap(op.getInput()), wrapLayer(b, op),
                              op.getResetAfter(), numSequences);
  run.sequences.resize(1, b.wrap(Value()));
  return {run.sequences[0], run.lastStates[0]};
}

void late::attachRecurrent(MLIRContext &context) {
  attachDecompositions<decomposeLstm, decomposeGru>(context);
}
