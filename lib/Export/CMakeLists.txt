latebind_embed(${CMAKE_CURRENT_SOURCE_DIR}/Module.mjs)
add_custom_target(LatebindExportIncGen DEPENDS Module.mjs.inc)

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
  WebAssembly.cpp
  WebAssemblyAddresses.cpp
  Weights.cpp

  DEPENDS
  LatebindExportIncGen
  LatebindRuntimeIncGen

  LINK_LIBS
  LatebindCodegen
  LatebindRuntime
  LatebindSupport
)
target_include_directories(LatebindExport SYSTEM PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR}
  ${PROJECT_BINARY_DIR}/lib/Runtime)
