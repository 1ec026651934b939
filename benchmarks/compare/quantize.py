"""Gives a row of lower precision its samples, and files that each peer's own tool has lowered."""

import pickle
import sys
import tempfile
from pathlib import Path
from typing import Any

import nncf
import numpy as np
import onnx
import openvino
import tensorflow as tf
from huggingface_hub import hf_hub_download
from onnxruntime import quantization

from . import convert
from .accuracy import split_samples
from .attempts import attempt
from .models import MINILM_ONNX
from .rows import Row
from .runtimes import find_input
from .samples import read_passages, read_photographs

Arrays = dict[str, Any]

# Without VNNI, ONNX Runtime's sums may saturate unless the weights have only 7 bits.
WEIGHT_BITS = (8, 7)


class _Reader:
    def __init__(self, feeds: list[Arrays]) -> None:
        self.feeds = iter(feeds)

    def get_next(self) -> Arrays | None:
        return next(self.feeds, None)


def _rename(feeds: list[Arrays], names: list[str]) -> list[Arrays]:
    return [{name: find_input(feed, name) for name in names} for feed in feeds]


def to_static_onnx(source: Path, feeds: list[Arrays], form: str, bits: int, path: Path) -> None:
    prepared = source.with_suffix(".prepared")
    quantization.quant_pre_process(source, prepared, skip_symbolic_shape=True)
    model = onnx.load(prepared, format="protobuf")
    quantization.quantize_static(
        model,
        path,
        _Reader(_rename(feeds, [value.name for value in model.graph.input])),
        quant_format=quantization.QuantFormat[form],
        activation_type=quantization.QuantType.QUInt8,
        per_channel=True,
        reduce_range=bits == 7,
    )


def to_dynamic_onnx(source: Path, bits: int, path: Path) -> None:
    # ONNX cannot infer the types of the results of fused ops.
    options = {"DefaultTensorType": onnx.TensorProto.FLOAT}
    quantization.quantize_dynamic(
        source, path, per_channel=True, reduce_range=bits == 7, extra_options=options
    )


def to_litert(frozen: Any, feeds: list[Arrays] | None, path: Path) -> None:
    """Without feeds, the activations are scaled at run time."""
    converter = tf.lite.TFLiteConverter.from_concrete_functions([frozen])
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if feeds:
        converter.representative_dataset = lambda: (list(feed.values()) for feed in feeds)
    path.write_bytes(converter.convert())


def to_static_openvino(source: Path, feeds: list[Arrays], kind: Any, path: Path) -> None:
    model = openvino.Core().read_model(source)
    dataset = nncf.Dataset(_rename(feeds, [port.any_name for port in model.inputs]))
    quantized = nncf.quantize(model, dataset, subset_size=len(feeds), model_type=kind)
    openvino.save_model(quantized, path, compress_to_fp16=False)


def to_dynamic_openvino(source: Path, path: Path) -> None:
    """OpenVINO scales the activations of such a model at run time, where the CPU gains by it."""
    compressed = nncf.compress_weights(openvino.Core().read_model(source))
    openvino.save_model(compressed, path, compress_to_fp16=False)


def quantize_convolutions(frozen: Any, floats: Path, feeds: list[Arrays], folder: Path) -> None:
    for form in "QDQ", "QOperator":
        for bits in WEIGHT_BITS:
            path = folder / f"{form.lower()}-{bits}-bits.onnx"
            attempt(to_static_onnx, floats / "model.onnx", feeds, form, bits, path)
    attempt(to_litert, frozen, feeds, folder / "static.tflite")
    # Which layers OpenVINO runs in int8 depends on the form that the model came in.
    for source in floats / "model.onnx", floats / "model.pb":
        attempt(to_static_openvino, source, feeds, None, folder / f"nncf-{source.suffix[1:]}.xml")
    attempt(convert.to_openvino, folder / "qdq-7-bits.onnx", folder / "qdq-7-bits.xml")


def quantize_minilm(frozen: Any, floats: Path, feeds: list[Arrays], folder: Path) -> None:
    published = Path(hf_hub_download(MINILM_ONNX, "onnx/model_quantized.onnx"))
    attempt(convert.to_static_onnx, published, feeds[0], folder / "published.onnx")
    for bits in WEIGHT_BITS:
        attempt(to_dynamic_onnx, floats / "fused.onnx", bits, folder / f"fused-{bits}-bits.onnx")
    attempt(to_litert, frozen, None, folder / "dynamic.tflite")
    source, kind = floats / "published.onnx", nncf.ModelType.TRANSFORMER
    attempt(to_dynamic_openvino, source, folder / "dynamic.xml")
    # NNCF's own recipe for transformers is static.
    attempt(to_static_openvino, source, feeds, kind, folder / "static.xml")


def convert_row(row: Row) -> None:
    folder = row.folder
    folder.mkdir(parents=True, exist_ok=True)
    convert.build_model(row)
    function, specs = convert.load(row.source)
    is_text = "input_ids" in specs
    samples = read_passages(row.sizes[-1]) if is_text else read_photographs()
    feeds, tests = split_samples(samples.calibration), split_samples(samples.test)
    frozen = convert.freeze(function, tests[0])
    expected = [frozen(*map(tf.constant, test.values()))[0] for test in tests]
    np.savez(folder / "inputs.npz", **tests[0])
    np.savez(folder / "expected.npz", expected[0])
    np.savez(folder / "samples.npz", **samples.test)
    np.save(folder / "answers.npy", np.concatenate(expected))
    if row.precision == "int8" and not is_text:
        np.savez(row.calibration, **samples.calibration)

    with tempfile.TemporaryDirectory() as temporary:
        floats = Path(temporary)
        for path in row.model_folder.glob("*.onnx"):
            convert.to_static_onnx(path, tests[0], floats / path.name)
        convert.to_graph(frozen, floats / "model.pb")
        if not is_text:
            convert.to_onnx(frozen, floats / "model.onnx")
        if row.precision == "bf16":  # OpenVINO lowers a float model as it loads it.
            for path in [*floats.glob("*.onnx"), floats / "model.pb"]:
                name = f"{path.name.replace('.', '-')}-bf16.xml"
                attempt(convert.to_openvino, path, folder / name)
        elif is_text:
            quantize_minilm(frozen, floats, feeds, folder)
        else:
            quantize_convolutions(frozen, floats, feeds, folder)
    convert.write_facts(row, convert.count_operations(frozen), tests[0])


if __name__ == "__main__":
    for row in pickle.load(sys.stdin.buffer):
        convert_row(row)
