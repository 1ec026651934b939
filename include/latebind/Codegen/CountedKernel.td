//===- CountedKernel.td - What a profile asks of an op --------------------===//

#ifndef LATEBIND_CODEGEN_COUNTEDKERNEL_TD
#define LATEBIND_CODEGEN_COUNTEDKERNEL_TD

include "mlir/IR/Interfaces.td"

def CountedKernel : OpInterface<"CountedKernel"> {
  let cppNamespace = "::latebind";
  let description = [{
    An op on buffers that can say how much work it does. An op that lacks this
    interface is still timed. It counts the work of any kernels inside it, and
    is taken to touch all of each buffer that it uses.
  }];
  let methods = [
    InterfaceMethod<[{
        Emits the number of floating-point operations. A multiply-add is two,
        and a function such as `exp` is one.
      }], "::latebind::Index", "countOperations",
      (ins "::latebind::KernelBuilder &":$builder)>,
    InterfaceMethod<"Emits how many of the `all` elements of `buffer` it touches.",
      "::latebind::Index", "countTouched",
      (ins "::mlir::Value":$buffer, "::latebind::Index":$all), "",
      "return all;">,
  ];
}

#endif // LATEBIND_CODEGEN_COUNTEDKERNEL_TD
