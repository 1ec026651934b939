"""Says how to call a whole Keras model: what its inputs are, and the names of its outputs."""

import inspect
import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import tensorflow as tf

from ....._core.shapes import Dims
from ....errors import listing

# Each further input would double the ways to try.
_MOST_INPUTS_OF_MIXED_TYPES = 3
# Stands for a shape that was not saved.
_UNKNOWN = object()


class Function(NamedTuple):
    # TensorSpecs by name.
    inputs: dict[str, Any]
    # Takes tensors in the order of `inputs`, and returns tensors by name.
    call: Callable[..., dict[str, Any]]
    # Takes the same tensors, and returns the first argument of the model. A part has none.
    pack: Any = None


def network(layer: Any) -> Any:
    """Returns the graph of layers that a model is, or None if it is only code."""
    layer = getattr(layer, "_functional", layer)
    return layer if getattr(layer, "_nodes_by_depth", None) else None


def input_name(tensor: Any) -> str:
    return str(tensor._keras_history[0].name)


def input_structure(graph: Any) -> Any:
    return graph._inputs_struct if hasattr(graph, "_inputs_struct") else graph._nested_inputs


def name_outputs(model: Any, results: Any) -> dict[str, Any]:
    names = getattr(model, "output_names", None) or []
    if hasattr(model, "_functional"):
        names = [model.layers[-1].name]
    if isinstance(results, Mapping):
        groups = dict(results)
    elif len(names) == len(leaves := tf.nest.flatten(results)) == len(set(names)):
        groups = dict(zip(names, leaves, strict=True))
    else:
        groups = {"output": results}
    named: dict[str, Any] = {}
    for name, group in groups.items():
        leaves = [x for x in tf.nest.flatten(group) if x is not None]
        named |= {f"{name}_{i}" if len(leaves) > 1 else str(name): x for i, x in enumerate(leaves)}
    return named


def has_incidental_batch(model: Any) -> bool:
    """A model without an Input records the size of the first batch that it was given."""
    if network(model) is None:
        return True
    if not hasattr(model, "add"):
        return False
    name, first = input_name(model.inputs[0]), model.layers[0]
    if hasattr(model, "_functional"):
        # Keras 3 adds an Input that cannot be told from one that the author left unnamed.
        return bool(re.fullmatch(r"input_layer(_\d+)?", name))
    return name == f"{first.name}_input" and not hasattr(first, "_batch_input_shape")


def _stated(model: Any) -> Function:
    def pack(*tensors: Any) -> Any:
        values = dict(zip(map(id, model.inputs), tensors, strict=True))
        return tf.nest.map_structure(lambda x: values[id(x)], input_structure(network(model)))

    def call(*tensors: Any) -> dict[str, Any]:
        return name_outputs(model, model(pack(*tensors), training=False))

    inputs = {input_name(x): tf.TensorSpec(x.shape, x.dtype) for x in model.inputs}
    return Function(inputs, call, pack)


def _parameters(model: Any) -> list[str]:
    """Returns the names of the tensors that `call` cannot do without."""
    parameters = inspect.signature(model.call).parameters.values()
    named = [x for x in parameters if x.kind not in (x.VAR_POSITIONAL, x.VAR_KEYWORD)]
    needed = [x.name for x in named if x.default is x.empty and x.name != "training"]
    return needed or ["inputs"]


def _name_shapes(name: str, saved: Any, shapes: dict[str, Any]) -> Any:
    """Returns the structure with a name in place of each shape, which goes to `shapes`."""
    if isinstance(saved, Mapping):
        return {key: _name_shapes(str(key), x, shapes) for key, x in saved.items()}
    if saved is not _UNKNOWN and any(not isinstance(size, int | None) for size in saved):
        return [_name_shapes(f"{name}_{i}", x, shapes) for i, x in enumerate(saved)]
    shapes[name] = saved
    return name


def _layouts(model: Any, build_config: Any, given: list[str]) -> list[dict[str, Any]]:
    """Returns the shapes that the arguments of `call` may have."""
    parameters, config = _parameters(model), build_config or {}
    saved = {key.removesuffix("_shape"): x for key, x in config.get("shapes_dict", {}).items()}
    saved = saved or {parameters[0]: config.get("input_shape") or _UNKNOWN}
    if saved.get(parameters[0]) is _UNKNOWN and len(given) > len(parameters) == 1:
        return [
            {parameters[0]: x} for x in ([_UNKNOWN] * len(given), dict.fromkeys(given, _UNKNOWN))
        ]
    return [dict.fromkeys(parameters, _UNKNOWN) | saved]


def _calling(
    model: Any, arguments: dict[str, Any], names: Sequence[str], inputs: dict[str, Any]
) -> Function:
    def bind(tensors: Sequence[Any]) -> tuple[Any, dict[str, Any]]:
        values = dict(zip(names, tensors, strict=True))
        (_, first), *others = tf.nest.map_structure(values.get, arguments).items()
        return first, dict(others)

    def call(*tensors: Any) -> dict[str, Any]:
        first, others = bind(tensors)
        return name_outputs(model, model(first, **others, training=False))

    return Function(inputs, call, lambda *tensors: bind(tensors)[0])


def _unstated(model: Any, layout: dict[str, Any], given: Mapping[str, Dims]) -> Iterator[Function]:
    shapes: dict[str, Any] = {}
    arguments = {name: _name_shapes(name, saved, shapes) for name, saved in layout.items()}
    # Names that the model does not have are for the inputs that are left, in order.
    new, left = [x for x in given if x not in shapes], [x for x in shapes if x not in given]
    if new and len(new) != len(left):
        raise ValueError(
            f"the model '{model.name}' has no input '{new[0]}'; it has:{listing(list(shapes))}"
        )
    renamed = dict(zip(left, new, strict=False))
    stated = {}
    for name, saved in shapes.items():
        name = renamed.get(name, name)
        if (dims := given.get(name)) is not None:
            stated[name] = [size if isinstance(size, int) else None for size in dims]
        elif saved is _UNKNOWN:
            raise ValueError(
                f"the model '{model.name}' states no inputs, or not the shape of '{name}'. "
                f"Give it as in --input {name}=batch,784"
            )
        else:
            stated[name] = saved

    # Keras records no dtypes. An input is an integer if the model cannot take a float there.
    choices = [(x,) * len(stated) for x in (tf.float32, tf.int32)]
    if len(stated) <= _MOST_INPUTS_OF_MIXED_TYPES:
        choices = list(itertools.product((tf.float32, tf.int32), repeat=len(stated)))
    for dtypes in choices:
        specs = map(tf.TensorSpec, stated.values(), dtypes)
        yield _calling(model, arguments, [*shapes], dict(zip(stated, specs, strict=True)))


def ways_to_call(model: Any, build_config: Any, inputs: Mapping[str, Dims]) -> Iterator[Function]:
    """Yields the likeliest first. `inputs` are what the user named."""
    if network(model) is not None:
        yield _stated(model)
        return
    # The others are tensors inside the model.
    given = {name: dims for name, dims in inputs.items() if not re.search("[/:]", name)}
    for layout in _layouts(model, build_config, list(given)):
        yield from _unstated(model, layout, given)
