find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(
  COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT
  OUTPUT_STRIP_TRAILING_WHITESPACE
  COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# Outside a wheel's build the extensions go beside the sources, where the
# editable install finds them.
function(latebind_extension name library)
  list(TRANSFORM ARGN PREPEND extension/)
  nanobind_add_module(${name} NB_DOMAIN latebind NB_SUPPRESS_WARNINGS NOMINSIZE
    ${ARGN})
  target_link_libraries(${name} PRIVATE ${library})
  target_link_options(${name} PRIVATE LINKER:--as-needed,--exclude-libs,ALL)
  if(SKBUILD)
    install(TARGETS ${name} LIBRARY DESTINATION latebind COMPONENT wheel)
  else()
    set_target_properties(${name} PROPERTIES
      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/latebind)
  endif()
endfunction()

latebind_extension(_runtime LatebindRunner Instance.cpp RuntimeModule.cpp Weights.cpp)
latebind_extension(_compiler LatebindDriver
  Builder.cpp
  CompilerModule.cpp
  Context.cpp
  Inspect.cpp
  Onnx.cpp
  Rules.cpp
  Ops/Activations.cpp
  Ops/Binding.cpp
  Ops/Boxes.cpp
  Ops/Complex.cpp
  Ops/Creation.cpp
  Ops/Elementwise.cpp
  Ops/Indexing.cpp
  Ops/Lists.cpp
  Ops/Losses.cpp
  Ops/Math.cpp
  Ops/Movement.cpp
  Ops/Normalizations.cpp
  Ops/Quantization.cpp
  Ops/Random.cpp
  Ops/Recurrent.cpp
  Ops/Reductions.cpp
  Ops/Signal.cpp
  Ops/Structure.cpp
  Ops/Training.cpp
  Ops/Windows.cpp
)
target_link_libraries(_compiler PRIVATE LatebindOnnx)
target_precompile_headers(_compiler PRIVATE extension/Ops/Binding.h)

if(SKBUILD)
  get_directory_property(tools DIRECTORY ../tools BUILDSYSTEM_TARGETS)
  install(TARGETS ${tools} RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR}
    COMPONENT wheel)
  # scripts/wheel puts LLVM in latebind/lib, and lld is looked for beside that.
  file(REAL_PATH ${LLVM_TOOLS_BINARY_DIR}/ld.lld lld)
  install(PROGRAMS ${lld} DESTINATION latebind/bin RENAME ld.lld COMPONENT wheel)
endif()
