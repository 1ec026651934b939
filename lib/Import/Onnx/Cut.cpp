//===- Cut.cpp - Chooses a model's inputs and outputs ---------------------===//

#include "Cut.h"

#include "ModelFile.h"

#include "latebind/Dialect/Late/IR/InputDims.h"
#include "latebind/Support/Spelling.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

/// Appends the numbers of `value`, which must fill the dims from `axis` on.
static bool appendNumbers(const llvm::json::Value &value, int axis, DType dtype,
                          TensorProto &tensor) {
  if (const llvm::json::Array *items = value.getAsArray())
    return axis < tensor.dims_size() &&
           tensor.dims(axis) == static_cast<int64_t>(items->size()) &&
           llvm::all_of(
               *items,
               [&](const llvm::json::Value &item) {
                 return appendNumbers(item, axis + 1, dtype, tensor);
               });
  return axis == tensor.dims_size() && visitCType(dtype, [&](auto zero) {
           using Element = decltype(zero);
           std::optional<int64_t> whole = value.getAsBoolean()
                                              ? *value.getAsBoolean()
                                              : value.getAsInteger();
           Element element = zero;
           if constexpr (!std::is_integral_v<Element>) {
             if (!value.getAsNumber())
               return false;
             element = static_cast<Element>(*value.getAsNumber());
           } else {
             element = static_cast<Element>(whole.value_or(0));
             if (whole != static_cast<int64_t>(element))
               return false;
           }
           tensor.mutable_raw_data()->append(
               reinterpret_cast<const char *>(&element), sizeof element);
           return true;
         });
}

static Expected<TensorProto> parseConstant(StringRef name, StringRef text,
                                           int32_t dataType) {
  DType dtype{};
  if (Error error = readDType(dataType).moveInto(dtype))
    return createStringError("'" + name + "' has " +
                             toString(std::move(error)));
  TensorProto tensor;
  tensor.set_name(name.str());
  tensor.set_data_type(dataType);
  tensor.set_raw_data("");
  // Python spells its bools with capitals.
  std::optional<llvm::json::Value> value =
      llvm::expectedToOptional(llvm::json::parse(text.lower()));
  for (const llvm::json::Array *items = value ? value->getAsArray() : nullptr;
       items; items = items->empty() ? nullptr : items->front().getAsArray())
    tensor.add_dims(static_cast<int64_t>(items->size()));
  if (!value || !appendNumbers(*value, 0, dtype, tensor))
    return createStringError("--set " + name + ": '" + text +
                             "' is not a number or a list of " +
                             getName(dtype));
  return tensor;
}

//===----------------------------------------------------------------------===//
// Inputs
//===----------------------------------------------------------------------===//

/// A name such as "past + 1" is a remark, and not a name that dims share.
static Extent readExtent(const ::onnx::TensorShapeProto::Dimension &dim) {
  if (dim.has_dim_value() && dim.dim_value() >= 0)
    return dim.dim_value();
  return isDimName(dim.dim_param()) ? Extent(dim.dim_param()) : Extent();
}

static Extent toExtent(const InputDim &dim) {
  if (ShapedType::isStatic(dim.size))
    return dim.size;
  return dim.name.empty() ? Extent() : Extent(dim.name);
}

namespace {

class GraphCutter {
public:
  GraphCutter(const GraphProto &graph, MLIRContext &context);

  Error readOptions(const ImportOptions &options);
  Expected<Cut> finish();

private:
  Expected<std::pair<StringRef, std::optional<StringRef>>>
  splitFlag(StringRef flag, StringRef option) const;
  Expected<int32_t> getDataType(StringRef name) const;
  Error tieState(StringRef flag);
  Error addInput(StringRef name, bool isInner);
  Error bindDims(Cut::Input &input, StringRef text, bool isInner);

  const GraphProto &graph;
  MLIRContext &context;
  llvm::StringMap<const ValueInfoProto *> stated;
  llvm::StringMap<const TensorProto *> initializers;
  llvm::DenseSet<StringRef> known;
  llvm::StringSet<> given;
  /// The inputs that the user named, with their dims if those were given.
  llvm::MapVector<StringRef, std::optional<StringRef>> named;
  /// What becomes of the dims that the model names.
  llvm::StringMap<Extent> renamed;
  /// The output of each input that is state.
  llvm::MapVector<StringRef, StringRef> tied;
  bool choosesOutputs = false;
  Cut cut;
};

} // namespace

GraphCutter::GraphCutter(const GraphProto &graph, MLIRContext &context)
    : graph(graph), context(context) {
  for (const auto *values :
       {&graph.value_info(), &graph.output(), &graph.input()})
    for (const ValueInfoProto &value : *values)
      stated[value.name()] = &value;
  for (const TensorProto &tensor : graph.initializer()) {
    initializers[tensor.name()] = &tensor;
    known.insert(tensor.name());
  }
  known.insert_range(getNames(graph.input()));
  for (const NodeProto &node : graph.node())
    known.insert_range(node.output());
}

/// Returns the name of a tensor, and what follows its "=". A name may have one.
Expected<std::pair<StringRef, std::optional<StringRef>>>
GraphCutter::splitFlag(StringRef flag, StringRef option) const {
  bool isWhole = known.contains(flag) || !flag.contains('=');
  auto [name, rest] = isWhole ? std::pair(flag, StringRef()) : flag.rsplit('=');
  if (name.empty() || !known.contains(name))
    return createStringError(
        option + ": the model has no tensor '" + name + "'; its inputs are " +
        quoteNames(getNames(graph.input())) + ", and its outputs are " +
        quoteNames(getNames(graph.output())));
  return std::pair(name, isWhole ? std::nullopt : std::optional(rest));
}

Expected<int32_t> GraphCutter::getDataType(StringRef name) const {
  if (const TensorProto *initializer = initializers.lookup(name))
    return initializer->data_type();
  const ValueInfoProto *value = stated.lookup(name);
  if (!value || !value->has_type())
    return createStringError("the file does not state the type of '" + name +
                             "'; add it with onnx.shape_inference");
  if (!value->type().has_tensor_type())
    return createStringError("'" + name +
                             "' is not a tensor, and so cannot be an input");
  return value->type().tensor_type().elem_type();
}

Error GraphCutter::tieState(StringRef flag) {
  auto [from, to] = flag.split('=');
  if (from.empty() || to.empty() || from.count('*') > 1 ||
      from.count('*') != to.count('*'))
    return createStringError(
        "--state " + flag +
        ": write INPUT=OUTPUT, with one * in both or in neither");
  size_t before = tied.size();
  for (StringRef input : getNames(graph.input())) {
    StringRef middle = input;
    if (from.contains('*') ? !middle.consume_front(from.split('*').first) ||
                                 !middle.consume_back(from.split('*').second)
                           : input != from)
      continue;
    std::string name =
        to.contains('*')
            ? (to.split('*').first + middle + to.split('*').second).str()
            : to.str();
    auto output = known.find(name);
    if (output == known.end())
      return createStringError("--state " + flag +
                               ": the model has no tensor '" + name + "'");
    if (!tied.insert({input, *output}).second ||
        (given.contains(input) && !named.contains(input)))
      return createStringError("--state " + flag + ": '" + input +
                               "' already has a value");
  }
  if (tied.size() == before)
    return createStringError("--state " + flag +
                             " matches no input; there are " +
                             quoteNames(getNames(graph.input())));
  return Error::success();
}

Error GraphCutter::readOptions(const ImportOptions &options) {
  std::pair<StringRef, std::optional<StringRef>> parts;
  auto claim = [&](StringRef flag, StringRef option) -> Error {
    if (Error error = splitFlag(flag, option).moveInto(parts))
      return error;
    if (!given.insert(parts.first).second)
      return createStringError(option + " " + parts.first + " is given twice");
    return Error::success();
  };
  for (StringRef flag : options.inputs) {
    if (Error error = claim(flag, "--input"))
      return error;
    named.insert(parts);
  }
  for (StringRef flag : options.constants) {
    int32_t dataType = 0;
    if (Error error = claim(flag, "--set"))
      return error;
    if (Error error = getDataType(parts.first).moveInto(dataType))
      return error;
    if (Error error =
            parseConstant(parts.first, parts.second.value_or(""), dataType)
                .moveInto(cut.constants.emplace_back()))
      return error;
  }
  for (StringRef flag : options.outputs) {
    if (Error error = splitFlag(flag, "--output").moveInto(parts))
      return error;
    if (parts.second)
      return createStringError("--output " + flag +
                               ": an output takes only a name");
    cut.outputs.push_back(flag);
  }
  for (StringRef flag : options.states)
    if (Error error = tieState(flag))
      return error;
  if (cut.outputs.empty()) {
    llvm::DenseSet<StringRef> kept(llvm::from_range, tied.values());
    llvm::copy_if(getNames(graph.output()), std::back_inserter(cut.outputs),
                  [&](StringRef name) { return !kept.contains(name); });
  }
  choosesOutputs = !options.outputs.empty();
  return cut.outputs.empty() ? createStringError("the model has no outputs")
                             : Error::success();
}

/// What a file states of an inner tensor may be stale, so the user overrules
/// it.
Error GraphCutter::bindDims(Cut::Input &input, StringRef text, bool isInner) {
  std::string flag = (input.name + "=" + text).str();
  SmallVector<InputDim> dims;
  if (Error error =
          parseInputDims(text, flag, UnknownLoc::get(&context)).moveInto(dims))
    return error;
  if (isInner || !input.shape)
    input.shape.emplace(dims.size());
  auto conflict = [&] {
    return createStringError("--input " + flag +
                             " does not fit the shape that the model states");
  };
  if (input.shape->size() != dims.size())
    return conflict();
  for (auto [extent, dim] : llvm::zip_equal(*input.shape, dims)) {
    Extent wanted = toExtent(dim);
    if (wanted == Extent())
      continue;
    if (const auto *name = std::get_if<std::string>(&extent)) {
      if (renamed.try_emplace(*name, wanted).first->second != wanted)
        return createStringError("--input gives two values to the dim '" +
                                 *name + "'");
    } else if (extent == Extent()) {
      extent = wanted;
    } else if (extent != wanted) {
      return conflict();
    }
  }
  return Error::success();
}

Error GraphCutter::addInput(StringRef name, bool isInner) {
  int32_t dataType = 0;
  if (Error error = getDataType(name).moveInto(dataType))
    return error;
  Cut::Input input{name, {}, {}};
  if (Error error = readDType(dataType).moveInto(input.dtype))
    return createStringError("input '" + name + "' has " +
                             toString(std::move(error)));
  const ValueInfoProto *value = stated.lookup(name);
  if (const TensorProto *initializer = initializers.lookup(name))
    input.shape.emplace(initializer->dims().begin(), initializer->dims().end());
  else if (const auto &type = value->type().tensor_type(); type.has_shape())
    llvm::append_range(input.shape.emplace(),
                       llvm::map_range(type.shape().dim(), readExtent));

  if (std::optional<StringRef> text = named.lookup(name))
    if (Error error = bindDims(input, *text, isInner))
      return error;
  if (!input.shape)
    return createStringError("the file does not state the rank of '" + name +
                             "'; give its dims, as in --input " + name +
                             "=batch,10");
  cut.inputs.push_back(std::move(input));
  return Error::success();
}

Expected<Cut> GraphCutter::finish() {
  Names results = cut.outputs;
  llvm::append_range(results, tied.values());
  if (Error error =
          orderNodes(graph.node(), results, given).moveInto(cut.nodes))
    return error;
  llvm::StringSet<> used(llvm::from_range, results);
  for (const NodeProto *node : cut.nodes)
    forEachUse(*node, [&](StringRef name) { used.insert(name); });

  // A whole model keeps even the inputs that it does not use.
  Names own = getNames(graph.input());
  llvm::StringSet<> isOwn(llvm::from_range, own);
  bool isWhole =
      !choosesOutputs && llvm::all_of(named.keys(), [&](StringRef name) {
        return isOwn.contains(name);
      });
  for (StringRef name : own)
    if (named.contains(name) || tied.contains(name) ||
        (!given.contains(name) && !initializers.contains(name) &&
         (isWhole || used.contains(name))))
      if (Error error = addInput(name, /*isInner=*/false))
        return error;
  for (StringRef name : named.keys())
    if (!isOwn.contains(name))
      if (Error error = addInput(name, /*isInner=*/true))
        return error;

  for (Cut::Input &input : cut.inputs)
    for (Extent &extent : *input.shape)
      if (const auto *name = std::get_if<std::string>(&extent);
          name && renamed.contains(*name))
        extent = renamed.lookup(*name);
  for (Cut::Input &input : std::exchange(cut.inputs, {}))
    if (tied.contains(input.name))
      cut.ties.push_back({input, tied[input.name]});
    else
      cut.inputs.push_back(input);
  return std::move(cut);
}

Names Cut::getResults() const {
  Names results = outputs;
  for (const Tie &tie : ties)
    results.push_back(tie.output);
  return results;
}

Expected<Cut> latebind::onnx::cutGraph(const GraphProto &graph,
                                       const ImportOptions &options,
                                       MLIRContext &context) {
  GraphCutter cutter(graph, context);
  if (Error error = cutter.readOptions(options))
    return error;
  return cutter.finish();
}
