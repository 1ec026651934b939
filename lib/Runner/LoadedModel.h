//===- LoadedModel.h - An instance of a model in a library ------*- C++ -*-===//

#ifndef LATEBIND_LIB_RUNNER_LOADEDMODEL_H
#define LATEBIND_LIB_RUNNER_LOADEDMODEL_H

#include "latebind/Runtime/Abi.h"

#include "llvm/Support/Error.h"

namespace latebind {

class LoadedModel {
public:
  /// Loads the shared library `path`, and creates an instance.
  static llvm::Expected<LoadedModel> load(llvm::StringRef path, int threads);

  const latebind_model &describe() const { return *model; }

  llvm::Error inferShapes(const char *entry, const latebind_tensor *inputs,
                          latebind_tensor *outputs) {
    return check(
        model->api->infer_shapes(instance.get(), entry, inputs, outputs));
  }

  llvm::Error invoke(const char *entry, const latebind_tensor *inputs,
                     latebind_tensor *outputs) {
    return check(model->api->invoke(instance.get(), entry, inputs, outputs));
  }

  llvm::Error resetState() {
    return check(model->api->reset_state(instance.get()));
  }

private:
  LoadedModel(const std::shared_ptr<const latebind_model> &model,
              latebind_instance *instance)
      : model(model), instance(instance, model->api->destroy) {}

  llvm::Error check(latebind_status status) const;

  std::shared_ptr<const latebind_model> model;
  std::unique_ptr<latebind_instance, void (*)(latebind_instance *)> instance;
};

} // namespace latebind

#endif // LATEBIND_LIB_RUNNER_LOADEDMODEL_H
