//===- Losses.cpp - Binds the losses --------------------------------------===//

#include "Binding.h"

#include "latebind/Dialect/Late/Builder/Losses.h"

using namespace latebind;
using namespace latebind::graph;
using namespace latebind::python;

static const OpFamily lossesFamily([](OpTable &ops) {
  ops.def("softmax_cross_entropy", graph::softmaxCrossEntropy);
  ops.def("sparse_softmax_cross_entropy", graph::sparseSoftmaxCrossEntropy);
  ops.def("sigmoid_cross_entropy", graph::sigmoidCrossEntropy);
  ops.def("weighted_cross_entropy", graph::weightedCrossEntropy);
  ops.def("log_poisson_loss", graph::logPoissonLoss);
  ops.def("huber_loss", graph::huberLoss);
  ops.def("hinge_loss", graph::hingeLoss);
  ops.def("log_loss", graph::logLoss);
  ops.def("l2_loss", graph::l2Loss);
});
