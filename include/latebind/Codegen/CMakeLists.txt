set(LLVM_TARGET_DEFINITIONS Passes.td)
mlir_tablegen(Passes.h.inc -gen-pass-decls -name Codegen)
add_public_tablegen_target(LatebindCodegenPassesIncGen)

set(LLVM_TARGET_DEFINITIONS BandKernel.td)
mlir_tablegen(BandKernel.h.inc -gen-op-interface-decls)
mlir_tablegen(BandKernel.cpp.inc -gen-op-interface-defs)
add_public_tablegen_target(LatebindBandKernelIncGen)

set(LLVM_TARGET_DEFINITIONS RowKernel.td)
mlir_tablegen(RowKernel.h.inc -gen-op-interface-decls)
mlir_tablegen(RowKernel.cpp.inc -gen-op-interface-defs)
add_public_tablegen_target(LatebindRowKernelIncGen)

set(LLVM_TARGET_DEFINITIONS CountedKernel.td)
mlir_tablegen(CountedKernel.h.inc -gen-op-interface-decls)
mlir_tablegen(CountedKernel.cpp.inc -gen-op-interface-defs)
add_public_tablegen_target(LatebindCountedKernelIncGen)
