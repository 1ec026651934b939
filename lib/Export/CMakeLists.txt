latebind_library(LatebindExport
  BufferSize.cpp
  CApi.cpp
  Description.cpp
  Export.cpp
  Header.cpp
  Jit.cpp
  Libraries.cpp
  Linker.cpp
  LinkRuntime.cpp
  MachineCode.cpp
  MergeObjects.cpp
  Observer.cpp
  Parts.cpp
  Stubs.cpp
  TypedFunctions.cpp
  Weights.cpp

  DEPENDS
  LatebindRuntimeIncGen

  LINK_LIBS
  LatebindCodegen
  LatebindRuntime
  LatebindSupport
)
target_include_directories(LatebindExport SYSTEM PRIVATE
  ${PROJECT_BINARY_DIR}/lib/Runtime)
