//===- OutlineKernels.cpp - A function for each distinct loop nest --------===//

#include "OutlineKernels.h"

#include "../Profile/Layers.h"
#include "latebind/Codegen/Passes.h"
#include "latebind/Dialect/Kernel/KernelOps.h"
#include "latebind/Dialect/Native/NativeOps.h"
#include "latebind/Support/Locations.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/StringExtras.h"

namespace latebind {
#define GEN_PASS_DEF_OUTLINEKERNELSPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;

/// Returns a detached function that does what `op` does, given `arguments`.
static func::FuncOp createKernel(Operation *op,
                                 SmallVectorImpl<Value> &arguments) {
  SetVector<Value> used(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), used);

  OpBuilder builder(op->getContext());
  auto kernel = func::FuncOp::create(op->getLoc(), "kernel",
                                     builder.getFunctionType({}, {}));
  kernel.setPrivate();
  Block *body = kernel.addEntryBlock();
  builder.setInsertionPointToEnd(body);
  IRMapping mapping;
  for (Value value : used) {
    if (matchPattern(value, m_Constant())) {
      builder.clone(*value.getDefiningOp(), mapping);
      continue;
    }
    arguments.push_back(value);
    mapping.map(value, body->addArgument(value.getType(), value.getLoc()));
  }
  builder.clone(*op, mapping);
  func::ReturnOp::create(builder, op->getLoc());
  kernel.setType(builder.getFunctionType(body->getArgumentTypes(), {}));
  return kernel;
}

/// Returns a name such as "matmul.3.net/dense", which tools that read symbols
/// will show. It ends in the name of the layer, if that has one.
static std::string getKernelName(Operation *op, size_t number) {
  constexpr size_t kMaxLayerLength = 64;
  std::string name = (op->getName().stripDialect() + "." + Twine(number)).str();
  SmallVector<Location> layers = findLayers(op);
  std::string layer = layers.empty() ? "" : getLayerName(layers.front());
  if (!layer.empty())
    name += '.';
  for (char character : StringRef(layer).take_back(kMaxLayerLength))
    name += llvm::isAlnum(character) || character == '/' ? character : '_';
  return name;
}

namespace {

/// Compares functions by their bodies.
struct KernelInfo : DenseMapInfo<Operation *> {
  static unsigned getHashValue(Operation *kernel) {
    llvm::hash_code hash =
        hash_value(cast<func::FuncOp>(kernel).getFunctionType());
    kernel->getRegion(0).walk([&](Operation *op) {
      hash = llvm::hash_combine(hash,
                                OperationEquivalence::computeHash(
                                    op, OperationEquivalence::ignoreHashValue,
                                    OperationEquivalence::ignoreHashValue,
                                    OperationEquivalence::IgnoreLocations));
    });
    return hash;
  }

  static bool isEqual(Operation *a, Operation *b) {
    for (Operation *key : {getEmptyKey(), getTombstoneKey()})
      if (a == key || b == key)
        return a == b;
    return OperationEquivalence::isRegionEquivalentTo(
        &a->getRegion(0), &b->getRegion(0),
        OperationEquivalence::IgnoreLocations);
  }
};

struct OutlineKernelsPass
    : latebind::impl::OutlineKernelsPassBase<OutlineKernelsPass> {
  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation().walk([&](Operation *op) {
      // Only an entry can fail.
      if (isa<DestinationStyleOpInterface, kernel::BandsOp, kernel::RowsOp>(
              op) &&
          !isa<kernel::BandsOp, kernel::RowsOp>(op->getParentOp()) &&
          !op->walk([](native::CheckOp) {
               return WalkResult::interrupt();
             }).wasInterrupted())
        ops.push_back(op);
    });

    outlineKernels(getOperation(), ops);
  }
};

} // namespace

SmallVector<Operation *> latebind::outlineKernels(ModuleOp module,
                                                  ArrayRef<Operation *> ops) {
  SymbolTable symbols(module);
  DenseSet<Operation *, KernelInfo> kernels;
  SmallVector<Operation *> made;
  size_t earlier =
      llvm::count_if(module.getOps<func::FuncOp>(), [](func::FuncOp function) {
        return function.isPrivate();
      });
  for (Operation *op : ops) {
    SmallVector<Value> arguments;
    func::FuncOp kernel = createKernel(op, arguments);
    auto [known, isNew] = kernels.insert(kernel);
    if (isNew) {
      kernel.setName(getKernelName(op, earlier + kernels.size()));
      symbols.insert(kernel);
      made.push_back(kernel);
    } else {
      kernel.erase();
    }
    OpBuilder builder(op);
    func::CallOp::create(builder, op->getLoc(), cast<func::FuncOp>(*known),
                         arguments);
    op->erase();
  }
  return made;
}
