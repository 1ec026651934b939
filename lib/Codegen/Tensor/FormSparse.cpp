//===- FormSparse.cpp - Leave out the zeros of pruned weights -------------===//
//
// No choice here depends on the CPU, so the code for several shares its tables.
//
//===----------------------------------------------------------------------===//

#include "latebind/Codegen/Passes.h"
#include "latebind/Dialect/Kernel/KernelOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"

#include <bitset>
#include <map>

namespace latebind {
#define GEN_PASS_DEF_FORMSPARSEPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;
using kernel::SparseMatmulOp;

/// Smaller products are faster when they are fused with their neighbours.
static constexpr int64_t kMinSparseWeights = 32 << 10;
/// More dense weights than this are read from beyond L2.
static constexpr int64_t kMaxNearWeights = 128 << 10;
/// A smaller gain is within the error of the estimates.
static constexpr double kMinSparseGain = 1.1;
/// The numbers of rows to judge a product by, if only a call will tell.
static constexpr int64_t kLikelyRows[] = {1, 4, 32};

namespace {

/// A constant right operand, seen as a matrix.
struct WeightMatrix {
  float at(int64_t step, int64_t column) const {
    return column < columns ? data[step * depthStride + column * columnStride]
                            : 0;
  }
  bool operator<(const WeightMatrix &other) const {
    auto tie = [](const WeightMatrix &x) {
      return std::tie(x.data, x.depth, x.columns, x.depthStride);
    };
    return tie(*this) < tie(other);
  }

  const float *data;
  int64_t depth, columns, depthStride, columnStride;
};

/// A way to store weights, and the rough cycles that a step then takes.
struct SparseFormat {
  /// The columns of a group, and how many lists of depths they have.
  int64_t width, lists;
  /// More than one row is taken a multiple of `tileRows` at a time.
  int64_t tileRows;
  double loneRowCycles, cyclesPerRow;
  /// What a group costs for each row, besides its steps.
  double groupCycles;
};

/// The constant operands of a `kernel.sparse_matmul`.
struct SparseTables {
  SparseTables(const WeightMatrix &matrix, const SparseFormat &format);

  double estimateCycles(int64_t rows) const;
  size_t countBytes() const {
    return sizeof(float) * weights.size() + depths.size() +
           sizeof(int32_t) * starts.size();
  }

  const SparseFormat *format;
  std::vector<float> weights;
  std::vector<uint8_t> depths;
  std::vector<int32_t> starts{0};

private:
  void addGroup(const WeightMatrix &matrix, int64_t first, int64_t column);
};

} // namespace

static constexpr SparseFormat kSparseFormats[] = {
    // Each column has its own zeros.
    {/*width=*/8, /*lists=*/8, /*tileRows=*/8, 6.4, 1, 8},
    // Blocks of columns have the same zeros.
    {/*width=*/8, /*lists=*/1, /*tileRows=*/8, 3.3, 0.7, 3},
    {/*width=*/16, /*lists=*/1, /*tileRows=*/4, 3.3, 1.1, 6},
};

SparseTables::SparseTables(const WeightMatrix &matrix,
                           const SparseFormat &format)
    : format(&format) {
  for (int64_t first = 0; first < matrix.depth;
       first += SparseMatmulOp::kBlockDepth)
    for (int64_t column = 0; column < matrix.columns; column += format.width)
      addGroup(matrix, first, column);
}

/// Adds the group at `column`, in the block of depth that starts at `first`.
void SparseTables::addGroup(const WeightMatrix &matrix, int64_t first,
                            int64_t column) {
  int64_t depth = std::min(SparseMatmulOp::kBlockDepth, matrix.depth - first);
  int64_t width = format->width, lists = format->lists;
  SmallVector<std::bitset<SparseMatmulOp::kBlockDepth>, 8> kept(lists);
  for (int64_t step : llvm::seq(depth))
    for (int64_t lane : llvm::seq(width))
      if (matrix.at(first + step, column + lane) != 0)
        kept[lane % lists].set(step);
  size_t length = 0;
  for (const auto &list : kept)
    length = std::max(length, list.count());

  size_t start = starts.back();
  starts.push_back(int32_t(start + length));
  depths.resize((start + length) * lists);
  for (auto [number, list] : llvm::enumerate(kept)) {
    // A shorter list keeps some of its zeros.
    size_t zeros = length - list.count(), next = start;
    for (int64_t step : llvm::seq(depth)) {
      if (!list[step] && zeros == 0)
        continue;
      zeros -= !list[step];
      depths[next++ * lists + number] = uint8_t(step);
    }
  }
  for (size_t step : llvm::seq(start, start + length))
    for (int64_t lane : llvm::seq(width))
      weights.push_back(matrix.at(first + depths[step * lists + lane % lists],
                                  column + lane));
}

double SparseTables::estimateCycles(int64_t rows) const {
  double stepCycles =
      rows == 1 ? format->loneRowCycles
                : format->cyclesPerRow * llvm::alignTo(rows, format->tileRows);
  return starts.back() * stepCycles +
         starts.size() * (rows + 2) * format->groupCycles;
}

/// With few rows, a dense product waits for its weights.
static double estimateDenseCycles(const WeightMatrix &matrix, int64_t rows) {
  int64_t count = matrix.depth * matrix.columns;
  double wait = count > kMaxNearWeights ? 0.5 : 0;
  return count / 8.0 * std::max(rows / 2.0 + wait, 1 + 2 * wait);
}

/// Returns the tables that gain the most in time and size, of those that gain
/// time with each count of rows.
static std::optional<SparseTables> chooseTables(const WeightMatrix &matrix,
                                                ArrayRef<int64_t> rowCounts) {
  std::optional<SparseTables> best;
  double bestGain = 0;
  for (const SparseFormat &format : kSparseFormats) {
    SparseTables tables(matrix, format);
    double total = 1.0 / tables.countBytes();
    for (int64_t rows : rowCounts) {
      double gain =
          estimateDenseCycles(matrix, rows) / tables.estimateCycles(rows);
      total *= gain > kMinSparseGain ? gain : 0;
    }
    if (total > bestGain) {
      best = std::move(tables);
      bestGain = total;
    }
  }
  return best;
}

/// Returns the maps of `op` with one depth loop, if that leaves a plain product
/// of rows and a matrix. The window of a convolution must then be one place.
static SmallVector<AffineMap> getPlainMaps(kernel::MatmulOp op) {
  Builder b(op.getContext());
  unsigned n = op.getColumnLoop();
  SmallVector<int64_t> sizes = op.getStaticLoopSizes();
  if (op.getDistance() ||
      !llvm::all_of(ArrayRef(sizes).drop_front(n + 1).drop_back(),
                    [](int64_t size) { return size == 1; }))
    return {};
  SmallVector<AffineExpr> loops(sizes.size(), b.getAffineConstantExpr(0));
  for (unsigned loop : llvm::seq(n + 1))
    loops[loop] = b.getAffineDimExpr(loop);
  loops.back() = b.getAffineDimExpr(n + 1);
  SmallVector<AffineMap> maps =
      llvm::map_to_vector(op.getMaps(), [&](AffineMap map) {
        return map.replaceDimsAndSymbols(loops, {}, n + 2, 0);
      });
  if (maps[0] != b.getMultiDimIdentityMap(n + 2).dropResult(n) ||
      llvm::any_of(llvm::seq(n), [&](unsigned loop) {
        return maps[1].isFunctionOfDim(loop);
      }))
    return {};
  return maps;
}

/// Returns the weights of `op` if they are many, and mostly zeros.
static std::optional<WeightMatrix> getPrunedWeights(kernel::MatmulOp op,
                                                    AffineMap map) {
  ArrayRef<float> weights = op.getConstantFloats();
  int64_t depth = op.getLhs().getType().getShape().back();
  int64_t columns = op.getInit().getType().getShape().back();
  auto count = int64_t(weights.size());
  if (count < kMinSparseWeights || count > INT32_MAX ||
      !ShapedType::isStaticShape({depth, columns}) ||
      llvm::count(weights, 0.0F) <= count / 2)
    return std::nullopt;
  SmallVector<int64_t> strides =
      computeStrides(op.getRhs().getType().getShape());
  auto getStride = [&](unsigned loop) {
    std::optional<unsigned> dim =
        map.getResultPosition(getAffineDimExpr(loop, op.getContext()));
    return dim ? strides[*dim] : 0;
  };
  unsigned n = op.getColumnLoop();
  return WeightMatrix{weights.data(), depth, columns, getStride(n + 1),
                      getStride(n)};
}

/// A count that is not static is at least the product of the static dims.
static SmallVector<int64_t> getRowCounts(kernel::MatmulOp op) {
  ArrayRef<int64_t> dims = op.getLhs().getType().getShape().drop_back();
  int64_t least = 1;
  for (int64_t size : dims)
    least *= std::max<int64_t>(size, 1);
  if (ShapedType::isStaticShape(dims))
    return {least};
  return llvm::map_to_vector(kLikelyRows,
                             [&](int64_t rows) { return rows * least; });
}

template <typename Element>
static TypedAttr getTable(const std::vector<Element> &elements,
                          ArrayRef<int64_t> shape, Type element) {
  return DenseResourceElementsAttr::get(
      RankedTensorType::get(shape, element), "sparse",
      HeapAsmResourceBlob::allocateAndCopyInferAlign(ArrayRef(elements)));
}

static SmallVector<TypedAttr> getConstants(Builder b, SparseTables tables) {
  // A spare step keeps the tables from being empty.
  int64_t steps = tables.starts.back() + 1;
  int64_t width = tables.format->width, lists = tables.format->lists;
  tables.weights.resize(steps * width);
  tables.depths.resize(steps * lists);
  return {
      getTable(tables.weights, {steps, width}, b.getF32Type()),
      getTable(tables.depths, {steps, lists}, b.getI8Type()),
      getTable(tables.starts, int64_t(tables.starts.size()), b.getI32Type())};
}

static void replaceWithSparse(kernel::MatmulOp op, ArrayRef<TypedAttr> tables,
                              SmallVector<AffineMap> maps) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  SmallVector<Value> constants;
  for (TypedAttr table : tables)
    constants.push_back(arith::ConstantOp::create(b, table));
  maps.erase(maps.begin() + 1);
  Value lhs =
      kernel::ContiguousOp::create(b, op.getLhs().getType(), op.getLhs());
  auto sparse = SparseMatmulOp::create(
      b, op.getInit().getType(), lhs, constants[0], constants[1], constants[2],
      op.getExtras(), op.getInit(), b.getAffineMapArrayAttr(maps));
  sparse.getEpilogue().takeBody(op.getEpilogue());
  op->replaceAllUsesWith(sparse);
  op.erase();
}

namespace {
struct FormSparsePass : latebind::impl::FormSparsePassBase<FormSparsePass> {
  void runOnOperation() override {
    // The first product to use a matrix decides for all, so it is stored once.
    std::map<WeightMatrix, SmallVector<TypedAttr>> decided;
    getOperation()->walk([&](kernel::MatmulOp op) {
      SmallVector<AffineMap> maps = getPlainMaps(op);
      std::optional<WeightMatrix> matrix =
          maps.empty() ? std::nullopt : getPrunedWeights(op, maps[1]);
      if (!matrix)
        return;
      auto [known, isNew] = decided.try_emplace(*matrix);
      if (isNew)
        if (auto tables = chooseTables(*matrix, getRowCounts(op)))
          known->second = getConstants(Builder(op), std::move(*tables));
      if (!known->second.empty())
        replaceWithSparse(op, known->second, maps);
    });
  }
};
} // namespace
