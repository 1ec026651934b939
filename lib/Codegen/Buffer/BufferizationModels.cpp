//===- BufferizationModels.cpp - How our ops on tensors become buffers ----===//

#include "../BandKernel.h"
#include "../Profile/CountedKernel.h"
#include "../Routines/Routines.h"
#include "../RowKernel.h"
#include "Buffers.h"
#include "latebind/Codegen/Passes.h"
#include "latebind/Dialect/Kernel/KernelOps.h"
#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/BufferViewFlowOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/DstBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Bufferization/Transforms/FuncBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Linalg/Transforms/SubsetInsertionOpInterfaceImpl.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/IR/TensorInferTypeOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/BufferizableOpInterfaceImpl.h"

using namespace mlir;
using namespace mlir::bufferization;
using namespace latebind;

namespace {

/// An op whose result is a view of its source's buffer. `Model` provides
/// `getViewType` and `createView`.
template <typename Model, typename ViewOp>
struct ViewModel : BufferizableOpInterface::ExternalModel<Model, ViewOp> {
  bool bufferizesToMemoryWrite(Operation *, OpOperand &,
                               const AnalysisState &) const {
    return false;
  }

  AliasingValueList getAliasingValues(Operation *op, OpOperand &,
                                      const AnalysisState &) const {
    return {{op->getResult(0), BufferRelation::Unknown}};
  }

  FailureOr<BufferLikeType> getBufferType(Operation *op, Value,
                                          const BufferizationOptions &options,
                                          const BufferizationState &state,
                                          SmallVector<Value> &stack) const {
    auto view = cast<ViewOp>(op);
    FailureOr<BufferLikeType> source =
        bufferization::getBufferType(view.getSource(), options, state, stack);
    if (failed(source))
      return failure();
    return cast<BufferLikeType>(
        Model::getViewType(view, cast<MemRefType>(*source)));
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    auto view = cast<ViewOp>(op);
    FailureOr<Value> source =
        getBuffer(rewriter, view.getSource(), options, state);
    if (failed(source))
      return failure();
    MemRefType type =
        Model::getViewType(view, cast<MemRefType>(source->getType()));
    ImplicitLocOpBuilder b(op->getLoc(), rewriter);
    replaceOpWithBufferizedValues(rewriter, op,
                                  Model::createView(b, view, *source, type));
    return success();
  }
};

struct ReshapeModel : ViewModel<ReshapeModel, native::ReshapeOp> {
  /// A source that is not contiguous is copied.
  bool bufferizesToMemoryRead(Operation *, OpOperand &,
                              const AnalysisState &) const {
    return true;
  }

  static MemRefType getViewType(native::ReshapeOp op, MemRefType source) {
    auto type = MemRefType::get(op.getStaticSizes(), source.getElementType());
    int64_t offset = source.getStridesAndOffset().second;
    if (offset == 0 || !isContiguous(source))
      return type;
    return MemRefType::Builder(type).setLayout(StridedLayoutAttr::get(
        op.getContext(), offset, type.getStridesAndOffset().first));
  }

  static Value createView(ImplicitLocOpBuilder &b, native::ReshapeOp op,
                          Value source, MemRefType type) {
    if (!isContiguous(cast<MemRefType>(source.getType())))
      source = createCopy(b, source);
    auto [staticStrides, staticOffset] = type.getStridesAndOffset();
    OpFoldResult offset = b.getIndexAttr(staticOffset);
    if (ShapedType::isDynamic(staticOffset))
      offset = memref::ExtractStridedMetadataOp::create(b, source).getOffset();
    SmallVector<OpFoldResult> sizes = op.getMixedSizes();
    SmallVector<OpFoldResult> strides =
        getAsIndexOpFoldResult(op.getContext(), staticStrides);
    for (int64_t dim = type.getRank() - 2; dim >= 0; --dim)
      if (ShapedType::isDynamic(staticStrides[dim]))
        strides[dim] = b.createOrFold<arith::MulIOp>(
            getValueOrCreateConstantIndexOp(b, b.getLoc(), strides[dim + 1]),
            getValueOrCreateConstantIndexOp(b, b.getLoc(), sizes[dim + 1]));
    return memref::ReinterpretCastOp::create(b, type, source, offset, sizes,
                                             strides);
  }
};

struct StretchModel : ViewModel<StretchModel, native::StretchOp> {
  bool bufferizesToMemoryRead(Operation *, OpOperand &,
                              const AnalysisState &) const {
    return false;
  }

  bool isWritable(Operation *, Value, const AnalysisState &) const {
    return false;
  }

  static MemRefType getViewType(native::StretchOp op, MemRefType source) {
    auto [strides, offset] = source.getStridesAndOffset();
    for (int64_t axis : op.getAxes())
      strides[axis] = ShapedType::kDynamic;
    return MemRefType::get(
        op.getStaticSizes(), source.getElementType(),
        StridedLayoutAttr::get(op.getContext(), offset, strides));
  }

  static Value createView(ImplicitLocOpBuilder &b, native::StretchOp op,
                          Value source, MemRefType type) {
    auto layout = memref::ExtractStridedMetadataOp::create(b, source);
    auto [staticStrides, staticOffset] = type.getStridesAndOffset();
    auto mix = [&](int64_t known, Value value) -> OpFoldResult {
      if (ShapedType::isDynamic(known))
        return value;
      return b.getIndexAttr(known);
    };
    SmallVector<OpFoldResult> strides;
    for (auto [known, value] : llvm::zip(staticStrides, layout.getStrides()))
      strides.push_back(mix(known, value));
    Value zero = arith::ConstantIndexOp::create(b, 0);
    Value one = arith::ConstantIndexOp::create(b, 1);
    for (int64_t axis : op.getAxes()) {
      Value repeats = arith::CmpIOp::create(
          b, arith::CmpIPredicate::eq,
          b.createOrFold<memref::DimOp>(source, axis), one);
      strides[axis] = b.createOrFold<arith::SelectOp>(
          repeats, zero, layout.getStrides()[axis]);
    }
    return memref::ReinterpretCastOp::create(
        b, type, source, mix(staticOffset, layout.getOffset()),
        op.getMixedSizes(), strides);
  }
};

struct ContiguousModel
    : BufferizableOpInterface::ExternalModel<ContiguousModel,
                                             kernel::ContiguousOp> {
  /// A copy matters only to a reader of the result, which reads the source too.
  bool bufferizesToMemoryRead(Operation *, OpOperand &,
                              const AnalysisState &) const {
    return false;
  }

  bool bufferizesToMemoryWrite(Operation *, OpOperand &,
                               const AnalysisState &) const {
    return false;
  }

  AliasingValueList getAliasingValues(Operation *op, OpOperand &,
                                      const AnalysisState &) const {
    return {{op->getResult(0), BufferRelation::Equivalent}};
  }

  FailureOr<BufferLikeType> getBufferType(Operation *, Value result,
                                          const BufferizationOptions &,
                                          const BufferizationState &,
                                          SmallVector<Value> &) const {
    return cast<BufferLikeType>(getMemRefTypeWithStaticIdentityLayout(
        cast<TensorType>(result.getType())));
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    FailureOr<Value> buffer =
        getBuffer(rewriter, op->getOperand(0), options, state);
    if (failed(buffer))
      return failure();
    auto type = cast<MemRefType>(buffer->getType());
    if (!type.getLayout().isIdentity()) {
      ImplicitLocOpBuilder b(op->getLoc(), rewriter);
      buffer = b.createOrFold<memref::CastOp>(
          MemRefType::get(type.getShape(), type.getElementType()),
          createCopy(b, *buffer));
    }
    replaceOpWithBufferizedValues(rewriter, op, *buffer);
    return success();
  }
};

/// The result counts as the source's buffer, even if it has moved: nothing may
/// read the source afterwards.
struct GrowModel
    : BufferizableOpInterface::ExternalModel<GrowModel, native::GrowOp> {
  bool bufferizesToMemoryRead(Operation *, OpOperand &,
                              const AnalysisState &) const {
    return true;
  }

  bool bufferizesToMemoryWrite(Operation *, OpOperand &,
                               const AnalysisState &) const {
    return true;
  }

  AliasingValueList getAliasingValues(Operation *op, OpOperand &,
                                      const AnalysisState &) const {
    return {{op->getResult(0), BufferRelation::Equivalent}};
  }

  static Value createGrown(ImplicitLocOpBuilder &b, native::GrowOp op,
                           Value source) {
    SmallVector<OpFoldResult> sizes = getAsOpFoldResult(op.getSizes());
    Type element = op.getType().getElementType();
    Value grown = memref::AllocOp::create(b, sizes, element);
    Value zero = arith::ConstantOp::create(b, b.getZeroAttr(element));
    linalg::FillOp::create(b, zero, grown);
    SmallVector<OpFoldResult> kept;
    for (auto [axis, size] : llvm::enumerate(op.getSizes()))
      kept.push_back(getAsOpFoldResult(b.createOrFold<arith::MinSIOp>(
          size, b.createOrFold<memref::DimOp>(source, axis))));
    SmallVector<OpFoldResult> offsets(sizes.size(), b.getIndexAttr(0)),
        strides(sizes.size(), b.getIndexAttr(1));
    auto getHead = [&](Value buffer) -> Value {
      return memref::SubViewOp::create(b, buffer, offsets, kept, strides);
    };
    Value head = getHead(source);
    linalg::CopyOp::create(b, head, getHead(grown));
    return b.createOrFold<memref::CastOp>(source.getType(), grown);
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    auto grow = cast<native::GrowOp>(op);
    FailureOr<Value> source =
        getBuffer(rewriter, grow.getSource(), options, state);
    if (failed(source))
      return failure();
    ImplicitLocOpBuilder b(op->getLoc(), rewriter);
    Value isSame = arith::ConstantOp::create(b, b.getBoolAttr(true));
    for (auto [axis, size] : llvm::enumerate(grow.getSizes()))
      isSame = b.createOrFold<arith::AndIOp>(
          isSame,
          arith::CmpIOp::create(b, arith::CmpIPredicate::eq, size,
                                memref::DimOp::create(b, *source, axis)));
    auto branch = scf::IfOp::create(b, source->getType(), isSame,
                                    /*withElseRegion=*/true);
    b.setInsertionPointToStart(branch.thenBlock());
    scf::YieldOp::create(b, *source);
    b.setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(b, createGrown(b, grow, *source));
    replaceOpWithBufferizedValues(rewriter, op, branch.getResults());
    return success();
  }
};

template <typename FusedOp>
struct FusedModel
    : DstBufferizableOpInterfaceExternalModel<FusedModel<FusedOp>, FusedOp> {
  bool bufferizesToMemoryRead(Operation *op, OpOperand &operand,
                              const AnalysisState &state) const {
    return !bufferizesToMemoryWrite(op, operand, state);
  }

  bool bufferizesToMemoryWrite(Operation *op, OpOperand &operand,
                               const AnalysisState &) const {
    auto winograd = dyn_cast<kernel::WinogradOp>(op);
    return cast<FusedOp>(op).isDpsInit(&operand) ||
           (winograd && &operand == &winograd.getScratchMutable());
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    SmallVector<Value> operands(op->getOperands());
    for (Value &operand : operands) {
      if (!isa<TensorType>(operand.getType()))
        continue;
      FailureOr<Value> buffer = getBuffer(rewriter, operand, options, state);
      if (failed(buffer))
        return failure();
      operand = *buffer;
    }
    if (!canReadInPlace(op, cast<MemRefType>(operands[0].getType()))) {
      ImplicitLocOpBuilder b(op->getLoc(), rewriter);
      operands[0] = createCopy(b, operands[0]);
    }
    auto fused = FusedOp::create(rewriter, op->getLoc(), TypeRange(), operands,
                                 op->getAttrs());
    for (auto [to, from] : llvm::zip(fused->getRegions(), op->getRegions()))
      to.takeBody(from);
    replaceOpWithBufferizedValues(rewriter, op, fused.getInit());
    return success();
  }

  /// A step that takes several elements of the depth needs them to be
  /// contiguous.
  static bool canReadInPlace(Operation *op, MemRefType first) {
    auto matmul = dyn_cast<kernel::MatmulOp>(op);
    if (!matmul || !matmul.getTiling() ||
        matmul.getTiling()->getStepDepth() == 1)
      return true;
    bool spansTwoDims =
        matmul.getTiling()->getDepthRun() != first.getShape().back();
    return first.getLayout().isIdentity() ||
           first.areTrailingDimsContiguous(spansTwoDims ? 2 : 1);
  }
};

} // namespace

template <typename... Ops>
static void attachFusedModels(MLIRContext &context) {
  (Ops::template attachInterface<FusedModel<Ops>>(context), ...);
}

void latebind::registerCodegenDialects(DialectRegistry &registry) {
  registry.insert<kernel::KernelDialect, native::NativeDialect>();
  registry.addExtension(+[](MLIRContext *context, native::NativeDialect *) {
    native::GrowOp::attachInterface<GrowModel>(*context);
    native::ReshapeOp::attachInterface<ReshapeModel>(*context);
    native::StretchOp::attachInterface<StretchModel>(*context);
  });
  registry.addExtension(+[](MLIRContext *context, kernel::KernelDialect *) {
    kernel::ContiguousOp::attachInterface<ContiguousModel>(*context);
    attachFusedModels<kernel::AttentionOp, kernel::GroupedMatmulOp,
                      kernel::MatmulOp, kernel::SparseMatmulOp,
                      kernel::WindowOp, kernel::WinogradOp>(*context);
  });
  registerBandKernelModels(registry);
  registerCountedKernelModels(registry);
  registerRoutineModels(registry);
  registerRowKernelModels(registry);
  arith::registerBufferizableOpInterfaceExternalModels(registry);
  arith::registerBufferViewFlowOpInterfaceExternalModels(registry);
  func_ext::registerBufferizableOpInterfaceExternalModels(registry);
  linalg::registerBufferizableOpInterfaceExternalModels(registry);
  linalg::registerSubsetOpInterfaceExternalModels(registry);
  scf::registerBufferizableOpInterfaceExternalModels(registry);
  tensor::registerBufferizableOpInterfaceExternalModels(registry);
  tensor::registerInferTypeOpInterfaceExternalModels(registry);
}
