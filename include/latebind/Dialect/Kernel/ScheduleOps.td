//===- ScheduleOps.td - Rows, bands and threads ------------*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_KERNEL_SCHEDULEOPS_TD
#define LATEBIND_DIALECT_KERNEL_SCHEDULEOPS_TD

include "latebind/Dialect/Kernel/KernelDialect.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kernel_RowsOp : Kernel_Op<"rows", [NoTerminator, RecursiveMemoryEffects,
                                       SingleBlock]> {
  let summary = "Kernels that may run together, a few rows at a time";
  let description = [{
    The first `depth` loops of each kernel run over the same rows, and no row
    reads what another writes. Nothing else uses the `scratch` buffers, so each
    block of rows may reuse the memory of the one before. With `room`, they have
    memory for no more than that many rows, whatever their shapes say.

    ```mlir
    kernel.rows 1 scratch(%totals : memref<?xf32>) {
      linalg.fill ... outs(%totals : memref<?xf32>)
      linalg.generic ...
    }
    ```
  }];
  let arguments = (ins ConfinedAttr<I64Attr, [IntPositive]>:$depth,
                       Variadic<AnyMemRef>:$scratch,
                       ConfinedAttr<OptionalAttr<I64Attr>, [IntPositive]>:$room);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $depth (`scratch` `(` $scratch^ `:` type($scratch) `)`)? (`room` $room^)?
    attr-dict-with-keyword $region
  }];
}

def Kernel_BandsOp : Kernel_Op<"bands", [NoTerminator, RecursiveMemoryEffects,
                                         SingleBlock]> {
  let summary = "Kernels that run together down an image, a band at a time";
  let description = [{
    A band is `height` rows of the last kernel's result, and what the others
    have to add for them. The others write only images of `kernel.rolling`,
    which must have room for the rows that one band needs.

    ```mlir
    kernel.bands %height {
      %wide = kernel.rolling %room [%batch]
          : memref<?x6x56x96xf32> to memref<?x56x56x96xf32>
      kernel.matmul ... outs(%wide : memref<?x56x56x96xf32>)
      kernel.window ... ins(%wide, ...)
    }
    ```
  }];
  let arguments = (ins Index:$height);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$height attr-dict-with-keyword $region";
}

def Kernel_RollingOp : Kernel_Op<"rolling", [Pure, HasParent<"BandsOp">]> {
  let summary = "A batch of images of which only a few rows exist at a time";
  let description = [{
    The result has the dynamic `sizes`. The first dim of `rows` runs over the
    threads, and the second over the rows that each of them holds.
  }];
  let arguments = (ins AnyMemRef:$rows, Variadic<Index>:$sizes);
  let results = (outs AnyMemRef:$result);
  let assemblyFormat = [{
    $rows ` ` `[` $sizes `]` attr-dict `:` type($rows) `to` type($result)
  }];
}

def Kernel_ThreadsOp : Kernel_Op<"threads", [Pure]> {
  let summary = "How many threads the instance has, counting the caller's";
  let description = [{
    An entry uses it to size the memory of which each thread needs its own.
  }];
  let results = (outs Index:$count);
  let assemblyFormat = "attr-dict";
}

def Kernel_ParallelOp : Kernel_Op<"parallel", [
    AutomaticAllocationScope, NoTerminator, RecursiveMemoryEffects,
    SingleBlock]> {
  let summary = "Work that threads may share";
  let description = [{
    The runtime picks a number of parts, from 1 to `most_parts` if that is
    more, and runs the region once for each, in any order or all at once.

    ```mlir
    kernel.parallel %most {
    ^bb0(%part: index, %parts: index):
      ...
    }
    ```
  }];
  let arguments = (ins Index:$most_parts);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$most_parts attr-dict-with-keyword $region";
}

#endif // LATEBIND_DIALECT_KERNEL_SCHEDULEOPS_TD
