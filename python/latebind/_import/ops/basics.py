"""Constants, identities and assertions"""

from ..._core.convert import to_tensor
from ..._core.tensor import Tensor
from ..._core.variable import Variable
from ..._ops import assertions, gradients, logic, shaping
from ..nodes import GRADIENT_MARK, Node
from ..values import Known, Value, operand
from .table import translates


@translates("Const", "HostConst", is_raw=True)
def _const(node: Node) -> Known:
    return Known(node["value"], node.name)


@translates(
    "Identity",
    "RefIdentity",
    "Snapshot",
    "GuaranteeConst",
    "DeepCopy",
    "DebugGradientIdentity",
    "Print",
    ignoring=("first_n", "summarize"),
    is_raw=True,
)
def _identity(node: Node, x: Value) -> Value:
    # Freezing leaves a variable's read in place.
    if isinstance(x, Known) and (node.name == f"{x.name}/read" or "ReadVariableOp" in node.name):
        x.is_weight = True
    is_read = isinstance(x, Variable) and node.op != "RefIdentity" and node["T"].name != "resource"
    return operand(x) if is_read else x


@translates("StopGradient", "PreventGradient", is_raw=True)
def _stop_gradient(node: Node, x: Value) -> Value:
    """A constant stays one, and only a tensor of floats has a gradient to stop."""
    x = _identity(node, x)
    return shaping.stop_gradient(x) if isinstance(x, Tensor) and x.dtype.is_floating else x


@translates("IdentityN", is_raw=True)
def _identity_n(node: Node, *values: Value) -> list[Value]:
    if count := node.get(GRADIENT_MARK, 0):
        sources = [x if isinstance(x, Variable) else operand(x) for x in values[count:-1]]
        found = gradients.gradients(operand(values[-1]), sources, unconnected_gradients="zero")
        return [*map(to_tensor, found), *values[count:]]
    return list(values)


@translates("PlaceholderWithDefault", ignoring=["shape"], is_raw=True)
def _default(node: Node, x: Value) -> Value:
    return x


@translates("NoOp", "ControlTrigger")
def _nothing(node: Node) -> list[Value]:
    return []


@translates("EnsureShape")
def _ensure_shape(node: Node, x: Tensor) -> Tensor:
    return x if node["shape"] is None else shaping.ensure_shape(x, node["shape"])


def _to_shown(value: Value) -> str | Tensor:
    if isinstance(value, Known) and value.array.dtype == object:
        return b" ".join(value.array.flat).decode(errors="replace")
    tensor = operand(value)
    return tensor if isinstance(tensor, Tensor) else "?"


@translates("Assert", is_raw=True)
def _assert(node: Node, holds: Value, *data: Value) -> list[Value]:
    summarize = node["summarize"]
    if not (isinstance(holds, Known) and holds.array.all()):
        shown = assertions.show_data(map(_to_shown, data))
        text = "an assertion of the model failed" + ":" * bool(shown)
        logic.require(operand(holds), text, *shown, summarize=summarize)
    return []


@translates("CheckNumerics", "CheckNumericsV2")
def _check_numerics(node: Node, x: Tensor) -> Tensor:
    logic.require(logic.is_finite(x), f"{node['message']}: a value is infinite or NaN")
    return x
