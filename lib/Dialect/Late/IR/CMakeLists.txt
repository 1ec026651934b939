latebind_library(LatebindIR PRECOMPILED
  AssemblyFormat.cpp
  ControlFlowOps.cpp
  Describe.cpp
  EinsumOps.cpp
  Elements.cpp
  Entry.cpp
  FourierOps.cpp
  GradientOps.cpp
  Initializers.cpp
  InputDims.cpp
  LateAttrs.cpp
  LateDialect.cpp
  LateOps.cpp
  NeuralOps.cpp
  OpNames.cpp
  QuantizationOps.cpp
  ResizeOps.cpp
  ScopeRules.cpp
  SolverOps.cpp
  StructureOps.cpp
  TensorOps.cpp
  VariableOps.cpp
  WindowOps.cpp

  DEPENDS LatebindIRIncGen
  LINK_LIBS LatebindShape LatebindSupport
)
