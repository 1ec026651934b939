"""The gradients of direct calls. Each step that a tape has noted is differentiated as a graph."""

import functools
import itertools
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

from .._core import composite, dtypes
from .._core.arrays import Array
from .._core.calls import Call
from .._core.convert import to_index, to_tensor
from .._core.dtypes import DType
from .._core.function import Trace
from .._core.graph import Input
from .._core.program import Program, Store
from .._core.recording import CustomStep, OpStep, ProgramStep, Recording, Step
from .._core.shapes import Size
from .._core.slices import IndexedSlices
from .._core.tensor import Tensor, add_node, add_op
from .._core.variable import Variable
from . import creation
from .gradients import Slope, Source, differentiate, join_slices, to_seed

_Flags = tuple[bool, ...]


class _Snapshot(Store):
    """The values that variables had when a step ran."""

    def __init__(self, values: Mapping[Variable, Array]) -> None:
        self.values = values

    def get(self, variable: Variable) -> Array:
        return self.values[variable]

    def put(self, variable: Variable, value: Array) -> None:
        """The step has assigned it already."""


@functools.lru_cache(maxsize=4096)
def _trace_op(call: Call, signature: tuple[tuple[DType, tuple[Size, ...]], ...]) -> Program:
    with Trace().as_default() as graph:
        feeds = [
            add_node(graph, Input(), (dtypes.int64 if dtype is dtypes.index else dtype, dims))[0]
            for dtype, dims in signature
        ]
        operands = [
            to_index(feed) if dtype is dtypes.index else feed
            for feed, (dtype, _) in zip(feeds, signature, strict=True)
        ]
        results = add_op(graph, call, operands)
    return Program(feeds, results if isinstance(results, tuple) else [results])


def _as_program(step: OpStep) -> ProgramStep:
    """Equal sizes share a name, so one program serves all sizes that broadcast alike."""
    names: dict[int, Size] = {1: 1}

    def loosen(shape: Sequence[int]) -> tuple[Size, ...]:
        return tuple(names.setdefault(size, f"size{len(names)}") for size in shape)

    signature = tuple(
        (x.dtype, x.array.shape if i in step.static else loosen(x.array.shape))
        for i, x in enumerate(step.inputs)
    )
    feeds = [x.array for x in step.inputs]
    return ProgramStep(step.inputs, step.outputs, _trace_op(step.call, signature), feeds, {})


def _derive(
    program: Program, are_seeded: _Flags, are_wanted: _Flags
) -> tuple[Program, list[Slope]]:
    """Returns a program that also takes seeds, and the gradients whose parts it gives."""
    targets = list(itertools.compress(program.outputs, are_seeded))
    sources: list[Source] = [*program.feeds, *program.read]
    sources += [node.outputs[0] for node in program.captures]
    graph = targets[0].graph
    was_open, graph.body.is_open = graph.body.is_open, True
    try:
        with graph.as_default():
            seeds = [add_node(graph, Input(), (y.dtype, y.dims))[0] for y in targets]
            wanted = list(itertools.compress(sources, are_wanted))
            slopes = differentiate(graph, targets, seeds, wanted)
    finally:
        graph.body.is_open = was_open
    outputs = [part for part in composite.flatten(slopes) if part is not None]
    return Program([*program.feeds, *seeds], outputs, program.targets), slopes


_derived: weakref.WeakKeyDictionary[
    Program, dict[tuple[_Flags, _Flags], tuple[Program, list[Slope]]]
] = weakref.WeakKeyDictionary()


def _pull_program(step: ProgramStep, seeds: Sequence[Slope], are_wanted: _Flags) -> list[Slope]:
    key = tuple(seed is not None for seed in seeds), are_wanted
    known = _derived.setdefault(step.program, {})
    if key not in known:
        known[key] = _derive(step.program, *key)
    program, template = known[key]
    if not program.outputs:
        return [None] * len(are_wanted)
    given: list[Any] = [to_tensor(seed) for seed in seeds if seed is not None]
    results = iter(
        program.run_on_tape(
            [*step.inputs[: len(step.feeds)], *given],
            [*step.feeds, *(seed.array for seed in given)],
            _Snapshot(step.values),
        )
    )
    parts = (None if part is None else next(results) for part in composite.flatten(template))
    slopes = iter(composite.pack(template, parts))
    return [next(slopes) if is_wanted else None for is_wanted in are_wanted]


def _pull(step: Step, seeds: Sequence[Slope], are_wanted: _Flags) -> Sequence[Slope]:
    """Returns the gradients of the inputs of `step`, given those of its outputs."""
    if isinstance(step, OpStep):
        step = _as_program(step)
    if isinstance(step, ProgramStep):
        return _pull_program(step, seeds, are_wanted)
    if not isinstance(step, CustomStep):
        return seeds
    pairs = zip(seeds, step.outputs, strict=True)
    slopes = step.backward(
        [creation.zeros_like(y) if x is None else to_tensor(x) for x, y in pairs]
    )
    return [
        None if slope is None or not is_wanted else to_seed(slope, x)
        for slope, x, is_wanted in zip(slopes, step.inputs, are_wanted, strict=True)
    ]


def _add(first: Slope, second: Tensor | IndexedSlices) -> Tensor | IndexedSlices:
    if isinstance(first, IndexedSlices) and isinstance(second, IndexedSlices):
        return join_slices([first, second])
    return second if first is None else first + second


def replay(
    tape: Recording, targets: Sequence[Any], seeds: Sequence[Any], sources: Sequence[Any]
) -> list[Slope]:
    steps = list(tape.steps)
    varied = {id(source) for source in sources if id(source) in tape.tracked}
    for step in steps:
        if any(id(x) in varied for x in step.inputs):
            varied.update(id(y) for y in step.outputs if y.dtype.is_floating)

    slopes: dict[int, Slope] = {}
    for target, seed in zip(targets, seeds, strict=True):
        if id(target) in varied:
            slopes[id(target)] = _add(slopes.get(id(target)), to_seed(seed, target))
    kept = set(map(id, sources))
    for step in reversed(steps):
        given = [(slopes.get if id(y) in kept else slopes.pop)(id(y), None) for y in step.outputs]
        are_wanted = tuple(id(x) in varied for x in step.inputs)
        if any(are_wanted) and any(seed is not None for seed in given):
            for x, slope in zip(step.inputs, _pull(step, given, are_wanted), strict=True):
                if slope is not None:
                    slopes[id(x)] = _add(slopes.get(id(x)), slope)
    return [slopes.get(id(source)) for source in sources]
