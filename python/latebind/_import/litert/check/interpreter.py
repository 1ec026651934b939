"""Calls LiteRT's interpreter. This runs in a child process, since that may crash or hang."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ai_edge_litert.interpreter import Interpreter, OpResolverType

from ...check.reference import Arrays, Call, Rejected, Unavailable
from .noise import Noise
from .route import Route, rewrite

# LiteRT's own kernels define the ops. XNNPACK, which it uses by default, has a few that they lack.
_KERNELS = (OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES, OpResolverType.AUTO)
_ERRORS = (RuntimeError, ValueError)


def _gist(error: Exception) -> str:
    return " ".join(str(error).split())[:240]


class Interpreted:
    def __init__(
        self, path: Path, keys: dict[str, str], routes: dict[str, Route], is_quantized: bool
    ) -> None:
        """`keys` has each entry's signature. The file is run as it is unless there are `routes`."""
        data = path.read_bytes()
        self._data, self._keys = rewrite(data, routes) if routes else data, keys
        self._noise, self._turns = Noise(is_quantized), itertools.cycle(_KERNELS[::-1])

    def _open(self, data: bytes, kernels: Any) -> dict[str, Any]:
        """Each run has a new interpreter, since nothing resets a resource variable."""
        try:
            interpreter = Interpreter(
                model_content=data, num_threads=1, experimental_op_resolver_type=kernels
            )
            return {entry: interpreter.get_signature_runner(x) for entry, x in self._keys.items()}
        except _ERRORS as error:
            raise Unavailable(_gist(error)) from None

    def _call(self, runner: Any, inputs: Arrays, is_noisy: bool) -> Arrays:
        if is_noisy:
            scales = {name: x["quantization"][0] for name, x in runner.get_input_details().items()}
            inputs = {
                name: self._noise.shake_input(x, x.dtype.kind in "iu" and scales[name] > 0)
                for name, x in inputs.items()
            }
        try:
            return dict(runner(**inputs))
        except _ERRORS as error:
            raise Rejected(_gist(error)) from None

    def _run(self, calls: Sequence[Call], kernels: Any, is_noisy: bool) -> list[Arrays]:
        runners = self._open(
            self._noise.shake_model(self._data) if is_noisy else self._data, kernels
        )
        return [self._call(runners[call.entry], call.inputs, is_noisy) for call in calls]

    def run(self, calls: Sequence[Call]) -> list[Arrays]:
        try:
            return self._run(calls, _KERNELS[0], is_noisy=False)
        except Rejected as refusal:
            # A kernel that refuses its operands' types does so before it runs.
            if "failed to prepare" not in str(refusal):
                raise
        return self._run(calls, _KERNELS[1], is_noisy=False)

    def run_noisy(self, calls: Sequence[Call]) -> list[Arrays]:
        try:
            return self._run(calls, next(self._turns), is_noisy=True)
        except Unavailable as error:
            raise Rejected(str(error)) from None
