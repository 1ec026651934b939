"""One operator on its way to being nodes, and the table of the rules that do that."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from ...nodes import Body, Unsupported
from ..model import FLOAT32, ElementType, FileTensor, Graph, Operator
from .nodes import NodeList

ACTIVATION = "fused_activation_function"

# Takes a graph, and whether it is a loop's condition.
ReadBody = Callable[[Graph, bool], Body]


def real_dtype(tensor: FileTensor) -> ElementType:
    return FLOAT32 if tensor.quantization else tensor.dtype


class Step:
    def __init__(self, nodes: NodeList, operator: Operator, read_body: ReadBody) -> None:
        self.nodes, self.operator, self.read_body = nodes, operator, read_body
        self.inputs, self.outputs = operator.inputs, operator.outputs
        # Those that no rule has taken. They become attributes of the operator's main node.
        self.options = dict(operator.options)

    def take(self, option: str, default: Any = 0) -> Any:
        return self.options.pop(option, default)

    def rename(self, names: Mapping[str, str]) -> None:
        """Gives options the names of TensorFlow's attributes, which are the keys."""
        self.options |= {attribute: self.take(option) for attribute, option in names.items()}

    def optional(self, position: int) -> FileTensor | None:
        return self.inputs[position] if position < len(self.inputs) else None

    def input(self, position: int) -> FileTensor:
        if tensor := self.optional(position):
            return tensor
        raise Unsupported(f"it lacks its input {position}")

    @property
    def output(self) -> FileTensor:
        if not self.outputs:
            raise Unsupported("it has no output")
        return self.outputs[0]

    def stored_inputs(self) -> list[str]:
        return [self.nodes.stored(tensor) for tensor in self.inputs]

    def real_inputs(self) -> list[str]:
        return [self.nodes.real(tensor) for tensor in self.inputs]

    def move(self, op: str, operands: Sequence[str], **attributes: Any) -> list[str]:
        """Adds a node whose results are the outputs as they are stored."""
        dtypes = [tensor.dtype for tensor in self.outputs]
        return self.nodes.add_all(op, operands, dtypes, **self.options | attributes)

    def compute(self, op: str, operands: Sequence[str], **attributes: Any) -> list[str]:
        """Adds a node that gives real numbers, and then the activation and the rounding."""
        activation = self.take(ACTIVATION, "NONE")
        dtypes = [real_dtype(tensor) for tensor in self.outputs]
        edges = self.nodes.add_all(op, operands, dtypes, **self.options | attributes)
        if activation != "NONE":
            edges[0] = self.nodes.add("ACTIVATION", edges[:1], dtypes[0], function=activation)
        return [self.nodes.to_stored(*pair) for pair in zip(edges, self.outputs, strict=True)]


# Adds an operator's nodes, and returns the edges of its outputs.
Rule = Callable[[Step], Sequence[str]]
_Rule = TypeVar("_Rule", bound=Rule)

RULES: dict[str, Rule] = {}


def lowers(*ops: str) -> Callable[[_Rule], _Rule]:
    def register(rule: _Rule) -> _Rule:
        RULES.update(dict.fromkeys(ops, rule))
        return rule

    return register


def _add_plain_rules(ops: Mapping[str, str], names: Mapping[str, str], is_real: bool) -> None:
    def rule(step: Step) -> list[str]:
        step.rename(names)
        op = ops[step.operator.op]
        if is_real:
            return step.compute(op, step.real_inputs())
        return step.move(op, step.stored_inputs())

    lowers(*ops)(rule)


def computes_as(ops: Mapping[str, str], **attributes: str) -> None:
    """Says which node each operator is on real numbers, and which option each attribute is."""
    _add_plain_rules(ops, attributes, is_real=True)


def moves_as(ops: Mapping[str, str], **attributes: str) -> None:
    """Does the same for operators that treat levels as they treat any other elements."""
    _add_plain_rules(ops, attributes, is_real=False)
