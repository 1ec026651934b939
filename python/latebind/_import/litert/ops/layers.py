"""Products, windows and activations."""

from collections.abc import Callable
from typing import Any

from ...._core.emit import emit
from ...._core.tensor import Tensor
from ...._ops import arithmetic, convolution, linalg, nn, pooling, shaping, transposed
from ...nodes import Node, Unsupported
from ...ops.table import same_as, translates

_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "NONE": lambda x: x,
    "RELU": lambda x: nn.relu(x) if x.dtype.is_floating else arithmetic.maximum(x, 0),
    "RELU6": lambda x: nn.relu6(x) if x.dtype.is_floating else arithmetic.clip_by_value(x, 0, 6),
    "RELU_0_TO_1": lambda x: arithmetic.clip_by_value(x, 0, 1),
    "RELU_N1_TO_1": lambda x: arithmetic.clip_by_value(x, -1, 1),
    "TANH": arithmetic.tanh,
}

same_as(
    __name__,
    {
        "HARD_SWISH": lambda x: x * nn.relu6(x + 3) * (1 / 6),
        "L2_NORMALIZATION": lambda x: linalg.l2_normalize(x, -1),
        "PRELU": lambda x, slope: emit("parametric_relu", x, slope),
    },
)


def get_activation(name: str) -> Callable[[Tensor], Tensor]:
    if name not in _ACTIVATIONS:
        raise Unsupported(f"the activation {name} is not supported")
    return _ACTIVATIONS[name]


@translates("ACTIVATION")
def _activate(node: Node, x: Tensor) -> Tensor:
    return get_activation(node["function"])(x)


@translates("GELU")
def _gelu(node: Node, x: Tensor) -> Tensor:
    return nn.gelu(x, node.get("approximate", False))


@translates("SOFTMAX")
def _softmax(node: Node, x: Tensor) -> Tensor:
    return nn.softmax(x if node["beta"] == 1 else x * node["beta"])


def add_bias(x: Tensor, bias: Tensor | None) -> Any:
    return x if bias is None else x + arithmetic.cast(bias, x.dtype)


@translates("FULLY_CONNECTED", ignoring=["depth"])
def _fully_connected(
    node: Node, x: Tensor, weights: Tensor, bias: Tensor | None, scales: Tensor | None = None
) -> Any:
    """Unless it keeps its dims, the input is taken as rows that are as long as the weights'."""
    if not node["keep_num_dims"]:
        x = shaping.reshape(x, [-1, node["depth"]])
    if scales is not None:
        product = emit("grouped_matmul", x, weights, scales, node["group"], node["rounds_input"])
    elif x.ndim == 1:
        product = linalg.matvec(arithmetic.cast(weights, x.dtype), x)
    else:
        product = linalg.matmul(x, arithmetic.cast(weights, x.dtype), transpose_b=True)
    return add_bias(product, bias)


def _window(node: Node, x: Tensor) -> dict[str, Any]:
    letters = "dhw"[2 - len(x.shape) :]
    return {
        "strides": [node[f"stride_{letter}"] for letter in letters],
        "padding": node["padding"],
        "dilations": [node.get(f"dilation_{letter}_factor", 1) for letter in letters],
    }


# The groups follow from the shapes.
@translates("CONV_2D", "CONV_3D", "DEPTHWISE_CONV_2D")
def _convolve(node: Node, x: Tensor, filters: Tensor, bias: Tensor | None) -> Any:
    kernel = arithmetic.cast(filters, x.dtype)
    return add_bias(convolution.convolution(x, kernel, **_window(node, x)), bias)


@translates("TRANSPOSE_CONV", "CONV_3D_TRANSPOSE")
def _transposed(node: Node, x: Tensor, filters: Tensor, bias: Tensor | None, shape: Tensor) -> Any:
    kernel = arithmetic.cast(filters, x.dtype)
    return add_bias(transposed.conv_transpose(x, kernel, shape, **_window(node, x)), bias)


@translates("AVERAGE_POOL_2D", "L2_POOL_2D", "MAX_POOL_2D")
def _pool(node: Node, x: Tensor) -> Tensor:
    sizes = [node["filter_height"], node["filter_width"]]
    window = sizes, [node["stride_h"], node["stride_w"]], node["padding"]
    if node.op == "L2_POOL_2D":
        return arithmetic.sqrt(pooling.avg_pool2d(arithmetic.square(x), *window))
    return (pooling.max_pool2d if node.op == "MAX_POOL_2D" else pooling.avg_pool2d)(x, *window)
