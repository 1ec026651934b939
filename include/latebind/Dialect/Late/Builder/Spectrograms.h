//===- Spectrograms.h - Short-time Fourier transforms -----------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_SPECTROGRAMS_H
#define LATEBIND_DIALECT_LATE_BUILDER_SPECTROGRAMS_H

#include "latebind/Dialect/Late/Builder/Fourier.h"

namespace latebind::graph {

/// How a signal is cut into frames, and how each frame is transformed.
struct Framing {
  int64_t length, step;
  /// A frame is cut to this length, or padded with zeros.
  int64_t fftLength;
  /// A weight for each sample of a frame.
  std::optional<Tensor> window;
};

/// Takes `[..., samples]`, and returns `[..., frames, bins]`. With `padsEnd`,
/// the signal is padded with zeros so that every step starts a frame.
Complex stft(Tensor signal, const Framing &framing, bool padsEnd = false);
/// Undoes `stft` if its window is the one that `invertWindow` gives.
Tensor inverseStft(Complex spectra, const Framing &framing);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_SPECTROGRAMS_H
