"""Runs a model in ONNX Runtime, for the check."""

import importlib.util
import json
import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..check.reference import Arrays, Call, Rejected, TimedOut, Traits, Unavailable
from ..options import Flags

_RANDOM = re.compile(r"Random.*|Bernoulli|Multinomial")
_LOOSE_ON_NAN = re.compile(
    r".*(Max|Min).*|TopK|Clip|Relu|Hard.*|Unique|Resize|GridSample|Cast.*|IsNaN"
)


class OnnxReference:
    def __init__(self, path: Path, flags: Flags, weights: Arrays) -> None:
        if not all(map(importlib.util.find_spec, ("onnx", "onnxruntime"))):
            raise Unavailable("it is not installed; run pip install 'latebind[onnx]'")
        import onnx

        from .graphs import get_dtype, replace_initializers
        from .levels import find_steps
        from .state import make_first_state, tie_states

        self._folder = path.parent
        self._model = onnx.load(path, format="protobuf", load_external_data=False)
        replace_initializers(self._model.graph, weights)
        graph = self._model.graph
        self._ties = tie_states(graph, flags.state)
        self._first_state = make_first_state(graph, self._ties, flags.input)
        self._cache_length = flags.cache_length
        self._outputs = flags.output or [
            x.name for x in graph.output if x.name not in self._ties.values()
        ]
        self._constants = {
            name: np.array(json.loads(text.lower()), get_dtype(graph, name))
            for name, _, text in (flag.rpartition("=") for flag in flags.set)
        }
        self._steps = find_steps(self._model, self._outputs)
        self._pooled: list[tuple[str, list[int]]] = []
        self._sessions: dict[bool, Any] = {}

    def traits(self) -> Traits:
        from .graphs import list_ops

        ops = list_ops(self._model)
        return Traits(
            has_state=bool(self._ties),
            is_random=any(map(_RANDOM.fullmatch, ops)),
            has_loops="Loop" in ops,
            is_loose_on_nan=any(map(_LOOSE_ON_NAN.fullmatch, ops)),
            steps={("main", name): step for name, step in self._steps.items()},
        )

    def _open(self, model: Any) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.add_session_config_entry(
            "session.model_external_initializers_file_folder_path", str(self._folder)
        )
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"]
        )

    def _state_types(self, model: Any) -> Any:
        """Returns a copy that states the types of its inner tensors."""
        import onnx

        if any(node.domain == "com.microsoft" for node in model.graph.node):
            # Only ONNX Runtime knows what its own ops give, and it tells the types of outputs.
            outputs, count = model.graph.output, len(model.graph.output)
            inner = {name for node in model.graph.node for name in node.output if name}
            outputs.extend(onnx.ValueInfoProto(name=x) for x in inner - {x.name for x in outputs})
            for output in self._open(model).get_outputs():
                if match := re.fullmatch(r"tensor\((\w+)\)", output.type):
                    dtype = onnx.TensorProto.DataType.Value(match[1].upper())
                    model.graph.value_info.add(name=output.name).type.tensor_type.elem_type = dtype
            del outputs[count:]
        return onnx.shape_inference.infer_shapes(model)

    def _start(self, feed: Arrays, is_noisy: bool) -> Any:
        from .graphs import cut, list_ops, list_pooled
        from .levels import PRODUCTS, avoid_saturation
        from .noise import add_noise

        model = cut(self._model, feed, list(dict.fromkeys([*self._outputs, *self._ties.values()])))
        self._pooled = list(list_pooled(model.graph))
        for name in dict(self._pooled).keys() - {x.name for x in model.graph.output}:
            model.graph.output.add(name=name)
        try:
            if is_noisy or list_ops(model) & PRODUCTS:
                model = self._state_types(model)
                avoid_saturation(model.graph)
            if is_noisy:
                add_noise(model)
            return self._open(model)
        except Exception as error:  # Its errors share no other base.
            raise Unavailable(str(error)) from None

    def _refuse_overhang(self, outputs: Arrays) -> None:
        """ONNX Runtime pools a window that does not fit, where ONNX's formula gives nothing."""
        for name, least in self._pooled:
            if np.less(outputs[name].shape[2:], least).any():
                raise ValueError(f"'{name}' is smaller than the window that pools it")

    def _keep(self, outputs: Arrays) -> Arrays:
        """Returns the next state. Only a dim that starts empty may change."""
        state = {name: outputs[output] for name, output in self._ties.items()}
        for name, array in state.items():
            sizes = zip(self._first_state[name].shape, array.shape, strict=True)
            if any(size != first if first else size > self._cache_length for first, size in sizes):
                raise ValueError(f"the state '{name}' cannot have shape {array.shape}")
        return state

    def _run(self, calls: Sequence[Call], seconds: float | None, is_noisy: bool) -> list[Arrays]:
        import onnxruntime

        feeds, state = [call.inputs | self._constants for call in calls], self._first_state
        if is_noisy not in self._sessions:
            self._sessions[is_noisy] = self._start(feeds[0] | state, is_noisy)
        session, options = self._sessions[is_noisy], onnxruntime.RunOptions()
        timer = threading.Timer(
            seconds or threading.TIMEOUT_MAX, setattr, (options, "terminate", True)
        )
        timer.start()
        names, results = [x.name for x in session.get_outputs()], []
        try:
            for feed in feeds:
                arrays = dict(zip(names, session.run(None, feed | state, options), strict=True))
                self._refuse_overhang(arrays)
                state = self._keep(arrays)
                results.append({name: arrays[name] for name in self._outputs})
        except Exception as error:
            raise TimedOut if options.terminate else Rejected(str(error)) from None
        finally:
            timer.cancel()
        return results

    def run(self, calls: Sequence[Call], seconds: float | None) -> list[Arrays]:
        return self._run(calls, seconds, is_noisy=False)

    def run_noisy(self, calls: Sequence[Call], seconds: float | None) -> list[Arrays]:
        return self._run(calls, seconds, is_noisy=True)

    def close(self) -> None:
        self._sessions.clear()
