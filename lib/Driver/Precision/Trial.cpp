//===- Trial.cpp - Runs a copy of a model in the compiler -----------------===//

#include "Trial.h"

#include "llvm/ADT/ScopeExit.h"

using namespace mlir;
using namespace latebind;

StoredTensor latebind::makeArray(DType dtype, ArrayRef<int64_t> shape) {
  size_t size = llvm::product_of(shape) * getByteWidth(dtype);
  auto words =
      std::make_shared<std::vector<int64_t>>(size / sizeof(int64_t) + 1);
  return {getInfo(dtype).safetensorsName.str(),
          shape,
          {reinterpret_cast<char *>(words->data()), size},
          words};
}

std::vector<double> latebind::readElements(const StoredTensor &array) {
  return visitCType(*array.getDType(), [&](auto element) {
    std::vector<double> numbers;
    for (size_t first = 0; first < array.data.size(); first += sizeof element) {
      std::memcpy(&element, &array.data[first], sizeof element);
      numbers.push_back(static_cast<double>(element));
    }
    return numbers;
  });
}

static latebind_tensor toTensor(const StoredTensor &array) {
  latebind_tensor tensor = {getElements(array),
                            int32_t(*array.getDType()),
                            int32_t(array.shape.size()),
                            {}};
  llvm::copy(array.shape, tensor.shape);
  return tensor;
}

static StoredTensor makeLike(const latebind_tensor &tensor) {
  return makeArray(DType(tensor.dtype), ArrayRef(tensor.shape, tensor.rank));
}

llvm::Expected<Arrays> latebind::callEntry(const latebind_model &model,
                                           size_t entry, const Arrays &inputs) {
  const latebind_api &api = *model.api;
  const latebind_entry_info &info = model.entries[entry];
  latebind_instance *instance = nullptr;
  llvm::scope_exit destroy([&] { api.destroy(instance); });
  auto explain = [&] {
    return llvm::createStringError(Twine(api.last_error(&model, instance)));
  };

  auto given = llvm::map_to_vector(inputs, toTensor);
  SmallVector<latebind_tensor> outputs(info.output_count);
  if (api.create(&model, &instance, /*options=*/nullptr) ||
      api.infer_shapes(instance, info.name, given.data(), outputs.data()))
    return explain();
  Arrays results(outputs.size());
  for (auto [number, output] : llvm::enumerate(outputs))
    if (!info.outputs[number].is_lent)
      output = toTensor(results[number] = makeLike(output));
  if (api.invoke(instance, info.name, given.data(), outputs.data()))
    return explain();
  for (auto [number, output] : llvm::enumerate(outputs)) {
    if (!info.outputs[number].is_lent)
      continue;
    results[number] = makeLike(output);
    std::copy_n(static_cast<const char *>(output.data),
                results[number].data.size(), getElements(results[number]));
  }
  return results;
}
