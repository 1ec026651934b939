//===- Activations.cpp - Binds activations and softmax --------------------===//

#include "Binding.h"

#include "latebind/Dialect/Late/Builder/Activations.h"
#include "latebind/Dialect/Late/Builder/Layers.h"

using namespace latebind;
using namespace latebind::graph;
using namespace latebind::python;

static const OpFamily activationsFamily([](OpTable &ops) {
  ops.def("relu6", graph::relu6);
  ops.def("leaky_relu", graph::leakyRelu);
  ops.def("elu", graph::elu);
  ops.def("selu", graph::selu);
  ops.def("gelu", graph::gelu);
  ops.def("silu", graph::silu);
  ops.def("softplus", graph::softplus);
  ops.def("softsign", graph::softsign);
  ops.def("softmax", graph::softmax, {"x", "axis"});
  ops.def("log_softmax", graph::logSoftmax, {"x", "axis"});
  ops.def("add_bias", graph::addBias);
  ops.def("parametric_relu", graph::parametricRelu);
  ops.def("swish", graph::swish);
  ops.def("clip_embeddings", graph::clipEmbeddings);
  ops.def("locate_dealt_rows", graph::locateDealtRows);
});
