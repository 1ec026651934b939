//===- RoutineBuilder.cpp - Loops that depend on their data ---------------===//

#include "RoutineBuilder.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

Index RoutineBuilder::getSize(Value buffer, int64_t dim) {
  return index(createOrFold<memref::DimOp>(buffer, dim));
}

Address RoutineBuilder::getStart(Value buffer) {
  SmallVector<Index> strides;
  return flatten(buffer, strides);
}

Index RoutineBuilder::toIndex(Value integer) {
  return index(createOrFold<arith::IndexCastOp>(getIndexType(), integer));
}

Value RoutineBuilder::fromIndex(Index number, Type integerType) {
  return createOrFold<arith::IndexCastOp>(integerType, number.value);
}

Value RoutineBuilder::integerLike(Value like, int64_t value) {
  unsigned width = getElementTypeOrSelf(like).getIntOrFloatBitWidth();
  return createScalarOrSplatConstant(*this, getLoc(), like.getType(),
                                     APInt(width, value, /*isSigned=*/true));
}

Value RoutineBuilder::floatLike(Value like, double value) {
  return arith::ConstantOp::create(
      *this, getFloatAttr(getElementTypeOrSelf(like), value));
}

Value RoutineBuilder::exceeds(Value x, Value y) {
  return arith::CmpFOp::create(*this, arith::CmpFPredicate::OGT, x, y);
}

Value RoutineBuilder::lanesFrom(Index first, int64_t count) {
  return arith::CmpIOp::create(*this, arith::CmpIPredicate::sge,
                               iota(getI32Type(), count),
                               splat(fromIndex(first, getI32Type()), count));
}

Values RoutineBuilder::repeatWhile(ValueRange initial,
                                   function_ref<Value(ValueRange)> holds,
                                   function_ref<Values(ValueRange)> step) {
  auto op = scf::WhileOp::create(*this, initial.getTypes(), initial,
                                 /*beforeBuilder=*/nullptr,
                                 /*afterBuilder=*/nullptr);
  InsertionGuard guard(*this);
  setInsertionPointToEnd(op.getBeforeBody());
  scf::ConditionOp::create(*this, holds(op.getBeforeArguments()),
                           op.getBeforeArguments());
  setInsertionPointToEnd(op.getAfterBody());
  scf::YieldOp::create(*this, step(op.getAfterArguments()));
  return op.getResults();
}

void RoutineBuilder::forEachGroup(Interval items, int64_t size,
                                  function_ref<void(Index, int64_t)> body) {
  Index grouped = items.end - (items.end - items.begin) % size;
  loop(items.begin, grouped, size, [&](Index first) { body(first, size); });
  loop(grouped, items.end, 1, [&](Index item) { body(item, 1); });
}

Values RoutineBuilder::foldVectors(
    Index size, int64_t lanes, ValueRange initial,
    function_ref<Values(Index, Lanes, ValueRange)> body) {
  Index rest = size % lanes, whole = size - rest;
  Values state =
      fold(0, whole, lanes, initial, [&](Index first, ValueRange now) {
        return body(first, {lanes}, now);
      });
  return choose(
      rest == 0, [&] { return state; },
      [&] { return body(whole, firstLanes(rest, lanes), state); });
}

Value RoutineBuilder::toBits(Value mask) {
  Type bits = getIntegerType(cast<VectorType>(mask.getType()).getNumElements());
  return vector::ExtractOp::create(
      *this, vector::BitCastOp::create(*this, VectorType::get(1, bits), mask),
      0);
}

Index RoutineBuilder::countBits(Value bits) {
  return toIndex(math::CtPopOp::create(*this, bits));
}

void RoutineBuilder::forEachBit(Value bits, Interval items,
                                function_ref<void(Index, Index)> body) {
  fold(items.begin, items.end, 1, bits,
       [&](Index item, ValueRange left) -> Values {
         body(item,
              toIndex(math::CountTrailingZerosOp::create(*this, left[0])));
         Value less = add(left[0], integerLike(bits, -1));
         return {arith::AndIOp::create(*this, left[0], less)};
       });
}

void RoutineBuilder::forEachRow(
    Index rows, Index cycles, ValueRange scratch,
    function_ref<void(Index, ArrayRef<Address>)> body) {
  Index threads = scratch.empty() ? rows : getSize(scratch.front(), 0);
  parallel(select(index(1) < rows, rows * cycles, 0), [&](Share share) {
    share.parts = min(share.parts, threads);
    branch(share.part < share.parts, [&] {
      SmallVector<Address> own;
      for (Value buffer : scratch)
        own.push_back(getStart(buffer) + share.part * getSize(buffer, 1));
      Interval range = share.of(rows);
      loop(range.begin, range.end, 1, [&](Index row) { body(row, own); });
    });
  });
}
