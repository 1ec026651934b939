//===- Structure.cpp - Binds assertions -----------------------------------===//

#include "Binding.h"

#include "latebind/Dialect/Late/Builder/Assertions.h"
#include "latebind/Dialect/Late/Builder/Structure.h"

using namespace latebind;
using namespace latebind::graph;
using namespace latebind::python;

static const OpFamily structureFamily([](OpTable &ops) {
  ops.def("assert_that", graph::assertThat,
          {"condition", "texts", "shown", "summarize"});
  ops.def("assert_each", graph::assertEach);
});
