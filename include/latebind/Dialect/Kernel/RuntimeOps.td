//===- RuntimeOps.td - What an entry asks of the runtime ---*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_KERNEL_RUNTIMEOPS_TD
#define LATEBIND_DIALECT_KERNEL_RUNTIMEOPS_TD

include "latebind/Dialect/Kernel/KernelDialect.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Kernel_MemoryOp<string mnemonic>
    : Kernel_Op<mnemonic, [MemoryEffects<[MemWrite]>]> {
  dag memoryArguments = (ins I64Attr:$number, Index:$bytes);
  let arguments = memoryArguments;
  let results = (outs MemRefRankOf<[I8], [1]>:$memory);
  let assemblyFormat = "$number `,` $bytes attr-dict `:` type($memory)";
}

def Kernel_OutputOp : Kernel_MemoryOp<"output"> {
  let summary = "The caller's memory for an output";
  let description = [{
    The output's shape must have been published. The call fails if the memory
    is missing or too small.
  }];
}

def Kernel_NextStateOp : Kernel_MemoryOp<"next_state"> {
  let summary = "The memory for a variable's value after this call";
  let description = [{
    It becomes the variable's value only if the call succeeds.
  }];
}

def Kernel_BackUpOp : Kernel_Op<"back_up", [MemoryEffects<[MemWrite]>]> {
  let summary = "Saves bytes of a variable that are about to change in place";
  let description = [{
    They are restored if the call fails.
  }];
  let arguments = (ins I64Attr:$number, Index:$first, Index:$bytes);
  let assemblyFormat = "$number `,` $first `,` $bytes attr-dict";
}

def Kernel_ReserveOp : Kernel_MemoryOp<"reserve"> {
  let summary = "A block of the instance's scratch memory";
  let description = [{
    The block grows on demand, and the call fails if it cannot. An
    `alternating` op takes the blocks `number` and `number + 1` in turn, so
    that what one iteration of a loop wrote lasts through the next.
  }];
  let arguments = !con(memoryArguments, (ins UnitAttr:$alternating));
}

def Kernel_OutputShapeOp
    : Kernel_Op<"output_shape", [MemoryEffects<[MemWrite]>]> {
  let summary = "Publishes the shape of an output that depends on data";
  let arguments = (ins I64Attr:$number, Variadic<Index>:$sizes);
  let assemblyFormat = "$number `,` `[` $sizes `]` attr-dict";
}

def Kernel_ProbeOp : Kernel_Op<"probe", [MemoryEffects<[MemWrite]>]> {
  let summary = "Tells a profiler how far a call has come";
  let description = [{
    The profiler receives `event` as a JSON object, and the values of `counts`.
    A step is a kernel, or a loop that belongs to one layer. Steps do not nest.

    | `kind` | other members | `counts` | meaning |
    | --- | --- | --- | --- |
    | `begin` | | | A step begins. |
    | `work` | | bytes, operations | A kernel of this step or the next is about to run. |
    | `end` | `layers`, `source`, `kernel` | | The step ends. |
    | `reserve` | `number` | bytes | A block of the arena is reserved. |
    | `hold` | `number` | bytes | This step or the next is the first to use a temporary. |
    | `release` | `number` | | The temporary is no longer needed. |

    ```mlir
    kernel.probe {kind = "hold", number = 3} counts(%bytes)
    ```
  }];
  let arguments = (ins DictionaryAttr:$event, Variadic<Index>:$counts);
  let assemblyFormat = [{
    $event (`counts` `(` $counts^ `)`)? attr-dict-with-keyword
  }];
  let extraClassDeclaration = [{
    static constexpr unsigned kMaxCounts = 2;
  }];
  let hasVerifier = 1;
}

#endif // LATEBIND_DIALECT_KERNEL_RUNTIMEOPS_TD
