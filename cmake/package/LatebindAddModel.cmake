include("${CMAKE_CURRENT_LIST_DIR}/LatebindTarget.cmake")

# Adds a target that rewrites `stamp` whenever a model or weights in ARGN change.
function(_latebind_watch target stamp)
  # Another rule may make a file, but the prefix of a checkpoint is no file.
  set(sources)
  foreach(path IN LISTS ARGN)
    if(NOT EXISTS "${path}.index")
      list(APPEND sources "${path}")
    endif()
  endforeach()
  add_custom_target(${target}
    COMMAND "${CMAKE_COMMAND}" "-Dstamp=${stamp}" "-Dpaths=${ARGN}"
      -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/LatebindWatch.cmake"
    BYPRODUCTS "${stamp}"
    DEPENDS ${sources}
    COMMENT "Looking for changes to a model"
    VERBATIM)
endfunction()

# Returns the program and subcommand that compile `model` with `weights` and `calibration`.
function(_latebind_compile_command result model weights calibration)
  # The compiler runs on the build machine, whatever the toolchain's root is.
  set(search HINTS "${LATEBIND_PREFIX}/bin" NO_CMAKE_FIND_ROOT_PATH)
  string(REGEX REPLACE "[[*?]" "[\\0]" folder "${weights}")
  file(GLOB shards "${folder}/*.safetensors")
  if(model MATCHES "\\.(mlir|onnx)$" AND NOT calibration MATCHES "\\.npz$" AND
      (weights MATCHES "^$|\\.safetensors(\\.index\\.json)?$" OR shards))
    find_program(LATEBIND_COMPILE latebind-compile ${search} REQUIRED)
    set(${result} "${LATEBIND_COMPILE}" PARENT_SCOPE)
    return()
  endif()
  find_program(LATEBIND_COMMAND latebind ${search})
  if(NOT LATEBIND_COMMAND)
    message(FATAL_ERROR "'${model}' is not a .mlir or .onnx file with .safetensors weights and "
      "calibration, so it needs the `latebind` command of the Python package. Put that on PATH, or "
      "set LATEBIND_COMMAND.")
  endif()
  set(${result} "${LATEBIND_COMMAND}" compile PARENT_SCOPE)
endfunction()

# Adds a library that holds a compiled model, and gives its users <name>.h.
#
#   latebind_add_model(<name> [SHARED] MODEL <path> [WEIGHTS <file>]
#     [INPUTS <name[=dims]>...] [OUTPUTS <name>...] [SIGNATURE <key>...]
#     [PRECISION <precision>] [CALIBRATE <file>] [KEEP_PRECISION <regex>...]
#     [TRAIN] [LOSS <loss>] [OPTIMIZER <optimizer>] [LEARNING_RATE <rate>]
#     [TRAIN_VARIABLES <regex>...] [TRAINED <file>]
#     [CPU <cpu>...] [KEEP_VARIABLES] [PROFILE] [SMALL] [OPTIONS <flag>...] [DEPENDS <file>...])
function(latebind_add_model name)
  set(single MODEL WEIGHTS PRECISION CALIBRATE LOSS OPTIMIZER LEARNING_RATE TRAINED)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SHARED;KEEP_VARIABLES;PROFILE;SMALL;TRAIN" "${single}"
    "INPUTS;OUTPUTS;SIGNATURE;KEEP_PRECISION;TRAIN_VARIABLES;CPU;OPTIONS;DEPENDS")
  # An unset variable must not give a model with random weights.
  if(arg_KEYWORDS_MISSING_VALUES OR ";${ARGN};" MATCHES ";(WEIGHTS|TRAINED);;")
    message(FATAL_ERROR "latebind_add_model(${name}): a keyword has no value: ${ARGN}")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "latebind_add_model(${name}): unknown argument ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT DEFINED arg_MODEL)
    message(FATAL_ERROR "latebind_add_model(${name}): MODEL is missing")
  endif()
  # CMake would silently keep the last.
  foreach(keyword IN LISTS single)
    if(";${ARGN};" MATCHES ";${keyword};(.*;)?${keyword};")
      message(FATAL_ERROR "latebind_add_model(${name}): ${keyword} is given twice")
    endif()
  endforeach()

  cmake_path(ABSOLUTE_PATH arg_MODEL NORMALIZE)
  list(TRANSFORM arg_INPUTS PREPEND --input=)
  list(TRANSFORM arg_OUTPUTS PREPEND --output=)
  list(TRANSFORM arg_SIGNATURE PREPEND --signature=)
  list(TRANSFORM arg_PRECISION PREPEND --precision=)
  list(TRANSFORM arg_KEEP_PRECISION PREPEND --keep-precision=)
  set(flags ${arg_INPUTS} ${arg_OUTPUTS} ${arg_SIGNATURE} ${arg_PRECISION} ${arg_KEEP_PRECISION})
  list(TRANSFORM arg_LOSS PREPEND --loss=)
  list(TRANSFORM arg_OPTIMIZER PREPEND --optimizer=)
  list(TRANSFORM arg_LEARNING_RATE PREPEND --learning-rate=)
  list(TRANSFORM arg_TRAIN_VARIABLES PREPEND --train-variables=)
  list(APPEND flags ${arg_LOSS} ${arg_OPTIMIZER} ${arg_LEARNING_RATE} ${arg_TRAIN_VARIABLES})
  if(arg_TRAIN)
    list(APPEND flags --train)
  endif()
  if(DEFINED arg_TRAINED)
    cmake_path(ABSOLUTE_PATH arg_TRAINED NORMALIZE)
    list(APPEND flags "--trained=${arg_TRAINED}")
    list(APPEND arg_DEPENDS "${arg_TRAINED}")
  endif()
  if(DEFINED arg_CALIBRATE)
    cmake_path(ABSOLUTE_PATH arg_CALIBRATE NORMALIZE)
    list(APPEND flags "--calibrate=${arg_CALIBRATE}")
    list(APPEND arg_DEPENDS "${arg_CALIBRATE}")
  endif()
  if(DEFINED arg_WEIGHTS)
    cmake_path(ABSOLUTE_PATH arg_WEIGHTS NORMALIZE)
    list(APPEND flags "--weights=${arg_WEIGHTS}")
  endif()
  _latebind_compile_command(command "${arg_MODEL}" "${arg_WEIGHTS}" "${arg_CALIBRATE}")
  list(GET command 0 program)
  if(arg_KEEP_VARIABLES)
    list(APPEND flags --keep-variables)
  endif()
  if(arg_PROFILE)
    list(APPEND flags --profile)
  endif()
  if(arg_SMALL)
    list(APPEND flags --small)
  endif()

  set(language CXX)
  if(CMAKE_C_COMPILER_LOADED)
    set(language C)
  endif()
  # These two are defaults, which give way to OPTIONS.
  if(CMAKE_CROSSCOMPILING AND NOT ";${arg_OPTIONS};" MATCHES ";--?target[=;]")
    _latebind_find_target(triple ${language})
    list(APPEND flags "--target=${triple}")
  endif()
  if(NOT DEFINED arg_CPU AND NOT ";${arg_OPTIONS};" MATCHES ";--?cpu[=;]")
    set(arg_CPU ${LATEBIND_CPU})
    if(NOT arg_CPU)
      _latebind_find_chip(arg_CPU ${language})
    endif()
  endif()
  if(arg_CPU)
    list(JOIN arg_CPU "," cpus)
    list(APPEND flags "--cpu=${cpus}")
  endif()

  # The library's errors name the model, and must not depend on where the project is.
  set(model "${arg_MODEL}")
  cmake_path(IS_PREFIX CMAKE_CURRENT_SOURCE_DIR "${model}" is_inside)
  if(is_inside)
    cmake_path(RELATIVE_PATH model)
    string(PREPEND model ./)
  endif()

  # CMake makes the library from an object file, with the project's toolchain.
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.latebind")
  set(outputs "${folder}/lib${name}.o" "${folder}/${name}.h")
  _latebind_watch(${name}-watch "${folder}/files.txt" "${arg_MODEL}" ${arg_WEIGHTS})
  add_custom_command(OUTPUT ${outputs}
    COMMAND ${command} "${model}" -o "${folder}/lib${name}.o" ${flags} ${arg_OPTIONS}
    DEPENDS "${program}" "${folder}/files.txt" ${arg_DEPENDS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Compiling the model ${name}"
    VERBATIM)
  if(arg_SHARED)
    add_library(${name} SHARED ${outputs})
  else()
    add_library(${name} STATIC ${outputs})
    # Or two plug-ins whose models have one name would both run the first's.
    if(CMAKE_SYSTEM_NAME MATCHES "^(Linux|Android)$")
      target_link_options(${name} INTERFACE
        "LINKER:--exclude-libs,$<TARGET_FILE_NAME:$<TARGET_NAME:${name}>>")
    endif()
  endif()
  add_dependencies(${name} ${name}-watch)
  set_target_properties(${name} PROPERTIES PUBLIC_HEADER "${folder}/${name}.h")
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE ${language})
  target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${folder}>")
  target_link_libraries(${name} INTERFACE $<BUILD_INTERFACE:Latebind::Headers>)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    target_link_libraries(${name} PRIVATE m pthread)
  elseif(NOT WIN32 AND NOT APPLE)
    target_link_libraries(${name} PRIVATE m)
  endif()
endfunction()
