//===- Context.h - An MLIR context whose errors reach Python ----*- C++ -*-===//

#ifndef LATEBIND_PYTHON_CONTEXT_H
#define LATEBIND_PYTHON_CONTEXT_H

#include "Interpreter.h"

#include "latebind/Driver/LatePipeline.h"

#include "mlir/IR/BuiltinOps.h"

#include <filesystem>

namespace latebind::python {

/// Collects its diagnostics as text.
class Context : public mlir::MLIRContext {
public:
  /// A context that compiles nothing is quicker to make.
  enum class Dialects { Late, All };

  explicit Context(Dialects dialects = Dialects::All);

  /// Returns the type that a `DType` of dtypes.py stands for.
  mlir::Type getElementType(nb::handle dtype);
  /// Returns the location for a `Place` of places.py.
  mlir::Location getLocation(nb::handle place);
  /// Returns a copy of a NumPy array.
  mlir::ElementsAttr getElements(nb::handle array, nb::handle dtype);
  /// Returns the attribute for an `Initializer` of recipes.py.
  mlir::Attribute getInitializer(nb::handle initializer);

  /// A context never frees an attribute, so one that is used again and again
  /// must be replaced in the end. This counts what the ops in `block` left.
  void addWear(mlir::Block &block);
  bool isWornOut() const;

  /// Sets `weights`, if it is empty, to those that the model names. Returns
  /// null after a diagnostic.
  mlir::OwningOpRef<mlir::ModuleOp> parseFile(const std::filesystem::path &path,
                                              std::string &weights);

  /// Returns the diagnostics so far, with the user's lines of source, and
  /// forgets them. It needs the GIL.
  std::string takeErrors();

  /// Raises the diagnostics so far.
  [[noreturn]] void raise() { raiseCompileError(takeErrors()); }

  [[noreturn]] static void raiseCompileError(const std::string &errors);

private:
  void record(mlir::Diagnostic &diagnostic);
  void recordPlace(llvm::StringRef lead, mlir::Location location);

  std::string errors;
  /// Where in `errors` a line of source belongs, and which line.
  std::vector<std::pair<size_t, mlir::FileLineColRange>> quotes;
  size_t wear = 0;
};

/// A model that Python has built, or has had imported.
struct Model {
  std::shared_ptr<Context> context;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  /// For an imported one: its file, and the weights that were read from that.
  std::string path = {};
  std::shared_ptr<const StoredTensors> weights = {};
};

/// A model in memory, or the path of its file.
class ModelSource {
public:
  explicit ModelSource(nb::handle model);

  Context &getContext() { return *context; }
  /// Returns a module to change at will, and gives `options` the model's own
  /// weights if it has none. It needs no GIL.
  mlir::OwningOpRef<mlir::ModuleOp> open(ModelOptions &options);

private:
  std::shared_ptr<Context> context;
  const Model *built = nullptr;
  std::filesystem::path path;
};

/// Returns the bytes of a `str`, which has them escaped if they are not UTF-8.
std::string fromPython(nb::handle text);

/// Sets the weights in `options` to a `Weights` of weights.py, which must
/// outlive the model.
void setWeights(ModelOptions &options, nb::handle weights);

// Each file of bindings adds its own to the module.
void bindBuilder(nb::module_ &module);
void bindInspection(nb::module_ &module);
void bindOnnx(nb::module_ &module);
void bindRules(nb::module_ &module);

} // namespace latebind::python

#endif // LATEBIND_PYTHON_CONTEXT_H
