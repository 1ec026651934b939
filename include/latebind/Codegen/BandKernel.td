//===- BandKernel.td - What fusion by bands asks of an op -----------------===//

#ifndef LATEBIND_CODEGEN_BANDKERNEL_TD
#define LATEBIND_CODEGEN_BANDKERNEL_TD

include "mlir/IR/Interfaces.td"

def BandKernel : OpInterface<"BandKernel"> {
  let cppNamespace = "::latebind";
  let description = [{
    An op on buffers, in destination-passing style, whose result is a batch of
    images. A copy of the op computes a band of rows of one image, if it is
    given views of the rows that the band touches. `codegen-group-bands` puts
    chains of such ops in a `kernel.bands`.
  }];
  let methods = [
    InterfaceMethod<[{
        Returns how the op's rows follow those of its operands, or nothing if it
        cannot be cut into bands.
      }], "std::optional<::latebind::BandForm>", "getBandForm">,
  ];
}

#endif // LATEBIND_CODEGEN_BANDKERNEL_TD
