"""Makes up inputs for an entry. Nothing says which are valid, so there are several kinds to try."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..._core.arrays import Array
from ..._core.description import TensorInfo, VariableInfo
from .reference import Arrays


@dataclass
class Hints:
    """What the importer saw of an entry. It guides the check, and vouches for no value."""

    # For an input that is looked up in tables, the ids that each of them has.
    ids: dict[str, list[Sequence[int]]] = field(default_factory=dict)
    # How far fixed slices reach into dynamic dims.
    reaches: set[int] = field(default_factory=set)
    # The outputs that the values of the inputs play no part in, such as shapes.
    fixed_outputs: set[str] = field(default_factory=set)
    # Whether the framework may drop a dim of 1 that the library keeps.
    has_loose_ranks: bool = False


class Recipe(NamedTuple):
    """One kind of inputs. The defaults suit most models, and `_CHOICES` has the others."""

    length: int = 7
    batch: int = 1
    layout: str = "unequal"
    floats: str = "normal"
    scalars: str = "fraction"
    integers: str = "small"
    ids: str = "largest"
    flags: bool = False


# The first are odd, to reach the ends of vector loops. Others suit networks that halve an image.
_LENGTHS = (7, 20, 32, 48, 64, 96, 128, 224, 256, 384, 512, 1024, 2048, 4096, 16384, 65536, 262144)
_CHOICES: dict[str, tuple[Any, ...]] = {
    "batch": (1, 3),
    # Which dynamic dims are equal, and whether a first dim is a batch or another length.
    "layout": ("unequal", "equal", "no batch", "apart", "sparse"),
    "floats": ("normal", "fraction", "pixel", "wide"),
    # A lone number is most often dropout's keep_prob or its rate, and a lone flag is_training.
    "scalars": ("fraction", "one", "zero", "several", "wide"),
    "flags": (False, True),
    "integers": ("small", "bits", "batch", "length", "signed"),
    # A model may add to its ids, or look them up in several tables.
    "ids": ("largest", "smallest", "inner", "half", "plain"),
}
_RANGES = {
    "fraction": (0.05, 0.95),
    "pixel": (0, 255),
    "one": (1, 1),
    "zero": (0, 0),
    "several": (1.5, 4),
}

_MAX_ELEMENTS = 1 << 22
_MAX_SPARSE_SIDE = 1 << 13


def _spread(rng: np.random.Generator, ids: Sequence[int], count: int) -> Array:
    """Returns the first and last ids and others evenly between, with repeats of the first."""
    padding = count // 8
    places = np.linspace(0, len(ids) - 1, count - padding).round().astype(int)
    if count < 3:
        places = rng.choice([0, len(ids) - 1, int(rng.integers(len(ids)))], count)
    return np.array([ids[i] for i in rng.permutation([*places, *[0] * padding])], np.int64)


def _sparse_roles(inputs: Sequence[TensorInfo]) -> tuple[list[str], list[str]]:
    """Returns the inputs that look like the indices of sparse tensors, and like their shapes."""
    integers = {info.name: info.shape or [] for info in inputs if info.dtype == "int64"}
    vectors = [dims for dims in integers.values() if len(dims) == 1 and isinstance(dims[0], int)]
    indices = [name for name, dims in integers.items() if dims[1:] in vectors and dims[1] != 0]
    ranks = [integers[name][1:] for name in indices]
    return indices, [name for name, dims in integers.items() if dims in ranks]


class Sampler:
    def __init__(
        self, inputs: Sequence[TensorInfo], variables: Sequence[VariableInfo], hints: Hints
    ) -> None:
        self._inputs, self._hints = inputs, hints
        self._rng = np.random.default_rng(0)
        self._sparse_indices, self._sparse_shapes = _sparse_roles(inputs)
        # A sparse tensor is most often multiplied by weights, whose rows it must match.
        rows = [x.shape[0] for x in (*variables, *inputs) if x.shape and len(x.shape) > 1]
        sides = [n for n in rows if isinstance(n, int) and 0 < n <= _MAX_SPARSE_SIDE]
        self._sparse_sides = list(dict.fromkeys([_LENGTHS[0], *sides]))
        self._choices = {k: values for k, values in _CHOICES.items() if self._matters(k)}

    def _matters(self, choice: str) -> bool:
        return choice in ("batch", "layout") or any(
            choice == self._choice_for(info) or (choice == "ids" and info.name in self._hints.ids)
            for info in self._inputs
        )

    @staticmethod
    def _choice_for(info: TensorInfo) -> str | None:
        is_lone = all(dim == 1 for dim in info.shape or ())
        if info.dtype == "bool":
            return "flags" if is_lone else None
        return "integers" if "int" in info.dtype else "scalars" if is_lone else "floats"

    def shapes(self, recipe: Recipe) -> list[list[int]]:
        sizes: dict[str, int] = {}
        for info in self._inputs:
            for axis, dim in enumerate(info.shape or ()):
                if isinstance(dim, str) and dim not in sizes:
                    is_batch = axis == 0 and recipe.layout not in ("no batch", "sparse")
                    # Unequal sizes tell a height from a width.
                    step = {"unequal": 2 * axis, "apart": len(sizes)}.get(recipe.layout, 0)
                    sizes[dim] = (recipe.batch if is_batch else recipe.length) + step
        return [
            [sizes[d] if isinstance(d, str) else d for d in x.shape or ()] for x in self._inputs
        ]

    def size(self, recipe: Recipe) -> int:
        return sum(map(math.prod, self.shapes(recipe)))

    def key(self, recipe: Recipe) -> tuple[Any, ...]:
        """Recipes with one key give inputs of one kind."""
        side = recipe.length if recipe.layout == "sparse" else None
        return str(self.shapes(recipe)), side, *self.values_key(recipe)

    @staticmethod
    def values_key(recipe: Recipe) -> tuple[Any, ...]:
        return recipe.floats, recipe.scalars, recipe.integers, recipe.ids, recipe.flags

    def _is_feasible(self, recipe: Recipe) -> bool:
        limit = max(_MAX_ELEMENTS, 4 * self.size(Recipe()))
        is_possible = recipe.layout != "sparse" or bool(self._sparse_indices)
        return is_possible and self.size(recipe) <= limit

    def _changes(self, recipe: Recipe, count: int) -> Iterator[Recipe]:
        for names in itertools.combinations(self._choices, count):
            others = [[x for x in self._choices[n] if x != getattr(recipe, n)] for n in names]
            for values in itertools.product(*others):
                yield recipe._replace(**dict(zip(names, values, strict=True)))

    def search(self) -> Iterator[Recipe]:
        """Yields recipes in the order of how small and how usual they are."""
        base = Recipe(layout="sparse") if self._sparse_indices else Recipe()
        lengths = sorted({*_LENGTHS, *self._long_lengths()})
        ranked = [
            (rank + 2 * count, recipe._replace(length=length))
            for count in range(3)
            for recipe in self._changes(base, count)
            for rank, length in enumerate(
                self._sparse_sides if recipe.layout == "sparse" else lengths
            )
        ]
        ranked.sort(key=lambda pair: pair[0])
        return filter(self._is_feasible, (recipe for _, recipe in ranked))

    def _long_lengths(self) -> list[int]:
        """Slices may follow one another, and may come after a stride."""
        reaches = self._hints.reaches
        return [n + 9 for n in (max(reaches), 2 * sum(reaches))] if reaches else []

    def variations(self, recipe: Recipe) -> Iterator[Recipe]:
        """Yields what else is worth checking, given a recipe that the model takes."""
        longer = [n for n in _LENGTHS if n > recipe.length][:1] or [recipe.length]
        recipes = [
            recipe._replace(batch=3, length=longer[0]),
            *self._changes(recipe, 1),
            *(recipe._replace(batch=n, length=1, layout="equal") for n in _CHOICES["batch"]),
            # Enough for whole tiles, and a remainder.
            recipe._replace(batch=19, length=max(recipe.length, 67)),
            *(recipe._replace(length=n) for n in self._long_lengths() if n > recipe.length),
        ]
        return filter(self._is_feasible, recipes)

    def draw(self, recipe: Recipe) -> Arrays:
        shapes = self.shapes(recipe)
        return {
            info.name: np.asarray(self._values(info, shape, recipe, shapes), info.dtype)
            for info, shape in zip(self._inputs, shapes, strict=True)
        }

    def _values(
        self, info: TensorInfo, shape: list[int], recipe: Recipe, shapes: list[list[int]]
    ) -> Array:
        rng, choice = self._rng, self._choice_for(info)
        if recipe.layout == "sparse" and info.name in self._sparse_shapes:
            return np.full(shape, recipe.length)
        if recipe.layout == "sparse" and info.name in self._sparse_indices:
            # One entry in each row, so they are in order and none is there twice.
            indices = rng.integers(0, recipe.length, shape)
            indices[:, 0] = np.arange(shape[0])
            return indices
        if info.name in self._hints.ids and recipe.ids != "plain":
            return _spread(rng, self._ids(info, recipe.ids), math.prod(shape)).reshape(shape)
        if info.dtype == "bool":
            return np.full(shape, recipe.flags) if choice else np.array(rng.random(shape) < 0.7)
        if choice == "integers":
            return rng.integers(*self._integer_range(info, recipe, shapes), shape, endpoint=True)
        kind = recipe.scalars if choice == "scalars" else recipe.floats
        if kind in _RANGES:
            return rng.uniform(*_RANGES[kind], shape)
        return rng.normal(0, 8 if kind == "wide" else 1, shape)

    def _ids(self, info: TensorInfo, kind: str) -> Sequence[int]:
        ids = (max if kind == "largest" else min)(self._hints.ids[info.name], key=len)
        ids = {"inner": ids[1:-1], "half": ids[: len(ids) // 2]}.get(kind) or ids
        return ids[: np.iinfo(info.dtype).max + 1] if "int" in info.dtype else ids

    @staticmethod
    def _integer_range(
        info: TensorInfo, recipe: Recipe, shapes: list[list[int]]
    ) -> tuple[int, int]:
        """Integers are most often levels, counts, masks, lengths or the size of the batch."""
        batch, length = (*max(shapes, key=len), recipe.batch, recipe.length)[:2]
        limits = np.iinfo(info.dtype)
        is_level = info.dtype in ("uint8", "int8", "int16")
        return {
            "small": (limits.min, limits.max) if is_level else (1, 6),
            "bits": (0, 1),
            "batch": (batch, batch),
            "length": (length, length),
            "signed": (0, 9) if limits.min == 0 else (-9, 9),
        }[recipe.integers]
