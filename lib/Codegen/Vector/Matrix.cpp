//===- Matrix.cpp - Products and copies within a larger kernel ------------===//

#include "Matrix.h"

#include "Emitters.h"
#include "Shuffles.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

Matrix Matrix::dense(Address start, IndexLike rows, IndexLike columns) {
  KernelBuilder &b = *start.offset.builder;
  return {start, b.index(rows), b.index(columns), b.index(columns), b.index(1)};
}

void latebind::storeColumns(const Matrix &from, Address to, int64_t height,
                            int64_t lanes) {
  KernelBuilder &b = *from.rows.builder;
  auto copySquares = [&] {
    b.loop(0, height, lanes, [&](Index row) {
      Index first = min(row, from.rows - 1);
      b.vectorLoop(from.columns, lanes, [&](Index column, Lanes used) {
        b.copyTransposed(from.start + first * from.rowStride + column,
                         from.rowStride, from.rows - first, used,
                         to + column * height + row, height);
      });
    });
  };
  auto copyElements = [&] {
    b.loop(0, from.columns, 1, [&](Index column) {
      Address source = from.start + column * from.columnStride;
      auto copy = [&](Index row, Index sourceRow) {
        b.storeScalar(b.loadScalar(source + sourceRow * from.rowStride),
                      to + column * height + row);
      };
      b.loop(0, from.rows, 1, [&](Index row) { copy(row, row); });
      b.loop(from.rows, height, 1,
             [&](Index row) { copy(row, from.rows - 1); });
    });
  };
  b.branch(b.both(from.columnStride == 1, b.flag(!from.columns.is(1))),
           copySquares, copyElements);
}

/// Returns the total of each of `vectors`, which are as many as their lanes.
static Value addLanesOfEach(KernelBuilder &b, Values vectors) {
  int64_t lanes = vectors.size();
  for (int64_t gap = 1; gap < lanes; gap *= 2) {
    Values halved;
    for (size_t pair = 0; pair < vectors.size(); pair += 2) {
      auto [even, odd] = swapBlocks(b, vectors[pair], vectors[pair + 1], gap);
      halved.push_back(b.add(even, odd));
    }
    vectors = halved;
  }
  return vectors.front();
}

void latebind::storeDotProducts(const Matrix &matrix, Address vector,
                                Address to, int64_t lanes) {
  KernelBuilder &b = *matrix.rows.builder;
  Index rest = matrix.columns % lanes, whole = matrix.columns - rest;
  b.loop(0, matrix.rows, lanes, [&](Index first) {
    SmallVector<Address> rows;
    for (int64_t row : llvm::seq(lanes))
      rows.push_back(matrix.start +
                     min(first + row, matrix.rows - 1) * matrix.rowStride);
    auto addTerms = [&](Index column, Lanes used, ValueRange earlier) {
      Value factors = b.load(vector + column, /*stride=*/1, {lanes});
      Values sums;
      for (auto [row, sum] : llvm::zip(rows, earlier))
        sums.push_back(b.multiplyAdd(b.load(row + column, /*stride=*/1, used),
                                     factors, sum));
      return sums;
    };
    Values sums =
        b.fold(0, whole, lanes,
               Values(lanes, b.zeros(getElementTypeOrSelf(to.buffer), lanes)),
               [&](Index column, ValueRange earlier) {
                 return addTerms(column, {lanes}, earlier);
               });
    if (!rest.is(0))
      sums = addTerms(whole, b.firstLanes(rest, lanes), sums);
    b.store(addLanesOfEach(b, sums), to + first, /*stride=*/1, {lanes});
  });
}

/// Returns a memref that is static in all that is constant.
static Value createView(Address start, ArrayRef<Index> sizes,
                        ArrayRef<Index> strides) {
  auto mix = [](ArrayRef<Index> list) {
    return llvm::map_to_vector(
        list, [](Index index) { return getAsOpFoldResult(index.value); });
  };
  return memref::ReinterpretCastOp::create(
      *start.offset.builder, start.buffer,
      getAsOpFoldResult(start.offset.value), mix(sizes), mix(strides));
}

static Value createView(const Matrix &matrix) {
  return createView(matrix.start, {matrix.rows, matrix.columns},
                    {matrix.rowStride, matrix.columnStride});
}

void BlockProduct::emit(const CpuTarget &target) const {
  KernelBuilder &b = *lhs.rows.builder;
  auto getMap = [&](ArrayRef<unsigned> loops) {
    return AffineMap::getMultiDimMapWithTargets(3, loops, b.getContext());
  };
  constexpr unsigned kRow = 0, kColumn = 1, kStep = 2;
  bool isPacked = !panelCopy;
  Value right = isPacked
                    ? createView(rhs.start, rhs.rows * rhs.columns, b.index(1))
                    : createView(rhs);
  Value init = createView(result);
  SmallVector<Value> extras;
  SmallVector<AffineMap> maps{getMap({kRow, kStep}),
                              isPacked ? getMap({}) : getMap({kStep, kColumn})};
  if (decay)
    extras = {init, createView(*decay)};
  maps.append(extras.size() + 1, getMap({kRow, kColumn}));

  auto op = kernel::MatmulOp::create(b, Type(), createView(lhs), right, extras,
                                     init, b.getAffineMapArrayAttr(maps),
                                     tiling, isPacked, /*distance=*/false,
                                     /*window=*/nullptr, /*reads=*/nullptr);
  Type element = getElementTypeOrSelf(init);
  {
    OpBuilder::InsertionGuard guard(b);
    Block *epilogue = b.createBlock(&op.getEpilogue());
    auto addArgument = [&] {
      return epilogue->addArgument(element, b.getLoc());
    };
    Value sum = addArgument();
    if (decay) {
      Value old = addArgument(), factor = addArgument();
      sum = b.add(sum, arith::MulFOp::create(b, old, factor));
    }
    kernel::YieldOp::create(b, sum);
  }

  Value zero = KernelBuilder(op).index(0).value;
  RowBlock all{/*depth=*/1,    zero,
               lhs.rows.value, /*skipped=*/zero,
               /*scratch=*/{}, {{element, panelCopy}}};
  emitMatmul(op, target, &all);
  op.erase();
}
