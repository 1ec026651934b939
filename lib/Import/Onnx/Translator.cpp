//===- Translator.cpp - Translates graphs and functions -------------------===//

#include "Translator.h"

#include "Ops/OpTable.h"

#include "latebind/Support/Locations.h"
#include "latebind/Support/Spelling.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

/// Later opsets may change what an op means.
static constexpr int64_t kNewestOpset = 29;
/// Functions and branches are expanded, so a small file could take any time.
static constexpr int64_t kMaxNodes = 500'000, kMaxDepth = 64;
static constexpr size_t kMaxNamedNodes = 3;

const AttributeProto *Scope::resolve(const AttributeProto &attribute) const {
  if (attribute.ref_attr_name().empty())
    return &attribute;
  return arguments ? arguments->lookup(attribute.ref_attr_name()) : nullptr;
}

template <typename Message>
static Opsets readOpsets(const Message &message, Opsets opsets = {}) {
  for (const auto &entry : message.opset_import())
    opsets[normalizeDomain(entry.domain())] = entry.version();
  return opsets;
}

static void bindInitializers(const GraphProto &graph, Scope &scope) {
  for (const TensorProto &tensor : graph.initializer())
    scope.names[tensor.name()] = Stored{&tensor, /*isInitializer=*/true};
}

Translator::Translator(const ModelProto &model, GraphBuilder &builder,
                       Initializers &initializers)
    : model(model), builder(builder), initializers(initializers),
      opsets(readOpsets(model)) {
  for (const FunctionProto &proto : model.functions()) {
    auto additions = getAdditions<::onnx::FunctionAdditions>(proto);
    functions[{normalizeDomain(proto.domain()), proto.name(),
               additions.overload()}] = {&proto, readOpsets(proto, opsets),
                                         additions};
  }
}

Scope Translator::getMainScope() const {
  Scope scope{nullptr, &opsets, nullptr, {}, {}};
  bindInitializers(model.graph(), scope);
  return scope;
}

const Translator::Function *
Translator::findFunction(const NodeProto &node) const {
  auto found =
      functions.find({normalizeDomain(node.domain()), node.op_type(),
                      getAdditions<::onnx::NodeAdditions>(node).overload()});
  return found == functions.end() ? nullptr : &found->second;
}

void Translator::refuseUnsupported(const Nodes &nodes) {
  std::map<std::string, Names> lacking;
  llvm::SmallPtrSet<const Function *, 8> called;
  for (Nodes pending(nodes.rbegin(), nodes.rend()); !pending.empty();) {
    const NodeProto &node = *pending.back();
    pending.pop_back();
    auto visitLater = [&](const Repeated<NodeProto> &inner) {
      llvm::append_range(pending, llvm::make_pointer_range(inner));
    };
    for (const AttributeProto &attribute : node.attribute())
      visitLater(attribute.g().node());
    if (const Function *function = findFunction(node)) {
      if (called.insert(function).second)
        visitLater(function->proto->node());
    } else if (!OpTable::get().find(node)) {
      lacking[getOpName(node)].push_back(getNodeName(node));
    }
  }
  if (lacking.empty())
    return;
  std::string text = "these ops are not supported:";
  for (const auto &[op, users] : lacking)
    text += "\n  " + op + ", in " + quoteNames(users, kMaxNamedNodes);
  builder.fail(BuildError::Kind::Argument, text);
}

//===----------------------------------------------------------------------===//
// Names
//===----------------------------------------------------------------------===//

Datum Translator::lookUp(StringRef name, const Scope &scope) {
  if (name.empty())
    return {};
  for (const Scope *next = &scope; next; next = next->outer)
    if (auto found = next->names.find(name); found != next->names.end())
      return found->second;
  return builder.fail(BuildError::Kind::Argument,
                      "nothing defines the tensor '" + name + "'");
}

Tensor Translator::use(const Stored &stored) {
  return stored.isInitializer ? initializers.use(*stored.tensor)
                              : initializers.useAsConstant(*stored.tensor);
}

Tensor Translator::toTensor(const Datum &datum) {
  if (const auto *tensor = std::get_if<Tensor>(&datum))
    return *tensor;
  if (const auto *unrounded = std::get_if<Unrounded>(&datum))
    return convert(unrounded->wide, builder.getOpBuilder().getF16Type());
  if (const auto *stored = std::get_if<Stored>(&datum)) {
    const TensorProto &tensor = *stored->tensor;
    if (std::optional<PackedType> packed = findPackedType(tensor.data_type()))
      return builder.fail(BuildError::Kind::ElementType,
                          "'" + tensor.name() + "' has the element type " +
                              packed->name +
                              ", which only the quantized ops take");
    return use(*stored);
  }
  return builder.fail(
      BuildError::Kind::Argument,
      Twine(isSequence(datum) ? "a sequence" : "an absent value") +
          " is given where only a tensor is supported");
}

Tensors Translator::toTensors(const Data &data) {
  return llvm::map_to_vector<2>(
      data, [&](const Datum &datum) { return toTensor(datum); });
}

void Translator::bindOutputs(const Node &node, const Data &results,
                             Scope &scope) {
  for (auto [position, name] : llvm::enumerate(node.getProto().output()))
    if (!name.empty() &&
        node.require(position < results.size(),
                     "output " + Twine(position) + " is not implemented"))
      scope.names[name] = results[position];
}

//===----------------------------------------------------------------------===//
// Graphs
//===----------------------------------------------------------------------===//

Data Translator::call(const Function &function, Node &node) {
  Attributes arguments;
  for (const AttributeProto &fallback : function.additions.attribute_proto())
    arguments[fallback.name()] = &fallback;
  for (const AttributeProto &attribute : node.getProto().attribute())
    if (const AttributeProto *given = node.getScope().resolve(attribute))
      arguments[attribute.name()] = given;

  const FunctionProto &proto = *function.proto;
  Scope scope{nullptr,
              &function.opsets,
              &arguments,
              {},
              {proto.output().begin(), proto.output().end()}};
  for (auto [position, name] : llvm::enumerate(proto.input()))
    scope.names[name] = node.getDatum(position);
  return translateAll(proto.node(), scope);
}

Data Translator::translate(Node &node) {
  if (!node.require(++translatedNodes <= kMaxNodes,
                    "with its functions and branches expanded, the model has "
                    "more than the limit of " +
                        Twine(kMaxNodes) + " nodes"))
    return {};
  if (const Function *function = findFunction(node.getProto()))
    return call(*function, node);
  const Translation *translation = OpTable::get().find(node.getProto());
  if (!node.require(translation, "the op is not supported") ||
      !node.require(node.getOpset() > 0,
                    "the model imports no opset for the op's domain") ||
      !node.require(node.getOpset() <= kNewestOpset,
                    "opset " + Twine(node.getOpset()) + " is newer than " +
                        Twine(kNewestOpset) + ", the last that is supported"))
    return {};
  Data results = (*translation)(node);
  node.refuseUnreadAttributes();
  return results;
}

Data Translator::translateNodes(ArrayRef<const NodeProto *> nodes,
                                Scope &scope) {
  llvm::SaveAndRestore nested(depth, depth + 1);
  if (depth > kMaxDepth)
    builder.fail(BuildError::Kind::Argument,
                 "functions and graphs nest more than " + Twine(kMaxDepth) +
                     " deep");
  Location outer = builder.getLocation();
  llvm::scope_exit restore([&] { builder.setLocation(outer); });

  for (; !nodes.empty() && !builder.hasError(); nodes = nodes.drop_front()) {
    const NodeProto &proto = *nodes.front();
    // An exporter puts a node's whole path in its name, but a function's nodes
    // have the same names in every call.
    builder.setLocation(addLayerName(
        scope.arguments ? outer : builder.getOpBuilder().getUnknownLoc(),
        getNodeName(proto).ltrim('/')));
    located[builder.getLocation()] = &proto;
    Node node(*this, proto, scope, nodes.drop_front());
    Data results = translate(node);
    if (node.endsGraph())
      return results;
    bindOutputs(node, results, scope);
  }
  builder.setLocation(outer);
  Data outputs;
  for (StringRef name : scope.outputs)
    outputs.push_back(lookUp(name, scope));
  return scope.finish ? scope.finish(outputs) : outputs;
}

Data Translator::translateAll(const Repeated<NodeProto> &nodes, Scope &scope) {
  Nodes order;
  if (llvm::Error error = orderNodes(nodes, scope.outputs).moveInto(order))
    builder.fail(BuildError::Kind::Argument, toString(std::move(error)));
  return translateNodes(order, scope);
}

Data Translator::translateGraph(const GraphProto &graph, const Data &inputs,
                                const Scope &outer, Continuation finish) {
  Scope scope = outer.nest();
  scope.finish = finish;
  scope.outputs = getNames(graph.output());
  bindInitializers(graph, scope);
  if (static_cast<size_t>(graph.input_size()) != inputs.size())
    builder.fail(BuildError::Kind::Argument,
                 "its graph has " + Twine(graph.input_size()) +
                     " inputs, but is given " + Twine(inputs.size()));
  for (auto [input, datum] : llvm::zip(graph.input(), inputs))
    scope.names[input.name()] = datum;
  return translateAll(graph.node(), scope);
}
