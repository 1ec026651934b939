//===- BodyVectorizer.cpp - Run a scalar body on a vector's lanes ---------===//

#include "BodyVectorizer.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace latebind;

static bool isVector(Value value) { return isa<VectorType>(value.getType()); }

static bool isIntegerDivision(Operation *op) {
  return isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
             arith::FloorDivSIOp, arith::CeilDivSIOp, arith::CeilDivUIOp>(op);
}

bool BodyVectorizer::canVectorize(Block &body) {
  return llvm::all_of(body.without_terminator(), [](Operation &op) {
    if (auto dim = dyn_cast<memref::DimOp>(op))
      return dim.getConstantIndex().has_value();
    return isa<arith::ConstantOp, linalg::IndexOp, memref::LoadOp>(op) ||
           OpTrait::hasElementwiseMappableTraits(&op);
  });
}

Value BodyVectorizer::get(Value value) {
  if (value.getParentBlock() != &body)
    return value;
  if (Value result = known.lookup(value))
    return result;
  Value result;
  if (auto argument = dyn_cast<BlockArgument>(value))
    result = getArgument(argument);
  else if (auto index = value.getDefiningOp<linalg::IndexOp>())
    result = getIndex(index, index.getDim());
  else if (auto load = value.getDefiningOp<memref::LoadOp>())
    result = getLoad(load);
  else
    result = getElementwise(cast<OpResult>(value));
  return known[value] = result;
}

Value BodyVectorizer::getArgument(BlockArgument argument) {
  unsigned operand = firstOperand + argument.getArgNumber();
  if (!point.addresses[operand].buffer)
    return space.operands[operand];
  return b.load(point.addresses[operand], loop.strides[operand], lanes);
}

Value BodyVectorizer::getIndex(Value index, unsigned id) {
  Index first = point.indices[id];
  if (id != loop.id)
    return first.value;
  firstLane[index] = first;
  return arith::AddIOp::create(b, b.splat(first.value, lanes.count),
                               b.iota(b.getIndexType(), lanes.count));
}

Value BodyVectorizer::getLoad(memref::LoadOp load) {
  SmallVector<Index> strides;
  Address address = b.flatten(load.getMemRef(), strides);
  Index step = b.index(0);
  Value offsets = b.zeros(b.getIndexType(), lanes.count);
  bool isRegular = true;
  for (auto [index, stride] : llvm::zip(load.getIndices(), strides)) {
    Value position = get(index);
    if (!isVector(position)) {
      address = address + b.index(position) * stride;
      continue;
    }
    if (auto first = firstLane.find(index); first != firstLane.end()) {
      address = address + first->second * stride;
      step = step + stride;
      position = b.iota(b.getIndexType(), lanes.count);
    } else {
      isRegular = false;
    }
    offsets = b.createOrFold<arith::AddIOp>(
        offsets, b.createOrFold<arith::MulIOp>(
                     position, b.splat(stride.value, lanes.count)));
  }
  return isRegular ? b.load(address, step, lanes)
                   : b.gather(address, offsets, lanes);
}

Value BodyVectorizer::getElementwise(OpResult result) {
  Operation *op = result.getOwner();
  SmallVector<Value> operands;
  for (Value operand : op->getOperands())
    operands.push_back(get(operand));

  if (isa<arith::AddIOp, arith::SubIOp>(op)) {
    bool adds = isa<arith::AddIOp>(op);
    for (unsigned side : llvm::seq(adds ? 2 : 1)) {
      auto first = firstLane.find(op->getOperand(side));
      if (first == firstLane.end() || isVector(operands[1 - side]))
        continue;
      Index shift = b.index(operands[1 - side]);
      Index shifted = adds ? first->second + shift : first->second - shift;
      firstLane[result] = shifted;
    }
  }

  bool varies = llvm::any_of(operands, isVector);
  if (varies)
    for (Value &operand : operands)
      operand = b.splat(operand, lanes.count);
  // An unused lane must not divide by zero.
  if (varies && lanes.mask && isIntegerDivision(op)) {
    Value one =
        arith::ConstantOp::create(b, b.getOneAttr(operands[1].getType()));
    operands[1] = arith::SelectOp::create(b, lanes.mask, operands[1], one);
  }

  Operation *copy = b.clone(*op);
  copy->setOperands(operands);
  if (varies)
    for (Value value : copy->getResults())
      value.setType(VectorType::get(lanes.count, value.getType()));
  return copy->getResult(result.getResultNumber());
}

Value latebind::applyEpilogue(const IterationSpace &space, Block &epilogue,
                              const Point &point, const Loop &loop, Lanes lanes,
                              Value reduced) {
  // The extras come just before the result, and follow one argument.
  BodyVectorizer vectorizer(space, epilogue, point, loop, lanes,
                            int64_t(space.operands.size()) - 1 -
                                epilogue.getNumArguments());
  vectorizer.set(epilogue.getArgument(0), reduced);
  return vectorizer.getVector(epilogue.getTerminator()->getOperand(0));
}
