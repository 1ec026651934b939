//===- Schema.h - The messages of an ONNX file ------------------*- C++ -*-===//

#ifndef LATEBIND_LIB_IMPORT_ONNX_SCHEMA_H
#define LATEBIND_LIB_IMPORT_ONNX_SCHEMA_H

#include "Additions.pb.h"

#include "llvm/ADT/StringRef.h"

namespace latebind::onnx {

using ::onnx::AttributeProto;
using ::onnx::FunctionProto;
using ::onnx::GraphProto;
using ::onnx::ModelProto;
using ::onnx::NodeProto;
using ::onnx::TensorProto;
using ::onnx::ValueInfoProto;

template <typename T>
using Repeated = google::protobuf::RepeatedPtrField<T>;

/// ONNX's own domain has two spellings, of which this gives the empty one.
inline llvm::StringRef normalizeDomain(llvm::StringRef domain) {
  return domain == "ai.onnx" ? "" : domain;
}

template <typename Additions, typename Message>
Additions getAdditions(const Message &message) {
  Additions additions;
  if (!additions.ParseFromString(message.unknown_fields()))
    additions.Clear();
  return additions;
}

} // namespace latebind::onnx

#endif // LATEBIND_LIB_IMPORT_ONNX_SCHEMA_H
