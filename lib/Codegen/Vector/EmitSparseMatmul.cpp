//===- EmitSparseMatmul.cpp - Vector code for pruned weights --------------===//
//
// From the outside in, the loops run over blocks of rows, blocks of depth,
// strips of columns, the groups of a strip, and the steps of a group. The lanes
// run along the group, unless each column has its own depths and there are
// several rows. Then the block is transposed onto the stack, and the lanes run
// along the rows. Either way an element is summed in the same order.
//
//===----------------------------------------------------------------------===//

#include "Emitters.h"
#include "TileEmitter.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

namespace {

class SparseEmitter {
public:
  SparseEmitter(kernel::SparseMatmulOp op, const CpuTarget &target);

  void emit();

private:
  static constexpr int64_t kBlockDepth = kernel::SparseMatmulOp::kBlockDepth;
  /// With so many rows, a transposed block fills 32 KB.
  static constexpr int64_t kBlockRows = 32;
  /// Sums are stored this many columns at a time. The rows of a result may all
  /// fall in one set of the cache, so a line should not be visited twice.
  static constexpr int64_t kStripColumns = 64;
  /// The side of the squares in which blocks and sums are transposed.
  static constexpr int64_t kSide = 8;
  /// How many registers of sums keep the multipliers busy.
  static constexpr int64_t kSumsInFlight = 8;

  /// A block of rows by a block of depth.
  struct Piece {
    Index firstRow, rows, firstStep, depth;
    /// Where it starts in the left operand.
    Address lhs;
  };

  /// A group of columns within a piece.
  struct Group {
    Interval steps;
    /// Where its first row goes in `sums`.
    Address sums;
  };

  void emitPiece(const Piece &piece, Interval strips);
  void multiplyRows(const Piece &piece, const Group &group, int64_t height);
  Index getPaddedRows(const Piece &piece);
  void transpose(const Piece &piece);
  void multiplyTransposed(const Piece &piece, const Group &group);
  void multiplyColumns(Interval steps, int64_t height);
  Value countNonFinite(const Piece &piece);
  void spoilSums(const Piece &piece, const Group &group);
  void finish(const Piece &piece, Index firstColumn, Index columns);

  Index loadUnsigned(Address address);
  SmallVector<Index> loadDepths(Index first, int64_t count);
  /// Returns the elements of `row` that the weights of `step` multiply.
  Value loadLhs(Address row, Index step);
  /// Adds 1 to the lanes of `counts` in which `values` is not finite.
  Value addNonFinite(Value counts, Value values);
  Address getRow(const Piece &piece, Index row) {
    return piece.lhs + row * k.size;
  }
  /// Returns how many vectors of `count` lanes are to be summed at a time.
  int64_t countInFlight(int64_t count) {
    return std::max<int64_t>(1, kSumsInFlight /
                                    llvm::divideCeilSigned(count, lanes));
  }

  kernel::SparseMatmulOp op;
  KernelBuilder b;
  IterationSpace space;
  Type f32;
  int64_t lanes, width, lists;
  Nest rows;
  Loop n, k;
  Address weights, depths, starts;
  /// On the stack: a strip's sums as `[row][column]`, a group's as
  /// `[column][row]`, the piece as `[step][row]`, and how many elements of each
  /// row are not finite.
  Address sums, columnSums, transposed, nonFinite;
};

} // namespace

SparseEmitter::SparseEmitter(kernel::SparseMatmulOp op, const CpuTarget &target)
    : op(op), b(op), space(b, op.getMappedOperands(), op.getMaps()),
      f32(b.getF32Type()), lanes(target.vectorBytes / int64_t(sizeof(float))),
      width(op.getWeights().getType().getDimSize(1)),
      lists(op.getDepths().getType().getDimSize(1)),
      rows(b, space.merge(ArrayRef(space.loops).drop_back(2))),
      n(space.loops.end()[-2]), k(space.loops.back()) {
  SmallVector<Index> strides;
  weights = b.flatten(op.getWeights(), strides);
  depths = b.flatten(op.getDepths(), strides);
  starts = b.flatten(op.getStarts(), strides);
}

Index SparseEmitter::loadUnsigned(Address address) {
  return b.index(
      arith::IndexCastUIOp::create(b, b.getIndexType(), b.loadScalar(address))
          .getResult());
}

/// Reads them as one integer, since loads are what limits a step.
SmallVector<Index> SparseEmitter::loadDepths(Index first, int64_t count) {
  Type type = b.getIntegerType(8 * count);
  Value bytes =
      vector::BitCastOp::create(b, VectorType::get(1, type),
                                b.load(depths + first, /*stride=*/1, {count}));
  Index word = b.index(arith::IndexCastUIOp::create(
                           b, b.getIndexType(),
                           vector::ExtractOp::create(b, bytes, 0).getResult())
                           .getResult());
  return llvm::map_to_vector(llvm::seq(count), [&](int64_t byte) {
    return word / (int64_t(1) << 8 * byte) % 256;
  });
}

//===----------------------------------------------------------------------===//
// Lanes along the columns
//===----------------------------------------------------------------------===//

/// Few CPUs have a gather that is faster than these loads.
Value SparseEmitter::loadLhs(Address row, Index step) {
  Values elements;
  for (Index depth : loadDepths(step * lists, lists))
    elements.push_back(b.loadScalar(row + depth));
  if (lists == 1)
    return b.splat(elements.front(), width);
  return vector::FromElementsOp::create(b, VectorType::get(width, f32),
                                        elements);
}

/// Takes `height` rows at a time. Rows past the last repeat it.
void SparseEmitter::multiplyRows(const Piece &piece, const Group &group,
                                 int64_t height) {
  b.loop(0, piece.rows, height, [&](Index first) {
    auto tile = llvm::map_to_vector(llvm::seq(height), [&](int64_t row) {
      return getRow(piece, min(first + row, piece.rows - 1));
    });
    Values totals =
        b.fold(group.steps.begin, group.steps.end, 1,
               Values(height, b.zeros(f32, width)),
               [&](Index step, ValueRange earlier) {
                 Value rhs =
                     b.load(weights + step * width, /*stride=*/1, {width});
                 Values next;
                 for (auto [row, sum] : llvm::zip(tile, earlier))
                   next.push_back(b.multiplyAdd(loadLhs(row, step), rhs, sum));
                 return next;
               });
    for (auto [row, total] : llvm::enumerate(totals))
      b.store(total, group.sums + (first + row) * kStripColumns, /*stride=*/1,
              {width});
  });
}

//===----------------------------------------------------------------------===//
// Lanes along the rows
//===----------------------------------------------------------------------===//

Index SparseEmitter::getPaddedRows(const Piece &piece) {
  Index padded = b.index(kBlockRows);
  for (int64_t height = kBlockRows / 2; height >= kSide; height /= 2)
    padded = b.select(piece.rows < height + 1, height, padded);
  return padded;
}

/// Rows past the last repeat it.
void SparseEmitter::transpose(const Piece &piece) {
  Index height = getPaddedRows(piece);
  b.loop(0, height, kSide, [&](Index row) {
    Index first = min(row, piece.rows - 1);
    b.vectorLoop(piece.depth, kSide, [&](Index step, Lanes used) {
      b.copyTransposed(getRow(piece, first) + step, k.size, piece.rows - first,
                       used, transposed + step * height + row, height);
    });
  });
}

void SparseEmitter::multiplyColumns(Interval steps, int64_t height) {
  int64_t count = countInFlight(height);
  b.loop(0, width, count, [&](Index first) {
    Values totals = b.fold(
        steps.begin, steps.end, 1, Values(count, b.zeros(f32, height)),
        [&](Index step, ValueRange earlier) {
          Values next;
          Index entry = step * width + first;
          for (auto [column, sum, depth] :
               llvm::enumerate(earlier, loadDepths(entry, count))) {
            Address lhs = transposed + depth * height;
            Value rhs = b.splat(b.loadScalar(weights + entry + column), height);
            next.push_back(
                b.multiplyAdd(b.load(lhs, /*stride=*/1, {height}), rhs, sum));
          }
          return next;
        });
    for (auto [column, total] : llvm::enumerate(totals))
      b.store(total, columnSums + (first + column) * kBlockRows, /*stride=*/1,
              {height});
  });
}

void SparseEmitter::multiplyTransposed(const Piece &piece, const Group &group) {
  Index padded = getPaddedRows(piece);
  for (int64_t height = kBlockRows; height >= kSide; height /= 2)
    b.branch(padded == height, [&] { multiplyColumns(group.steps, height); });
  b.loop(0, piece.rows, kSide, [&](Index row) {
    b.copyTransposed(columnSums + row, b.index(kBlockRows), b.index(kSide),
                     {kSide}, group.sums + row * kStripColumns, kStripColumns);
  });
}

//===----------------------------------------------------------------------===//
// Inputs that are not finite
//===----------------------------------------------------------------------===//

/// This tests bits, so that it raises no floating-point exception.
Value SparseEmitter::addNonFinite(Value counts, Value values) {
  constexpr int32_t kExponent = 0x7f800000;
  auto type = cast<VectorType>(counts.getType());
  Value exponent =
      arith::ConstantOp::create(b, DenseElementsAttr::get(type, kExponent));
  Value bits = arith::AndIOp::create(
      b, arith::BitcastOp::create(b, type, values), exponent);
  Value isFull =
      arith::CmpIOp::create(b, arith::CmpIPredicate::eq, bits, exponent);
  return b.add(counts, arith::ExtUIOp::create(b, type, isFull));
}

/// Fills `nonFinite`, and returns whether any of its counts is above zero.
Value SparseEmitter::countNonFinite(const Piece &piece) {
  Index rest = piece.depth % lanes, whole = piece.depth - rest;
  auto countRow = [&](Index row, ValueRange total) -> Values {
    auto take = [&](Value counts, Index step, Lanes used) -> Values {
      return {addNonFinite(
          counts, b.load(getRow(piece, row) + step, /*stride=*/1, used))};
    };
    Values counts = b.fold(0, whole, lanes, b.zeros(b.getI32Type(), lanes),
                           [&](Index step, ValueRange earlier) {
                             return take(earlier[0], step, {lanes});
                           });
    if (!(k.size % lanes).is(0))
      counts = take(counts[0], whole, b.firstLanes(rest, lanes));
    Value count =
        vector::ReductionOp::create(b, vector::CombiningKind::ADD, counts[0]);
    b.storeScalar(count, nonFinite + row);
    return {(loadUnsigned(nonFinite + row) + b.index(total[0])).value};
  };
  return b.index(0) <
         b.index(b.fold(0, piece.rows, 1, b.index(0).value, countRow)[0]);
}

/// A column that has skipped an input that is not finite would have multiplied
/// it by zero, so its sum is a NaN.
void SparseEmitter::spoilSums(const Piece &piece, const Group &group) {
  Value nan = b.splat(
      arith::ConstantOp::create(
          b, b.getF32FloatAttr(std::numeric_limits<float>::quiet_NaN())),
      width);
  b.loop(0, piece.rows, 1, [&](Index row) {
    b.branch(b.index(0) < loadUnsigned(nonFinite + row), [&] {
      Value met = b.fold(
          group.steps.begin, group.steps.end, 1, b.zeros(b.getI32Type(), width),
          [&](Index step, ValueRange counts) -> Values {
            return {addNonFinite(counts[0], loadLhs(getRow(piece, row), step))};
          })[0];
      Value hasSkipped =
          arith::CmpIOp::create(b, arith::CmpIPredicate::slt, met,
                                b.splat(b.loadScalar(nonFinite + row), width));
      Address address = group.sums + row * kStripColumns;
      Value sum = b.load(address, /*stride=*/1, {width});
      b.store(arith::SelectOp::create(b, hasSkipped, nan, sum), address,
              /*stride=*/1, {width});
    });
  });
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

void SparseEmitter::finish(const Piece &piece, Index firstColumn,
                           Index columns) {
  Value isFirst = piece.firstStep == 0;
  Value isLast = piece.firstStep + piece.depth == k.size;
  b.loop(0, piece.rows, 1, [&](Index row) {
    Point start = rows.at(space.origin, piece.firstRow + row);
    b.vectorLoop(columns, lanes, [&](Index column, Lanes used) {
      Value sum =
          b.load(sums + row * kStripColumns + column, /*stride=*/1, used);
      storeBlockSums(space, *op.getBody(), n, isFirst, isLast,
                     start.advance(n, firstColumn + column), {sum}, used);
    });
  });
}

void SparseEmitter::emitPiece(const Piece &piece, Interval strips) {
  Value hasNonFinite = countNonFinite(piece);
  Value hasManyRows = b.index(1) < piece.rows;
  if (lists > 1)
    b.branch(hasManyRows, [&] { transpose(piece); });
  auto multiply = [&](const Group &group) {
    b.branch(
        hasManyRows,
        [&] {
          if (lists > 1)
            return multiplyTransposed(piece, group);
          multiplyRows(piece, group, countInFlight(width));
        },
        [&] {
          Piece row = piece;
          row.rows = b.index(1);
          multiplyRows(row, group, /*height=*/1);
        });
    b.branch(hasNonFinite, [&] { spoilSums(piece, group); });
  };

  Address blockStarts =
      starts + piece.firstStep / kBlockDepth * ceilDiv(n.size, width);
  b.loop(strips.begin, strips.end, 1, [&](Index strip) {
    Index first = strip * kStripColumns;
    Index columns = getBlockSize(n.size, first, kStripColumns);
    b.loop(0, columns, width, [&](Index column) {
      Address start = blockStarts + (first + column) / width;
      multiply({{loadUnsigned(start), loadUnsigned(start + 1)}, sums + column});
    });
    finish(piece, first, columns);
  });
}

void SparseEmitter::emit() {
  int64_t steps = op.getWeights().getType().getDimSize(0);
  Index cycles = max(rows.size, kSide) * steps;
  b.parallel(cycles, [&](Share share) {
    sums = b.allocate(f32, kBlockRows * kStripColumns);
    nonFinite = b.allocate(b.getI32Type(), kBlockRows);
    if (lists > 1) {
      columnSums = b.allocate(f32, width * kBlockRows);
      transposed = b.allocate(f32, kBlockDepth * kBlockRows);
    }
    // Threads that divide the columns each have to prepare all the rows.
    Index blocks = ceilDiv(rows.size, kBlockRows);
    Index allStrips = ceilDiv(n.size, kStripColumns);
    std::pair<Share, Share> shares = share.assign(
        b.either(share.isEven(blocks), allStrips < min(blocks, share.parts)));
    Interval own = shares.first.of(blocks);
    Interval strips = shares.second.of(allStrips);
    b.loop(own.begin, own.end, 1, [&](Index block) {
      Index first = block * kBlockRows;
      b.loop(0, k.size, kBlockDepth, [&](Index step) {
        emitPiece({first, getBlockSize(rows.size, first, kBlockRows), step,
                   getBlockSize(k.size, step, kBlockDepth),
                   space.origin.addresses.front() + first * k.size + step},
                  strips);
      });
    });
  });
}

void latebind::emitSparseMatmul(kernel::SparseMatmulOp op,
                                const CpuTarget &target) {
  SparseEmitter(op, target).emit();
}
