//===- InstantiateModules.cpp - Inlines instances and calls ---------------===//
//
// Runs each entry as far as its structure goes, and copies every other op that
// the run meets. There is no branching on structure, so one run sees it all.
//
//===----------------------------------------------------------------------===//

#include "latebind/Dialect/Late/IR/Entry.h"
#include "latebind/Dialect/Late/IR/LateOps.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"
#include "latebind/Support/Locations.h"
#include "latebind/Support/Spelling.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

#include <deque>
#include <variant>

namespace latebind::late {
#define GEN_PASS_DEF_INSTANTIATEMODULESPASS
#include "latebind/Dialect/Late/Transforms/Passes.h.inc"
} // namespace latebind::late

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

static constexpr unsigned kMaxDepth = 200;
static constexpr size_t kMaxOps = 1'000'000;
/// Paths repeat their parents', so their total could outgrow the ops by far.
static constexpr size_t kMaxPathLength = 1024;

namespace {

struct Instance;

/// What a value of the source stands for in the copy.
using Binding = std::variant<Value, Instance *>;
using Bindings = SmallVector<Binding>;

/// One run of an entry, a function, a method or a module's body.
struct Frame {
  Binding lookup(Value source) const {
    auto entry = bindings.find(source);
    return entry != bindings.end() ? entry->second : captured->lookup(source);
  }

  Location locate(Operation *op) const {
    return caller ? CallSiteLoc::get(op->getLoc(), caller) : op->getLoc();
  }

  DenseMap<Value, Binding> bindings;
  /// For a method, the run of its module's body.
  const Frame *captured = nullptr;
  Instance *self = nullptr;
  LocationAttr caller;
};

struct Instance {
  std::string path;
  InstanceOp maker;
  ModuleDefOp definition;
  Instance *parent;
  Frame body;
};

class Instantiator {
public:
  Instantiator(ModuleOp module, bool nameLayers)
      : module(module), nameLayers(nameLayers), builder(module.getContext()) {}

  /// Returns a copy of `entry`, in no module, with everything inlined.
  FailureOr<OwningOpRef<func::FuncOp>> instantiate(func::FuncOp entry);

private:
  LogicalResult run(Block &block, Frame &frame);
  LogicalResult copy(Operation *op, Frame &frame);
  LogicalResult makeInstance(InstanceOp op, Frame &frame);
  LogicalResult claimPath(const Instance &instance, Location loc);
  LogicalResult callMethod(CallOp op, Frame &frame);
  LogicalResult call(Operation *op, ValueRange arguments,
                     FunctionOpInterface callee, Frame &frame, Frame inner);
  LogicalResult pass(ValueRange from, const Frame &source, ValueRange to,
                     Frame &target, Location loc, const Twine &what);
  FailureOr<std::string> getPath(const Frame &frame, StringRef name,
                                 Location loc);

  struct Claim {
    InstanceOp maker;
    Location loc;
    func::FuncOp entry;
  };

  ModuleOp module;
  bool nameLayers;
  OpBuilder builder;
  SymbolTableCollection symbols;
  func::FuncOp currentEntry;
  std::deque<Instance> instances;
  llvm::StringMap<Claim> claims;
  DenseSet<std::pair<Operation *, Instance *>> activeCalls;
  unsigned depth = 0;
  size_t opsRun = 0;
};

} // namespace

FailureOr<OwningOpRef<func::FuncOp>>
Instantiator::instantiate(func::FuncOp entry) {
  currentEntry = entry;
  OwningOpRef<func::FuncOp> result = entry.cloneWithoutRegions();
  Block *body = builder.createBlock(&result->getBody());
  Frame frame;
  for (BlockArgument input : entry.getArguments())
    frame.bindings[input] = body->addArgument(input.getType(), input.getLoc());
  if (failed(run(entry.front(), frame)) ||
      failed(copy(entry.front().getTerminator(), frame)))
    return failure();
  return result;
}

/// Runs `block` up to its terminator.
LogicalResult Instantiator::run(Block &block, Frame &frame) {
  llvm::SaveAndRestore nested(depth, depth + 1);
  if (depth > kMaxDepth)
    return emitError(block.getParentOp()->getLoc())
           << "calls, scopes and instances nest more than " << kMaxDepth
           << " deep";
  for (Operation &op : block) {
    if (++opsRun > kMaxOps)
      return emitError(currentEntry.getLoc())
             << "the model has more than " << kMaxOps << " ops once inlined";
    if (op.hasTrait<OpTrait::IsTerminator>())
      break;
    LogicalResult result =
        llvm::TypeSwitch<Operation *, LogicalResult>(&op)
            .Case([](MethodOp) { return success(); })
            .Case([&](InstanceOp op) { return makeInstance(op, frame); })
            .Case([&](CallOp op) { return callMethod(op, frame); })
            .Case([&](func::CallOp op) {
              return call(op, op.getOperands(),
                          symbols.lookupSymbolIn<func::FuncOp>(
                              module, op.getCalleeAttr()),
                          frame, Frame());
            })
            .Default([&](Operation *op) { return copy(op, frame); });
    if (failed(result))
      return failure();
  }
  return success();
}

LogicalResult Instantiator::copy(Operation *op, Frame &frame) {
  Operation *clone = builder.insert(op->cloneWithoutRegions());
  clone->setLoc(frame.locate(op));
  if (nameLayers && frame.self)
    clone->setLoc(addLayerName(clone->getLoc(), frame.self->path));
  for (OpOperand &operand : clone->getOpOperands())
    operand.set(std::get<Value>(frame.lookup(operand.get())));
  for (auto [source, result] :
       llvm::zip_equal(op->getResults(), clone->getResults()))
    frame.bindings[source] = Value(result);

  if (auto variable = dyn_cast<VariableOp>(clone)) {
    FailureOr<std::string> path =
        getPath(frame, variable.getName(), clone->getLoc());
    if (failed(path))
      return failure();
    variable.setName(*path);
  }

  OpBuilder::InsertionGuard guard(builder);
  for (auto [source, region] :
       llvm::zip_equal(op->getRegions(), clone->getRegions())) {
    Block *block = builder.createBlock(&region);
    for (BlockArgument argument : source.getArguments())
      frame.bindings[argument] =
          block->addArgument(argument.getType(), argument.getLoc());
    if (failed(run(source.front(), frame)) ||
        failed(copy(source.front().getTerminator(), frame)))
      return failure();
  }
  return success();
}

FailureOr<std::string> Instantiator::getPath(const Frame &frame, StringRef name,
                                             Location loc) {
  std::string path =
      frame.self ? frame.self->path + "/" + name.str() : name.str();
  if (path.size() > kMaxPathLength)
    return emitError(loc) << "this path is longer than " << kMaxPathLength
                          << " bytes";
  return path;
}

/// Binds the values `to` to what the values `from` stand for.
LogicalResult Instantiator::pass(ValueRange from, const Frame &source,
                                 ValueRange to, Frame &target, Location loc,
                                 const Twine &what) {
  if (!areCompatible(from.getTypes(), to.getTypes()))
    return emitError(loc) << what << " must be (" << to.getTypes()
                          << "), but are (" << from.getTypes() << ")";
  for (auto [given, wanted] : llvm::zip_equal(from, to)) {
    Binding binding = source.lookup(given);
    if (Value *value = std::get_if<Value>(&binding))
      *value = withType(builder, loc, *value, wanted.getType());
    target.bindings[wanted] = binding;
  }
  return success();
}

LogicalResult Instantiator::makeInstance(InstanceOp op, Frame &frame) {
  Location loc = frame.locate(op);
  for (Instance *outer = frame.self; outer; outer = outer->parent)
    if (outer->maker == op)
      return emitError(loc) << "module " << op.getDefinitionAttr()
                            << " contains itself; recursion is not supported";
  FailureOr<std::string> path = getPath(frame, op.getName(), loc);
  if (failed(path))
    return failure();

  auto definition =
      symbols.lookupSymbolIn<ModuleDefOp>(module, op.getDefinitionAttr());
  Instance &instance = instances.emplace_back(
      Instance{std::move(*path), op, definition, frame.self, Frame()});
  instance.body.self = &instance;
  instance.body.caller = loc;
  frame.bindings[op] = &instance;
  if (failed(claimPath(instance, loc)) ||
      failed(pass(op.getConfig(), frame, definition.getArguments(),
                  instance.body, loc,
                  "the parameters of @" + definition.getSymName())))
    return failure();
  return run(definition.front(), instance.body);
}

/// A path names one instance. That may be made again by a method that is called
/// again, or by another entry.
LogicalResult Instantiator::claimPath(const Instance &instance, Location loc) {
  InstanceOp maker = instance.maker;
  Claim claim{maker, loc, currentEntry};
  auto [entry, isNew] = claims.try_emplace(instance.path, claim);
  Claim earlier = std::exchange(entry->second, claim);
  bool isSame = earlier.entry == currentEntry
                    ? earlier.maker == maker
                    : earlier.maker.getDefinition() == maker.getDefinition();
  if (isSame)
    return success();
  InFlightDiagnostic error = emitError(loc);
  error << "an instance '" << instance.path
        << "' already exists; give this one another name";
  attachNoteWithCallers(error, earlier.loc, "it was made here");
  return error;
}

LogicalResult Instantiator::callMethod(CallOp op, Frame &frame) {
  Instance *instance =
      op.getInstance() ? std::get<Instance *>(frame.lookup(op.getInstance()))
                       : frame.self;
  if (!instance)
    return emitError(frame.locate(op),
                     "a call outside a module needs an instance");
  ModuleDefOp definition = instance->definition;
  auto method =
      symbols.lookupSymbolIn<MethodOp>(definition, op.getMethodAttr());
  if (!method) {
    auto names = llvm::map_to_vector(definition.getOps<MethodOp>(),
                                     [](MethodOp op) { return op.getName(); });
    return emitError(frame.locate(op))
           << "module @" << definition.getSymName() << " has no method '"
           << op.getMethod() << "'; it has " << quoteNames(names);
  }
  // A method sees the values above it, which may not all exist yet.
  for (Operation &above :
       llvm::make_range(definition.front().begin(), method->getIterator()))
    if (above.getNumResults() > 0 &&
        !instance->body.bindings.contains(above.getResult(0)))
      return emitError(frame.locate(op))
             << "method '" << op.getMethod()
             << "' is called before the module's body reaches it";

  Frame inner;
  inner.captured = &instance->body;
  inner.self = instance;
  return call(op, op.getInputs(), method, frame, std::move(inner));
}

LogicalResult Instantiator::call(Operation *op, ValueRange arguments,
                                 FunctionOpInterface callee, Frame &frame,
                                 Frame inner) {
  Location loc = frame.locate(op);
  std::pair<Operation *, Instance *> key(callee, inner.self);
  if (!activeCalls.insert(key).second)
    return emitError(loc) << "@" << callee.getName()
                          << " calls itself; recursion is not supported";
  llvm::scope_exit leave([&] { activeCalls.erase(key); });

  inner.caller = loc;
  if (failed(pass(arguments, frame, callee.getArguments(), inner, loc,
                  "the arguments of @" + callee.getName())) ||
      failed(run(callee.front(), inner)))
    return failure();
  return pass(callee.front().getTerminator()->getOperands(), inner,
              op->getResults(), frame, loc,
              "the results of @" + callee.getName());
}

namespace {

struct InstantiateModules
    : latebind::late::impl::InstantiateModulesPassBase<InstantiateModules> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    Instantiator instantiator(module, nameLayers);
    std::vector<OwningOpRef<func::FuncOp>> entries;
    for (func::FuncOp entry : getEntries(module)) {
      FailureOr<OwningOpRef<func::FuncOp>> copy =
          instantiator.instantiate(entry);
      if (failed(copy))
        return signalPassFailure();
      entries.push_back(std::move(*copy));
    }

    for (Operation &op : llvm::make_early_inc_range(module.getOps()))
      if (isa<func::FuncOp, ModuleDefOp>(op))
        op.erase();
    for (OwningOpRef<func::FuncOp> &entry : entries)
      module.push_back(entry.release());
  }
};

} // namespace
