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

_RANDOM = re.compile(r"Random.*|Bernoulli|Multinomial")
_LOOSE_ON_NAN = re.compile(r".*(Max|Min).*|TopK|Clip|Relu|Hard.*|Unique|Resize|GridSample|Cast.*")


class OnnxReference:
    def __init__(
        self, path: Path, outputs: Sequence[str], constants: Sequence[str], weights: Arrays
    ) -> None:
        if not all(map(importlib.util.find_spec, ("onnx", "onnxruntime"))):
            raise Unavailable("it is not installed; run pip install 'latebind[onnx]'")
        import onnx

        from .graphs import get_dtype, replace_initializers

        self._folder = path.parent
        self._model = onnx.load(path, format="protobuf", load_external_data=False)
        replace_initializers(self._model.graph, weights)
        self._outputs = list(outputs) or [x.name for x in self._model.graph.output]
        self._constants = {
            name: np.array(json.loads(text.lower()), get_dtype(self._model.graph, name))
            for name, _, text in (flag.rpartition("=") for flag in constants)
        }
        self._sessions: dict[bool, Any] = {}

    def traits(self) -> Traits:
        from .graphs import list_ops

        ops = list_ops(self._model)
        return Traits(
            has_state=False,
            is_random=any(map(_RANDOM.fullmatch, ops)),
            has_loops="Loop" in ops,
            is_loose_on_nan=any(map(_LOOSE_ON_NAN.fullmatch, ops)),
        )

    def _start(self, feed: Arrays, is_noisy: bool) -> Any:
        import onnxruntime

        from .graphs import cut
        from .noise import add_noise

        model = cut(self._model, feed, self._outputs)
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.add_session_config_entry(
            "session.model_external_initializers_file_folder_path", str(self._folder)
        )
        try:
            data = (add_noise(model) if is_noisy else model).SerializeToString()
            return onnxruntime.InferenceSession(data, options, ["CPUExecutionProvider"])
        except Exception as error:  # Its errors share no other base.
            raise Unavailable(str(error)) from None

    def _run(self, calls: Sequence[Call], seconds: float | None, is_noisy: bool) -> list[Arrays]:
        import onnxruntime

        feeds = [call.inputs | self._constants for call in calls]
        if is_noisy not in self._sessions:
            self._sessions[is_noisy] = self._start(feeds[0], is_noisy)
        session, options = self._sessions[is_noisy], onnxruntime.RunOptions()
        timer = threading.Timer(
            seconds or threading.TIMEOUT_MAX, setattr, (options, "terminate", True)
        )
        timer.start()
        try:
            results = [session.run(None, feed, options) for feed in feeds]
        except Exception as error:
            raise TimedOut if options.terminate else Rejected(str(error)) from None
        finally:
            timer.cancel()
        return [dict(zip(self._outputs, arrays, strict=True)) for arrays in results]

    def run(self, calls: Sequence[Call], seconds: float | None) -> list[Arrays]:
        return self._run(calls, seconds, is_noisy=False)

    def run_noisy(self, calls: Sequence[Call], seconds: float | None) -> list[Arrays]:
        return self._run(calls, seconds, is_noisy=True)

    def close(self) -> None:
        self._sessions.clear()
