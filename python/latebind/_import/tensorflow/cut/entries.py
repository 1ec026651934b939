"""Chooses a model's inputs and outputs, and cuts its graph there."""

import dataclasses
import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import tensorflow as tf

from ...._core.shapes import Dims, Size
from ...errors import ChoiceNeeded, listing
from ...nodes import PLACEHOLDER_OPS
from ...options import Options, name_batch, parse_value
from ...program import ENTRY_NAME
from .. import protos
from ..handover import stated_shape
from ..inline import inline_calls
from ..model import LoadedModel, Signature, Step
from ..protos import full_name, index_of, node_of
from ..soundness import check_node
from ..state import Writers
from .candidates import Candidates
from .ranks import infer_shape


class Input(NamedTuple):
    # The placeholder in the cut graph.
    tensor: str
    dtype: tf.DType
    dims: list[Size]


@dataclass
class Cut:
    """The part of a model that one entry runs."""

    name: str
    # A GraphDef with nothing but what the outputs and updates need.
    graph: Any
    inputs: dict[str, Input]
    outputs: dict[str, str]
    # The nodes that a call runs to keep the model's state, though no output needs them.
    updates: list[str]
    # Where the model's graph was cut: the NodeDefs that replace its tensors, and its outputs.
    sources: dict[str, Any]
    results: dict[str, str]
    # Whether those are tensors of the graph with its calls inlined.
    is_inlined: bool


def variables_of(cuts: Iterable[Cut]) -> list[Any]:
    return list({node.name: node for cut in cuts for node in protos.variables(cut.graph)}.values())


class _Tensors:
    """Finds tensors by the names that people give them."""

    def __init__(self, graph: Any) -> None:
        self.graph, self.nodes = graph, protos.by_name(graph)
        self.is_inlined = False

    def served(self, signature: Signature) -> set[str]:
        """Returns the names of the nodes that a call of the signature runs."""
        return protos.upstream(self.nodes, signature.outputs.values())

    def find(self, name: str, keys: Mapping[str, str], signature: Signature) -> str:
        if name in keys:
            return keys[name]
        if not re.fullmatch(r"[^:^]+(:[0-9]{1,9})?", name):
            raise ValueError(f"'{name}' is not the name of a tensor, such as dense/Relu or split:1")
        node = node_of(name)
        if node not in self.nodes and not self.is_inlined:
            self.graph, self.is_inlined = inline_calls(self.graph), True
            self.nodes = protos.by_name(self.graph)
        if node not in self.nodes:
            node = self._find_by_ending(node, keys, signature)
        definition = self.nodes[node]
        if not protos.has_output(definition, index_of(name)):
            count = len(protos.output_types(definition))
            raise ValueError(f"there is no tensor '{name}': {definition.op} has {count} outputs")
        return f"{node}:{index_of(name)}"

    def _find_by_ending(self, ending: str, keys: Iterable[str], signature: Signature) -> str:
        matches = [name for name in self.nodes if name.endswith(f"/{ending}")]
        # A function that several signatures call is there once for each.
        served = self.served(signature)
        matches = [name for name in matches if name in served] or matches
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise ChoiceNeeded(f"'{ending}' may be any of these:{listing(matches)}")
        inside = [name for name in self.nodes if f"/{ending}/" in f"/{name}"]
        near = inside[::-1] or difflib.get_close_matches(ending, [*keys, *self.nodes], 5)
        hint = f"; did you mean one of these?{listing(near, 10)}" if near else ""
        raise ValueError(f"the model has no tensor '{ending}'{hint}")

    def dtype(self, tensor: str) -> tf.DType:
        node = self.nodes[node_of(tensor)]
        if dtypes := protos.output_types(node):
            return dtypes[index_of(tensor)]
        # TensorFlow does not know the op, but may know one that uses its result.
        for user in self.nodes.values():
            if tensor in map(full_name, user.input[:1]) and "T" in user.attr:
                return protos.read_dtype(user.attr["T"].type)
        raise ValueError(f"the dtype of '{tensor}' is unknown; cut the graph at a later tensor")

    def source(self, tensor: str, op: str) -> Any:
        """Returns a node to take the place of `tensor`."""
        name = node_of(tensor)
        if self.nodes[name].op not in PLACEHOLDER_OPS:
            name += f"_{index_of(tensor)}"
            while name in self.nodes:
                name += "_"
        node = tf.compat.v1.NodeDef(name=name, op=op)
        node.attr["dtype"].type = self.dtype(tensor).as_datatype_enum
        return node

    def constant(self, tensor: str, name: str, text: str) -> Any:
        node, dtype = self.source(tensor, "Const"), self.dtype(tensor)
        value = parse_value(name, text, dtype.name)
        node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(value))
        return node


@dataclass
class _Choice:
    """The tensors of one entry that the user has named, by those names."""

    signature: Signature
    inputs: dict[str, str] = field(default_factory=dict)
    constants: dict[str, str] = field(default_factory=dict)
    outputs: dict[str, str] = field(default_factory=dict)

    @property
    def given(self) -> set[str]:
        return {*self.inputs.values(), *self.constants.values()}

    @property
    def results(self) -> dict[str, str]:
        return self.outputs or self.signature.outputs


def _locate(
    tensors: _Tensors, name: str, choices: Sequence[_Choice], is_output: bool
) -> list[tuple[_Choice, str]]:
    """Of several entries, a name applies to each that has it as a key, or runs its tensor."""
    found, errors = [], []
    for choice in choices:
        signature = choice.signature
        keys = signature.outputs if is_output else signature.inputs
        try:
            tensor = tensors.find(name, keys, signature)
        except ValueError as error:
            errors.append(error)
            continue
        if len(choices) == 1 or name in keys or node_of(tensor) in tensors.served(signature):
            found.append((choice, tensor))
    if not found:
        raise errors[0] if errors else ValueError(f"none of the signatures has the tensor '{name}'")
    return found


def _find_updates(tensors: _Tensors, choices: Sequence[_Choice]) -> list[list[str]]:
    """Returns each signature's writes to the variables that any entry's outputs depend on."""
    if not any(x.signature.outputs and (x.outputs or x.given) for x in choices):
        return [[] for _ in choices]
    writers = Writers(tensors.graph)
    needed = [protos.upstream(tensors.nodes, x.results.values(), x.given) for x in choices]
    served = [tensors.served(choice.signature) for choice in choices]
    updates = writers.needed_by(
        writers.variables_among(set[str]().union(*needed)),
        candidates=set[str]().union(*served),
        given=set[str]().union(*(choice.given for choice in choices)),
    )
    return [
        [name for name in updates if name in runs and name not in has]
        for runs, has in zip(served, needed, strict=True)
    ]


def _all_inputs(tensors: _Tensors, choice: _Choice, updates: list[str]) -> dict[str, str]:
    """Adds to the inputs that the user named the placeholders that the entry needs too."""
    inputs, given = dict(choice.inputs), choice.given
    needed = protos.upstream(tensors.nodes, [*choice.results.values(), *updates], given)
    keys = {tensor: key for key, tensor in choice.signature.inputs.items()}
    placeholders = [f"{n}:0" for n, x in tensors.nodes.items() if x.op in PLACEHOLDER_OPS]
    is_whole = not choice.outputs and given <= keys.keys()
    for tensor in dict.fromkeys([*keys, *placeholders]):
        if tensor not in given and (node_of(tensor) in needed or (is_whole and tensor in keys)):
            inputs[keys.get(tensor, node_of(tensor))] = tensor
    # Stating one input's shape does not move it to the front.
    order = list(keys) if is_whole else []
    return dict(sorted(inputs.items(), key=lambda x: (order + [x[1]]).index(x[1])))


def _cut(
    name: str, tensors: _Tensors, choice: _Choice, updates: list[str], options: Options
) -> Cut:
    inputs = _all_inputs(tensors, choice, updates)
    sources = {tensor: tensors.source(tensor, "Placeholder") for tensor in inputs.values()}
    for node in sources.values():
        node.attr["shape"].shape.unknown_rank = True
    for key, tensor in choice.constants.items():
        sources[tensor] = tensors.constant(tensor, key, options.constants[key])
    renamed = {tensor: f"{node.name}:0" for tensor, node in sources.items()}
    graph = protos.extract(tensors.graph, [*choice.results.values(), *updates], sources)
    for node in graph.node:
        check_node(node)

    def describe(key: str, tensor: str) -> Input:
        dims = options.inputs.get(key)
        dims = stated_shape(tensors.graph, tensor) if dims is None else dims
        dims = infer_shape(graph, renamed[tensor], key) if dims is None else dims
        sources[tensor].attr["shape"].shape.CopyFrom(tf.TensorShape([None] * len(dims)).as_proto())
        return Input(renamed[tensor], tensors.dtype(tensor), list(dims))

    return Cut(
        name,
        graph,
        {key: describe(key, tensor) for key, tensor in inputs.items()},
        {key: renamed.get(tensor, tensor) for key, tensor in choice.results.items()},
        updates,
        sources,
        choice.results,
        tensors.is_inlined,
    )


def cut_model(model: LoadedModel, options: Options) -> list[Cut]:
    """The options have what the user named. The signatures, or the graph, supply the rest."""
    options = dataclasses.replace(
        options,
        inputs={x: dims for n, dims in options.inputs.items() for x in model.parts.get(n, [n])},
        outputs=[x for name in options.outputs for x in model.parts.get(name, [name])],
    )
    signatures = model.signatures or {ENTRY_NAME: Signature({}, {})}
    tensors, choices = _Tensors(model.graph), [_Choice(x) for x in signatures.values()]
    for name in options.inputs:
        for choice, tensor in _locate(tensors, name, choices, is_output=False):
            choice.inputs[name] = tensor
    for name in options.constants:
        for choice, tensor in _locate(tensors, name, choices, is_output=False):
            choice.constants[name] = tensor
    if any(len(x.given) < len(x.inputs) + len(x.constants) for x in choices):
        raise ValueError("two of the --input and --set flags name the same tensor")
    outputs = options.outputs
    if not outputs and not model.signatures:
        outputs = Candidates(tensors.graph, choices[0].inputs.values()).evident_outputs()
    for name in outputs:
        for choice, tensor in _locate(tensors, name, choices, is_output=True):
            choice.outputs[name] = tensor

    entries = zip(signatures, choices, _find_updates(tensors, choices), strict=True)
    cuts = [_cut(name, tensors, choice, updates, options) for name, choice, updates in entries]
    for cut in cuts:
        name_batch([source.dims for source in cut.inputs.values()], model.has_one_batch)
    return cuts


def cut_step(step: Step, predict: Cut) -> Cut:
    """The inputs of a step have the dims that they have in `predict`."""
    ((name, signature),) = step.model.signatures.items()
    inputs: dict[str, Dims] = {own: predict.inputs[x].dims for own, x in step.inputs.items()}
    options = Options(inputs, [], {}, [], None, False, None)
    cut = _cut(name, _Tensors(step.model.graph), _Choice(signature), [], options)
    batch = next((dims[0] for dims in inputs.values() if dims), None)
    for label in step.labels:
        dims = cut.inputs[label].dims
        dims[:1] = [batch if size is None else size for size in dims[:1]]
    return cut
