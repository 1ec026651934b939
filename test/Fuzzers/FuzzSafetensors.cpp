//===- FuzzSafetensors.cpp - Whatever is accepted has all its data --------===//

#include "latebind/Support/Safetensors.h"

using namespace latebind;
using namespace llvm;

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  consumeError(parseShardIndex({data, size}).takeError());
  std::optional<StoredTensors> tensors =
      expectedToOptional(parseSafetensors(MemoryBuffer::getMemBuffer(
          {data, size}, "weights", /*RequiresNullTerminator=*/false)));
  if (!tensors)
    return 0;

  for (const auto &[name, tensor] : *tensors) {
    if (tensor.data.begin() < data || tensor.data.end() > data + size)
      abort();
    if (!tensor.getDType())
      continue;
    StoredTensor usable = isHalf(*tensor.getDType()) ? tensor.widen() : tensor;
    double bytes = getByteWidth(*usable.getDType());
    for (int64_t dim : tensor.shape)
      bytes = dim ? bytes * static_cast<double>(dim) : 0;
    if (bytes != static_cast<double>(usable.data.size()))
      abort();
  }
  return 0;
}
