latebind_library(LatebindTraining PRECOMPILED
  AddTraining.cpp
  Choice.cpp
  LoadTrained.cpp
  Loss.cpp
  Optimizer.cpp

  DEPENDS LatebindTrainingIncGen
  LINK_LIBS LatebindAutodiff
)
