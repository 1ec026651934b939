latebind_library(LatebindTarget
  CpuTarget.cpp
  Platform.cpp
)
