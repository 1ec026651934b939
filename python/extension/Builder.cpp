//===- Builder.cpp - The builders, as Python drives them ------------------===//
//
// A graph calls each builder function twice. While it is traced, the function
// runs in a `Trace`, for its errors and for what is known of its results. When
// part of the graph is run or exported, it runs again in a `Writer`.
//
//===----------------------------------------------------------------------===//

#include "Code.h"
#include "Context.h"
#include "Ops/Binding.h"

#include "latebind/Dialect/Late/Autodiff/Activity.h"
#include "latebind/Dialect/Late/Builder/ControlFlow.h"
#include "latebind/Dialect/Late/Builder/Gradients.h"
#include "latebind/Dialect/Late/Builder/Structure.h"
#include "latebind/Driver/Compile.h"

#include "llvm/Support/ScopedPrinter.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <mutex>

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::python;

using Shape = std::optional<Extents>;
using ModuleInstance = ModelBuilder::Instance;

static Tensors toTensors(nb::handle values) {
  Tensors tensors;
  for (nb::handle value : values)
    tensors.push_back(nb::cast<Tensor>(value));
  return tensors;
}

static nb::list toList(ArrayRef<Tensor> tensors) {
  nb::list values;
  for (Tensor tensor : tensors)
    values.append(nb::cast(tensor, nb::rv_policy::copy));
  return values;
}

namespace {

/// What tracing and writing share. Each step raises the builder's error.
class PythonBuilder {
public:
  explicit PythonBuilder(std::shared_ptr<Context> context)
      : context(std::move(context)), builder(this->context.get()) {}
  PythonBuilder(const PythonBuilder &) = delete;

  /// Returns a value, or a list of them.
  nb::object call(std::string_view name, const nb::tuple &args,
                  const nb::dict &kwargs, nb::handle values, nb::handle place) {
    // An exception may have cut the last call short.
    builder.takeError();
    Tensors operands = toTensors(values);
    auto [results, isSingle] =
        OpTable::get().call(name, at(place), args, kwargs, operands);
    // Python may state more of a result, which must not change an operand.
    for (Tensor &result : results)
      if (result && !result.getElementType().isIndex() &&
          llvm::any_of(operands, [&](Tensor operand) {
            return operand.getValue() == result.getValue();
          }))
        result = setShape(result, std::nullopt);
    nb::list list = checked(results);
    return isSingle ? nb::object(list[0]) : list;
  }

  Tensor restate(Tensor x, const Shape &dims, const Shape &elements) {
    TensorFacts facts;
    if (dims)
      facts.dims = builder.getDims(*dims);
    if (elements && facts.getTrackedCount())
      facts.elements = builder.getDims(*elements);
    return builder.restate(x, std::move(facts));
  }

  Shape getDims(Tensor x) { return toShape(x.getFacts().dims); }
  Shape getElements(Tensor x) { return toShape(x.getFacts().elements); }

  std::string getElementType(Tensor x) {
    return llvm::to_string(x.getElementType());
  }

protected:
  GraphBuilder &at(nb::handle place) {
    builder.setLocation(context->getLocation(place));
    return builder;
  }

  void check() {
    std::optional<BuildError> error = builder.takeError();
    if (!error)
      return;
    (void)error->emit();
    nb::module_ errors = nb::module_::import_("latebind._core.errors");
    nb::object kind = error->kind == BuildError::Kind::ElementType
                          ? nb::borrow(PyExc_TypeError)
                          : errors.attr("CompileError");
    nb::object raised =
        kind(toPython(StringRef(context->takeErrors()).rtrim()));
    raiseError(errors.attr("with_summary")(raised, toPython(error->text)));
  }

  Tensor checked(Tensor result) {
    check();
    return result;
  }

  nb::list checked(const Tensors &results) {
    check();
    return toList(results);
  }

  std::shared_ptr<Context> context;
  GraphBuilder builder;

private:
  Shape toShape(const std::optional<Dims> &dims) {
    if (!dims)
      return std::nullopt;
    Extents extents;
    for (const Dim &dim : *dims) {
      if (std::optional<int64_t> constant = dim.getConstant())
        extents.emplace_back(*constant);
      else if (std::string name = builder.getSolver().toString(dim);
               name != "?")
        extents.emplace_back(std::move(name));
      else
        extents.emplace_back();
    }
    return extents;
  }
};

/// Builds ops that nothing will run, for what is known of their results.
class Trace : public PythonBuilder {
public:
  Trace() : PythonBuilder(getSharedContext()) {
    builder.getOpBuilder().setInsertionPointToEnd(&scratch);
  }
  ~Trace() { context->addWear(scratch); }

  /// Adds a tensor that no builder function makes.
  Tensor add(nb::handle dtype, const Shape &dims, const Shape &elements,
             nb::handle place) {
    Tensor x =
        at(place).addArgument(scratch, context->getElementType(dtype), dims);
    if (!elements || !x.getFacts().getTrackedCount())
      return x;
    return restate(x, dims, elements);
  }

private:
  /// The GIL guards it.
  static std::shared_ptr<Context> getSharedContext() {
    static auto &shared = *new std::shared_ptr<Context>;
    if (!shared || shared->isWornOut())
      shared = std::make_shared<Context>(Context::Dialects::Late);
    return shared;
  }

  Block scratch;
};

/// Builds a model.
class Writer : public PythonBuilder {
public:
  using PythonBuilder::PythonBuilder;

  /// Returns the model that the Python function `write` builds.
  static OwningOpRef<ModuleOp> run(const std::shared_ptr<Context> &context,
                                   nb::handle write) {
    Writer writer(context);
    write(nb::cast(writer, nb::rv_policy::reference));
    OwningOpRef<ModuleOp> module = writer.model.finish();
    if (!module)
      context->raise();
    return module;
  }

  void beginEntry(nb::handle name, nb::handle place) {
    at(place);
    model.beginEntry(fromPython(name));
  }

  Tensor addInput(nb::handle name, nb::handle dtype, const Shape &dims,
                  nb::handle place) {
    at(place);
    return model.addInput(fromPython(name), context->getElementType(dtype),
                          dims);
  }

  void endEntry(nb::handle outputs) {
    SmallVector<ModelBuilder::Output> named;
    for (nb::handle output : outputs)
      named.emplace_back(fromPython(output[0]), nb::cast<Tensor>(output[1]));
    model.endEntry(named);
  }

  void setWeightsFile(nb::handle name) {
    model.setWeightsFile(fromPython(name));
  }

  Tensor addConstant(nb::handle array, nb::handle dtype, nb::handle place) {
    return checked(constant(at(place), context->getElements(array, dtype)));
  }

  nb::list addIf(Tensor condition, nb::handle writeThen, nb::handle writeElse,
                 nb::handle place) {
    at(place);
    return checked(ifElse(
        condition, [&] { return toTensors(writeThen(nb::list())); },
        [&] { return toTensors(writeElse(nb::list())); }));
  }

  /// The carried values have the shapes `dims`.
  nb::list addWhile(nb::handle values, const std::vector<Shape> &dims,
                    nb::handle writeCondition, nb::handle writeBody,
                    nb::handle place) {
    Tensors inits = toTensors(values);
    SmallVector<Type> types;
    for (auto [init, shape] : llvm::zip_equal(inits, dims))
      types.push_back(getType(init.getElementType(), shape));
    return checked(whileLoop(
        at(place), inits,
        [&](ArrayRef<Tensor> now) {
          return toTensors(writeCondition(toList(now)));
        },
        [&](ArrayRef<Tensor> now) { return toTensors(writeBody(toList(now))); },
        types));
  }

  nb::list addGradients(nb::handle targets, nb::handle sources,
                        nb::handle seeds, nb::handle stops, nb::handle place) {
    at(place);
    return checked(gradients(toTensors(targets), toTensors(sources),
                             toTensors(seeds), toTensors(stops)));
  }

  /// Tells for each source of the op that gave `gradient` whether a target
  /// depends on it.
  std::vector<bool> findConnected(Tensor gradient) {
    auto op = gradient.getValue().getDefiningOp<late::GradientOp>();
    autodiff::Activity activity(op);
    std::vector<bool> areConnected;
    for (Value source : op.getSources())
      areConnected.push_back(activity.isActive(source));
    return areConnected;
  }

  nb::list addCustomGradient(nb::handle values, nb::handle inputs,
                             nb::handle writeBackward, nb::handle place) {
    at(place);
    return checked(customGradient(
        toTensors(values), toTensors(inputs), [&](ArrayRef<Tensor> seeds) {
          return toTensors(writeBackward(toList(seeds)));
        }));
  }

  Tensor addVariable(nb::handle declaration, nb::handle place) {
    return checked(variable(at(place), toSpec(declaration)));
  }

  Tensor addGetVariable(nb::handle declaration, nb::handle place) {
    return checked(getVariable(at(place), toSpec(declaration)));
  }

  Tensor declareFirst(nb::handle declaration, ModuleInstance *owner,
                      nb::handle place) {
    at(place);
    return checked(model.declareFirst(toSpec(declaration), owner));
  }

  Tensor addRead(Tensor reference, nb::handle place) {
    at(place);
    return checked(graph::read(reference));
  }

  void addAssign(Tensor reference, Tensor value, nb::handle place) {
    at(place);
    assign(reference, value);
    check();
  }

  nb::list addScope(nb::handle name, late::Reuse reuse,
                    late::ScopeNaming naming, nb::handle write,
                    nb::handle place) {
    return checked(scope(
        at(place), fromPython(name), [&] { return toTensors(write()); }, reuse,
        naming));
  }

  void addReuseVariables(nb::handle place) { reuseVariables(at(place)); }

  ModuleInstance &addInstance(nb::handle name, nb::handle moduleName,
                              ModuleInstance *parent, nb::handle place) {
    at(place);
    return model.addInstance(fromPython(name), fromPython(moduleName), parent);
  }

  nb::list callMethod(ModuleInstance &instance, nb::handle method,
                      nb::handle write, nb::handle place) {
    at(place);
    return checked(model.call(instance, fromPython(method),
                              [&] { return toTensors(write()); }));
  }

private:
  Type getType(Type elementType, const Shape &shape) {
    if (!shape)
      return UnrankedTensorType::get(elementType);
    return RankedTensorType::get(getStaticShape(builder.getDims(*shape)),
                                 elementType);
  }

  /// Reads a `Declaration` of writer.py.
  VariableSpec toSpec(nb::handle declaration) {
    VariableSpec spec{fromPython(declaration.attr("name")),
                      context->getElementType(declaration.attr("dtype")),
                      {}};
    for (nb::handle size : declaration.attr("shape"))
      spec.shape.push_back(nb::isinstance<Tensor>(size)
                               ? Operand(nb::cast<Tensor>(size))
                               : Operand(nb::cast<int64_t>(size)));
    if (nb::object given = declaration.attr("initializer"); !given.is_none())
      spec.initializer = context->getInitializer(given);
    spec.isLocal = nb::cast<bool>(declaration.attr("is_local"));
    spec.isTrainable = nb::cast<bool>(declaration.attr("is_trainable"));
    return spec;
  }

  ModelBuilder model{builder};
};

} // namespace

static Code jit(nb::handle write) {
  // Loading the dialects takes as long as compiling one op, so a context is
  // kept. The GIL guards it until a call takes it for itself.
  static auto &spare = *new std::shared_ptr<Context>;
  static std::mutex compiling;
  std::shared_ptr<Context> context =
      spare ? std::exchange(spare, nullptr) : std::make_shared<Context>();

  Code code;
  {
    OwningOpRef<ModuleOp> module = Writer::run(context, write);
    context->addWear(*module->getBody());
    ReleasedGil released;
    std::lock_guard lock(compiling);
    code.model = compileInProcess(*module);
  }
  std::string errors = context->takeErrors();
  if (!context->isWornOut())
    spare = std::move(context);
  if (!code.model)
    Context::raiseCompileError(errors);
  return code;
}

static Model build(nb::handle write) {
  auto context = std::make_shared<Context>();
  return {context, Writer::run(context, write)};
}

static nb::bytes printModel(Model &model) {
  std::string printed;
  llvm::raw_string_ostream os(printed);
  model.module->print(os, OpPrintingFlags().enableDebugInfo().assumeVerified());
  return nb::bytes(printed.data(), printed.size());
}

void python::bindBuilder(nb::module_ &module) {
  const auto any = nb::arg();
  const auto optional = nb::arg().none();

  nb::class_<Tensor> value(module, "Value");
  nb::class_<ModuleInstance> instance(module, "ModuleInstance");
  nb::class_<Slot>(module, "Slot")
      .def(nb::init<size_t>())
      .def("__repr__",
           [](Slot slot) { return "%" + std::to_string(slot.position); });
  nb::class_<Model>(module, "Model").def("print", printModel);

  nb::class_<PythonBuilder>(module, "Builder")
      .def("call", &PythonBuilder::call)
      .def("restate", &PythonBuilder::restate, any, optional, optional)
      .def("element_type", &PythonBuilder::getElementType)
      .def("dims", &PythonBuilder::getDims)
      .def("elements", &PythonBuilder::getElements);
  nb::class_<Trace, PythonBuilder>(module, "Trace")
      .def(nb::init<>())
      .def("add", &Trace::add, any, optional, optional, any);
  nb::class_<Writer, PythonBuilder>(module, "Writer")
      .def("begin_entry", &Writer::beginEntry)
      .def("input", &Writer::addInput, any, any, optional, any)
      .def("end_entry", &Writer::endEntry)
      .def("set_weights_file", &Writer::setWeightsFile)
      .def("constant", &Writer::addConstant)
      .def("if_else", &Writer::addIf)
      .def("while_loop", &Writer::addWhile)
      .def("gradients", &Writer::addGradients)
      .def("find_connected", &Writer::findConnected)
      .def("custom_gradient", &Writer::addCustomGradient)
      .def("variable", &Writer::addVariable)
      .def("get_variable", &Writer::addGetVariable)
      .def("declare_first", &Writer::declareFirst, any, optional, any)
      .def("read", &Writer::addRead)
      .def("assign", &Writer::addAssign)
      .def("scope", &Writer::addScope)
      .def("reuse_variables", &Writer::addReuseVariables)
      .def("instance", &Writer::addInstance, any, any, optional, any,
           nb::rv_policy::reference)
      .def("call_method", &Writer::callMethod);

  module.def("jit", jit);
  module.def("build", build);
}
