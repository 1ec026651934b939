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
_OWN, _XNNPACK = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES, OpResolverType.AUTO
_ERRORS = (RuntimeError, ValueError)


def _gist(error: Exception) -> str:
    return " ".join(str(error).split())[:240]


def _refuse_overhang(interpreter: Any, route: Route) -> None:
    """LiteRT goes on after a window that does not fit, and its kernels then skip their work."""
    for tensor in interpreter.get_tensor_details(route.graph) if route.windowed else ():
        if tensor["index"] in route.windowed and 0 in tensor["shape"]:
            raise Rejected(f"the window of '{tensor['name']}' is larger than its input")


class Interpreted:
    def __init__(
        self, path: Path, routes: dict[str, Route], is_quantized: bool, needs_xnnpack: bool
    ) -> None:
        data, self._routes = path.read_bytes(), routes
        self._is_as_saved = all(route.key for route in routes.values())
        self._data = data if self._is_as_saved else rewrite(data, routes)
        self._kernels = _XNNPACK if needs_xnnpack else _OWN
        self._noise, self._turns = Noise(is_quantized), itertools.cycle([_XNNPACK, self._kernels])

    def _open(self, data: bytes, kernels: Any) -> Any:
        try:
            return Interpreter(
                model_content=data, num_threads=1, experimental_op_resolver_type=kernels
            )
        except _ERRORS as error:
            raise Unavailable(_gist(error)) from None

    def _shake(self, runner: Any, inputs: Arrays) -> Arrays:
        scales = {name: x["quantization"][0] for name, x in runner.get_input_details().items()}
        return {
            name: self._noise.shake_input(x, is_levels=x.dtype.kind in "iu" and scales[name] > 0)
            for name, x in inputs.items()
        }

    def _run(self, calls: Sequence[Call], kernels: Any, is_noisy: bool) -> list[Arrays]:
        # Each run has a new interpreter, since nothing resets a resource variable.
        data = self._noise.shake_model(self._data) if is_noisy else self._data
        interpreter, results = self._open(data, kernels), []
        try:
            runners = {
                entry: interpreter.get_signature_runner(route.key if self._is_as_saved else entry)
                for entry, route in self._routes.items()
            }
            for entry, inputs in calls:
                runner = runners[entry]
                results.append(runner(**self._shake(runner, inputs) if is_noisy else inputs))
                if not is_noisy:
                    _refuse_overhang(interpreter, self._routes[entry])
        except _ERRORS as error:
            raise Rejected(_gist(error)) from None
        return results

    def run(self, calls: Sequence[Call]) -> list[Arrays]:
        return self._run(calls, self._kernels, is_noisy=False)

    def run_noisy(self, calls: Sequence[Call]) -> list[Arrays]:
        try:
            return self._run(calls, next(self._turns), is_noisy=True)
        except Unavailable as error:
            raise Rejected(str(error)) from None
