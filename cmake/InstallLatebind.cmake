# What `cmake --install` installs. The component Models is enough to compile
# models in a CMake project, and Compiler adds what an MLIR project needs.

include(CMakePackageConfigHelpers)

if(SKBUILD)
  # In a wheel, the prefix is that of the Python environment.
  set(prefix ${SKBUILD_DATA_DIR})
  set(component wheel)
else()
  set(prefix .)
  set(component Models)
endif()
set(package ${prefix}/share/cmake/Latebind)

write_basic_package_version_file(LatebindConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES
    cmake/package/LatebindAddModel.cmake
    cmake/package/LatebindConfig.cmake
    cmake/package/LatebindTarget.cmake
    cmake/package/LatebindWatch.cmake
    ${PROJECT_BINARY_DIR}/LatebindConfigVersion.cmake
  DESTINATION ${package} COMPONENT ${component})
install(FILES include/latebind/Instance.h include/latebind/SaveVariables.h
  DESTINATION ${prefix}/include/latebind COMPONENT ${component})
install(FILES include/latebind/Runtime/Abi.h
  DESTINATION ${prefix}/include/latebind/Runtime COMPONENT ${component})
install(FILES include/latebind/Support/DTypes.def
  DESTINATION ${prefix}/include/latebind/Support COMPONENT ${component})
if(SKBUILD)
  return()
endif()

get_directory_property(tools DIRECTORY tools BUILDSYSTEM_TARGETS)
install(TARGETS ${tools} DESTINATION bin COMPONENT Models)

get_property(libraries GLOBAL PROPERTY LATEBIND_LIBRARIES)
install(TARGETS ${libraries} EXPORT LatebindTargets
  ARCHIVE DESTINATION lib COMPONENT Compiler
  INCLUDES DESTINATION include)
install(EXPORT LatebindTargets NAMESPACE Latebind::
  DESTINATION share/cmake/Latebind COMPONENT Compiler)
string(REPLACE Latebind Latebind:: imported_libraries "${libraries}")
configure_file(cmake/package/LatebindCompiler.cmake.in LatebindCompiler.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/LatebindCompiler.cmake
  DESTINATION ${package} COMPONENT Compiler)
install(DIRECTORY include/latebind ${PROJECT_BINARY_DIR}/include/latebind
  DESTINATION include COMPONENT Compiler
  FILES_MATCHING PATTERN *.h PATTERN *.h.inc PATTERN *.def PATTERN *.td
  PATTERN CMakeFiles EXCLUDE)
