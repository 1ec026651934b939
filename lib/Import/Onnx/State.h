//===- State.h - Keeps outputs for the next call ----------------*- C++ -*-===//

#ifndef LATEBIND_LIB_IMPORT_ONNX_STATE_H
#define LATEBIND_LIB_IMPORT_ONNX_STATE_H

#include "Cut.h"

#include "latebind/Dialect/Late/Builder/Size.h"
#include "latebind/Dialect/Late/Builder/Structure.h"

namespace latebind::onnx {

/// The variables that stand for a model's tied inputs and outputs.
///
/// A state of static shape is one variable. A state with a dynamic dim is a
/// cache: a variable with room for `cacheLength` along that dim, and another
/// that counts how much is in use. Caches whose dims share a name share that.
class State {
public:
  State(graph::GraphBuilder &builder, graph::ModelBuilder &model,
        int64_t cacheLength)
      : builder(builder), model(model), cacheLength(cacheLength) {}

  /// Returns the value that the input has in this call.
  graph::Tensor load(const Cut::Input &input);
  /// Takes the output of each tie, in the order in which they were loaded. It
  /// must come after the entry's last op, since it may replace some.
  void store(mlir::ArrayRef<graph::Tensor> outputs);

private:
  struct Length {
    graph::Tensor variable;
    graph::Size now;
    std::optional<graph::Size> next;
  };
  struct Kept {
    llvm::StringRef name;
    graph::Tensor variable, value;
    /// For a cache.
    Length *length;
    int64_t axis;
  };

  graph::Tensor declare(const llvm::Twine &name, mlir::Type type,
                        mlir::ArrayRef<int64_t> shape);
  void write(const Kept &cache, const graph::Size &start, graph::Tensor rows);
  void storeCache(const Kept &cache, graph::Tensor output);

  graph::GraphBuilder &builder;
  graph::ModelBuilder &model;
  int64_t cacheLength;
  std::map<std::string, Length> lengths;
  std::vector<Kept> kept;
};

} // namespace latebind::onnx

#endif // LATEBIND_LIB_IMPORT_ONNX_STATE_H
