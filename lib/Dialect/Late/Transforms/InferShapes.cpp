//===- InferShapes.cpp - Writes inferred shapes into the IR ---------------===//
//
// One run of the analysis carries facts forward. They flow backward by way of
// the inputs and the variables: what a run learns of those is written into
// their types, and the analysis runs again.
//
//===----------------------------------------------------------------------===//

#include "latebind/Dialect/Late/Analysis/ShapeAnalysis.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"
#include "latebind/Support/ModelInterface.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringExtras.h"

namespace latebind::late {
#define GEN_PASS_DEF_INFERSHAPESPASS
#include "latebind/Dialect/Late/Transforms/Passes.h.inc"
} // namespace latebind::late

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

//===----------------------------------------------------------------------===//
// Flowing backward
//===----------------------------------------------------------------------===//

/// Returns whether the input has changed.
static bool refineInput(func::FuncOp entry, BlockArgument input,
                        ShapeAnalysis &analysis) {
  const ShapeSolver &solver = analysis.getSolver();
  unsigned index = input.getArgNumber();
  std::optional<SmallVector<InputDim>> dims = getInputDims(entry, index);
  if (!dims) {
    std::optional<int64_t> rank = solver.getLearnedRank(input);
    if (!rank || *rank > kMaxRank)
      return false;
    setInputRank(entry, index, *rank);
    return true;
  }

  bool changed = false;
  for (auto [dim, own] :
       llvm::zip_equal(*dims, *analysis.getFacts(input).dims)) {
    if (own.getConstant())
      continue;
    Dim learned = solver.resolve(own);
    if (std::optional<int64_t> size = learned.getConstant(); size >= 0) {
      dim = {*size, "", learned.getOrigin()};
      changed = true;
    } else if (learned != own && learned.getSymbol()) {
      dim.name = solver.toString(learned);
      dim.origin = learned.getOrigin();
      changed = true;
    } else {
      dim.name = solver.toString(own);
    }
  }
  setInputDims(entry, index, *dims);
  return changed;
}

/// Returns whether the variable has changed.
static bool refineVariable(GlobalOp global, const Dims &dims,
                           const ShapeSolver &solver) {
  SmallVector<int64_t> shape(global.getType().getShape());
  for (auto [size, dim] : llvm::zip_equal(shape, dims))
    if (std::optional<int64_t> known = solver.resolve(dim).getConstant();
        known >= 0)
      size = *known;
  if (global.getType().getShape() == ArrayRef(shape))
    return false;
  global.setType(global.getType().clone(shape));
  return true;
}

static LogicalResult refineUntilStable(ArrayRef<func::FuncOp> entries,
                                       const SymbolTable &symbols) {
  for (bool changed = true; changed;) {
    changed = false;
    for (func::FuncOp entry : entries) {
      ShapeAnalysis analysis(entry, symbols);
      if (failed(analysis.run()))
        return failure();
      for (BlockArgument input : entry.getArguments())
        changed |= refineInput(entry, input, analysis);
      for (const auto &[global, dims] : analysis.getVariables())
        changed |= refineVariable(global, dims, analysis.getSolver());
    }
  }
  return success();
}

/// A model that shapes variables by the last dims of its input works at any
/// rank. If nothing states one, the input is a batch of those dims. Returns
/// whether any input has changed.
static bool assumeBatchedInputs(func::FuncOp entry) {
  if (!entry.walk([](UseOp) { return WalkResult::interrupt(); })
           .wasInterrupted())
    return false;
  int64_t featureDims = 1;
  entry.walk([&](DimOp op) {
    if (op.getAxis() > -kMaxRank)
      featureDims = std::max(featureDims, -op.getAxis());
  });

  bool isBatchTaken = false;
  SmallVector<BlockArgument> unranked;
  for (BlockArgument input : entry.getArguments()) {
    auto dims = getInputDims(entry, input.getArgNumber());
    if (!dims)
      unranked.push_back(input);
    else
      isBatchTaken |= llvm::any_of(
          *dims, [](const InputDim &dim) { return dim.name == "batch"; });
  }
  for (BlockArgument input : unranked) {
    setInputRank(entry, input.getArgNumber(), 1 + featureDims);
    SmallVector<InputDim> dims = *getInputDims(entry, input.getArgNumber());
    if (!std::exchange(isBatchTaken, true))
      dims.front().name = "batch";
    setInputDims(entry, input.getArgNumber(), dims);
  }
  return !unranked.empty();
}

//===----------------------------------------------------------------------===//
// What stays unknown
//===----------------------------------------------------------------------===//

static LogicalResult verifyRanked(func::FuncOp entry, BlockArgument input) {
  if (isa<RankedTensorType>(input.getType()))
    return success();
  std::string name = getInputName(entry, input.getArgNumber());
  return emitError(input.getLoc())
         << "the rank of input '" << name
         << "' is not known; state its dims, as in --input " << name
         << "=batch,784";
}

static LogicalResult verifyStatic(func::FuncOp entry, GlobalOp global,
                                  const Dims &shape,
                                  const ShapeSolver &solver) {
  const Dim *open = llvm::find_if(shape, [&](const Dim &dim) {
    return !solver.resolve(dim).getConstant();
  });
  if (open == shape.end())
    return success();

  InFlightDiagnostic error = emitError(global.getLoc());
  error << "the shape " << solver.toString(shape) << " of variable '"
        << global.getVariableName() << "' ";
  SmallVector<SymbolId> inputs = solver.getInputsOf(*open);
  if (solver.dependsOnData(*open) || inputs.empty())
    return error << "cannot be computed at compile time";

  const DimSymbol &symbol = solver.getSymbol(inputs.front());
  unsigned index = cast<BlockArgument>(symbol.value).getArgNumber();
  SmallVector<std::string> spelled =
      llvm::map_to_vector(*getInputDims(entry, index), [](const InputDim &dim) {
        return dim.name.empty() ? std::to_string(dim.size) : dim.name;
      });
  spelled[symbol.index] = "SIZE";
  std::string name = getInputName(entry, index);
  error << "depends on dim " << symbol.index << " of input '" << name
        << "', which is not known; give it with --input " << name << "="
        << llvm::join(spelled, ",") << ", or give the variable with --weights";
  error.attachNote(symbol.value.getLoc())
      << "'" << name << "' is declared here";
  return error;
}

//===----------------------------------------------------------------------===//
// Writing the result
//===----------------------------------------------------------------------===//

static void describeOutputs(func::FuncOp entry, ShapeAnalysis &analysis) {
  Builder builder(entry);
  for (OpOperand &output : entry.front().getTerminator()->getOpOperands()) {
    SmallVector<Attribute> items;
    for (const Dim &dim : *analysis.getFacts(output.get()).dims) {
      if (std::optional<int64_t> size = dim.getConstant())
        items.push_back(builder.getI64IntegerAttr(*size));
      else
        items.push_back(
            builder.getStringAttr(analysis.getSolver().toString(dim)));
    }
    entry.setResultAttr(output.getOperandNumber(), kDimsAttr,
                        builder.getArrayAttr(items));
  }
}

static LogicalResult writeTypes(func::FuncOp entry,
                                const SymbolTable &symbols) {
  for (BlockArgument input : entry.getArguments())
    if (failed(verifyRanked(entry, input)))
      return failure();
  ShapeAnalysis analysis(entry, symbols);
  if (failed(analysis.run()) || failed(analysis.verifyComputable()))
    return failure();
  for (const auto &[global, shape] : analysis.getVariables())
    if (failed(verifyStatic(entry, global, shape, analysis.getSolver())))
      return failure();

  describeOutputs(entry, analysis);
  auto refine = [&](ValueRange values) {
    for (Value value : values)
      if (auto type = dyn_cast<TensorType>(value.getType()))
        value.setType(
            type.clone(getStaticShape(*analysis.getFacts(value).dims)));
  };
  entry.walk([&](Block *block) { refine(block->getArguments()); });
  entry.walk([&](Operation *op) { refine(op->getResults()); });
  entry.walk([](SetShapeOp op) {
    // A copy has a gradient of its own.
    if (op.getType() != op.getInput().getType() ||
        llvm::any_of(op->getUsers(), llvm::IsaPred<GradientOp>))
      return;
    op.replaceAllUsesWith(op.getInput());
    op.erase();
  });
  updateEntryType(entry);
  return success();
}

LogicalResult late::inferShapes(ModuleOp module) {
  SymbolTable symbols(module);
  SmallVector<func::FuncOp> entries = getEntries(module);
  if (failed(refineUntilStable(entries, symbols)))
    return failure();
  if (llvm::count_if(entries, assumeBatchedInputs) > 0 &&
      failed(refineUntilStable(entries, symbols)))
    return emitError(module.getLoc(),
                     "an input of no stated rank was taken to be a batch; "
                     "if it is not, state its dims with --input");
  for (func::FuncOp entry : entries)
    if (failed(writeTypes(entry, symbols)))
      return failure();
  return success();
}

namespace {
struct InferShapes : latebind::late::impl::InferShapesPassBase<InferShapes> {
  void runOnOperation() override {
    if (failed(inferShapes(getOperation())))
      signalPassFailure();
  }
};
} // namespace
