latebind_library(LatebindDecompose PRECOMPILED
  Activations.cpp
  Attention.cpp
  ConvTranspose.cpp
  Decompose.cpp
  Einsum.cpp
  Losses.cpp
  Normalizations.cpp
  Pooling.cpp
  Quantization.cpp
  Recurrent.cpp
  Resize.cpp
  Variables.cpp

  DEPENDS LatebindDecomposeIncGen
  LINK_LIBS LatebindBuilder
)
