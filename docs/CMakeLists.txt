# The pages in docs/reference are generated from TableGen, and committed.

set(pages)
# reference_page(PAGE FILE.td mlir-tblgen-flags...)
macro(reference_page page definitions)
  set(LLVM_TARGET_DEFINITIONS ${PROJECT_SOURCE_DIR}/include/latebind/${definitions})
  tablegen(MLIR ${page} ${ARGN})
  list(APPEND pages ${CMAKE_CURRENT_BINARY_DIR}/${page})
endmacro()

reference_page(late-dialect.md Dialect/Late/IR/LateOps.td -gen-dialect-doc -dialect=late)
reference_page(native-dialect.md Dialect/Native/NativeOps.td -gen-dialect-doc -dialect=native)
reference_page(kernel-dialect.md Dialect/Kernel/KernelOps.td -gen-dialect-doc -dialect=kernel)
reference_page(late-passes.md Dialect/Late/Transforms/Passes.td -gen-pass-doc)
reference_page(decompose-passes.md Dialect/Late/Decompose/Passes.td -gen-pass-doc)
reference_page(autodiff-passes.md Dialect/Late/Autodiff/Passes.td -gen-pass-doc)
reference_page(training-passes.md Dialect/Late/Training/Passes.td -gen-pass-doc)
reference_page(driver-passes.md Driver/Passes.td -gen-pass-doc)
reference_page(conversion-passes.md Conversion/LateToLinalg/Passes.td -gen-pass-doc)
reference_page(codegen-passes.md Codegen/Passes.td -gen-pass-doc)

add_custom_target(LatebindReference ALL DEPENDS ${pages})
add_custom_target(latebind-docs
  COMMAND ${CMAKE_COMMAND} -E copy ${pages} ${CMAKE_CURRENT_SOURCE_DIR}/reference)
add_dependencies(latebind-docs LatebindReference)
