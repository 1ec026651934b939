//===- NonFiniteTerms.h - What Winograd's method leaves out -----*- C++ -*-===//
//
// A transform mixes all of a tile's inputs, so one NaN or infinity would make
// NaNs of places whose windows do not hold it. The transform takes them as
// zeros, and the rare tile that has any gets their terms one by one.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_LIB_CODEGEN_VECTORIZE_NONFINITETERMS_H
#define LATEBIND_LIB_CODEGEN_VECTORIZE_NONFINITETERMS_H

#include "IterationSpace.h"
#include "latebind/Codegen/KernelOps.h"

namespace latebind {

/// Returns `vector` with zeros in place of NaNs and infinities.
mlir::Value keepFinite(KernelBuilder &b, mlir::Value vector);

class NonFiniteTerms {
public:
  NonFiniteTerms(KernelBuilder &builder, kernel::WinogradOutputOp op,
                 int64_t lanes);

  /// Returns whether there are any for the square of `places` by `places`
  /// results that begins at `corner`.
  mlir::Value existAt(const Point &corner, int64_t places);

  /// Returns their sum for a vector of outputs at `place`.
  mlir::Value sumAt(const Point &place, Lanes used);

private:
  /// Carries `initial` over the pixels of the square of `side` that begins at
  /// the window of `place`, less the padding. `body` gets each pixel, and the
  /// filter moved by as much.
  using Body = llvm::function_ref<mlir::Value(Address, Address, mlir::Value)>;
  mlir::Value foldPixels(const Point &place, int64_t side, mlir::Value initial,
                         Body body);

  KernelBuilder &b;
  IterationSpace image, filter;
  Index top, left;
  int64_t lanes;
};

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_VECTORIZE_NONFINITETERMS_H
