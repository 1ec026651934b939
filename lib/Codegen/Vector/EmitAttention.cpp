//===- EmitAttention.cpp - Vector code for attention ----------------------===//
//
// A few queries at a time stay on the stack with their results, while the keys
// and values pass by in blocks. Those are read where they lie.
//
// With many queries, the lanes run across a panel of them. The products are
// then `keys @ queries^T` and `values^T @ weights`, whose right operands are
// panels already, and the softmax never combines lanes. A few queries would
// leave most lanes idle, so they are the rows of their products instead.
//
//===----------------------------------------------------------------------===//

#include "../MicroKernels/MicroKernel.h"
#include "Emitters.h"
#include "Matrix.h"
#include "Nest.h"
#include "RunningSoftmax.h"
#include "latebind/Dialect/Kernel/Subscripts.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace latebind;
using kernel::AttentionOp;
using Values = KernelBuilder::Values;

/// The stack for queries and their results, in elements.
static constexpr int64_t kWorkspace = 8 << 10;
/// The most keys in a panel's block, which tiles of 6 or 8 rows fill.
static constexpr int64_t kPanelKeys = 96;
/// The stack for the products of such a block, and for its part of the extras.
static constexpr int64_t kPanelBlockBytes = 16 << 10;
/// The most keys and queries in a block, when queries are rows.
static constexpr int64_t kRowKeys = 64, kBlockRows = 4;
/// The widest tile of one row, which leaves registers for the operands.
static constexpr int64_t kMaxRowVectors = 12, kMaxRowColumns = 96;

namespace {

class AttentionEmitter {
public:
  AttentionEmitter(AttentionOp op, const CpuTarget &target);

  void emit();

private:
  void resolveSizes();
  int64_t choosePanelVectors() const;
  int64_t choosePanelKeys() const;
  int64_t getTileVectors() const;
  kernel::TilingAttr getTiling(int64_t rows, int64_t vectors,
                               int64_t blockDepth);

  void emitPanels(Share share);
  void emitPanelBlock(RunningSoftmax &softmax, const Point &start, Index count,
                      Value largest);
  Value findLargest(const Point &head);
  Value boundProducts(Address panel, Value largest);

  void emitRows(Share share);
  void emitRowBlock(RunningSoftmax &softmax, const Point &head,
                    const Nest &rows, Index first, Index count);
  void multiplyRow(const Matrix &keyBlock, Address query, Address products);
  kernel::TilingAttr getRowTiling(int64_t columns);

  Matrix getMatrix(const Point &start, unsigned operand, const Loop &down,
                   Index rows, const Loop &across) const {
    return {start.addresses[operand], rows, across.size, down.strides[operand],
            across.strides[operand]};
  }
  /// Returns the keys and the values, each with the loop along its rows.
  std::array<std::pair<unsigned, const Loop *>, 2> getKeyOperands() const {
    return {{{AttentionOp::kKey, &depth}, {AttentionOp::kValue, &width}}};
  }
  void clear(Address address, int64_t count);
  void storeResult(const Point &point, Address sums, Address factor);

  AttentionOp op;
  const CpuTarget &target;
  KernelBuilder b;
  IterationSpace space;
  const MicroKernel::TileLimits &limits;
  unsigned output;
  ArrayRef<Loop> outer;
  Loop &queries, &keys, &depth, &width;
  int64_t lanes;
  /// The depth and the width, in whole registers.
  int64_t paddedDepth, paddedWidth;
  /// The queries in a panel, the keys in its block, and the panels at a time.
  int64_t panelQueries, panelKeys, panels;
  /// The keys in a block of rows, each of which finds them in the cache.
  int64_t rowKeys;
  /// These are on the stack of the thread that runs them.
  Address workspace, weights;
};

} // namespace

AttentionEmitter::AttentionEmitter(AttentionOp op, const CpuTarget &target)
    : op(op), target(target), b(op), space(b, op->getOperands(), op.getMaps()),
      limits(
          findMicroKernel({DType::F32, DType::F32, DType::F32}, target)->tile),
      output(op->getNumOperands() - 1),
      outer(ArrayRef(space.loops).take_front(op.getQueryLoop())),
      queries(space.loops[op.getQueryLoop()]),
      keys(space.loops[op.getKeyLoop()]), depth(space.loops[op.getDepthLoop()]),
      width(space.loops[op.getWidthLoop()]),
      lanes(target.vectorBytes / sizeof(float)) {
  resolveSizes();
  paddedDepth = llvm::alignTo(*depth.size.getConstant(), lanes);
  paddedWidth = llvm::alignTo(*width.size.getConstant(), lanes);
  panelQueries = choosePanelVectors() * lanes;
  panelKeys = choosePanelKeys();
  int64_t keyBytes = paddedDepth * sizeof(float);
  rowKeys = kRowKeys * keyBytes > target.l1Bytes / 2 ? kRowKeys / 2 : kRowKeys;
  panels = std::max<int64_t>(
      1, kWorkspace / (panelQueries * (paddedDepth + paddedWidth)));
}

/// Takes the loops' sizes from the operands that cannot repeat, and makes the
/// others repeat where they have size 1.
void AttentionEmitter::resolveSizes() {
  auto getSize = [&](const Loop &loop, unsigned operand) {
    return b.index(b.createOrFold<memref::DimOp>(op.getOperand(operand),
                                                 *loop.dims[operand]));
  };
  for (Loop &loop : MutableArrayRef(space.loops).take_front(keys.id)) {
    AffineExpr subscript = space.maps[output].getResult(*loop.dims[output]);
    loop.size = getSize(loop, output) / getCoefficient(subscript, loop.id);
  }
  if (op.getHeadsPerKey() > 1)
    space.loops[queries.id - 1].size = b.index(op.getHeadsPerKey());
  keys.size = getSize(keys, AttentionOp::kValue);

  for (Loop &loop : MutableArrayRef(space.loops).take_front(depth.id))
    for (unsigned input : llvm::seq(output))
      if (loop.dims[input] && (&loop != &keys || input != AttentionOp::kValue))
        loop.strides[input] =
            b.select(getSize(loop, input) == 1, 0, loop.strides[input]);
}

//===----------------------------------------------------------------------===//
// Sizes of tiles and blocks
//===----------------------------------------------------------------------===//

/// A tile is narrow, since the last one is padded.
int64_t AttentionEmitter::getTileVectors() const {
  return target.vectorRegisters > 16 && lanes < 8 ? 4 : 2;
}

/// A short, static length gets panels that it fills.
int64_t AttentionEmitter::choosePanelVectors() const {
  int64_t vectors = getTileVectors();
  int64_t all = ceilDiv(queries.size, lanes).getConstant().value_or(0);
  while (all % vectors != 0 && all < 2 * vectors)
    vectors /= 2;
  int64_t fitting = kWorkspace / (lanes * (paddedDepth + paddedWidth));
  return llvm::bit_floor<uint64_t>(std::min(vectors, fitting));
}

int64_t AttentionEmitter::choosePanelKeys() const {
  int64_t bits = 32;
  for (unsigned extra : llvm::seq<unsigned>(AttentionOp::kFirstExtra, output))
    if (queries.dims[extra] && keys.dims[extra])
      bits +=
          getElementTypeOrSelf(space.operands[extra]).getIntOrFloatBitWidth();
  int64_t fitting = kPanelBlockBytes * 8 / (bits * panelQueries);
  return std::clamp<int64_t>(llvm::alignDown(fitting, lanes), lanes,
                             kPanelKeys);
}

kernel::TilingAttr AttentionEmitter::getTiling(int64_t rows, int64_t vectors,
                                               int64_t blockDepth) {
  // No product here has as many rows as the workspace has elements.
  return kernel::TilingAttr::get(
      b.getContext(), rows, vectors, lanes, /*rowPanels=*/1,
      /*blockTiles=*/kWorkspace, blockDepth, /*rowPrefetch=*/0,
      /*depthLanes=*/1, /*depthRun=*/1, /*panels=*/1, /*rowSkipsZeros=*/false,
      /*laneDepth=*/1);
}

/// Returns a tiling for one row, whose tiles are equally wide.
kernel::TilingAttr AttentionEmitter::getRowTiling(int64_t columns) {
  int64_t vectors = llvm::divideCeilSigned(columns, lanes);
  int64_t tiles = llvm::divideCeilSigned(
      vectors, std::min(kMaxRowVectors, kMaxRowColumns / lanes));
  return getTiling(/*rows=*/1, llvm::divideCeilSigned(vectors, tiles),
                   kRowKeys);
}

//===----------------------------------------------------------------------===//
// Results
//===----------------------------------------------------------------------===//

void AttentionEmitter::clear(Address address, int64_t count) {
  b.loop(0, count, lanes, [&](Index first) {
    b.store(b.zeros(b.getF32Type(), lanes), address + first, /*stride=*/1,
            {lanes});
  });
}

/// Stores the row of the result at `point`: its `sums` times a `factor`.
void AttentionEmitter::storeResult(const Point &point, Address sums,
                                   Address factor) {
  Value factors = b.splat(b.loadScalar(factor), lanes);
  b.vectorLoop(width.size, lanes, [&](Index column, Lanes used) {
    Value sum = b.load(sums + column, /*stride=*/1, {lanes});
    b.store(arith::MulFOp::create(b, sum, factors),
            point.advance(width, column).addresses[output],
            width.strides[output], used);
  });
}

//===----------------------------------------------------------------------===//
// Panels of queries
//===----------------------------------------------------------------------===//

/// Returns the largest magnitude among the keys and values of a head. They are
/// compared as integers, among which a NaN is the largest of all.
Value AttentionEmitter::findLargest(const Point &head) {
  auto integers = VectorType::get(lanes, b.getI32Type());
  auto takeKey = [&](Index key, ValueRange earlier) -> Values {
    Point start = head.advance(keys, key);
    Value largest = earlier[0];
    for (auto [operand, along] : getKeyOperands()) {
      int64_t size = *along->size.getConstant();
      for (int64_t first = 0; first < size; first += lanes) {
        Value elements =
            b.load(start.advance(*along, b.index(first)).addresses[operand],
                   along->strides[operand],
                   b.firstLanes(b.index(std::min(size - first, lanes)), lanes));
        Value sizes = math::AbsFOp::create(b, b.splat(elements, lanes));
        largest = arith::MaxSIOp::create(
            b, largest, arith::BitcastOp::create(b, integers, sizes));
      }
    }
    return {largest};
  };
  Value largest =
      b.fold(0, keys.size, 1, b.zeros(b.getI32Type(), lanes), takeKey)[0];
  return arith::BitcastOp::create(
      b, b.getF32Type(),
      vector::ReductionOp::create(b, vector::CombiningKind::MAXSI, largest));
}

/// Returns what no product of each query can exceed in magnitude, however it is
/// rounded. That is not finite if any key or value is not, so a hidden value
/// that would give NaN when multiplied by zero is never skipped.
Value AttentionEmitter::boundProducts(Address panel, Value largest) {
  Value norms =
      b.fold(0, depth.size, 1, b.zeros(b.getF32Type(), panelQueries),
             [&](Index step, ValueRange sum) -> Values {
               Value elements = b.load(panel + step * panelQueries,
                                       /*stride=*/1, {panelQueries});
               return {b.add(sum[0], math::AbsFOp::create(b, elements))};
             })[0];
  return arith::MulFOp::create(b, norms,
                               b.splat(b.add(largest, largest), panelQueries));
}

/// Emits `count` queries from `start`. Keys are skipped unless `largest` is
/// null.
void AttentionEmitter::emitPanelBlock(RunningSoftmax &softmax,
                                      const Point &start, Index count,
                                      Value largest) {
  Address bounds = b.allocate(b.getF32Type(), panels * panelQueries);
  struct Panel {
    Index slot, queries;
    Point start;
    /// The queries and the sums of the values, both with a column for each.
    Address elements, sums, bounds;
  };
  auto forEachPanel = [&](function_ref<void(const Panel &)> body) {
    b.loop(0, ceilDiv(count, panelQueries), 1, [&](Index slot) {
      Index first = slot * panelQueries;
      Address elements = workspace + first * (paddedDepth + paddedWidth);
      body({slot, getBlockSize(count, first, panelQueries),
            start.advance(queries, first), elements,
            elements + paddedDepth * panelQueries, bounds + first});
    });
  };

  forEachPanel([&](const Panel &panel) {
    storeColumns(getMatrix(panel.start, AttentionOp::kQuery, queries,
                           panel.queries, depth),
                 panel.elements, panelQueries, lanes);
    clear(panel.sums, paddedWidth * panelQueries);
    softmax.reset(panel.slot);
    if (largest)
      b.store(boundProducts(panel.elements, largest), panel.bounds,
              /*stride=*/1, {panelQueries});
  });

  int64_t vectors = panelQueries / lanes,
          rows = limits.getRows(vectors, target.vectorRegisters);
  auto takeKeys = [&](const Panel &panel, const RunningSoftmax::Block &block) {
    Matrix products = Matrix::dense(weights, block.keys, panelQueries);
    BlockProduct{
        getMatrix(block.start, AttentionOp::kKey, keys, block.keys, depth),
        Matrix::dense(panel.elements, depth.size, panelQueries), products,
        getTiling(rows, vectors, paddedDepth)}
        .emit(target);
    // Between them, the panels prefetch the next block.
    softmax.weigh(block, weights, [&](Index key) {
      Point next = block.start.advance(keys, key + panelKeys);
      for (auto [operand, along] : getKeyOperands()) {
        int64_t part =
            llvm::divideCeilSigned(*along->size.getConstant(), panels);
        if (along->strides[operand].is(1))
          b.prefetch(next.addresses[operand] + panel.slot * part, part,
                     Cache::L2);
      }
    });
    BlockProduct{
        getMatrix(block.start, AttentionOp::kValue, keys, block.keys, width)
            .transposed(),
        products,
        Matrix::dense(panel.sums, width.size, panelQueries),
        getTiling(rows, vectors, panelKeys),
        /*panelCopy=*/nullptr,
        Matrix{softmax.getDecay(panel.slot), width.size, products.columns,
               b.index(0), b.index(1)}}
        .emit(target);
  };
  b.loop(0, keys.size, panelKeys, [&](Index first) {
    forEachPanel([&](const Panel &panel) {
      RunningSoftmax::Block block = softmax.stage(
          {panel.start.advance(keys, first), panel.slot, panel.queries,
           getBlockSize(keys.size, first, panelKeys)});
      if (largest)
        block.keys = softmax.countVisible(
            block, b.load(panel.bounds, /*stride=*/1, {panelQueries}));
      b.branch(b.index(0) < block.keys, [&] { takeKeys(panel, block); });
    });
  });

  forEachPanel([&](const Panel &panel) {
    Address factors = softmax.conclude(panel.slot);
    b.loop(0, panel.queries, lanes, [&](Index first) {
      storeColumns({panel.sums + first, b.index(paddedWidth), b.index(lanes),
                    b.index(panelQueries), b.index(1)},
                   weights, paddedWidth, lanes);
      b.loop(0, min(panel.queries - first, lanes), 1, [&](Index row) {
        storeResult(panel.start.advance(queries, first + row),
                    weights + row * paddedWidth, factors + first + row);
      });
    });
  });
}

void AttentionEmitter::emitPanels(Share share) {
  RunningSoftmax softmax(
      op, space,
      {/*isAlongKeys=*/false, panelQueries, lanes, panelKeys, panels});
  Nest heads(b, outer);
  int64_t blockQueries = panels * panelQueries;
  Index blocks = ceilDiv(queries.size, blockQueries);
  Share ofHeads, ofBlocks;
  std::tie(ofHeads, ofBlocks) = share.assign(share.isEven(heads.size));
  Interval own = ofHeads.of(heads.size);
  b.loop(own.begin, own.end, 1, [&](Index number) {
    // Threads take blocks in turn, since a causal mask makes later ones longer.
    Index firstBlock = (ofBlocks.part + number) % ofBlocks.parts;
    b.branch(firstBlock < blocks, [&] {
      Point head = heads.at(space.origin, number);
      Value largest = RunningSoftmax::hasMask(op) ? findLargest(head) : Value();
      b.loop(firstBlock, blocks, ofBlocks.parts, [&](Index block) {
        Index first = block * blockQueries;
        emitPanelBlock(softmax, head.advance(queries, first),
                       getBlockSize(queries.size, first, blockQueries),
                       largest);
      });
    });
  });
}

//===----------------------------------------------------------------------===//
// Rows of queries
//===----------------------------------------------------------------------===//

/// The lanes run along whichever way the keys are contiguous.
void AttentionEmitter::multiplyRow(const Matrix &keyBlock, Address query,
                                   Address products) {
  if (keyBlock.columnStride.is(1))
    return storeDotProducts(keyBlock, query, products, lanes);
  BlockProduct{Matrix::dense(query, 1, depth.size), keyBlock.transposed(),
               Matrix::dense(products, 1, keyBlock.rows),
               getRowTiling(kRowKeys), workspace.buffer}
      .emit(target);
}

/// Emits `count` of `rows` from `first`, which share the keys at `head`.
void AttentionEmitter::emitRowBlock(RunningSoftmax &softmax, const Point &head,
                                    const Nest &rows, Index first,
                                    Index count) {
  // The workspace starts with room for a copy of a panel.
  Address elements = workspace + kRowKeys * kMaxRowColumns;
  Address sums = elements + kBlockRows * paddedDepth;
  auto forEachRow = [&](function_ref<void(Index, const Point &)> body) {
    b.loop(0, count, 1,
           [&](Index slot) { body(slot, rows.at(head, first + slot)); });
  };
  clear(sums, kBlockRows * paddedWidth);
  forEachRow([&](Index slot, const Point &row) {
    b.vectorLoop(depth.size, lanes, [&](Index step, Lanes used) {
      b.store(b.load(row.advance(depth, step).addresses[AttentionOp::kQuery],
                     depth.strides[AttentionOp::kQuery], used),
              elements + slot * paddedDepth + step, /*stride=*/1, {lanes});
    });
    softmax.reset(slot);
  });

  b.loop(0, keys.size, rowKeys, [&](Index key) {
    Index length = getBlockSize(keys.size, key, rowKeys);
    Point start = head.advance(keys, key);
    forEachRow([&](Index slot, const Point &row) {
      Address products = weights + slot * kRowKeys;
      multiplyRow(getMatrix(start, AttentionOp::kKey, keys, length, depth),
                  elements + slot * paddedDepth, products);
      softmax.weigh(
          softmax.stage({row.advance(keys, key), slot, b.index(1), length}),
          products);
    });
    auto addValues = [&](Index height, kernel::TilingAttr tiling) {
      BlockProduct{{weights, height, length, b.index(kRowKeys), b.index(1)},
                   getMatrix(start, AttentionOp::kValue, keys, length, width),
                   {sums, height, width.size, b.index(paddedWidth), b.index(1)},
                   tiling,
                   workspace.buffer,
                   Matrix{softmax.getDecay(b.index(0)), height, width.size,
                          b.index(lanes), b.index(0)}}
          .emit(target);
    };
    b.branch(
        count == 1, [&] { addValues(b.index(1), getRowTiling(paddedWidth)); },
        [&] {
          int64_t vectors = std::min(getTileVectors(), paddedWidth / lanes);
          addValues(count, getTiling(kBlockRows, vectors, kRowKeys));
        });
  });

  forEachRow([&](Index slot, const Point &row) {
    storeResult(row, sums + slot * paddedWidth, softmax.conclude(slot));
  });
}

void AttentionEmitter::emitRows(Share share) {
  RunningSoftmax softmax(
      op, space, {/*isAlongKeys=*/true, lanes, lanes, rowKeys, kBlockRows});
  // Grouped heads are more rows for the same keys and values.
  SmallVector<Loop, 4> ofHeads, ofRows;
  for (const Loop &loop : ArrayRef(space.loops).take_front(keys.id)) {
    bool sharesKeys = loop.strides[AttentionOp::kKey].is(0) &&
                      loop.strides[AttentionOp::kValue].is(0);
    (sharesKeys ? ofRows : ofHeads).push_back(loop);
  }
  Nest heads(b, ofHeads), rows(b, ofRows);
  Index blocks = ceilDiv(rows.size, kBlockRows);
  Interval own = share.of(heads.size * blocks);
  b.loop(own.begin, own.end, 1, [&](Index number) {
    Index first = number % max(blocks, 1) * kBlockRows;
    emitRowBlock(softmax, heads.at(space.origin, number / max(blocks, 1)), rows,
                 first, getBlockSize(rows.size, first, kBlockRows));
  });
}

void AttentionEmitter::emit() {
  int64_t rowElements = paddedDepth + paddedWidth;
  Index cycles = Nest(b, outer).size * max(queries.size, 4) * keys.size *
                 (rowElements / lanes) / 2;
  b.parallel(cycles, [&](Share share) {
    workspace =
        b.allocate(b.getF32Type(), std::max(panels * panelQueries * rowElements,
                                            kRowKeys * kMaxRowColumns +
                                                kBlockRows * rowElements));
    weights = b.allocate(
        b.getF32Type(), std::max({panelKeys * panelQueries, lanes * paddedWidth,
                                  kBlockRows * kRowKeys}));
    b.branch(
        queries.size < panelQueries * 2 / 3, [&] { emitRows(share); },
        [&] { emitPanels(share); });
  });
}

void latebind::emitAttention(AttentionOp op, const CpuTarget &target) {
  AttentionEmitter(op, target).emit();
}
