"""`GradientTape`."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any, Self

from .._core import composite, nest
from .._core.convert import invalid, rank_of, to_graph, to_tensor
from .._core.emit import op
from .._core.graph import Gradient, Graph, find_live, state
from .._core.recording import Recording, recording_on
from .._core.shapes import TensorSpec
from .._core.tensor import EagerTensor, Tensor
from .._core.variable import Variable
from . import arithmetic, creation, functional, logic, reductions, shaping
from .gradients import Slope, UnconnectedGradients, differentiate, fill_unconnected, through_parts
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
        for value in composite.flatten(tensor):
            if not isinstance(value, Tensor | Variable):
                raise ValueError(f"a tape can watch a tensor or a variable, not {value!r}")
            if state.graph and isinstance(value, EagerTensor):
                state.graph.captures[id(value)] = value = value.in_graph(state.graph)
            self._recording.watch(value)

    def watched_variables(self) -> tuple[Variable, ...]:
        return tuple(sorted(self._recording.variables, key=lambda variable: variable.serial))

    def _in_graph(
        self, graph: Graph, targets: Sequence[Any], seeds: Sequence[Any], sources: Sequence[Any]
    ) -> list[Slope]:
        tape = self._recording
        if any(isinstance(x, EagerTensor) and tape.tracks(x) for x in sources):
            raise invalid("a tape that watched direct calls cannot give a gradient in a graph")
        ys = [to_graph(graph, target) for target in targets]
        # What the tape did not see being computed has no history, except inside a gradient.
        steps = (node for node in tape.nodes if not isinstance(node, Gradient))
        used = [*ys, *(x for node in steps for x in node.operands)]
        unseen = {x for x in used if x.node and x.node not in tape.nodes and x.block.is_open}
        live = sorted(find_live(ys, unseen), key=lambda node: node.index)
        reached = dict.fromkeys([*ys, *(x for node in live for x in node.operands)])

        xs = [x if isinstance(x, Variable) else to_graph(graph, x) for x in sources]
        tracked = list(filter(tape.tracks, xs))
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
            slopes = through_parts(self._differentiate, targets, seeds, xs)
        return nest.pack_sequence_as(sources, fill_unconnected(slopes, xs, unconnected_gradients))

    def _stack_rows(self, y: Any, xs: Sequence[Any], first_axis: int, choice: Any) -> list[Any]:
        """Takes one gradient for each place in the dims of `y` from `first_axis` on, in a loop."""
        sizes = shaping.shape(y)[first_axis:]
        places = creation.range(reductions.reduce_prod(sizes))
        are_connected = [True] * len(xs)

        def take_row(place: Tensor) -> list[Tensor]:
            unit = shaping.reshape(arithmetic.cast(logic.equal(places, place), y.dtype), sizes)
            slopes = self._differentiate([y], [creation.zeros_like(y) + unit], xs)
            are_connected[:] = [slope is not None for slope in slopes]
            return list(map(to_tensor, fill_unconnected(slopes, xs, "zero")))

        specs = [TensorSpec(x.shape, x.dtype) for x in xs]
        with self._one_use():
            stacks = functional.map_fn(take_row, places, fn_output_signature=specs)

        def arrange(x: Any, rows: Tensor, is_connected: bool) -> Tensor | None:
            if not is_connected and UnconnectedGradients(choice) is UnconnectedGradients.NONE:
                return None
            if first_axis:
                rows = shaping.transpose(rows, [1, 0, *range(2, rank_of(rows))])
            shape = shaping.concat([shaping.shape(y), shaping.shape(x)[first_axis:]], 0)
            return shaping.reshape(rows, shape)

        return list(map(arrange, xs, stacks, are_connected))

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
