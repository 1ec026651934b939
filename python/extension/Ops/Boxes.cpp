//===- Boxes.cpp - Binds non-maximum suppression --------------------------===//

#include "Binding.h"

#include "latebind/Dialect/Late/Builder/Boxes.h"

using namespace latebind;
using namespace latebind::graph;
using namespace latebind::python;

/// A dict of "limit", "max_overlap" and perhaps "min_score".
template <>
struct python::Reader<Suppression> {
  static Suppression read(const Argument &given) {
    return {given["limit"].toTensor(), given["max_overlap"].toTensor(),
            given["min_score"].as<std::optional<Tensor>>()};
  }
};

static const OpFamily boxFamily([](OpTable &ops) {
  ops.def("suppress_boxes", graph::suppressBoxes);
  ops.def("suppress_by_overlaps", graph::suppressByOverlaps);
  ops.def("suppress_by_class", graph::suppressByClass);
});
