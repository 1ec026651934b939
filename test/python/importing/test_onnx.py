"""What ONNX's own tests leave out: dynamic shapes, flags, files and mistakes."""

import re
import subprocess
import sys
from pathlib import Path

import latebind
import numpy as np
import onnx
import onnxruntime
import pytest
from latebind._core.errors import CompileError
from latebind._import.onnx.document import document
from latebind.errors import InvalidArgumentError
from onnx import numpy_helper
from onnx_models import data, make, make_builder, random
from safetensors.numpy import save_file

ROOT = Path(__file__).parents[3]


@pytest.fixture
def build(tmp_path):
    return make_builder(tmp_path)


def compare(library, model, *calls):
    session = onnxruntime.InferenceSession(model.SerializeToString())
    for call in calls:
        feed = {x.name: np.asarray(y) for x, y in zip(model.graph.input, call, strict=True)}
        for got, want in zip(library(**feed).values(), session.run(None, feed), strict=True):
            np.testing.assert_allclose(got, want, 1e-4, 1e-4, strict=True)


def make_network():
    return make(
        """net (float[batch, 3, height, width] x) => (float[1, 1] y) {
          a = Conv <pads = [1, 1, 1, 1]> (x, w1, b1)
          b = BatchNormalization (a, scale, b1, b1, scale)
          c = PRelu (b, slope)
          d = MaxPool <kernel_shape = [3, 3], strides = [2, 2], ceil_mode = 1> (c)
          factors = Constant <value_floats = [1.0, 1.0, 2.0, 2.0]> ()
          e = Resize <mode = "linear"> (d, , factors)
          f, g = Split <axis = 1, num_outputs = 2> (e)
          h = Concat <axis = 1> (g, f)
          amounts = Constant <value_ints = [0, 0, 1, 2, 0, 0, 2, 0]> ()
          i = Pad <mode = "reflect"> (h, amounts)
          j = Conv <group = 8, auto_pad = "SAME_LOWER", strides = [2, 2]> (i, w2)
          k = GlobalAveragePool (j)
          l = Flatten (k)
          y = Gemm <transB = 1> (l, w3)
        }""",
        w1=data(8, 3, 3, 3),
        b1=data(8),
        scale=np.exp(data(8)),
        slope=data(8, 1, 1),
        w2=data(8, 1, 2, 2),
        w3=data(10, 8),
    )


def test_a_network_of_any_size(build):
    model = make_network()
    library = build(model, verify=True)
    assert build.compiled.check.startswith("Matches ONNX Runtime")
    assert build.compiled.signatures[0].endswith("y: float32[batch, 10]")
    compare(library, model, [data(1, 3, 8, 8)], [data(2, 3, 13, 10)])


def test_the_native_tool(tmp_path):
    onnx.save(make_network(), tmp_path / "model.onnx")
    command, *lines = re.search(
        r"```console\n\$ (.*?)```", (ROOT / "docs/onnx.md").read_text(), re.DOTALL
    )[1].splitlines()
    printed = subprocess.check_output(
        f"{ROOT}/build/bin/{command}", shell=True, cwd=tmp_path, text=True
    )
    assert printed.splitlines()[: len(lines)] == lines


def test_the_list_of_ops_is_current():
    assert (ROOT / "docs/onnx-ops.md").read_text() == document()


def test_import_writes_a_model_and_its_weights(tmp_path):
    onnx.save(model := make_network(), tmp_path / "model.onnx")
    command = [sys.executable, "-m", "latebind", "import", "model.onnx", "-o", "net.mlir"]
    subprocess.run(command, cwd=tmp_path, check=True)
    latebind.compile(tmp_path / "net.mlir", tmp_path / "libnet.so")
    compare(latebind.load(tmp_path / "libnet.so"), model, [data(1, 3, 9, 9)])


def test_shape_chains_become_dims(build):
    model = make("""g (float[batch, length, 6] x, float[1, 1, 1] m) => (float y) {
      s = Shape (x)
      one = Constant <value_ints = [1]> ()
      rest = Constant <value_ints = [2, -1]> ()
      first = Constant <value_ints = [0]> ()
      length = Gather (s, one)
      shape = Concat <axis = 0> (first, length, rest)
      heads = Reshape (x, shape)
      any = Constant <value_ints = [-1]> ()
      wanted = Concat <axis = 0> (length, any, any)
      open = Equal (wanted, any)
      sizes = Where (open, one, wanted)
      mask = Expand (m, sizes)
      y = Add (heads, mask)
    }""")
    library = build(model)
    assert build.compiled.signatures[0].endswith("y: float32[batch, length, 2, 3]")
    assert library(data(2, 5, 6), data(1, 1, 1))["y"].shape == (2, 5, 2, 3)


@pytest.mark.parametrize(
    "attributes",
    [
        "strides = [2, 3], pads = [1, 0, 0, 2], output_padding = [1, 0]",
        "group = 2, strides = [2, 1], pads = [3, 0, 1, 1]",
        "strides = [2, 2], dilations = [2, 1]",
    ],
)
def test_transposed_convolution(build, attributes):
    text = f"""g (float[n, 4, h, w] x) => (float[?, ?, ?, ?] y) {{
      y = ConvTranspose <{attributes}> (x, f)
    }}"""
    model = make(text, f=data(4, 3, 3, 3))
    compare(build(model), model, [data(2, 4, 5, 4)], [data(1, 4, 3, 6)])


def test_branches_that_differ_in_rank(build):
    model = make(
        """g (float[n, 4, t] x) => (float[?, ?] y) {
          t = Shape <start = 2> (x)
          one = Constant <value_ints = [1]> ()
          single = Equal (t, one)
          z = If (single) <
            then_branch = a () => (float[?, ?] a) {
              last = Constant <value_ints = [2]> ()
              a = Squeeze (x, last)
            },
            else_branch = b () => (float[?, ?, ?] b) { b = Identity (x) }>
          flipped = Transpose <perm = [1, 0]> (z)
          y = MatMul (w, flipped)
        }""",
        w=data(3, 4),
    )
    library, x = build(model), data(2, 4, 1)
    weights = numpy_helper.to_array(model.graph.initializer[0])
    np.testing.assert_allclose(library(x)["y"], weights @ x[..., 0].T, 1e-5, 1e-5)
    with pytest.raises(InvalidArgumentError, match=r"must be \[n, 4, 1\]"):
        library(data(2, 4, 3))


def test_a_loop_that_grows_and_stops(build):
    model = make("""g (float[n] x, int64 count) => (float[?] last, float[?, ?] all) {
      yes = Constant <value = bool {1}> ()
      last, all = Loop (count, yes, x) <body = b (int64 i, bool c, float[?] v)
          => (bool on, float[?] next, float[?] item) {
        next = Concat <axis = 0> (v, x)
        turn = Cast <to = 1> (i)
        item = Mul (x, turn)
        three = Constant <value_int = 3> ()
        on = Less (i, three)
      }>
    }""")
    compare(build(model), model, [data(3), 2], [data(2), 9])


def test_functions_and_sequences(build):
    model = make("""g (float[n, 6] x) => (float[?, ?] y) {
      a = own.Leak <slope = 0.5> (x)
      b = own.Leak (a)
      size = Constant <value_int = 4> ()
      parts = SplitToSequence <axis = 1> (b, size)
      more = SequenceInsert (parts, x)
      y = ConcatFromSequence <axis = 1> (more)
    }
    <domain: "own", opset_import: ["" : 18]>
    Leak <slope: float = 0.25> (x) => (y) { y = LeakyRelu <alpha: float = @slope> (x) }""")
    compare(build(model), model, [data(3, 6)])


def test_fused_ops(build):
    model = make(
        """g (int32[n, t] ids, int32[n, t] mask) => (float[?, ?, ?] y, float[?, ?, ?] z) {
          a, lengths = com.microsoft.EmbedLayerNormalization (ids, , words, places, , g, b, mask)
          c = com.microsoft.Attention <num_heads = 2> (a, w, qkv, lengths)
          d, , , sum = com.microsoft.SkipLayerNormalization (c, a, g, b, b)
          e = com.microsoft.BiasGelu (d, b)
          f = com.microsoft.FastGelu (sum, b)
          h = com.microsoft.MultiHeadAttention <num_heads = 4> (e, f, f, qkv, mask)
          i = com.microsoft.SkipSimplifiedLayerNormalization (h, e, g)
          j = com.microsoft.QuickGelu (i)
          y = com.microsoft.FusedMatMul <alpha = 0.5, transB = 1> (j, e)
          z = com.microsoft.Gelu (j)
        }""",
        words=data(20, 8),
        places=data(9, 8),
        g=data(8),
        b=data(8),
        w=data(8, 24),
        qkv=data(24),
    )
    mask = np.int32(np.arange(5) < [[5], [3]])
    compare(build(model), model, [random.integers(0, 20, (2, 5), "i4"), mask])


def test_random_numbers_differ(build):
    library = build(
        make("g (float[n] x) => (float[?] y) { y = RandomNormalLike <mean = 3.0> (x) }")
    )
    first, second = (library(data(4000))["y"] for _ in range(2))
    assert abs(first.mean() - 3) < 0.1 and abs(first.std() - 1) < 0.1
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.1


def make_layer(w):
    model = make(
        """g (float[n, 2] x, float gain) => (float[n, 3] y) <float[n, 2] a> {
          a = Relu (x)
          b = MatMul (a, w)
          y = Mul (b, gain)
        }""",
        w=w,
    )
    return model


def test_cutting_and_pinning(build):
    w, x = data(2, 3), data(4, 2)
    library = build(make_layer(w), True, inputs={"a": [4, 2]}, outputs=["b"])
    assert build.compiled.signatures == ["main(a: float32[4, 2]) -> b: float32[4, 3]"]
    assert build.compiled.check.startswith("Matches")
    np.testing.assert_allclose(library(x)["b"], x @ w, 1e-5, 1e-6)
    library = build(make_layer(w), True, constants={"gain": 2})
    np.testing.assert_allclose(library(x)["y"], np.maximum(x, 0) @ w * 2, 1e-5, 1e-6)


def test_initializers_are_variables(build, tmp_path):
    x, other = np.abs(data(4, 2)), data(2, 3)
    save_file({"w": other}, tmp_path / "other.safetensors")
    library = build(make_layer(data(2, 3)), True, weights=tmp_path / "other.safetensors")
    np.testing.assert_allclose(library(x, 1)["y"], x @ other, 1e-5, 1e-6)
    library = build(make_layer(data(2, 3)), keep_variables=True)
    library.set_variable("w", other)
    np.testing.assert_allclose(library(x, 1)["y"], x @ other, 1e-5, 1e-6)


def test_external_weights(tmp_path):
    w, path = data(2, 3), tmp_path / "model.onnx"
    onnx.save(make_layer(w), path, save_as_external_data=True, location="w.o", size_threshold=0)
    assert latebind.compile(path, tmp_path / "libmodel.so").check.startswith("Matches")
    with pytest.raises(ValueError, match="is also an input"):
        latebind.compile(path, tmp_path / "w.o")

    (tmp_path / "w.o").write_bytes(w.tobytes()[:-1])
    with pytest.raises(CompileError, match=r"'w' has its data past the end of .* cut short"):
        latebind.compile(path, tmp_path / "libmodel.so")
    model = onnx.load(path, load_external_data=False)
    for location in "../w.o", str(tmp_path / "w.o"):
        model.graph.initializer[0].external_data[0].value = location
        path.write_bytes(model.SerializeToString())
        with pytest.raises(CompileError, match="outside the model's folder"):
            latebind.compile(path, tmp_path / "libmodel.so")


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ("a = Foo (x)  y = own.Bar (a)", r"not supported:\s+Foo, in 'a'\s+own.Bar, in 'y'"),
        ("y = Relu <slope = 1> (x)", r"node 'y' \(Relu\): attribute 'slope' is not implemented"),
        ("y = Softmax <axis = 1.0> (x)", "attribute 'axis' must be of type INT"),
        ("y = Softmax <axis = 2> (x)", "axis 2 is out of range for rank 2"),
        ("y = Cast <to = 8> (x)", "the element type STRING"),
        ("a = Add (x, y)  y = Relu (a)", "the graph has a cycle"),
        ("y = Add (x, z)", "nothing defines the tensor 'z'"),
        ("y = MatMul (x, x)", r"node 'y' \(MatMul\): cannot multiply \[2, 3\] by \[2, 3\]"),
    ],
)
def test_mistakes(build, nodes, message):
    with pytest.raises(CompileError, match=message):
        build(make(f"g (float[2, 3] x) => (float y) {{ {nodes} }}"))


def test_bad_files(tmp_path):
    model = make_layer(data(2, 3))
    whole = model.SerializeToString()
    model.graph.initializer[0].dims[0] = 1 << 40
    for contents, message in (
        (whole[:-40], "cut short"),
        (b"", "it is empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (model.SerializeToString(), "24 bytes of data, where its shape"),
    ):
        (tmp_path / "model.onnx").write_bytes(contents)
        with pytest.raises(CompileError, match=message):
            latebind.compile(tmp_path / "model.onnx", tmp_path / "libmodel.so")


def test_state_of_static_shape(build):
    model = make("""g (float[n, 2] x, float[n, 2] sum) => (float[n, 2] next, float[n, 2] y) {
      next = Add (sum, x)
      y = Neg (next)
    }""")
    with pytest.raises(CompileError, match="the state 'sum' has dynamic dims"):
        build(model, state={"sum": "next"})
    library, x = build(model, True, state={"sum": "next"}, inputs={"x": [1, 2]}), data(1, 2)
    assert build.compiled.signatures == ["main(x: float32[1, 2]) -> y: float32[1, 2]"]
    assert build.compiled.check.startswith("Matches")
    np.testing.assert_array_equal([library(x)["y"], library(x)["y"]], [-x, -2 * x])


def make_decoder(join):
    return make(
        f"""g (float[1, 2, n, 64] x, float[1, 2, past, 64] past_k, float[1, 2, past, 64] past_v)
            => (float[?, ?, ?, ?] y, float[?, ?, ?, ?] present_k, float[?, ?, ?, ?] present_v) {{
          v = Tanh (x)
          present_k = Concat <axis = 2> (past_k, x)
          present_v = Concat <axis = -2> ({join})
          y = Attention (x, present_k, present_v)
        }}""",
        opset=23,
    )


@pytest.mark.parametrize("join", ["past_v, v", "v, past_v"])
def test_a_cache_grows(build, join):
    options = {"state": {"past_*": "present_*"}, "cache_length": 40}
    library, whole = build(make_decoder(join), True, **options), build(make_decoder(join))
    past = [data(1, 2, 0, 64)] * 2
    for x in data(1, 2, 30, 64), data(1, 2, 1, 64), data(1, 2, 9, 64):
        want, *past = whole(x, *past).values()
        np.testing.assert_allclose(library(x)["y"], want, 1e-5, 1e-5)
    with pytest.raises(InvalidArgumentError, match="has room for only 40"):
        library(data(1, 2, 1, 64))
    library.reset_state()
    assert library(data(1, 2, 40, 64))["y"].shape == (1, 2, 40, 64)


@pytest.mark.parametrize(
    ("op", "gates", "attributes"),
    [
        ("LSTM", 4, 'activations = ["HardSigmoid", "Tanh", "Softsign"], clip = 0.7'),
        (
            "GRU",
            3,
            'activations = ["HardSigmoid", "Elu"], '
            "activation_alpha = [0.3, 0.5], activation_beta = [0.4]",
        ),
        ("RNN", 1, 'activations = ["LeakyRelu"], activation_alpha = [0.1], direction = "reverse"'),
    ],
)
def test_recurrent_activations(build, op, gates, attributes):
    model = make(
        f"""g (float[t, n, 2] x, int32[n] lengths) => (float[?, ?, ?, ?] y, float[?, ?, ?] h) {{
          y, h = {op} <hidden_size = 3, {attributes}> (x, w, r, b, lengths)
        }}""",
        w=data(1, 3 * gates, 2),
        r=data(1, 3 * gates, 3),
        b=data(1, 6 * gates),
    )
    compare(build(model), model, [data(4, 2, 2), np.int32([4, 2])])


def test_a_loop_fills_a_sequence(build):
    model = make("""g (float[2, t] x) => (float[?, ?] y) {
      columns = SplitToSequence <axis = 1> (x)
      count = SequenceLength (columns)
      none = SequenceEmpty ()
      yes = Constant <value = bool {1}> ()
      all = Loop (count, yes, none) <body = b (int64 i, bool c, seq(float[?, ?]) s)
          => (bool on, seq(float[?, ?]) next) {
        column = SequenceAt (columns, i)
        item = Exp (column)
        next = SequenceInsert (s, item)
        on = Identity (c)
      }>
      y = ConcatFromSequence <axis = 1> (all)
    }""")
    compare(build(model), model, [data(2, 5)], [data(2, 1)])


def test_fused_attention_with_a_cache(build):
    model = make(
        """g (float[1, n, 64] x, float[1, 2, p, 16] k, float[1, 2, p, 16] v,
              int32[1] last, int32 total, int64[1, n] at)
            => (float[?, ?, ?] y, float[?, ?, ?, ?] keys,
                float[?, ?, ?] z, float[?, ?, ?, ?] values) {
          h = MatMul (x, w)
          y, keys, unused = com.microsoft.GroupQueryAttention
              <num_heads = 4, kv_num_heads = 2, do_rotary = 1, local_window_size = 3>
              (x, h, h, k, v, last, total, cos, sin)
          turned = com.microsoft.RotaryEmbedding <interleaved = 1> (h, at, cos, sin)
          z, other, values = com.microsoft.MultiHeadAttention <num_heads = 2, unidirectional = 1>
              (turned, h, h, , , , k, v)
        }""",
        w=data(64, 32) / 8,
        cos=data(9, 8),
        sin=data(9, 8),
    )
    calls = [
        [
            data(1, n, 64),
            data(1, 2, p, 16),
            data(1, 2, p, 16),
            np.int32([p + n - 1]),
            np.int32(p + n),
            [np.arange(n) + p],
        ]
        for n, p in ((5, 0), (1, 5), (2, 4))
    ]
    compare(build(model), model, *calls)


def test_the_check_leaves_out_a_window_that_does_not_fit(build):
    model = make("""g (float[1, 2, n] x) => (float[?, ?, ?] y) {
      y = MaxPool <kernel_shape = [8], strides = [8]> (x)
    }""")
    library = build(model, True)
    assert build.compiled.check.startswith("Matches")
    assert library(data(1, 2, 7))["y"].shape == (1, 2, 0)
