//===- Binding.h - Builder functions, as Python calls them ------*- C++ -*-===//
//
// `emit("name", ...)` in Python calls the function that a file in this folder
// has bound under that name:
//
//   ops.def("neg", neg);                         // by position only
//   ops.def("softmax", softmax, {"x", "axis"});  // by keyword too
//
// A first parameter `GraphBuilder &` is supplied, and has no name. Only a
// `std::optional` may be left out, since C++ does not reveal default arguments.
// A method takes its object first. The result is a `Tensor`, a list or tuple of
// them, a `Complex`, a struct that has `getParts`, or nothing.
//
// `Reader` says what Python passes for each type. Specialize it, in the file
// that needs it, for a struct of options or an enum that ODS does not know.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_PYTHON_OPS_BINDING_H
#define LATEBIND_PYTHON_OPS_BINDING_H

#include "../Interpreter.h"

#include "latebind/Dialect/Late/Builder/Fourier.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"

namespace latebind::python {

/// One Python value that a builder function is given. Reading it as what it is
/// not raises a TypeError.
class Argument {
public:
  Argument(nb::handle value, graph::GraphBuilder &builder,
           mlir::ArrayRef<graph::Tensor> operands)
      : value(nb::borrow(value)), builder(builder), operands(operands) {}

  template <typename T>
  auto as() const;

  nb::handle get() const { return value; }
  bool isTensor() const;
  /// The items of a list or tuple.
  std::vector<Argument> getItems() const;
  /// An item of a dict, or None if it has no such key.
  Argument operator[](const char *key) const;
  Argument getAttribute(const char *name) const;

  graph::Tensor toTensor() const;
  graph::Operand toOperand() const;
  mlir::Type toElementType() const;
  int64_t toInteger() const;
  double toReal() const;
  std::string toString() const;

  /// Returns the value beside the string that this is.
  template <typename T>
  T choose(std::initializer_list<std::pair<llvm::StringRef, T>> choices) const {
    std::string name = toString();
    for (const auto &[key, choice] : choices)
      if (key == name)
        return choice;
    refuseChoice();
  }

  [[noreturn]] void refuse(llvm::StringRef wanted) const;
  [[noreturn]] void refuseChoice() const;

private:
  nb::object value;
  graph::GraphBuilder &builder;
  mlir::ArrayRef<graph::Tensor> operands;
};

/// Numbers and strings are Python's own, an element type is a dtype, and an
/// enum of the dialect is its keyword.
template <typename T>
struct Reader {
  static T read(const Argument &argument) {
    if constexpr (std::is_same_v<T, graph::Tensor>) {
      return argument.toTensor();
    } else if constexpr (std::is_same_v<T, graph::Operand>) {
      return argument.toOperand();
    } else if constexpr (std::is_same_v<T, mlir::Type>) {
      return argument.toElementType();
    } else if constexpr (std::is_same_v<T, std::string>) {
      return argument.toString();
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(argument.toInteger());
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(argument.toReal());
    } else {
      static_assert(std::is_enum_v<T>, "this type needs a Reader");
      if (std::optional<T> choice = late::symbolizeEnum<T>(argument.toString()))
        return *choice;
      argument.refuseChoice();
    }
  }
};

template <typename T>
auto Argument::as() const {
  return Reader<std::decay_t<T>>::read(*this);
}

template <typename T>
struct Reader<std::optional<T>> {
  static auto read(const Argument &argument) {
    using Held = std::optional<decltype(argument.as<T>())>;
    return argument.get().is_none() ? Held() : Held(argument.as<T>());
  }
};

template <typename T, unsigned N>
struct Reader<mlir::SmallVector<T, N>> {
  static mlir::SmallVector<T, N> read(const Argument &argument) {
    mlir::SmallVector<T, N> list;
    for (const Argument &item : argument.getItems())
      list.push_back(item.as<T>());
    return list;
  }
};

template <typename T>
struct Reader<mlir::ArrayRef<T>> : Reader<mlir::SmallVector<T, 4>> {};

template <>
struct Reader<llvm::StringRef> : Reader<std::string> {};

/// A tensor, or a list of integers and scalars.
template <>
struct Reader<graph::Sizes> {
  static graph::Sizes read(const Argument &argument) {
    if (argument.isTensor())
      return argument.toTensor();
    return argument.as<mlir::ArrayRef<graph::Operand>>();
  }
};

/// A dict, in which any of "strides", "dilations" and "padding" may be left
/// out. The padding is a flat list, or "same".
template <>
struct Reader<graph::WindowOptions> {
  static graph::WindowOptions read(const Argument &options);
};

/// A pair of tensors: the real part, and the imaginary one.
template <>
struct Reader<graph::Complex> {
  static graph::Complex read(const Argument &pair);
};

/// The builder functions that Python may call.
class OpTable {
public:
  using Names = std::initializer_list<llvm::StringRef>;

  template <typename Result, typename... Params>
  void def(llvm::StringRef name, Result (*function)(Params...),
           Names parameters = {}) {
    add(name, sizeof...(Params), parameters,
        [function](graph::GraphBuilder &, const Argument *arguments) {
          return invoke<Params...>(function, arguments,
                                   std::index_sequence_for<Params...>());
        });
  }

  template <typename Result, typename... Params>
  void def(llvm::StringRef name,
           Result (*function)(graph::GraphBuilder &, Params...),
           Names parameters = {}) {
    add(name, sizeof...(Params), parameters,
        [function](graph::GraphBuilder &builder, const Argument *arguments) {
          return invoke<Params...>(function, arguments,
                                   std::index_sequence_for<Params...>(),
                                   builder);
        });
  }

  template <typename Result, typename Class, typename... Params>
  void def(llvm::StringRef name, Result (Class::*method)(Params...) const) {
    add(name, 1 + sizeof...(Params), {},
        [method](graph::GraphBuilder &, const Argument *arguments) {
          return invoke<Class, Params...>(
              std::mem_fn(method), arguments,
              std::index_sequence_for<Class, Params...>());
        });
  }

  /// What a function returns. One that returns a list may return a list of one.
  struct Results {
    Results() = default;
    /*implicit*/ Results(graph::Tensor tensor)
        : tensors{tensor}, isSingle(true) {}
    /*implicit*/ Results(const llvm::SmallVectorImpl<graph::Tensor> &list)
        : tensors(list.begin(), list.end()) {}
    template <typename Tuple, size_t = std::tuple_size<Tuple>::value>
    /*implicit*/ Results(const Tuple &tuple) {
      std::apply([&](auto... items) { tensors = {items...}; }, tuple);
    }
    /*implicit*/ Results(graph::Complex z) : tensors{z.real, z.imag} {}
    template <typename Whole, typename = decltype(&Whole::getParts)>
    /*implicit*/ Results(const Whole &whole) : tensors(whole.getParts()) {}

    graph::Tensors tensors;
    bool isSingle = false;
  };

  /// In `args` and `kwargs`, a `Slot` stands for one of `operands`.
  Results call(llvm::StringRef name, graph::GraphBuilder &builder,
               const nb::tuple &args, const nb::dict &kwargs,
               mlir::ArrayRef<graph::Tensor> operands) const;

  static OpTable &get();

private:
  using Invoke =
      std::function<Results(graph::GraphBuilder &, const Argument *)>;

  struct Function {
    size_t count;
    mlir::SmallVector<llvm::StringRef> parameters;
    Invoke invoke;
  };

  template <typename... Params, typename Callee, size_t... Positions,
            typename... First>
  static Results invoke(Callee function,
                        [[maybe_unused]] const Argument *arguments,
                        std::index_sequence<Positions...>, First &...first) {
    auto run = [&] {
      return function(first..., arguments[Positions].template as<Params>()...);
    };
    if constexpr (std::is_void_v<decltype(run())>) {
      run();
      return {};
    } else {
      return run();
    }
  }

  void add(llvm::StringRef name, size_t count, Names parameters, Invoke invoke);

  llvm::StringMap<Function> functions;
};

/// Each file in this folder has one, which binds its functions when the
/// extension is loaded.
struct OpFamily {
  explicit OpFamily(void (*bind)(OpTable &)) { bind(OpTable::get()); }
};

/// The position of a tensor among the operands of a call.
struct Slot {
  size_t position;
};

} // namespace latebind::python

#endif // LATEBIND_PYTHON_OPS_BINDING_H
