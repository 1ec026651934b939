//===- AddTraining.cpp - Adds the entry that takes a step -----------------===//

#include "Loss.h"
#include "Optimizer.h"

#include "latebind/Dialect/Late/Analysis/ShapeAnalysis.h"
#include "latebind/Dialect/Late/Autodiff/Activity.h"
#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/IR/Entry.h"
#include "latebind/Dialect/Late/Training/Passes.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"
#include "latebind/Support/Spelling.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Regex.h"

namespace latebind::late {
#define GEN_PASS_DEF_ADDTRAININGPASS
#include "latebind/Dialect/Late/Training/Passes.h.inc"
} // namespace latebind::late

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::training;

static constexpr StringLiteral kStepName = "train", kLabelsName = "y";

static InFlightDiagnostic emitFlagError(Operation *op) {
  return emitError(UnknownLoc::get(op->getContext()));
}

//===----------------------------------------------------------------------===//
// The entry and its signature
//===----------------------------------------------------------------------===//

/// Returns a copy of the entry to train, or null after an error.
static func::FuncOp copyEntry(ModuleOp module, SymbolTable &symbols) {
  if (Operation *taken = symbols.lookup(kStepName)) {
    emitError(taken->getLoc(), "--train: the model has a 'train' already");
    return nullptr;
  }
  SmallVector<func::FuncOp> entries = getEntries(module);
  func::FuncOp entry = entries.size() == 1
                           ? entries.front()
                           : symbols.lookup<func::FuncOp>("predict");
  if (!entry) {
    emitFlagError(module)
        << "--train needs a model with one entry, or with one called 'predict'";
    return nullptr;
  }
  func::FuncOp step = entry.clone();
  step.setName(kStepName);
  symbols.insert(step);
  if (step.getNumArguments() == 1)
    step.setArgAttr(0, kNameAttr, StringAttr::get(step.getContext(), "x"));
  return step;
}

/// Returns the floats that the loss is of, or null after an error. An argmax
/// stands for the scores that it picks from.
static Value findOutput(func::FuncOp entry) {
  SetVector<Value> outputs;
  for (Value output : entry.front().getTerminator()->getOperands()) {
    if (auto pick = output.getDefiningOp<ArgmaxOp>())
      if (int64_t rank = pick.getInput().getType().getRank();
          pick.getAxis() == -1 || pick.getAxis() == rank - 1)
        output = pick.getInput();
    if (getElementTypeOrSelf(output).isFloat())
      outputs.insert(output);
  }
  if (outputs.size() == 1)
    return outputs.front();
  emitError(entry.getLoc())
      << "--train needs one output of floats, but the model has "
      << outputs.size() << "; in an imported model, choose it with --output";
  return nullptr;
}

/// Returns the dims of `value`, with the names of those that are an input's.
static FailureOr<SmallVector<InputDim>>
describeDims(func::FuncOp entry, Value value, const SymbolTable &symbols) {
  ShapeAnalysis analysis(entry, symbols);
  if (failed(analysis.run()))
    return failure();
  llvm::StringSet<> names;
  for (unsigned index : llvm::seq(entry.getNumArguments())) {
    SmallVector<InputDim> dims = *getInputDims(entry, index);
    for (const InputDim &dim : dims)
      names.insert(dim.name);
  }
  return llvm::map_to_vector(
      *analysis.getFacts(value).dims, [&](const Dim &dim) {
        std::optional<int64_t> size = dim.getConstant();
        std::string name = analysis.getSolver().toString(dim);
        return InputDim{size.value_or(ShapedType::kDynamic),
                        !size && names.contains(name) ? name : "",
                        value.getLoc()};
      });
}

/// Adds the input that has the labels for `output`.
static Tensor addLabels(func::FuncOp entry, Tensor output, const Loss &loss,
                        SmallVector<InputDim> dims) {
  GraphBuilder &b = output.getBuilder();
  OpBuilder &ops = b.getOpBuilder();
  unsigned position = entry.getNumArguments();
  for (unsigned index : llvm::seq(position))
    if (getInputName(entry, index) == kLabelsName)
      return b.fail(BuildError::Kind::Argument,
                    "an input is called 'y', which is the name of the labels");
  SizeList sizes = Size::allOf(output);
  if (loss.takesClasses()) {
    if (dims.empty())
      return b.fail(BuildError::Kind::Shape,
                    "the output is a scalar, so it has no classes");
    dims.pop_back();
    sizes.pop_back();
  }

  Type type = loss.takesClasses() ? ops.getI32Type() : output.getElementType();
  (void)entry.insertArgument(position, UnrankedTensorType::get(type),
                             ops.getDictionaryAttr(ops.getNamedAttr(
                                 kNameAttr, ops.getStringAttr(kLabelsName))),
                             entry.getLoc());
  setInputDims(entry, position, dims);
  Tensor labels = b.wrap(entry.getArgument(position));
  // Or a loss would broadcast a dim of 1.
  if (llvm::any_of(dims, [](const InputDim &dim) {
        return ShapedType::isDynamic(dim.size) && dim.name.empty();
      }))
    requireSizes(labels, Size::allOf(labels), sizes,
                 "the shape of the labels 'y' does not fit the output");
  return labels;
}

static void returnLoss(func::FuncOp entry, Value loss) {
  Builder builder(entry);
  entry.front().getTerminator()->setOperands(loss);
  updateEntryType(entry);
  entry.removeResAttrsAttr();
  entry.setResultAttr(0, kNameAttr, builder.getStringAttr("loss"));
}

//===----------------------------------------------------------------------===//
// The variables
//===----------------------------------------------------------------------===//

/// ONNX does not tell a batch norm's statistics from the weights.
static bool isStatistic(Value value) {
  return llvm::any_of(value.getUsers(), [&](Operation *user) {
    if (auto norm = dyn_cast<BatchNormOp>(user))
      return norm.getMean() == value || norm.getVariance() == value;
    return isa<ReadOp, CastOp>(user) && isStatistic(user->getResult(0));
  });
}

/// Returns the trainable variables that `output` has a gradient for.
static SmallVector<GlobalOp> findTrainable(func::FuncOp entry, Value output,
                                           const SymbolTable &symbols) {
  SmallVector<Value> references;
  entry.walk([&](UseOp use) { references.push_back(use); });
  OpBuilder detached(entry.getContext());
  OwningOpRef<GradientOp> question =
      GradientOp::create(detached, entry.getLoc(), getGradientTypes(references),
                         output, ValueRange(), references, ValueRange());
  autodiff::Activity activity(*question);

  SetVector<GlobalOp> active, fixed;
  for (Value reference : references) {
    auto global =
        symbols.lookup<GlobalOp>(reference.getDefiningOp<UseOp>().getGlobal());
    Type type = global.getType().getElementType();
    // A step is too small for a half to show.
    if (!global.isTrainable() || !(type.isF32() || type.isF64()) ||
        isStatistic(reference) ||
        llvm::any_of(reference.getUsers(),
                     llvm::IsaPred<AssignOp, AssignAddOp>))
      fixed.insert(global);
    else if (activity.isActive(reference))
      active.insert(global);
  }
  active.set_subtract(fixed);
  return SmallVector<GlobalOp>(active.getArrayRef());
}

static FailureOr<SmallVector<GlobalOp>>
chooseVariables(ModuleOp module, SmallVector<GlobalOp> trainable,
                ArrayRef<std::string> regexes) {
  if (trainable.empty())
    return emitFlagError(module) << "--train: the output depends on no "
                                    "trainable variable of float32 or float64";
  SmallVector<StringRef> names = llvm::map_to_vector(
      trainable, [](GlobalOp global) { return global.getVariableName(); });
  llvm::StringSet<> chosen;
  for (const std::string &regex : regexes) {
    llvm::Regex pattern(regex);
    if (std::string problem; !pattern.isValid(problem))
      return emitFlagError(module)
             << "--train-variables=" << regex << ": " << problem;
    auto matches = llvm::filter_to_vector(
        names, [&](StringRef name) { return pattern.match(name); });
    constexpr size_t kMaxNames = 20;
    if (matches.empty())
      return emitFlagError(module) << "--train-variables=" << regex
                                   << " matches none of these variables: "
                                   << quoteNames(names, kMaxNames);
    chosen.insert_range(matches);
  }
  llvm::erase_if(trainable, [&](GlobalOp global) {
    return !regexes.empty() && !chosen.contains(global.getVariableName());
  });
  return trainable;
}

namespace {
struct AddTraining : late::impl::AddTrainingPassBase<AddTraining> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(addStep()) || failed(inferShapes(getOperation())))
      signalPassFailure();
  }

  LogicalResult addStep() {
    FailureOr<Loss> chosenLoss = Loss::parse(&getContext(), loss);
    FailureOr<Optimizer> chosenOptimizer =
        Optimizer::parse(&getContext(), optimizer, learningRate);
    if (failed(chosenLoss) || failed(chosenOptimizer))
      return failure();

    SymbolTable symbols(getOperation());
    func::FuncOp entry = copyEntry(getOperation(), symbols);
    Value output = entry ? findOutput(entry) : nullptr;
    if (!output)
      return failure();
    auto dims = describeDims(entry, output, symbols);
    auto trained = chooseVariables(
        getOperation(), findTrainable(entry, output, symbols), variables);
    if (failed(dims) || failed(trained))
      return failure();

    GraphBuilder b(&getContext());
    b.getOpBuilder().setInsertionPoint(entry.front().getTerminator());
    auto locate = [&](StringRef layer) {
      b.setLocation(
          NameLoc::get(b.getOpBuilder().getStringAttr(layer), entry.getLoc()));
    };
    locate("loss");
    Tensor labels = addLabels(entry, b.wrap(output), *chosenLoss, *dims);
    Tensor mean = chosenLoss->build(b.wrap(output), labels);
    locate("optimizer");
    chosenOptimizer->minimize(mean, *trained, symbols);
    if (std::optional<BuildError> error = b.takeError())
      return error->emit();
    returnLoss(entry, mean.getValue());
    return success();
  }
};
} // namespace
