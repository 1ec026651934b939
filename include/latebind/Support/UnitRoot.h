//===- UnitRoot.h - The factors of a Fourier transform ----------*- C++ -*-===//

#ifndef LATEBIND_SUPPORT_UNITROOT_H
#define LATEBIND_SUPPORT_UNITROOT_H

#include "llvm/Support/MathExtras.h"

#include <complex>

namespace latebind {

/// Returns `exp(-2 pi i * turns / length)`, and exactly so for quarter turns.
inline std::complex<double> getUnitRoot(int64_t length, int64_t turns) {
  turns %= length;
  std::complex<double> root =
      std::polar(1.0, -2 * llvm::numbers::pi * turns / length);
  if (4 * turns % length == 0)
    return {std::round(root.real()), std::round(root.imag())};
  return root;
}

} // namespace latebind

#endif // LATEBIND_SUPPORT_UNITROOT_H
