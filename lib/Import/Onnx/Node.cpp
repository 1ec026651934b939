//===- Node.cpp - What the translation of an op works from ----------------===//

#include "Node.h"

#include "Known.h"
#include "Ops/OpTable.h"
#include "Translator.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Support/MlirTypes.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

Node::Node(Translator &translator, const NodeProto &proto, const Scope &scope,
           ArrayRef<const NodeProto *> following)
    : translator(translator), proto(proto), scope(scope), following(following),
      opset(scope.opsets->lookup(normalizeDomain(proto.domain()))),
      isRead(proto.attribute_size()) {
  for (const std::string &name : proto.input())
    inputs.push_back(translator.lookUp(name, scope));
}

GraphBuilder &Node::getBuilder() const { return translator.getBuilder(); }

Tensor Node::fail(const Twine &text) const {
  return getBuilder().fail(BuildError::Kind::Argument, text);
}

bool Node::require(bool holds, const Twine &text) const {
  if (!holds)
    fail(text);
  return !getBuilder().hasError();
}

Data Node::translateAs(StringRef op, const Data &others,
                       std::optional<int64_t> version) {
  Node other = *this;
  other.inputs = others;
  other.opset = version.value_or(opset);
  Data results = (*OpTable::get().find(op))(other);
  isRead = other.isRead;
  return results;
}

Data Node::translateRest(const Data &results) {
  Scope rest = scope.nest();
  rest.outputs = scope.outputs;
  rest.finish = scope.finish;
  translator.bindOutputs(*this, results, rest);
  return translator.translateNodes(following, rest);
}

//===----------------------------------------------------------------------===//
// Inputs
//===----------------------------------------------------------------------===//

Datum Node::getDatum(size_t input) const {
  return input < inputs.size() ? inputs[input] : Datum();
}

bool Node::has(size_t input) const {
  return input < inputs.size() &&
         !std::holds_alternative<std::monostate>(inputs[input]);
}

bool Node::wants(size_t output) const {
  return output < countOutputs() &&
         !proto.output(static_cast<int>(output)).empty();
}

Tensor Node::getUnwidened(size_t input) const {
  return has(input) ? translator.toTensor(inputs[input])
                    : fail("input " + Twine(input) + " is missing");
}

Tensor Node::operator[](size_t input) const {
  if (widensHalves && has(input))
    if (const auto *unrounded = std::get_if<Unrounded>(&inputs[input]))
      return unrounded->wide;
  Tensor x = getUnwidened(input);
  return widensHalves && holdsHalves(x.getElementType())
             ? foldConvert(x, getBuilder().getOpBuilder().getF32Type())
             : x;
}

bool Node::hasOnlyUnroundedHalves() const {
  return llvm::none_of(llvm::seq(inputs.size()), [&](size_t input) {
    return has(input) && !std::holds_alternative<Unrounded>(inputs[input]) &&
           holdsHalves(getUnwidened(input).getElementType());
  });
}

std::optional<Tensor> Node::find(size_t input) const {
  return has(input) ? std::optional((*this)[input]) : std::nullopt;
}

Tensors Node::getInputs(size_t first) const {
  Tensors list = {(*this)[first]};
  for (size_t input = first + 1; input < inputs.size(); ++input)
    list.push_back((*this)[input]);
  return list;
}

Tensor Node::getRanked(size_t input, int64_t least, int64_t most) const {
  Tensor x = (*this)[input];
  if (x.getRank() < least || x.getRank() > most)
    return getBuilder().fail(
        BuildError::Kind::Shape,
        "input " + Twine(input) + " has shape " + formatShape(x) +
            ", but needs rank " + Twine(least) +
            (most == least       ? ""
             : most == INT64_MAX ? " or more"
                                 : " to " + std::to_string(most)));
  return x;
}

Tensor Node::getScalar(size_t input) const {
  Tensor x = (*this)[input];
  return x.getRank() == 0 ? x : reshape(x, Integers());
}

const TensorProto *Node::findStored(size_t input) const {
  const auto *stored =
      has(input) ? std::get_if<Stored>(&inputs[input]) : nullptr;
  return stored ? stored->tensor : nullptr;
}

Tensor Node::getLevels(size_t input) const {
  return findStored(input) ? translator.use(std::get<Stored>(inputs[input]))
                           : (*this)[input];
}

const NodeProto *Node::findMaker(size_t input) const {
  const auto *x = has(input) ? std::get_if<Tensor>(&inputs[input]) : nullptr;
  const NodeProto *maker =
      x && *x ? translator.findNode(x->getValue().getLoc()) : nullptr;
  // Nodes may share a name, and so a location. A function has its own names.
  return maker && !scope.arguments &&
                 input < static_cast<size_t>(proto.input_size()) &&
                 llvm::is_contained(maker->output(),
                                    proto.input(static_cast<int>(input)))
             ? maker
             : nullptr;
}

/// An initializer that decides what an op is cannot be a variable.
Tensor Node::getUnlessKept(size_t input) const {
  const TensorProto *stored = findStored(input);
  return stored ? translator.getInitializers().useAsConstant(*stored)
                : (*this)[input];
}

template <typename List>
static List requireKnown(const Node &node, size_t input,
                         std::optional<List> known) {
  if (!known && node.has(input))
    node.fail("input '" + node.getProto().input(static_cast<int>(input)) +
              "' must be known at compile time");
  return known.value_or(List());
}

Integers Node::getKnownIntegers(size_t input) const {
  return requireKnown(*this, input, findIntegers(getUnlessKept(input)));
}

SmallVector<double> Node::getKnownFloats(size_t input) const {
  return requireKnown(*this, input, findFloats(getUnlessKept(input)));
}

int64_t Node::getKnownInteger(size_t input) const {
  Integers list = getKnownIntegers(input);
  return require(list.size() == 1,
                 "input " + Twine(input) + " must be one number")
             ? list.front()
             : 1;
}

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

const AttributeProto *Node::findAttribute(StringRef name) {
  for (auto [position, attribute] : llvm::enumerate(proto.attribute())) {
    if (attribute.name() != name)
      continue;
    isRead.set(position);
    return scope.resolve(attribute);
  }
  return nullptr;
}

const AttributeProto *Node::findAttribute(StringRef name,
                                          AttributeProto::AttributeType type) {
  const AttributeProto *attribute = findAttribute(name);
  return attribute && require(attribute->type() == type,
                              "attribute '" + name + "' must be of type " +
                                  AttributeProto::AttributeType_Name(type))
             ? attribute
             : nullptr;
}

int64_t Node::getInt(StringRef name, std::optional<int64_t> fallback) {
  const AttributeProto *attribute = findAttribute(name, AttributeProto::INT);
  require(attribute || fallback, "attribute '" + name + "' is missing");
  return attribute ? attribute->i() : fallback.value_or(1);
}

int64_t Node::getPositiveInt(StringRef name, std::optional<int64_t> fallback) {
  int64_t number = getInt(name, fallback);
  return require(number > 0 && llvm::isInt<32>(number),
                 "attribute '" + name + "' cannot be " + Twine(number))
             ? number
             : 1;
}

bool Node::getFlag(StringRef name, bool fallback) {
  return getInt(name, fallback) != 0;
}

std::optional<double> Node::findFloat(StringRef name) {
  const AttributeProto *attribute = findAttribute(name, AttributeProto::FLOAT);
  return attribute ? std::optional<double>(attribute->f()) : std::nullopt;
}

double Node::getFloat(StringRef name, float fallback) {
  return findFloat(name).value_or(fallback);
}

StringRef Node::getString(StringRef name, StringRef fallback) {
  const AttributeProto *attribute = findAttribute(name, AttributeProto::STRING);
  return attribute ? attribute->s() : fallback;
}

std::optional<Integers> Node::findInts(StringRef name) {
  const AttributeProto *attribute = findAttribute(name, AttributeProto::INTS);
  if (!attribute)
    return std::nullopt;
  return Integers(attribute->ints().begin(), attribute->ints().end());
}

Integers Node::getInts(StringRef name, size_t count, int64_t fallback) {
  Integers defaults(count, fallback), list = findInts(name).value_or(defaults);
  return require(list.size() == count && llvm::all_of(list, llvm::isInt<31>),
                 "attribute '" + name + "' must be " + Twine(count) +
                     " numbers below 2^30")
             ? list
             : defaults;
}

std::optional<Integers> Node::findIntsOrInput(StringRef name, size_t input) {
  return has(input) ? getKnownIntegers(input) : findInts(name);
}

const GraphProto &Node::getGraph(StringRef name) {
  const AttributeProto *attribute = findAttribute(name, AttributeProto::GRAPH);
  return require(attribute, "attribute '" + name + "' is missing")
             ? attribute->g()
             : GraphProto::default_instance();
}

Type Node::getType(StringRef name, Type fallback) {
  if (fallback && !findAttribute(name))
    return fallback;
  llvm::Expected<DType> dtype = readDType(getInt(name));
  if (!dtype)
    return fail("attribute '" + name + "' has " + toString(dtype.takeError()))
        .getElementType();
  return getModelType(getBuilder().getContext(), *dtype);
}

int64_t Node::wrapAxis(int64_t axis, int64_t rank) const {
  if (axis >= -rank && axis < rank)
    return axis < 0 ? axis + rank : axis;
  getBuilder().fail(BuildError::Kind::Shape, "axis " + Twine(axis) +
                                                 " is out of range for rank " +
                                                 Twine(rank));
  return 0;
}

int64_t Node::getAxis(int64_t rank, std::optional<int64_t> fallback,
                      StringRef name) {
  return wrapAxis(getInt(name, fallback), rank);
}

void Node::ignore(std::initializer_list<StringRef> names) {
  for (StringRef name : names)
    findAttribute(name);
}

void Node::refuseUnreadAttributes() {
  for (auto [position, attribute] : llvm::enumerate(proto.attribute()))
    if (!isRead[position] && scope.resolve(attribute))
      fail("attribute '" + attribute.name() + "' is not implemented");
}
