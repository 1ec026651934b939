//===- Random.cpp - Binds random numbers ----------------------------------===//

#include "Binding.h"

#include "latebind/Dialect/Late/Builder/Philox.h"
#include "latebind/Dialect/Late/Builder/Random.h"

using namespace latebind;
using namespace latebind::graph;
using namespace latebind::python;

/// A tuple of the key and the two halves of the counter.
template <>
struct python::Reader<PhiloxStream> {
  static PhiloxStream read(const Argument &stream) {
    Tensors parts = stream.as<Tensors>();
    if (parts.size() != 3)
      stream.refuse("three tensors");
    return {parts[0], parts[1], parts[2]};
  }
};

static Tensors seedStreamParts(Tensor seed) {
  auto [key, low, high] = seedStream(seed);
  return {key, low, high};
}

static const OpFamily randomFamily([](OpTable &ops) {
  ops.def("random_uniform", graph::randomUniform);
  ops.def("random_normal", graph::randomNormal);
  ops.def("random_truncated_normal", graph::randomTruncatedNormal);
  ops.def("seed_stream", seedStreamParts);
  ops.def("draw_bits", graph::drawBits);
  ops.def("draw_integers", graph::drawIntegers);
  ops.def("draw_uniform", graph::drawUniform);
  ops.def("draw_normal", graph::drawNormal);
  ops.def("draw_truncated_normal", graph::drawTruncatedNormal);
  ops.def("draw_classes", graph::drawClasses);
  ops.def("shuffle_rows", graph::shuffleRows);
});
