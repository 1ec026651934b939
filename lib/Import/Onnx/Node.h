//===- Node.h - What the translation of an op works from --------*- C++ -*-===//

#ifndef LATEBIND_LIB_IMPORT_ONNX_NODE_H
#define LATEBIND_LIB_IMPORT_ONNX_NODE_H

#include "Order.h"

#include "latebind/Dialect/Late/Builder/Movement.h"
#include "latebind/Dialect/Late/Builder/TensorList.h"

#include "llvm/ADT/SmallBitVector.h"

namespace latebind::onnx {

class Translator;
struct Scope;
using graph::Tensor;
using graph::Tensors;
using Integers = mlir::SmallVector<int64_t>;

/// A sequence whose length is known at compile time. Any other is a
/// `TensorList`, whose items must have one shape.
struct Sequence {
  std::vector<Tensor> items;
};

/// A tensor of the file, which becomes an op only where it is used.
struct Stored {
  const TensorProto *tensor;
  bool isInitializer;
};

/// A tensor of f16 that was computed in f32. Like ONNX Runtime, the next
/// formula takes it as it is: converted models rely on that to stay in range.
struct Unrounded {
  Tensor wide;
};

/// What a name stands for. An optional value that is absent is `monostate`.
using Datum = std::variant<std::monostate, Tensor, Stored, Unrounded, Sequence,
                           graph::TensorList>;

inline bool isSequence(const Datum &datum) {
  return std::holds_alternative<Sequence>(datum) ||
         std::holds_alternative<graph::TensorList>(datum);
}

inline bool holdsHalves(mlir::Type type) {
  return type.isF16() || type.isBF16();
}

/// The inputs or outputs of a node or a graph.
struct Data : mlir::SmallVector<Datum, 2> {
  using SmallVector::SmallVector;
  /*implicit*/ Data(Tensor x) : SmallVector({x}) {}
  /*implicit*/ Data(const Tensors &list)
      : SmallVector(list.begin(), list.end()) {}
};

/// One node of a graph. A method that fails sets the builder's error and
/// returns a stand-in, as the builder's own functions do.
class Node {
public:
  Node(Translator &translator, const NodeProto &proto, const Scope &scope,
       llvm::ArrayRef<const NodeProto *> following);

  const NodeProto &getProto() const { return proto; }
  const Scope &getScope() const { return scope; }
  Translator &getTranslator() const { return translator; }
  graph::GraphBuilder &getBuilder() const;
  /// The version of the op's domain that the graph imports.
  int64_t getOpset() const { return opset; }

  Tensor fail(const llvm::Twine &text) const;
  /// Fails unless `holds`. Returns whether all is well so far.
  bool require(bool holds, const llvm::Twine &text) const;

  size_t countInputs() const { return inputs.size(); }
  size_t countOutputs() const { return proto.output_size(); }
  bool has(size_t input) const;
  bool wants(size_t output) const;
  Datum getDatum(size_t input) const;
  Tensor operator[](size_t input) const;
  std::optional<Tensor> find(size_t input) const;
  Tensors getInputs(size_t first = 0) const;
  /// The input must have at least `least` dims, and at most `most`.
  Tensor getRanked(size_t input, int64_t least, int64_t most = INT64_MAX) const;
  /// Takes any tensor of one element.
  Tensor getScalar(size_t input) const;
  /// Also takes a stored tensor of a `PackedType`, and gives each level a byte.
  Tensor getLevels(size_t input) const;
  /// Returns null unless the file stores the input.
  const TensorProto *findStored(size_t input) const;
  /// Returns the node that computes the input, or null if that is not known.
  const NodeProto *findMaker(size_t input) const;

  /// From now on, an input of floats of 16 bits is read as f32, except by
  /// `getUnwidened`.
  void widenHalves() { widensHalves = true; }
  Tensor getUnwidened(size_t input) const;
  /// Whether all the inputs that hold halves are `Unrounded`.
  bool hasOnlyUnroundedHalves() const;

  /// These need an input that is known at compile time.
  Integers getKnownIntegers(size_t input) const;
  int64_t getKnownInteger(size_t input) const;
  mlir::SmallVector<double> getKnownFloats(size_t input) const;

  /// An attribute that none of these has read makes the node fail.
  const AttributeProto *findAttribute(llvm::StringRef name,
                                      AttributeProto::AttributeType type);
  int64_t getInt(llvm::StringRef name, std::optional<int64_t> fallback = {});
  int64_t getPositiveInt(llvm::StringRef name,
                         std::optional<int64_t> fallback = {});
  bool getFlag(llvm::StringRef name, bool fallback = false);
  std::optional<double> findFloat(llvm::StringRef name);
  double getFloat(llvm::StringRef name, float fallback);
  llvm::StringRef getString(llvm::StringRef name,
                            llvm::StringRef fallback = "");
  std::optional<Integers> findInts(llvm::StringRef name);
  /// The list has `count` items, each `fallback` by default, within 31 bits.
  Integers getInts(llvm::StringRef name, size_t count, int64_t fallback);
  const GraphProto &getGraph(llvm::StringRef name);
  mlir::Type getType(llvm::StringRef name, mlir::Type fallback = {});
  /// Returns the attribute as it counts from the start of `rank` dims.
  int64_t getAxis(int64_t rank, std::optional<int64_t> fallback,
                  llvm::StringRef name = "axis");
  int64_t wrapAxis(int64_t axis, int64_t rank) const;
  /// For a list that was an attribute, and is an input in later opsets.
  std::optional<Integers> findIntsOrInput(llvm::StringRef name, size_t input);

  /// Maps a string attribute to one of `cases`. The first is the default.
  template <typename T>
  T choose(llvm::StringRef name,
           std::initializer_list<std::pair<llvm::StringRef, T>> cases) {
    llvm::StringRef given = getString(name, cases.begin()->first);
    for (const auto &[spelling, value] : cases)
      if (spelling == given)
        return value;
    fail(name + " '" + given + "' is not implemented");
    return cases.begin()->second;
  }

  /// For attributes that cannot change the result.
  void ignore(std::initializer_list<llvm::StringRef> names);
  void refuseUnreadAttributes();

  /// Translates the node as if it were `op`, with its own attributes and
  /// outputs but other inputs. `version` replaces the opset.
  Data translateAs(llvm::StringRef op, const Data &others,
                   std::optional<int64_t> version = {});

  /// Returns the outputs of the node's graph, if the node gave `results`.
  Data translateRest(const Data &results);
  /// Says that the translation gives the outputs of the whole graph.
  void endGraph() { hasEndedGraph = true; }
  bool endsGraph() const { return hasEndedGraph; }

private:
  const AttributeProto *findAttribute(llvm::StringRef name);
  Tensor getUnlessKept(size_t input) const;

  Translator &translator;
  const NodeProto &proto;
  const Scope &scope;
  llvm::ArrayRef<const NodeProto *> following;
  int64_t opset;
  Data inputs;
  llvm::SmallBitVector isRead;
  bool hasEndedGraph = false, widensHalves = false;
};

} // namespace latebind::onnx

#endif // LATEBIND_LIB_IMPORT_ONNX_NODE_H
