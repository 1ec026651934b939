//===- Signal.cpp - Binds Fourier transforms, frames and windows ----------===//

#include "Binding.h"

#include "latebind/Dialect/Late/Builder/Fourier.h"
#include "latebind/Dialect/Late/Builder/Signal.h"
#include "latebind/Dialect/Late/Builder/Spectrograms.h"

using namespace latebind;
using namespace latebind::graph;
using namespace latebind::python;

/// A dict of "length", "step", "fft_length" and perhaps "window".
template <>
struct python::Reader<Framing> {
  static Framing read(const Argument &given) {
    return {given["length"].toInteger(), given["step"].toInteger(),
            given["fft_length"].toInteger(),
            given["window"].as<std::optional<Tensor>>()};
  }
};

static const OpFamily signalFamily([](OpTable &ops) {
  ops.def("fft", graph::fft);
  ops.def("inverse_fft", graph::inverseFft);
  ops.def("real_fft", graph::realFft);
  ops.def("inverse_real_fft", graph::inverseRealFft);
  ops.def("stft", graph::stft);
  ops.def("inverse_stft", graph::inverseStft);

  ops.def("frame", graph::frame);
  ops.def("overlap_and_add", graph::overlapAndAdd);
  ops.def("raised_cosine", graph::raisedCosine);
  ops.def("invert_window", graph::invertWindow);
  ops.def("mel_weights", graph::melWeights);
  ops.def("dct", graph::dct);
});
