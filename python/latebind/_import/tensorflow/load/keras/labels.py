"""Works out from a Keras model's losses what a step takes as its labels."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import tensorflow as tf

from ....check.reference import Label, LabelKind
from .call import name_outputs


class Labels(NamedTuple):
    # In the structure of the model's outputs: the name of each one's label, or None.
    names: Any
    specs: dict[str, Any]
    infos: dict[str, Label]


def _losses_of(model: Any, outputs: Mapping[str, Any], flat: list[Any]) -> dict[str, Any]:
    """Returns the loss of each output that has one."""
    loss = model.loss
    if isinstance(loss, Mapping):
        losses = {name: loss.get(name) for name in outputs}
    elif isinstance(loss, list | tuple):
        by_tensor = dict(zip(map(id, flat), tf.nest.flatten(loss), strict=False))
        losses = {name: by_tensor.get(id(x)) for name, x in outputs.items()}
    else:
        losses = dict.fromkeys(outputs, loss)
    return {name: loss for name, loss in losses.items() if loss is not None}


def _kind_of(loss: Any) -> LabelKind:
    name = loss if isinstance(loss, str) else getattr(loss, "__name__", type(loss).__name__)
    if "sparse" in name.lower():
        return LabelKind.CLASS
    return LabelKind.ONE_HOT if "categorical" in name.lower() else LabelKind.VALUES


def find_labels(model: Any, results: Any) -> Labels:
    """`results` is what the model returns, as tensors of a graph."""
    # One tensor may be several outputs.
    results = tf.nest.map_structure(tf.identity, results)
    outputs = name_outputs(model, results)
    losses = _losses_of(model, outputs, tf.nest.flatten(results))
    names, specs, infos = {}, {}, {}
    for output, loss in losses.items():
        tensor = outputs[output]
        name = names[id(tensor)] = "y" if len(outputs) == 1 else f"y_{output}"
        infos[name] = Label(output, _kind_of(loss))
        if infos[name].kind is LabelKind.CLASS:
            specs[name] = tf.TensorSpec(tensor.shape[:-1], tf.int32)
        else:
            is_half = tensor.dtype.size == 2
            specs[name] = tf.TensorSpec(tensor.shape, tf.float32 if is_half else tensor.dtype)
    return Labels(tf.nest.map_structure(lambda x: names.get(id(x)), results), specs, infos)
