//===- Butterflies.h - Complex arithmetic in registers ----------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_ROUTINES_BUTTERFLIES_H
#define LATEBIND_LIB_CODEGEN_ROUTINES_BUTTERFLIES_H

#include "../Vector/KernelBuilder.h"

namespace latebind {

/// A complex number in each lane, whose operators emit IR.
struct ComplexLanes {
  ComplexLanes operator+(const ComplexLanes &other) const;
  ComplexLanes operator-(const ComplexLanes &other) const;
  ComplexLanes operator*(const ComplexLanes &other) const;
  ComplexLanes operator*(double factor) const;
  ComplexLanes conjugate() const;
  ComplexLanes reverseLanes() const;

  KernelBuilder *builder = nullptr;
  mlir::Value real, imag;
};

/// Returns the Fourier transform of a few numbers, in each lane.
llvm::SmallVector<ComplexLanes> emitButterfly(llvm::ArrayRef<ComplexLanes> x);

/// Transposes as many vectors as each has lanes, which is a power of 2.
void transposeSquare(llvm::MutableArrayRef<ComplexLanes> square);

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_ROUTINES_BUTTERFLIES_H
