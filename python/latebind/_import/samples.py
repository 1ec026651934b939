"""Makes up inputs for a model. Nothing says which are valid, so there are several kinds to try."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from .._core.arrays import Array
from .._core.description import TensorInfo, VariableInfo

# For each of two checks: the first dim, and the sizes to try for other dims. The first are odd,
# to reach the ends of vector loops; the later ones suit networks that halve an image many times.
_SIZES = ((1, (7, 32, 224, 4096)), (3, (20, 64, 256, 16384)))

_MAX_ELEMENTS = 1 << 20
_MAX_SPARSE_SIDE = 1 << 13


def _values(
    rng: np.random.Generator, dtype: str, shape: list[int], attempt: int, batch: int
) -> Array:
    """Later attempts suit more models, and test less."""
    if dtype == "bool":
        # A lone flag is most often is_training.
        return rng.random(shape) < 0.7 if shape else np.array(attempt == 2)
    if dtype.startswith("float"):
        if not shape:
            # A lone number is most often dropout's keep_prob, or its rate.
            return np.array((1, 0, 0.5)[attempt], dtype)
        draw = (
            rng.standard_normal(shape) if attempt == 0 else rng.uniform(0, 4 - 1.5 * attempt, shape)
        )
        return draw.astype(dtype)
    # Integers are most often pixels, indices, lengths or the size of the batch.
    low, high = ((0, 256) if dtype == "uint8" else (1, 7), (0, 2), (batch, batch + 1))[attempt]
    return rng.integers(low, high, shape).astype(dtype)


def _sparse_roles(inputs: Sequence[TensorInfo]) -> tuple[list[str], list[str]]:
    """Returns the inputs that look like the indices of sparse tensors, and like their shapes."""
    integers = {info.name: info.shape or [] for info in inputs if info.dtype == "int64"}
    vectors = [dims for dims in integers.values() if len(dims) == 1 and isinstance(dims[0], int)]
    indices = [name for name, dims in integers.items() if dims[1:] in vectors and dims[1] != 0]
    ranks = [integers[name][1:] for name in indices]
    return indices, [name for name, dims in integers.items() if dims in ranks]


def _sparse_samples(
    rng: np.random.Generator, inputs: Sequence[TensorInfo], sides: Iterable[int]
) -> Iterator[dict[str, Array]]:
    """A sparse tensor's sides and entries, and every dynamic dim, all get the same number."""
    indices, shapes = _sparse_roles(inputs)
    for side, attempt in itertools.product(sides if indices else (), range(3)):
        arrays = {}
        for info in inputs:
            shape = [dim if isinstance(dim, int) else side for dim in info.shape or ()]
            if info.name in shapes:
                arrays[info.name] = np.full(shape, side, np.int64)
            elif info.name in indices:
                # One entry in each row, so they are in order and none is there twice.
                arrays[info.name] = rng.integers(0, side, shape)
                arrays[info.name][:, 0] = np.arange(shape[0])
            else:
                arrays[info.name] = _values(rng, info.dtype, shape, attempt, side)
        yield arrays


def generate(
    inputs: Sequence[TensorInfo], variables: Sequence[VariableInfo], check: int
) -> Iterator[dict[str, Array]]:
    rng, (batch, lengths) = np.random.default_rng(check), _SIZES[check]
    # A sparse tensor is most often multiplied by weights, whose rows it must match.
    rows = [x.shape[0] for x in (*variables, *inputs) if x.shape and len(x.shape) > 1]
    sides = [n for n in (lengths[0], *rows) if isinstance(n, int) and 0 < n <= _MAX_SPARSE_SIDE]
    yield from _sparse_samples(rng, inputs, dict.fromkeys(sides))

    tried: list[list[list[int]]] = []
    for first, length in [*((batch, size) for size in lengths), (lengths[0], lengths[0])]:
        sizes: dict[int | str, int] = {}
        for info in inputs:
            for axis, dim in enumerate(info.shape or ()):
                # Unequal sizes tell a height from a width.
                other = length + 2 * axis if len(tried) == 0 and len(inputs) == 1 else length
                sizes.setdefault(dim, dim if isinstance(dim, int) else other if axis else first)
        shapes = [[sizes[dim] for dim in info.shape or ()] for info in inputs]
        if shapes in tried or (tried and max(map(np.prod, shapes)) > _MAX_ELEMENTS):
            continue
        tried.append(shapes)
        for attempt in range(3):
            yield {
                info.name: _values(rng, info.dtype, shape, attempt, first)
                for info, shape in zip(inputs, shapes, strict=True)
            }
