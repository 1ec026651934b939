//===- Upgrade.cpp - Libraries of an earlier revision of the ABI ----------===//
//
// A library of revision 0 knows which variables are state, but only in its
// private records. Their layout is history, and so is safe to rely on.
//
//===----------------------------------------------------------------------===//

#include "Upgrade.h"

#include "llvm/ADT/ArrayRef.h"

#include <cstring>

using llvm::ArrayRef;

namespace {
namespace revision0 {
struct Slot {
  void *initialValue;
  int64_t bytes;
  int32_t variable;
  bool isAssigned;
};

struct Program {
  const void *variants;
  const Slot *slots;
  int32_t variantCount;
  int32_t slotCount;
};

struct Instance {
  const latebind_model *model;
};
} // namespace revision0

struct Upgraded {
  std::shared_ptr<const latebind_model> original;
  latebind_model model;
  latebind_api api;
  std::vector<latebind_variable_info> variables;
};
} // namespace

static ArrayRef<revision0::Slot> getSlots(const latebind_model &model) {
  const auto *program =
      reinterpret_cast<const revision0::Program *>(model.program);
  return ArrayRef(program->slots, program->slotCount);
}

static latebind_status resetState(latebind_instance *instance) {
  if (!instance)
    return LATEBIND_INVALID_ARGUMENT;
  const latebind_model &model =
      *reinterpret_cast<revision0::Instance *>(instance)->model;
  for (const revision0::Slot &slot : getSlots(model)) {
    if (!slot.isAssigned)
      continue;
    const latebind_tensor_info &info = model.variables[slot.variable].tensor;
    latebind_tensor value = {slot.initialValue, info.dtype, info.rank, {}};
    for (int32_t axis = 0; axis < info.rank; ++axis)
      value.shape[axis] = info.dims[axis].size;
    if (latebind_status status =
            model.api->set_variable(instance, info.name, &value))
      return status;
  }
  return LATEBIND_OK;
}

std::shared_ptr<const latebind_model>
latebind::upgrade(std::shared_ptr<const latebind_model> model) {
  if (model->abi_revision > 0)
    return model;
  auto upgraded = std::make_shared<Upgraded>();
  std::memcpy(&upgraded->api, model->api, offsetof(latebind_api, reset_state));
  upgraded->api.reset_state = resetState;
  upgraded->api.keep_output = [](latebind_instance *, const void *) {
    return LATEBIND_NOT_FOUND;
  };
  upgraded->variables = ArrayRef(model->variables, model->variable_count);
  for (const revision0::Slot &slot : getSlots(*model))
    upgraded->variables[slot.variable].is_state = slot.isAssigned;

  upgraded->model = *model;
  upgraded->model.abi_revision = LATEBIND_ABI_REVISION;
  upgraded->model.api = &upgraded->api;
  upgraded->model.variables = upgraded->variables.data();
  upgraded->original = std::move(model);
  return {upgraded, &upgraded->model};
}
