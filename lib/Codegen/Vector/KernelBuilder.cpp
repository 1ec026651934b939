//===- KernelBuilder.cpp - Index arithmetic, loops and vectors ------------===//

#include "KernelBuilder.h"

#include "Shuffles.h"
#include "latebind/Dialect/Kernel/KernelOps.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

static constexpr int64_t kCacheLine = 64;
/// The least work that repays handing it, and its data, to another core.
static constexpr int64_t kCyclesPerPart = 4096;
/// Parts count as equal if rounding them up adds no more than this fraction.
static constexpr int64_t kSlack = 8;

//===----------------------------------------------------------------------===//
// Index arithmetic
//===----------------------------------------------------------------------===//

std::optional<int64_t> Index::getConstant() const {
  return getConstantIntValue(value);
}

template <typename Op, typename... Attrs>
static Index apply(Index a, IndexLike b, Attrs... attrs) {
  KernelBuilder &builder = *a.builder;
  return builder.index(
      builder.createOrFold<Op>(attrs..., a.value, builder.index(b).value));
}

Index latebind::operator+(Index a, IndexLike b) {
  return apply<arith::AddIOp>(a, b);
}
Index latebind::operator-(Index a, IndexLike b) {
  return apply<arith::SubIOp>(a, b);
}
Index latebind::operator*(Index a, IndexLike b) {
  return apply<arith::MulIOp>(a, b);
}
Index latebind::operator/(Index a, IndexLike b) {
  return apply<arith::DivUIOp>(a, b);
}
Index latebind::operator%(Index a, IndexLike b) {
  return apply<arith::RemUIOp>(a, b);
}
Index latebind::ceilDiv(Index a, IndexLike b) {
  return (a + (a.builder->index(b) - 1)) / b;
}
Index latebind::min(Index a, IndexLike b) {
  return apply<arith::MinSIOp>(a, b);
}
Index latebind::max(Index a, IndexLike b) {
  return apply<arith::MaxSIOp>(a, b);
}
Value latebind::operator==(Index a, IndexLike b) {
  return apply<arith::CmpIOp>(a, b, arith::CmpIPredicate::eq).value;
}
Value latebind::operator<(Index a, IndexLike b) {
  return apply<arith::CmpIOp>(a, b, arith::CmpIPredicate::slt).value;
}

Index KernelBuilder::index(int64_t constant) {
  return index(arith::ConstantIndexOp::create(*this, constant).getResult());
}

Value KernelBuilder::flag(bool value) {
  return arith::ConstantOp::create(*this, getBoolAttr(value));
}

Value KernelBuilder::both(Value a, Value b) {
  if (getConstantIntValue(a))
    std::swap(a, b);
  return createOrFold<arith::AndIOp>(a, b);
}

Value KernelBuilder::either(Value a, Value b) {
  if (getConstantIntValue(a))
    std::swap(a, b);
  return createOrFold<arith::OrIOp>(a, b);
}

Value KernelBuilder::likely(Value condition) {
  if (getConstantIntValue(condition))
    return condition;
  return LLVM::ExpectOp::create(*this, condition, flag(true));
}

Value KernelBuilder::isWithin(Index position, Index size) {
  return apply<arith::CmpIOp>(position, size, arith::CmpIPredicate::ult).value;
}

Index KernelBuilder::select(Value condition, IndexLike ifTrue,
                            IndexLike ifFalse) {
  Index x = index(ifTrue), y = index(ifFalse);
  if (isEqualConstantIntOrValue(x.value, y.value))
    return x;
  return index(createOrFold<arith::SelectOp>(condition, x.value, y.value));
}

Index latebind::getBlockSize(Index size, Index begin, int64_t step) {
  if ((size % step).is(0) && !size.is(0))
    return size.builder->index(step);
  return min(size - begin, step);
}

int64_t latebind::fitLanes(int64_t lanes, Index size) {
  return std::clamp<int64_t>(
      llvm::PowerOf2Ceil(size.getConstant().value_or(lanes)), 1, lanes);
}

int64_t latebind::getLineElements(Type element) {
  return kCacheLine * 8 / element.getIntOrFloatBitWidth();
}

//===----------------------------------------------------------------------===//
// Threads
//===----------------------------------------------------------------------===//

Interval Share::of(Index size) const {
  return {size * part / parts, size * (part + 1) / parts};
}

Value Share::isEven(Index size) const {
  return (ceilDiv(size, parts) * parts - size) * kSlack < size + 1;
}

std::pair<Share, Share> Share::assign(Value toFirst) const {
  KernelBuilder &b = *part.builder;
  return {{b.select(toFirst, part, 0), b.select(toFirst, parts, 1)},
          {b.select(toFirst, 0, part), b.select(toFirst, 1, parts)}};
}

void KernelBuilder::parallel(Index cycles, function_ref<void(Share)> body) {
  Index mostParts = cycles / kCyclesPerPart;
  // Only a kernel of its own can be given to threads.
  auto function = dyn_cast<FunctionOpInterface>(getBlock()->getParentOp());
  if (mostParts.getConstant().value_or(2) < 2 || !function ||
      function.isPublic() ||
      function->hasAttr(kernel::KernelDialect::kSerialAttrName))
    return body(getWhole());
  auto op = kernel::ParallelOp::create(*this, mostParts.value);
  InsertionGuard guard(*this);
  Block *block =
      createBlock(&op.getRegion(), {}, {getIndexType(), getIndexType()},
                  {getLoc(), getLoc()});
  body({index(block->getArgument(0)), index(block->getArgument(1))});
}

void KernelBuilder::parallel(Index cycles, Index threads,
                             function_ref<void(Share)> body) {
  parallel(min(cycles, threads * kCyclesPerPart), body);
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

Values KernelBuilder::fold(IndexLike begin, IndexLike end, IndexLike step,
                           ValueRange initial,
                           function_ref<Values(Index, ValueRange)> body) {
  Index first = index(begin), last = index(end), stride = index(step);
  if (std::optional<int64_t> span = (last - first).getConstant()) {
    if (*span <= 0)
      return initial;
    if (*span <= stride.getConstant().value_or(0))
      return body(first, initial);
  }
  auto op =
      scf::ForOp::create(*this, first.value, last.value, stride.value, initial,
                         [](OpBuilder &, Location, Value, ValueRange) {});
  InsertionGuard guard(*this);
  setInsertionPointToEnd(op.getBody());
  scf::YieldOp::create(
      *this, body(index(op.getInductionVar()), op.getRegionIterArgs()));
  return op.getResults();
}

void KernelBuilder::loop(IndexLike begin, IndexLike end, IndexLike step,
                         function_ref<void(Index)> body) {
  fold(begin, end, step, {}, [&](Index position, ValueRange) {
    body(position);
    return Values();
  });
}

void KernelBuilder::vectorLoop(Index size, int64_t lanes, Share share,
                               function_ref<void(Index, Lanes)> body) {
  Index rest = size % lanes;
  Interval vectors = share.of(size / lanes);
  loop(vectors.begin * lanes, vectors.end * lanes, lanes,
       [&](Index position) { body(position, {lanes}); });
  branch(both(index(0) < rest, share.part + 1 == share.parts),
         [&] { body(size - rest, firstLanes(rest, lanes)); });
}

Values KernelBuilder::choose(Value condition, function_ref<Values()> ifTrue,
                             function_ref<Values()> ifFalse) {
  if (std::optional<int64_t> known = getConstantIntValue(condition))
    return *known ? ifTrue() : ifFalse();
  // The bodies decide the result types, but must be inside the function while
  // they are built, for `allocate` to find it. So they start in a stand-in.
  auto standIn =
      scf::IfOp::create(*this, TypeRange(), condition,
                        /*addThenBlock=*/true, /*addElseBlock=*/true);
  for (auto [region, body] :
       llvm::zip(standIn->getRegions(), std::array{ifTrue, ifFalse})) {
    InsertionGuard guard(*this);
    setInsertionPointToEnd(&region.front());
    scf::YieldOp::create(*this, body());
  }
  auto op = scf::IfOp::create(*this, standIn.thenYield().getOperandTypes(),
                              condition);
  op.getThenRegion().takeBody(standIn.getThenRegion());
  op.getElseRegion().takeBody(standIn.getElseRegion());
  standIn.erase();
  return op.getResults();
}

void KernelBuilder::branch(Value condition, function_ref<void()> ifTrue,
                           function_ref<void()> ifFalse) {
  auto wrap = [](function_ref<void()> body) {
    return [body] {
      if (body)
        body();
      return Values();
    };
  };
  choose(condition, wrap(ifTrue), wrap(ifFalse));
}

//===----------------------------------------------------------------------===//
// Vectors
//===----------------------------------------------------------------------===//

Lanes KernelBuilder::firstLanes(Index used, int64_t count) {
  if (used.is(count))
    return {count};
  Value bound = createOrFold<arith::IndexCastOp>(getI32Type(), used.value);
  return {count, createOrFold<arith::CmpIOp>(arith::CmpIPredicate::slt,
                                             iota(getI32Type(), count),
                                             splat(bound, count))};
}

Value KernelBuilder::getMask(Lanes lanes) {
  return lanes.mask ? lanes.mask : splat(flag(true), lanes.count);
}

Value KernelBuilder::iota(Type element, int64_t count) {
  SmallVector<Attribute> values;
  for (int64_t lane : llvm::seq(count))
    values.push_back(getIntegerAttr(element, lane));
  return arith::ConstantOp::create(
      *this, DenseElementsAttr::get(VectorType::get(count, element), values));
}

Value KernelBuilder::zeros(Type element, int64_t count) {
  return arith::ConstantOp::create(
      *this, getZeroAttr(VectorType::get(count, element)));
}

Value KernelBuilder::splat(Value value, int64_t count) {
  if (isa<VectorType>(value.getType()))
    return value;
  return createOrFold<vector::BroadcastOp>(
      VectorType::get(count, value.getType()), value);
}

Value KernelBuilder::splatBits(Value word, int64_t count) {
  auto type = cast<VectorType>(word.getType());
  Value bits = vector::ExtractOp::create(
      *this,
      vector::BitCastOp::create(*this, VectorType::get(1, getI32Type()), word),
      0);
  return vector::BitCastOp::create(
      *this,
      VectorType::get(count * type.getNumElements(), type.getElementType()),
      splat(bits, count));
}

Value KernelBuilder::concatenate(ArrayRef<Value> vectors) {
  if (vectors.size() == 1)
    return vectors.front();
  Value low = concatenate(vectors.take_front(vectors.size() / 2));
  Value high = concatenate(vectors.drop_front(vectors.size() / 2));
  return vector::ShuffleOp::create(
      *this, low, high, llvm::to_vector(llvm::seq(2 * getLaneCount(low))));
}

Value KernelBuilder::packBytes(ArrayRef<Value> vectors) {
  Value joined = concatenate(vectors);
  int64_t count = getLaneCount(joined);
  auto getBound = [&](int64_t bound) {
    return splat(arith::ConstantIntOp::create(*this, getI32Type(), bound),
                 count);
  };
  // The instructions that pack saturate anyway.
  joined = arith::MaxSIOp::create(*this, joined, getBound(INT8_MIN));
  joined = arith::MinSIOp::create(*this, joined, getBound(INT8_MAX));
  return arith::TruncIOp::create(*this, VectorType::get(count, getI8Type()),
                                 joined);
}

std::pair<Value, Value> KernelBuilder::unzip(Value low, Value high) {
  int64_t count = cast<VectorType>(low.getType()).getNumElements();
  auto take = [&](int64_t first) -> Value {
    return vector::ShuffleOp::create(
        *this, low, high,
        llvm::map_to_vector(llvm::seq(count),
                            [&](int64_t lane) { return 2 * lane + first; }));
  };
  Value even = take(0);
  return {even, take(1)};
}

Value KernelBuilder::add(Value x, Value y) {
  if (isa<FloatType>(getElementTypeOrSelf(x)))
    return arith::AddFOp::create(*this, x, y);
  return arith::AddIOp::create(*this, x, y);
}

Value KernelBuilder::multiplyAdd(Value x, Value y, Value sum) {
  // This becomes `llvm.fmuladd`, which is fused only where the CPU can.
  return vector::FMAOp::create(*this, x, y, sum);
}

static Value keepExtreme(KernelBuilder &b, arith::CmpFPredicate wins,
                         Value extreme, Value next) {
  Value winner = arith::SelectOp::create(
      b, arith::CmpFOp::create(b, wins, next, extreme), next, extreme);
  // To choose the NaN whose bits are all set takes only an `or`.
  auto element = cast<FloatType>(getElementTypeOrSelf(next));
  Value nan = arith::ConstantFloatOp::create(
      b, element, APFloat::getAllOnesValue(element.getFloatSemantics()));
  if (isa<VectorType>(next.getType()))
    nan = b.splat(nan, getLaneCount(next));
  Value isNaN = arith::CmpFOp::create(b, arith::CmpFPredicate::UNO, next, next);
  return arith::SelectOp::create(b, isNaN, nan, winner);
}

Value KernelBuilder::maximum(Value greatest, Value next) {
  return keepExtreme(*this, arith::CmpFPredicate::OGT, greatest, next);
}

Value KernelBuilder::minimum(Value least, Value next) {
  return keepExtreme(*this, arith::CmpFPredicate::OLT, least, next);
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Address KernelBuilder::flatten(Value memref, SmallVectorImpl<Index> &strides) {
  auto type = cast<MemRefType>(memref.getType());
  auto layout = memref::ExtractStridedMetadataOp::create(*this, memref);
  auto [staticStrides, staticOffset] = type.getStridesAndOffset();
  auto mix = [&](int64_t known, Value value) {
    return ShapedType::isDynamic(known) ? index(value) : index(known);
  };
  Index offset = mix(staticOffset, layout.getOffset());
  Index extent = offset + 1;
  for (int64_t dim : llvm::seq(type.getRank())) {
    strides.push_back(mix(staticStrides[dim], layout.getStrides()[dim]));
    extent = extent + (index(layout.getSizes()[dim]) - 1) * strides.back();
  }
  Value flat = memref::ReinterpretCastOp::create(
      *this, MemRefType::get({ShapedType::kDynamic}, type.getElementType()),
      layout.getBaseBuffer(), OpFoldResult(getIndexAttr(0)),
      OpFoldResult(max(extent, 0).value), OpFoldResult(getIndexAttr(1)));
  return {flat, offset};
}

Address KernelBuilder::allocate(Type element, int64_t count) {
  InsertionGuard guard(*this);
  Operation *scope = getBlock()->getParentOp();
  while (!isa<kernel::ParallelOp, FunctionOpInterface>(scope))
    scope = scope->getParentOp();
  setInsertionPointToStart(&scope->getRegion(0).front());
  Value memory = memref::AllocaOp::create(
      *this, MemRefType::get(count, element), getI64IntegerAttr(kCacheLine));
  return {memref::CastOp::create(
              *this, MemRefType::get({ShapedType::kDynamic}, element), memory),
          index(0)};
}

Value KernelBuilder::loadScalar(Address address) {
  return memref::LoadOp::create(*this, address.buffer, address.offset.value);
}

void KernelBuilder::storeScalar(Value value, Address address) {
  memref::StoreOp::create(*this, value, address.buffer, address.offset.value);
}

Value KernelBuilder::getLaneOffsets(Index stride, int64_t count) {
  return createOrFold<arith::MulIOp>(iota(getIndexType(), count),
                                     splat(stride.value, count));
}

Value KernelBuilder::load(Address address, IndexLike stride, Lanes lanes) {
  Index step = index(stride);
  if (step.is(0))
    return loadScalar(address);
  if (!step.is(1))
    return gather(address, getLaneOffsets(step, lanes.count), lanes);
  Type element = getElementTypeOrSelf(address.buffer);
  auto type = VectorType::get(lanes.count, element);
  if (!lanes.mask)
    return vector::LoadOp::create(*this, type, address.buffer,
                                  address.offset.value);
  return vector::MaskedLoadOp::create(*this, type, address.buffer,
                                      address.offset.value, lanes.mask,
                                      zeros(element, lanes.count));
}

Value KernelBuilder::loadIf(Value condition, Address address, IndexLike stride,
                            Lanes lanes) {
  return choose(
      condition,
      [&]() -> Values {
        return {splat(load(address, stride, lanes), lanes.count)};
      },
      [&]() -> Values {
        return {zeros(getElementTypeOrSelf(address.buffer), lanes.count)};
      })[0];
}

void KernelBuilder::store(Value value, Address address, IndexLike stride,
                          Lanes lanes) {
  Index step = index(stride);
  value = splat(value, lanes.count);
  Value offset = address.offset.value;
  DenseElementsAttr mask;
  if (!step.is(1)) {
    vector::ScatterOp::create(*this, Type(), address.buffer, offset,
                              getLaneOffsets(step, lanes.count), getMask(lanes),
                              value);
  } else if (!lanes.mask) {
    vector::StoreOp::create(*this, value, address.buffer, offset);
  } else if (!matchPattern(lanes.mask, m_Constant(&mask))) {
    vector::MaskedStoreOp::create(*this, address.buffer, offset, lanes.mask,
                                  value);
  } else {
    // A masked store is slow on AMD's AVX2, and NEON has none.
    int64_t used = llvm::count(mask.getValues<bool>(), true);
    for (int64_t first = 0, size = 0; first < used; first += size) {
      size = int64_t(llvm::bit_floor(uint64_t(used - first)));
      Value piece = vector::ShuffleOp::create(
          *this, value, value, llvm::to_vector(llvm::seq(first, first + size)));
      store(piece, address + first, /*stride=*/1, {size});
    }
  }
}

void KernelBuilder::prefetch(Address address, int64_t count, Cache cache) {
  int64_t line = getLineElements(getElementTypeOrSelf(address.buffer));
  for (int64_t first = 0; first < count; first += line)
    memref::PrefetchOp::create(
        *this, address.buffer, (address.offset + first).value,
        /*isWrite=*/false, /*localityHint=*/cache == Cache::L1 ? 3 : 2,
        /*isDataCache=*/true);
}

void KernelBuilder::copyTransposed(Address from, Index fromStride, Index rows,
                                   Lanes columns, Address to,
                                   IndexLike toStride) {
  int64_t count = columns.count;
  Values square;
  for (int64_t row : llvm::seq(count))
    square.push_back(
        load(from + min(rows - 1, row) * fromStride, /*stride=*/1, columns));
  transposeSquare(*this, square);
  for (auto [row, vector] : llvm::enumerate(square))
    store(vector, to + index(toStride) * row, /*stride=*/1, {count});
}
