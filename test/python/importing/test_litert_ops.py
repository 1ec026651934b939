"""Each of LiteRT's ops, in a file of its family, against the interpreter."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers
from imported import unchecked
from litert_files import (
    RELU,
    RELU6,
    RELU_N1_TO_1,
    SAME,
    TANH,
    VALID,
    File,
    Graph,
    interpret,
    options,
)
from seeded import RNG

F32, I32 = np.float32, np.int32


def normal(*shape):
    return RNG.standard_normal(shape).astype(F32)


def levels(dtype, *shape):
    limits = np.iinfo(dtype)
    return RNG.integers(limits.min + (limits.min < 0), limits.max, shape, dtype, endpoint=True)


@pytest.fixture
def g():
    return File().main


def compare(g, folder, share=1e-5, max_levels=0, calls=1):
    """A float may be off by a `share` of its output's largest."""
    path = g.file.save(folder)
    model, reference, failures = unchecked(path), interpret(path), []
    for _ in range(calls):
        outputs = model(*g.feed.values())
        for (name, got), want in zip(outputs.items(), reference(*g.feed.values()), strict=True):
            allowed = share * abs(want).max(initial=0) if want.dtype.kind == "f" else max_levels
            if (got.dtype, got.shape) != (want.dtype, want.shape):
                failures.append(f"{name} is {got.dtype}{got.shape}, not {want.dtype}{want.shape}")
            elif not (gap := abs(got.astype(float) - want).max(initial=0)) <= allowed:
                failures.append(f"{name} is off by {gap}, and not at most {allowed}")
    assert not failures, "\n".join(failures)
    return model


def test_arithmetic(g, tmp_path):
    x, y, row = g.input(3 * normal(3, 4)), g.input(normal(3, 4)), g.input(normal(4))
    positive = g.input(abs(normal(3, 4)) + 0.1)
    i, j = g.input(I32([7, -7, 7, -7])), g.input(I32([2, 2, -3, -3]))
    p, q = g.input(normal(8) > 0), g.input(normal(8) > 0)
    for op in ("ABS", "CEIL", "COS", "EXP", "FLOOR", "NEG", "ROUND", "SIGN", "SIN", "SQUARE"):
        g.show(op, x)
    for op in ("LOG", "RSQRT", "SQRT"):
        g.show(op, positive)
    for op in ("FLOOR_DIV", "FLOOR_MOD", "MAXIMUM", "MINIMUM", "SQUARED_DIFFERENCE"):
        g.show(op, x, row)
        g.show(op, i, j, to="int32")
    for op in ("ADD", "DIV", "MUL", "SUB"):
        g.show(op, x, row, by=options(op.title(), fusedActivationFunction=RELU_N1_TO_1))
        g.show(op, i, j, to="int32", by=options(op.title()))
        g.show(op, i, j, to="int32", by=options(op.title(), fusedActivationFunction=RELU6))
    for op in ("ADD", "MAXIMUM", "MINIMUM", "MULTIPLY"):
        g.show(f"STABLEHLO_{op}", x, y)
    for op in ("EQUAL", "GREATER", "GREATER_EQUAL", "LESS", "LESS_EQUAL", "NOT_EQUAL"):
        g.show(op, j, [[2], [0]], to="bool")
    g.show("LOGICAL_AND", p, q, to="bool")
    g.show("LOGICAL_OR", p, q, to="bool")
    g.show("LOGICAL_NOT", p, to="bool")
    g.show("ADD_N", x, y, positive)
    g.show("ATAN2", x, y)
    g.show("POW", positive, y)
    g.show("CAST", x, to="int32")
    g.show("RIGHT_SHIFT", i, [1, 2, 40, -1], to="int32")
    g.show("BUCKETIZE", x, to="int32", by=options("Bucketize", boundaries=[-1, 0.5, 2]))
    g.show("FAKE_QUANT", x, by=options("FakeQuant", min=-2, max=3, numBits=4))
    spectrum = g.op("RFFT2D", x, [4, 4], to="complex64")
    for op in ("COMPLEX_ABS", "IMAG", "REAL"):
        g.show(op, spectrum)
    compare(g, tmp_path)


def test_reductions(g, tmp_path):
    x, flags = g.input(normal(4, 3, 5)), g.input(normal(3, 2) > 0)
    for op in ("MEAN", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_PROD", "SUM"):
        g.show(op, x, [0, -1, 2], by=options("Reducer"))
        g.show(op, x, I32(1), by=options("Reducer", keepDims=True))
    for op in ("REDUCE_ALL", "REDUCE_ANY"):
        g.show(op, flags, [1], to="bool", by=options("Reducer"))
    g.show("ARG_MAX", x, [1], to="int64", by=options("ArgMax", outputType=schema.TensorType.INT64))
    g.show("ARG_MIN", x, I32(-1), to="int32", by=options("ArgMin", outputType=2))
    g.show("CUMSUM", x, I32(1), by=options("Cumsum", exclusive=True, reverse=True))
    g.show("TOPK_V2", x, I32(2), to=[g.tensor(), g.tensor("int32")])
    g.show("SEGMENT_SUM", x, [0, 0, 1, 2])
    for kind in ("MAX", "MIN", "PROD", "SUM"):
        g.show(f"UNSORTED_SEGMENT_{kind}", x, [1, 0, 1, 0], I32(2))
    g.show("SCATTER_ND", [[3], [0], [3], [1]], x, [5, 3, 5])
    compare(g, tmp_path)


def test_the_general_ops_of_stablehlo(g, tmp_path):
    x, indices = g.input(normal(5, 4, 6)), g.input(I32([[1, 0], [9, 2], [1, 0], [3, 4]]))

    def combining(op):
        graph = Graph(g.file)
        old, new = graph.input(F32(0)), graph.input(F32(0))
        graph.output(graph.op(f"STABLEHLO_{op}", old, new) if op else new)
        return graph.index

    by = schema.StablehloPadOptionsT([1, -1, 0], [-2, 2, 1], [1, 0, 2])
    g.show("STABLEHLO_PAD", x, F32(7), by=by)
    for op in ("ADD", "MAXIMUM"):
        window = [2, 1, 3], [2, 2, 1], [1, 2, 1], [1, 1, 2], [1, 1, 0, 0, -1, 2]
        by = schema.StablehloReduceWindowOptionsT(*window, combining(op))
        g.show("STABLEHLO_REDUCE_WINDOW", x, F32(0), by=by)
    by = schema.StablehloGatherOptionsT([0, 2], [0], [0, 2], 1, [1, 4, 2])
    g.show("STABLEHLO_GATHER", x, indices, to=[g.tensor(shape=[4, 4, 2])], by=by)
    for op in (None, "ADD", "MINIMUM"):
        by = schema.StablehloScatterOptionsT(False, [0, 2], [0], [0, 2], 1, False, combining(op))
        g.show("STABLEHLO_SCATTER", x, indices, normal(4, 4, 2), by=by)
    compare(g, tmp_path)


def show_movements(g, x, image, dtype, grid=None):
    """`x` has the shape [2, 3, 4], and `image` has [4, 4, 6, 4]."""

    def show(op, *operands, count=1, by=None):
        g.show(op, *operands, to=[g.tensor(dtype, grid) for _ in range(count)], by=by)

    show("RESHAPE", x, [-1, 6])
    show("RESHAPE", x, by=options("Reshape", newShape=[4, -1]))
    show("TRANSPOSE", x, [2, 0, 1])
    show("EXPAND_DIMS", x, [-1])
    column = g.op("SLICE", x, [0, 1, 1], [-1, 1, 2], to=[g.tensor(dtype, grid)])
    show("SQUEEZE", column, by=options("Squeeze"))
    show("SQUEEZE", column, by=options("Squeeze", squeezeDims=[-2]))
    masks = options("StridedSlice", beginMask=1, endMask=4, shrinkAxisMask=2)
    show("STRIDED_SLICE", x, [1, -1, 3], [2, 0, 0], [1, 1, -2], by=masks)
    show("STRIDED_SLICE", x, [1, 1, 1], [1, 2, 2], [1] * 3, by=options("StridedSlice", offset=True))
    show("CONCATENATION", x, x, by=options("Concatenation", axis=-2))
    show("PACK", x, x, by=options("Pack", valuesCount=2, axis=1))
    show("UNPACK", x, count=3, by=options("Unpack", num=3, axis=1))
    show("SPLIT", I32(2), x, count=2, by=options("Split", numSplits=2))
    show("SPLIT_V", x, [1, -1], I32(-1), count=2, by=options("SplitV", numSplits=2))
    show("PAD", x, [[0, 1], [2, 0], [1, 1]])
    show("PADV2", x, [[0, 1], [2, 0], [1, 1]], g.constant(np.array([5], dtype), grid))
    for mode in (0, 1):
        show("MIRROR_PAD", x, [[0, 1], [2, 0], [1, 1]], by=options("MirrorPad", mode=mode))
    show("TILE", x, [2, 1, 2])
    show("REVERSE_V2", x, [1])
    show("BROADCAST_TO", column, [2, 2, 3, 2])
    show("GATHER", x, [[2, 0], [1, 1]], by=options("Gather", axis=-1, batchDims=1))
    show("GATHER_ND", x, [[1, 2], [0, 0]])
    show("SELECT", np.array([True, False]), x, g.constant(np.ones((2, 3, 4), dtype), grid))
    show("SELECT_V2", normal(4) > 0, x, g.constant(np.ones(1, dtype), grid))
    show("SPACE_TO_DEPTH", image, by=options("SpaceToDepth", blockSize=2))
    show("DEPTH_TO_SPACE", image, by=options("DepthToSpace", blockSize=2))
    show("SPACE_TO_BATCH_ND", image, [2, 2], [[1, 1], [0, 2]])
    show("BATCH_TO_SPACE_ND", image, [2, 2], [[1, 0], [0, 2]])
    for corners, centres in ((False, False), (True, False), (False, True)):
        by = options("ResizeNearestNeighbor", alignCorners=corners, halfPixelCenters=centres)
        show("RESIZE_NEAREST_NEIGHBOR", image, [7, 4], by=by)
    window = {"strideH": 2, "strideW": 1, "filterHeight": 3, "filterWidth": 2}
    show("MAX_POOL_2D", image, by=options("Pool2D", padding=SAME, **window))
    show("MAX_POOL_2D", image, by=options("Pool2D", fusedActivationFunction=RELU6, **window))


def test_arrays(g, tmp_path):
    x, ids, n = g.input(normal(2, 3, 4)), g.input(I32([1, 0, 1, 2])), g.input(I32(3))
    show_movements(g, x, g.input(4 * normal(4, 4, 6, 4)), "float32")
    shape = g.op("SHAPE", x, to=[g.tensor("int32", shape=[3])], by=options("Shape", outType=2))
    g.show("BROADCAST_ARGS", shape, [5, 1, 1, 1], to="int32")
    g.show("FILL", shape, F32(2))
    g.show("RANK", x, to="int32")
    g.show("ZEROS_LIKE", x)
    g.show("RANGE", n, I32(10), I32(2), to="int32")
    g.show("WHERE", ids, to="int64")
    g.show("UNIQUE", ids, to=[g.tensor("int32"), g.tensor("int32")], by=options("Unique"))
    g.show("ONE_HOT", ids, I32(3), F32(2), F32(-1), by=options("OneHot", axis=0))
    g.show("EMBEDDING_LOOKUP", ids, normal(3, 5))
    g.show("MATRIX_DIAG", x)
    g.show("MATRIX_SET_DIAG", x, normal(2, 3))
    g.show("REVERSE_SEQUENCE", x, [3, 2], by=options("ReverseSequence", seqDim=2))
    g.show(
        "SPARSE_TO_DENSE", [[0, 1], [2, 0]], [3, 2], normal(2), F32(1), by=options("SparseToDense")
    )
    starts = g.input(I32([0, 2, -1]))
    for shape in ((2, 2, 4), (1, 1, 2), (2, 3, 4)):
        g.show("DYNAMIC_UPDATE_SLICE", x, normal(*shape), starts)
    compare(g, tmp_path)


@pytest.mark.parametrize("dtype, grid", [("int8", (0.1, -20)), ("uint8", (0.1, 100))])
def test_ops_that_move_levels_are_exact(g, tmp_path, dtype, grid):
    x, image = (g.input(levels(dtype, *shape), grid) for shape in ((2, 3, 4), (4, 4, 6, 4)))
    show_movements(g, x, image, dtype, grid)
    compare(g, tmp_path)


def test_layers(g, tmp_path):
    x, image, volume = (g.input(3 * normal(*x)) for x in ((2, 3, 8), (2, 7, 6, 4), (1, 4, 5, 3, 2)))
    for op in [
        "ELU",
        "HARD_SWISH",
        "LOGISTIC",
        "LOG_SOFTMAX",
        "RELU",
        "RELU6",
        "RELU_0_TO_1",
        "RELU_N1_TO_1",
        "TANH",
    ]:
        g.show(op, x)
    for approximate in (False, True):
        g.show("GELU", x, by=options("Gelu", approximate=approximate))
    g.show("LEAKY_RELU", x, by=options("LeakyRelu", alpha=1.5))
    g.show("PRELU", image, normal(1, 1, 4))
    g.show("SOFTMAX", x, by=options("Softmax", beta=0.5))
    g.show("L2_NORMALIZATION", image, by=options("L2Norm"))
    by = options("LocalResponseNormalization", radius=1, bias=2, alpha=0.1, beta=0.7)
    g.show("LOCAL_RESPONSE_NORMALIZATION", image, by=by)
    g.show("BATCH_MATMUL", x, normal(5, 3), by=options("BatchMatMul", adjX=True, adjY=True))
    g.show("FULLY_CONNECTED", x, normal(5, 12), None, by=options("FullyConnected"))
    by = options("FullyConnected", fusedActivationFunction=RELU, keepNumDims=True)
    g.show("FULLY_CONNECTED", x, normal(5, 8), normal(5), by=by)
    half = g.op("DEQUANTIZE", normal(6, 2, 3, 4).astype(np.float16))
    for padding in (SAME, VALID):
        steps = {"padding": padding, "strideH": 2, "strideW": 1}
        dilated = steps | {"dilationWFactor": 2, "fusedActivationFunction": RELU6}
        g.show("CONV_2D", image, half, normal(6), by=options("Conv2D", **dilated))
        g.show("CONV_2D", image, normal(6, 3, 2, 2), normal(6), by=options("Conv2D", **steps))
        by = options("DepthwiseConv2D", depthMultiplier=2, **dilated)
        g.show("DEPTHWISE_CONV_2D", image, normal(1, 3, 2, 8), normal(8), by=by)
        for op in ("AVERAGE_POOL_2D", "L2_POOL_2D"):
            g.show(op, image, by=options("Pool2D", filterHeight=2, filterWidth=3, **steps))
        shape = [2, 14, 6, 3] if padding == SAME else [2, 15, 7, 3]
        by = options("TransposeConv", fusedActivationFunction=RELU, **steps)
        g.show("TRANSPOSE_CONV", shape, normal(3, 3, 2, 4), image, normal(3), by=by)
    by = options("Conv3D", strideD=2, strideH=1, strideW=1)
    g.show("CONV_3D", volume, normal(2, 3, 1, 2, 3), normal(3), by=by)
    g.show("CONV_3D_TRANSPOSE", [1, 8, 5, 3, 3], normal(2, 3, 1, 3, 2), volume, by=by)
    for corners, centres in ((False, False), (True, False), (False, True)):
        by = options("ResizeBilinear", alignCorners=corners, halfPixelCenters=centres)
        g.show("RESIZE_BILINEAR", image, [10, 4], by=by)
    compare(g, tmp_path)


# LiteRT's 16-bit activations interpolate in tables, so they are off by some of their fine levels.
@pytest.mark.parametrize("dtype, max_levels", [("int8", 1), ("uint8", 1), ("int16", 12)])
def test_quantized_ops(g, tmp_path, dtype, max_levels):
    limits, is_wide = np.iinfo(dtype), dtype == "int16"
    middle = 128 * (dtype == "uint8")

    def grid(reach, shift=0):
        return reach / (limits.max + 1 - middle), middle + (0 if is_wide else shift)

    def show(op, *operands, to, by=None):
        g.show(op, *operands, to=[g.tensor(dtype, to)], by=by)

    def weights(*shape, axis=0):
        """Returns them with their bias. The older uint8 has one scale, and a zero point."""
        is_old = dtype == "uint8"
        scale = 0.004 if is_old else RNG.uniform(0.002, 0.005, shape[axis])
        values = levels("uint8" if is_old else "int8", *shape)
        bias = RNG.normal(0, 1 / (given[0] * scale), shape[axis]).astype("i8" if is_wide else "i4")
        own = g.constant(values, (scale, 140 * is_old, axis))
        return own, g.constant(bias, (given[0] * scale, 0))

    given, unit = grid(4, -9), (1 / 32768, 0) if is_wide else (1 / 256, limits.min)
    x, y = g.input(levels(dtype, 2, 7, 6, 4), given), g.input(levels(dtype, 6, 4), grid(2, 30))
    for op in ("ADD", "MUL", "SUB"):
        show(op, x, y, to=grid(5, -50), by=options(op.title(), fusedActivationFunction=RELU))
    for op in ("MEAN", "SUM"):
        show(op, x, [1, 2], to=grid(30 if op == "SUM" else 2, 3), by=options("Reducer"))
    show("LOGISTIC", x, to=unit)
    show("SOFTMAX", x, to=unit, by=options("Softmax", beta=1))
    show("TANH", x, to=grid(1))
    show("RELU", x, to=grid(3, -100))
    show("LEAKY_RELU", x, to=grid(3, -50), by=options("LeakyRelu", alpha=0.2))
    show("QUANTIZE", x, to=grid(3, 5))
    show("QUANTIZE", g.input(normal(40)), to=grid(2, 5))
    g.show("DEQUANTIZE", x)
    steps = {"padding": SAME, "strideH": 2, "strideW": 1}
    show(
        "AVERAGE_POOL_2D", x, to=given, by=options("Pool2D", filterHeight=2, filterWidth=3, **steps)
    )
    by = options("Conv2D", fusedActivationFunction=RELU6, **steps)
    show("CONV_2D", x, *weights(5, 3, 3, 4), to=grid(8, -70), by=by)
    by = options("DepthwiseConv2D", depthMultiplier=2, **steps)
    show("DEPTHWISE_CONV_2D", x, *weights(1, 3, 3, 8, axis=3), to=grid(6, 4), by=by)
    show("FULLY_CONNECTED", x, *weights(5, 24), to=grid(8, 4), by=options("FullyConnected"))
    filters, bias = weights(3, 3, 2, 4)
    by = options("TransposeConv", **steps)
    show("TRANSPOSE_CONV", [2, 14, 6, 3], filters, x, bias, to=grid(8, 4), by=by)
    if dtype == "uint8":
        other = g.input(levels(dtype, 2, 7, 6, 1), grid(2, 30))
        show("CONCATENATION", x, other, to=grid(3), by=options("Concatenation", axis=3))
    else:
        show("BATCH_MATMUL", x, y, to=grid(16, 7), by=options("BatchMatMul", adjY=True))
    compare(g, tmp_path, max_levels=max_levels)


def int4(g, *shape, grid=None):
    values = RNG.integers(-7, 8, shape).astype(np.uint8).ravel() & 15
    return g.constant(values[0::2] | values[1::2] << 4, grid, "int4", shape)


def test_ops_on_floats_with_quantized_weights(g, tmp_path):
    x, image, ids = g.input(normal(3, 80)), g.input(normal(1, 5, 5, 4)), g.input(I32([5, 0, 2]))
    scales = RNG.uniform(0.01, 0.03, 6)
    by = options("FullyConnected", asymmetricQuantizeInputs=True, fusedActivationFunction=RELU)
    for scale in (0.02, scales):
        table = g.constant(levels("int8", 6, 80), (scale, 0))
        g.show("FULLY_CONNECTED", x, table, normal(6), by=by)
        g.show("EMBEDDING_LOOKUP", ids, table)
    g.show("FULLY_CONNECTED", x, int4(g, 6, 80, grid=(scales, 0)), None, by=by)
    g.show("EMBEDDING_LOOKUP", ids, int4(g, 6, 80, grid=(scales, 0)))
    filters = g.constant(levels("int8", 6, 3, 3, 4), (scales, 0))
    g.show("CONV_2D", image, filters, normal(6), by=options("Conv2D", strideH=1, strideW=1))
    g.show(
        "BATCH_MATMUL", x, g.constant(levels("int8", 80, 6), (0.02, 0)), by=options("BatchMatMul")
    )
    # Each side rounds the input in its own way, and Latebind's steps are the wider.
    model = compare(g, tmp_path, share=0.04)
    assert {x.dtype for x in model.variables if x.shape[-1] > 1} == {"int8", "uint8"}


def test_weights_that_the_file_dequantizes_round_no_input(g, tmp_path):
    table = g.op("DEQUANTIZE", g.constant(levels("int8", 6, 80), (RNG.uniform(1, 2, 6), 0)))
    g.table.tensors[table].shape = [6, 80]
    g.show("FULLY_CONNECTED", g.input(normal(3, 80)), table, None, by=options("FullyConnected"))
    g.show("GATHER", table, g.input(I32([[5, 0]])), by=options("Gather"))
    g.show("GATHER", table, [70, 1], by=options("Gather", axis=1))
    compare(g, tmp_path)


def test_weights_with_a_scale_for_each_block(g, tmp_path):
    table, scales = int4(g, 6, 64), g.constant(RNG.uniform(0.1, 0.3, (6, 2)).astype(np.float16))
    g.table.tensors[table].quantization = schema.QuantizationParametersT(
        detailsType=schema.QuantizationDetails.BlockwiseQuantization,
        details=schema.BlockwiseQuantizationT(scales, -1, 32),
    )
    g.show("FULLY_CONNECTED", g.input(normal(3, 64)), table, None, by=options("FullyConnected"))
    g.show("EMBEDDING_LOOKUP", g.input(I32([5, 0, 2])), table)
    compare(g, tmp_path, share=0.02)


def test_sparse_weights(g, tmp_path):
    def vectors(segments, indices):
        kind = schema.SparseIndexVector.Int32Vector
        parts = kind, schema.Int32VectorT(segments), kind, schema.Int32VectorT(indices)
        return schema.DimensionMetadataT(schema.DimensionType.SPARSE_CSR, 0, *parts)

    def dense(size):
        return schema.DimensionMetadataT(schema.DimensionType.DENSE, size)

    tree = [dense(3), vectors([0, 2, 2, 3], [0, 1, 1])]
    blocks = schema.SparsityParametersT([0, 1, 2], [1], [*tree, dense(4)])
    weights = g.constant(normal(12), shape=[3, 8], sparsity=blocks)
    g.show(
        "FULLY_CONNECTED", g.input(normal(2, 8)), weights, normal(3), by=options("FullyConnected")
    )
    single = schema.SparsityParametersT([1, 0], None, tree)
    g.show("DENSIFY", g.constant(normal(3), shape=[2, 3], sparsity=single))
    compare(g, tmp_path)


def lstm_weights(has_input_gate=True, has_peepholes=False, width=None):
    """For 3 features and 4 units. `width` is that of a projection."""

    def gates(*shape, count=4):
        return [normal(*shape) if i or has_input_gate else None for i in range(count)]

    peepholes = gates(4, count=3) if has_peepholes else [None] * 3
    projection = [normal(width, 4), normal(width)] if width else [None] * 2
    return [*gates(4, 3), *gates(4, width or 4), *peepholes, *gates(4), *projection]


def test_recurrent_layers_keep_their_state(g, tmp_path):
    x, row = g.input(normal(2, 5, 3)), g.input(normal(2, 3))
    tanh, none = {"fusedActivationFunction": TANH}, [None] * 4

    def show_lstm(weights, batch=2, width=4, norms=none, **fields):
        states = g.state(batch, width), g.state(batch, 4)
        by = options("UnidirectionalSequenceLSTM", **tanh | fields)
        g.show("UNIDIRECTIONAL_SEQUENCE_LSTM", x, *weights, *states, *norms, by=by)

    show_lstm(lstm_weights())
    show_lstm(lstm_weights(has_peepholes=True), batch=5, timeMajor=True, cellClip=0.7)
    show_lstm(lstm_weights(has_input_gate=False, has_peepholes=True), cellClip=0.7)
    show_lstm(lstm_weights(width=2), width=2, projClip=0.8, fusedActivationFunction=RELU6)
    show_lstm(lstm_weights(), norms=[normal(4) for _ in range(4)])
    g.show("LSTM", row, *lstm_weights(), g.state(2, 4), g.state(2, 4), by=options("LSTM", **tanh))
    both = [
        *lstm_weights(),
        *lstm_weights(has_input_gate=False),
        *(g.state(2, 4) for _ in range(4)),
    ]
    by = options("BidirectionalSequenceLSTM", timeMajor=False, **tanh)
    g.show("BIDIRECTIONAL_SEQUENCE_LSTM", x, *both, *[None] * 9, to=[g.tensor(), g.tensor()], by=by)

    def rnn(batch):
        return normal(4, 3), normal(4, 4) / 2, normal(4), g.state(batch, 4)

    g.show("RNN", row, *rnn(2), by=options("RNN", fusedActivationFunction=RELU))
    g.show("UNIDIRECTIONAL_SEQUENCE_RNN", x, *rnn(2), by=options("SequenceRNN", **tanh))
    by = options("BidirectionalSequenceRNN", timeMajor=True, mergeOutputs=True, **tanh)
    g.show("BIDIRECTIONAL_SEQUENCE_RNN", x, *rnn(5), *rnn(5), *[None] * 3, by=by)
    by = options("SVDF", rank=2, fusedActivationFunction=RELU)
    g.show("SVDF", row, normal(6, 3), normal(6, 4), normal(3), g.state(2, 24), by=by)
    compare(g, tmp_path, share=1e-4, calls=3)


def test_a_quantized_svdf(g, tmp_path):
    x, memory = g.input(levels("int8", 2, 8), (0.02, 5)), (2e-4, 0)
    weights = (
        g.constant(levels("int8", 6, 8), (0.005, 0)),
        g.constant(levels("i2", 6, 4), (2e-5, 0)),
    )
    bias = g.constant(I32(normal(3) * 1e8), (4e-9, 0))
    state, to = g.state(2, 24, dtype="int16", grid=memory), [g.tensor("int8", (0.05, -3))]
    by = options("SVDF", rank=2, fusedActivationFunction=RELU)
    g.show("SVDF", x, *weights, bias, state, to=to, by=by)
    compare(g, tmp_path, max_levels=1, calls=5)


def test_suppressing_boxes(g, tmp_path):
    corners = RNG.uniform(0, 1, (30, 2)).astype(F32)
    boxes, scores = g.input(np.hstack([corners, corners + 0.5])), g.input(abs(normal(30)))
    bounds = I32(25), F32(0.3), F32(0.2)
    g.show("NON_MAX_SUPPRESSION_V4", boxes, scores, *bounds, to=[g.tensor("int32") for _ in "ab"])
    to = [g.tensor("int32"), g.tensor(), g.tensor("int32")]
    g.show("NON_MAX_SUPPRESSION_V5", boxes, scores, I32(25), F32(1), F32(0.2), F32(0.5), to=to)
    halves, to = F32([[0, 0, 2, 2], [0, 0, 2, 1]]), [g.tensor("int32") for _ in "ab"]
    g.show("NON_MAX_SUPPRESSION_V4", g.input(halves), F32([2, 1]), I32(2), F32(0.5), F32(0), to=to)

    offsets, classes = g.input(normal(1, 30, 4)), g.input(abs(normal(1, 30, 4)))
    anchors = np.hstack([corners, np.full((30, 2), 0.5, F32)])
    scales = {"y_scale": 10.0, "x_scale": 8.0, "h_scale": 5.0, "w_scale": 4.0}
    limits = {"max_detections": 6, "max_classes_per_detection": 1, "detections_per_class": 3}
    bounds = {"nms_score_threshold": 0.5, "nms_iou_threshold": 0.4, "num_classes": 3}
    for is_regular in (False, True):
        custom = flexbuffers.Dumps(scales | limits | bounds | {"use_regular_nms": is_regular})
        to = [g.tensor() for _ in range(4)]
        g.show("TFLite_Detection_PostProcess", offsets, classes, anchors, to=to, custom=custom)
    compare(g, tmp_path)
