//===- LateToLinalg.cpp - Drives the lowerings ----------------------------===//

#include "Lowering.h"
#include "Scalars.h"

#include "latebind/Conversion/LateToLinalg/Passes.h"
#include "latebind/Dialect/Kernel/KernelOps.h"
#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/DialectConversion.h"

namespace latebind::late {
#define GEN_PASS_DEF_CONVERTLATETOLINALGPASS
#include "latebind/Conversion/LateToLinalg/Passes.h.inc"
} // namespace latebind::late

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

DType late::getDTypeOf(Value tensor) {
  return *getDType(getElementTypeOrSelf(tensor));
}

/// Canonicalization hoists constants to the start, but one may lower to a fill,
/// and nothing may touch memory before the output shapes are published.
static void sinkConstantsPastPrologue(func::FuncOp entry) {
  SmallVector<Operation *> constants;
  for (Operation &op : entry.front()) {
    if (isa<ConstantOp>(op))
      constants.push_back(&op);
    if (!isa<native::OutputShapesOp>(op))
      continue;
    for (Operation *constant : llvm::reverse(constants))
      constant->moveAfter(&op);
    return;
  }
}

namespace {

struct StorageTypeConverter : TypeConverter {
  StorageTypeConverter() {
    addConversion([](Type type) { return type; });
    addConversion([](RankedTensorType type) -> Type {
      std::optional<DType> dtype = getDType(type.getElementType());
      return dtype ? type.clone(getStorageType(type.getContext(), *dtype))
                   : type;
    });
  }
};

/// Lowers the ops of one entry, which the driver presents in program order.
class TensorOpLowering
    : public OpInterfaceConversionPattern<ShapeRuleOpInterface> {
public:
  TensorOpLowering(const TypeConverter &converter, MLIRContext *context,
                   const Lowerings &lowerings, ShapeAnalysis &analysis)
      : OpInterfaceConversionPattern(converter, context), lowerings(lowerings),
        analysis(analysis),
        dims(analysis.getSolver(),
             [this](OpBuilder &builder, Location loc, const DimSymbol &symbol) {
               return readLeaf(builder, loc, symbol);
             }) {}

  LogicalResult
  matchAndRewrite(ShapeRuleOpInterface op, ArrayRef<Value> operands,
                  ConversionPatternRewriter &rewriter) const override {
    conversion = &rewriter;
    TensorBuilder tensors(op->getLoc(), rewriter, dims);
    const OpFacts &facts = analysis.getFacts(op);
    Type type = getTypeConverter()->convertType(op->getResult(0).getType());
    if (Value known = buildKnownElements(tensors, facts.result, type)) {
      rewriter.replaceOp(op, known);
      return success();
    }

    const Lowerings::Function *lower = lowerings.lookup(op);
    if (!lower)
      return rewriter.notifyMatchFailure(op, "has no lowering");
    LoweringContext context{tensors,
                            analysis.getSolver(),
                            /*operands=*/{},
                            *facts.result.dims,
                            getDTypeOf(op->getResult(0)),
                            facts};
    for (auto [operand, known] : llvm::zip_equal(operands, facts.operands))
      if (isa<TensorType>(operand.getType()))
        context.operands.push_back(
            tensors.wrap(operand, *known.dims, getDTypeOf(known.value)));
    rewriter.replaceOp(op, castTo(tensors, type, (*lower)(op, context).value));
    return success();
  }

private:
  static Value castTo(TensorBuilder &tensors, Type type, Value value) {
    return tensors.getBuilder().createOrFold<tensor::CastOp>(type, value);
  }

  /// Returns null unless inference knows every element, or that there is none.
  static Value buildKnownElements(TensorBuilder &tensors,
                                  const TensorFacts &facts, Type type) {
    if (llvm::is_contained(*facts.dims, 0))
      return castTo(tensors, type,
                    tensors.empty(*facts.dims, getDTypeOf(facts.value)).value);
    if (!facts.elements || llvm::any_of(*facts.elements, [](const Dim &dim) {
          return dim.isUnknown();
        }))
      return nullptr;
    if (type.isIndex())
      return tensors.getIndex(facts.elements->front());

    DType dtype = getDTypeOf(facts.value);
    ImplicitLocOpBuilder &b = tensors.getBuilder();
    SmallVector<Value> elements;
    for (const Dim &element : *facts.elements)
      elements.push_back(
          scalar::fromIndex(b, tensors.getIndex(element), dtype));
    Type exact = cast<TensorType>(type).clone(getStaticShape(*facts.dims));
    return castTo(tensors, type,
                  tensor::FromElementsOp::create(b, exact, elements));
  }

  Value readLeaf(OpBuilder &builder, Location loc,
                 const DimSymbol &symbol) const {
    Value source = conversion->getRemappedValue(symbol.value);
    if (source.getType().isIndex())
      return source;
    if (symbol.kind != DimSymbol::Kind::Element)
      return tensor::DimOp::create(builder, loc, source, symbol.index);

    TensorBuilder tensors(loc, builder, dims);
    Tensor tensor{source, *analysis.getFacts(symbol.value).dims,
                  getDTypeOf(symbol.value)};
    SmallVector<Value> position;
    if (tensor.getRank() > 0) {
      tensor = tensors.reshape(tensor, {product(tensor.dims)});
      position.push_back(tensors.getIndex(symbol.index));
    }
    return scalar::toIndex(
        tensors.getBuilder(),
        tensor::ExtractOp::create(builder, loc, tensor.value, position));
  }

  const Lowerings &lowerings;
  ShapeAnalysis &analysis;
  mutable DimBuilder dims;
  /// The rewriter of the rewrite under way.
  mutable ConversionPatternRewriter *conversion = nullptr;
};

struct ConvertLateToLinalg
    : latebind::late::impl::ConvertLateToLinalgPassBase<ConvertLateToLinalg> {
  void runOnOperation() override {
    Lowerings lowerings;
    addAttentionLowerings(lowerings);
    addElementwiseLowerings(lowerings);
    addMatmulLowerings(lowerings);
    addMovementLowerings(lowerings);
    addQuantizationLowerings(lowerings);
    addRandomLowerings(lowerings);
    addReductionLowerings(lowerings);
    addRoutineLowerings(lowerings);
    addScatterLowerings(lowerings);
    addWindowLowerings(lowerings);

    SymbolTable symbols(getOperation());
    for (func::FuncOp entry : getEntries(getOperation())) {
      if (failed(convert(entry, lowerings, symbols)))
        return signalPassFailure();
      entry.setName(getEntrySymbol(entry.getName()));
      for (StringRef name : {kNameAttr, kDimsAttr, kOriginsAttr}) {
        for (unsigned index = 0; index < entry.getNumArguments(); ++index)
          entry.removeArgAttr(index, name);
        for (unsigned index = 0; index < entry.getNumResults(); ++index)
          entry.removeResultAttr(index, StringAttr::get(&getContext(), name));
      }
    }
  }

  LogicalResult convert(func::FuncOp entry, const Lowerings &lowerings,
                        const SymbolTable &symbols) {
    sinkConstantsPastPrologue(entry);
    ShapeAnalysis analysis(entry, symbols);
    if (failed(analysis.run()) || failed(analysis.verifyComputable()))
      return failure();

    StorageTypeConverter converter;
    ConversionTarget target(getContext());
    target.addIllegalDialect<LateDialect>();
    target.addLegalDialect<scf::SCFDialect>();
    target.markUnknownOpDynamicallyLegal([&](Operation *op) {
      auto function = dyn_cast<func::FuncOp>(op);
      return function ? converter.isSignatureLegal(function.getFunctionType())
                      : converter.isLegal(op);
    });

    RewritePatternSet patterns(&getContext());
    patterns.add<TensorOpLowering>(converter, &getContext(), lowerings,
                                   analysis);
    populateFunctionOpInterfaceTypeConversionPattern<func::FuncOp>(patterns,
                                                                   converter);
    populateAssertPatterns(converter, patterns);
    populateControlFlowPatterns(converter, patterns);
    populateReturnOpTypeConversionPattern(patterns, converter);
    // The analysis refers to the original ops, which rollback keeps alive.
    ConversionConfig config;
    config.allowPatternRollback = true;
    config.foldingMode = DialectConversionFoldingMode::Never;
    return applyFullConversion(entry, target, std::move(patterns), config);
  }
};

} // namespace
