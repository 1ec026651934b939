//===- ComputeOps.td - Products, windows and attention -----*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_KERNEL_COMPUTEOPS_TD
#define LATEBIND_DIALECT_KERNEL_COMPUTEOPS_TD

include "latebind/Dialect/Kernel/KernelDialect.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kernel_TilingAttr : AttrDef<Kernel_Dialect, "Tiling"> {
  let mnemonic = "tiling";
  let summary = "How a matrix product is cut to fit registers and caches";
  let description = [{
    A tile of the result is `rows` by `vectors` registers of `lanes` elements.
    A panel is the columns of the right operand that one tile reads. A product
    with one row takes `row_panels` panels at once, and prefetches them
    `row_prefetch` elements ahead; unless that is 0, one with more rows
    prefetches its next panel. The left operand is walked in blocks of at most
    `block_tiles` tiles by `block_depth` columns. With `panels` above 1, a tile
    of packed weights spans that many panels.

    A result narrower than a register may give each column `depth_lanes` lanes,
    which take consecutive steps of the depth and are added at the end. The last
    `depth_run` steps must then be contiguous in the left operand. So must they
    if each lane takes `lane_depth` steps at once, as a dot product of bytes does.

    With `row_skips_zeros`, a product with one row does not read the weights
    that meet a zero in that row. The weights must all be finite.
  }];
  let parameters = (ins "int64_t":$rows, "int64_t":$vectors, "int64_t":$lanes,
                        "int64_t":$row_panels, "int64_t":$block_tiles,
                        "int64_t":$block_depth,
                        DefaultValuedParameter<"int64_t", "0">:$row_prefetch,
                        DefaultValuedParameter<"int64_t", "1">:$depth_lanes,
                        DefaultValuedParameter<"int64_t", "1">:$depth_run,
                        DefaultValuedParameter<"int64_t", "1">:$panels,
                        DefaultValuedParameter<"bool", "false">:$row_skips_zeros,
                        DefaultValuedParameter<"int64_t", "1">:$lane_depth);
  let assemblyFormat = "`<` struct(params) `>`";
  let extraClassDeclaration = [{
    /// Returns how much of the depth a tile takes at once.
    int64_t getStepDepth() const { return getDepthLanes() * getLaneDepth(); }
    int64_t getPanelWidth() const {
      return getVectors() * getLanes() / getDepthLanes();
    }
    /// Returns the elements that a tile reads from a panel at once.
    int64_t getStepElements() const {
      return getVectors() * getLanes() * getLaneDepth();
    }

    /// A row is searched for zeros this many elements at a time.
    static constexpr int64_t kZeroSearchDepth = 64;
  }];
}

class Kernel_Shaped<int rank, list<Type> elements>
    : ShapedContainerType<elements,
          And<[IsShapedTypePred, HasAnyRankOfPred<[rank]>]>,
          rank # "D tensor or memref", "::mlir::ShapedType">;
class Kernel_Floats<int rank> : Kernel_Shaped<rank, [F32]>;
def Kernel_AnyFloats
    : ShapedContainerType<[F32], And<[IsShapedTypePred, HasRankPred]>,
                          "tensor or memref", "::mlir::ShapedType">;

// An op that writes `init` through an elementwise epilogue.
class Kernel_FusedOp<string mnemonic, list<Trait> traits = []>
    : Kernel_Op<mnemonic, traits # [DestinationStyleOpInterface, SingleBlock,
          DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let results = (outs Optional<AnyRankedTensor>:$result);
  let regions = (region SizedRegion<1>:$epilogue);
  code fusedDeclarations = [{
    ::mlir::MutableOperandRange getDpsInitsMutable() { return getInitMutable(); }

    ::llvm::SmallVector<::mlir::AffineMap> getMaps() {
      return ::llvm::to_vector(
          getIndexingMaps().getAsValueRange<::mlir::AffineMapAttr>());
    }
  }];
  let hasVerifier = 1;
}

def Kernel_MatmulOp : Kernel_FusedOp<"matmul"> {
  let summary = "A matrix product followed by an elementwise epilogue";
  let description = [{
    The loops are `(outer..., n, depth...)`, and `indexing_maps` has a map for
    each operand. An outer loop is a batch if the right operand follows it, and
    otherwise runs over rows. A subscript of the left operand may be a sum of
    loops, which makes the op a convolution. With `distance`, each term is the
    square of the operands' difference instead of their product.

    The region takes an element of the product and one of each extra operand,
    and yields the element to store. `init` is never read. The products are added
    in the type of the region's first argument. If that is not the type of `init`,
    the depth must not be cut into blocks.

    `reads` gives the types of the two operands' elements where their storage does
    not tell them, as for `ui8` and `bf16`. Tiles can be chosen only if there is a
    micro-kernel for these types.

    A step through weights of `i8` takes four, as two pairs. `short_steps` promises
    that the pairs of so many steps in a row can be multiplied by any `ui8`, and
    added in 16 bits.

    A `packed` right operand has a dim for each batch loop, and then a flat one
    in the order `[panel][depth][column]`, with its last panel padded. Its map
    has results for the batch loops alone. `window` then gives the sizes of the
    depth loops, but for one that `lhs` shows. ```mlir %y = kernel.matmul
    ins(%x, %w : tensor<?x8xf32>, tensor<8x4xf32>) extras(%bias : tensor<4xf32>)
    outs(%empty : tensor<?x4xf32>) maps [#mk, #kn, #n, #mn] { ^bb0(%product:
    f32, %b: f32): %sum = arith.addf %product, %b : f32 kernel.yield %sum : f32
    } -> tensor<?x4xf32> ```
  }];
  let arguments = (ins AnyShaped:$lhs, AnyShaped:$rhs,
                       Variadic<AnyShaped>:$extras, AnyShaped:$init,
                       AffineMapArrayAttr:$indexing_maps,
                       OptionalAttr<Kernel_TilingAttr>:$tiling,
                       UnitAttr:$packed, UnitAttr:$distance,
                       OptionalAttr<DenseI64ArrayAttr>:$window,
                       OptionalAttr<TypeArrayAttr>:$reads,
                       DefaultValuedAttr<ConfinedAttr<I64Attr,
                           [IntNonNegative, IntMaxValue<2>]>, "0">:$short_steps);
  let assemblyFormat = [{
    (`distance` $distance^)? (`packed` $packed^)? (`window` $window^)?
    (`reads` $reads^)? (`short_steps` $short_steps^)?
    `ins` `(` $lhs `,` $rhs `:` type($lhs) `,` type($rhs) `)`
    (`extras` `(` $extras^ `:` type($extras) `)`)?
    `outs` `(` $init `:` type($init) `)` `maps` $indexing_maps
    (`tiling` $tiling^)? attr-dict-with-keyword $epilogue (`->` type($result)^)?
  }];
  let extraClassDeclaration = fusedDeclarations # [{
    /// Returns the number of the loop n, which the depth loops follow.
    unsigned getColumnLoop() { return getInit().getType().getRank() - 1; }

    ProductTypes getProductTypes();
    /// Returns whether the weights are narrower than the sums.
    bool hasNarrowOperands() {
      return getProductTypes().rhs != getProductTypes().accumulated;
    }

    /// Returns the static size of each loop, or `kDynamic`.
    ::llvm::SmallVector<int64_t> getStaticLoopSizes();

    /// Returns the elements of the right operand, in row-major order, if it is
    /// a constant.
    ::mlir::ElementsAttr getConstantRhs();
    /// Returns those elements if each is stored as an f32, or else none.
    ::llvm::ArrayRef<float> getConstantFloats();
  }];
}

def Kernel_SparseMatmulOp : Kernel_FusedOp<"sparse_matmul"> {
  let summary = "A product with pruned weights, and an epilogue";
  let description = [{
    The loops are `(rows..., n, k)`, with a map for `lhs`, for each extra operand
    and for `init`. `lhs` is contiguous. The epilogue is as for `kernel.matmul`.

    The depth is cut into blocks of 256, and each block into groups of as many
    columns as `weights` has. Group `i`, counted block by block, is the steps
    from `starts[i]` to `starts[i + 1]` of `weights` and `depths`. A step has a
    weight for each column. It also has their depths within the block: either
    one for them all, or one for each of 8 columns. No depth occurs twice in a
    column.

    Every other weight is zero, so it gives a NaN with an input that is not
    finite.

    ```mlir
    %y = kernel.sparse_matmul ins(%x : tensor<?x512xf32>)
        weights(%w, %depths, %starts
            : tensor<90x8xf32>, tensor<90x8xi8>, tensor<5xi32>)
        outs(%empty : tensor<?x16xf32>) maps [#mk, #mn] {
    ^bb0(%product: f32):
      kernel.yield %product : f32
    } -> tensor<?x16xf32>
    ```
  }];
  let arguments = (ins AnyShaped:$lhs, Kernel_Floats<2>:$weights,
                       Kernel_Shaped<2, [I8]>:$depths,
                       Kernel_Shaped<1, [I32]>:$starts,
                       Variadic<AnyShaped>:$extras, AnyShaped:$init,
                       AffineMapArrayAttr:$indexing_maps);
  let assemblyFormat = [{
    `ins` `(` $lhs `:` type($lhs) `)`
    `weights` `(` $weights `,` $depths `,` $starts
        `:` type($weights) `,` type($depths) `,` type($starts) `)`
    (`extras` `(` $extras^ `:` type($extras) `)`)?
    `outs` `(` $init `:` type($init) `)` `maps` $indexing_maps
    attr-dict-with-keyword $epilogue (`->` type($result)^)?
  }];
  let extraClassDeclaration = fusedDeclarations # [{
    static constexpr int64_t kBlockDepth = 256;

    /// Returns the operands that have maps.
    ::llvm::SmallVector<::mlir::Value> getMappedOperands();
  }];
}

def Kernel_GroupedMatmulOp : Kernel_FusedOp<"grouped_matmul"> {
  let summary = "A product whose depth is quantized in groups, and an epilogue";
  let description = [{
    Computes what `late.grouped_matmul` does, with levels of 4 or 8 `bits`. The
    loops are `(rows..., n, k)`, with a map for `lhs`, for each extra operand and
    for `init`. `lhs` is contiguous. The epilogue is as for `kernel.matmul`.
    `scale_type` is the float whose bits `scales` holds.

    The weights and scales have a row for each column of the result, unless they
    are `packed`. A row is then a panel of 16 columns. Each step through a panel
    has four bytes for each column, whose levels are raised so that none is
    negative. Of 4 bits, the low halves of those bytes come first in the depth.
    A panel's scales are in the order `[group][column]`.

    ```mlir
    %y = kernel.grouped_matmul bits 4 group 32 rounds_input scale_type bf16
        ins(%x : tensor<?x64xf32>)
        weights(%w, %scales : tensor<16x32xi8>, tensor<16x2xi16>)
        outs(%empty : tensor<?x16xf32>) maps [#mk, #mn] {
    ^bb0(%product: f32):
      kernel.yield %product : f32
    } -> tensor<?x16xf32>
    ```
  }];
  let arguments = (ins Kernel_AnyFloats:$lhs, Kernel_Shaped<2, [I8]>:$weights,
                       Kernel_Shaped<2, [I16, F32]>:$scales,
                       Variadic<AnyShaped>:$extras, AnyShaped:$init,
                       AffineMapArrayAttr:$indexing_maps, I64Attr:$bits,
                       ConfinedAttr<I64Attr, [IntPositive]>:$group,
                       UnitAttr:$rounds_input,
                       TypeAttrOf<AnyTypeOf<[F16, BF16, F32]>>:$scale_type,
                       UnitAttr:$packed);
  let assemblyFormat = [{
    (`packed` $packed^)? `bits` $bits `group` $group
    (`rounds_input` $rounds_input^)? `scale_type` $scale_type
    `ins` `(` $lhs `:` type($lhs) `)`
    `weights` `(` $weights `,` $scales `:` type($weights) `,` type($scales) `)`
    (`extras` `(` $extras^ `:` type($extras) `)`)?
    `outs` `(` $init `:` type($init) `)` `maps` $indexing_maps
    attr-dict-with-keyword $epilogue (`->` type($result)^)?
  }];
  let extraClassDeclaration = fusedDeclarations # [{
    static constexpr int64_t kPanelWidth = 16, kColumnBytes = 4;

    int64_t getDepth() { return getLhs().getType().getShape().back(); }
    int64_t getGroups() { return ::llvm::divideCeil(getDepth(), getGroup()); }
    /// Returns how much of the depth one step through a panel takes.
    int64_t getStepDepth() { return kColumnBytes * 8 / getBits(); }
    /// Returns what is added to each packed level.
    int64_t getLevelOffset() { return int64_t(1) << (getBits() - 1); }

    /// Returns the operands that have maps.
    ::llvm::SmallVector<::mlir::Value> getMappedOperands();
  }];
}

def Kernel_WindowOp : Kernel_FusedOp<"window", [AttrSizedOperandSegments]> {
  let summary = "A depthwise convolution or a pooling, and an epilogue";
  let description = [{
    The loops are those of the result and then those of the window. Each result
    is the sum of a window of `input`, or its `maximum`. The elements are first
    multiplied by `filter` if the op is `weighted`; otherwise `filter` only
    gives the window its size. The epilogue is as for `kernel.matmul`.

    `padding` is subtracted from the subscripts of `input`, one amount for each
    dim. An element that then lies outside `input` takes no part.

    ```mlir
    %y = kernel.window maximum ins(%x, %size : tensor<?x8xf32>, tensor<3xf32>)
        outs(%empty : tensor<?x8xf32>) padding [%c1, %c0]
        maps [affine_map<(x, c, w) -> (x + w, c)>, #w, #xc] {
    ^bb0(%greatest: f32):
      kernel.yield %greatest : f32
    } -> tensor<?x8xf32>
    ```
  }];
  let arguments = (ins AnyShaped:$input, AnyShaped:$filter,
                       Variadic<AnyShaped>:$extras, AnyShaped:$init,
                       Variadic<Index>:$padding,
                       AffineMapArrayAttr:$indexing_maps,
                       UnitAttr:$weighted, UnitAttr:$maximum);
  let assemblyFormat = [{
    (`weighted` $weighted^)? (`maximum` $maximum^)?
    `ins` `(` $input `,` $filter `:` type($input) `,` type($filter) `)`
    (`extras` `(` $extras^ `:` type($extras) `)`)?
    `outs` `(` $init `:` type($init) `)` (`padding` ` ` `[` $padding^ `]`)?
    `maps` $indexing_maps attr-dict-with-keyword $epilogue (`->` type($result)^)?
  }];
  let extraClassDeclaration = fusedDeclarations;
}

def Kernel_WinogradAxisAttr : AttrDef<Kernel_Dialect, "WinogradAxis"> {
  let mnemonic = "winograd_axis";
  let summary = "How Winograd's method treats one dim of an image";
  let description = [{
    A tile has `places` results along the dim. With one place and one tap, the
    dim is convolved directly. Otherwise a `stride` splits the `window` into as
    many phases, each of which is a convolution without a stride. A phase is cut
    into blocks of `taps`. The products of all phases and blocks are added
    before they are transformed back.
  }];
  let parameters = (ins "int64_t":$window, "int64_t":$places, "int64_t":$taps,
                        DefaultValuedParameter<"int64_t", "1">:$stride,
                        DefaultValuedParameter<"int64_t", "1">:$dilation);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// Returns the inputs that one transform takes, and the values it gives.
    int64_t getPoints() const { return getPlaces() + getTaps() - 1; }
    int64_t getPhases() const { return getPlaces() > 1 ? getStride() : 1; }
    int64_t getBlocks() const {
      return (getWindow() - 1) / (getTaps() * getPhases()) + 1;
    }
    /// Returns the inputs that a tile reads, for all its phases and blocks.
    int64_t getSpan() const {
      return (getBlocks() * getTaps() + getPlaces() - 1) * getPhases();
    }
    /// Returns how many transforms lie between the starts of two tiles.
    int64_t getPitch() const { return getStride() / getPhases(); }
    /// Returns the places after which the pattern of tiles repeats.
    int64_t getPeriod() const { return getPlaces() * getDilation(); }
  }];
}

def Kernel_WinogradOp : Kernel_FusedOp<"winograd"> {
  let summary = "A convolution by Winograd's method, and an epilogue";
  let description = [{
    The loops are `(batch, y, x, channel)`, with a map for `image`, for each
    extra operand and for `init`. A 1-D convolution leaves out `y`. A 3-D one
    has two more loops, `z` and one over the `planes` of its window. The image
    is padded with zeros, by `top` and `left`. The epilogue is as for
    `kernel.matmul`.

    `filter` has the weights as they were given, but in the order
    `[panel][block of the depth][tap][step][output]`, and zeros where any of
    those is not full. The op transforms them as it goes, unless the taps are
    followed by the transformed weights of each point. A filter of `i16` holds the
    bits of `halves`, and is never stored transformed.

    Each thread takes `block_tiles` tiles at a time through all the steps, in
    its own row of `scratch`. What `scratch` holds before and after is undefined.

    A place that a far larger input of its tile would spoil is instead summed
    directly. So is every place, unless `wild` is 0.

    ```mlir
    %y = kernel.winograd down <window = 3, places = 4, taps = 3>
        across <window = 3, places = 4, taps = 3> block_tiles 24
        ins(%x, %w : tensor<?x8x8x64xf32>, tensor<4x1x9x64x16xf32>)
        wild(%flag : tensor<i32>) padding [%c1, %c1]
        scratch(%room : tensor<?x90000xf32>)
        outs(%empty : tensor<?x8x8x64xf32>) maps [#same, #same] {
    ^bb0(%sum: f32):
      kernel.yield %sum : f32
    } -> tensor<?x8x8x64xf32>
    ```
  }];
  let arguments = (ins AnyShaped:$image, Kernel_Shaped<5, [F32, I16]>:$filter,
                       Kernel_Shaped<0, [I32]>:$wild, Index:$top, Index:$left,
                       Kernel_Floats<2>:$scratch,
                       Variadic<AnyShaped>:$extras, AnyShaped:$init,
                       AffineMapArrayAttr:$indexing_maps,
                       Kernel_WinogradAxisAttr:$down,
                       Kernel_WinogradAxisAttr:$across,
                       ConfinedAttr<I64Attr, [IntPositive]>:$block_tiles,
                       DefaultValuedAttr<ConfinedAttr<I64Attr, [IntPositive]>,
                                         "1">:$planes,
                       OptionalAttr<TypeAttrOf<AnyTypeOf<[F16, BF16]>>>:$halves);
  let assemblyFormat = [{
    `down` $down `across` $across (`planes` $planes^)?
    `block_tiles` $block_tiles (`halves` $halves^)?
    `ins` `(` $image `,` $filter `:` type($image) `,` type($filter) `)`
    `wild` `(` $wild `:` type($wild) `)`
    `padding` ` ` `[` $top `,` $left `]`
    `scratch` `(` $scratch `:` type($scratch) `)`
    (`extras` `(` $extras^ `:` type($extras) `)`)?
    `outs` `(` $init `:` type($init) `)` `maps` $indexing_maps
    attr-dict-with-keyword $epilogue (`->` type($result)^)?
  }];
  let extraClassDeclaration = fusedDeclarations # [{
    /// Returns `extras`, and then `init`. Their maps follow that of `image`.
    ::mlir::OperandRange getEpilogueOperands() {
      return getOperands().take_back(getExtras().size() + 1);
    }
  }];
}

def Kernel_YieldOp : Kernel_Op<"yield", [
    Pure, Terminator,
    ParentOneOf<["GroupedMatmulOp", "MatmulOp", "SparseMatmulOp", "WindowOp",
                 "WinogradOp"]>]> {
  let summary = "Ends an epilogue with the element to store";
  let arguments = (ins AnyType:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def Kernel_AttentionOp : Kernel_Op<"attention", [
    DestinationStyleOpInterface, SingleBlock,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Attention that never stores its scores";
  let description = [{
    The loops are `(outer..., query, key, depth, width)`, and `indexing_maps`
    has a map for each operand. The region takes the product of a query and a
    key and an element of each extra operand, and gives their score, which must
    not fall as the product rises. Each row of the result is the sum of the
    values, weighted by the softmax of its scores. `init` is never read.

    The depth and the width are static. Along any other loop, an input of size 1
    repeats, except that the values have a row for each key. With
    `heads_per_key` above 1, the last outer loop has that size, and the subscript
    of the queries' heads is a sum of the last two.

    ```mlir
    %y = kernel.attention
        ins(%q, %k, %v : tensor<?x8xf32>, tensor<?x8xf32>, tensor<?x4xf32>)
        extras(%bias : tensor<?xf32>) outs(%empty : tensor<?x4xf32>)
        maps [#qd, #kd, #kw, #k, #qw] {
    ^bb0(%product: f32, %b: f32):
      %sum = arith.addf %product, %b : f32
      kernel.score %sum
    } -> tensor<?x4xf32>
    ```
  }];
  let arguments = (ins Kernel_AnyFloats:$query, Kernel_AnyFloats:$key,
      Kernel_AnyFloats:$value, Variadic<AnyShaped>:$extras,
      Kernel_AnyFloats:$init, AffineMapArrayAttr:$indexing_maps,
      DefaultValuedAttr<ConfinedAttr<I64Attr, [IntPositive]>,
                        "1">:$heads_per_key);
  let results = (outs Optional<AnyRankedTensor>:$result);
  let regions = (region SizedRegion<1>:$scoring);
  let assemblyFormat = [{
    (`heads_per_key` $heads_per_key^)? `ins` `(` $query `,` $key `,` $value `:`
    type($query) `,` type($key) `,` type($value) `)`
    (`extras` `(` $extras^ `:` type($extras) `)`)?
    `outs` `(` $init `:` type($init) `)` `maps` $indexing_maps
    attr-dict-with-keyword $scoring (`->` type($result)^)?
  }];
  let extraClassDeclaration = [{
    /// The positions of the operands.
    enum : unsigned { kQuery, kKey, kValue, kFirstExtra };

    ::mlir::MutableOperandRange getDpsInitsMutable() { return getInitMutable(); }

    ::llvm::SmallVector<::mlir::AffineMap> getMaps() {
      return ::llvm::to_vector(
          getIndexingMaps().getAsValueRange<::mlir::AffineMapAttr>());
    }

    unsigned getQueryLoop() { return getMaps()[0].getNumDims() - 4; }
    unsigned getKeyLoop() { return getQueryLoop() + 1; }
    unsigned getDepthLoop() { return getQueryLoop() + 2; }
    unsigned getWidthLoop() { return getQueryLoop() + 3; }
  }];
  let hasVerifier = 1;
}

def Kernel_ScoreOp
    : Kernel_Op<"score", [Pure, Terminator, HasParent<"AttentionOp">]> {
  let summary = "Ends the region of a `kernel.attention` with a key's score";
  let description = [{
    Where `kept` is false, the score takes part in the softmax, but the key's
    weight is then set to zero.
  }];
  let arguments = (ins F32:$score, Optional<I1>:$kept);
  let assemblyFormat = "$score (`kept` $kept^)? attr-dict";
}

def Kernel_ContiguousOp : Kernel_Op<"contiguous", [
    Pure, AllTypesMatch<["source", "result"]>]> {
  let summary = "The same tensor, in a buffer that has the identity layout";
  let description = [{
    That is the source's own buffer, or a copy if the source is a strided view.
  }];
  let arguments = (ins AnyRankedTensor:$source);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = "$source attr-dict `:` type($source)";
}

#endif // LATEBIND_DIALECT_KERNEL_COMPUTEOPS_TD
