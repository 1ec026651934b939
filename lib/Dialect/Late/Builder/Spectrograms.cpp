//===- Spectrograms.cpp - Short-time Fourier transforms -------------------===//

#include "latebind/Dialect/Late/Builder/Spectrograms.h"

#include "latebind/Dialect/Late/Builder/Signal.h"
#include "latebind/Dialect/Late/Builder/Size.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

static Tensor applyWindow(Tensor frames, const Framing &framing) {
  return framing.window ? frames * *framing.window : frames;
}

Complex graph::stft(Tensor signal, const Framing &framing, bool padsEnd) {
  std::optional<Tensor> padValue;
  if (padsEnd)
    padValue = Operand(0).buildLike(signal);
  Tensor frames = frame(signal, framing.length, framing.step, -1, padValue);
  return realFft(applyWindow(frames, framing), framing.fftLength);
}

Tensor graph::inverseStft(Complex spectra, const Framing &framing) {
  Tensor frames = sliceAxis(inverseRealFft(spectra, framing.fftLength), -1,
                            Slice::range({}, framing.length));
  frames =
      padEnd(frames, -1, (Size(framing.length) - framing.fftLength).atLeast(0));
  return overlapAndAdd(applyWindow(frames, framing), framing.step);
}
