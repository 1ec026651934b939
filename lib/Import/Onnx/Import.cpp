//===- Import.cpp - Translates an ONNX file -------------------------------===//

#include "latebind/Import/Onnx/Import.h"

#include "Cut.h"
#include "Ops/OpTable.h"
#include "State.h"
#include "Translator.h"

#include "latebind/Support/MlirTypes.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

bool latebind::onnx::isModelPath(StringRef path) {
  return path.ends_with_insensitive(".onnx");
}

std::vector<std::string> latebind::onnx::listSupportedOps() {
  return OpTable::get().getNames();
}

std::vector<std::string> latebind::onnx::listExternalFiles(StringRef path) {
  std::optional<ModelFile> file =
      llvm::expectedToOptional(ModelFile::open(path));
  return file ? file->listExternalFiles() : std::vector<std::string>();
}

static void buildEntry(const Cut &cut, int64_t cacheLength,
                       Translator &translator, ModelBuilder &model) {
  Scope scope = translator.getMainScope();
  scope.outputs = cut.getResults();
  model.beginEntry("main");
  for (const Cut::Input &input : cut.inputs)
    scope.names[input.name] = model.addInput(
        input.name,
        getModelType(translator.getBuilder().getContext(), input.dtype),
        input.shape);
  State state(translator.getBuilder(), model, cacheLength);
  for (const Cut::Tie &tie : cut.ties)
    scope.names[tie.input.name] = state.load(tie.input);
  for (const TensorProto &tensor : cut.constants)
    scope.names[tensor.name()] = Stored{&tensor, /*isInitializer=*/false};

  Tensors results =
      translator.toTensors(translator.translateNodes(cut.nodes, scope));
  SmallVector<ModelBuilder::Output, 2> outputs;
  for (auto [name, result] : llvm::zip(cut.outputs, results))
    outputs.emplace_back(name, result);
  state.store(ArrayRef(results).drop_front(outputs.size()));
  model.endEntry(outputs);
}

FailureOr<ImportedModel>
latebind::onnx::importModel(StringRef path, const ImportOptions &options,
                            MLIRContext &context) {
  Location nowhere = UnknownLoc::get(&context);
  if (!llvm::isUInt<31>(options.cacheLength) ||
      (options.cacheLength && options.states.empty()))
    return emitError(nowhere,
                     "--cache-length needs a --state, and a size below 2^31");
  llvm::Expected<ModelFile> file = ModelFile::open(path);
  if (!file)
    return emitError(nowhere, toString(file.takeError()));
  llvm::Expected<Cut> cut =
      cutGraph(file->getModel().graph(), options, context);
  if (!cut)
    return emitError(nowhere) << path << ": " << toString(cut.takeError());

  GraphBuilder builder(&context);
  ModelBuilder model(builder);
  Initializers initializers(*file, builder, model);
  Translator translator(file->getModel(), builder, initializers);
  translator.refuseUnsupported(cut->nodes);
  buildEntry(*cut, options.cacheLength, translator, model);
  if (std::optional<BuildError> error = builder.takeError()) {
    InFlightDiagnostic diagnostic = emitError(nowhere) << path << ": ";
    if (const NodeProto *node = translator.findNode(error->location))
      diagnostic << "node '" << getNodeName(*node) << "' (" << getOpName(*node)
                 << "): ";
    return diagnostic << error->text;
  }
  OwningOpRef<ModuleOp> module = model.finish();
  if (!module)
    return failure();
  return ImportedModel{std::move(module), initializers.getWeights()};
}
