"""Chooses the inputs and outputs of each entry, and the operators that lie between them."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..._core.arrays import Array
from ..._core.shapes import Size
from ..errors import listing
from ..options import Options, name_batch, parse_value
from ..program import ENTRY_NAME
from .model import FileTensor, Graph, LoadedModel, Operator, Signature, walk


@dataclass
class Cut:
    """The part of a signature that one entry runs."""

    name: str
    key: str
    signature: Signature
    inputs: dict[str, FileTensor] = field(default_factory=dict)
    dims: dict[str, list[Size]] = field(default_factory=dict)
    constants: dict[FileTensor, Array] = field(default_factory=dict)
    outputs: dict[str, FileTensor] = field(default_factory=dict)
    operators: list[Operator] = field(default_factory=list)

    @property
    def graph(self) -> Graph:
        inputs, outputs = list(self.inputs.values()), list(self.outputs.values())
        return replace(
            self.signature.graph, inputs=inputs, outputs=outputs, operators=self.operators
        )

    @property
    def is_whole(self) -> bool:
        return (self.inputs, self.outputs) == (self.signature.inputs, self.signature.outputs)


def _list_names(signature: Signature, keys: Mapping[str, FileTensor]) -> dict[str, FileTensor]:
    """A tensor that stands for several of the original model's has all their names."""
    tensors = signature.graph.tensors
    parts = {x.short_name: x for x in tensors}
    return parts | {x.name.removesuffix(":0"): x for x in tensors} | dict(keys)


def _locate(name: str, cuts: Iterable[Cut], is_output: bool) -> list[tuple[Cut, FileTensor]]:
    """Of several entries, a name applies to each that has it."""
    names = [
        (x, _list_names(x.signature, x.signature.outputs if is_output else x.signature.inputs))
        for x in cuts
    ]
    if found := [(cut, tensors[name]) for cut, tensors in names if name in tensors]:
        return found
    known = list(dict.fromkeys(x for _, tensors in names for x in tensors if ";" not in x))
    near = [x for x in known if name in x] or difflib.get_close_matches(name, known, 5)
    hint = f"; did you mean one of these?{listing(near, 10)}" if near else ""
    raise ValueError(f"the model has no tensor '{name}'{hint}")


def _runs(operator: Operator, *ops: str) -> bool:
    inner = (x for graph in walk(operator.graphs) for x in graph.operators)
    return any(x.op in ops for x in (operator, *inner))


def _trace_back(cut: Cut, keeps_state: bool) -> tuple[list[Operator], set[FileTensor]]:
    """Returns the operators that the outputs need, and the tensors that those take."""
    given, needed, operators = {*cut.inputs.values(), *cut.constants}, {*cut.outputs.values()}, []
    for operator in reversed(cut.signature.graph.operators):
        is_needed = any(x in needed and x not in given for x in operator.outputs)
        if is_needed or (keeps_state and _runs(operator, "ASSIGN_VARIABLE", "CALL_ONCE")):
            operators.append(operator)
            needed.update(filter(None, operator.inputs))
    return operators[::-1], needed


def _complete(cut: Cut, options: Options, is_alone: bool) -> None:
    """Adds what the user did not name."""
    signature, given = cut.signature, {*cut.inputs.values(), *cut.constants}
    if len(given) < len(cut.inputs) + len(cut.constants):
        raise ValueError("two of the --input and --set flags name the same tensor")
    is_whole = not cut.outputs and given <= {*signature.inputs.values()}
    cut.outputs = cut.outputs or signature.outputs
    reads_state = any(_runs(x, "READ_VARIABLE") for x in _trace_back(cut, keeps_state=False)[0])
    cut.operators, needed = _trace_back(cut, keeps_state=reads_state or is_whole or not is_alone)

    for name, tensor in signature.inputs.items():
        if tensor not in given and (is_whole or tensor in needed):
            cut.inputs[name] = tensor
    if is_whole:
        order = signature.graph.inputs
        cut.inputs = dict(sorted(cut.inputs.items(), key=lambda x: order.index(x[1])))
    for name, tensor in cut.inputs.items():
        dims = options.inputs.get(name)
        cut.dims[name] = list(tensor.dims if dims is None else dims)
    name_batch(list(cut.dims.values()), has_one_batch=False)


def cut_model(model: LoadedModel, options: Options) -> list[Cut]:
    is_alone = len(model.signatures) == 1
    cuts = [Cut(ENTRY_NAME if is_alone else key, key, x) for key, x in model.signatures.items()]
    for name in options.inputs:
        for cut, tensor in _locate(name, cuts, is_output=False):
            cut.inputs[name] = tensor
    for name, text in options.constants.items():
        for cut, tensor in _locate(name, cuts, is_output=False):
            cut.constants[tensor] = parse_value(name, text, tensor.dtype.name)
    for name in options.outputs:
        for cut, tensor in _locate(name, cuts, is_output=True):
            cut.outputs[name] = tensor
    for cut in cuts:
        _complete(cut, options, is_alone)
    return cuts
