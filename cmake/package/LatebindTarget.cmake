# Returns the --target that suits the toolchain of a cross build. The compiler refuses a system or a
# processor that it has no target for, and lists those that it has.
function(_latebind_find_target result language)
  set(processor "${CMAKE_SYSTEM_PROCESSOR}")
  if(CMAKE_OSX_ARCHITECTURES)
    list(JOIN CMAKE_OSX_ARCHITECTURES "+" processor)
  elseif(NOT processor)
    # A toolchain file need not name one, but its compiler's target or name usually starts with it.
    cmake_path(GET CMAKE_${language}_COMPILER FILENAME compiler)
    string(REGEX MATCH "[^-]+" processor "${CMAKE_${language}_COMPILER_TARGET}-${compiler}")
  endif()
  string(TOLOWER "${processor}" processor)
  string(TOLOWER "${CMAKE_SYSTEM_NAME}" system)

  if(system STREQUAL "linux" AND
      "${CMAKE_${language}_COMPILER_TARGET} ${CMAKE_${language}_COMPILER}" MATCHES "musl[^/]*( |$)")
    set(target ${processor}-linux-musl)
  elseif(system STREQUAL "linux")
    set(target ${processor}-linux-gnu)
  elseif(system STREQUAL "android")
    set(target ${processor}-linux-android)
  elseif(system STREQUAL "darwin")
    set(target ${processor}-apple-macos${CMAKE_OSX_DEPLOYMENT_TARGET})
  elseif(system STREQUAL "windows" AND MINGW)
    set(target ${processor}-w64-windows-gnu)
  elseif(system STREQUAL "windows")
    set(target ${processor}-pc-windows-msvc)
  elseif(system STREQUAL "wasi" OR (system STREQUAL "generic" AND processor MATCHES "^wasm"))
    set(target ${processor}-wasip1)
  elseif(system MATCHES "^generic" AND processor MATCHES "^(arm(v7e-?m)?|thumbv7em|cortex-m[47]f?)$")
    set(target thumbv7em-none-eabihf)
  else()
    set(target ${processor}-${system})
  endif()
  set(${result} ${target} PARENT_SCOPE)
endfunction()

# Returns the Cortex-M that a toolchain's flags name, if they name one.
function(_latebind_find_chip result language)
  get_directory_property(options COMPILE_OPTIONS)
  string(REGEX MATCH "cortex-m[0-9]+" chip
    "${CMAKE_${language}_FLAGS} ${options} ${CMAKE_SYSTEM_PROCESSOR}")
  set(${result} "${chip}" PARENT_SCOPE)
endfunction()
