//===- Passes.td - Passes from late to late ----------------*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_LATE_TRANSFORMS_PASSES_TD
#define LATEBIND_DIALECT_LATE_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

class Late_Pass<string name> : Pass<"late-" # name, "::mlir::ModuleOp">;

def VerifySourcePass : Late_Pass<"verify-source"> {
  let summary = "Checks that a file is a model";
  let description = [{
    A model has at least one entry. Entries take and return tensors under
    distinct names, and hold only ops of the `late` dialect, calls, and `index`
    constants.
  }];
}

def BindInputsPass : Late_Pass<"bind-inputs"> {
  let summary = "Gives inputs the shapes that the user states";
  let description = [{
    Takes specifications such as `x=batch,784`, where a number is a static size,
    a word names a dynamic dim, and `?` leaves the dim as it is. Each applies to
    every entry with an input of that name. Binding a dim that the model names
    binds it in all the entry's inputs.

    ```sh
    latebind-opt model.mlir --late-bind-inputs='inputs=x=batch,784,mask=batch'
    ```
  }];
  let dependentDialects = ["::latebind::late::LateDialect"];
  let options = [
    ListOption<"inputs", "inputs", "std::string", "NAME or NAME=DIMS">,
  ];
}

def InstantiateModulesPass : Late_Pass<"instantiate-modules"> {
  let summary = "Inlines every instance, method and helper function";
  let description = [{
    Leaves only the entries, with each `late.variable` under its full name.
    Recursion is an error. So is nesting deeper than 200 calls, scopes and
    instances, or a model of more than a million ops once inlined.
  }];
  let options = [
    Option<"nameLayers", "name-layers", "bool", "false",
           "Name the layer of each op after the instance that runs it">
  ];
}

def ResolveScopesPass : Late_Pass<"resolve-scopes"> {
  let summary = "Decides which variable each request means";
  let description = [{
    Follows TensorFlow 1's rules through the entries in program order. Each
    variable becomes one `late.global` and each request a `late.use`, and the
    scopes disappear.
  }];
  let options = [
    Option<"nameLayers", "name-layers", "bool", "false",
           "Name the layer of each op after the scope that it is in">
  ];
}

def LoadWeightsPass : Late_Pass<"load-weights"> {
  let summary = "Gives variables their values and shapes from a file";
  let description = [{
    Reads a safetensors file, an index of shards, or a folder with one of those.
    Every variable must be there, under its full name and with its dtype, unless
    it is `local`. An f32 variable also takes F16 and BF16. Other tensors are
    ignored.
  }];
  let options = [Option<"path", "path", "std::string", "", "The file">];
}

def ShapeListsPass : Late_Pass<"shape-lists"> {
  let summary = "Gives a list its shape before the loop that fills it";
  let description = [{
    Applies where a loop starts from a tensor with no rows and, on every turn,
    grows it `early` to a shape whose rows are known before the loop. It then
    starts from such rows, and from all of them if their number is known too, so
    the list's sizes stay expressions of the inputs' dims.
  }];
}

def InferShapesPass : Late_Pass<"infer-shapes"> {
  let summary = "Infers the shapes of inputs, variables and every tensor";
  let description = [{
    What ops require flows back to the inputs and the variables, until nothing
    changes. Afterwards every tensor has a rank, every variable a static shape,
    and every dim of an input or output a size or a name in `late.dims`.
  }];
}

def MaterializeVariablesPass : Late_Pass<"materialize-variables"> {
  let summary = "Runs initializers, and freezes what is never assigned";
  let description = [{
    Each read of a frozen variable becomes a constant. The other variables are
    marked `mutable` and keep their first value. All variables together may take
    up to 16 GiB.
  }];
  let options = [
    Option<"seed", "seed", "uint64_t", "0", "The seed of random initializers">,
    ListOption<"keep", "keep", "std::string",
               "Do not freeze variables whose names match one of these regexes">,
  ];
}

def FoldMatmulReshapesPass : Late_Pass<"fold-matmul-reshapes"> {
  let summary = "Turns flatten, multiply, restore into one N-D matmul";
  let description = [{
    Applies where the symbolic shapes prove that the two reshapes only merge and
    split the leading dims. The product may be an einsum, and may have a
    `late.stop_gradient` on either side.
  }];
}

def InsertShapeChecksPass : Late_Pass<"insert-shape-checks"> {
  let summary = "Checks at run time what inference could not prove";
  let description = [{
    A check that needs only the inputs' shapes goes to the start of the entry,
    followed by `native.output_shapes`. One that needs data, or is in a branch
    or a loop, goes right before the op that requires it.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::latebind::late::LateDialect",
                           "::latebind::native::NativeDialect"];
}

def PropagateLayoutsPass : Late_Pass<"propagate-layouts"> {
  let summary = "Keeps the channels last between convolutions";
  let description = [{
    A model that has its channels first reaches each window op through a
    transpose, and leaves it through another. This moves the second kind past
    elementwise ops, reductions, slices, pads, joins, resizes and normalizations,
    and merges transposes that meet. It needs the shape checks to be in place.
  }];
}

def SimplifyPass : Late_Pass<"simplify"> {
  let summary = "Removes what stands between ops that could fuse";
  let description = [{
    Known sizes and reshaped constants become constants, and a branch on a
    constant becomes one of its regions. A matmul absorbs the transpose of its
    right operand, and a convolution its zero padding. Elementwise ops move
    ahead of a reshape that parts them from a product. A running sum of ones
    becomes a range. It needs the shape checks to be in place.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def RaiseCompositesPass : Late_Pass<"raise-composites"> {
  let summary = "Finds composite ops in a graph that has only their pieces";
  let description = [{
    Finds batch, layer and RMS normalization, softmax, log-softmax, GELU, SiLU
    and attention, with its masks and its repeated heads. The pieces must have no
    other reader, and must broadcast as the composite does. A result changes only
    in how it is rounded. It needs the shape checks to be in place.
  }];
}

def WidenHalvesPass : Late_Pass<"widen-halves"> {
  let summary = "Has each op on floats of 16 bits compute in f32";
  let description = [{
    The op's operands are cast to f32, and its results are cast back. A composite
    is widened whole, so its pieces are not rounded. Afterwards, halves are only
    stored, moved and cast.
  }];
}

def SinkDecodingPass : Late_Pass<"sink-decoding"> {
  let summary = "Moves narrow weights before it widens them";
  let description = [{
    A transpose, a reshape or a slice of dequantized constants is applied to their
    levels, and so is a lookup in them. The same goes for halves that are cast to
    f32. The weights then stay narrow when constants are folded.
  }];
}

def LowerPrecisionPass : Late_Pass<"lower-precision"> {
  let summary = "Stores the weights of f32 layers in fewer bits";
  let description = [{
    Takes products, convolutions and lookups whose weights are constants. Small
    layers and depthwise convolutions stay as they are, and so does a layer whose
    weights would lose much. The inputs of integer layers are scaled at run time.
  }];
  let options = [
    Option<"precision", "precision", "::latebind::Precision",
           "::latebind::Precision::Int8", "What to store weights in",
           "::latebind::listPrecisions()">,
    ListOption<"keep", "keep", "std::string",
               "Regexes for the layers to leave alone">,
    Option<"roundsToBf16", "rounds-to-bf16", "bool", "false",
           "With bf16, round the inputs of products too">,
  ];
}

def FormNarrowProductsPass : Late_Pass<"form-narrow-products"> {
  let summary = "Has products read their operands before these are widened";
  let description = [{
    A matmul or convolution with narrow, constant weights becomes a
    `late.widening_matmul` or `late.widening_conv`. If its input is made of levels
    too, their products are added exactly. Zero points, scales and a bias are
    applied to the sums, and a `late.quantize` that follows takes the scale and
    any clamp into one step.

    A depthwise convolution adds its levels in f32, where that is exact.
  }];
  let options = [
    Option<"signedInputs", "signed-inputs", "bool", "false",
           "Give products inputs of i8, as Arm wants them, and not of ui8">,
    Option<"keepLevels", "keep-levels", "bool", "false",
           "Go through levels even where floats are faster, to save memory">,
  ];
}

def FoldIntoWeightsPass : Late_Pass<"fold-into-weights"> {
  let summary = "Folds constant scales and shifts into the product before them";
  let description = [{
    An f32 matmul or convolution with constant weights, and the steps after it,
    become one product and one addition. A step is a `late.batch_norm` or
    arithmetic, by constants for each channel. This changes how the result is
    rounded.
  }];
}

def HoistProjectionsPass : Late_Pass<"hoist-projections"> {
  let summary = "Multiplies a whole sequence before the loop that walks it";
  let description = [{
    In a recurrent net, each step's input times a matrix becomes a row of one
    large product, which reads the matrix once. A bias moves with it. The pass
    works on loops, and not on `late.lstm` or `late.gru`, so that it serves any
    cell that a model defines.
  }];
}

def HoistStridesPass : Late_Pass<"hoist-strides"> {
  let summary = "Computes only the pixels that a strided 1x1 convolution reads";
  let description = [{
    Where all readers of a tensor take every n-th pixel, the stride moves up
    through elementwise ops and 1x1 convolutions, and into the first wider one.
    In a ResNet, most of the block before each downsampling then does a quarter
    of the work. Dims of dynamic size are left alone.
  }];
}

def LiftStatePass : Late_Pass<"lift-state"> {
  let summary = "Turns mutable variables into arguments and results";
  let description = [{
    An entry takes the value of each variable that it reads before assigning,
    and returns the last value of each that it assigns. Both are marked
    `native.state`. Since the runtime keeps the new values only if the call
    succeeds, a failed call changes nothing.
  }];
  let dependentDialects = ["::latebind::native::NativeDialect"];
}

#endif // LATEBIND_DIALECT_LATE_TRANSFORMS_PASSES_TD
