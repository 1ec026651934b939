//===- Structure.cpp - Entries, modules, scopes and variables -------------===//

#include "latebind/Dialect/Late/Builder/Structure.h"

#include "latebind/Dialect/Late/Builder/Movement.h"
#include "latebind/Dialect/Late/IR/Entry.h"

#include "mlir/IR/Verifier.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/ScopeExit.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

//===----------------------------------------------------------------------===//
// Variables, scopes and assertions
//===----------------------------------------------------------------------===//

Attribute graph::constantInitializer(ElementsAttr value) {
  return ConstantAttr::get(value.getContext(), value);
}

Attribute graph::normalInitializer(MLIRContext *context, double mean,
                                   double stddev, bool isTruncated) {
  if (isTruncated)
    return TruncatedNormalAttr::get(context, APFloat(mean), APFloat(stddev));
  return NormalAttr::get(context, APFloat(mean), APFloat(stddev));
}

Attribute graph::uniformInitializer(MLIRContext *context, double min,
                                    double max) {
  return UniformAttr::get(context, APFloat(min), APFloat(max));
}

Attribute graph::unitScalingInitializer(MLIRContext *context, double factor) {
  return UniformUnitScalingAttr::get(context, APFloat(factor));
}

template <typename Op>
static Tensor buildDeclaration(GraphBuilder &builder,
                               const VariableSpec &spec) {
  Tensors dynamic;
  SmallVector<int64_t> sizes;
  Dims dims;
  for (const Operand &size : spec.shape) {
    std::optional<int64_t> known = size.getStaticInteger();
    dims.push_back(known >= 0 ? Dim(*known) : builder.getSolver().addOpaque());
    sizes.push_back(size.getIfTensor() ? ShapedType::kDynamic
                                       : known.value_or(-1));
    if (size.getIfTensor())
      dynamic.push_back(toIndex(builder, size));
  }
  Tensor reference =
      builder.create<Op>(RefType::get(builder.getContext(), spec.elementType),
                         spec.name, dynamic, builder.getListAttr(sizes),
                         spec.initializer, spec.isLocal, !spec.isTrainable);
  return builder.wrap(reference.getValue(), TensorFacts::ranked(dims));
}

Tensor graph::variable(GraphBuilder &builder, const VariableSpec &spec) {
  return buildDeclaration<VariableOp>(builder, spec);
}

Tensor graph::getVariable(GraphBuilder &builder, const VariableSpec &spec) {
  return buildDeclaration<GetVariableOp>(builder, spec);
}

Tensor graph::read(Tensor reference) {
  GraphBuilder &builder = reference.getBuilder();
  auto type = dyn_cast<RefType>(reference.getElementType());
  if (!type)
    return builder.fail(BuildError::Kind::Argument,
                        "only a variable can be read", reference);
  Tensor value = builder.create<ReadOp>(type.getElementType(), reference);
  return builder.restate(value, reference.getFacts());
}

void graph::assign(Tensor reference, Tensor value) {
  reference.getBuilder().perform<AssignOp>(reference, value);
}

static SmallVector<Value> getValuesOf(ArrayRef<Tensor> tensors) {
  return llvm::map_to_vector(tensors, std::mem_fn(&Tensor::getValue));
}

/// Builds a body into `block`, and keeps the builder's place and location.
static Tensors buildInto(GraphBuilder &builder, Block &block,
                         BuildBody buildBody) {
  OpBuilder::InsertionGuard guard(builder.getOpBuilder());
  Location location = builder.getLocation();
  builder.getOpBuilder().setInsertionPointToEnd(&block);
  Tensors results = buildBody();
  builder.setLocation(location);
  return results;
}

/// Returns the results of `op`, which stand for the tensors `inner`.
static Tensors forwardFacts(GraphBuilder &builder, Operation *op,
                            ArrayRef<Tensor> inner) {
  Tensors results;
  for (auto [result, tensor] : llvm::zip_equal(op->getResults(), inner))
    results.push_back(builder.wrap(result, tensor.getFacts()));
  return results;
}

Tensors graph::scope(GraphBuilder &builder, StringRef name, BuildBody buildBody,
                     Reuse reuse, ScopeNaming naming) {
  Region body;
  Tensors yielded = buildInto(builder, body.emplaceBlock(), buildBody);
  if (builder.hasError()) {
    builder.forget(body);
    return Tensors(yielded.size(), builder.wrap(Value()));
  }
  SmallVector<Value> values = getValuesOf(yielded);
  auto op = ScopeOp::create(builder.getOpBuilder(), builder.getLocation(),
                            TypeRange(ValueRange(values)), naming, name, reuse,
                            /*initializer=*/Attribute());
  op.getBodyRegion().takeBody(body);
  auto atEnd = OpBuilder::atBlockEnd(op.getBody());
  YieldOp::create(atEnd, op.getLoc(), values);
  return forwardFacts(builder, op, yielded);
}

void graph::reuseVariables(GraphBuilder &builder) {
  builder.perform<ReuseVariablesOp>();
}

void graph::assertThat(Tensor condition, ArrayRef<std::string> texts,
                       ArrayRef<Tensor> shown,
                       std::optional<int64_t> summarize) {
  GraphBuilder &builder = condition.getBuilder();
  if (texts.size() != shown.size() + 1) {
    builder.fail(BuildError::Kind::Argument,
                 "an assertion needs one more text than it shows tensors");
    return;
  }
  OpBuilder &ops = builder.getOpBuilder();
  builder.perform<AssertOp>(
      condition, ops.getStringAttr(texts.front()), shown,
      ops.getStrArrayAttr(llvm::to_vector_of<StringRef>(texts.drop_front())),
      summarize ? ops.getI64IntegerAttr(*summarize) : IntegerAttr());
}

//===----------------------------------------------------------------------===//
// Entries
//===----------------------------------------------------------------------===//

ModelBuilder::ModelBuilder(GraphBuilder &builder)
    : builder(builder), model(ModuleOp::create(builder.getLocation())),
      drafts(ModuleOp::create(builder.getLocation())) {}

void ModelBuilder::beginEntry(StringRef name) {
  OpBuilder &ops = builder.getOpBuilder();
  ops.setInsertionPointToEnd(model->getBody());
  entry = func::FuncOp::create(ops, builder.getLocation(), name,
                               ops.getFunctionType({}, {}));
  bodies = {{nullptr, entry.addEntryBlock()}};
  ops.setInsertionPointToEnd(bodies.front().block);
  inputAttrs.clear();
}

static Attribute getExtentAttr(Builder &attrs, const Extent &extent) {
  if (const auto *size = std::get_if<int64_t>(&extent))
    return attrs.getI64IntegerAttr(*size);
  const auto *name = std::get_if<std::string>(&extent);
  return attrs.getStringAttr(name ? *name : "?");
}

Tensor ModelBuilder::addInput(StringRef name, Type elementType,
                              const std::optional<Extents> &shape) {
  Builder &attrs = builder.getOpBuilder();
  NamedAttrList list;
  list.set(kNameAttr, attrs.getStringAttr(name));
  if (shape && llvm::any_of(*shape, [](const Extent &extent) {
        return std::holds_alternative<std::string>(extent);
      }))
    list.set(kDimsAttr, attrs.getArrayAttr(llvm::map_to_vector(
                            *shape, [&](const Extent &extent) {
                              return getExtentAttr(attrs, extent);
                            })));
  inputAttrs.push_back(list.getDictionary(builder.getContext()));
  return builder.addArgument(entry.front(), elementType, shape);
}

void ModelBuilder::endEntry(ArrayRef<Output> outputs) {
  if (builder.hasError())
    return;
  OpBuilder &ops = builder.getOpBuilder();
  SmallVector<Value> values;
  SmallVector<DictionaryAttr> outputAttrs;
  for (const auto &[name, tensor] : outputs) {
    values.push_back(tensor.getValue());
    NamedAttrList list;
    if (!name.empty())
      list.set(kNameAttr, ops.getStringAttr(name));
    outputAttrs.push_back(list.getDictionary(builder.getContext()));
  }
  func::ReturnOp::create(ops, entry.getLoc(), values);
  updateEntryType(entry);
  entry.setAllArgAttrs(inputAttrs);
  entry.setAllResultAttrs(outputAttrs);
  ops.clearInsertionPoint();
}

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

/// Makes a module or a method that is empty and has no name yet.
template <typename Op>
static Op createDraft(ModuleOp drafts, Location location) {
  auto ops = OpBuilder::atBlockEnd(drafts.getBody());
  auto op = Op::create(ops, location, "", ops.getFunctionType({}, {}),
                       /*arg_attrs=*/nullptr, /*res_attrs=*/nullptr);
  op.getBody().emplaceBlock();
  return op;
}

/// Returns `name`, or else the first of `name_1`, `name_2`... that is free.
static std::string claimSymbol(StringRef name, llvm::StringSet<> &taken) {
  std::string symbol = name.str();
  for (int suffix = 1; !taken.insert(symbol).second; ++suffix)
    symbol = (name + "_" + Twine(suffix)).str();
  return symbol;
}

template <typename Op>
static bool haveSameBody(Op first, Op second) {
  return OperationEquivalence::isRegionEquivalentTo(
      &first.getBody(), &second.getBody(), OperationEquivalence::None);
}

ModelBuilder::Instance &ModelBuilder::addInstance(StringRef name,
                                                  StringRef moduleName,
                                                  Instance *parent) {
  Instance &instance = instances.emplace_back(
      Instance(name, moduleName, parent, builder.getLocation()));
  instance.definition =
      createDraft<ModuleDefOp>(*drafts, builder.getOpBuilder().getUnknownLoc());
  if (parent)
    parent->children.push_back(&instance);
  return instance;
}

/// Returns the value that stands for `instance` where it is called.
Value ModelBuilder::getValue(Instance &instance) {
  Block &home = instance.parent ? instance.parent->definition.getBody().front()
                                : entry.front();
  if (instance.makers.empty() || instance.makers.back()->getBlock() != &home) {
    OpBuilder ops(&home, llvm::find_if_not(home, llvm::IsaPred<InstanceOp>));
    instance.makers.push_back(InstanceOp::create(
        ops, instance.location, ops.getType<InstanceType>(), instance.name,
        instance.moduleName, /*config=*/ValueRange()));
  }
  return instance.makers.back();
}

/// Returns the method of `instance` that is like `method`, adding it if need
/// be.
MethodOp ModelBuilder::addMethod(Instance &instance, StringRef name,
                                 MethodOp method) {
  Block &home = instance.definition.getBody().front();
  llvm::StringSet<> taken;
  for (MethodOp other : home.getOps<MethodOp>()) {
    if (haveSameBody(other, method)) {
      method->dropAllReferences();
      return other;
    }
    taken.insert(other.getSymName());
  }
  method.setSymName(claimSymbol(name, taken));
  method->moveBefore(&home, home.end());
  return method;
}

/// Makes parameters of the outer values that `method` uses, and returns those.
/// An instance is not among them, since a method sees its module's own.
static SmallVector<Value> captureOuterValues(MethodOp method) {
  Region &body = method.getBody();
  // A region around the call may have no op yet, so it cannot be asked.
  llvm::SmallPtrSet<Block *, 4> inside;
  body.walk([&](Block *block) { inside.insert(block); });
  llvm::MapVector<Value, Value> parameters;
  body.walk<WalkOrder::PreOrder>([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands()) {
      Value outer = use.get();
      if (isa<InstanceType>(outer.getType()) ||
          inside.contains(outer.getParentBlock()))
        continue;
      Value &parameter = parameters[outer];
      if (!parameter)
        parameter = body.addArgument(outer.getType(),
                                     UnknownLoc::get(method.getContext()));
      use.set(parameter);
    }
  });
  return llvm::to_vector(parameters.keys());
}

Tensors ModelBuilder::call(Instance &instance, StringRef name,
                           BuildBody buildBody) {
  if (instance.parent != bodies.back().instance)
    builder.fail(BuildError::Kind::Argument,
                 "instance '" + instance.name +
                     "' can be called only from where it was added");
  Location location = builder.getLocation();
  auto method = createDraft<MethodOp>(*drafts, location);
  Block &block = method.getBody().front();
  // A method that is given up must not outlive the values that it uses.
  llvm::scope_exit abandon([&] { method->dropAllReferences(); });
  bodies.push_back({&instance, &block});
  Tensors returned = buildInto(builder, block, buildBody);
  bodies.pop_back();
  if (builder.hasError())
    return Tensors(returned.size(), builder.wrap(Value()));

  abandon.release();

  // The method is where its ops are, whichever call made it.
  Location last = block.empty() ? location : block.back().getLoc();
  method->setLoc(last);
  auto atEnd = OpBuilder::atBlockEnd(&block);
  auto terminator = late::ReturnOp::create(atEnd, last, getValuesOf(returned));
  SmallVector<Value> arguments = captureOuterValues(method);
  FunctionType type = atEnd.getFunctionType(block.getArgumentTypes(),
                                            terminator.getOperandTypes());
  method.setFunctionType(type);
  auto op = CallOp::create(
      builder.getOpBuilder(), location, type.getResults(), getValue(instance),
      addMethod(instance, name, method).getSymName(), arguments);
  return forwardFacts(builder, op, returned);
}

Tensor ModelBuilder::declareFirst(const VariableSpec &spec, Instance *owner) {
  auto *body = llvm::find_if(
      bodies, [&](const Body &open) { return open.instance == owner; });
  if (body == bodies.end())
    return builder.fail(BuildError::Kind::Argument,
                        "the owner of '" + spec.name + "' is not being called");
  OpBuilder &ops = builder.getOpBuilder();
  OpBuilder::InsertionGuard guard(ops);
  if (body->lastFirst)
    ops.setInsertionPointAfter(body->lastFirst);
  else
    ops.setInsertionPoint(
        body->block,
        llvm::find_if_not(*body->block, llvm::IsaPred<InstanceOp>));
  Tensor reference = variable(builder, spec);
  if (reference)
    body->lastFirst = reference.getValue().getDefiningOp();
  return reference;
}

/// Gives `instance` a module in the model, after those of its children.
void ModelBuilder::define(Instance &instance, llvm::StringSet<> &symbols,
                          llvm::StringMap<SmallVector<ModuleDefOp>> &defined) {
  if (instance.makers.empty())
    return;
  for (Instance *child : instance.children)
    define(*child, symbols, defined);
  SmallVector<ModuleDefOp> &namesakes = defined[instance.moduleName];
  auto *same = llvm::find_if(namesakes, [&](ModuleDefOp other) {
    return haveSameBody(other, instance.definition);
  });
  if (same == namesakes.end()) {
    instance.definition.setSymName(claimSymbol(instance.moduleName, symbols));
    instance.definition->moveBefore(*model->getOps<func::FuncOp>().begin());
    same = &namesakes.emplace_back(instance.definition);
  }
  for (InstanceOp maker : instance.makers)
    maker.setDefinition(same->getSymName());
}

void ModelBuilder::setWeightsFile(StringRef name) {
  model.get()->setAttr("late.weights",
                       builder.getOpBuilder().getStringAttr(name));
}

OwningOpRef<ModuleOp> ModelBuilder::finish() {
  if (std::optional<BuildError> error = builder.takeError()) {
    (void)error->emit();
    return nullptr;
  }
  llvm::StringSet<> symbols;
  for (func::FuncOp function : model->getOps<func::FuncOp>())
    symbols.insert(function.getSymName());
  llvm::StringMap<SmallVector<ModuleDefOp>> defined;
  for (Instance &instance : instances)
    if (!instance.parent)
      define(instance, symbols, defined);
  if (failed(verify(*model)))
    return nullptr;
  return std::move(model);
}
