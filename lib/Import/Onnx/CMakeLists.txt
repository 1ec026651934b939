find_package(Protobuf REQUIRED)
find_path(LATEBIND_ONNX_SCHEMA_DIR onnx.proto PATH_SUFFIXES onnx REQUIRED)

set(schemas ${LATEBIND_ONNX_SCHEMA_DIR}/onnx.proto ${CMAKE_CURRENT_SOURCE_DIR}/Additions.proto)
set(messages onnx.pb.cc Additions.pb.cc)
add_custom_command(OUTPUT ${messages} onnx.pb.h Additions.pb.h
  COMMAND protobuf::protoc --cpp_out=. -I${LATEBIND_ONNX_SCHEMA_DIR}
    -I${CMAKE_CURRENT_SOURCE_DIR} ${schemas}
  DEPENDS ${schemas}
  VERBATIM)

latebind_library(LatebindOnnx PRECOMPILED
  Cut.cpp
  Import.cpp
  Initializers.cpp
  Known.cpp
  ModelFile.cpp
  Node.cpp
  Order.cpp
  State.cpp
  Translator.cpp
  Ops/Attention.cpp
  Ops/BlockProducts.cpp
  Ops/ControlFlow.cpp
  Ops/Conventions.cpp
  Ops/Creation.cpp
  Ops/Elementwise.cpp
  Ops/Idioms.cpp
  Ops/Images.cpp
  Ops/Indexing.cpp
  Ops/Levels.cpp
  Ops/Losses.cpp
  Ops/Microsoft.cpp
  Ops/Normalizations.cpp
  Ops/OpTable.cpp
  Ops/Products.cpp
  Ops/Quantization.cpp
  Ops/QuantizedLayers.cpp
  Ops/Recurrent.cpp
  Ops/Reductions.cpp
  Ops/Resize.cpp
  Ops/Sequences.cpp
  Ops/Shapes.cpp
  Ops/Signal.cpp
  Ops/Windows.cpp
  ${messages}

  LINK_LIBS LatebindBuilder LatebindSupport ${Protobuf_LITE_LIBRARY}
)
target_include_directories(LatebindOnnx SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(${messages} PROPERTIES COMPILE_OPTIONS -w)
