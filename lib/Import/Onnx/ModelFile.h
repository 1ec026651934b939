//===- ModelFile.h - An ONNX file and its tensors ---------------*- C++ -*-===//

#ifndef LATEBIND_LIB_IMPORT_ONNX_MODELFILE_H
#define LATEBIND_LIB_IMPORT_ONNX_MODELFILE_H

#include "Schema.h"

#include "latebind/Support/StoredTensor.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace latebind::onnx {

/// Takes a `TensorProto.DataType`. The error completes "it has ...".
llvm::Expected<DType> readDType(int64_t dataType);

/// Integers that a file packs several to a byte, the first in the lowest bits.
struct PackedType {
  int64_t getLeast() const { return isSigned(dtype) ? -(1 << (bits - 1)) : 0; }
  int64_t getMost() const { return getLeast() + (1 << bits) - 1; }

  int64_t dataType;
  llvm::StringLiteral name;
  int bits;
  /// The byte that holds one in a model.
  DType dtype;
};

std::optional<PackedType> findPackedType(int64_t dataType);

class ModelFile {
public:
  static llvm::Expected<ModelFile> open(llvm::StringRef path);

  const ModelProto &getModel() const { return *model; }
  std::vector<std::string> listExternalFiles() const;

  /// The result shares the file's bytes where it can. `tensor` must be a part
  /// of the model, or outlive the result. A `PackedType` is unpacked.
  llvm::Expected<StoredTensor> readTensor(const TensorProto &tensor);

private:
  std::string locate(llvm::StringRef location) const;
  llvm::Error mapExternalData(const TensorProto &tensor, size_t bytes,
                              StoredTensor &result);

  std::string folder;
  std::shared_ptr<ModelProto> model;
  llvm::StringMap<std::shared_ptr<llvm::MemoryBuffer>> externalFiles;
};

} // namespace latebind::onnx

#endif // LATEBIND_LIB_IMPORT_ONNX_MODELFILE_H
