//===- Slices.cpp - Copies that could be views ----------------------------===//

#include "Slices.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace latebind;

/// Returns the input of `op` whose only element `index` is, if any.
static Value findIndexInput(linalg::GenericOp op, Value index) {
  auto cast = index.getDefiningOp<arith::IndexCastOp>();
  auto element = cast ? dyn_cast<BlockArgument>(cast.getIn()) : nullptr;
  if (!element || element.getOwner() != op.getBody())
    return nullptr;
  OpOperand *input = op.getMatchingOpOperand(element);
  auto type = dyn_cast<RankedTensorType>(input->get().getType());
  return type && type.getRank() == 0 ? input->get() : Value();
}

std::optional<CopiedSlice> CopiedSlice::match(Value tensor) {
  auto op = tensor.getDefiningOp<linalg::GenericOp>();
  if (!op || op.getNumResults() != 1 ||
      !op.getIndexingMapsArray().back().isIdentity() ||
      !op.getOutputs()[0].getDefiningOp<tensor::EmptyOp>())
    return std::nullopt;
  Value element = op.getBody()->getTerminator()->getOperand(0);
  auto read = element.getDefiningOp<tensor::ExtractOp>();
  if (!read)
    return std::nullopt;

  CopiedSlice slice{op, read.getTensor(), /*offsets=*/{},
                    llvm::SmallBitVector(read.getIndices().size())};
  unsigned loops = 0;
  for (auto [dim, index] : llvm::enumerate(read.getIndices())) {
    auto sum = index.getDefiningOp<arith::AddIOp>();
    auto loop = (sum ? sum.getLhs() : index).getDefiningOp<linalg::IndexOp>();
    Value offset = !loop ? index : sum ? sum.getRhs() : Value();
    if ((loop && loop.getDim() != loops++) ||
        (offset && offset.getParentBlock() == op.getBody() &&
         !findIndexInput(op, offset)))
      return std::nullopt;
    slice.offsets.push_back(offset);
    // A loop of one turn leaves only its offset.
    bool isUnitLoop =
        !loop && read.getIndices().size() - dim == op.getNumLoops() - loops &&
        op.getStaticLoopRanges()[loops] == 1;
    loops += isUnitLoop;
    slice.dropped[dim] = !loop && !isUnitLoop;
  }
  return loops == op.getNumLoops() ? std::optional(slice) : std::nullopt;
}

Value CopiedSlice::createView() const {
  linalg::GenericOp copy = op;
  ImplicitLocOpBuilder b(copy.getLoc(), copy);
  auto empty = copy.getOutputs()[0].getDefiningOp<tensor::EmptyOp>();
  OpFoldResult one = b.getIndexAttr(1);
  SmallVector<OpFoldResult> starts, sizes = empty.getMixedSizes();
  for (unsigned dim : dropped.set_bits())
    sizes.insert(sizes.begin() + dim, one);
  for (Value offset : offsets) {
    if (Value input = offset ? findIndexInput(copy, offset) : Value())
      offset = arith::IndexCastOp::create(
          b, b.getIndexType(),
          b.createOrFold<tensor::ExtractOp>(input, ValueRange()));
    starts.push_back(offset ? getAsOpFoldResult(offset) : b.getIndexAttr(0));
  }
  return tensor::ExtractSliceOp::create(
      b, empty.getType(), source, starts, sizes,
      SmallVector<OpFoldResult>(sizes.size(), one));
}
