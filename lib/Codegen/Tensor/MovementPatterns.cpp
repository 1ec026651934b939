//===- MovementPatterns.cpp - Moves each element only once ----------------===//

#include "MovementPatterns.h"

#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace latebind;

/// The most arithmetic that is worth repeating for each read of an element.
static constexpr int64_t kMaxInlinedOps = 4;
/// Keeps a long chain of slices linear.
static constexpr size_t kMaxInlinedBodyOps = 48;

//===----------------------------------------------------------------------===//
// Computing an element where it is read
//===----------------------------------------------------------------------===//

static bool isTensorView(Operation *op) {
  return isa_and_present<native::ReshapeOp, native::StretchOp, tensor::CastOp,
                         tensor::ExtractSliceOp>(op);
}

static bool isOnlyRead(Value tensor) {
  return llvm::all_of(tensor.getUses(), [](OpOperand &use) {
    Operation *user = use.getOwner();
    if (auto structured = dyn_cast<DestinationStyleOpInterface>(user))
      return structured.isDpsInput(&use);
    if (isTensorView(user))
      return isOnlyRead(user->getResult(0));
    return isa<tensor::ExtractOp, tensor::DimOp>(user);
  });
}

/// Reading a tensor later costs a copy of it, if it is edited in the meantime.
static bool canReadLater(Value tensor) {
  while (isTensorView(tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  return isOnlyRead(tensor);
}

/// Returns whether an element of `op` costs about as much to compute as to
/// load. It may then take only one load that changes along a row.
static bool isAsCheapAsLoad(linalg::GenericOp op) {
  ArrayRef<int64_t> shape = op.getShape(op.getDpsInitOperand(0));
  unsigned along = shape.size() - 1;
  while (along > 0 && shape[along] == 1)
    --along;

  DenseSet<Value> varying;
  int64_t loads = 0, arithmetic = 0;
  for (OpOperand *input : op.getDpsInputOperands()) {
    AffineMap map = op.getMatchingIndexingMap(input);
    if (!map.isProjectedPermutation(/*allowZeroInResults=*/true) ||
        !isa<TensorType>(input->get().getType()) || !canReadLater(input->get()))
      return false;
    std::optional<unsigned> dim =
        map.getResultPosition(getAffineDimExpr(along, op.getContext()));
    if (!dim)
      continue;
    // A transpose has a faster way than loading its elements one by one.
    if (llvm::any_of(op.getShape(input).drop_front(*dim + 1),
                     [](int64_t size) { return size != 1; }))
      return false;
    varying.insert(op.getMatchingBlockArgument(input));
    ++loads;
  }
  for (Operation &step : op.getBody()->without_terminator()) {
    auto index = dyn_cast<linalg::IndexOp>(step);
    bool varies = index ? index.getDim() == along
                        : llvm::any_of(step.getOperands(), [&](Value operand) {
                            return varying.contains(operand);
                          });
    if (varies)
      varying.insert_range(step.getResults());
    if (auto load = dyn_cast<tensor::ExtractOp>(step)) {
      if (!canReadLater(load.getTensor()))
        return false;
      loads += varies;
    } else if (isa<math::MathDialect>(step.getDialect()) || !isPure(&step)) {
      return false;
    } else {
      arithmetic += !step.getResult(0).getType().isIndex();
    }
  }
  return loads <= 1 && arithmetic <= kMaxInlinedOps;
}

/// Builds the element of `op` at `position`.
static Value computeElement(OpBuilder &builder, linalg::GenericOp op,
                            ValueRange position) {
  ImplicitLocOpBuilder b(op.getLoc(), builder);
  IRMapping mapping;
  for (OpOperand *input : op.getDpsInputOperands()) {
    SmallVector<Value> indices;
    for (AffineExpr subscript : op.getMatchingIndexingMap(input).getResults()) {
      auto loop = dyn_cast<AffineDimExpr>(subscript);
      indices.push_back(loop ? position[loop.getPosition()]
                             : arith::ConstantIndexOp::create(b, 0));
    }
    mapping.map(op.getMatchingBlockArgument(input),
                tensor::ExtractOp::create(b, input->get(), indices));
  }
  for (Operation &step : op.getBody()->without_terminator()) {
    if (auto index = dyn_cast<linalg::IndexOp>(step))
      mapping.map(index.getResult(), position[index.getDim()]);
    else
      b.clone(step, mapping);
  }
  return mapping.lookupOrDefault(op.getBody()->getTerminator()->getOperand(0));
}

/// Slices, gathers and scatters read single elements. If nothing else reads a
/// cheap op, such as another slice or a cast, its result need not exist.
static LogicalResult inlineIntoReads(tensor::ExtractOp read,
                                     PatternRewriter &rewriter) {
  auto op = read.getTensor().getDefiningOp<linalg::GenericOp>();
  if (!op || op.getNumResults() != 1 || op.getNumLoops() == 0 ||
      !op.getIndexingMapsArray().back().isIdentity() ||
      op.isInitTensor(op.getDpsInitOperand(0)) ||
      op.getBody()->getOperations().size() > kMaxInlinedBodyOps ||
      !llvm::all_of(op->getUsers(), llvm::IsaPred<tensor::ExtractOp>) ||
      !isAsCheapAsLoad(op))
    return failure();
  for (Operation *user : llvm::to_vector(op->getUsers())) {
    rewriter.setInsertionPoint(user);
    rewriter.replaceOp(
        user, computeElement(rewriter, op,
                             cast<tensor::ExtractOp>(user).getIndices()));
  }
  return success();
}

/// A loop that gathers and scatters scalars then needs no buffer for them.
static LogicalResult readOnlyElement(tensor::ExtractOp read,
                                     PatternRewriter &rewriter) {
  auto reshape = read.getTensor().getDefiningOp<native::ReshapeOp>();
  if (!reshape || reshape.getSource().getType().getRank() != 0)
    return failure();
  rewriter.replaceOpWithNewOp<tensor::ExtractOp>(read, reshape.getSource(),
                                                 ValueRange());
  return success();
}

//===----------------------------------------------------------------------===//
// Concatenations of concatenations
//===----------------------------------------------------------------------===//

static bool isPlainInsert(tensor::InsertSliceOp op) {
  return op.hasUnitStride() &&
         op.getSourceType().getRank() == op.getType().getRank();
}

/// Inserts the pieces of a tensor that is assembled only to be inserted.
static LogicalResult insertPieces(tensor::InsertSliceOp outer,
                                  PatternRewriter &rewriter) {
  SmallVector<tensor::InsertSliceOp> pieces;
  Value base = outer.getSource();
  while (auto piece = base.getDefiningOp<tensor::InsertSliceOp>()) {
    if (!piece->hasOneUse() || !isPlainInsert(piece) ||
        piece->getBlock() != outer->getBlock())
      return failure();
    pieces.push_back(piece);
    base = piece.getDest();
  }
  if (pieces.empty() || !base.getDefiningOp<tensor::EmptyOp>() ||
      !isPlainInsert(outer))
    return failure();

  Value whole = outer.getDest();
  for (tensor::InsertSliceOp piece : llvm::reverse(pieces)) {
    ImplicitLocOpBuilder b(piece.getLoc(), rewriter);
    SmallVector<OpFoldResult> offsets = piece.getMixedOffsets();
    for (auto [offset, shift] : llvm::zip(offsets, outer.getMixedOffsets()))
      offset = getAsOpFoldResult(b.createOrFold<arith::AddIOp>(
          getValueOrCreateConstantIndexOp(b, b.getLoc(), offset),
          getValueOrCreateConstantIndexOp(b, b.getLoc(), shift)));
    whole = tensor::InsertSliceOp::create(b, piece.getSource(), whole, offsets,
                                          piece.getMixedSizes(),
                                          piece.getMixedStrides());
  }
  rewriter.replaceOp(outer, whole);
  return success();
}

void latebind::populateMovementPatterns(RewritePatternSet &patterns) {
  patterns.add(inlineIntoReads);
  patterns.add(readOnlyElement);
  patterns.add(insertPieces);
}
