//===- Complex.cpp - Binds complex arithmetic -----------------------------===//

#include "Binding.h"

#include "latebind/Dialect/Late/Builder/Complex.h"

using namespace latebind;
using namespace latebind::graph;
using namespace latebind::python;

static const OpFamily complexFamily([](OpTable &ops) {
  ops.def("make_complex", graph::makeComplex);
  ops.def("complex_conjugate", graph::complexConjugate);
  ops.def("magnitude", graph::magnitude);
  ops.def("phase", graph::phase);
  ops.def("complex_exp", graph::complexExp);
  ops.def("complex_log", graph::complexLog);
  ops.def("complex_add", graph::complexAdd);
  ops.def("complex_sub", graph::complexSub);
  ops.def("complex_mul", graph::complexMul);
  ops.def("complex_div", graph::complexDiv);
  ops.def("complex_equal", graph::complexEqual);
  ops.def("complex_not_equal", graph::complexNotEqual);
  ops.def("complex_matmul", graph::complexMatmul);
});
