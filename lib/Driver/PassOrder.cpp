//===- PassOrder.cpp - Stops a pass that is out of turn -------------------===//
//
// The order is that of the pipelines. Most passes only improve the IR, and may
// be left out or repeated. The others are steps, which change its form. The IR
// itself shows which steps it has been through, so text of any origin is judged
// alike.
//
//===----------------------------------------------------------------------===//

#include "latebind/Driver/PassOrder.h"

#include "latebind/Dialect/Kernel/KernelOps.h"
#include "latebind/Dialect/Late/IR/Entry.h"
#include "latebind/Dialect/Late/IR/LateOps.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"
#include "latebind/Dialect/Native/NativeOps.h"
#include "latebind/Driver/CodegenPipeline.h"
#include "latebind/Driver/LatePipeline.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace latebind;

//===----------------------------------------------------------------------===//
// What an op shows
//===----------------------------------------------------------------------===//

template <typename... Ops>
static bool is(Operation *op) {
  return isa<Ops...>(op);
}

template <typename... Dialects>
static bool isOf(Operation *op) {
  return isa_and_present<Dialects...>(op->getDialect());
}

/// Whether `op` defines a value of one of `Types`, or is a function that does.
template <typename... Types>
static bool defines(Operation *op) {
  auto function = dyn_cast<func::FuncOp>(op);
  return llvm::any_of(function ? function.getArgumentTypes()
                               : TypeRange(op->getResults()),
                      llvm::IsaPred<Types...>);
}

static func::FuncOp asEntry(Operation *op) {
  auto function = dyn_cast<func::FuncOp>(op);
  return function && function.isPublic() ? function : nullptr;
}

static bool isLowered(Operation *op) {
  if (func::FuncOp entry = asEntry(op))
    return defines<BaseMemRefType>(op) ||
           entry.getName().starts_with(late::getEntrySymbol(""));
  if (isOf<arith::ArithDialect, native::NativeDialect>(op))
    return defines<ShapedType>(op);
  return !isOf<BuiltinDialect, func::FuncDialect, late::LateDialect>(op);
}

static bool isNotInlined(Operation *op) {
  // Code generation makes calls of its own.
  if (isa<func::CallOp>(op))
    return !op->getParentOp()
                ->walk([](Operation *other) {
                  return WalkResult(failure(isLowered(other)));
                })
                .wasInterrupted();
  return isa<late::ModuleDefOp, late::InstanceOp, late::CallOp>(op);
}

/// Returns the variable that `op` refers to, if it is a `late.use`.
static late::GlobalOp getUsedGlobal(Operation *op) {
  auto use = dyn_cast<late::UseOp>(op);
  return use ? SymbolTable::lookupNearestSymbolFrom<late::GlobalOp>(
                   op, use.getGlobalAttr())
             : nullptr;
}

static bool hasOpenShape(Operation *op) {
  late::GlobalOp global = getUsedGlobal(op);
  return global ? !global.getType().hasStaticShape()
                : defines<UnrankedTensorType>(op);
}

static bool isNotMaterialized(Operation *op) {
  late::GlobalOp global = getUsedGlobal(op);
  return global && !global.getIsMutable() && !op->use_empty();
}

static bool hasInferredOutputs(func::FuncOp entry) {
  return entry.getNumResults() > 0 && entry.getResultAttr(0, late::kDimsAttr);
}

/// IR that a test states with all its shapes needs no checks.
static bool isUnchecked(Operation *op) {
  func::FuncOp entry = asEntry(op);
  return entry && hasInferredOutputs(entry) &&
         entry.getOps<native::OutputShapesOp>().empty();
}

static bool needsDecomposition(Operation *op) {
  auto whole = dyn_cast<late::OwnKernelOpInterface>(op);
  return op->hasTrait<late::Composite>() && !(whole && whole.hasKernel());
}

static bool isLate(Operation *op) {
  func::FuncOp entry = asEntry(op);
  if (!entry)
    return isOf<late::LateDialect>(op);
  return llvm::any_of(llvm::seq(entry.getNumArguments()),
                      [&](unsigned index) {
                        return entry.getArgAttr(index, late::kDimsAttr);
                      }) ||
         hasInferredOutputs(entry);
}

static bool isUntiled(Operation *op) {
  auto matmul = dyn_cast<kernel::MatmulOp>(op);
  return matmul && !matmul.getTiling();
}

static bool takesCall(Operation *op) {
  return asEntry(op) && defines<LLVM::LLVMPointerType>(op);
}

static bool returnsBuffers(Operation *op) {
  func::FuncOp entry = asEntry(op);
  return entry &&
         llvm::any_of(entry.getResultTypes(), llvm::IsaPred<BaseMemRefType>);
}

static bool isKernel(Operation *op) {
  return isa<kernel::RowsOp>(op) || (isOf<kernel::KernelDialect>(op) &&
                                     isa<DestinationStyleOpInterface>(op));
}

static bool isRoutine(Operation *op) {
  return isOf<native::NativeDialect>(op) &&
         isa<DestinationStyleOpInterface>(op);
}

static bool isSerial(Operation *op) {
  return op->hasAttr(kernel::KernelDialect::kSerialAttrName);
}

/// A loop over bands is parallel too, but only calls its kernels.
static bool isParallelKernel(Operation *op) {
  return isa<kernel::ParallelOp>(op) && !op->walk([](func::CallOp) {
                                             return WalkResult::interrupt();
                                           }).wasInterrupted();
}

static bool isView(Operation *op) {
  return isa<memref::SubViewOp, memref::ExpandShapeOp, memref::CollapseShapeOp>(
      op);
}

static bool callsRuntime(Operation *op) {
  return isOf<native::NativeDialect, kernel::KernelDialect>(op);
}

static bool isLLVMCode(Operation *op) {
  auto function = dyn_cast<LLVM::LLVMFuncOp>(op);
  return function && !function.isExternal();
}

//===----------------------------------------------------------------------===//
// The steps
//===----------------------------------------------------------------------===//

namespace {
struct Step {
  using Sign = bool (*)(Operation *);

  StringRef pass;
  /// Holds for an op that the step would not have left. Without it, the step
  /// may be left out.
  Sign isPending;
  /// Holds for an op that the step makes and no earlier pass can take. Without
  /// it, the step may be repeated.
  Sign isDone = nullptr;
  /// The first pass that needs the step, if that is not the very next.
  StringRef neededBy = "";
};
} // namespace

static const Step kSteps[] = {
    {"late-instantiate-modules", isNotInlined},
    {"late-resolve-scopes", is<late::VariableOp, late::GetVariableOp,
                               late::ScopeOp, late::ReuseVariablesOp>},
    {"late-infer-shapes", hasOpenShape},
    {"late-differentiate", is<late::GradientOp, late::CustomGradientOp>},
    {"late-materialize-variables", isNotMaterialized, nullptr,
     "late-lift-state"},
    {"late-insert-shape-checks", isUnchecked, is<native::OutputShapesOp>},
    {"late-lift-state", is<late::GlobalOp>},
    {"late-widen-halves", late::computesOnHalves, nullptr,
     "convert-late-to-linalg"},
    {"late-decompose", needsDecomposition, nullptr, "convert-late-to-linalg"},
    {"convert-late-to-linalg", isLate, isLowered},
    {"codegen-choose-tiles", isUntiled},
    {"codegen-bufferize", defines<TensorType>, defines<BaseMemRefType>},
    {"codegen-edit-state", nullptr, is<kernel::BackUpOp>},
    {"codegen-place-results", returnsBuffers,
     is<kernel::OutputOp, kernel::NextStateOp>, "codegen-plan-arena"},
    {"codegen-group-bands", nullptr, is<kernel::BandsOp>},
    {"codegen-group-rows", nullptr, is<kernel::RowsOp>},
    {"codegen-plan-arena", is<memref::AllocOp>, is<kernel::ReserveOp>,
     "convert-linalg-to-loops"},
    {"codegen-insert-probes", nullptr, is<kernel::ProbeOp>},
    {"codegen-expand-bands", is<kernel::BandsOp>, isSerial},
    {"codegen-vectorize", isKernel, isParallelKernel, "codegen-outline-tasks"},
    {"codegen-emit-routines", isRoutine},
    {"codegen-outline-tasks", is<kernel::ParallelOp>},
    {"convert-linalg-to-loops", isOf<linalg::LinalgDialect>},
    {"expand-strided-metadata", isView},
    {"lower-affine", isOf<affine::AffineDialect>},
    {"convert-scf-to-cf", isOf<scf::SCFDialect>, isOf<cf::ControlFlowDialect>},
    {"codegen-lower-entries", callsRuntime, takesCall},
    {"codegen-lower-to-llvm", is<func::FuncOp>, isLLVMCode},
};

//===----------------------------------------------------------------------===//
// The check
//===----------------------------------------------------------------------===//

/// Returns an op in `root` for which `sign` holds, or null.
static Operation *find(Operation *root, Step::Sign sign) {
  Operation *found = nullptr;
  if (sign)
    root->walk<WalkOrder::PreOrder>([&](Operation *op) {
      found = sign(op) ? op : nullptr;
      return found ? WalkResult::interrupt() : WalkResult::advance();
    });
  return found;
}

namespace {

class PassOrderCheck : public PassInstrumentation {
public:
  PassOrderCheck() {
    OpPassManager all(ModuleOp::getOperationName());
    ModelOptions model;
    model.weights = model.trained = "any";
    model.training.emplace();
    buildResolvePipeline(all, model);
    buildPrimitivesPipeline(all, /*rewrite=*/true);
    all.addPass(late::createLowerPrecisionPass());
    buildLinalgPipeline(all, /*rewrite=*/true, llvm::Triple());
    CodegenOptions codegen;
    codegen.profile = true;
    buildCodegenPipeline(all, codegen);

    // Only its text shows what a pipeline has nested.
    std::string text;
    llvm::raw_string_ostream os(text);
    all.printAsTextualPipeline(os);
    SmallVector<StringRef> words;
    llvm::SplitString(text, words, "(){}, ");
    for (auto [position, word] : llvm::enumerate(words))
      positions.try_emplace(word, position);
    // It changes only the signatures, which a model has from the start.
    positions["late-bind-inputs"] = 0;
    for (StringRef takesAnything :
         {"canonicalize", "cse", "late-verify-source"})
      positions.erase(takesAnything);
  }

  void runBeforePass(Pass *pass, Operation *op) override {
    StringRef name = pass->getArgument();
    if (positions.contains(name) &&
        (failed(verifyNotLate(name, op)) || failed(verifyNotEarly(name, op))))
      signalPassFailure(pass);
  }

private:
  bool isBefore(StringRef first, StringRef second) const {
    return positions.at(first) < positions.at(second);
  }

  LogicalResult verifyNotLate(StringRef pass, Operation *root) const {
    for (const Step &step : kSteps) {
      Operation *sign =
          isBefore(step.pass, pass) ? nullptr : find(root, step.isDone);
      if (!sign)
        continue;
      InFlightDiagnostic error = emitError(sign->getLoc()) << "--" << pass;
      if (step.pass != pass)
        error << " must run before --" << step.pass << ", which";
      return error << " has already run, as this '" << sign->getName()
                   << "' shows";
    }
    return success();
  }

  LogicalResult verifyNotEarly(StringRef pass, Operation *root) const {
    SmallVector<StringRef> needed;
    Operation *sign = nullptr;
    for (const Step &step : kSteps) {
      bool isDue = step.neededBy.empty() ? isBefore(step.pass, pass)
                                         : !isBefore(pass, step.neededBy);
      if (!isDue || !step.isPending)
        continue;
      // Each step makes work for those after it.
      if (!sign)
        sign = find(root, step.isPending);
      if (sign && (needed.empty() || !find(root, step.isDone)))
        needed.push_back(step.pass);
    }
    if (!sign)
      return success();
    return emitError(sign->getLoc())
           << "--" << pass << " cannot take this '" << sign->getName()
           << "'; first run --" << llvm::join(needed, " --");
  }

  llvm::StringMap<size_t> positions;
};

} // namespace

std::unique_ptr<PassInstrumentation> latebind::createPassOrderCheck() {
  return std::make_unique<PassOrderCheck>();
}
