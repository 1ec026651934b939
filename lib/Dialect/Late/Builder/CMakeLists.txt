latebind_library(LatebindBuilder PRECOMPILED
  Activations.cpp
  Attention.cpp
  Blocks.cpp
  Checks.cpp
  ControlFlow.cpp
  Creation.cpp
  Einsum.cpp
  ElementTypeErrors.cpp
  Elementwise.cpp
  Fourier.cpp
  GraphBuilder.cpp
  Images.cpp
  Indexing.cpp
  Losses.cpp
  Masking.cpp
  Math.cpp
  Matrices.cpp
  Movement.cpp
  Normalizations.cpp
  Philox.cpp
  Random.cpp
  Rearrange.cpp
  Recurrent.cpp
  Reductions.cpp
  Segments.cpp
  Signal.cpp
  Size.cpp
  Sorting.cpp
  Statistics.cpp
  Structure.cpp
  Windows.cpp

  LINK_LIBS LatebindAnalysis
)
