//===- Inspect.cpp - Describes a model whose dims may still be open -------===//

#include "Context.h"

#include "latebind/Dialect/Late/Analysis/ShapeAnalysis.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Pass/PassManager.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

using namespace mlir;
using namespace latebind;
using namespace latebind::late;
using namespace latebind::python;

namespace {

/// Gathers the tuples that `_compiler.pyi` describes.
class Inspector {
public:
  explicit Inspector(ModuleOp module) : module(module), symbols(module) {}

  FailureOr<nb::tuple> run();

private:
  LogicalResult addEntry(func::FuncOp entry);
  nb::list listOps(func::FuncOp entry, ShapeAnalysis &analysis);

  ModuleOp module;
  SymbolTable symbols;
  nb::list entries, graphs;
  DenseMap<Operation *, nb::tuple> variables;
  DenseSet<Operation *> assigned;
};

} // namespace

static nb::tuple describe(StringRef name, Type type,
                          const std::optional<Dims> &dims,
                          const ShapeSolver &solver) {
  std::optional<DType> dtype = getDType(getElementTypeOrSelf(type));
  nb::list sizes;
  for (const Dim &dim : dims.value_or(Dims())) {
    Dim resolved = solver.resolve(dim);
    if (std::optional<int64_t> size = resolved.getConstant())
      sizes.append(*size);
    else
      sizes.append(toPython(solver.toString(resolved)));
  }
  return nb::make_tuple(toPython(name), toPython(dtype ? getName(*dtype) : ""),
                        dims ? nb::object(sizes) : nb::none());
}

/// An op with regions stands for its contents, and takes what they use.
nb::list Inspector::listOps(func::FuncOp entry, ShapeAnalysis &analysis) {
  DenseMap<Value, size_t> positions;
  for (BlockArgument input : entry.getArguments())
    positions[input] = input.getArgNumber();

  nb::list ops;
  for (Operation &op : entry.front()) {
    nb::list operands;
    op.walk([&](Operation *inner) {
      for (Value operand : inner->getOperands())
        if (positions.contains(operand))
          operands.append(positions[operand]);
    });
    for (Value result : op.getResults())
      positions[result] = entry.getNumArguments() + ops.size();

    Value result = op.getNumResults() == 1 ? op.getResult(0) : Value();
    auto use = dyn_cast<UseOp>(op);
    ops.append(nb::make_tuple(
        toPython(op.getName().stripDialect()), operands,
        describe(use ? use.getGlobal().drop_front() : "",
                 result ? result.getType() : NoneType::get(op.getContext()),
                 result ? analysis.getFacts(result).dims : std::nullopt,
                 analysis.getSolver())));
  }
  return ops;
}

LogicalResult Inspector::addEntry(func::FuncOp entry) {
  ShapeAnalysis analysis(entry, symbols);
  if (failed(analysis.run()))
    return failure();
  auto describeValue = [&](StringRef name, Value value) {
    return describe(name, value.getType(), analysis.getFacts(value).dims,
                    analysis.getSolver());
  };
  nb::list inputs, outputs;
  for (auto [index, input] : llvm::enumerate(entry.getArguments()))
    inputs.append(describeValue(getInputName(entry, index), input));
  for (auto [index, output] :
       llvm::enumerate(entry.front().getTerminator()->getOperands()))
    outputs.append(describeValue(getOutputName(entry, index), output));
  entries.append(nb::make_tuple(toPython(entry.getName()), inputs, outputs));
  graphs.append(listOps(entry, analysis));

  for (const auto &[key, dims] : analysis.getVariables()) {
    GlobalOp global = key;
    variables.try_emplace(global,
                          describe(global.getVariableName(), global.getType(),
                                   dims, analysis.getSolver()));
  }
  entry.walk([&](UseOp use) {
    if (llvm::any_of(use->getUsers(), llvm::IsaPred<AssignOp, AssignAddOp>))
      assigned.insert(symbols.lookup(use.getGlobal()));
  });
  return success();
}

FailureOr<nb::tuple> Inspector::run() {
  for (func::FuncOp entry : getEntries(module))
    if (failed(addEntry(entry)))
      return failure();
  nb::list used;
  for (GlobalOp global : module.getOps<GlobalOp>()) {
    // Until a compile keeps some weights, only state is mutable.
    bool isState = assigned.contains(global), isMutable = isState;
    if (variables.contains(global))
      used.append(nb::make_tuple(variables.at(global), global.getIsShared(),
                                 isMutable, isState));
  }
  return nb::make_tuple(nb::make_tuple(entries, used), graphs);
}

/// If `weights` is None, not even the model's own are read.
static nb::tuple inspect(nb::handle model,
                         const std::vector<std::string> &inputs,
                         nb::handle weights) {
  ModelSource source(model);
  Context &context = source.getContext();
  ModelOptions options;
  if (!weights.is_none())
    setWeights(options, weights);
  OwningOpRef<ModuleOp> module = source.open(options);
  if (!module)
    context.raise();

  PassManager resolving(&context);
  resolving.addPass(createVerifySourcePass());
  resolving.addPass(createInstantiateModulesPass());
  resolving.addPass(createResolveScopesPass());
  resolving.addPass(createBindInputsPass({llvm::to_vector(inputs)}));
  if (!weights.is_none() && !options.weights.empty())
    resolving.addPass(
        createLoadWeightsPass({options.weights}, options.weightsContents));
  if (failed(resolving.run(*module)))
    context.raise();

  // The pass refuses a model whose variables have open dims, though it leaves
  // what it has learned. The analysis below reports any real contradiction.
  PassManager inferring(&context);
  inferring.addPass(createShapeListsPass());
  inferring.addPass(createInferShapesPass());
  if (failed(inferring.run(*module)))
    context.takeErrors();

  FailureOr<nb::tuple> description = Inspector(*module).run();
  if (failed(description))
    context.raise();
  return *description;
}

void python::bindInspection(nb::module_ &module) {
  module.def("inspect", inspect, nb::arg(), nb::arg(), nb::arg().none());
}
