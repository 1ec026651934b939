//===- Lists.cpp - Binds the lists of tensors -----------------------------===//

#include "Binding.h"

#include "latebind/Dialect/Late/Builder/UnevenList.h"

using namespace latebind;
using namespace latebind::graph;
using namespace latebind::python;

/// Reads the "dtype" and the "element_shape" of a list's dict. The shape is
/// None or a list, in which a size that is not an integer is dynamic.
static mlir::TensorType readItemType(const Argument &list) {
  mlir::Type type = list["dtype"].toElementType();
  Argument given = list["element_shape"];
  if (given.get().is_none())
    return mlir::UnrankedTensorType::get(type);
  auto shape = llvm::map_to_vector(given.getItems(), [](const Argument &size) {
    return nb::isinstance<nb::int_>(size.get()) ? size.toInteger()
                                                : mlir::ShapedType::kDynamic;
  });
  return mlir::RankedTensorType::get(shape, type);
}

/// The `state` of a `TensorList` of tensor_list.py.
template <>
struct python::Reader<TensorList> {
  static TensorList read(const Argument &list) {
    return {readItemType(list), list["size"].toTensor(),
            list["fixed_size"].as<std::optional<Tensor>>(),
            list["rows"].as<std::optional<Tensor>>(),
            list["is_allocated"].as<bool>()};
  }
};

/// The `state` of an `UnevenList` of uneven_list.py.
template <>
struct python::Reader<UnevenList> {
  static UnevenList read(const Argument &list) {
    return {readItemType(list), list["values"].as<TensorList>(),
            list["table"].as<TensorList>()};
  }
};

/// Binds the methods that both kinds of list have.
template <typename List>
static void bindList(OpTable &ops, const std::string &prefix) {
  ops.def(prefix + "read", &List::read);
  ops.def(prefix + "gather", &List::gather);
  ops.def(prefix + "stack", &List::stack);
  ops.def(prefix + "concat", &List::concat);
  ops.def(prefix + "write", &List::write);
  ops.def(prefix + "scatter", &List::scatter);
  ops.def(prefix + "split", &List::split);
}

static const OpFamily listFamily([](OpTable &ops) {
  bindList<TensorList>(ops, "list_");
  bindList<UnevenList>(ops, "uneven_list_");
  ops.def("list_parts", &TensorList::getParts);
  ops.def("list_resize", &TensorList::resize);
  ops.def("list_all_rows", &TensorList::getAllRows);
});
