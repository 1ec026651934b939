//===- Translator.h - Translates graphs and functions -----------*- C++ -*-===//

#ifndef LATEBIND_LIB_IMPORT_ONNX_TRANSLATOR_H
#define LATEBIND_LIB_IMPORT_ONNX_TRANSLATOR_H

#include "Initializers.h"
#include "Node.h"

namespace latebind::onnx {

/// The version of each domain.
using Opsets = llvm::StringMap<int64_t>;
using Attributes = llvm::StringMap<const AttributeProto *>;

/// Translates what comes after a graph, given its outputs.
using Continuation = llvm::function_ref<Data(const Data &)>;

/// The names that the nodes of one graph see.
struct Scope {
  /// Returns the scope of a graph within this one.
  Scope nest() const { return {this, opsets, arguments, {}, {}}; }
  /// Follows a reference to an attribute of the function that is being called.
  /// Returns null if the call leaves that out.
  const AttributeProto *resolve(const AttributeProto &attribute) const;

  const Scope *outer;
  const Opsets *opsets;
  const Attributes *arguments;
  llvm::StringMap<Datum> names;
  Names outputs;
  Continuation finish = {};
};

class Translator {
public:
  Translator(const ModelProto &model, graph::GraphBuilder &builder,
             Initializers &initializers);

  graph::GraphBuilder &getBuilder() const { return builder; }
  Initializers &getInitializers() const { return initializers; }

  /// Returns a scope that has the initializers of the model's own graph.
  Scope getMainScope() const;
  /// Fails with all the ops among `nodes`, their graphs and their functions
  /// that have no translation.
  void refuseUnsupported(const Nodes &nodes);

  /// These return the outputs of the scope, or of the graph.
  Data translateNodes(llvm::ArrayRef<const NodeProto *> nodes, Scope &scope);
  Data translateGraph(const GraphProto &graph, const Data &inputs,
                      const Scope &outer, Continuation finish = {});

  Datum lookUp(llvm::StringRef name, const Scope &scope);
  Tensor use(const Stored &stored);
  /// Refuses a stored tensor of a `PackedType`, which only some ops can read.
  Tensor toTensor(const Datum &datum);
  Tensors toTensors(const Data &data);
  void bindOutputs(const Node &node, const Data &results, Scope &scope);

  /// Returns the node whose translation made ops at `location`, or null.
  const NodeProto *findNode(mlir::Location location) const {
    return located.lookup(location);
  }

  /// Set by a branch within a branch, when its two ranks reach the outer one.
  bool hasOpenRanks = false;

private:
  struct Function {
    const FunctionProto *proto;
    Opsets opsets;
    ::onnx::FunctionAdditions additions;
  };

  const Function *findFunction(const NodeProto &node) const;
  Data translate(Node &node);
  Data call(const Function &function, Node &node);
  Data translateAll(const Repeated<NodeProto> &nodes, Scope &scope);

  const ModelProto &model;
  graph::GraphBuilder &builder;
  Initializers &initializers;
  Opsets opsets;
  /// By domain, name and overload.
  std::map<std::tuple<llvm::StringRef, llvm::StringRef, std::string>, Function>
      functions;
  llvm::DenseMap<mlir::Location, const NodeProto *> located;
  int64_t translatedNodes = 0, depth = 0;
};

} // namespace latebind::onnx

#endif // LATEBIND_LIB_IMPORT_ONNX_TRANSLATOR_H
