"""The classes and functions of Keras and TensorFlow that do nothing but compute.

These are lists of what is known to be so. Whatever a later version adds elsewhere needs trust.
"""

import importlib
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import tensorflow as tf
from tensorflow.python.util import dispatch, tf_export

from ....ops import TABLE
from ...protos import op_def

# By where Keras 2 or 3 defines them.
_KERAS_CLASSES = re.compile(
    r"""(tf_)?keras\.src\.(
        layers\.(activations?|attention|convolutional|kernelized|locally_connected|merging
            |normalization|pooling|preprocessing|regularization|reshaping)
        | layers\.core\.(activation|\w*dense|\w*embedding|identity|input_layer|masking)
        | layers\.rnn\.(\w*(gru|lstm|rnn)\w*|bidirectional|time_distributed)
        | engine\.(base_layer\.Add(Loss|Metric)|functional\.Functional|input_layer|sequential
            |training)
        | models\.(functional|model|sequential)
        | activations | applications | legacy\.layers | ops | premade_models
        | constraints | initializers | losses | optimizers | regularizers
        | dtype_policies | mixed_precision\.policy | quantizers | random\.seed_generator
    )\b""",
    re.VERBOSE,
)
_TENSORFLOW_MODULES = re.compile(
    r"""tensorflow\.python\.(framework\.tensor_conversion | ops\.(
        (gen_)?(array|bincount|bitwise|check|clip|embedding|image|linalg|manip|math|nn|random
            |sort|sparse|special_math|spectral|stateless_random)_ops(_impl|_stack)?
        | linalg\.linalg_impl | nn_impl | signal\.\w+ | tensor_getitem_override
    ))""",
    re.VERBOSE,
)
# How Keras writes the values that JSON lacks.
_VALUE_TAGS = {
    *("__bytes__", "__ellipsis__", "__keras_tensor__", "__numpy__", "__slice__", "__tensor__"),
    *("__tuple__", "TensorShape", "TypeSpec"),
}
_LOOKUPS = {"deserialize", "get", "serialize"}


class Stock(NamedTuple):
    """The names by which a config may refer to what Keras has."""

    computing: set[str]
    # Such as Lambda, which runs what it holds.
    others: set[str]


def is_keras_module(module: str) -> bool:
    return module.partition(".")[0] in ("keras", "tf_keras")


def is_computing_module(module: str) -> bool:
    """Keras gives an activation of its own the module `builtins`."""
    return module == "builtins" or bool(_TENSORFLOW_MODULES.fullmatch(module))


def _classes(keras: Any) -> Iterator[tuple[str, type]]:
    """Yields each class that can be made from a config, under each of its names."""
    for path, module in list(sys.modules.items()):
        if path.partition(".")[0] == keras.__name__:
            for name, item in vars(module).items():
                if isinstance(item, type) and hasattr(item, "from_config"):
                    yield name, item


def _computes(kind: type) -> bool:
    return bool(_KERAS_CLASSES.match(f"{kind.__module__}.{kind.__name__}"))


def unlisted_layers(keras: Any, names: Collection[str]) -> dict[str, type]:
    """Returns the layers and operations of these names that Keras writes but cannot find again."""
    if keras.__name__ == "keras":
        base, is_listed = keras.Operation, vars(keras.layers).get
    else:
        table = importlib.import_module("tf_keras.src.layers.serialization")
        base, is_listed = keras.layers.Layer, table.get_builtin_layer
    found = defaultdict(set)
    for name, kind in _classes(keras):
        if name in names and issubclass(kind, base) and _computes(kind) and not is_listed(name):
            found[name].add(kind)
    return {name: kinds.pop() for name, kinds in found.items() if len(kinds) == 1}


def find_stock(keras: Any) -> Stock:
    stock = Stock({*_VALUE_TAGS}, {"__lambda__", "__typespec__", "CompositeTensor"})
    for name, kind in _classes(keras):
        (stock.computing if _computes(kind) else stock.others).add(name)
    for module in (keras.activations, keras.losses, getattr(keras, "ops", tf.nn), tf.nn, tf.math):
        for name, item in vars(module).items():
            if callable(item) and not isinstance(item, type) and name not in _LOOKUPS:
                stock.computing.update((name, getattr(item, "__name__", name)))
    return stock


def is_computing_function(symbol: str) -> bool:
    """Only a function with dispatchers can have become a layer by itself."""
    function = tf_export.get_symbol_from_name(symbol)
    has_dispatchers = hasattr(function, dispatch.FALLBACK_DISPATCH_ATTR)
    return has_dispatchers and bool(_TENSORFLOW_MODULES.fullmatch(function.__module__))


def is_computing_op(op: str) -> bool:
    return op in TABLE and not op_def(op).is_stateful
