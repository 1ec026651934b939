latebind_library(LatebindSupport
  CommandLine.cpp
  DType.cpp
  FileKind.cpp
  Half.cpp
  Locations.cpp
  MlirTypes.cpp
  OutputFiles.cpp
  Progress.cpp
  Safetensors.cpp
  Signature.cpp
  Spelling.cpp
  StoredTensor.cpp
  WeightsFile.cpp
)
set_source_files_properties(CommandLine.cpp PROPERTIES
  COMPILE_DEFINITIONS LATEBIND_VERSION="${PROJECT_VERSION}")
