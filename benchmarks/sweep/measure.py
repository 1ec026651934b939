"""Times one layer at one size in each runtime, in turns, on one thread."""

import contextlib
import functools
import statistics
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from time import process_time
from typing import Any

import latebind
import tensorflow as tf
from compare.runtimes import Loaded, aligned, onnx_runtime
from compare.worker import measure_error, time_calls
from onnxruntime.capi import onnxruntime_pybind11_state as ort
from tensorflow.core.protobuf.config_pb2 import CallableOptions

from .inputs import Size
from .layer import Layer, v1

ROUNDS, SECONDS_PER_SAMPLE = 9, 0.002
TOLERANCE = 1e-3
# tf2onnx leaves these out of the model, so ONNX Runtime would skip the work.
_CHECKS = {"Assert", "CheckNumerics"}
# Neither peer has every op.
_CANNOT_RUN = (
    RuntimeError,
    tf.errors.OpError,
    ort.Fail,
    ort.InvalidArgument,
    ort.InvalidGraph,
    ort.NoSuchFile,
    ort.NotImplemented,
)


@dataclass
class Row:
    layer: str
    size: str
    # By runtime. A peer is missing if it cannot run the layer, or gives another result.
    seconds: dict[str, float] = field(default_factory=dict)
    failure: str = ""

    @property
    def ratio(self) -> float:
        """Returns the faster peer's time over Latebind's."""
        peers = [time for runtime, time in self.seconds.items() if runtime != "latebind"]
        return 0 if self.failure else min(peers) / self.seconds["latebind"]


def _load_tensorflow(layer: Layer, size: Size, arrays: list[Any]) -> Loaded:
    graph = layer.build(size)
    # With no pool of threads between ops, they run in the caller, which is the cheapest call.
    config = v1.ConfigProto(intra_op_parallelism_threads=1, inter_op_parallelism_threads=-1)
    options = CallableOptions(feed=graph.inputs, fetch=graph.outputs)
    call = functools.partial(graph.start(config)._make_callable_from_options(options), *arrays)
    return Loaded(call, call)


def _load_latebind(library: Path, arrays: list[Any]) -> Loaded:
    if not library.exists():
        raise ValueError(Path(f"{library}.failed").read_text())
    call = functools.partial(latebind.load(library), *arrays)
    return Loaded(call, lambda: list(call().values()))


def _matches(layer: Layer, outputs: list[Any], expected: list[Any]) -> bool:
    if layer.is_random:
        return [x.shape for x in outputs] == [x.shape for x in expected]
    return measure_error(outputs, expected) <= TOLERANCE


def _time(models: dict[str, Loaded]) -> dict[str, float]:
    samples = {name: [time_calls(model.call, 1, process_time)] for name, model in models.items()}
    for _ in range(ROUNDS):
        for name, model in models.items():
            # The first call brings the runtime back into the caches.
            model.call()
            count = max(1, round(SECONDS_PER_SAMPLE / samples[name][-1]))
            samples[name].append(time_calls(model.call, count, process_time))
    return {name: statistics.median(times[1:]) for name, times in samples.items()}


def measure(layer: Layer, size: Size, library: Path, converted: Path) -> Row:
    arrays = []
    for array in layer.make_arrays(size):
        arrays.append(aligned(array.shape, array.dtype))
        arrays[-1][...] = array

    named = {str(position): array for position, array in enumerate(arrays)}
    peers: dict[str, Callable[[], Loaded]] = {
        "tensorflow": lambda: _load_tensorflow(layer, size, arrays),
        "onnxruntime": lambda: onnx_runtime(converted, named, 1),
    }
    if _CHECKS.intersection(layer.ops):
        del peers["onnxruntime"]
    models, expected = {}, None
    for name, load in peers.items():
        with contextlib.suppress(*_CANNOT_RUN):
            model = load()
            outputs = model.outputs()
            expected = expected or outputs
            if _matches(layer, outputs, expected):
                models[name] = model

    row = Row(layer.name, size.name)
    try:
        if not models or not expected:
            raise ValueError("no peer can run it")
        models["latebind"] = _load_latebind(library, arrays)
        if not _matches(layer, models["latebind"].outputs(), expected):
            raise ValueError("its result differs from the peer's")
        row.seconds = _time(models)
    except (ValueError, latebind.errors.OpError) as error:
        row.failure = str(error)
    return row
