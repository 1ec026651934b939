//===- KernelBuilder.h - Index arithmetic, loops and vectors ----*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_VECTOR_KERNELBUILDER_H
#define LATEBIND_LIB_CODEGEN_VECTOR_KERNELBUILDER_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

namespace latebind {

class KernelBuilder;

/// A value of index type, whose operators emit IR and fold constants.
struct Index {
  std::optional<int64_t> getConstant() const;
  bool is(int64_t constant) const { return getConstant() == constant; }

  KernelBuilder *builder = nullptr;
  mlir::Value value;
};

/// An `Index` or a plain number.
struct IndexLike {
  IndexLike(Index index) : value(index.value) {}
  IndexLike(int64_t constant) : constant(constant) {}

  mlir::Value value;
  int64_t constant = 0;
};

Index operator+(Index a, IndexLike b);
Index operator-(Index a, IndexLike b);
Index operator*(Index a, IndexLike b);
Index operator/(Index a, IndexLike b);
Index operator%(Index a, IndexLike b);
Index ceilDiv(Index a, IndexLike b);
Index min(Index a, IndexLike b);
Index max(Index a, IndexLike b);
mlir::Value operator==(Index a, IndexLike b);
mlir::Value operator<(Index a, IndexLike b);

/// Returns the size of the block of `step` that starts at `begin` in `size`,
/// as a constant where all blocks are alike.
Index getBlockSize(Index size, Index begin, int64_t step);

/// Returns `lanes`, or fewer if a narrower vector holds all of `size`.
int64_t fitLanes(int64_t lanes, Index size);

/// Returns how many elements a cache line holds.
int64_t getLineElements(mlir::Type element);

struct Interval {
  Index begin, end;
};

/// The part of some work that falls to one thread.
struct Share {
  /// Returns this part of `[0, size)`.
  Interval of(Index size) const;
  /// Returns whether `size` items make parts that are nearly equal.
  mlir::Value isEven(Index size) const;
  /// Returns the shares of two nested loops, such that the first is divided if
  /// `toFirst` holds, and otherwise the second.
  std::pair<Share, Share> assign(mlir::Value toFirst) const;

  Index part, parts;
};

enum class Cache : uint8_t { L1, L2 };

/// An element of a buffer that is viewed as flat.
struct Address {
  Address operator+(IndexLike elements) const {
    return {buffer, offset + elements};
  }

  mlir::Value buffer;
  Index offset;
};

/// The lanes of a vector, and which are in use: all of them if `mask` is null.
struct Lanes {
  int64_t count;
  mlir::Value mask = {};
};

/// Emits the scaffolding of a kernel. A loop or branch that constants decide
/// leaves no trace, so one emitter serves static and dynamic sizes alike.
class KernelBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using Values = llvm::SmallVector<mlir::Value>;

  explicit KernelBuilder(mlir::Operation *before)
      : ImplicitLocOpBuilder(before->getLoc(), before) {}

  Index index(int64_t constant);
  Index index(IndexLike value) {
    return value.value ? index(value.value) : index(value.constant);
  }
  Index index(mlir::Value value) { return {this, value}; }
  mlir::Value flag(bool value);
  mlir::Value both(mlir::Value a, mlir::Value b);
  mlir::Value either(mlir::Value a, mlir::Value b);
  /// Returns `condition`, and tells LLVM that it nearly always holds.
  mlir::Value likely(mlir::Value condition);
  /// Returns whether `position` is in `[0, size)`.
  mlir::Value isWithin(Index position, Index size);
  Index select(mlir::Value condition, IndexLike ifTrue, IndexLike ifFalse);

  /// Emits `body` for threads to share, if it may take enough `cycles` to repay
  /// them.
  void parallel(Index cycles, llvm::function_ref<void(Share)> body);
  /// The same for no more than `threads`, each of which has memory of its own.
  void parallel(Index cycles, Index threads,
                llvm::function_ref<void(Share)> body);
  Share getWhole() { return {index(0), index(1)}; }

  /// Emits a loop that carries values from one iteration to the next.
  Values fold(IndexLike begin, IndexLike end, IndexLike step,
              mlir::ValueRange initial,
              llvm::function_ref<Values(Index, mlir::ValueRange)> body);
  void loop(IndexLike begin, IndexLike end, IndexLike step,
            llvm::function_ref<void(Index)> body);
  /// Covers `[0, size)` with whole vectors and then a masked one.
  void vectorLoop(Index size, int64_t lanes,
                  llvm::function_ref<void(Index, Lanes)> body) {
    vectorLoop(size, lanes, getWhole(), body);
  }
  void vectorLoop(Index size, int64_t lanes, Share share,
                  llvm::function_ref<void(Index, Lanes)> body);

  Values choose(mlir::Value condition, llvm::function_ref<Values()> ifTrue,
                llvm::function_ref<Values()> ifFalse);
  void branch(mlir::Value condition, llvm::function_ref<void()> ifTrue,
              llvm::function_ref<void()> ifFalse = {});

  /// Returns the first `used` of `count` lanes.
  Lanes firstLanes(Index used, int64_t count);
  /// Returns the mask of `lanes`, even if all are in use.
  mlir::Value getMask(Lanes lanes);
  /// Returns the vector 0, 1, 2... of an integer type.
  mlir::Value iota(mlir::Type element, int64_t count);
  mlir::Value zeros(mlir::Type element, int64_t count);
  /// Broadcasts `value`, unless it is a vector already.
  mlir::Value splat(mlir::Value value, int64_t count);
  /// Repeats a vector of 32 bits `count` times.
  mlir::Value splatBits(mlir::Value word, int64_t count);
  /// Joins a power of two of vectors.
  mlir::Value concatenate(llvm::ArrayRef<mlir::Value> vectors);
  /// Also narrows their elements from i32 to i8, with saturation.
  mlir::Value packBytes(llvm::ArrayRef<mlir::Value> vectors);
  /// Returns the even and the odd lanes of `low` followed by `high`.
  std::pair<mlir::Value, mlir::Value> unzip(mlir::Value low, mlir::Value high);

  /// Takes floats or integers.
  mlir::Value add(mlir::Value x, mlir::Value y);
  /// Takes vectors of floats.
  mlir::Value multiplyAdd(mlir::Value x, mlir::Value y, mlir::Value sum);
  /// Keeps a NaN, as `arith.maximumf` does, but does not order the two zeros,
  /// which would take twice as long.
  mlir::Value maximum(mlir::Value greatest, mlir::Value next);
  mlir::Value minimum(mlir::Value least, mlir::Value next);

  /// Returns the first element of `memref`, and appends its strides.
  Address flatten(mlir::Value memref, llvm::SmallVectorImpl<Index> &strides);
  /// Returns room for `count` elements on the current thread's stack.
  Address allocate(mlir::Type element, int64_t count);

  mlir::Value loadScalar(Address address);
  void storeScalar(mlir::Value value, Address address);
  /// Loads elements `stride` apart, with zero in unused lanes. A stride known
  /// to be 0 gives a scalar.
  mlir::Value load(Address address, IndexLike stride, Lanes lanes);
  /// Returns a vector as `load` does if `condition` holds, and otherwise zeros.
  mlir::Value loadIf(mlir::Value condition, Address address, IndexLike stride,
                     Lanes lanes);
  mlir::Value gather(Address address, mlir::Value offsets, Lanes lanes);
  void store(mlir::Value value, Address address, IndexLike stride, Lanes lanes);
  /// Asks for `count` elements, which need not exist, to be brought into cache.
  void prefetch(Address address, int64_t count, Cache cache);
  /// Transposes a square of as many rows as `columns` has lanes, and stores all
  /// of it. If there are fewer `rows`, the last is repeated.
  void copyTransposed(Address from, Index fromStride, Index rows, Lanes columns,
                      Address to, IndexLike toStride);

private:
  mlir::Value getLaneOffsets(Index stride, int64_t count);
};

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_VECTOR_KERNELBUILDER_H
