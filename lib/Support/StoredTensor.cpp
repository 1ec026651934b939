//===- StoredTensor.cpp - A tensor as a weights file has it ---------------===//

#include "latebind/Support/StoredTensor.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Endian.h"

using namespace latebind;
using namespace llvm;

std::optional<DType> StoredTensor::getDType() const {
  return lookUpDType(&DTypeInfo::safetensorsName, dtypeName);
}

StoredTensor StoredTensor::widen() const {
  bool isBrainFloat = getDType() == DType::BF16;
  auto values = std::make_shared<std::vector<float>>(data.size() / 2);
  for (auto [index, value] : enumerate(*values)) {
    uint16_t bits = support::endian::read16le(&data[2 * index]);
    value = isBrainFloat ? float(bit_cast<BFloat16>(bits))
                         : float(bit_cast<Float16>(bits));
  }
  ArrayRef bytes(reinterpret_cast<const char *>(values->data()),
                 values->size() * sizeof(float));
  return {"F32", shape, bytes, values};
}
