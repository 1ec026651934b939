"""What the public modules share."""

import functools
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any, NoReturn

from .emit import find_graph
from .graph import state
from .left_out import find_advice
from .session import get_default_graph

_BUILDING_PACKAGES = "latebind._ops.", "latebind._layers.", "latebind._training."


def public_names(module: ModuleType) -> list[str]:
    return sorted(name for name in vars(module) if not name.startswith("_"))


def _refuse_missing(module: ModuleType) -> None:
    def __getattr__(name: str) -> NoReturn:
        import difflib

        path = f"{module.__name__}.{name}"
        near = difflib.get_close_matches(name, public_names(module), 1, cutoff=0.8)
        hint = find_advice(path) or (near and f"did you mean '{near[0]}'?")
        raise AttributeError(f"Latebind does not support '{path}'" + (f"; {hint}" if hint else ""))

    vars(module)["__getattr__"] = __getattr__


def _in_graph(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        if state.graph:
            return function(*args, **kwargs)
        with (find_graph((*args, *kwargs.values())) or get_default_graph()).as_default():
            return function(*args, **kwargs)

    return wrapper


def finish(name: str) -> None:
    """Makes a public module say of a missing name that it is not supported.

    Under `latebind.v1`, also makes each op build in the default graph when no other is current.
    """
    module = sys.modules[name]
    _refuse_missing(module)
    if not (name + ".").startswith("latebind.v1."):
        return
    for key, value in list(vars(module).items()):
        if isinstance(value, FunctionType) and value.__module__.startswith(_BUILDING_PACKAGES):
            setattr(module, key, _in_graph(value))
