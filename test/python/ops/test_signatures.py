"""An argument that is passed by position must mean what it does in TensorFlow."""

import inspect
from types import ModuleType

import latebind
import latebind.v1
import pytest
from against_tensorflow import tensorflow
from latebind._core.namespace import public_names


def positional(function):
    parameters = inspect.signature(function).parameters.values()
    return [x.name for x in parameters if x.kind is x.POSITIONAL_OR_KEYWORD]


def differences(ours, theirs):
    for name in sorted(set(public_names(ours)) - {"compat", "v1"}):
        one, other = getattr(ours, name), getattr(theirs, name, None)
        if isinstance(one, ModuleType):
            yield from differences(one, other)
        elif inspect.isfunction(one) and other:
            # Either may have more at the end, and TensorFlow may have more before a last `name`.
            mine = positional(one)
            pairs = zip(
                mine[:-1] if mine[-1:] == ["name"] else mine, positional(other), strict=False
            )
            if any(a != b for a, b in pairs):
                yield f"{ours.__name__}.{name}"


@pytest.mark.parametrize(
    ("ours", "theirs"), [(latebind, tensorflow), (latebind.v1, tensorflow.compat.v1)]
)
def test_parameters_have_the_same_order(ours, theirs):
    assert list(differences(ours, theirs)) == []
