//===- Fft.cpp - Stockham's Fourier transform -----------------------------===//
//
// Each stage reads one buffer and writes another, in such a way that the bins
// end up in order. The lanes run along one signal, so a single frame is as fast
// as a batch, and has the same bits.
//
// Real numbers are paired into half as many complex ones, and one more step
// untangles the spectra of the even and the odd numbers.
//
//===----------------------------------------------------------------------===//

#include "Butterflies.h"
#include "Routines.h"
#include "latebind/Dialect/Native/NativeOps.h"
#include "latebind/Support/UnitRoot.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace latebind;

static constexpr int64_t kCyclesPerButterflyInput = 8;

namespace {

enum class FftKind : uint8_t { Complex, FromReal, ToReal };

/// Covers `size` items with vectors. The last may overlap the one before, which
/// only computes some results twice.
struct Cover {
  int64_t countVectors() const { return llvm::divideCeil(size, lanes); }
  int64_t getFirst(int64_t vector) const {
    return std::min(vector * lanes, size - lanes);
  }
  /// Calls `body` with the number and the first item of each vector.
  void emit(KernelBuilder &b, function_ref<void(Index, Index)> body) const {
    b.loop(0, countVectors(), 1, [&](Index vector) {
      Index first = vector * lanes;
      body(vector, size % lanes == 0 ? first : min(first, size - lanes));
    });
  }

  int64_t size, lanes;
};

/// Splits each of `signals` interleaved signals into `radix` of `rest` numbers.
struct FftStage {
  int64_t signals, radix, rest;
  /// The lanes run along `rest` in the first stage, and later along `signals`.
  Cover cover;
  /// Where the stage's twiddle factors start in the table.
  int64_t table;
};

/// The stages of a transform, and its table in the order that they read it.
struct FftPlan {
  FftPlan(FftKind kind, int64_t length, int64_t lanes);

  SmallVector<FftStage> stages;
  /// For real numbers, the pairs of bins to untangle and their factors.
  Cover pairs = {};
  int64_t pairTable = 0;
  std::vector<double> table;

private:
  void addStage(int64_t signals, int64_t radix, int64_t rest, int64_t lanes);
  void addFactors(int64_t count,
                  function_ref<std::complex<double>(int64_t)> formula);
};

/// Complex numbers in memory.
struct ComplexArray {
  /// An inverse transform is a forward one between swapped parts.
  ComplexArray swapParts() const { return {imag, real}; }

  Address real, imag;
  /// Whether each number's parts are neighbours, from `real` on.
  bool isPaired = false;
};

class FftEmitter {
public:
  FftEmitter(native::FftOp op, int64_t lanes);

  void emit(SymbolTable &symbols);

private:
  Value getTable(SymbolTable &symbols);
  void emitRow(Index row, Address scratch);
  void emitFirstStage(const FftStage &stage, ComplexArray from,
                      ComplexArray to);
  void emitLaterStage(const FftStage &stage, ComplexArray from,
                      ComplexArray to);
  void untangle(ComplexArray from, ComplexArray to);

  SmallVector<ComplexLanes> transform(const FftStage &stage, ComplexArray from,
                                      Index first, Index group);
  ComplexLanes load(ComplexArray array, Index first, int64_t count);
  void store(ComplexLanes z, ComplexArray array, Index first, int64_t count);

  native::FftOp op;
  RoutineBuilder b;
  Type element;
  FftKind kind;
  /// The number of complex numbers that are transformed.
  int64_t length;
  int64_t lanes;
  FftPlan plan;
  Address table;
};

} // namespace

//===----------------------------------------------------------------------===//
// The plan
//===----------------------------------------------------------------------===//

static FftKind getFftKind(native::FftOp op) {
  if (op.getInputs().size() == 1)
    return FftKind::FromReal;
  return op.getInit().getType().getRank() == 2 ? FftKind::ToReal
                                               : FftKind::Complex;
}

static int64_t getComplexLength(native::FftOp op) {
  int64_t width = op.getInit().getType().getShape().back();
  FftKind kind = getFftKind(op);
  if (kind == FftKind::Complex)
    return width;
  return kind == FftKind::FromReal ? width - 1 : width / 2;
}

/// Large radices come first, since their product is how many lanes the next
/// stage can fill.
static SmallVector<int64_t> chooseRadices(int64_t length) {
  SmallVector<int64_t> radices;
  for (int twos = llvm::countr_zero(uint64_t(length)); twos > 0;) {
    int taken = twos == 4 ? 2 : std::min(twos, 3);
    radices.push_back(1 << taken);
    length >>= taken;
    twos -= taken;
  }
  for (int64_t prime = 3; length > 1; prime += 2)
    for (; length % prime == 0; length /= prime)
      radices.push_back(prime);
  llvm::sort(radices, std::greater());
  return radices;
}

void FftPlan::addFactors(int64_t count,
                         function_ref<std::complex<double>(int64_t)> formula) {
  size_t start = table.size();
  table.resize(start + 2 * count);
  for (int64_t lane : llvm::seq(count)) {
    std::complex<double> factor = formula(lane);
    table[start + lane] = factor.real();
    table[start + count + lane] = factor.imag();
  }
}

void FftPlan::addStage(int64_t signals, int64_t radix, int64_t rest,
                       int64_t lanes) {
  Cover places = {rest, 1}, cover = {signals, std::min(lanes, signals)};
  if (signals == 1)
    places = cover = {
        rest, std::min<int64_t>(lanes, llvm::bit_floor(uint64_t(rest)))};
  stages.push_back({signals, radix, rest, cover, int64_t(table.size())});
  for (int64_t vector : llvm::seq(places.countVectors()))
    for (int64_t bin : llvm::seq<int64_t>(1, radix))
      addFactors(places.lanes, [&](int64_t lane) {
        return getUnitRoot(radix * rest,
                           bin * (places.getFirst(vector) + lane));
      });
}

FftPlan::FftPlan(FftKind kind, int64_t length, int64_t lanes) {
  int64_t signals = 1;
  for (int64_t radix : chooseRadices(length)) {
    addStage(signals, radix, length / signals / radix, lanes);
    signals *= radix;
  }
  if (kind == FftKind::Complex)
    return;
  pairs = {length / 2, std::min(lanes, length / 2)};
  pairTable = table.size();
  for (int64_t vector : llvm::seq(pairs.countVectors()))
    addFactors(pairs.lanes, [&](int64_t lane) {
      int64_t bin = 1 + pairs.getFirst(vector) + lane;
      // The factor is a quarter turn past the bin's root.
      std::complex<double> root = getUnitRoot(4 * length, 2 * bin + length);
      return kind == FftKind::FromReal ? root / 2.0
                                       : std::conj(root) / (2.0 * length);
    });
}

//===----------------------------------------------------------------------===//
// The code
//===----------------------------------------------------------------------===//

FftEmitter::FftEmitter(native::FftOp op, int64_t lanes)
    : op(op), b(op), element(getElementTypeOrSelf(op.getInit())),
      kind(getFftKind(op)), length(getComplexLength(op)), lanes(lanes),
      plan(kind, length, lanes) {}

ComplexLanes FftEmitter::load(ComplexArray array, Index first, int64_t count) {
  if (!array.isPaired)
    return {&b, b.load(array.real + first, 1, {count}),
            b.load(array.imag + first, 1, {count})};
  Address start = array.real + first * 2;
  Value low = b.load(start, 1, {count});
  auto [real, imag] = b.unzip(low, b.load(start + count, 1, {count}));
  return {&b, real, imag};
}

/// Stores the first `count` lanes of `z`. Pairs are written only by an inverse
/// transform, so this swaps their parts.
void FftEmitter::store(ComplexLanes z, ComplexArray array, Index first,
                       int64_t count) {
  int64_t width = cast<VectorType>(z.real.getType()).getNumElements();
  SmallVector<int64_t> used, zipped;
  for (int64_t lane : llvm::seq(count)) {
    used.push_back(lane);
    zipped.append({width + lane, lane});
  }
  if (array.isPaired)
    return b.store(vector::ShuffleOp::create(b, z.real, z.imag, zipped),
                   array.real + first * 2, 1, {2 * count});
  for (auto [part, start] :
       {std::pair(z.real, array.real), std::pair(z.imag, array.imag)})
    b.store(b.createOrFold<vector::ShuffleOp>(part, part, used), start + first,
            1, {count});
}

/// Returns the butterfly that starts at `first`, times its twiddle factors.
/// `group` is the number of those among the stage's.
SmallVector<ComplexLanes> FftEmitter::transform(const FftStage &stage,
                                                ComplexArray from, Index first,
                                                Index group) {
  int64_t count = stage.cover.lanes;
  SmallVector<ComplexLanes> bins;
  for (int64_t input : llvm::seq(stage.radix))
    bins.push_back(load(from, first + input * (length / stage.radix), count));
  bins = emitButterfly(bins);
  if (stage.rest == 1)
    return bins;

  int64_t step = stage.signals == 1 ? 1 : 0, size = step ? count : 1;
  Address factor = table + stage.table + group * (2 * size * (stage.radix - 1));
  for (ComplexLanes &bin : llvm::drop_begin(bins)) {
    bin = bin *
          ComplexLanes{&b, b.splat(b.load(factor, step, {count}), count),
                       b.splat(b.load(factor + size, step, {count}), count)};
    factor = factor + 2 * size;
  }
  return bins;
}

/// The bins of each butterfly go next to one another, which takes a transpose.
void FftEmitter::emitFirstStage(const FftStage &stage, ComplexArray from,
                                ComplexArray to) {
  int64_t count = stage.cover.lanes;
  stage.cover.emit(b, [&](Index vector, Index first) {
    SmallVector<ComplexLanes> bins = transform(stage, from, first, vector);
    bins.resize(llvm::alignTo(stage.radix, count), ComplexLanes(bins.back()));
    for (int64_t bin = 0; bin < stage.radix; bin += count) {
      auto square = MutableArrayRef(bins).slice(bin, count);
      transposeSquare(square);
      for (auto [place, z] : llvm::enumerate(square))
        store(z, to, (first + place) * stage.radix + bin,
              std::min(count, stage.radix - bin));
    }
  });
}

void FftEmitter::emitLaterStage(const FftStage &stage, ComplexArray from,
                                ComplexArray to) {
  b.loop(0, stage.rest, 1, [&](Index place) {
    stage.cover.emit(b, [&](Index, Index signal) {
      SmallVector<ComplexLanes> bins =
          transform(stage, from, place * stage.signals + signal, place);
      for (auto [bin, z] : llvm::enumerate(bins))
        store(z, to, (place * stage.radix + bin) * stage.signals + signal,
              stage.cover.lanes);
    });
  });
}

/// Goes between the spectrum of the pairs and that of the real numbers. Either
/// way, bins `k` and `length - k` follow from the same two of the other.
void FftEmitter::untangle(ComplexArray from, ComplexArray to) {
  bool isInverse = kind == FftKind::ToReal;
  double scale = isInverse ? 0.5 / length : 0.5;
  int64_t count = plan.pairs.lanes;
  plan.pairs.emit(b, [&](Index vector, Index first) {
    Index low = first + 1, high = b.index(length - count) - first;
    ComplexLanes own = load(from, low, count);
    ComplexLanes mirrored = load(from, high, count).reverseLanes().conjugate();
    Address factors = table + plan.pairTable;
    ComplexLanes factor =
        load({factors, factors + count}, vector * (2 * count), count);
    ComplexLanes even = (own + mirrored) * scale;
    ComplexLanes odd = (own - mirrored) * factor;
    store(even + odd, to, low, count);
    store((even - odd).conjugate().reverseLanes(), to, high, count);
  });

  // The first bin and the last are real, and are the parts of one number.
  Value x = b.load(from.real, 1, {1});
  Value y = b.load(isInverse ? from.real + length : from.imag, 1, {1});
  ComplexLanes ends{&b, b.add(x, y), arith::SubFOp::create(b, x, y)};
  if (isInverse)
    return store(ends * scale, to, b.index(0), 1);
  Value zero = b.zeros(element, 1);
  store({&b, ends.real, zero}, to, b.index(0), 1);
  store({&b, ends.imag, zero}, to, b.index(length), 1);
}

/// Keeps the arrays in scratch memory apart by other than a power of 2, so that
/// they fall in different sets of the cache.
static int64_t getArrayPitch(native::FftOp op) {
  int64_t line = getLineElements(getElementTypeOrSelf(op.getInit()));
  return (llvm::divideCeil(getComplexLength(op), line) | 1) * line;
}

void FftEmitter::emitRow(Index row, Address scratch) {
  auto getRow = [&](Value buffer, Index number) {
    return b.getStart(buffer) +
           number * cast<ShapedType>(buffer.getType()).getShape().back();
  };
  Value init = op.getInit();
  ComplexArray input{getRow(op.getInputs().front(), row),
                     getRow(op.getInputs().back(), row),
                     kind == FftKind::FromReal};
  ComplexArray output{getRow(init, row),
                      getRow(init, row + b.getSize(op.getInputs().front(), 0)),
                      kind == FftKind::ToReal};
  int64_t pitch = getArrayPitch(op);
  ComplexArray next{scratch, scratch + pitch},
      spare{scratch + 2 * pitch, scratch + 3 * pitch};

  if (kind == FftKind::ToReal) {
    untangle(input, spare);
    input = spare.swapParts();
  }
  for (const FftStage &stage : plan.stages) {
    bool isLast = stage.rest == 1 && kind != FftKind::FromReal;
    if (stage.signals == 1)
      emitFirstStage(stage, input, isLast ? output : next);
    else
      emitLaterStage(stage, input, isLast ? output : next);
    input = next;
    std::swap(next, spare);
  }
  if (kind == FftKind::FromReal)
    untangle(input, output);
}

Value FftEmitter::getTable(SymbolTable &symbols) {
  std::string name =
      llvm::formatv("twiddles.{0}.{1}.{2}", element, int(kind), length);
  auto type = MemRefType::get(plan.table.size(), element);
  if (!symbols.lookup(name)) {
    auto tensor = RankedTensorType::get(type.getShape(), element);
    std::vector<float> rounded(plan.table.begin(), plan.table.end());
    auto values = element.isF32()
                      ? DenseElementsAttr::get(tensor, ArrayRef(rounded))
                      : DenseElementsAttr::get(tensor, ArrayRef(plan.table));
    OpBuilder detached(b.getContext());
    symbols.insert(memref::GlobalOp::create(
        detached, b.getLoc(), name, b.getStringAttr("private"), type, values,
        /*constant=*/true, /*alignment=*/b.getI64IntegerAttr(64)));
  }
  return memref::GetGlobalOp::create(b, type, name);
}

void FftEmitter::emit(SymbolTable &symbols) {
  table = b.getStart(getTable(symbols));
  int64_t cycles = plan.stages.size() * llvm::divideCeil(length, lanes) *
                   kCyclesPerButterflyInput;
  b.forEachRow(b.getSize(op.getInputs().front(), 0), b.index(cycles),
               op.getScratch(),
               [&](Index row, ArrayRef<Address> own) { emitRow(row, own[0]); });
}

SmallVector<Scratch> latebind::getScratch(RoutineBuilder &b, native::FftOp op) {
  return {{getElementTypeOrSelf(op.getInit()), b.index(4 * getArrayPitch(op))}};
}

void latebind::emitRoutine(native::FftOp op, const RoutineContext &context) {
  FftEmitter(op, context.countLanes(op.getInit())).emit(context.symbols);
}
