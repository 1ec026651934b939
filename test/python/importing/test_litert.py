"""LiteRT files as a whole: converted models, signatures, control flow, flags and damage."""

import contextlib
import random
import re
import shlex
from pathlib import Path

import latebind
import numpy as np
import pytest
import tensorflow as tf
import tf_keras
from ai_edge_litert import schema_py_generated as schema
from imported import command, compiled, refusal, unchecked
from latebind._import.litert.document import document
from latebind._import.litert.ops import layers as layer_ops
from latebind._import.litert.structure.rules import layers as layer_rules
from litert_files import RELU, SAME, VALID, File, Graph, interpret, options
from sampling import sample_size
from seeded import RNG

ROOT = Path(__file__).parents[3]
F32, I32 = np.float32, np.int32
LAYERS = tf_keras.layers


def normal(*shape):
    return RNG.standard_normal(shape).astype(F32)


def matched(path, *flags):
    return compiled(path, *flags, verdict="Matches LiteRT")


def convert(model, mode, folder):
    """Gives the model seeded weights first. Keras starts biases at 0, which would hide faults."""
    for x in model.trainable_weights:
        x.assign(normal(*x.shape) * (np.prod(x.shape[:-1]) ** -0.5 if x.shape.rank > 1 else 0.5))
    converter, spec = tf.lite.TFLiteConverter.from_keras_model(model), model.input
    shape = [size or 1 for size in spec.shape]

    def samples():
        for _ in range(8):
            yield [RNG.integers(0, 50, shape, I32) if spec.dtype.is_integer else normal(*shape)]

    converter.optimizations = [] if mode == "float32" else [tf.lite.Optimize.DEFAULT]
    if mode == "float16":
        converter.target_spec.supported_types = [tf.float16]
    if "int" in mode:
        converter.representative_dataset = samples
        converter.inference_output_type = tf.as_dtype(mode)
        converter.inference_input_type = tf.float32 if spec.dtype.is_integer else tf.as_dtype(mode)
    if mode == "int16":
        wide = tf.lite.OpsSet.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8
        converter.target_spec.supported_ops = [wide]
    (path := folder / "model.tflite").write_bytes(converter.convert())
    return path


def classifier():
    x = tf_keras.Input([12, 12, 3])
    y = LAYERS.Conv2D(16, 3, 2, "same", activation="relu")(x)
    y = y + LAYERS.SeparableConv2D(16, 3, padding="same", activation=tf.nn.relu6)(y)
    y = LAYERS.Flatten()(LAYERS.AveragePooling2D()(y))
    return tf_keras.Model(x, LAYERS.Dense(10)(y))


def transformer():
    ids = tf_keras.Input([6], dtype="int32")
    y = LAYERS.Embedding(50, 32)(ids)
    y = LAYERS.LayerNormalization()(y + LAYERS.MultiHeadAttention(2, 16)(y, y))
    return tf_keras.Model(ids, LAYERS.Dense(40, "gelu")(y))


def recurrent(layer):
    return lambda: tf_keras.Sequential([tf_keras.Input([5, 32], 2), layer(), LAYERS.Dense(6)])


MODELS = {
    "classifier": classifier,
    "transformer": transformer,
    "fused_lstm": recurrent(lambda: LAYERS.LSTM(32)),
    "stateful_gru": recurrent(lambda: LAYERS.GRU(32, return_sequences=True, stateful=True)),
}
CONVERSIONS = [
    ("classifier", "int8"),
    ("fused_lstm", "int8"),
    ("transformer", "dynamic"),
    ("stateful_gru", "float32"),
    *(("classifier", mode) for mode in ("float32", "float16", "dynamic", "uint8", "int16")),
    *(("transformer", mode) for mode in ("float32", "int8")),
    *(("fused_lstm", mode) for mode in ("float32", "float16", "dynamic")),
]


@pytest.mark.parametrize("name, mode", CONVERSIONS[: sample_size(2, whole=len(CONVERSIONS))])
def test_a_converted_model_matches(tmp_path, name, mode):
    path = convert(MODELS[name](), mode, tmp_path)
    model, reference = matched(path), interpret(path)
    (info,) = model.entries["predict"].inputs
    shape = [3 if size == "batch" else size for size in info.shape]
    for _ in range(2):
        x = normal(*shape) if "float" in info.dtype else RNG.integers(0, 50, shape, info.dtype)
        (got,), (want,) = model(x).values(), reference(x)
        assert (got.dtype, got.shape) == (want.dtype, want.shape)
        error = np.linalg.norm(got.astype(float) - want) / np.linalg.norm(want.astype(float))
        assert error < (1e-5 if "float" in mode else 0.04)


def quantized_network(file):
    g, grid = file.main, (0.05, -10)

    def layer(op, x, shape, by):
        weights = RNG.integers(-127, 128, shape, np.int8)
        scale = 0.02 / np.prod(shape[1:]) ** 0.5
        bias = g.constant(I32(normal(shape[0]) / (0.05 * scale)), (0.05 * scale, 0))
        return g.op(
            op, x, g.constant(weights, (scale, 0)), bias, to=[g.tensor("int8", grid)], by=by
        )

    x = g.input(np.zeros((1, 6, 6, 4), np.int8), (0.05, 0), shapeSignature=[-1, 6, 6, 4])
    by = options("Conv2D", padding=SAME, strideH=1, strideW=1, fusedActivationFunction=RELU)
    x = layer("CONV_2D", layer("CONV_2D", x, (8, 3, 3, 4), by), (8, 3, 3, 8), by)
    g.output(layer("FULLY_CONNECTED", x, (10, 288), options("FullyConnected")))
    return file


@pytest.mark.parametrize("fault", ["bias", "activation", "layout"][: sample_size(1, whole=3)])
def test_the_check_finds_a_wrong_translation_of_a_quantized_model(tmp_path, monkeypatch, fault):
    path = quantized_network(File()).save(tmp_path)
    if fault == "bias":
        monkeypatch.setattr(layer_ops, "add_bias", lambda x, bias: x + 0.5 * bias)
    elif fault == "activation":
        monkeypatch.setitem(layer_ops._ACTIVATIONS, "RELU", layer_ops._ACTIVATIONS["RELU6"])
    else:
        monkeypatch.setitem(layer_rules._FILTER_AXES, "CONV_2D", (2, 1, 3, 0))
    assert "does not match LiteRT" in refusal(path)


def test_a_quantized_model_keeps_its_types_and_its_batch(tmp_path):
    path = quantized_network(File()).save(tmp_path)
    printed = command("compile", path, "-o", tmp_path / "libmodel.so")
    assert re.search(r"predict\(x0: int8\[batch, 6, 6, 4\]\) -> t\d+: int8\[batch, 10\]", printed)
    assert "Matches LiteRT" in printed and "The model is quantized" in printed
    assert "int8[3, 3, 4, 8]" in command("inspect", path)
    command("import", path, "-o", tmp_path / "model.mlir")
    latebind.compile(tmp_path / "model.mlir", tmp_path / "libagain.so")
    x = RNG.integers(-128, 128, (2, 6, 6, 4), np.int8)
    first, second = (latebind.load(tmp_path / name)(x) for name in ("libmodel.so", "libagain.so"))
    np.testing.assert_equal(first, second)


def counter(file):
    """Has the signatures `add` and `read`, which share a total that starts at [1, 2]."""

    def begin(graph):
        graph.op("CALL_ONCE", to=[], by=options("CallOnce", initSubgraphIndex=2))
        return handle(graph)

    def handle(graph):
        return graph.op("VAR_HANDLE", to="resource", by=options("VarHandle", sharedName="total"))

    add, read, start = file.main, Graph(file), Graph(file)
    start.op("ASSIGN_VARIABLE", handle(start), F32([1, 2]), to=[])
    total, x = begin(add), add.input(normal(2))
    new = add.op("ADD", add.op("READ_VARIABLE", total), x, by=options("Add"))
    add.op("ASSIGN_VARIABLE", total, new, to=[])
    add.output(add.op("NEG", x), add.op("ABS", x))
    file.sign("add", add, ["amount"], ["negated", "magnitude"])
    factor = read.input(normal(2))
    read.output(read.op("MUL", read.op("READ_VARIABLE", begin(read)), factor, by=options("Mul")))
    file.sign("read", read, ["factor"], ["scaled"])
    return file


def test_signatures_are_entries_that_share_their_state(tmp_path):
    path = counter(File()).save(tmp_path)
    model = matched(path)
    assert list(model["add"](F32([10, -20]))) == ["negated", "magnitude"]
    assert model["read"](F32([1, 2]))["scaled"].tolist() == [11, -36]
    assert list(unchecked(path, "--signature", "read").entries) == ["predict"]
    assert "Other signatures:\n  add" in command("inspect", path, "--signature", "read")
    assert "no signature 'sum'; it has:\n  add\n  read" in refusal(path, "--signature", "sum")


def test_branches_loops_and_composites(tmp_path):
    file = File()
    g, goes_on, step, negate, square = file.main, *(Graph(file) for _ in range(4))
    for graph, op in ((negate, "NEG"), (square, "SQUARE")):
        graph.show(op, graph.input(normal(2)))
    count, _ = goes_on.input(I32([0])), goes_on.input(normal(2))
    goes_on.show("GREATER", count, [0], to="bool")
    step.show("SUB", step.input(I32([0])), [1], to="int32", by=options("Sub"))
    x = step.input(normal(2))
    step.show("CONCATENATION", x, step.op("SIN", x), by=options("Concatenation"))

    count, x = g.input(I32([2])), g.input(normal(2))
    by = options("If", thenSubgraphIndex=negate.index, elseSubgraphIndex=square.index)
    x = g.op("IF", g.op("LESS", count, [3], to="bool"), x, by=by)
    by = schema.StableHLOCompositeOptionsT("odml.negate", negate.index, [0])
    x = g.op("STABLEHLO_COMPOSITE", x, by=by)
    by = options("While", condSubgraphIndex=goes_on.index, bodySubgraphIndex=step.index)
    g.output(g.op("WHILE", count, x, to=[g.tensor("int32"), g.tensor()], by=by)[1])
    (y,) = matched(file.save(tmp_path))(I32([3]), F32([2, 3])).values()
    assert y.shape == (16,) and y[:2].tolist() == [-4, -9]


def test_random_numbers_are_left_out_of_the_check(tmp_path):
    file = File()
    g, by = file.main, options("Random", seed=1, seed2=2)
    g.show("MULTINOMIAL", g.input(normal(8, 5)), I32(9), to="int64", by=by)
    g.show("RANDOM_UNIFORM", [40], by=by)
    g.show("RANDOM_STANDARD_NORMAL", [40], by=by)
    compiled(file.save(tmp_path), verdict="Matches LiteRT (but for the random")


def test_the_check_leaves_out_sizes_at_which_a_window_does_not_fit(tmp_path):
    file, window = File(), {"padding": VALID, "strideH": 1, "strideW": 1}
    g = file.main
    x = g.input(normal(1, 3, 3, 2), shapeSignature=[1, -1, -1, 2])
    x = g.op("CONV_2D", x, normal(4, 2, 2, 2), normal(4), by=options("Conv2D", **window))
    g.show("REDUCE_MAX", x, [1, 2], by=options("Reducer"))
    matched(file.save(tmp_path))


def dense(file):
    g = file.main
    x, weights = g.input(normal(1, 4), name="x"), normal(3, 4)
    y = g.op("FULLY_CONNECTED", x, weights, normal(3), by=options("FullyConnected"))
    g.table.tensors[y].name, g.table.tensors[y].shape = "dense/MatMul;dense/BiasAdd", [1, 3]
    g.show("MUL", y, g.input(F32(2), name="gain"), by=options("Mul"))
    return file


def test_buffers_after_the_flatbuffer(tmp_path):
    file = dense(File())
    want = interpret(file.save(tmp_path))(*file.main.feed.values())
    tail, start = b"", 4096
    for buffer in file.model.buffers[1:]:
        data, buffer.data = buffer.data.tobytes(), None
        buffer.offset, buffer.size, tail = start + len(tail), len(data), tail + data
    (path := tmp_path / "large.bin").write_bytes(file.pack().ljust(start, b"\0") + tail)
    np.testing.assert_allclose([*matched(path)(*file.main.feed.values()).values()], want, 1e-5)
    path.write_bytes(path.read_bytes()[:-1])
    assert "truncated or damaged: its weights go on past the end" in refusal(path)


def test_flags_cut_the_graph(tmp_path):
    path = dense(File()).save(tmp_path)

    def entry(*flags):
        return str(matched(path, *flags).entries["predict"])

    head = entry("--input", "x=n,4", "--output", "dense/MatMul")
    assert head == "predict(x: float32[n, 4]) -> dense/MatMul: float32[n, 3]"
    tail = entry("--input", "dense/MatMul", "--set", "gain=3")
    assert tail.startswith("predict(dense/MatMul: float32[1, 3]) -> ")
    assert "did you mean one of these?\n  dense/MatMul" in refusal(path, "--output", "dense")
    assert "--weights does not apply" in refusal(path, "--weights", path)
    assert "--state is only for an ONNX file" in refusal(path, "--state", "x=y")


def test_all_that_is_not_supported_is_listed_at_once(tmp_path):
    file = dense(File())
    g = file.main
    x = g.op("STABLEHLO_SORT", g.op("FlexErf", g.table.outputs.pop()))
    g.show("MyOp", x)
    by = options("FullyConnected", weightsFormat=1)
    g.show("FULLY_CONNECTED", g.table.inputs[0], normal(3, 4), None, by=by)
    path = file.save(tmp_path)
    message = refusal(path)
    for part in ("CUSTOM FlexErf:", "STABLEHLO_SORT:", "CUSTOM MyOp:", "weights_format=1", "MyOp_"):
        assert part in message
    assert "gain: float32[]" in command("inspect", path)
    matched(path, "--output", "dense/MatMul")


DAMAGE = {
    "refers to tensor 99": lambda model, g: g.operators[0].inputs.insert(0, 99),
    "refers to buffer 9": lambda model, g: setattr(g.tensors[2], "buffer", 9),
    "refers to op code 0": lambda model, g: model.operatorCodes.clear(),
    "refers to graph 0": lambda model, g: model.subgraphs.clear(),
    "'t2' has 48 bytes, but needs 96": lambda model, g: g.tensors[2].shape.append(2),
    "nothing gives the tensor 'dense/MatMul": lambda model, g: g.operators.reverse(),
    "is given a value twice": lambda model, g: g.operators.append(g.operators[0]),
    "version 4 of the schema": lambda model, g: setattr(model, "version", 4),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_file_is_refused_with_the_cause(tmp_path, cause):
    file = dense(File())
    DAMAGE[cause](file.model, file.main.table)
    assert cause in refusal(file.save(tmp_path))


def test_a_graph_that_runs_itself_is_refused(tmp_path):
    file = File()
    by = schema.StableHLOCompositeOptionsT("again", 0)
    file.main.show("STABLEHLO_COMPOSITE", file.main.input(normal(2)), by=by)
    assert "its graph 0 runs itself" in refusal(file.save(tmp_path))


def test_cut_or_corrupt_bytes_give_an_error_or_a_model(tmp_path):
    rng, path = random.Random(0), tmp_path / "model.tflite"
    for data in (quantized_network(File()).pack(), counter(File()).pack()):
        for length in (0, 3, 8, 100, len(data) // 2, len(data) - 12):
            path.write_bytes(data[:length])
            assert f"'{path}' is " in refusal(path)
        for _ in range(sample_size(30, whole=500)):
            changed = bytearray(data)
            changed[rng.randrange(len(data))] = rng.choice([0, 1, 2, 127, 255, rng.randrange(256)])
            path.write_bytes(changed)
            with contextlib.suppress(ValueError):
                latebind.compile(path, tmp_path / "model.mlir", emit="late")


def test_the_guides_example_prints_what_it_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/litert.md").read_text()
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], {})
    words, *shown = re.search(r"\$ latebind (.*?)```", page, re.S)[1].splitlines()
    printed = command(*shlex.split(words))
    for line in shown:
        assert re.search(".*".join(map(re.escape, line.split("..."))), printed), printed


def test_the_list_of_ops_is_up_to_date():
    assert (ROOT / "docs/litert-ops.md").read_text() == document()
