"""Gradients of the tensors of a graph, and functions that have gradients of their own."""

import enum
import itertools
from collections.abc import Callable, Collection, Sequence
from typing import Any

from .._core import composite
from .._core.convert import invalid, to_graph, to_tensor
from .._core.emit import op
from .._core.graph import Gradient, Graph, Node, Op, Read, find_live, state
from .._core.program import find_connected
from .._core.slices import IndexedSlices
from .._core.tensor import GraphTensor, Tensor, TensorLike, add_node
from .._core.variable import Variable
from . import arithmetic, creation, shaping
from .complex import Complex, to_complex

Source = GraphTensor | Variable
Slope = Tensor | IndexedSlices | None


class UnconnectedGradients(enum.Enum):
    NONE = "none"
    ZERO = "zero"


def fill_unconnected(slopes: Sequence[Slope], sources: Sequence[Any], choice: Any) -> list[Slope]:
    if UnconnectedGradients(choice) is UnconnectedGradients.NONE:
        return list(slopes)
    pairs = zip(slopes, sources, strict=True)
    return [creation.zeros_like(source) if slope is None else slope for slope, source in pairs]


def to_seed(seed: TensorLike, target: Tensor) -> Tensor:
    if seed is None:
        return creation.ones_like(target)
    tensor = to_tensor(seed, target.dtype)
    if not tensor.shape.is_compatible_with(target.shape):
        raise invalid(
            f"a tensor of shape {target.shape} cannot have a gradient of shape {tensor.shape}"
        )
    return tensor


def as_source(graph: Graph, source: Source) -> GraphTensor:
    return source.as_source(graph) if isinstance(source, Variable) else source


def _find_lookups(
    sources: Sequence[Source], targets: Sequence[GraphTensor], stops: Collection[GraphTensor]
) -> dict[Source, list[Node]]:
    """Returns the gathers of each source that has no other use than to have rows gathered."""

    def origin(tensor: GraphTensor) -> Source:
        is_read = isinstance(tensor.node, Read) and tensor not in stops
        return tensor.node.variable if is_read else tensor  # type: ignore[union-attr]

    def is_lookup(node: Node) -> bool:
        is_gather = isinstance(node, Op) and node.call.name == "gather"
        return is_gather and not any(node.call.args[2:]) and node.block.is_open  # type: ignore[attr-defined]

    uses: dict[Source, list[Node]] = {source: [] for source in sources}
    for node in sorted(find_live(targets, stops), key=lambda node: node.index):
        for tensor in node.operands:
            uses.get(origin(tensor), []).append(node)
    whole = set(map(origin, targets))
    return {
        source: nodes
        for source, nodes in uses.items()
        if nodes and source not in whole and all(map(is_lookup, nodes))
    }


def _to_slices(dense: Tensor, rows: Sequence[tuple[Node, Tensor]]) -> IndexedSlices:
    # A session would compute all of `dense` just to read its shape.
    shape = to_tensor(dense.shape) if dense.shape.is_fully_defined() else shaping.shape(dense)
    row_shape = shaping.concat([[-1], shape[1:]], 0)
    values = [shaping.reshape(slope, row_shape) for _, slope in rows]
    indices = [shaping.reshape(gather.inputs[1], [-1]) for gather, _ in rows]
    slices = join_slices(
        [IndexedSlices(*pair, shape) for pair in zip(values, indices, strict=True)]
    )
    slices.dense = dense
    return slices


def join_slices(parts: Sequence[IndexedSlices]) -> IndexedSlices:
    if len(parts) == 1:
        return parts[0]
    kind = max((part.indices.dtype for part in parts), key=lambda dtype: dtype.size)
    return IndexedSlices(
        shaping.concat([part.values for part in parts], 0),
        shaping.concat([arithmetic.cast(part.indices, kind) for part in parts], 0),
        parts[0].dense_shape,
    )


def _add_gradient(
    graph: Graph,
    targets: Sequence[GraphTensor],
    seeds: Sequence[GraphTensor],
    sources: Sequence[Source],
    stops: Sequence[GraphTensor],
) -> dict[Source, Tensor]:
    """Returns the gradient of each of `sources` that a target depends on."""

    def add(tensors: Sequence[GraphTensor]) -> Gradient:
        node = Gradient(targets, seeds, tensors, stops)
        add_node(graph, node, *[(tensor.dtype, tensor.dims) for tensor in tensors])
        return node

    tensors = [as_source(graph, source) for source in sources]
    are_connected = find_connected(add(tensors))
    node = add(list(itertools.compress(tensors, are_connected)))
    return dict(zip(itertools.compress(sources, are_connected), node.outputs, strict=True))


def differentiate(
    graph: Graph,
    targets: Sequence[GraphTensor],
    seeds: Sequence[TensorLike],
    sources: Sequence[Source],
    stops: Sequence[GraphTensor] = (),
) -> list[Slope]:
    """Adds the gradients to `graph`. A seed of None stands for ones."""
    pairs = [pair for pair in zip(targets, seeds, strict=True) if pair[0].dtype.is_floating]
    wanted = list(dict.fromkeys(source for source in sources if source.dtype.is_floating))
    if not pairs or not wanted:
        return [None] * len(sources)
    ys = [target for target, _ in pairs]
    has_seeds = any(seed is not None for _, seed in pairs)
    weights = [to_graph(graph, to_seed(seed, y)) for y, seed in pairs] if has_seeds else []
    stops = [tensor for tensor in stops if tensor.dtype.is_floating]

    lookups = _find_lookups(wanted, ys, set(stops))
    rows = [node.outputs[0] for nodes in lookups.values() for node in nodes]
    found = _add_gradient(graph, ys, weights, list(dict.fromkeys([*wanted, *rows])), stops)

    def finish(source: Source) -> Slope:
        if source not in found or source not in lookups:
            return found.get(source)
        read = [node for node in lookups[source] if node.outputs[0] in found]
        return _to_slices(found[source], [(node, found[node.outputs[0]]) for node in read])

    return list(map(finish, sources))


def through_parts(
    differentiate_reals: Callable[[list[Any], list[Any], list[Any]], list[Slope]],
    targets: Sequence[Any],
    seeds: Sequence[Any],
    sources: Sequence[Any],
) -> list[Any]:
    """Takes each complex tensor as its two parts, which gives TensorFlow's conjugate gradient."""

    def split(values: Sequence[Any]) -> list[Any]:
        return [part for x in values for part in (x.parts if isinstance(x, Complex) else [x])]

    def match(seed: Any, target: Any) -> Any:
        if not isinstance(target, Complex):
            return seed
        return creation.ones_like(target) if seed is None else to_complex(seed, target.real.dtype)

    given = split(list(map(match, seeds, targets)))
    slopes = iter(differentiate_reals(split(targets), given, split(sources)))

    def join(source: Any) -> Any:
        if not isinstance(source, Complex):
            return next(slopes)
        parts = [next(slopes), next(slopes)]
        if all(part is None for part in parts):
            return None
        return Complex(*map(to_tensor, fill_unconnected(parts, source.parts, "zero")))

    return list(map(join, sources))


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


@op("gradients")
def gradients(
    ys: Any,
    xs: Any,
    grad_ys: Any = None,
    name: str = "gradients",
    *hints: Any,
    stop_gradients: Any = None,
    unconnected_gradients: Any = UnconnectedGradients.NONE,
    **named_hints: Any,
) -> list[Slope]:
    """The hints on devices, gates and the order of sums change no result."""
    graph = state.graph
    if graph is None:
        raise RuntimeError("tf.gradients needs a graph or a function; use tf.GradientTape")
    for hint in named_hints.keys() - _HINTS:
        raise TypeError(f"gradients() got an unexpected keyword argument '{hint}'")
    targets, sources = _as_list(ys), _as_list(xs)
    seeds = [None] * len(targets) if grad_ys is None else _as_list(grad_ys)
    if len(seeds) != len(targets):
        raise ValueError(f"there are {len(seeds)} grad_ys for {len(targets)} ys")
    stopped = [] if stop_gradients is None else composite.flatten(stop_gradients)
    stops = [to_graph(graph, x) for x in stopped if not isinstance(x, Variable)]

    def in_graph(ys: list[Any], seeds: list[Any], xs: list[Any]) -> list[Slope]:
        xs = [x if isinstance(x, Variable) else to_graph(graph, x) for x in xs]
        return differentiate(graph, [to_graph(graph, y) for y in ys], seeds, xs, stops)

    slopes = through_parts(in_graph, targets, seeds, sources)
    return fill_unconnected(slopes, sources, unconnected_gradients)


_HINTS = {"colocate_gradients_with_ops", "gate_gradients", "aggregation_method"}
