//===- BandKernel.cpp - The ops that can be fused by bands ----------------===//

#include "BandKernel.h"

#include "Buffer/Buffers.h"
#include "Vector/Emitters.h"
#include "latebind/Dialect/Kernel/Subscripts.h"
#include "latebind/Dialect/Kernel/Winograd.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace latebind;

#include "latebind/Codegen/BandKernel.cpp.inc"

/// The loops over the batch and over the rows.
static constexpr unsigned kBatchLoop = 0, kRowLoop = 1;
/// A product reads its weights again for each band, and rounds it up to tiles.
static constexpr int64_t kLeastProductPlaces = 48;
/// Winograd's method goes through even more weights.
static constexpr int64_t kLeastWinogradTiles = 24;

/// Describes an op whose subscripts are sums of loops, of which `sizes` are
/// static or not. The last of `operands` is the result.
static std::optional<BandForm> findBandForm(ArrayRef<OpOperand *> operands,
                                            ArrayRef<AffineMap> maps,
                                            ArrayRef<int64_t> sizes) {
  BandForm form;
  for (auto [operand, map] : llvm::zip_equal(operands, maps)) {
    BandAccess access{operand, std::nullopt, std::nullopt};
    for (auto [dim, subscript] : llvm::enumerate(map.getResults())) {
      if (subscript.isFunctionOfDim(kBatchLoop)) {
        if (!isa<AffineDimExpr>(subscript))
          return std::nullopt;
        access.batchDim = dim;
      }
      if (!subscript.isFunctionOfDim(kRowLoop))
        continue;
      access.rowDim = dim;
      access.stride = getCoefficient(subscript, kRowLoop);
      for (unsigned loop : llvm::seq(kRowLoop + 1, map.getNumDims())) {
        int64_t dilation = getCoefficient(subscript, loop);
        if (dilation != 0 && sizes[loop] < 1)
          return std::nullopt;
        if (dilation != 0)
          access.reach += (sizes[loop] - 1) * dilation;
      }
    }
    if (access.batchDim || access.rowDim || operand == operands.back())
      form.accesses.push_back(access);
  }
  const BandAccess &result = form.accesses.back();
  if (!result.isImage() || result.stride != 1 || result.reach != 1 ||
      maps.back().getNumResults() < 3)
    return std::nullopt;
  for (int64_t size : sizes.drop_front(maps.back().getNumResults()))
    form.operations *= std::max<int64_t>(size, 1);
  return form;
}

static SmallVector<OpOperand *> getFirstOperands(Operation *op, size_t count) {
  return llvm::to_vector(
      llvm::make_pointer_range(op->getOpOperands().take_front(count)));
}

static int64_t getBufferBytes(Value buffer) {
  return getStaticBytes(cast<MemRefType>(buffer.getType()));
}

namespace {

struct MatmulBands : BandKernel::ExternalModel<MatmulBands, kernel::MatmulOp> {
  /// Each band would copy weights that are not packed.
  std::optional<BandForm> getBandForm(Operation *op) const {
    auto matmul = cast<kernel::MatmulOp>(op);
    AffineMap weights = matmul.getMaps()[1];
    if (!matmul.getPacked() || weights.isFunctionOfDim(kBatchLoop) ||
        weights.isFunctionOfDim(kRowLoop))
      return std::nullopt;
    auto form = findBandForm(getFirstOperands(op, op->getNumOperands()),
                             matmul.getMaps(), matmul.getStaticLoopSizes());
    if (form) {
      form->operations *= 2;
      form->leastPlaces = kLeastProductPlaces;
      form->fixedBytes = getBufferBytes(matmul.getRhs());
    }
    return form;
  }
};

struct WindowBands : BandKernel::ExternalModel<WindowBands, kernel::WindowOp> {
  std::optional<BandForm> getBandForm(Operation *op) const {
    auto window = cast<kernel::WindowOp>(op);
    SmallVector<AffineMap> maps = window.getMaps();
    SmallVector<int64_t> sizes(maps[0].getNumDims(), ShapedType::kDynamic);
    for (auto [size, subscript] : llvm::zip(
             window.getFilter().getType().getShape(), maps[1].getResults()))
      if (auto loop = dyn_cast<AffineDimExpr>(subscript))
        sizes[loop.getPosition()] = size;
    auto form = findBandForm(getFirstOperands(op, maps.size()), maps, sizes);
    if (!form || !form->accesses.front().isImage())
      return std::nullopt;
    form->operations *= window.getWeighted() ? 2 : 1;
    if (!window.getPadding().empty())
      form->accesses.front().padding = &window.getPaddingMutable()[1];
    return form;
  }
};

struct WinogradBands
    : BandKernel::ExternalModel<WinogradBands, kernel::WinogradOp> {
  std::optional<BandForm> getBandForm(Operation *op) const {
    auto winograd = cast<kernel::WinogradOp>(op);
    SmallVector<OpOperand *> operands{&winograd.getImageMutable()};
    for (OpOperand &extra : winograd.getExtrasMutable())
      operands.push_back(&extra);
    operands.push_back(&winograd.getInitMutable());
    SmallVector<AffineMap> maps = winograd.getMaps();
    auto form = findBandForm(operands, maps,
                             SmallVector<int64_t>(maps[0].getNumDims(), 1));
    if (!form)
      return std::nullopt;
    kernel::WinogradAxisAttr down = winograd.getDown();
    BandAccess &image = form->accesses.front();
    image.stride = down.getStride();
    image.reach = (down.getSpan() - 1 - (down.getPlaces() - 1) * image.stride) *
                      down.getDilation() +
                  1;
    image.padding = &winograd.getTopMutable();

    WinogradLayout layout(winograd);
    int64_t places = down.getPlaces() * winograd.getAcross().getPlaces();
    form->granule = down.getPeriod();
    form->leastPlaces = kLeastWinogradTiles * places;
    form->operations = 2 * layout.points * layout.depth / places;
    form->fixedBytes = getBufferBytes(winograd.getFilter()) +
                       kLeastWinogradTiles * layout.points *
                           (layout.slot + layout.panel.width) *
                           int64_t(sizeof(float));
    form->scratch = &winograd.getScratchMutable();
    return form;
  }
};

/// One model serves all of linalg's structured ops.
struct LinalgBands : BandKernel::FallbackModel<LinalgBands> {
  /// A body that asks for its indices would get those within the band.
  std::optional<BandForm> getBandForm(Operation *op) const {
    auto structured = cast<linalg::LinalgOp>(op);
    if (!canEmitLinalg(structured) || structured.hasIndexSemantics() ||
        structured.getNumReductionLoops() != 0 ||
        !structured.getBlock()->getOps<memref::LoadOp>().empty() ||
        !structured.getBlock()->getOps<memref::DimOp>().empty() ||
        structured.payloadUsesValueFromOperand(structured.getDpsInitOperand(0)))
      return std::nullopt;
    return findBandForm(getFirstOperands(op, op->getNumOperands()),
                        structured.getIndexingMapsArray(),
                        structured.getStaticLoopRanges());
  }
};

} // namespace

void latebind::registerBandKernelModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, kernel::KernelDialect *) {
    kernel::MatmulOp::attachInterface<MatmulBands>(*context);
    kernel::WindowOp::attachInterface<WindowBands>(*context);
    kernel::WinogradOp::attachInterface<WinogradBands>(*context);
  });
  registry.addExtension(+[](MLIRContext *context, linalg::LinalgDialect *) {
    for (RegisteredOperationName name : context->getRegisteredOperations())
      if (name.hasInterface<linalg::LinalgOp>())
        name.attachInterface<LinalgBands>();
  });
}
