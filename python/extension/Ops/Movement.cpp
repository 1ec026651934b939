//===- Movement.cpp - Binds shapes, and moving elements -------------------===//

#include "Binding.h"

#include "latebind/Dialect/Late/Builder/Movement.h"
#include "latebind/Dialect/Late/Builder/Slicing.h"

using namespace latebind;
using namespace latebind::graph;
using namespace latebind::python;

template <>
struct python::Reader<Extents> {
  static Extents read(const Argument &shape) {
    Extents extents;
    for (const Argument &size : shape.getItems())
      extents.push_back(nb::isinstance<nb::int_>(size.get())
                            ? Extent(size.toInteger())
                            : Extent());
    return extents;
  }
};

/// What Python has between brackets. A slice must state its step.
template <>
struct python::Reader<Slice> {
  static Slice read(const Argument &item) {
    if (item.get().is_none())
      return Slice::newAxis();
    if (item.get().is(nb::ellipsis()))
      return Slice::ellipsis();
    if (!nb::isinstance<nb::slice>(item.get()))
      return Slice::at(item.toOperand());
    return Slice::range(item.getAttribute("start").as<Slice::Bound>(),
                        item.getAttribute("stop").as<Slice::Bound>(),
                        item.getAttribute("step").toInteger());
  }
};

/// An integer, or a scalar.
template <>
struct python::Reader<Size> {
  static Size read(const Argument &size) {
    return size.isTensor() ? Size(size.toTensor()) : Size(size.toInteger());
  }
};

/// A size that is None or a name is dynamic.
static Tensor stateShape(Tensor x, const std::optional<Extents> &shape) {
  if (!shape)
    return setShape(x, std::nullopt);
  return setShape(x, getStaticShape(x.getBuilder().getDims(*shape)));
}

static const OpFamily movementFamily([](OpTable &ops) {
  ops.def("shape", graph::shape);
  ops.def("dim", graph::dim);
  ops.def("extract", graph::extract);
  ops.def("to_index", graph::toIndex);
  ops.def("set_shape", stateShape);
  ops.def("reshape", graph::reshape);
  ops.def("broadcast_to", graph::broadcastTo);
  ops.def("fill", graph::fill);
  ops.def("range", graph::range);
  ops.def("random", graph::random);
  ops.def("pad", graph::pad);
  ops.def("slice", graph::slice);
  ops.def("dims", graph::dims, {"sizes", "dtype", "is_scalar"});
  ops.def("expand_dims", graph::expandDims, {"x", "axis"});
  ops.def("squeeze", graph::squeeze, {"x", "axes"});
  ops.def("transpose", graph::transpose, {"x", "permutation"});
  ops.def("grow", graph::grow, {"x", "shape", "early"});
  ops.def("concat", graph::concat, {"inputs", "axis"});
  ops.def("stack", graph::stack, {"inputs", "axis"});
  ops.def("gather", graph::gather, {"table", "indices", "axis", "batch_dims"});
  ops.def("scatter", graph::scatter, {"base", "indices", "updates", "kind"});
  ops.def("unstack", graph::unstack);
  ops.def("split_evenly", graph::splitEvenly);
  ops.def("split", graph::split);
  ops.def("slice_box", graph::sliceBox);
});
