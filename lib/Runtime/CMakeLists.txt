set(core
  Core/Api.c
  Core/Buffer.c
  Core/Call.c
  Core/Edits.c
  Core/Entry.c
  Core/Holder.c
  Core/Instance.c
  Core/State.c
  Core/Tensors.c
  Core/Variables.c
)
set(threads Core/Governor.c Core/Threads.c)
set(linux ${threads} Platform/Linux.c Platform/Posix.c)
set(x86_64 Platform/X86.c)
set(aarch64 Platform/AArch64.c)

# For a host that runs models in its own process.
add_library(LatebindRuntime STATIC
  ${core} Core/Errors.c ${linux} ${${CMAKE_SYSTEM_PROCESSOR}})
latebind_export(LatebindRuntime)

# These need a model, or another system. This target only checks them, and shows
# them to linters.
add_library(LatebindRuntimeExports OBJECT
  Core/Exports.c Core/NoMessages.c Core/OneThread.c
  Platform/MacOS.c Platform/Text.c Platform/Wasi.c Platform/Windows.c)

# All but these names are private, so that calls between the files can be inlined.
set(interface ${PROJECT_SOURCE_DIR}/include/latebind/Runtime/Runtime.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${interface})
file(READ ${interface} declarations)
string(REGEX MATCHALL "latebind_rt_[a-z_]+" public "${declarations}")
list(APPEND public latebind_describe "latebind_export_*")
list(JOIN public "," public)

# Adds a file to those that the compiler has inside it.
function(embed_runtime file)
  latebind_embed(${CMAKE_CURRENT_BINARY_DIR}/${file})
  set_property(DIRECTORY APPEND PROPERTY runtimes ${file})
endfunction()

# build_bitcode(NAME LEVEL FLAGS flags... SOURCES files...)
function(build_bitcode name level)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "FLAGS;SOURCES")
  set(modules)
  foreach(source ${core} Core/Exports.c ${arg_SOURCES})
    cmake_path(GET source FILENAME file)
    set(module ${file}.${name}.bc)
    add_custom_command(OUTPUT ${module}
      COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang ${arg_FLAGS} -std=c11 -${level}
              -ffreestanding -nostdlibinc -fno-stack-protector -fno-ident
              -I${PROJECT_SOURCE_DIR}/include -MD -MF ${module}.d
              -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${module}
      DEPENDS ${source}
      DEPFILE ${module}.d
      VERBATIM)
    list(APPEND modules ${module})
  endforeach()
  add_custom_command(OUTPUT ${name}.bc
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-link ${modules} -o Linked.${name}.bc
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/opt "-passes=internalize,default<${level}>"
            -internalize-public-api-list=${public} Linked.${name}.bc -o ${name}.bc
    DEPENDS ${modules}
    VERBATIM)
  embed_runtime(${name}.bc)
endfunction()

# add_runtime(NAME FLAGS flags... SOURCES files...)
#
# The table of targets names these. Each is built for its target's oldest CPU,
# where it has to report a missing feature.
function(add_runtime name)
  build_bitcode(${name} Os ${ARGN} Core/Errors.c)
  build_bitcode(${name}-small Oz ${ARGN} Core/NoMessages.c FLAGS -DLATEBIND_SMALL)
endfunction()

set(hosted -fPIC -fstack-clash-protection)
# The helpers for outlined atomics are in a library that a model may not have.
set(aarch64_flags -mno-outline-atomics)
foreach(arch x86_64 aarch64)
  add_runtime(${arch}-linux
    FLAGS --target=${arch}-linux-gnu ${hosted} ${${arch}_flags}
    SOURCES ${linux} ${${arch}})
  # Shrink wrapping may move a stack probe to where its register is in use.
  add_custom_command(OUTPUT ${arch}-linux.o
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/llc -relocation-model=pic -filetype=obj
            -enable-shrink-wrap=false ${arch}-linux.bc -o ${arch}-linux.o
    DEPENDS ${arch}-linux.bc
    VERBATIM)
  embed_runtime(${arch}-linux.o)
endforeach()
add_runtime(android
  FLAGS --target=aarch64-linux-android21 ${hosted} ${aarch64_flags}
  SOURCES ${linux} ${aarch64})
add_runtime(macos
  FLAGS --target=arm64-apple-macos11
  SOURCES ${threads} Platform/MacOS.c Platform/Posix.c ${aarch64})
add_runtime(windows
  FLAGS --target=x86_64-w64-windows-gnu
  SOURCES ${threads} Platform/Windows.c ${x86_64})
add_runtime(wasi
  FLAGS --target=wasm32-wasip1 -fvisibility=default
  SOURCES Core/OneThread.c Platform/Wasi.c)
add_runtime(cortex-m
  FLAGS --target=thumbv7em-none-eabihf -mcpu=cortex-m4
  SOURCES Core/OneThread.c Platform/CortexM.c Platform/Text.c)

get_property(runtimes DIRECTORY PROPERTY runtimes)
list(TRANSFORM runtimes REPLACE ".+"
  "{\"\\0\", StringLiteral::withInnerNUL(\n#include \"\\0.inc\"\n)},\n"
  OUTPUT_VARIABLE rows)
list(JOIN rows "" rows)
file(CONFIGURE OUTPUT Runtimes.inc CONTENT "${rows}")

latebind_embed(${PROJECT_SOURCE_DIR}/include/latebind/Runtime/Abi.h)
list(TRANSFORM runtimes APPEND .inc)
add_custom_target(LatebindRuntimeIncGen DEPENDS Abi.h.inc ${runtimes})
