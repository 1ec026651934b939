//===- KernelOps.cpp - The kernel dialect and its ops ---------------------===//

#include "latebind/Dialect/Kernel/KernelOps.h"

#include "latebind/Dialect/Kernel/Subscripts.h"
#include "latebind/Dialect/Kernel/Winograd.h"
#include "latebind/Dialect/Native/NativeOps.h"
#include "latebind/Support/Levels.h"
#include "latebind/Support/MlirTypes.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace latebind::kernel;

#include "latebind/Dialect/Kernel/KernelOpsDialect.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "latebind/Dialect/Kernel/KernelAttrs.cpp.inc"

#define GET_OP_CLASSES
#include "latebind/Dialect/Kernel/KernelOps.cpp.inc"

void KernelDialect::initialize() {
  addAttributes<TilingAttr, WinogradAxisAttr>();
  addOperations<
#define GET_OP_LIST
#include "latebind/Dialect/Kernel/KernelOps.cpp.inc"
      >();
}

using Effects = SmallVectorImpl<MemoryEffects::EffectInstance>;

template <typename FusedOp>
static void addEffects(FusedOp op, Effects &effects) {
  if (op.getResult())
    return;
  for (OpOperand *input : op.getDpsInputOperands())
    if (isa<MemRefType>(input->get().getType()))
      effects.emplace_back(MemoryEffects::Read::get(), input);
  effects.emplace_back(MemoryEffects::Write::get(), &op.getInitMutable());
}

/// The map of the second operand leaves out its last `flatDims`.
template <typename FusedOp>
static LogicalResult verifyFused(FusedOp op, int64_t flatDims) {
  SmallVector<AffineMap> maps = op.getMaps();
  if (maps.size() != op.getInitMutable().getOperandNumber() + 1)
    return op.emitOpError("needs one map for each operand");
  for (auto [number, map] : llvm::enumerate(maps)) {
    int64_t rank = cast<ShapedType>(op->getOperand(number).getType()).getRank();
    bool hasValidSubscripts =
        number == 0 ? latebind::isLinear(map)
                    : map.isProjectedPermutation(/*allowZeroInResults=*/true);
    if (map.getNumDims() <= op.getInit().getType().getRank() ||
        map.getNumDims() != maps[0].getNumDims() || !hasValidSubscripts ||
        map.getNumResults() != rank - (number == 1 ? flatDims : 0))
      return op.emitOpError("has an invalid map for operand ") << number;
  }
  if (op.getBody()->getNumArguments() != op.getExtras().size() + 1)
    return op.emitOpError(
        "needs an epilogue that takes the product and extras");
  return success();
}

/// For an op whose `getMappedOperands` are indexed by single loops.
template <typename FusedOp>
static LogicalResult verifyPlainMaps(FusedOp op, int64_t loops) {
  auto fits = [&](AffineMap map, Value operand) {
    return map.getNumDims() == loops &&
           map.isProjectedPermutation(/*allowZeroInResults=*/true) &&
           map.getNumResults() == cast<ShapedType>(operand.getType()).getRank();
  };
  if (!llvm::equal(op.getMaps(), op.getMappedOperands(), fits))
    return op.emitOpError(
        "needs a valid map for each extra operand and its init");
  if (op.getBody()->getNumArguments() != op.getExtras().size() + 1)
    return op.emitOpError(
        "needs an epilogue that takes the product and extras");
  return success();
}

//===----------------------------------------------------------------------===//
// MatmulOp
//===----------------------------------------------------------------------===//

ProductTypes MatmulOp::getProductTypes() {
  auto getRead = [&](unsigned operand) {
    return *findDType(getReads()
                          ? cast<TypeAttr>((*getReads())[operand]).getValue()
                          : getElementTypeOrSelf(getOperand(operand)));
  };
  return {getRead(0), getRead(1),
          *findDType(getBody()->getArgument(0).getType())};
}

SmallVector<int64_t> MatmulOp::getStaticLoopSizes() {
  SmallVector<AffineMap> maps = getMaps();
  SmallVector<int64_t> sizes(maps[0].getNumDims(), ShapedType::kDynamic);
  for (auto [type, map] : llvm::zip(getOperandTypes(), maps))
    for (auto [size, subscript] :
         llvm::zip(cast<ShapedType>(type).getShape(), map.getResults()))
      if (auto loop = dyn_cast<AffineDimExpr>(subscript))
        if (ShapedType::isStatic(size))
          sizes[loop.getPosition()] = size;
  if (getWindow())
    llvm::copy(*getWindow(), &sizes[getColumnLoop() + 1]);
  return sizes;
}

ElementsAttr MatmulOp::getConstantRhs() {
  if (getPacked() || !getRhs().getType().hasStaticShape())
    return {};
  Value source = getRhs();
  if (auto reshape = source.getDefiningOp<native::ReshapeOp>())
    source = reshape.getSource();
  ElementsAttr elements;
  matchPattern(source, m_Constant(&elements));
  auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(elements);
  if (resource && resource.getData().empty())
    return {};
  return elements;
}

ArrayRef<float> MatmulOp::getConstantFloats() {
  ElementsAttr elements = getConstantRhs();
  if (!elements || !elements.getElementType().isF32())
    return {};
  ArrayRef<char> bytes;
  if (auto dense = dyn_cast<DenseElementsAttr>(elements))
    bytes = dense.getRawData();
  else if (auto blob = dyn_cast<DenseResourceElementsAttr>(elements))
    bytes = blob.getData();
  if (bytes.size() != elements.getNumElements() * sizeof(float))
    return {};
  return {reinterpret_cast<const float *>(bytes.data()),
          bytes.size() / sizeof(float)};
}

void MatmulOp::getEffects(Effects &effects) { addEffects(*this, effects); }

LogicalResult MatmulOp::verify() {
  if (failed(verifyFused(*this, /*flatDims=*/getPacked() ? 1 : 0)))
    return failure();
  SmallVector<Type> stored{getLhs().getType().getElementType(),
                           getRhs().getType().getElementType()};
  auto isStoredAs = [&](Type read, Type element) {
    std::optional<DType> dtype = findDType(read);
    return dtype && getStorageType(getContext(), *dtype) == element;
  };
  if (!findDType(getBody()->getArgument(0).getType()) ||
      !(getReads() ? llvm::equal(getReads()->getAsValueRange<TypeAttr>(),
                                 stored, isStoredAs)
                   : llvm::equal(stored, stored, isStoredAs)))
    return emitOpError("must read and add types that a model can have");
  if (getShortSteps() > getMaxShortSteps(getStaticLoopSizes().back()))
    return emitOpError("has too many short steps for its last loop");
  if (getPacked() && !getTiling())
    return emitOpError("is packed but has no tiling");
  if (getWindow() &&
      !llvm::is_contained({1, 2}, getMaps()[0].getNumDims() - getColumnLoop() -
                                      getWindow()->size()))
    return emitOpError("needs a window size for each depth loop but the last");
  return success();
}

//===----------------------------------------------------------------------===//
// SparseMatmulOp
//===----------------------------------------------------------------------===//

template <typename FusedOp>
static SmallVector<Value> getAllButWeights(FusedOp op) {
  SmallVector<Value> operands{op.getLhs()};
  llvm::append_range(operands, op.getExtras());
  operands.push_back(op.getInit());
  return operands;
}

SmallVector<Value> SparseMatmulOp::getMappedOperands() {
  return getAllButWeights(*this);
}

void SparseMatmulOp::getEffects(Effects &effects) {
  addEffects(*this, effects);
}

LogicalResult SparseMatmulOp::verify() {
  ShapedType lhs = getLhs().getType(), init = getInit().getType();
  if (failed(verifyPlainMaps(*this, /*loops=*/init.getRank() + 1)))
    return failure();
  if (!lhs.getElementType().isF32() || !init.getElementType().isF32() ||
      lhs.getRank() == 0 || lhs.getRank() != init.getRank() ||
      !ShapedType::isStaticShape(
          {lhs.getShape().back(), init.getShape().back()}))
    return emitOpError("needs rows of f32, with a static depth and width");
  ShapedType weights = getWeights().getType(), depths = getDepths().getType();
  int64_t width = weights.getDimSize(1), lists = depths.getDimSize(1);
  if (!weights.hasStaticShape() ||
      weights.getDimSize(0) != depths.getDimSize(0) ||
      !(width == 8 ? lists == 1 || lists == 8 : width == 16 && lists == 1))
    return emitOpError("needs steps of 8 or 16 weights with one depth, or of 8 "
                       "with a depth each");
  int64_t groups = llvm::divideCeilSigned(lhs.getShape().back(), kBlockDepth) *
                   llvm::divideCeilSigned(init.getShape().back(), width);
  if (getStarts().getType().getDimSize(0) != groups + 1)
    return emitOpError("needs ") << groups + 1 << " starts";
  return success();
}

//===----------------------------------------------------------------------===//
// GroupedMatmulOp
//===----------------------------------------------------------------------===//

SmallVector<Value> GroupedMatmulOp::getMappedOperands() {
  return getAllButWeights(*this);
}

void GroupedMatmulOp::getEffects(Effects &effects) {
  addEffects(*this, effects);
}

LogicalResult GroupedMatmulOp::verify() {
  ShapedType lhs = getLhs().getType(), init = getInit().getType();
  if (failed(verifyPlainMaps(*this, /*loops=*/init.getRank() + 1)))
    return failure();
  if (lhs.getRank() == 0 || lhs.getRank() != init.getRank() ||
      getDepth() <= 0 || init.getShape().back() <= 0)
    return emitOpError("needs rows with a static depth and width");
  if ((getBits() != 4 && getBits() != 8) || getGroup() % kPanelWidth != 0)
    return emitOpError("needs 4 or 8 bits, in groups of a multiple of 16");

  int64_t width = getPacked() ? kPanelWidth : 1;
  int64_t rows = llvm::divideCeilSigned(init.getShape().back(), width);
  int64_t depth = getPacked() ? getGroups() * getGroup() : getDepth();
  int64_t bytes = llvm::divideCeilSigned(depth * getBits(), 8);
  ArrayRef<int64_t> scales = getScales().getType().getShape();
  if (getWeights().getType().getShape() != ArrayRef{rows, width * bytes} ||
      scales[0] != rows ||
      (scales[1] != width && scales[1] != width * getGroups()) ||
      getScales().getType().getElementTypeBitWidth() !=
          getScaleType().getIntOrFloatBitWidth())
    return emitOpError("has weights or scales that do not fit its sizes");
  return success();
}

//===----------------------------------------------------------------------===//
// WindowOp
//===----------------------------------------------------------------------===//

void WindowOp::getEffects(Effects &effects) { addEffects(*this, effects); }

LogicalResult WindowOp::verify() {
  if (!getPadding().empty() &&
      int64_t(getPadding().size()) != getInput().getType().getRank())
    return emitOpError("needs an amount of padding for each dim");
  return verifyFused(*this, /*flatDims=*/0);
}

//===----------------------------------------------------------------------===//
// AttentionOp
//===----------------------------------------------------------------------===//

void AttentionOp::getEffects(Effects &effects) { addEffects(*this, effects); }

LogicalResult AttentionOp::verify() {
  SmallVector<AffineMap> maps = getMaps();
  auto fits = [&](AffineMap map, Type type) {
    return map.getNumDims() >= (getHeadsPerKey() > 1 ? 6 : 4) &&
           map.getNumDims() == maps[0].getNumDims() &&
           latebind::isLinear(map) &&
           map.getNumResults() == cast<ShapedType>(type).getRank();
  };
  if (!llvm::equal(maps, getOperandTypes(), fits))
    return emitOpError("needs a valid map for each operand");
  auto isStatic = [&](unsigned operand, unsigned loop) {
    std::optional<unsigned> dim =
        maps[operand].getResultPosition(getAffineDimExpr(loop, getContext()));
    return dim &&
           cast<ShapedType>(getOperand(operand).getType()).getDimSize(*dim) > 0;
  };
  if (!isStatic(kQuery, getDepthLoop()) || !isStatic(kValue, getWidthLoop()))
    return emitOpError("needs a depth and a width that are static and not 0");
  if (getBody()->getNumArguments() != getExtras().size() + 1 ||
      !isa<ScoreOp>(getBody()->getTerminator()))
    return emitOpError("needs a region that scores the product and extras");
  return success();
}

//===----------------------------------------------------------------------===//
// WinogradOp
//===----------------------------------------------------------------------===//

LogicalResult
WinogradAxisAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                         int64_t window, int64_t places, int64_t taps,
                         int64_t stride, int64_t dilation) {
  if (std::min({window, places, taps, stride, dilation}) < 1)
    return emitError() << "needs positive sizes";
  if (!latebind::Winograd::exists(places, taps))
    return emitError() << "has no transform for " << places << " places and "
                       << taps << " taps";
  if (stride > 1 && (dilation > 1 || stride > window))
    return emitError() << "cannot have a stride of " << stride;
  return success();
}

void WinogradOp::getEffects(Effects &effects) {
  addEffects(*this, effects);
  if (!getResult())
    effects.emplace_back(MemoryEffects::Write::get(), &getScratchMutable());
}

LogicalResult WinogradOp::verify() {
  SmallVector<AffineMap> maps = getMaps();
  SmallVector<Value> mapped{getImage()};
  llvm::append_range(mapped, getEpilogueOperands());
  auto fits = [&](AffineMap map, Value operand) {
    return llvm::is_contained({4U, 6U}, map.getNumDims()) &&
           map.getNumDims() == maps[0].getNumDims() &&
           latebind::isLinear(map) &&
           map.getNumResults() == cast<ShapedType>(operand.getType()).getRank();
  };
  if (!llvm::equal(maps, mapped, fits))
    return emitOpError("needs a valid map for its image, extras and init");
  if (getBody()->getNumArguments() != getExtras().size() + 1)
    return emitOpError("needs an epilogue that takes the product and extras");
  if (getAcross().getBlocks() > 1 &&
      getAcross().getTaps() != getAcross().getPlaces())
    return emitOpError("needs blocks across that are as long as a tile");
  ShapedType image = getImage().getType(), filter = getFilter().getType();
  if (!filter.hasStaticShape() || filter.getNumElements() == 0 ||
      image.getRank() == 0 || image.getShape().back() < 1)
    return emitOpError(
        "needs a static filter, and a static number of channels");
  latebind::WinogradLayout layout(*this);
  if (getHalves().has_value() == filter.getElementType().isF32() ||
      (getHalves() && layout.panel.isTransformed))
    return emitOpError("needs `halves` just for taps of i16");
  if (filter.getShape().drop_front() != ArrayRef(layout.getPanelShape()))
    return emitOpError("needs panels of the shape [")
           << layout.getPanelShape() << "] in its filter";
  int64_t room = layout.size;
  if (getScratch().getType().getDimSize(1) < room)
    return emitOpError("needs ") << room << " elements in each row of scratch";
  return success();
}

//===----------------------------------------------------------------------===//
// ProbeOp
//===----------------------------------------------------------------------===//

LogicalResult ProbeOp::verify() {
  if (getCounts().size() > kMaxCounts)
    return emitOpError("takes at most ") << kMaxCounts << " counts";
  return success();
}
