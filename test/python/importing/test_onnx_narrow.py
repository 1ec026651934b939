"""ONNX files that are quantized, or that hold floats of 16 bits."""

import latebind
import ml_dtypes
import numpy as np
import onnx
import onnxruntime
import pytest
from latebind._core.errors import CompileError
from latebind._import.onnx.model import OnnxModel
from onnx_models import data, make, make_builder, random
from onnxruntime import quantization
from onnxruntime.quantization import QuantFormat, QuantType
from onnxruntime.transformers.float16 import convert_float_to_float16

BYTES = {"unsigned": QuantType.QUInt8, "signed": QuantType.QInt8}


@pytest.fixture
def build(tmp_path):
    return make_builder(tmp_path)


def levels(dtype, *shape):
    limits = ml_dtypes.iinfo(dtype)
    return random.integers(limits.min, limits.max + 1, shape).astype(dtype)


def scales(*shape):
    return random.uniform(0.01, 0.02, shape).astype("f4")


def check(build, model, **options):
    library = build(model, verify=True, **options)
    assert build.compiled.check.startswith("Matches"), build.compiled.check
    return library


def compare(library, model, *inputs, tolerance=1e-5):
    """The tolerance is a share of each output's norm."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    feed = {x.name: array for x, array in zip(model.graph.input, inputs, strict=True)}
    for got, want in zip(library(**feed).values(), session.run(None, feed), strict=True):
        assert (got.dtype, got.shape) == (want.dtype, want.shape)
        got, want = got.astype(float), want.astype(float)
        assert np.linalg.norm(got - want) <= tolerance * np.linalg.norm(want)


def list_products(build, model):
    lines = build(model, emit="tiled").splitlines()
    return [x for x in lines if "kernel.matmul" in x or "kernel.grouped_matmul" in x]


def make_network():
    return make(
        """g (float[n, 8, 10, 10] x) => (float[n, 10] y, float[n, 10] shares) {
          a = Conv <pads = [1, 1, 1, 1]> (x, w1, b1)
          b = Relu (a)
          c = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (b)
          d = Conv <group = 16, pads = [1, 1, 1, 1]> (c, w2)
          e = LeakyRelu <alpha = 0.2> (d)
          f = Add (c, e)
          gate = Sigmoid (f)
          h = Mul (gate, e)
          i = Concat <axis = 1> (h, f)
          j = AveragePool <kernel_shape = [3, 3], pads = [1, 0, 1, 0]> (i)
          k = GlobalAveragePool (j)
          l = Flatten (k)
          m = Gemm <transB = 1> (l, w3, b1)
          y = MatMul (m, w4)
          shares = Softmax (y)
        }""",
        w1=data(16, 8, 3, 3) / 8,
        b1=data(16),
        w2=data(16, 1, 3, 3) / 3,
        w3=data(16, 32) / 6,
        w4=data(16, 10) / 4,
    )


class Samples(quantization.CalibrationDataReader):
    def __init__(self):
        self.left = [{"x": data(8, 8, 10, 10)}]

    def get_next(self):
        return self.left.pop() if self.left else None


def quantize_static(folder, form, kind, per_channel):
    onnx.save(make_network(), folder / "float.onnx")
    quantization.quantize_static(
        folder / "float.onnx",
        folder / "static.onnx",
        Samples(),
        form,
        per_channel=per_channel,
        activation_type=BYTES[kind],
        weight_type=QuantType.QInt8,
    )
    return onnx.load(folder / "static.onnx")


def quantize_dynamic(folder, model, kind, per_channel):
    onnx.save(model, folder / "float.onnx")
    quantization.quantize_dynamic(
        folder / "float.onnx",
        folder / "dynamic.onnx",
        per_channel=per_channel,
        weight_type=BYTES[kind],
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )
    return onnx.load(folder / "dynamic.onnx")


@pytest.mark.parametrize(
    ("form", "kind", "per_channel"),
    [
        (QuantFormat.QDQ, "signed", True),
        (QuantFormat.QOperator, "unsigned", True),
        (QuantFormat.QOperator, "signed", False),
    ],
)
def test_static_quantization(build, tmp_path, form, kind, per_channel):
    model = quantize_static(tmp_path, form, kind, per_channel)
    check(build, model)
    products = list_products(build, model)
    assert len(products) == 3 and all("reads [" in line for line in products)


@pytest.mark.parametrize(("kind", "per_channel"), [("signed", True), ("unsigned", False)])
def test_dynamic_quantization(build, tmp_path, kind, per_channel):
    model = quantize_dynamic(tmp_path, make_network(), kind, per_channel)
    check(build, model)
    products = list_products(build, model)
    assert len(products) == 3 and all("reads [" in line for line in products)


def test_float16(build):
    model = convert_float_to_float16(make_network())
    compare(check(build, model), model, data(3, 8, 10, 10).astype("f2"), tolerance=3e-3)


@pytest.mark.parametrize("form", ["QDQ", "QOperator", "dynamic", "float16"])
def test_the_check_finds_a_wrong_translation(tmp_path, monkeypatch, form):
    if form == "float16":
        model = convert_float_to_float16(make_network())
    elif form == "dynamic":
        model = quantize_dynamic(tmp_path, make_network(), "signed", True)
    else:
        model = quantize_static(tmp_path, QuantFormat[form], "unsigned", True)
    onnx.save(model, tmp_path / "right.onnx")
    (node,) = (x for x in model.graph.node if "LeakyRelu" in x.op_type)
    node.attribute[0].f = 0.1
    onnx.save(model, tmp_path / "wrong.onnx")
    translate = OnnxModel.build
    monkeypatch.setattr(
        OnnxModel, "build", lambda self: translate(OnnxModel(tmp_path / "wrong.onnx", self.flags))
    )
    with pytest.raises(ValueError, match="does not match ONNX Runtime"):
        latebind.compile(tmp_path / "right.onnx", tmp_path / "libmodel.so")


def test_quantized_fused_ops(build, tmp_path):
    model = make(
        """g (int32[n, t] ids, int32[n, t] mask) => (float[?, ?, ?] y) {
          a, lengths = com.microsoft.EmbedLayerNormalization (ids, , words, places, , g, b, mask)
          y = com.microsoft.Attention <num_heads = 2> (a, w, qkv, lengths)
        }""",
        words=data(20, 16),
        places=data(9, 16),
        g=data(16),
        b=data(16),
        w=data(16, 48) / 4,
        qkv=data(48),
    )
    model = quantize_dynamic(tmp_path, model, "unsigned", True)
    assert "QAttention" in {node.op_type for node in model.graph.node}
    ids, mask = random.integers(0, 20, (2, 5), "i4"), np.int32(np.arange(5) < [[5], [3]])
    compare(build(model), model, ids, mask, tolerance=1e-3)


@pytest.mark.parametrize(("kind", "per_channel"), [("signed", True), ("unsigned", False)])
def test_a_quantized_lstm(build, tmp_path, kind, per_channel):
    model = make(
        """g (float[t, n, 12] x) => (float[?, ?, ?, ?] y) {
          y = LSTM <hidden_size = 8, direction = "bidirectional"> (x, w, r, b)
        }""",
        w=data(2, 32, 12) / 4,
        r=data(2, 32, 8) / 4,
        b=data(2, 64),
    )
    quantized = quantize_dynamic(tmp_path, model, kind, per_channel)
    assert quantized.graph.node[0].op_type == "DynamicQuantizeLSTM"
    compare(check(build, quantized), model, data(5, 2, 12), tolerance=0.02)


def test_what_the_optimizer_writes(build):
    model = make(
        """g (float[n, 20] x, uint8[n, 4, 4, 20] image)
            => (float[?, ?] a, float[?, ?] b, float[?, ?] c, uint8[?, ?, ?, ?] y) {
          a = com.microsoft.DynamicQuantizeMatMul (x, w, ws, wz, bias)
          q = com.microsoft.QuantizeLinear (x, s, z)
          b = com.microsoft.MatMulIntegerToFloat (q, w, s, ws, z, wz, bias)
          c = com.microsoft.QGemm <alpha = 0.5> (q, s, z, w, ws, wz, sums)
          d = com.microsoft.QLinearConv <channels_last = 1> (image, s, z, f, ws, fz, wide, z, sums)
          e = com.microsoft.NhwcMaxPool <kernel_shape = [2, 2]> (d)
          y = com.microsoft.QLinearGlobalAveragePool <channels_last = 1> (e, wide, z, wide, z)
        }""",
        w=levels("u1", 20, 6),
        f=levels("u1", 6, 20, 1, 1),
        ws=scales(6),
        wz=levels("u1", 6),
        fz=np.full(6, 120, "u1"),
        bias=data(6),
        sums=levels("i2", 6).astype("i4"),
        s=np.float32(0.02),
        wide=np.float32(0.2),
        z=np.uint8(130),
    )
    compare(build(model), model, data(3, 20), levels("u1", 3, 4, 4, 20))


@pytest.mark.parametrize(
    ("bits", "depth", "block", "zero_points", "level", "dtype"),
    [
        (4, 64, 32, None, 4, "f4"),
        (4, 75, 16, "packed", 0, "f4"),
        (4, 64, 16, "floats", 0, "f2"),
        (8, 100, 64, "packed", 4, "f4"),
        (2, 40, 16, "packed", 0, "f4"),
    ],
)
def test_matmul_of_n_bits(build, bits, depth, block, zero_points, level, dtype):
    count, name = -(-depth // block), {"f4": "float", "f2": "float16"}[dtype]
    given = {
        "packed": {"z": levels("u1", 24, -(-count * bits // 8))},
        "floats": {"z": random.uniform(6, 10, (24, count)).astype(dtype)},
    }.get(zero_points, {})
    model = make(
        f"""g ({name}[n, t, {depth}] x) => ({name}[?, ?, ?] y) {{
          y = com.microsoft.MatMulNBits
              <K = {depth}, N = 24, bits = {bits}, block_size = {block}, accuracy_level = {level}>
              (x, w, s, {"".join(given)}, , b)
        }}""",
        w=levels("u1", 24, count, block * bits // 8),
        s=scales(24 * count).astype(dtype),
        b=data(24).astype(dtype),
        **given,
    )
    tolerance = 2e-2 if level else 1e-3 if dtype == "f2" else 1e-5
    compare(check(build, model), model, data(2, 3, depth).astype(dtype), tolerance=tolerance)
    (product,) = (line for line in list_products(build, model) if "grouped" in line)
    assert ("rounds_input" in product) == (level == 4)


@pytest.mark.parametrize(
    ("dtype", "has_zero_points"), [(ml_dtypes.int4, False), (ml_dtypes.uint4, True), ("u1", False)]
)
def test_weights_in_blocks(build, dtype, has_zero_points):
    z, turned = ("z", "tz") if has_zero_points else ("", "")
    model = make(
        f"""g (float[n, 41] x) => (float[?, ?] y, float[?, ?] plain) {{
          a = DequantizeLinear <axis = 0, block_size = 16> (w, s, {z})
          b = MatMul (x, a)
          c = DequantizeLinear <axis = 1, block_size = 32> (tw, ts, {turned})
          y = Gemm <transB = 1> (b, c)
          plain = Identity (a)
        }}""",
        opset=21,
        w=levels(dtype, 41, 33),
        s=scales(3, 33),
        z=levels(dtype, 3, 33),
        tw=levels(dtype, 5, 33),
        ts=scales(5, 2),
        tz=levels(dtype, 5, 2),
    )
    compare(build(model), model, data(3, 41))
    assert sum("grouped" in line for line in list_products(build, model)) == 2


def test_activations_of_four_bits(build):
    model = make(
        """g (float[n, 3] x) => (float[?, ?] y) {
          q = QuantizeLinear (x, s, z)
          y = DequantizeLinear (q, s, z)
        }""",
        opset=21,
        s=scales(3) * 10,
        z=np.array([-3, 0, 5], ml_dtypes.int4),
    )
    compare(build(model), model, data(50, 3))


@pytest.mark.parametrize(
    ("dtype", "attributes", "table", "blocks", "zero_points"),
    [
        (ml_dtypes.int4, "", (9, 40), (9, 3), (9, 3)),
        (ml_dtypes.uint4, ", quantize_axis = 0", (40, 6), (3, 6), None),
        (ml_dtypes.uint4, ", gather_axis = 1, quantize_axis = 0", (20, 9), (2, 9), (2, 9)),
        ("u1", "", (9, 24), (9, 3), (9, 2)),
        ("u1", ", bits = 8", (9, 32), (9, 2), None),
    ],
)
def test_gathering_blocks(build, dtype, attributes, table, blocks, zero_points):
    given = {"z": levels(dtype, *zero_points)} if zero_points else {}
    model = make(
        f"""g (int64[n, t] ids) => (float[?, ?, ?] y) {{
          y = com.microsoft.GatherBlockQuantized <block_size = 16 {attributes}>
              (table, ids, s, {"".join(given)})
        }}""",
        opset=21,
        table=levels(dtype, *table),
        s=scales(*blocks),
        **given,
    )
    compare(build(model), model, np.int64([[0, 8, -1], [3, -9, 99]]))


def test_signed_bytes(build):
    model = make(
        """g (int8[1, 2, h, w] x) => (int8[?, ?, ?, ?] y, int8[?, ?, ?, ?] z, float k) {
          y = MaxPool <kernel_shape = [2, 2], dilations = [2, 1], pads = [1, 1, 1, 1]> (x)
          factors = Constant <value_floats = [1.0, 1.0, 2.0, 2.0]> ()
          z = Resize <mode = "linear"> (x, , factors)
          k = Cast <to = 1> (known)
        }""",
        known=np.int8(-3),
    )
    compare(build(model), model, levels("i1", 1, 2, 4, 5), tolerance=0)


def test_steps_that_would_overflow_float16(build):
    model = make(
        """g (float16[n, 8] x) => (float16[?, ?] a, float16[?, ?] b, float16[?, ?] c,
                                  float16[?, ?] d, float[?, ?] mean, float[?, ?] inverse) {
          a = ReduceL2 (x)
          b = Gemm <transB = 1, alpha = 0.001> (x, x)
          c = LpNormalization (x)
          d, mean, inverse = LayerNormalization (x, g)
        }""",
        g=data(8).astype("f2"),
    )
    compare(build(model), model, (data(3, 8) * 500).astype("f2"), tolerance=1e-3)


def test_float16_is_rounded_only_where_it_must_be(build):
    model = make(
        """g (float16[n] x, bool flag) => (float16[?] y, float16[?] z, float[?] rounded) {
          squares = Mul (x, x)
          moved = Transpose (squares)
          y = Sqrt (moved)
          z = If (flag) <then_branch = a () => (float16[?] a) { a = Log (moved) },
                         else_branch = b () => (float16[?] b) { b = Identity (x) }>
          rounded = Cast <to = 1> (squares)
        }"""
    )
    y, z, rounded = build(model)(np.float16([1000, 1e-4]), True).values()
    np.testing.assert_array_equal(y, np.float16([1000, 1e-4]), strict=True)
    np.testing.assert_allclose(z, np.log([1e6, 1e-8]), 1e-3)
    np.testing.assert_array_equal(rounded, [np.inf, 0])


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ("y = Cast <to = 1> (nibbles)", "'nibbles' has the element type INT4, which only the quan"),
        ("y = Cast <to = 22> (x)", "the element type INT4"),
        ("y = QuantizeLinear <axis = 0> (x, s)", "a scale or zero point does not fit its axis"),
        ("y = QuantizeLinear (x, x)", "needs a block_size"),
        ("y = QuantizeLinear <block_size = 2> (x, x)", "does not fit the blocks"),
        ("y = com.microsoft.QLinearAdd (x, s)", r"\(com.microsoft.QLinearAdd\)"),
        (
            "y = com.microsoft.MatMulNBits <K = 3, N = 1, block_size = 16, bits = 3> (x, x, s)",
            "bits must be 2, 4 or 8",
        ),
    ],
)
def test_mistakes(build, nodes, message):
    text = f"g (float[2, 3] x) => (float y) {{ {nodes} }}"
    with pytest.raises(CompileError, match=message):
        build(make(text, 21, s=scales(3), nibbles=levels(ml_dtypes.int4, 3)))
