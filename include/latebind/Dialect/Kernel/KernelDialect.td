//===- KernelDialect.td - The kernel dialect ---------------*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_KERNEL_KERNELDIALECT_TD
#define LATEBIND_DIALECT_KERNEL_KERNELDIALECT_TD

include "mlir/IR/OpBase.td"

def Kernel_Dialect : Dialect {
  let name = "kernel";
  let cppNamespace = "::latebind::kernel";
  let summary = "The ops that exist only within code generation";
  let description = [{
    Products and sliding windows fused with what follows them, and the memory
    and threads that an entry obtains from the runtime.
  }];
  let useDefaultAttributePrinterParser = 1;
  let extraClassDeclaration = [{
    /// Marks the argument of a variable that its entry may change in place.
    static constexpr ::llvm::StringLiteral kEditedAttrName = "kernel.edited";
    /// Marks a function that threads call, and that so must not share its work.
    static constexpr ::llvm::StringLiteral kSerialAttrName = "kernel.serial";
  }];
}

class Kernel_Op<string mnemonic, list<Trait> traits = []>
    : Op<Kernel_Dialect, mnemonic, traits>;

#endif // LATEBIND_DIALECT_KERNEL_KERNELDIALECT_TD
