//===- Onnx.cpp - Binds the ONNX front end --------------------------------===//

#include "Context.h"

#include "latebind/Import/Onnx/Import.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

using namespace mlir;
using namespace latebind;
using namespace latebind::python;

static Model importOnnx(const std::filesystem::path &path,
                        const std::vector<std::string> &inputs,
                        const std::vector<std::string> &outputs,
                        const std::vector<std::string> &constants,
                        const std::vector<std::string> &states,
                        int64_t cacheLength) {
  auto context = std::make_shared<Context>();
  FailureOr<onnx::ImportedModel> imported = failure();
  {
    ReleasedGil released;
    imported = onnx::importModel(
        path.native(), {inputs, outputs, constants, states, cacheLength},
        *context);
  }
  if (failed(imported))
    context->raise();
  return {context, std::move(imported->module), path, imported->weights};
}

static std::vector<std::filesystem::path>
listExternalFiles(const std::filesystem::path &path) {
  std::vector<std::string> files = onnx::listExternalFiles(path.native());
  return {files.begin(), files.end()};
}

/// Has the model name `file` for its weights, and returns what belongs there:
/// the dtype, shape and bytes of each variable.
static nb::dict moveWeights(Model &model, const std::string &file) {
  nb::dict weights;
  for (const auto &[name, tensor] : *model.weights)
    weights[toPython(name)] =
        nb::make_tuple(toPython(getName(*tensor.getDType())), tensor.shape,
                       nb::bytes(tensor.data.data(), tensor.data.size()));
  if (!model.weights->empty())
    model.module.get()->setAttr("late.weights",
                                StringAttr::get(model.context.get(), file));
  return weights;
}

void python::bindOnnx(nb::module_ &module) {
  module.def("import_onnx", importOnnx);
  module.def("list_external_files", listExternalFiles);
  module.def("list_onnx_ops", onnx::listSupportedOps);
  module.def("move_weights", moveWeights);
}
