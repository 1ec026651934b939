"""Describes a layer's inputs at two sizes. A pair stands for a small and a large dim."""

import enum
from collections.abc import Callable
from typing import Any

import numpy as np


class Size(enum.Enum):
    small = 0
    large = 1

    def of(self, dim: "Dim") -> int:
        return dim if isinstance(dim, int) else dim[self.value]


Dim = int | tuple[int, int]
Input = Callable[[np.random.Generator, Size], Any]

# The dims that most layers share.
TOKENS = (1, 1024)
WIDTH = 768
SIDE = (14, 112)
PHOTO = ((120, 1080), (160, 1920))
TABLE_ROWS = 30_000


def normal(*dims: Dim) -> Input:
    return lambda random, size: random.standard_normal([*map(size.of, dims)], np.float32)


def uniform(low: float, high: float, *dims: Dim) -> Input:
    return lambda random, size: np.float32(random.uniform(low, high, [*map(size.of, dims)]))


def below(limit: Dim, *dims: Dim, dtype: Any = np.int32) -> Input:
    return lambda random, size: random.integers(0, size.of(limit), [*map(size.of, dims)], dtype)


def distinct(limit: Dim, count: Dim) -> Input:
    return lambda random, size: np.int32(random.permutation(size.of(limit))[: size.of(count)])


def then(source: Input, change: Callable[[Any], Any]) -> Input:
    return lambda random, size: change(source(random, size))


def flags(*dims: Dim, share: float = 0.5) -> Input:
    return then(uniform(0, 1, *dims), lambda x: x < share)


def ordered(source: Input) -> Input:
    return then(source, np.sort)


def places(rows: Dim, columns: Dim, count: Dim) -> Input:
    """Makes the indices of a sparse matrix, in row-major order."""

    def make(random: np.random.Generator, size: Size) -> Any:
        flat = random.choice(size.of(rows) * size.of(columns), size.of(count), replace=False)
        return np.stack(np.divmod(np.sort(flat), size.of(columns)), 1)

    return make


def sizes(*dims: Dim, dtype: Any = np.int32) -> Input:
    return lambda _, size: np.array([*map(size.of, dims)], dtype)


def scalar(value: Dim, dtype: Any = np.int32) -> Input:
    return lambda _, size: np.array(size.of(value), dtype)


def weights(*shape: int) -> Any:
    """Returns a constant, which is the same each time, and keeps a product near 1."""
    values = np.random.default_rng(shape).standard_normal(shape, np.float32)
    return values / np.float32(np.prod(shape[:-1])) ** 0.5


# A transformer's activations, and a convolutional network's.
ROWS = normal(TOKENS, WIDTH)
POSITIVE_ROWS = uniform(0.1, 8, TOKENS, WIDTH)
FEATURES = normal(1, SIDE, SIDE, 64)
