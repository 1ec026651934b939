//===- Training.cpp - Binds what training needs ---------------------------===//

#include "Binding.h"

#include "latebind/Dialect/Late/Builder/Gradients.h"
#include "latebind/Dialect/Late/Builder/Optimizers.h"

using namespace latebind;
using namespace latebind::graph;
using namespace latebind::python;

static const OpFamily trainingFamily([](OpTable &ops) {
  ops.def("stop_gradient", graph::stopGradient);
  ops.def("descent_step", graph::descentStep);
  ops.def("momentum_step", graph::momentumStep);
  ops.def("adam_step", graph::adamStep);
  ops.def("rms_prop_step", graph::rmsPropStep);
  ops.def("adagrad_step", graph::adagradStep);
  ops.def("adadelta_step", graph::adadeltaStep);
  ops.def("proximal_descent_step", graph::proximalDescentStep);
  ops.def("proximal_adagrad_step", graph::proximalAdagradStep);
  ops.def("ftrl_step", graph::ftrlStep);
});
