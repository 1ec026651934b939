latebind_library(LatebindDriver PRECOMPILED
  CodegenPipeline.cpp
  Compile.cpp
  FoldConstants.cpp
  LatePipeline.cpp
  ModelText.cpp
  ParseAdvice.cpp
  ParseModel.cpp
  PassOrder.cpp
  Precision/Narrow.cpp
  Precision/Report.cpp
  Precision/Samples.cpp
  Precision/Trial.cpp
  RegisterDialects.cpp
  RegisterPasses.cpp
  Variants.cpp

  DEPENDS LatebindDriverIncGen
  LINK_LIBS
  LatebindAutodiff
  LatebindCodegen
  LatebindConversion
  LatebindDecompose
  LatebindExport
  LatebindSupport
  LatebindTraining
  LatebindTransforms
)
