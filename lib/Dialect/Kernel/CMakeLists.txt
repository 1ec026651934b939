latebind_library(LatebindKernel PRECOMPILED
  KernelOps.cpp
  Subscripts.cpp
  Winograd.cpp

  DEPENDS MLIRKernelOpsIncGen MLIRNativeOpsIncGen
  LINK_LIBS LatebindNative LatebindSupport
)
