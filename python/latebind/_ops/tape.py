"""`GradientTape`."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np

from .._core import nest
from .._core.convert import invalid, to_graph, to_tensor
from .._core.emit import op
from .._core.graph import Graph, Read, find_live, state
from .._core.recording import Recording, recording_on
from .._core.tensor import EagerTensor, Tensor
from .._core.variable import Variable
from . import creation, shaping
from .gradients import Slope, Source, UnconnectedGradients, differentiate, fill_unconnected
from .regions import user_code
from .replay import replay


class GradientTape:
    """Records the ops in its `with` block, so that their results can be differentiated."""

    def __init__(self, persistent: bool = False, watch_accessed_variables: bool = True) -> None:
        self._is_persistent, self._is_spent = persistent, False
        self._recording = Recording(watch_accessed_variables)

    def __enter__(self) -> Self:
        if self._recording in state.tapes:
            raise ValueError("this tape is recording already")
        state.tapes += (self._recording,)
        return self

    def __exit__(self, *_: object) -> None:
        state.tapes = self._other_tapes()

    def _other_tapes(self) -> tuple[Recording, ...]:
        return tuple(tape for tape in state.tapes if tape is not self._recording)

    @contextlib.contextmanager
    def stop_recording(self) -> Iterator[None]:
        with recording_on(*self._other_tapes()):
            yield

    def reset(self) -> None:
        old, self._recording = self._recording, Recording(self._recording.watches_variables)
        state.tapes = tuple(self._recording if tape is old else tape for tape in state.tapes)

    def watch(self, tensor: Any) -> None:
        for value in nest.flatten(tensor):
            if not isinstance(value, Tensor | Variable):
                raise ValueError(f"a tape can watch a tensor or a variable, not {value!r}")
            if state.graph and isinstance(value, EagerTensor):
                state.graph.captures[id(value)] = value = value.in_graph(state.graph)
            self._recording.watch(value)

    def watched_variables(self) -> tuple[Variable, ...]:
        tape = self._recording
        read = [node.variable for node in tape.nodes if isinstance(node, Read)]
        found = [
            *tape.tracked.values(),
            *(x for x in read if x.trainable and tape.watches_variables),
        ]
        variables = {x for x in found if isinstance(x, Variable)}
        return tuple(sorted(variables, key=lambda variable: variable.serial))

    def _in_graph(
        self, graph: Graph, targets: Sequence[Any], seeds: Sequence[Any], sources: Sequence[Any]
    ) -> list[Slope]:
        tape, variables = self._recording, set(self.watched_variables())
        ys = [to_graph(graph, target) for target in targets]
        # What the tape did not see being computed has no history.
        used = [*ys, *(x for node in tape.nodes for x in node.operands)]
        unseen = {x for x in used if x.node and x.node not in tape.nodes and x.block.is_open}
        live = sorted(find_live(ys, unseen), key=lambda node: node.index)
        reached = dict.fromkeys([*ys, *(x for node in live for x in node.operands)])

        def is_tracked(source: Source) -> bool:
            if isinstance(source, Variable) or id(source) in tape.tracked:
                return source in variables or id(source) in tape.tracked
            return source.node in tape.nodes and any(
                getattr(node, "variable", None) in variables
                or any(id(x) in tape.tracked for x in node.inputs)
                for node in find_live([source], unseen)
            )

        xs = [x if isinstance(x, Variable) else to_graph(graph, x) for x in sources]
        tracked = list(filter(is_tracked, xs))
        slopes = differentiate(graph, ys, seeds, tracked, [x for x in reached if x in unseen])
        return list(map(dict(zip(tracked, slopes, strict=True)).get, xs))

    @op("gradient_tape")
    def _differentiate(
        self, targets: Sequence[Any], seeds: Sequence[Any], sources: Sequence[Any]
    ) -> list[Slope]:
        for source in sources:
            if not isinstance(source, Tensor | Variable):
                raise TypeError(f"a source must be a tensor or a variable, not {source!r}")
        with recording_on(*(state.tapes if self._is_persistent else self._other_tapes())):
            if state.graph:
                return self._in_graph(state.graph, targets, seeds, sources)
            with user_code():
                ys = [y if isinstance(y, Variable) else to_tensor(y) for y in targets]
                return replay(self._recording, ys, seeds, sources)

    @contextlib.contextmanager
    def _one_use(self) -> Iterator[None]:
        if self._is_spent:
            raise RuntimeError("a tape gives one set of gradients, unless it is persistent")
        yield
        if not self._is_persistent:
            self._is_spent = True
            self._recording.steps.clear()
            state.tapes = self._other_tapes()

    def gradient(
        self,
        target: Any,
        sources: Any,
        output_gradients: Any = None,
        unconnected_gradients: Any = UnconnectedGradients.NONE,
    ) -> Any:
        """Returns the gradient of the sum of `target`, in the same nest as `sources`."""
        if target is None:
            raise TypeError("the target must be a tensor, or a nest of them, and not None")
        targets, xs = nest.flatten(target), nest.flatten(sources)
        seeds = [None] * len(targets)
        if output_gradients is not None:
            seeds = nest.flatten(output_gradients)
        if len(seeds) != len(targets):
            raise ValueError(f"there are {len(seeds)} output_gradients for {len(targets)} targets")
        with self._one_use():
            slopes = self._differentiate(targets, seeds, xs)
        return nest.pack_sequence_as(sources, fill_unconnected(slopes, xs, unconnected_gradients))

    def _stack_rows(self, y: Tensor, xs: Sequence[Any], first_axis: int, choice: Any) -> list[Any]:
        """Takes one gradient for each place in the dims of `y` from `first_axis` on."""
        sizes = y.shape[first_axis:]
        if not sizes.is_fully_defined():
            raise invalid(f"a Jacobian needs the sizes of its target, which has shape {y.shape}")
        units = np.eye(sizes.num_elements() or 0, dtype=y.dtype.numpy)
        seeds = (creation.zeros_like(y) + unit.reshape(sizes.as_list()) for unit in units)
        with self._one_use():
            rows = [fill_unconnected(self._differentiate([y], [x], xs), xs, choice) for x in seeds]

        def stack(x: Any, slopes: Sequence[Slope]) -> Tensor | None:
            if slopes[0] is None:
                return None
            shape = shaping.concat([shaping.shape(y), shaping.shape(x)[first_axis:]], 0)
            return shaping.reshape(shaping.stack(slopes, first_axis), shape)

        return [stack(x, slopes) for x, slopes in zip(xs, zip(*rows, strict=True), strict=True)]

    def jacobian(
        self,
        target: Any,
        sources: Any,
        unconnected_gradients: Any = UnconnectedGradients.NONE,
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Any:
        """Takes one gradient for each element of `target`, whatever the last two hints say."""
        rows = self._stack_rows(target, nest.flatten(sources), 0, unconnected_gradients)
        return nest.pack_sequence_as(sources, rows)

    def batch_jacobian(
        self,
        target: Any,
        source: Any,
        unconnected_gradients: Any = UnconnectedGradients.NONE,
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Any:
        return self._stack_rows(target, [source], 1, unconnected_gradients)[0]
