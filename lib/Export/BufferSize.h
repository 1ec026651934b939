//===- BufferSize.h - The buffer that an instance needs ---------*- C++ -*-===//

#ifndef LATEBIND_LIB_EXPORT_BUFFERSIZE_H
#define LATEBIND_LIB_EXPORT_BUFFERSIZE_H

#include "CApi.h"
#include "latebind/Export/Export.h"

namespace latebind {

/// Returns a C expression, in the parameters of `functions.reserve`, for a size
/// of buffer in which an instance can run `entry`. There is none if the size
/// depends on the data.
std::optional<std::string> formatBufferSize(const ModelInterface &interface,
                                            const EntryInfo &entry,
                                            const CEntry &functions,
                                            llvm::ArrayRef<Variant> variants,
                                            bool hasMessages);

} // namespace latebind

#endif // LATEBIND_LIB_EXPORT_BUFFERSIZE_H
