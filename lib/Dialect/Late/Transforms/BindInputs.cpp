//===- BindInputs.cpp - Applies --input -----------------------------------===//

#include "latebind/Dialect/Late/IR/InputDims.h"
#include "latebind/Dialect/Late/IR/LateOps.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"
#include "latebind/Support/ModelInterface.h"
#include "latebind/Support/Spelling.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

namespace latebind::late {
#define GEN_PASS_DEF_BINDINPUTSPASS
#include "latebind/Dialect/Late/Transforms/Passes.h.inc"
} // namespace latebind::late

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

using InputDims = SmallVector<InputDim>;

std::vector<std::string> late::rejoinInputs(ArrayRef<std::string> pieces) {
  std::vector<std::string> specifications;
  bool takesDims = false;
  for (StringRef piece : pieces) {
    if (takesDims && !piece.contains('=')) {
      specifications.back() += "," + piece.str();
      continue;
    }
    specifications.emplace_back(piece);
    // A piece that has a comma was in braces, and so is whole.
    takesDims = !piece.split('=').second.empty() && !piece.contains(',');
  }
  return specifications;
}

/// Until it is inlined, a call must have exactly the types of its function.
static void adaptCall(func::CallOp call, const SymbolTable &symbols) {
  auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
  OpBuilder builder(call);
  for (auto [operand, type] :
       llvm::zip_equal(call->getOpOperands(), callee.getArgumentTypes()))
    operand.set(withType(builder, call.getLoc(), operand.get(), type));
  builder.setInsertionPointAfter(call);
  for (auto [result, type] :
       llvm::zip_equal(call.getResults(), callee.getResultTypes())) {
    if (result.getType() == type)
      continue;
    auto stated =
        SetShapeOp::create(builder, call.getLoc(), result.getType(), result);
    result.replaceAllUsesExcept(stated, stated);
    result.setType(type);
  }
}

namespace {

/// Applies specifications to the inputs of one entry.
class EntryBinder {
public:
  explicit EntryBinder(func::FuncOp entry) : entry(entry) {}

  LogicalResult bind(unsigned index, StringRef dimsText,
                     StringRef specification) {
    Location loc = entry.getArgument(index).getLoc();
    llvm::Expected<InputDims> given =
        parseInputDims(dimsText, specification, loc);
    if (!given)
      return emitError(loc, toString(given.takeError()));
    if (!getInputDims(entry, index))
      setInputRank(entry, index, given->size());
    InputDims stated = *getInputDims(entry, index);
    auto conflict = [&] {
      return emitError(loc) << "--input " << specification
                            << " does not fit the model, where this input is "
                            << entry.getArgument(index).getType();
    };
    if (stated.size() != given->size())
      return conflict();

    for (auto [axis, dim, wanted] : llvm::enumerate(stated, *given)) {
      if (ShapedType::isDynamic(wanted.size) && wanted.name.empty())
        continue;
      if (ShapedType::isStatic(dim.size) && dim.size != wanted.size)
        return conflict();
      if (dim.name.empty()) {
        direct.push_back({index, axis, wanted});
        continue;
      }
      const InputDim &bound =
          byName.try_emplace(dim.name, wanted).first->second;
      if (bound.size != wanted.size || bound.name != wanted.name)
        return emitError(loc)
               << "--input gives two values to the dim '" << dim.name << "'";
    }
    return success();
  }

  /// Renames all at once, so that two names may swap.
  void apply() {
    for (unsigned index = 0; index < entry.getNumArguments(); ++index) {
      std::optional<InputDims> dims = getInputDims(entry, index);
      if (!dims)
        continue;
      for (InputDim &dim : *dims)
        if (auto bound = byName.find(dim.name); bound != byName.end())
          dim = bound->second;
      for (const auto &[input, axis, dim] : direct)
        if (input == index)
          (*dims)[axis] = dim;
      setInputDims(entry, index, *dims);
    }
  }

private:
  func::FuncOp entry;
  /// What becomes of the dims that the model names, and of the others.
  llvm::StringMap<InputDim> byName;
  SmallVector<std::tuple<unsigned, size_t, InputDim>> direct;
};

struct BindInputs : latebind::late::impl::BindInputsPassBase<BindInputs> {
  using Base::Base;

  LogicalResult initializeOptions(
      StringRef options,
      function_ref<LogicalResult(const Twine &)> errorHandler) override {
    // The name of the only option may be left out.
    options.consume_front("inputs=");
    if (!options.empty() && failed(Base::initializeOptions(
                                "inputs=" + options.str(), errorHandler)))
      return failure();
    inputs = rejoinInputs(inputs);
    return success();
  }

  void runOnOperation() override {
    if (failed(bindAll()))
      signalPassFailure();
  }

  LogicalResult bindAll() {
    SmallVector<func::FuncOp> entries = getEntries(getOperation());
    std::set<std::string> known;
    for (func::FuncOp entry : entries)
      for (unsigned index = 0; index < entry.getNumArguments(); ++index)
        known.insert(getInputName(entry, index));

    llvm::StringMap<StringRef> specifications;
    Location nowhere = UnknownLoc::get(&getContext());
    for (const std::string &specification : inputs) {
      if (known.count(specification))
        continue;
      StringRef name = StringRef(specification).rsplit('=').first;
      if (!known.count(name.str()))
        return emitError(nowhere)
               << "the model has no input '" << name << "'; it has "
               << quoteNames(
                      SmallVector<StringRef>(known.begin(), known.end()));
      if (!specifications.try_emplace(name, specification).second)
        return emitError(nowhere) << "--input " << name << " is given twice";
    }

    for (func::FuncOp entry : entries) {
      EntryBinder binder(entry);
      for (unsigned index = 0; index < entry.getNumArguments(); ++index) {
        StringRef text = specifications.lookup(getInputName(entry, index));
        if (!text.empty() &&
            failed(binder.bind(index, text.rsplit('=').second, text)))
          return failure();
      }
      binder.apply();
    }
    SymbolTable symbols(getOperation());
    getOperation().walk([&](func::CallOp call) { adaptCall(call, symbols); });
    return success();
  }
};

} // namespace
