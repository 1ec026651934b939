"""Branches and loops. A direct call runs them in Python; a graph traces each function once."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .._core import composite, dtypes, nest
from .._core.composite import Composite
from .._core.convert import invalid, static_value, to_graph, to_integers, to_tensor
from .._core.emit import op
from .._core.graph import Block, Graph, Node, While, state
from .._core.shapes import TensorSpec
from .._core.tensor import Tensor, TensorLike, add_node
from . import arithmetic, logic, reductions, shaping
from .regions import Branch, CarriedList, CarriedTensor, user_code
from .tensor_list import TensorList

Thunk = Callable[[], Any]


def call_user(function: Callable[..., Any], *arguments: Any) -> Any:
    if not callable(function):
        raise TypeError(f"expected a function, but got {function!r}; put `lambda:` before it")
    with user_code():
        return function(*arguments)


def _to_values(structure: Any) -> Any:
    def convert(leaf: Any) -> Any:
        is_ready = leaf is None or isinstance(leaf, Node | TensorList | Composite)
        return leaf if is_ready else to_tensor(leaf)

    return nest.map_structure(convert, structure)


def _to_flag(value: TensorLike) -> Tensor:
    flag = arithmetic.cast(value, dtypes.bool)
    if flag.shape.num_elements() not in (None, 1):
        raise invalid(f"a condition must be one boolean, but has shape {flag.shape}")
    return flag if flag.ndim == 0 else shaping.reshape(flag, [])


def _trace_branch(graph: Graph, function: Thunk) -> tuple[Block, Any, list[Any]]:
    with graph.region() as block:
        result = _to_values(call_user(function))
        parts = [
            to_graph(graph, x) if isinstance(x, Tensor) else x for x in composite.flatten(result)
        ]
        block.effects += [part for part in parts if isinstance(part, Node)]
    return block, result, [Node() if isinstance(part, Node) else part for part in parts]


@op("cond")
def cond(
    pred: TensorLike, true_fn: Any = None, false_fn: Any = None, name: str | None = None
) -> Any:
    """The branches must give the same ranks. If `pred` is a constant, only one is traced."""
    graph, flag = state.graph, _to_flag(pred)
    if graph is None:
        return call_user(true_fn if flag else false_fn)
    if (known := static_value(flag)) is not None:
        return _to_values(call_user(true_fn if known else false_fn))

    blocks, results, parts = zip(
        *[_trace_branch(graph, f) for f in (true_fn, false_fn)], strict=True
    )
    nest.assert_same_structure(results[0], results[1], check_types=False)
    if len(parts[0]) != len(parts[1]):
        raise invalid(f"the branches give {results[0]!r} and {results[1]!r}", TypeError)
    node, joined = Branch(graph, blocks).build(flag, *parts)
    return composite.pack(results[0], (node if isinstance(x, Node) else x for x in joined))


def _select(index: Tensor, branches: Sequence[Thunk], first: int = 0) -> Any:
    """Halving keeps the branches from nesting deeply."""
    if len(branches) == 1:
        return _to_values(call_user(branches[0]))
    half = len(branches) // 2
    return cond(
        index < first + half,
        lambda: _select(index, branches[:half], first),
        lambda: _select(index, branches[half:], first + half),
    )


@op("switch_case")
def switch_case(
    branch_index: TensorLike, branch_fns: Any, default: Thunk | None = None, name: str | None = None
) -> Any:
    is_list = isinstance(branch_fns, list | tuple) and all(map(callable, branch_fns))
    numbered = dict(enumerate(branch_fns) if is_list else branch_fns)
    if not numbered or sorted(numbered) != list(range(len(branch_fns))):
        raise ValueError(f"the branches must be numbered from 0 with no gap, not {list(numbered)}")
    branches = [numbered[i] for i in sorted(numbered)] + ([default] if default else [])
    index, last = shaping.reshape(to_integers(branch_index), []), len(branches) - 1
    if (known := static_value(index)) is not None:
        return _select(index, [branches[int(known) if 0 <= known < last else last]])
    return _select(logic.where(index < 0, last, index), branches)


@op("case")
def case(
    pred_fn_pairs: Any,
    default: Thunk | None = None,
    exclusive: bool = False,
    strict: bool = False,
    name: str | None = None,
) -> Any:
    pairs = list(pred_fn_pairs.items() if isinstance(pred_fn_pairs, Mapping) else pred_fn_pairs)
    flags = [_to_flag(pred) for pred, _ in pairs] + [to_tensor(default is not None)]
    hits = arithmetic.cast(shaping.stack(flags), dtypes.int32)
    index = reductions.argmax(hits, output_type=dtypes.int32)
    if default is None:
        index = logic.checked(index, reductions.reduce_max(hits) > 0, "no case is true")
    if exclusive:
        index = logic.checked(index, reductions.reduce_sum(hits[:-1]) < 2, "two cases are true")
    result = _select(index, [branch for _, branch in pairs] + ([default] if default else []))
    return result if strict else unwrap(result)


def unwrap(result: Any) -> Any:
    return result[0] if isinstance(result, list | tuple) and len(result) == 1 else result


def _next_values(body: Callable[..., Any], values: Sequence[Any]) -> Any:
    """A body may give the only value bare."""
    result = call_user(body, *values)
    if len(values) == 1 and nest.outline([result], False) == nest.outline(values, False):
        result = [result]
    nest.assert_same_structure(values, result, check_types=False)
    return result


def _carry(graph: Graph, leaf: Any, invariant: Any) -> list[CarriedTensor | CarriedList]:
    if isinstance(invariant, TensorSpec):
        invariant = invariant.shape
    if not isinstance(leaf, Composite):
        is_list = isinstance(leaf, TensorList)
        return [CarriedList(graph, leaf) if is_list else CarriedTensor(graph, leaf, invariant)]
    pairs = zip(leaf.parts, leaf.part_shapes(invariant), strict=True)
    return [carried for pair in pairs for carried in _carry(graph, *pair)]


def _trace_loop(
    graph: Graph, test: Callable[..., Any], body: Callable[..., Any], inits: Any, invariants: Any
) -> Any:
    leaves = nest.flatten(inits)
    shapes = [None] * len(leaves) if invariants is None else nest.flatten_up_to(inits, invariants)
    carried = [
        item
        for leaf, shape in zip(leaves, shapes, strict=True)
        if leaf is not None
        for item in _carry(graph, leaf, shape)
    ]
    template = composite.flatten(inits)

    def pack(parts: Any) -> Any:
        return composite.pack(inits, (None if x is None else next(parts) for x in template))

    with graph.region() as head:
        flag = _to_flag(call_user(test, *pack(item.enter() for item in carried)))
        head.results = [to_graph(graph, flag)]
    with graph.region() as turn:
        result = _next_values(body, pack(item.enter() for item in carried))
        parts = [part for part in composite.flatten(result) if part is not None]
        if len(parts) != len(carried):
            raise invalid(f"the loop takes {inits!r}, but its body gives {result!r}", TypeError)
        for item, part in zip(carried, parts, strict=True):
            turn.results += [to_graph(graph, tensor) for tensor in item.leave(part)]

    starts = [start for item in carried for start in item.start()]
    node = While([to_graph(graph, tensor) for tensor, _ in starts], [head, turn])
    results = iter(add_node(graph, node, *[(tensor.dtype, dims) for tensor, dims in starts]))
    return pack(item.finish(results) for item in carried)


def without_gradients(results: Any) -> Any:
    def stop(value: Any) -> Any:
        if isinstance(value, TensorList) and value.rows is not None:
            return dataclasses.replace(value, rows=shaping.stop_gradient(value.rows))
        return shaping.stop_gradient(value) if isinstance(value, Tensor) else value

    return composite.pack(results, map(stop, composite.flatten(results)))


@op("while")
def while_loop(
    cond: Callable[..., Any],
    body: Callable[..., Any],
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    maximum_iterations: TensorLike = None,
    name: str | None = None,
) -> Any:
    """A value keeps its rank. The hints on parallel turns and memory change no result."""
    if not back_prop:
        results = while_loop(
            cond, body, loop_vars, shape_invariants, maximum_iterations=maximum_iterations
        )
        return without_gradients(results)
    if not isinstance(loop_vars, list | tuple):
        values = [loop_vars], None if shape_invariants is None else [shape_invariants]
        return while_loop(cond, body, *values, maximum_iterations=maximum_iterations)[0]
    if not loop_vars:
        raise ValueError("a loop needs at least one value in loop_vars")
    if maximum_iterations is not None:
        limit = to_integers(maximum_iterations)
        return while_loop(
            lambda count, values: (count < limit) & _to_flag(call_user(cond, *values)),
            lambda count, values: (count + 1, _next_values(body, values)),
            (to_tensor(0, limit.dtype), loop_vars),
            None if shape_invariants is None else (None, shape_invariants),
        )[1]

    current = _to_values(loop_vars)
    if state.graph:
        return _trace_loop(state.graph, cond, body, current, shape_invariants)
    while _to_flag(call_user(cond, *current)):
        current = nest.pack_sequence_as(loop_vars, nest.flatten(_next_values(body, current)))
    return _to_values(current)
