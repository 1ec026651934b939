"""Compiles a layer with Latebind and converts it to ONNX, and keeps both for the next run."""

import contextlib
import hashlib
import logging
import tempfile
from pathlib import Path

import latebind
import onnx
import tf2onnx
from compare.attempts import attempt
from compare.rows import CACHE, OUTPUT

from .inputs import Size
from .layer import Graph, Layer, v1
from .layers import LAYERS


def _path(folder: Path, layer: Layer, graph: Graph, suffix: str) -> Path:
    """A changed layer gets another file."""
    text = graph.graph.as_graph_def().SerializeToString(deterministic=True)
    folder = folder / "sweep" / layer.name
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"layer_{hashlib.sha256(text).hexdigest()[:8]}{suffix}"


def _to_onnx(graph: Graph, path: Path) -> None:
    # For some ops, tf2onnx writes a valid model only in an older opset.
    for opset in (18, 17):
        with contextlib.suppress(onnx.shape_inference.InferenceError):
            model, _ = tf2onnx.convert.from_graph_def(
                graph.graph.as_graph_def(), None, graph.inputs, graph.outputs, opset
            )
            onnx.shape_inference.infer_shapes(model, strict_mode=True)
            break
    onnx.save(model, path)


def _to_library(graph: Graph, path: Path) -> None:
    with graph.graph.as_default(), tempfile.TemporaryDirectory() as folder:
        inputs, outputs = (
            {name.removesuffix(":0"): graph.graph.get_tensor_by_name(name) for name in names}
            for names in (graph.inputs, graph.outputs)
        )
        tables = v1.tables_initializer()
        v1.saved_model.simple_save(graph.start(), folder, inputs, outputs, tables)
        latebind.compile(folder, path, verify=False)


def prepare(name: str) -> tuple[Path, dict[Size, Path]]:
    """Returns the library, and the ONNX file for each size. One that failed does not exist."""
    logging.disable()
    layer, converted = LAYERS[name], {}
    for size in Size:
        graph = layer.build(size)
        converted[size] = _path(CACHE, layer, graph, ".onnx")
        attempt(_to_onnx, graph, converted[size])

    graph = layer.build(*Size)
    library = _path(OUTPUT, layer, graph, ".so")
    package = Path(latebind.__file__).parent
    changed = max(x.stat().st_mtime for x in (*package.rglob("*.py"), *package.glob("*.so")))
    for file in library.parent.iterdir():
        if file.stat().st_mtime < changed:
            file.unlink()
    attempt(_to_library, graph, library)
    return library, converted
