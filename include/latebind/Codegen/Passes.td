//===- Passes.td - The passes from linalg to LLVM -------------------------===//

#ifndef LATEBIND_CODEGEN_PASSES_TD
#define LATEBIND_CODEGEN_PASSES_TD

include "mlir/Pass/PassBase.td"

class TargetPass<string name, string anchor = ""> : Pass<name, anchor> {
  list<Option> targetOptions = [
    Option<"triple", "target", "std::string", "",
           "The target triple; the host's by default">,
    Option<"cpu", "cpu", "std::string", "", "The CPU; the host's by default">
  ];
  let options = targetOptions;
}

def UnwrapScalarsPass : Pass<"codegen-unwrap-scalars"> {
  let summary = "Compute tensors of rank 0 as plain values";
  let description = [{
    A loop's counter and condition then live in registers, and cost neither a
    kernel nor a buffer.
  }];
  let dependentDialects = ["::mlir::tensor::TensorDialect"];
}

def ViewStepsPass : Pass<"codegen-view-steps"> {
  let summary = "Read each step of a sequence where it lies";
  let description = [{
    A loop that takes one row of a tensor from outside it on each turn gets a
    view of that row, and not a copy. The op that adds the row to a product can
    then be the product's epilogue.
  }];
  let dependentDialects = ["::mlir::tensor::TensorDialect"];
}

def FuseAttentionPass : Pass<"codegen-fuse-attention"> {
  let summary = "Fuse masks and views into `kernel.attention`";
  let description = [{
    The elementwise ops that make a mask or a bias with an element for each
    query and key move into the op's region, so that no such tensor is stored.
    Transposes, broadcasts and slices of the operands, and a transpose of the
    result, become strides.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::tensor::TensorDialect"];
}

def FuseElementwisePass : Pass<"codegen-fuse-elementwise"> {
  let summary = "Fuse elementwise ops into the ops that read them";
  let description = [{
    An op is fused into its only reader, which may be a reduction, unless a
    broadcast would repeat costly work. An op that only moves data is fused
    into every reader, and so is one as cheap as the subtraction of a mean.
    Bodies are kept to a bounded size. Neither a run-time broadcast nor a
    reshape of dims of size 1 stands in the way.
  }];
  let dependentDialects = ["::mlir::tensor::TensorDialect"];
}

def WidenInputsPass : TargetPass<"codegen-widen-inputs"> {
  let summary = "Store the input of a narrow product as its micro-kernel reads it";
  let description = [{
    A CPU that cannot multiply bytes exactly multiplies integers of 16 bits, and
    one that cannot multiply bf16 multiplies f32. The input is then widened before
    it is padded or reshaped, so that the op that computes it can store it wide.
  }];
}

def FormKernelsPass : Pass<"codegen-form-kernels"> {
  let summary = "Turn contractions and sliding windows into `kernel` ops";
  let description = [{
    Products, convolutions and sums of squared differences become
    `kernel.matmul`, which absorbs transposes of its operands. Depthwise
    convolutions and pooling become `kernel.window`, which absorbs padding. Both
    take the elementwise op that alone reads their result as an epilogue.

    A product with a single column stays a reduction, unless it is a convolution
    with a long, constant filter.
  }];
  let dependentDialects = ["::latebind::kernel::KernelDialect"];
}

def PrepareStatePass : Pass<"codegen-prepare-state", "::mlir::ModuleOp"> {
  let summary = "Move out of the entries what kept variables alone decide";
  let description = [{
    A variable that no entry assigns is fixed. An op that reads only what is
    fixed or constant becomes a function `@prepare.N`, whose result is kept in
    slot `-N` and is fixed in turn. The runtime calls it when a source is set.
    Broadcasts stay, and so do reads at an index that the entry has to check.
  }];
}

def FormSparsePass : Pass<"codegen-form-sparse"> {
  let summary = "Leave out the zeros of pruned weights, where it pays";
  let description = [{
    A product or a 1x1 convolution of f32 by a constant becomes a
    `kernel.sparse_matmul` if a cost model finds that faster. If the number of
    rows is dynamic, it must be faster for one row, for a few and for many.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def FormWinogradPass : TargetPass<"codegen-form-winograd", "::mlir::ModuleOp"> {
  let summary = "Compute convolutions by Winograd's method, where it pays";
  let description = [{
    A convolution of f32 by a constant or fixed filter becomes a
    `kernel.winograd`, with the tile that a model of the CPU finds fastest. One
    with few channels or few places is left alone. So is a constant filter in
    which a few weights dwarf the rest.

    The smallest constant filters are also stored transformed, as long as that
    adds no more than an eighth to the model's constants, or 2 MB.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::linalg::LinalgDialect",
                           "::mlir::math::MathDialect",
                           "::mlir::tensor::TensorDialect"];
}

def ChooseTilesPass : TargetPass<"codegen-choose-tiles"> {
  let summary = "Record a tiling on each `kernel.matmul`";
  let description = [{
    Picks the register tile that a model of the CPU's loads and multiply-adds
    finds fastest, counting the padding of the last panel, and blocks that fit
    the caches. The number of rows plays no part, so a row's result does not
    depend on the batch it is in. A lone row is set to skip its zeros if it is
    likely to have many.
  }];
  let options = !listconcat(targetOptions, [
    Option<"portable", "portable", "bool", "false",
           "Pack weights in panels one cache line wide, whatever the CPU">
  ]);
}

def PackWeightsPass : Pass<"codegen-pack-weights"> {
  let summary = "Lay constant right operands out in the order they are read";
  let description = [{
    Products that share a constant and a panel width share the packed copy. If
    all else that reads a large matrix only looks elements up, as a tied
    embedding does, that reads the packed copy too.
  }];
  let dependentDialects = ["::latebind::native::NativeDialect"];
}

def PackStatePass : Pass<"codegen-pack-state", "::mlir::ModuleOp"> {
  let summary = "Pack fixed right operands into prepared values";
  let description = [{
    Kept weights then have the layout of constant ones, and are packed again
    only when they are set.
  }];
  let dependentDialects = ["::latebind::native::NativeDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::linalg::LinalgDialect"];
}

def BufferizePass : Pass<"codegen-bufferize", "::mlir::ModuleOp"> {
  let summary = "Turn tensors into buffers";
  let description = [{
    Runs One-Shot Bufferize with read-only, contiguous arguments. Each op gets
    a buffer of its own, for the arena to share out later, except that the
    producer of an inserted slice, or of a tensor that is padded, writes in
    place. A large variable of which slices are replaced is writable, and is
    marked `kernel.edited`. A long chain of edits is analysed in pieces, which
    still share one buffer. What a loop or a branch carries is contiguous.
  }];
  let dependentDialects = ["::latebind::kernel::KernelDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::bufferization::BufferizationDialect",
                           "::mlir::linalg::LinalgDialect",
                           "::mlir::memref::MemRefDialect"];
}

def EditStatePass : Pass<"codegen-edit-state", "::mlir::func::FuncOp"> {
  let summary = "Back up the parts of a variable that change in place";
  let description = [{
    If an edited variable ends the call in the buffer that it began in, each
    write to it is preceded by a `kernel.back_up`. Otherwise the entry works on
    a copy.
  }];
  let dependentDialects = ["::latebind::kernel::KernelDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::linalg::LinalgDialect"];
}

def PlaceResultsPass : Pass<"codegen-place-results", "::mlir::func::FuncOp"> {
  let summary = "Compute an entry's results in the memory they are due in";
  let description = [{
    A returned buffer, reshaped or not, is replaced by the caller's memory or
    by a variable's next state. Any other result is copied there. The entry
    then returns nothing.
  }];
  let dependentDialects = ["::latebind::kernel::KernelDialect",
                           "::mlir::linalg::LinalgDialect"];
}

def GroupBandsPass : TargetPass<"codegen-group-bands", "::mlir::func::FuncOp"> {
  let summary = "Put chains of kernels on large images in a `kernel.bands`";
  let description = [{
    An image that only the chain uses, and that would not fit in the cache, is
    replaced by a few rolling rows for each thread. A chain ends where its rows
    and weights would outgrow the cache, or where threads would have to repeat
    too many rows.
  }];
  let dependentDialects = ["::latebind::kernel::KernelDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect"];
}

def GroupRowsPass : Pass<"codegen-group-rows", "::mlir::func::FuncOp"> {
  let summary = "Put neighbouring kernels that share rows in a `kernel.rows`";
  let description = [{
    The steps of a softmax, of a layer norm or of a few small layers then become
    one kernel, whose temporaries stay in cache and whose threads meet only
    once. Those temporaries get memory for a bounded number of rows.
  }];
  let dependentDialects = ["::latebind::kernel::KernelDialect",
                           "::mlir::arith::ArithDialect"];
}

def OutlineKernelsPass : Pass<"codegen-outline-kernels", "::mlir::ModuleOp"> {
  let summary = "Move each loop nest into a function, shared among equals";
  let description = [{
    Repeated layers are then compiled once, and LLVM sees small functions. A
    function's name ends in that of the first layer that calls it.
  }];
}

def InsertProbesPass : Pass<"codegen-insert-probes", "::mlir::func::FuncOp"> {
  let summary = "Report each step, and the memory that it needs, to a profiler";
  let description = [{
    Each kernel gets a `kernel.probe` before and after it. A loop or a branch
    that belongs to one layer is timed as a whole, and its kernels only count
    their work. Probes run where the kernels do, so they count what each call
    really does. They come after the arena is planned, and change no kernel.
  }];
  let dependentDialects = ["::latebind::kernel::KernelDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect"];
}

def LowerProbesPass : Pass<"codegen-lower-probes", "::mlir::ModuleOp"> {
  let summary = "Turn each `kernel.probe` into a call";
  let description = [{
    The call is to `latebind_rt_probe`, with the event as a string of JSON.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::LLVM::LLVMDialect"];
}

def ExpandBandsPass : TargetPass<"codegen-expand-bands", "::mlir::ModuleOp"> {
  let summary = "Turn each `kernel.bands` into a loop that calls its kernels";
  let description = [{
    Each kernel gets a function of its own, which takes views of one band. The
    loop is in a `kernel.parallel` if it may have enough work for several
    threads.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::linalg::LinalgDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect"];
}

def VectorizePass : TargetPass<"codegen-vectorize", "::mlir::func::FuncOp"> {
  let summary = "Emit vector loops for each kernel";
  let description = [{
    Contiguous loops are merged first. A `linalg` op of any other form is left
    for plain loops. A kernel that may have enough work for several threads is
    emitted in a `kernel.parallel`.
  }];
  let dependentDialects = ["::latebind::kernel::KernelDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::LLVM::LLVMDialect",
                           "::mlir::math::MathDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect",
                           "::mlir::vector::VectorDialect"];
}

def EmitRoutinesPass : TargetPass<"codegen-emit-routines", "::mlir::ModuleOp"> {
  let summary = "Emit the loops of each sort, scan and Fourier transform";
  let description = [{
    These are the routines of the `native` dialect. They have no plainer form,
    so `plain-loops` runs this pass too.
  }];
  let dependentDialects = ["::latebind::kernel::KernelDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::math::MathDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect",
                           "::mlir::vector::VectorDialect"];
}

def ApproximateMathPass
    : TargetPass<"codegen-approximate-math", "::mlir::func::FuncOp"> {
  let summary = "Expand math functions on vectors into arithmetic";
  let description = [{
    LLVM would compute these ops one lane at a time. The functions of the `math`
    dialect become polynomials, which are within a few units in the last place
    over the whole range, and treat NaN, infinities, signed zeros and denormals
    as libm does. Remainders, integer division, and rounding on a CPU that has
    no instruction for it become exact formulas. Scalars are left to libm.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::math::MathDialect",
                           "::mlir::scf::SCFDialect",
                           "::mlir::vector::VectorDialect"];
}

def PlanArenaPass : Pass<"codegen-plan-arena", "::mlir::func::FuncOp"> {
  let summary = "Place temporary buffers in memory that the instance keeps";
  let description = [{
    Buffers whose lives do not overlap share a slot, which is as large as the
    largest of them turns out to be. One block holds all the slots whose sizes
    follow from the input shapes, and is reserved in the entry's prologue; a
    size that depends on data starts another.
    A buffer that a loop carries alternates between two blocks of its own.
  }];
  let options = [
    Option<"separate", "separate", "bool", "false",
           "Give each buffer a block, so that a sanitizer sees its bounds">
  ];
  let dependentDialects = ["::latebind::kernel::KernelDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::linalg::LinalgDialect"];
}

def SpecializeBatchPass : Pass<"codegen-specialize-batch", "::mlir::ModuleOp"> {
  let summary = "Give a small entry a path of its own for a batch of one";
  let description = [{
    If only the first dims of an entry's inputs are dynamic, the entry and its
    kernels are copied with those dims set to 1, and simplified. The copy is
    kept if it is small, and if none of its kernels has enough work for threads.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect"];
}

def OutlineTasksPass : Pass<"codegen-outline-tasks", "::mlir::ModuleOp"> {
  let summary = "Hand each `kernel.parallel` to the runtime, as a function";
  let description = [{
    The function gets the values that it needs through a closure on the stack.
    The kernel that holds the op gains a last argument, the runtime's call,
    which `codegen-lower-entries` supplies.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::LLVM::LLVMDialect"];
}

def LowerEntriesPass : Pass<"codegen-lower-entries", "::mlir::ModuleOp"> {
  let summary = "Give entries the runtime's calling convention";
  let description = [{
    Each public function becomes `i32 (ptr)`, and gets its inputs and memory by
    calling the runtime. A failed check branches to a block that returns a
    status, so structured control flow must already be lowered.
  }];
  let options = [
    Option<"keepFolders", "keep-folders", "bool", "false",
           "Name source files in messages by their whole paths">,
    Option<"narrowIndices", "narrow-indices", "bool", "false",
           "Refuse a broadcast that 32-bit indices could not count">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::LLVM::LLVMDialect",
                           "::mlir::memref::MemRefDialect"];
}

def LowerToLLVMPass : TargetPass<"codegen-lower-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Convert to the LLVM dialect, for a CPU";
  let description = [{
    Math that LLVM has no exact intrinsic for calls libm. Kernels become
    internal functions that are never inlined. On a 32-bit target, they compute
    in 32 bits the indices that follow from the sizes of their buffers.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::LLVM::LLVMDialect",
                           "::mlir::vector::VectorDialect"];
}

#endif // LATEBIND_CODEGEN_PASSES_TD
