# LLVM's libraries are outside the loader's search path.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_executable(latebind-compile latebind-compile.cpp)
target_link_libraries(latebind-compile PRIVATE LatebindDriver LatebindOnnx)

add_executable(latebind-opt latebind-opt.cpp)
target_link_libraries(latebind-opt PRIVATE LatebindDriver)

add_executable(latebind-run latebind-run.cpp)
target_link_libraries(latebind-run PRIVATE LatebindRunner)

add_executable(latebind-lsp-server latebind-lsp-server.cpp)
target_link_libraries(latebind-lsp-server PRIVATE LatebindDriver)
