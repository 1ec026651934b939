"""Vets the config of a Keras model, which can name any code for Keras to load and call."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ....errors import listing
from .stock import (
    Stock,
    is_computing_function,
    is_computing_module,
    is_computing_op,
    is_keras_module,
)

OWN_LAYERS = (
    "Give a file that defines the model's own layers with --custom-objects FILE.py, or export the "
    "model as a SavedModel, which needs no Python code"
)

_TRAINING_KEYS = ("regularizer", "constraint")

_Object = dict[str, Any]


def objects_in(config: Any) -> Iterator[_Object]:
    """What the caller removes from an object is not visited."""
    pending = [config]
    while pending:
        item = pending.pop()
        if isinstance(item, dict) and "class_name" in item:
            yield item
        if isinstance(item, dict | list):
            pending += reversed(item.values() if isinstance(item, dict) else item)


def _options(item: _Object, key: str = "config") -> dict[str, Any]:
    options = item.get(key)
    return options if isinstance(options, dict) else {}


def _name(item: _Object) -> str:
    return str(item.get("config") if item["class_name"] == "function" else item["class_name"])


def _names(item: _Object) -> set[str]:
    """Returns the names that Keras may look the object up by."""
    registered = str(item.get("registered_name") or "function")
    return {_name(item)} | ({registered} - {"function"})


def _describe(item: _Object) -> str:
    name = _options(item).get("name")
    return _name(item) + (f" '{name}'" if name else "")


def stock_class_names(config: Any) -> set[str]:
    """An .h5 file names no modules, so any layer in it may be a namesake that its author wrote."""
    return {
        _name(item)
        for item in objects_in(config)
        if is_keras_module(str(item.get("module"))) or "trainable" not in _options(item)
    }


def _only_computes(item: _Object, stock: Stock) -> bool:
    """Keras 2 makes layers of the TensorFlow functions and ops that are applied to its tensors."""
    options, module = _options(item), str(item.get("module") or "keras")
    # A lookup layer takes a string for the path of a file to read.
    if isinstance(options.get("vocabulary"), str):
        return False
    names = _names(item) - stock.computing
    if names & {"TFOpLambda", "SlicingOpLambda"}:
        has_allowed_names = len(names) == 1 and is_computing_function(str(options.get("function")))
    elif names == {"TensorFlowOpLayer"}:
        has_allowed_names = is_computing_op(str(_options(options, "node_def").get("op")))
    else:
        has_allowed_names = not names
    return has_allowed_names and (is_keras_module(module) or is_computing_module(module))


def _is_own(item: _Object, own: Mapping[str, Any], stock: Stock) -> bool:
    """That the user's file imports Lambda does not make a Lambda the user's."""
    names = {name.rpartition(">")[2] for name in _names(item)}
    if not names <= own.keys():
        return False
    shared = [own[name] for name in names if name in stock.computing or name in stock.others]
    return not any(is_keras_module(str(getattr(x, "__module__", ""))) for x in shared)


def vet_config(
    path: Path,
    config: Any,
    stock: Stock,
    own: Mapping[str, Any],
    trusts_code: bool,
    trains: bool = False,
) -> None:
    """Refuses a config that names anything but `own` objects and stock ones that only compute.

    It also removes what the library will not use, which may be the author's own classes.
    """
    code, foreign = list[str](), list[str]()
    unused = ("initializer", *(() if trains else _TRAINING_KEYS))
    for item in objects_in(config):
        item.pop("compile_config", None)
        package = str(item.get("module") or "").partition(".")[0]
        is_own = _is_own(item, own, stock)
        if _only_computes(item, stock):
            # An option of the user's own layer may mean anything, whatever its name.
            if package or not is_own:
                for key in [key for key in _options(item) if key.endswith(unused)]:
                    del item["config"][key]
        elif is_own:
            # Keras is to take the user's definition, and import nothing.
            if package:
                item["module"] = None
        elif package not in ("", "builtins", "keras", "tensorflow", "tf_keras"):
            foreign.append(_describe(item))
        elif not trusts_code:
            is_stock = _names(item) <= stock.computing | stock.others
            (code if is_stock else foreign).append(_describe(item))
    if code:
        names = [name for name in code if name != "__lambda__"] or ["a lambda"]
        raise ValueError(
            f"loading '{path}' would run code, or read files, of its choosing:{listing(names)}\n"
            "If you trust the file, pass --trust-code"
        )
    if foreign:
        names = list(dict.fromkeys(foreign))
        raise ValueError(f"'{path}' needs code that is not in Keras:{listing(names)}\n{OWN_LAYERS}")
