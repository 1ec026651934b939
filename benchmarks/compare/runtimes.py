"""Loads a model in each runtime, with its inputs and outputs bound ahead of the call.

`Loaded.call` is the thinnest call that a runtime's Python binding has. Each loader imports its own
runtime, so that a process holds only one.
"""

import ctypes
import functools
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .rows import OUTPUT

Arrays = dict[str, Any]


class Loaded(NamedTuple):
    call: Callable[[], Any]
    # Calls the model, and returns its outputs.
    outputs: Callable[[], list[Any]]
    count_allocations: Callable[[], int] | None = None
    # Passes the inputs again after their values have changed, if the runtime has copied them.
    feed: Callable[[], None] = lambda: None


def aligned(shape: Any, dtype: Any) -> Any:
    """Returns an array that starts on a cache line."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.empty(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


def find_input(inputs: Arrays, name: str) -> Any:
    """Converters decorate the name input_N, each in its own way."""
    return list(inputs.values())[int(re.findall(r"input_(\d+)", name)[0])]


class _Tensor(ctypes.Structure):
    DTYPES = ("float32", "float64", "int32", "int64", "uint8", "bool")
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("dtype", ctypes.c_int32),
        ("rank", ctypes.c_int32),
        ("shape", ctypes.c_int64 * 16),
    )

    @property
    def dims(self) -> Any:
        return self.shape[: self.rank]

    @property
    def element(self) -> Any:
        return np.dtype(self.DTYPES[self.dtype])

    def read(self) -> Any:
        data = ctypes.string_at(self.data, int(np.prod(self.dims)) * self.element.itemsize)
        return np.frombuffer(data, self.element).reshape(self.dims)

    def bind(self, array: Any) -> None:
        self.array = array  # Keeps its memory alive.
        self.data, self.rank = array.ctypes.data, array.ndim
        self.dtype = self.DTYPES.index(array.dtype.name)
        self.shape[: array.ndim] = array.shape


def open_harness() -> ctypes.CDLL:
    harness = ctypes.CDLL(str(OUTPUT / "harness.so"))
    for function in (harness.load, harness.inferShapes, harness.invoke, harness.inputName):
        function.restype = ctypes.c_char_p
    harness.input.restype = harness.output.restype = ctypes.POINTER(_Tensor)
    harness.countAllocations.restype = harness.multiplyAndAdd.restype = ctypes.c_int64
    harness.multiplyAndAdd.argtypes = [ctypes.c_int64, ctypes.c_float]
    return harness


def latebind(path: Path, inputs: Arrays, threads: int, entry: str | None = None) -> Loaded:
    def check(failure: bytes | None) -> None:
        if failure:
            raise RuntimeError(failure.decode())

    harness = open_harness()
    check(harness.load(bytes(path), entry and entry.encode(), threads))
    for index in range(harness.countInputs()):
        name = harness.inputName(index).decode() if len(inputs) > 1 else next(iter(inputs))
        harness.input(index).contents.bind(inputs[name])
    check(harness.inferShapes())
    tensors = [harness.output(index).contents for index in range(harness.countOutputs())]
    for tensor in tensors:
        # The library lends an output whose shape depends on the data.
        if -1 not in tensor.dims:
            tensor.bind(aligned(tensor.dims, tensor.element))

    def outputs() -> list[Any]:
        check(harness.invoke())
        return [tensor.read() for tensor in tensors]

    return Loaded(harness.invoke, outputs, harness.countAllocations)


def onnx_runtime(path: Path, inputs: Arrays, threads: int) -> Loaded:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    binding = session.io_binding()

    def feed() -> None:
        for value in session.get_inputs():
            binding.bind_cpu_input(value.name, find_input(inputs, value.name))

    feed()
    for value in session.get_outputs():
        binding.bind_output(value.name)

    def outputs() -> list[Any]:
        session.run_with_iobinding(binding)
        return list(binding.copy_outputs_to_cpu())

    # The first call allocates the outputs, and later ones write to them.
    call = functools.partial(session._sess.run_with_iobinding, binding._iobinding, None)
    return Loaded(call, outputs, feed=feed)


def litert(path: Path, inputs: Arrays, threads: int) -> Loaded:
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(
        str(path), num_threads=threads, experimental_default_delegate_latest_features=True
    )
    interpreter.allocate_tensors()

    def feed() -> None:
        for detail in interpreter.get_input_details():
            interpreter.set_tensor(detail["index"], find_input(inputs, detail["name"]))

    feed()
    call = interpreter._interpreter.Invoke

    def outputs() -> list[Any]:
        call()
        return [interpreter.get_tensor(x["index"]) for x in interpreter.get_output_details()]

    return Loaded(call, outputs, feed=feed)


def openvino(path: Path, inputs: Arrays, threads: int) -> Loaded:
    import openvino as ov

    settings = {
        "INFERENCE_PRECISION_HINT": "bf16" if path.stem.endswith("-bf16") else "f32",
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": threads,
    }
    model = ov.Core().compile_model(path, "CPU", settings)
    request = model.create_infer_request()

    def feed() -> None:
        for port in model.inputs:
            request.get_tensor(port).data[...] = find_input(inputs, " ".join(port.names))

    feed()

    def outputs() -> list[Any]:
        return list(request.infer().values())

    # The base class's method leaves out the Python code that converts arguments.
    infer = ov._pyopenvino.InferRequest.infer
    return Loaded(functools.partial(infer, request, {}, True, False), outputs, feed=feed)


def tensorflow(path: Path, inputs: Arrays, threads: int, *, xla: bool = False) -> Loaded:
    # A frozen graph needs no Keras, which TensorFlow would spend seconds on importing.
    sys.modules["keras"] = None  # type: ignore[assignment]
    import tensorflow as tf
    from tensorflow.python.eager.wrap_function import function_from_graph_def

    tf.config.threading.set_intra_op_parallelism_threads(threads)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    graph = tf.compat.v1.GraphDef.FromString(path.read_bytes())
    names = json.loads(path.with_suffix(".outputs").read_text())
    feeds = [f"input_{index}:0" for index in range(len(inputs))]
    frozen = function_from_graph_def(graph, feeds, names)

    def model(*arguments: Any) -> Any:
        return frozen(*arguments)

    arguments = [tf.constant(array) for array in inputs.values()]
    traced = tf.function(model, jit_compile=xla, autograph=False).get_concrete_function(*arguments)
    call = functools.partial(traced._call_flat, arguments, traced.captured_inputs)
    return Loaded(call, lambda: [tensor.numpy() for tensor in call()])


def iree(path: Path, inputs: Arrays, threads: int) -> Loaded:
    import iree.runtime as rt

    rt.flags.parse_flags(f"--task_topology_group_count={threads}", "--device_allocator=caching")
    config = rt.Config("local-task" if threads > 1 else "local-sync")
    module = rt.load_vm_module(rt.VmModule.mmap(config.vm_instance, str(path)), config)
    function = module[next(x for x in module.vm_module.function_names if x.isidentifier())]
    arguments = [rt.asdevicearray(config.device, array) for array in inputs.values()]
    packed = rt.VmVariantList(len(arguments))
    for argument in arguments:
        packed.push_ref(argument._buffer_view.ref)
    invoke, entry = function._vm_context.invoke, function.vm_function

    def outputs() -> list[Any]:
        results = function(*arguments)
        return [x.to_host().copy() for x in (results if isinstance(results, tuple) else [results])]

    return Loaded(lambda: invoke(entry, packed, rt.VmVariantList(1)), outputs)


class Runtime(NamedTuple):
    title: str
    load: Callable[[Path, Arrays, int], Loaded]
    # A peer runs each of a row's files with this suffix, and its best time counts.
    suffix: str
    package: str
    precisions: tuple[str, ...] = ("f32",)


PEERS = {
    "onnxruntime": Runtime("ONNX Runtime", onnx_runtime, ".onnx", "onnxruntime", ("f32", "int8")),
    "litert": Runtime("LiteRT", litert, ".tflite", "ai-edge-litert", ("f32", "int8")),
    "openvino": Runtime("OpenVINO", openvino, ".xml", "openvino", ("f32", "int8", "bf16")),
    "tensorflow": Runtime("TensorFlow", tensorflow, ".pb", "tensorflow-cpu"),
    "xla": Runtime("XLA", functools.partial(tensorflow, xla=True), ".pb", "tensorflow-cpu"),
    "iree": Runtime("IREE", iree, ".vmfb", "iree-base-runtime"),
}
RUNTIMES = {
    "latebind": Runtime("Latebind", latebind, ".so", ""),
    "static": Runtime("Latebind, static dims", latebind, ".so", ""),
    **PEERS,
}


def select_peers(peers: list[str], precision: str) -> list[str]:
    return [peer for peer in peers if precision in PEERS[peer].precisions]
