//===- Narrow.cpp - Lowers the precision, and measures the cost -----------===//
//
// A probe is a copy of the float model with one more output, which has two
// numbers for each layer. One probe finds the ranges of the layers' inputs.
// Another runs each narrow layer beside its float one, and finds what it loses.
//
//===----------------------------------------------------------------------===//

#include "Narrow.h"

#include "Report.h"
#include "Samples.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/IR/Entry.h"
#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <cmath>

using namespace mlir;
using namespace latebind;
using graph::GraphBuilder;
using graph::Tensor;
using late::Layer;
using late::Reduction;

namespace {

/// A model that also returns what it has seen at some layers.
struct Probe {
  std::shared_ptr<const latebind_model> model;
  /// For each entry, the layers that its last output has a pair for.
  std::vector<SmallVector<Layer *>> layers;
};

/// Builds two scalars at `op`, which is a copy of the layer's.
using Tap =
    function_ref<graph::Tensors(GraphBuilder &, const Layer &, Operation *op)>;

struct Call {
  size_t entry;
  Arrays inputs;
  /// Those of the float model.
  Arrays outputs = {};
};

class Narrowing {
public:
  Narrowing(ModuleOp module, const ModelInterface &interface,
            const PrecisionOptions &options, bool multipliesBf16, Loader load)
      : module(module), interface(interface), options(options),
        lowering(multipliesBf16), load(load) {}

  FailureOr<std::string> run();

private:
  LogicalResult readCalibration();
  void generateCalls(const latebind_model &model);
  Probe buildProbe(function_ref<bool(const Layer &)> isWanted, Tap tap);
  LogicalResult runProbe(const Probe &probe,
                         function_ref<void(Layer &, double, double)> record);
  LogicalResult measureRanges();
  LogicalResult measureLosses();
  FailureOr<std::vector<Agreement>> compareOutputs();
  void printAgreement(raw_ostream &os, ArrayRef<Agreement> outputs);
  LogicalResult reportCollapse(StringRef details);

  InFlightDiagnostic emitError() {
    return mlir::emitError(UnknownLoc::get(module.getContext()));
  }

  ModuleOp module;
  const ModelInterface &interface;
  const PrecisionOptions &options;
  late::LayerLowering lowering;
  Loader load;
  std::vector<Layer> layers;
  std::vector<Call> calls;
  /// The entries that have real inputs, and those that could not be called.
  llvm::SmallDenseSet<size_t> calibrated;
  SmallVector<StringRef> untried;
};

} // namespace

//===----------------------------------------------------------------------===//
// Inputs
//===----------------------------------------------------------------------===//

LogicalResult Narrowing::readCalibration() {
  for (auto [number, entry] : llvm::enumerate(interface.entries)) {
    auto found = splitIntoCalls(entry, *options.calibration);
    if (!found)
      return emitError() << options.calibrationPath << ": "
                         << toString(found.takeError());
    for (Arrays &inputs : *found) {
      calls.push_back({number, std::move(inputs)});
      calibrated.insert(number);
    }
  }
  if (!calls.empty())
    return success();
  return emitError()
         << options.calibrationPath << " needs an array for each input ("
         << llvm::join(llvm::map_range(interface.entries.front().inputs,
                                       std::mem_fn(&TensorInfo::name)),
                       ", ")
         << "), but has: "
         << llvm::join(llvm::make_first_range(*options.calibration), ", ");
}

void Narrowing::generateCalls(const latebind_model &model) {
  for (auto [number, entry, function] :
       llvm::enumerate(interface.entries, late::getEntries(module))) {
    if (calibrated.contains(number))
      continue;
    auto isAccepted = [&, number = number](const Arrays &inputs) {
      return llvm::expectedToStdOptional(callEntry(model, number, inputs))
          .has_value();
    };
    if (auto inputs = InputGenerator(entry, function).search(isAccepted))
      calls.push_back({number, std::move(*inputs)});
    else
      untried.push_back(entry.name);
  }
}

//===----------------------------------------------------------------------===//
// Probes
//===----------------------------------------------------------------------===//

/// Makes `vector` the last output of `function`. Its state comes after that.
static void addOutput(func::FuncOp function, EntryInfo &entry, Value vector) {
  unsigned place = entry.outputs.size();
  int64_t size = cast<TensorType>(vector.getType()).getNumElements();
  entry.outputs.push_back({"probe", DType::F32, {{size, "", ""}}, ""});
  function.front().getTerminator()->insertOperands(place, vector);
  (void)function.insertResult(place, vector.getType(), nullptr);

  for (auto op : function.getOps<native::OutputShapesOp>()) {
    OpBuilder builder(op);
    Value length = arith::ConstantIndexOp::create(builder, op.getLoc(), size);
    op->insertOperands(op->getNumOperands(), length);
    SmallVector<int32_t> ranks(op.getRanks());
    ranks.push_back(1);
    op.setRanks(ranks);
  }
}

/// Leaves out the layers in branches and loops.
Probe Narrowing::buildProbe(function_ref<bool(const Layer &)> isWanted,
                            Tap tap) {
  IRMapping copies;
  OwningOpRef<ModuleOp> copy = cast<ModuleOp>(module->clone(copies));
  ModelInterface extended = interface;
  Probe probe;
  for (auto [entry, function] :
       llvm::zip_equal(extended.entries, late::getEntries(*copy))) {
    GraphBuilder b(module.getContext());
    graph::Tensors numbers;
    SmallVector<Layer *> &tapped = probe.layers.emplace_back();
    for (Layer &layer : layers) {
      Operation *op = copies.lookup(layer.op);
      if (op->getParentOp() != function || !isWanted(layer))
        continue;
      b.setLocation(op->getLoc());
      b.getOpBuilder().setInsertionPointAfter(op);
      numbers.append(tap(b, layer, op));
      tapped.push_back(&layer);
    }
    if (!numbers.empty())
      addOutput(function, entry, stack(numbers, 0).getValue());
  }
  probe.model = load(*copy, extended);
  return probe;
}

LogicalResult
Narrowing::runProbe(const Probe &probe,
                    function_ref<void(Layer &, double, double)> record) {
  for (Call &call : calls) {
    if (llvm::Error error = callEntry(*probe.model, call.entry, call.inputs)
                                .moveInto(call.outputs))
      return emitError() << "the model cannot run on "
                         << options.calibrationPath << ": "
                         << toString(std::move(error));
    if (probe.layers[call.entry].empty())
      continue;
    std::vector<double> numbers = readElements(call.outputs.back());
    call.outputs.pop_back();
    for (auto [number, layer] : llvm::enumerate(probe.layers[call.entry]))
      record(*layer, numbers[2 * number], numbers[2 * number + 1]);
  }
  return success();
}

/// Only a convolution gains from a scale that is fixed.
LogicalResult Narrowing::measureRanges() {
  auto isWanted = [](const Layer &layer) {
    return layer.precision == Precision::Int8 && layer.isConvolution();
  };
  if (llvm::none_of(layers, isWanted))
    return success();
  Probe probe = buildProbe(
      isWanted,
      [](GraphBuilder &b, const Layer &, Operation *op) -> graph::Tensors {
        Tensor input = b.wrap(op->getOperand(0));
        return {reduce(Reduction::Min, input, {}),
                reduce(Reduction::Max, input, {})};
      });
  if (!probe.model)
    return failure();
  const Layer *spoiled = nullptr;
  LogicalResult ran = runProbe(probe, [&](Layer &layer, float low, float high) {
    if (low > high)
      return;
    if (!std::isfinite(high - low) && !spoiled)
      spoiled = &layer;
    auto [least, most] = layer.inputRange.value_or(std::pair(low, high));
    layer.inputRange = {std::min(least, low), std::max(most, high)};
  });
  if (spoiled)
    return emitError() << "with " << options.calibrationPath
                       << ", the input of '" << spoiled->names.front()
                       << "' is not finite";
  return ran;
}

LogicalResult Narrowing::measureLosses() {
  Probe probe = buildProbe(
      [](const Layer &layer) { return layer.precision != Precision::F32; },
      [&](GraphBuilder &b, const Layer &layer,
          Operation *op) -> graph::Tensors {
        Tensor exact = b.wrap(op->getResult(0));
        Tensor error = b.wrap(lowering.buildBeside(layer, op)) - exact;
        return {reduce(Reduction::Sum, error * error, {}),
                reduce(Reduction::Sum, exact * exact, {})};
      });
  if (!probe.model)
    return failure();
  generateCalls(*probe.model);
  DenseMap<Layer *, std::pair<double, double>> totals;
  if (failed(runProbe(probe, [&](Layer &layer, double error, double energy) {
        if (!std::isfinite(energy))
          return;
        totals[&layer].first += std::isnan(error) ? HUGE_VAL : error;
        totals[&layer].second += energy;
      })))
    return failure();
  for (auto [layer, total] : totals)
    if (total.second > 0) {
      layer->loss = std::sqrt(total.first / total.second);
      layer->raiseIfLossy();
    }
  return success();
}

//===----------------------------------------------------------------------===//
// The outcome
//===----------------------------------------------------------------------===//

FailureOr<std::vector<Agreement>> Narrowing::compareOutputs() {
  OwningOpRef<ModuleOp> copy = module.clone();
  std::shared_ptr<const latebind_model> model = load(*copy, interface);
  if (!model)
    return failure();
  std::vector<Agreement> agreements;
  for (auto [number, entry] : llvm::enumerate(interface.entries)) {
    if (llvm::is_contained(untried, entry.name))
      continue;
    size_t first = agreements.size();
    for (const TensorInfo &output : entry.outputs)
      agreements.emplace_back(interface.entries.size() == 1
                                  ? output.name
                                  : entry.name + ", " + output.name,
                              calibrated.contains(number));
    for (const Call &call : calls) {
      if (call.entry != number)
        continue;
      llvm::Expected<Arrays> outputs = callEntry(*model, number, call.inputs);
      if (!outputs)
        return reportCollapse(toString(outputs.takeError()) + "\n");
      for (auto [place, output] : llvm::enumerate(*outputs))
        agreements[first + place].add(call.outputs[place], output);
    }
  }
  return agreements;
}

void Narrowing::printAgreement(raw_ostream &os, ArrayRef<Agreement> outputs) {
  if (!outputs.empty()) {
    os << "Beside the float model, on ";
    if (calibrated.empty())
      os << "generated inputs (--calibrate gives real ones)";
    else
      os << "the real inputs of " << options.calibrationPath;
    if (!calibrated.empty() &&
        calibrated.size() + untried.size() < interface.entries.size())
      os << ", and generated ones for the other entries";
    os << ":\n";
  }
  for (const Agreement &output : outputs)
    output.print(os);
  for (StringRef entry : untried)
    os << "Not measured: '" << entry
       << "' takes none of the generated inputs; give it some with "
          "--calibrate\n";
}

LogicalResult Narrowing::reportCollapse(StringRef details) {
  std::string text;
  llvm::raw_string_ostream os(text);
  SmallVector<const Layer *> lossiest = findLossiest(layers);
  printLayers(os, "These layers lose most", lossiest);
  auto patterns = llvm::map_range(lossiest, [](const Layer *layer) {
    return llvm::Regex::escape(layer->names.front());
  });
  return emitError() << "the model collapses with --precision "
                     << getName(options.precision) << "\n"
                     << details << text
                     << "To leave them as they are, add --keep-precision '^("
                     << llvm::join(patterns, "|") << ")$'";
}

FailureOr<std::string> Narrowing::run() {
  auto found = late::findLayers(module, options.precision, options.keep);
  if (failed(found) || (options.calibration && failed(readCalibration())))
    return failure();
  layers = std::move(*found);
  if (layers.empty())
    return std::string("Lowered no layer: none has enough frozen float32 "
                       "weights to gain from it\n");
  if (options.calibration && failed(measureRanges()))
    return failure();
  lowering.weigh(layers);
  if (failed(measureLosses()))
    return failure();
  uint64_t floatBytes = countWeightBytes(module);
  lowering.apply(module, layers);
  FailureOr<std::vector<Agreement>> outputs = compareOutputs();
  if (failed(outputs))
    return failure();

  std::string agreement, report;
  llvm::raw_string_ostream details(agreement), os(report);
  printAgreement(details, *outputs);
  if (llvm::any_of(*outputs, [&](const Agreement &output) {
        return output.hasCollapsed(options.precision);
      }))
    return reportCollapse(agreement);
  printSize(os, layers, options.precision, floatBytes,
            countWeightBytes(module));
  os << agreement;
  printLayers(os, "These layers lose most", findLossiest(layers));
  SmallVector<const Layer *> raised;
  for (const Layer &layer : layers)
    if (layer.precision == Precision::F32)
      raised.push_back(&layer);
  printLayers(os, "These would lose too much, and stay in f32", raised);
  return report;
}

FailureOr<std::string> latebind::narrowModel(ModuleOp module,
                                             const ModelInterface &interface,
                                             const PrecisionOptions &options,
                                             bool multipliesBf16, Loader load) {
  return Narrowing(module, interface, options, multipliesBf16, load).run();
}
