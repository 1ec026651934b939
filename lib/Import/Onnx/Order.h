//===- Order.h - The nodes that some outputs need ---------------*- C++ -*-===//

#ifndef LATEBIND_LIB_IMPORT_ONNX_ORDER_H
#define LATEBIND_LIB_IMPORT_ONNX_ORDER_H

#include "Schema.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"

namespace latebind::onnx {

using Nodes = std::vector<const NodeProto *>;
using Names = llvm::SmallVector<llvm::StringRef>;

Names getNames(const Repeated<ValueInfoProto> &values);
/// Returns the name of a node or, if it has none, that of its first output.
llvm::StringRef getNodeName(const NodeProto &node);
/// Calls `visit` with each name that `node` or one of its graphs reads.
void forEachUse(const NodeProto &node,
                llvm::function_ref<void(llvm::StringRef)> visit);

/// Returns the nodes that `outputs` depend on other than through `given`. They
/// are in the file's order, unless that puts a use before its definition.
llvm::Expected<Nodes> orderNodes(const Repeated<NodeProto> &nodes,
                                 llvm::ArrayRef<llvm::StringRef> outputs,
                                 const llvm::StringSet<> &given = {});

} // namespace latebind::onnx

#endif // LATEBIND_LIB_IMPORT_ONNX_ORDER_H
