//===- Structure.h - Entries, modules, scopes and variables -----*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_STRUCTURE_H
#define LATEBIND_DIALECT_LATE_BUILDER_STRUCTURE_H

#include "latebind/Dialect/Late/Builder/Elementwise.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringSet.h"

#include <deque>

namespace latebind::graph {

//===----------------------------------------------------------------------===//
// Variables, scopes and assertions
//===----------------------------------------------------------------------===//

/// Initializers. Those that take no numbers are made as `late::ZerosAttr` is.
mlir::Attribute constantInitializer(mlir::ElementsAttr value);
mlir::Attribute normalInitializer(mlir::MLIRContext *context, double mean,
                                  double stddev, bool isTruncated = false);
mlir::Attribute uniformInitializer(mlir::MLIRContext *context, double min,
                                   double max);
mlir::Attribute unitScalingInitializer(mlir::MLIRContext *context,
                                       double factor);

struct VariableSpec {
  std::string name;
  mlir::Type elementType;
  /// Numbers and scalars. A -1 leaves a size to an earlier declaration.
  mlir::SmallVector<Operand> shape;
  /// Null for the scope's, or else the element type's default.
  mlir::Attribute initializer = {};
  /// Whether a file of weights may leave the variable out.
  bool isLocal = false;
  bool isTrainable = true;
};

/// These return a reference, which has the shape of its variable. `variable`
/// belongs to the current instance, and `getVariable` to the current scope.
Tensor variable(GraphBuilder &builder, const VariableSpec &spec);
Tensor getVariable(GraphBuilder &builder, const VariableSpec &spec);
Tensor read(Tensor reference);
void assign(Tensor reference, Tensor value);

/// Builds the inside of a scope or a method, and returns what leaves it. It may
/// use any tensor from outside.
using BuildBody = mlir::function_ref<Tensors()>;

Tensors scope(GraphBuilder &builder, llvm::StringRef name, BuildBody buildBody,
              late::Reuse reuse = late::Reuse::Off,
              late::ScopeNaming naming = late::ScopeNaming::Nested);
void reuseVariables(GraphBuilder &builder);

/// Fails the call unless the scalar `condition` is true. The message has each
/// of `shown` between two of `texts`, cut to `summarize` elements.
void assertThat(Tensor condition, mlir::ArrayRef<std::string> texts,
                mlir::ArrayRef<Tensor> shown = {},
                std::optional<int64_t> summarize = std::nullopt);

//===----------------------------------------------------------------------===//
// Models
//===----------------------------------------------------------------------===//

/// Builds a whole model, one entry after another.
class ModelBuilder {
public:
  /// An instance of a module, which gains a method for each distinct call.
  struct Instance {
    std::string name, moduleName;
    Instance *parent;
    mlir::Location location;

  private:
    friend class ModelBuilder;
    Instance(llvm::StringRef name, llvm::StringRef moduleName, Instance *parent,
             mlir::Location location)
        : name(name), moduleName(moduleName), parent(parent),
          location(location) {}

    late::ModuleDefOp definition;
    /// One in the parent's definition, or one in each entry that calls it.
    mlir::SmallVector<late::InstanceOp, 1> makers;
    mlir::SmallVector<Instance *> children;
  };

  /// An output with an empty name is known by its position.
  using Output = std::pair<std::string, Tensor>;

  explicit ModelBuilder(GraphBuilder &builder);

  /// Ops are built into the entry until it is ended.
  void beginEntry(llvm::StringRef name);
  /// Without `shape`, not even the rank is known.
  Tensor addInput(llvm::StringRef name, mlir::Type elementType,
                  const std::optional<Extents> &shape);
  void endEntry(mlir::ArrayRef<Output> outputs);

  /// Adds an instance that the entries call, or else the methods of `parent`.
  Instance &addInstance(llvm::StringRef name, llvm::StringRef moduleName,
                        Instance *parent = nullptr);
  /// Calls a method whose parameters are the outer tensors that its body uses.
  /// Calls that build alike share a method, and instances whose methods are
  /// alike share a module.
  Tensors call(Instance &instance, llvm::StringRef method, BuildBody buildBody);
  /// Declares a variable of static shape at the start of the running method of
  /// `owner`, or else of the entry, so that every region there sees it.
  Tensor declareFirst(const VariableSpec &spec, Instance *owner = nullptr);

  /// Names the file of weights that lies beside the model's own.
  void setWeightsFile(llvm::StringRef name);

  /// Returns the verified model, or null after a diagnostic. That may be the
  /// builder's error.
  mlir::OwningOpRef<mlir::ModuleOp> finish();

private:
  /// An entry or a method that is being built.
  struct Body {
    Instance *instance;
    mlir::Block *block;
    /// The last of the ops that were put at the start.
    mlir::Operation *lastFirst = nullptr;
  };

  mlir::Value getValue(Instance &instance);
  late::MethodOp addMethod(Instance &instance, llvm::StringRef name,
                           late::MethodOp method);
  void define(Instance &instance, llvm::StringSet<> &symbols,
              llvm::StringMap<mlir::SmallVector<late::ModuleDefOp>> &defined);

  GraphBuilder &builder;
  mlir::OwningOpRef<mlir::ModuleOp> model;
  /// Has the definitions until they are named, and the methods that proved to
  /// be copies, whose values the builder still knows.
  mlir::OwningOpRef<mlir::ModuleOp> drafts;
  std::deque<Instance> instances;
  mlir::func::FuncOp entry;
  mlir::SmallVector<mlir::DictionaryAttr> inputAttrs;
  mlir::SmallVector<Body> bodies;
};

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_STRUCTURE_H
