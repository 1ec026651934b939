//===- RunningSoftmax.h - A softmax, one block of keys at a time -*- C++
//-*-===//

#ifndef LATEBIND_LIB_CODEGEN_VECTOR_RUNNINGSOFTMAX_H
#define LATEBIND_LIB_CODEGEN_VECTOR_RUNNINGSOFTMAX_H

#include "IterationSpace.h"
#include "latebind/Dialect/Kernel/KernelOps.h"

namespace latebind {

/// Turns the products of attention into weights, by Milakov and Gimelshein's
/// online method. A weight is relative to the greatest score so far, so earlier
/// sums decay whenever a greater one comes.
///
/// It follows several groups of queries at once, each of which has a slot.
class RunningSoftmax {
public:
  /// How the products of a block lie in vectors.
  struct Layout {
    int64_t getKeysPerVector() const { return isAlongKeys ? width : 1; }

    /// Whether the lanes are the keys of one query. Otherwise they are a panel
    /// of queries, and each key has a vector.
    bool isAlongKeys;
    /// The lanes of a vector, and of a register.
    int64_t width, lanes;
    int64_t blockKeys, slots;
  };

  /// The products of one slot's queries with some keys.
  struct Block {
    /// The first query and key.
    Point start;
    Index slot, queries, keys;
  };

  /// Takes room on the stack of the thread that `space` is being built for.
  RunningSoftmax(kernel::AttentionOp op, const IterationSpace &space,
                 const Layout &layout);

  /// Returns whether the region may hide keys.
  static bool hasMask(kernel::AttentionOp op) {
    return !op.getExtras().empty();
  }

  /// Begins new queries in `slot`.
  void reset(Index slot);

  /// Copies the extras that vary across the lanes to the stack. The two steps
  /// below take the block that this returns.
  Block stage(Block block);

  /// Returns how many keys are left without the last ones, whose weights are
  /// sure to be zero if no product in a lane is beyond `bound` in magnitude.
  Index countVisible(const Block &block, mlir::Value bound);

  /// Replaces `products`, which has room for an even number of vectors, by
  /// weights. `meanwhile` may prefetch something for each vector's first key.
  void weigh(const Block &block, Address products,
             llvm::function_ref<void(Index)> meanwhile = {});

  /// Returns where the factors are by which the last block shrank a slot's
  /// earlier weights.
  Address getDecay(Index slot) const { return decay + slot * layout.width; }

  /// Returns where the factors are that make a slot's weights add up to 1.
  Address conclude(Index slot);

private:
  struct Scores {
    /// `kept` is null if every weight is kept.
    mlir::Value scores, kept;
  };

  Scores score(const Block &block, Index key, mlir::Value products);
  mlir::Value findGreatest(const Block &block, Address products);
  mlir::Value spread(mlir::Value vector, bool adds);
  mlir::Value real(float number);
  mlir::Value larger(mlir::Value greatest, mlir::Value next);
  mlir::Value load(Address address);
  void store(mlir::Value vector, Address address);

  kernel::AttentionOp op;
  kernel::ScoreOp terminator;
  const IterationSpace &space;
  KernelBuilder &b;
  Layout layout;
  /// The loops over keys and across the lanes, in the staged extras.
  Loop stagedKeys, stagedLanes;
  llvm::SmallVector<std::pair<unsigned, Address>> staged;
  /// For each slot, the greatest score, the sum of the weights, and 1 if any
  /// weight was kept.
  Address greatest, total, anyKept, decay;
};

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_VECTOR_RUNNINGSOFTMAX_H
