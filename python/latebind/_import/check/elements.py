"""Compares one output of one call, element by element."""

import ml_dtypes
import numpy as np

from ..._core.arrays import Array, kind_of, widen_halves
from .reference import NEGLIGIBLE

# An element may differ by this share of itself,
_RELATIVE = 2e-4
# and by this much, or by this share of the largest element if all are below 1.
_ABSOLUTE = 1e-5
# It may also differ by this many times as much as noise moves the framework's own result.
_NOISE_FACTOR = 10
# An element that only noise excuses by more than this share of the others was not compared.
_BLURRED = 1e-2
# The differences in a quantized output, taken together, may be this many times as large as noise.
_WHOLE_FACTOR = 3
# There, an element was not compared if it is off by this share of the output's standard deviation.
_COARSE_BLURRED = 0.5


def gaps(a: Array, b: Array) -> Array:
    """A NaN is no distance from another, and infinitely far from any number."""
    a, b = widen_halves(a), widen_halves(b)
    if a.dtype.kind != "f":
        # Large integers that differ may be one float.
        return np.where(a == b, 0, np.maximum(abs(a.astype(float) - b), 1))
    with np.errstate(invalid="ignore", over="ignore"):
        distances = np.nan_to_num(abs(a - b), nan=np.inf, posinf=np.inf)
    return np.where((a == b) | (np.isnan(a) & np.isnan(b)), 0, distances)


def _magnitudes(x: Array) -> Array:
    return np.where(np.isfinite(x), abs(widen_halves(x)), 0)


def allowance(want: Array) -> Array:
    """No element widens another's allowance past `_ABSOLUTE`, however large it is."""
    if kind_of(want) != "f":
        return np.zeros(want.shape)
    # A half may also be rounded to the next one.
    sizes, limits = _magnitudes(want), ml_dtypes.finfo(want.dtype)
    least = max(NEGLIGIBLE, float(limits.smallest_subnormal))
    floor = max(_ABSOLUTE * min(1, sizes.max(initial=0)), least)
    return np.asarray(max(_RELATIVE, float(limits.eps)) * sizes + floor)


def differ(a: Array, b: Array) -> bool:
    """Compares as many elements as both have."""
    a, b = a.ravel()[: b.size], b.ravel()[: a.size]
    return bool((gaps(a, b) > allowance(b)).any())


class Comparison:
    """Starts with every difference unexplained. Further runs of the framework excuse some."""

    def __init__(self, got: Array, want: Array) -> None:
        self.got, self.want = got, want
        self.has_shape = got.shape == want.shape and got.dtype == want.dtype
        self.gaps = gaps(got, want) if self.has_shape else np.full(want.shape, np.inf)
        self.allowed = allowance(want)
        # It grows for the elements that turn out to be random.
        self._leeway = self.allowed
        self.unexplained = np.array(self.gaps > self.allowed)
        self.random, self.borderline = np.zeros(want.shape, bool), np.zeros(want.shape, bool)
        self._is_shape_unexplained = not self.has_shape
        # The first noisy result of each shape.
        self._noisy: dict[tuple[int, ...], Array] = {}

    @property
    def faults(self) -> int:
        return int(self.unexplained.sum()) + self._is_shape_unexplained

    @property
    def compared(self) -> Array:
        """Where a number of the library's was held to the framework's."""
        return np.asarray(np.isfinite(self.want) & ~self.random & ~self.borderline)

    def _excuse(self, elements: Array, reason: Array) -> None:
        reason |= elements
        self.unexplained &= ~elements

    def _excuse_shape(self, reason: Array) -> None:
        """With another count of elements, none can be told which of the framework's it is."""
        self._is_shape_unexplained = False
        self._excuse(np.ones(self.want.shape, bool), reason)

    def note_redraw(self, again: Array) -> None:
        """`again` is what the framework gives when it draws other random numbers."""
        if again.shape != self.want.shape:
            self._excuse_shape(self.random)
            return
        moved = gaps(again, self.want)
        is_drawn = moved > self.allowed / 100
        self.random |= is_drawn
        # A little noise on top of a float does not excuse the float.
        spread = _NOISE_FACTOR * moved.astype(float) if kind_of(again) == "f" else np.inf
        self._leeway = np.maximum(self._leeway, np.where(is_drawn, spread, 0))
        self.unexplained &= self.gaps > self._leeway

    def note_own_redraw(self, again: Array) -> None:
        """A rare draw of the library's, which the framework never makes, does not come again."""
        if again.shape == self.want.shape and self.has_shape:
            self._excuse(self.unexplained & (gaps(again, self.want) <= self._leeway), self.random)

    def note_noisy(self, noisy: Array) -> None:
        """Noisy runs are compared with each other, so that only noise can excuse an element."""
        first = self._noisy.setdefault(noisy.shape, noisy)
        if len(self._noisy) > 1 and self._is_shape_unexplained:
            self._excuse_shape(self.borderline)
        if noisy.shape != self.want.shape or not self.has_shape:
            return
        moved = gaps(noisy, first)
        if kind_of(self.want) != "f":
            self._excuse(self.unexplained & (moved > 0), self.borderline)
            return
        excused = self.unexplained & (self.gaps / _NOISE_FACTOR <= moved)
        self.unexplained &= ~excused
        self.borderline |= excused & (self.gaps > _BLURRED * max(_magnitudes(self.want).mean(), 1))

    def largest_gap(self) -> tuple[float, float]:
        """Returns it with the magnitude of its element."""
        if not self.want.size:
            return 0, 0
        counted = np.where(self.compared, self.gaps, 0)
        return float(counted.max()), abs(float(self.want.flat[counted.argmax()]))

    def describe_fault(self) -> str:
        got, want = self.got, self.want
        if got.dtype != want.dtype:
            return f"is {got.dtype}, not {want.dtype}"
        if not self.has_shape:
            return f"has shape {list(got.shape)}, not {list(want.shape)}"
        worst = np.where(self.unexplained, self.gaps, -1).argmax()
        place = [int(i) for i in np.unravel_index(worst, want.shape)]
        return (
            f"differs by {self.gaps.flat[worst]:.3g}{f' at {place}' if place else ''}, where it is "
            f"{got.flat[worst]!s} and not {want.flat[worst]!s}. Of its {want.size:,} elements, "
            f"{self.faults:,} {'is' if self.faults == 1 else 'are'} wrong."
        )


def _root_mean_square(x: Array) -> float:
    return float(np.linalg.norm(x.astype(float).ravel()) / np.sqrt(max(x.size, 1)))


class CoarseComparison(Comparison):
    """For an output of a model that rounds to halves or to levels. Its own are `step` apart.

    An element may differ by a level. Beyond that, noise moves nearly every element, so what tells
    a fault is the size of the differences: that of all together, and that of each.
    """

    def __init__(self, got: Array, want: Array, step: float) -> None:
        super().__init__(got, want)
        self._leeway = self.allowed + step
        self.unexplained &= self.gaps > self._leeway
        # An integer without levels is an index or a flag, so all wrong values are equally wrong.
        self._is_choice = kind_of(want) != "f" and not step
        # The most that noise has moved each element, and the whole output.
        self._moved, self._noise = np.zeros(want.shape), 0.0

    def _sizes(self, differences: Array) -> Array:
        return np.minimum(differences, 1) if self._is_choice else _magnitudes(differences)

    def note_noisy(self, noisy: Array) -> None:
        if noisy.shape != self.want.shape or not self.has_shape:
            super().note_noisy(noisy)
            return
        moved = self._sizes(gaps(noisy, self.want))
        self._moved = np.maximum(self._moved, moved)
        self._noise = max(self._noise, _root_mean_square(moved))
        excess = np.where(self.gaps > self._leeway, self.gaps - self._leeway, 0)
        if _root_mean_square(self._sizes(excess)) > _WHOLE_FACTOR * self._noise:
            return
        if self._is_choice:
            self._excuse(self.unexplained.copy(), self.borderline)
        elif self.unexplained.any():
            # A few runs may by chance leave an element still.
            reach = _NOISE_FACTOR * np.maximum(self._moved, self._noise)
            excused = self.unexplained & (excess <= reach)
            self.unexplained &= ~excused
            spread = np.where(np.isfinite(self.want), widen_halves(self.want), 0).std(dtype=float)
            self.borderline |= excused & (excess > _COARSE_BLURRED * spread)
