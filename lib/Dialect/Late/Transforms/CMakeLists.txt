latebind_library(LatebindTransforms PRECOMPILED
  BindInputs.cpp
  FoldIntoWeights.cpp
  FoldMatmulReshapes.cpp
  HoistProjections.cpp
  HoistStrides.cpp
  InferShapes.cpp
  InsertShapeChecks.cpp
  InstantiateModules.cpp
  LiftState.cpp
  LoadWeights.cpp
  MaterializeVariables.cpp
  Narrow/FormNarrowProducts.cpp
  Narrow/Layers.cpp
  Narrow/LowerPrecision.cpp
  Narrow/Numbers.cpp
  Narrow/Operands.cpp
  Narrow/Quantizers.cpp
  Narrow/SinkDecoding.cpp
  Narrow/WeightRounding.cpp
  Narrow/WidenHalves.cpp
  Raise/Activations.cpp
  Raise/Attention.cpp
  Raise/Normalizations.cpp
  Raise/Pieces.cpp
  RaiseComposites.cpp
  ResolveScopes.cpp
  PropagateLayouts.cpp
  ShapeLists.cpp
  Simplify.cpp
  VerifySource.cpp

  DEPENDS LatebindTransformsIncGen
  LINK_LIBS LatebindBuilder
)
