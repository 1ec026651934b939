latebind_library(LatebindNative PRECOMPILED
  NativeOps.cpp
  RoutineOps.cpp

  DEPENDS MLIRNativeOpsIncGen
)
