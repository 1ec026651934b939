latebind_library(LatebindAutodiff PRECOMPILED
  Activity.cpp
  Adjoint.cpp
  Backward.cpp
  ControlFlowRules.cpp
  Differentiate.cpp
  MatrixRules.cpp
  MovementRules.cpp
  ReductionRules.cpp
  Residuals.cpp
  Rules.cpp
  SizeFinder.cpp
  SparseUpdates.cpp
  Tape.cpp
  WindowRules.cpp

  DEPENDS LatebindAutodiffIncGen
  LINK_LIBS LatebindDecompose LatebindTransforms
)
