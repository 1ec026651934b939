//===- Creation.cpp - Binds tensors made from a few numbers ---------------===//

#include "Binding.h"

#include "latebind/Dialect/Late/Builder/Creation.h"

using namespace latebind;
using namespace latebind::graph;
using namespace latebind::python;

static const OpFamily creationFamily([](OpTable &ops) {
  ops.def("linspace", graph::linspace);
  ops.def("one_hot", graph::oneHot);
  ops.def("progression", graph::progression);
  ops.def("arange", graph::arange);
  ops.def("eye", graph::eye);
  ops.def("sequence_mask", graph::sequenceMask);
  ops.def("meshgrid", graph::meshgrid);
  ops.def("count_elements", graph::countElements);
  ops.def("broadcast_shapes", graph::broadcastShapes);
});
