//===- Quantization.cpp - Binds the ops on narrow numbers -----------------===//

#include "Binding.h"

#include "latebind/Dialect/Late/Builder/Quantization.h"

using namespace latebind;
using namespace latebind::graph;
using namespace latebind::python;

static const OpFamily quantizationFamily([](OpTable &ops) {
  ops.def("quantize", graph::quantize, {"x", "scale", "zero_point", "range"});
  ops.def("dequantize", graph::dequantize);
  ops.def("center_levels", graph::centerLevels);
  ops.def("grouped_matmul", graph::groupedMatmul,
          {"x", "weights", "scales", "group", "rounds_input"});
});
