//===- EmitGroupedMatmul.cpp - Vector code for a product in groups --------===//
//
// From the outside in, the loops run over blocks of rows, strips of columns,
// tiles of rows, and groups of the depth. A block is first rounded onto the
// stack. The sums of a group are exact, and are then scaled and added to the
// tile's totals, without FMA, so every CPU gives the same bits.
//
// The weights are the unsigned side of each product, since 4 bits become an
// unsigned byte by a mask alone.
//
//===----------------------------------------------------------------------===//

#include "../Cost.h"
#include "../Math/Halves.h"
#include "../MicroKernels/Dots.h"
#include "../MicroKernels/MicroKernel.h"
#include "BodyVectorizer.h"
#include "Emitters.h"
#include "GroupedRows.h"
#include "Nest.h"
#include "latebind/Support/Levels.h"
#include "latebind/Support/MlirTypes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

static constexpr int64_t kPanelWidth = kernel::GroupedMatmulOp::kPanelWidth;
static constexpr int64_t kColumnBytes = kernel::GroupedMatmulOp::kColumnBytes;
static constexpr int64_t kStepBytes = kPanelWidth * kColumnBytes;
/// A span is the depth whose products fit in 16 bits. Nibbles allow this much.
static constexpr int64_t kNibbleSpan = 32;
/// The depth that one turn of the innermost loop usually takes.
static constexpr int64_t kTurnDepth = 8;
/// This many tiles of a strip prefetch the next one between them.
static constexpr int64_t kPrefetchingTiles = 4;

namespace {

/// Some rows of a block, by the columns of one strip.
struct GroupedTile {
  Index firstRow;
  int64_t height;
  /// Where the weights and the scales of each vector of columns start.
  ArrayRef<Address> weights, scales;
  /// Where it starts to prefetch for the next strip.
  Address ahead;
};

class GroupedEmitter {
public:
  GroupedEmitter(kernel::GroupedMatmulOp op, const CpuTarget &target);

  void emit();

private:
  void emitBlock(Index firstRow, Index count, Interval strips);
  void emitStrip(Index firstRow, Index count, Index strip);
  void finish(Index firstRow, Index height, Index column,
              ArrayRef<Address> ownScales);
  void multiply(const GroupedTile &tile, Index firstTotal);
  Values sumGroup(const GroupedTile &tile, Index group);
  Values addSpan(const GroupedTile &tile, Index group, Index depth,
                 Values sums);
  Values addTurn(const GroupedTile &tile, Index group, Index depth,
                 Values sums);
  Values addFloats(const GroupedTile &tile, Index group, Index depth,
                   Values sums);
  Value loadWeights(Address start, Index depth);
  Value loadScales(Address start);
  void prefetch(const GroupedTile &tile, Index depth);

  kernel::GroupedMatmulOp op;
  KernelBuilder b;
  IterationSpace space;
  Nest rows;
  const Loop &n;
  const MicroKernel *microKernel;
  /// Whether it takes signed weights, which those of 8 bits must then become.
  bool flipsWeights;
  int64_t lanes, vectors, tallest, span, panelBytes;
  int64_t turnDepth = kTurnDepth;
  bool scalesEachGroup;
  Address weights, scales;
  /// These two are on the stack of the thread that runs them.
  std::optional<GroupedRows> block;
  Address totals;
};

} // namespace

GroupedEmitter::GroupedEmitter(kernel::GroupedMatmulOp op,
                               const CpuTarget &target)
    : op(op), b(op), space(b, op.getMappedOperands(), op.getMaps()),
      rows(b, space.merge(ArrayRef(space.loops).drop_back(2))),
      n(space.loops.end()[-2]),
      microKernel(findMicroKernel({DType::I8, DType::I8, DType::I32}, target)),
      flipsWeights(microKernel && op.getBits() == 8),
      lanes(target.vectorBytes / int64_t(sizeof(float))),
      span(op.getBits() == 4 ? std::gcd<int64_t>(op.getGroup(), kNibbleSpan)
                             : kGroupedShortSteps * kColumnBytes),
      panelBytes(op.getWeights().getType().getDimSize(1)),
      scalesEachGroup(op.getScales().getType().getDimSize(1) > kPanelWidth) {
  if (!microKernel)
    microKernel = findMicroKernel({DType::U8, DType::I8, DType::I32}, target,
                                  /*shortSteps=*/1);
  // Where all loads come first, those of two steps would not fit.
  if (microKernel->tile.rowRegisters != 0) {
    turnDepth = op.getStepDepth();
    span = op.getGroup();
  }
  // A strip has an eighth of the registers, in a power of two of panels.
  int64_t panels = std::min(op.getWeights().getType().getDimSize(0),
                            target.vectorRegisters / 8 * lanes / kPanelWidth);
  vectors = int64_t(llvm::bit_floor<uint64_t>(std::max<int64_t>(panels, 1))) *
            kPanelWidth / lanes;
  int64_t unpacked = op.getBits() == 4 || !op.getRoundsInput() ? vectors : 0;
  tallest = std::min(
      microKernel->tile.getRows(vectors, target.vectorRegisters - unpacked),
      GroupedRows::getCapacity(op));
  tallest = std::max<int64_t>(tallest / 2 * 2, 1);
  SmallVector<Index> strides;
  weights = b.flatten(op.getWeights(), strides);
  scales = b.flatten(op.getScales(), strides);
}

/// Returns the bytes of the step that starts at `depth`.
Value GroupedEmitter::loadWeights(Address start, Index depth) {
  return b.load(start + depth * (kStepBytes / op.getStepDepth()), /*stride=*/1,
                {lanes * kColumnBytes});
}

Value GroupedEmitter::loadScales(Address start) {
  return convertToF32(b, b.load(start, /*stride=*/1, {lanes}),
                      *findDType(op.getScaleType()));
}

/// Returns the bits from `shift` on of each lane of 32, under `mask`.
static Value takeBits(KernelBuilder &b, Value bytes, int shift, uint32_t mask) {
  int64_t lanes = cast<VectorType>(bytes.getType()).getNumElements() / 4;
  auto getWords = [&](uint32_t word) {
    return b.splat(arith::ConstantIntOp::create(b, b.getI32Type(), word),
                   lanes);
  };
  Value words = vector::BitCastOp::create(
      b, VectorType::get(lanes, b.getI32Type()), bytes);
  words = b.createOrFold<arith::ShRUIOp>(words, getWords(shift));
  return arith::AndIOp::create(b, words, getWords(mask));
}

/// Adds one step of an input that is not rounded.
Values GroupedEmitter::addFloats(const GroupedTile &tile, Index group,
                                 Index depth, Values sums) {
  Values packed;
  for (Address start : tile.weights)
    packed.push_back(loadWeights(start, group * op.getGroup() + depth));
  Value offset = b.splat(
      arith::ConstantIntOp::create(b, b.getI32Type(), op.getLevelOffset()),
      lanes);
  for (int64_t k : llvm::seq(op.getStepDepth())) {
    int shift = k % kColumnBytes * 8 + k / kColumnBytes * 4;
    Values levels;
    for (Value bytes : packed) {
      Value raised = takeBits(b, bytes, shift, llvm::maxUIntN(op.getBits()));
      levels.push_back(convertToF32(b, arith::SubIOp::create(b, raised, offset),
                                    DType::I32));
    }
    for (int64_t row : llvm::seq(tile.height)) {
      Address address = block->getElements(tile.firstRow + row, group);
      Value input = b.splat(b.loadScalar(address + depth + k), lanes);
      for (auto [vector, level] : llvm::enumerate(levels)) {
        Value &sum = sums[row * vectors + vector];
        sum = b.multiplyAdd(input, level, sum);
      }
    }
  }
  return sums;
}

/// Adds the products of one turn to sums of 32 bits, or else to sums of 16,
/// which may be null for zero.
Values GroupedEmitter::addTurn(const GroupedTile &tile, Index group,
                               Index first, Values sums) {
  bool isNibbles = op.getBits() == 4;
  Values packed;
  prefetch(tile, group * op.getGroup() + first);
  for (int64_t k = 0; k < turnDepth; k += kColumnBytes) {
    if (k % op.getStepDepth() == 0)
      packed = llvm::map_to_vector(tile.weights, [&](Address start) {
        return loadWeights(start, group * op.getGroup() + first + k);
      });
    Values levels = packed;
    for (Value &bytes : levels) {
      Type type = bytes.getType();
      if (isNibbles)
        bytes = vector::BitCastOp::create(
            b, type, takeBits(b, bytes, k % op.getStepDepth(), 0x0f0f0f0f));
      else if (flipsWeights)
        bytes = arith::XOrIOp::create(
            b, bytes,
            b.splat(arith::ConstantIntOp::create(b, b.getI8Type(), INT8_MIN),
                    lanes * kColumnBytes));
    }
    for (int64_t row : llvm::seq(tile.height)) {
      Address address = block->getElements(tile.firstRow + row, group);
      Value input = b.splatBits(
          b.load(address + first + k, /*stride=*/1, {kColumnBytes}), lanes);
      for (auto [vector, bytes] : llvm::enumerate(levels)) {
        Value &sum = sums[row * vectors + vector];
        if (microKernel->shortSteps == 0) {
          sum = microKernel->emitMultiplyAdd(b, bytes, input, sum);
          continue;
        }
        Value pairs = dots::multiplyPairsOnX86(b, bytes, input);
        sum = sum ? dots::addInOrder(b, sum, pairs) : pairs;
      }
    }
  }
  return sums;
}

/// A CPU that adds pairs in 16 bits widens them only at the end of the span.
Values GroupedEmitter::addSpan(const GroupedTile &tile, Index group,
                               Index first, Values sums) {
  auto addTurns = [&](int64_t begin, const Values &initial) {
    return b.fold(begin, span, turnDepth, initial,
                  [&](Index depth, ValueRange earlier) {
                    return addTurn(tile, group, first + depth, earlier);
                  });
  };
  if (microKernel->shortSteps == 0)
    return addTurns(0, sums);
  Values pairs =
      addTurns(turnDepth, addTurn(tile, group, first, Values(sums.size())));
  for (auto [sum, narrow] : llvm::zip_equal(sums, pairs))
    sum = dots::addInOrder(b, sum, dots::widenPairsOnX86(b, narrow));
  return sums;
}

/// A lone row reads each weight once, and asks for those just ahead. Taller
/// tiles have time to ask for the next strip.
void GroupedEmitter::prefetch(const GroupedTile &tile, Index depth) {
  int64_t unit = kStepBytes / op.getStepDepth();
  if (tile.height > 1) {
    int64_t pace = unit * vectors * lanes / kPanelWidth / kPrefetchingTiles;
    return b.prefetch(tile.ahead + depth * pace, turnDepth * pace, Cache::L2);
  }
  for (int64_t vector = 0; vector < vectors; vector += kPanelWidth / lanes)
    b.prefetch(tile.weights[vector] + depth * unit + kPrefetchBytes,
               turnDepth * unit, Cache::L1);
}

/// Returns the sums of one group as floats, before the weights' scales.
Values GroupedEmitter::sumGroup(const GroupedTile &tile, Index group) {
  if (!op.getRoundsInput())
    return b.fold(0, op.getGroup(), op.getStepDepth(),
                  Values(tile.height * vectors, b.zeros(b.getF32Type(), lanes)),
                  [&](Index depth, ValueRange sums) {
                    return addFloats(tile, group, depth, sums);
                  });
  Values sums;
  for (int64_t row : llvm::seq(tile.height))
    sums.append(vectors,
                b.splat(block->loadStart(tile.firstRow + row, group), lanes));
  sums = b.fold(0, op.getGroup(), span, sums,
                [&](Index depth, ValueRange earlier) {
                  return addSpan(tile, group, depth, earlier);
                });
  for (auto [place, sum] : llvm::enumerate(sums)) {
    Value scale = block->loadScale(tile.firstRow + place / vectors, group);
    sum = arith::MulFOp::create(b, convertToF32(b, sum, DType::I32),
                                b.splat(scale, lanes));
  }
  return sums;
}

void GroupedEmitter::multiply(const GroupedTile &tile, Index firstTotal) {
  for (int64_t place : llvm::seq(tile.height * vectors))
    b.store(b.zeros(b.getF32Type(), lanes), totals + firstTotal + place * lanes,
            /*stride=*/1, {lanes});
  b.loop(0, op.getGroups(), 1, [&](Index group) {
    Values sums = sumGroup(tile, group), factors;
    if (scalesEachGroup)
      for (Address start : tile.scales)
        factors.push_back(loadScales(start + group * kPanelWidth));
    for (auto [place, sum] : llvm::enumerate(sums)) {
      if (scalesEachGroup)
        sum = arith::MulFOp::create(b, sum, factors[place % vectors]);
      Address total = totals + firstTotal + place * lanes;
      b.store(b.add(b.load(total, /*stride=*/1, {lanes}), sum), total,
              /*stride=*/1, {lanes});
    }
  });
}

void GroupedEmitter::emitStrip(Index firstRow, Index count, Index strip) {
  int64_t width = vectors * lanes;
  Index firstPanel = strip * (width / kPanelWidth);
  int64_t panelScales = op.getScales().getType().getDimSize(1);
  SmallVector<Address> ownWeights, ownScales;
  for (int64_t column = 0; column < width; column += lanes) {
    // Past the end, the last panel is read again and its sums are dropped.
    Index panel = firstPanel + column / kPanelWidth;
    if (column >= kPanelWidth)
      panel = min(panel, op.getWeights().getType().getDimSize(0) - 1);
    int64_t place = column % kPanelWidth;
    ownWeights.push_back(weights + panel * panelBytes + place * kColumnBytes);
    ownScales.push_back(scales + panel * panelScales + place);
  }

  int64_t stripBytes = panelBytes * width / kPanelWidth;
  b.loop(0, count, tallest, [&](Index first) {
    Address ahead = ownWeights[0] + stripBytes +
                    first / tallest * (stripBytes / kPrefetchingTiles);
    Index height = min(count - first, tallest), done = b.index(0);
    for (int64_t piece = tallest; piece > 0;
         piece = piece > 2 ? 2 : piece - 1) {
      Index end = height - height % piece;
      b.loop(done, end, piece, [&](Index row) {
        multiply({first + row, piece, ownWeights, ownScales, ahead},
                 row * width);
      });
      done = end;
    }
    finish(firstRow + first, height, strip * width, ownScales);
  });
}

/// Stores the totals of some rows through the epilogue.
void GroupedEmitter::finish(Index firstRow, Index height, Index column,
                            ArrayRef<Address> ownScales) {
  int64_t width = vectors * lanes;
  Value factors;
  if (!scalesEachGroup)
    factors = b.concatenate(llvm::map_to_vector(
        ownScales, [&](Address start) { return loadScales(start); }));
  b.loop(0, height, 1, [&](Index row) {
    Point start = rows.at(space.origin, firstRow + row).advance(n, column);
    Value sums = b.load(totals + row * width, /*stride=*/1, {width});
    if (factors)
      sums = arith::MulFOp::create(b, sums, factors);
    b.vectorLoop(
        getBlockSize(n.size, column, width), width, [&](Index, Lanes used) {
          b.store(applyEpilogue(space, *op.getBody(), start, n, used, sums),
                  start.addresses.back(), n.strides.back(), used);
        });
  });
}

void GroupedEmitter::emitBlock(Index firstRow, Index count, Interval strips) {
  b.loop(0, count, 1, [&](Index row) {
    block->store(rows.at(space.origin, firstRow + row).addresses.front(), row);
  });
  b.loop(strips.begin, strips.end, 1,
         [&](Index strip) { emitStrip(firstRow, count, strip); });
}

void GroupedEmitter::emit() {
  int64_t capacity = GroupedRows::getCapacity(op);
  Index strips = ceilDiv(n.size, vectors * lanes);
  Index cycles = max(rows.size, tallest) * ceilDiv(n.size, lanes) *
                 (op.getDepth() / kColumnBytes);
  b.parallel(cycles, [&](Share share) {
    block.emplace(b, op, flipsWeights ? 0 : op.getLevelOffset());
    totals = b.allocate(b.getF32Type(), tallest * vectors * lanes);
    auto [ofStrips, ofRows] =
        share.assign(rows.size < share.parts * kAmpleRows);
    Interval own = ofRows.of(rows.size), ownStrips = ofStrips.of(strips);
    // The blocks are whole tiles, and about equally tall.
    Index tiles = max(ceilDiv(own.end - own.begin, tallest), 1);
    Index step = ceilDiv(tiles, ceilDiv(tiles, capacity / tallest)) * tallest;
    b.loop(own.begin, own.end, step, [&](Index first) {
      emitBlock(first, rows.size.is(1) ? rows.size : min(own.end - first, step),
                ownStrips);
    });
  });
}

void latebind::emitGroupedMatmul(kernel::GroupedMatmulOp op,
                                 const CpuTarget &target) {
  GroupedEmitter(op, target).emit();
}
