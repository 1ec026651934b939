//===- Binding.cpp - Builder functions, as Python calls them --------------===//

#include "Binding.h"

#include "../Context.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::python;

//===----------------------------------------------------------------------===//
// Argument
//===----------------------------------------------------------------------===//

void Argument::refuse(StringRef wanted) const {
  raiseError(PyExc_TypeError,
             ("expected " + wanted + ", but got " +
              (isTensor() ? "a tensor" : nb::repr(value).c_str()))
                 .str());
}

void Argument::refuseChoice() const {
  raiseError(PyExc_ValueError, "'" + toString() + "' is not a valid choice");
}

bool Argument::isTensor() const { return nb::isinstance<Slot>(value); }

std::vector<Argument> Argument::getItems() const {
  if (!nb::isinstance<nb::tuple>(value) && !nb::isinstance<nb::list>(value))
    refuse("a list");
  std::vector<Argument> items;
  for (nb::handle item : value)
    items.emplace_back(item, builder, operands);
  return items;
}

Argument Argument::operator[](const char *key) const {
  if (!nb::isinstance<nb::dict>(value))
    refuse("a dict");
  return {value.attr("get")(key), builder, operands};
}

Argument Argument::getAttribute(const char *name) const {
  return {nb::getattr(value, name), builder, operands};
}

Tensor Argument::toTensor() const {
  if (!isTensor())
    refuse("a tensor");
  return operands[nb::cast<Slot>(value).position];
}

Operand Argument::toOperand() const {
  if (isTensor())
    return toTensor();
  if (nb::isinstance<nb::float_>(value))
    return toReal();
  return toInteger();
}

Type Argument::toElementType() const {
  return static_cast<Context *>(builder.getContext())->getElementType(value);
}

int64_t Argument::toInteger() const {
  if (!PyLong_Check(value.ptr()))
    refuse("an integer");
  int overflow = 0;
  int64_t number = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
  if (overflow)
    builder.fail(BuildError::Kind::Argument, Twine("the integer ") +
                                                 nb::repr(value).c_str() +
                                                 " does not fit in 64 bits");
  return number;
}

double Argument::toReal() const {
  double number = 0;
  if (!nb::try_cast(value, number))
    refuse("a number");
  return number;
}

std::string Argument::toString() const {
  if (!nb::isinstance<nb::str>(value))
    refuse("a string");
  return fromPython(value);
}

WindowOptions Reader<WindowOptions>::read(const Argument &options) {
  auto list = [&](const char *key) {
    return options[key].as<Axes>().value_or(SmallVector<int64_t>());
  };
  if (options["padding"].get().equal(nb::str("same")))
    return {list("strides"), list("dilations"), {}, /*isSame=*/true};
  return {list("strides"), list("dilations"), list("padding")};
}

Complex Reader<Complex>::read(const Argument &pair) {
  auto parts = pair.as<Tensors>();
  if (parts.size() != 2)
    pair.refuse("a pair of tensors");
  return {parts[0], parts[1]};
}

//===----------------------------------------------------------------------===//
// OpTable
//===----------------------------------------------------------------------===//

OpTable &OpTable::get() {
  static OpTable table;
  return table;
}

void OpTable::add(StringRef name, size_t count, Names parameters,
                  Invoke invoke) {
  if (!functions.insert({name, {count, parameters, std::move(invoke)}}).second)
    llvm::reportFatalInternalError("'" + name + "' is bound twice");
}

OpTable::Results OpTable::call(StringRef name, GraphBuilder &builder,
                               const nb::tuple &args, const nb::dict &kwargs,
                               ArrayRef<Tensor> operands) const {
  auto found = functions.find(name);
  if (found == functions.end())
    raiseError(PyExc_LookupError, ("no function is bound as " + name).str());
  const auto &[count, parameters, invoke] = found->second;

  std::vector<Argument> arguments;
  size_t taken = 0;
  for (size_t i = 0; i < count; ++i) {
    nb::object value;
    if (i < args.size())
      value = args[i];
    else if (i < parameters.size() && kwargs.contains(toPython(parameters[i])))
      value = kwargs[toPython(parameters[i])];
    taken += value.is_valid();
    arguments.emplace_back(value.is_valid() ? nb::handle(value) : Py_None,
                           builder, operands);
  }
  if (taken != args.size() + kwargs.size())
    raiseError(PyExc_LookupError,
               (name + " was given an argument that it does not take").str());
  return invoke(builder, arguments.data());
}
