"""Gives a row its inputs, TensorFlow's outputs, and a file with static shapes for each peer."""

import json
import pickle
import shutil
import subprocess
import sys
from collections.abc import Callable
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import keras
import numpy as np
import onnx
import onnxruntime
import openvino
import tensorflow as tf
import tf2onnx
from onnxruntime.tools.onnx_model_utils import make_input_shape_fixed
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2
from tensorflow.python.framework.ops import get_stats_for_node_def

from . import models
from .attempts import attempt
from .rows import Row

Arrays = dict[str, Any]

IREE_FLAGS = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-opt-level=O3",
    "--iree-opt-data-tiling",
]


def build_model(row: Row) -> None:
    if row.model_folder.exists():
        return
    partial = row.model_folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    keras.utils.set_random_seed(0)
    getattr(models, row.model)(partial)
    partial.rename(row.model_folder)


def load(path: Path) -> tuple[Callable[..., Any], dict[str, Any]]:
    """Returns a function that takes a model's inputs by name, and their specs."""
    if path.is_dir():
        loaded = tf.saved_model.load(str(path))
        specs = loaded.signatures["serving_default"].structured_input_signature[1]
        return lambda **feed: loaded.signatures["serving_default"](**feed), specs
    model = keras.models.load_model(path, compile=False)
    spec = tf.TensorSpec(model.input_shape)
    return lambda x: model(x, training=False), {"x": spec}


def make_inputs(row: Row, specs: dict[str, Any]) -> Arrays:
    if row.values:
        given = dict(np.load(row.values))
        if len(given) == len(specs) == 1:  # Keras invents the name of a lone input.
            return dict(zip(specs, given.values(), strict=True))
        if given.keys() != specs.keys():
            sys.exit(f"{row.values} has {sorted(given)}, but the inputs are {sorted(specs)}")
        return dict(sorted(given.items()))
    random = np.random.default_rng(0)
    inputs = {}
    for name, spec in sorted(specs.items()):
        sizes = chain(row.sizes, repeat(row.sizes[-1]))
        shape = row.shapes.get(name) or [next(sizes) if dim is None else dim for dim in spec.shape]
        # Ones are valid as indices, as lengths and as masks.
        values: Any = random.standard_normal(shape) if spec.dtype.is_floating else np.ones(shape)
        if name == "input_ids":  # Equal tokens would hide a fault in attention.
            values = random.integers(1000, size=shape)
        inputs[name] = values.astype(spec.dtype.as_numpy_dtype)
    return inputs


def freeze(function: Callable[..., Any], inputs: Arrays) -> Any:
    """Returns a graph with static shapes and constant weights, from input_N to a list."""

    def call(*arguments: Any) -> Any:
        return tf.nest.flatten(function(**dict(zip(inputs, arguments, strict=True))))

    specs = [tf.TensorSpec(x.shape, x.dtype, f"input_{i}") for i, x in enumerate(inputs.values())]
    traced = tf.function(call).get_concrete_function(*specs)
    return convert_variables_to_constants_v2(
        traced, lower_control_flow=False, aggressive_inlining=True
    )


def count_operations(frozen: Any) -> int:
    """Counts as TensorFlow's profiler does, which leaves out the bodies of loops."""
    total = 0
    for op in frozen.graph.get_operations():
        if all(tensor.shape.is_fully_defined() for tensor in (*op.inputs, *op.outputs)):
            total += get_stats_for_node_def(frozen.graph, op.node_def, "flops").value or 0
    return int(total)


def to_graph(frozen: Any, path: Path) -> None:
    outputs = [tensor.name for tensor in frozen.outputs]
    path.with_suffix(".outputs").write_text(json.dumps(outputs))
    path.write_bytes(frozen.graph.as_graph_def().SerializeToString())


def to_onnx(frozen: Any, path: Path) -> None:
    tf2onnx.convert.from_graph_def(
        frozen.graph.as_graph_def(),
        input_names=[tensor.name for tensor in frozen.inputs],
        output_names=[tensor.name for tensor in frozen.outputs],
        opset=18,
        output_path=str(path),
    )


def to_litert(frozen: Any, path: Path) -> None:
    path.write_bytes(tf.lite.TFLiteConverter.from_concrete_functions([frozen]).convert())


def _run_tool(name: str, *arguments: str | Path, source: bytes = b"") -> bytes:
    command = [Path(sys.executable).with_name(name), *arguments]
    result = subprocess.run(command, input=source, capture_output=True)
    if result.returncode:
        message = result.stderr.decode(errors="replace")
        raise RuntimeError(f"{name} crashed" if "crash backtrace" in message else message)
    return result.stdout


def to_iree(frozen: Any, path: Path) -> None:
    arguments = [tf.zeros(tensor.shape, tensor.dtype) for tensor in frozen.inputs]
    compiled = tf.function(lambda *xs: frozen(*xs), jit_compile=True)
    source = compiled.experimental_get_compiler_ir(*arguments)(stage="stablehlo_serialized")
    _run_tool("iree-compile", "-", *IREE_FLAGS, "-o", path, source=source)


def onnx_to_iree(source: Path, path: Path) -> None:
    imported = _run_tool("iree-import-onnx", source)
    _run_tool("iree-compile", "-", *IREE_FLAGS, "-o", path, source=imported)


def to_openvino(source: Path, path: Path) -> None:
    openvino.save_model(openvino.Core().read_model(source), path, compress_to_fp16=False)


def to_static_onnx(source: Path, inputs: Arrays, path: Path) -> None:
    model = onnx.load(source)
    names = {name: f"input_{index}" for index, name in enumerate(inputs)}
    for name, array in inputs.items():
        make_input_shape_fixed(model.graph, name, array.shape)
    for value in model.graph.input:
        value.name = names[value.name]
    for node in model.graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
    onnx.save(model, path)


def write_facts(row: Row, operations: int, inputs: Arrays) -> None:
    shapes = {name: array.shape for name, array in inputs.items()}
    row.facts.write_text(json.dumps({"operations": operations, "shapes": shapes}))


def convert_onnx_row(row: Row) -> None:
    """ONNX Runtime gives the expected outputs, and nothing counts the operations."""
    assert row.values
    session = onnxruntime.InferenceSession(row.model)
    inputs = {x.name: np.load(row.values)[x.name] for x in session.get_inputs()}
    np.savez(row.folder / "inputs.npz", **inputs)
    np.savez(row.folder / "expected.npz", *session.run(None, inputs))
    attempt(to_static_onnx, Path(row.model), inputs, row.folder / "model.onnx")
    attempt(to_openvino, row.folder / "model.onnx", row.folder / "model.xml")
    write_facts(row, 0, inputs)


def convert_row(row: Row, peers: list[str]) -> None:
    folder = row.folder
    folder.mkdir(parents=True, exist_ok=True)
    if row.is_onnx:
        return convert_onnx_row(row)
    build_model(row)
    function, specs = load(row.source)
    inputs = make_inputs(row, specs)
    np.savez(folder / "inputs.npz", **inputs)

    forms = {"model": freeze(function, inputs)}
    np.savez(folder / "expected.npz", *forms["model"](*map(tf.constant, inputs.values())))
    attempt(to_graph, forms["model"], folder / "model.pb")
    attempt(to_onnx, forms["model"], folder / "model.onnx")
    for path in set(row.model_folder.glob("*.keras")) - {row.source}:
        forms[path.stem] = freeze(load(path)[0], inputs)
    for name, frozen in forms.items():
        attempt(to_litert, frozen, folder / f"{name}.tflite")
    for path in row.model_folder.glob("*.onnx"):
        attempt(to_static_onnx, path, inputs, folder / path.name)
    if "iree" in peers:  # Its compiler takes longer than all the other converters.
        attempt(to_iree, forms["model"], folder / "model.vmfb")
        if not (folder / "model.vmfb").exists():
            attempt(onnx_to_iree, folder / "model.onnx", folder / "model-onnx.vmfb")
    for path in [*folder.glob("*.pb"), *folder.glob("*.onnx")]:
        attempt(to_openvino, path, folder / f"{path.name.replace('.', '-')}.xml")
    write_facts(row, max(map(count_operations, forms.values())), inputs)


if __name__ == "__main__":
    rows, peers = pickle.load(sys.stdin.buffer)
    for row in rows:
        convert_row(row, peers)
