set(sources
  Core/Api.c
  Core/Call.c
  Core/Edits.c
  Core/Entry.c
  Core/Errors.c
  Core/Governor.c
  Core/Instance.c
  Core/State.c
  Core/Tensors.c
  Core/Variables.c
  Platform/Cpu.c
  Platform/CpuCount.c
  Platform/Holder.c
  Platform/Threads.c
)

# For a host that runs models in its own process.
add_library(LatebindRuntime STATIC ${sources})
latebind_export(LatebindRuntime)

# Exports.c needs a model. This target only checks it, and shows it to linters.
add_library(LatebindRuntimeExports OBJECT Core/Exports.c)

# All but these names are private, so that calls between the files can be inlined.
set(interface ${PROJECT_SOURCE_DIR}/include/latebind/Runtime/Runtime.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${interface})
file(READ ${interface} declarations)
string(REGEX MATCHALL "latebind_rt_[a-z_]+" public "${declarations}")
list(APPEND public latebind_describe "latebind_export_*")
list(JOIN public "," public)

# The compiler gives each model the runtime as an object, or as bitcode for a
# sanitizer. It is built for each architecture's oldest CPU, where it has to
# report a missing feature.
foreach(arch x86_64 aarch64)
  set(modules)
  foreach(source ${sources} Core/Exports.c)
    cmake_path(GET source FILENAME name)
    set(module ${name}.${arch}.bc)
    add_custom_command(OUTPUT ${module}
      COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang --target=${arch}-linux-gnu -std=c11
              -Os -fPIC -ffreestanding -nostdlibinc -fno-stack-protector
              -fstack-clash-protection -fno-ident
              -I${PROJECT_SOURCE_DIR}/include -MD -MF ${module}.d
              -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${module}
      DEPENDS ${source}
      DEPFILE ${module}.d
      VERBATIM)
    list(APPEND modules ${module})
  endforeach()
  add_custom_command(OUTPUT Runtime.${arch}.bc
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-link ${modules} -o Linked.${arch}.bc
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/opt "-passes=internalize,default<Os>"
            -internalize-public-api-list=${public} Linked.${arch}.bc
            -o Runtime.${arch}.bc
    DEPENDS ${modules}
    VERBATIM)
  # Shrink wrapping may move a stack probe to where its register is in use.
  add_custom_command(OUTPUT Runtime.${arch}.o
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/llc -relocation-model=pic -filetype=obj
            -enable-shrink-wrap=false Runtime.${arch}.bc -o Runtime.${arch}.o
    DEPENDS Runtime.${arch}.bc
    VERBATIM)
  latebind_embed(${CMAKE_CURRENT_BINARY_DIR}/Runtime.${arch}.bc)
  latebind_embed(${CMAKE_CURRENT_BINARY_DIR}/Runtime.${arch}.o)
endforeach()
latebind_embed(${PROJECT_SOURCE_DIR}/include/latebind/Runtime/Abi.h)

add_custom_target(LatebindRuntimeIncGen
  DEPENDS Abi.h.inc Runtime.aarch64.bc.inc Runtime.x86_64.bc.inc
          Runtime.aarch64.o.inc Runtime.x86_64.o.inc)
