latebind_library(LatebindConversion PRECOMPILED
  Assert.cpp
  Attention.cpp
  ControlFlow.cpp
  Elementwise.cpp
  LateToLinalg.cpp
  Matmul.cpp
  Movement.cpp
  Quantization.cpp
  Random.cpp
  Reductions.cpp
  Routines.cpp
  Scalars.cpp
  Scatter.cpp
  TensorBuilder.cpp
  Windows.cpp

  DEPENDS LatebindConversionIncGen
  LINK_LIBS LatebindAnalysis LatebindKernel
)
