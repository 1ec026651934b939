"""Layers and activations."""

import numpy as np

from ....._core.arrays import Array
from ....nodes import Unsupported
from ...model import DETECTION_OP, FLOAT32, FileTensor, Quantization
from ..step import ACTIVATION, Step, computes_as, lowers
from .arrays import is_on_one_grid

# LiteRT's filters are [out, height, width, in], and a depthwise one is [1, height, width, out].
_FILTER_AXES = {
    "CONV_2D": (1, 2, 3, 0),
    "CONV_3D": (),
    "CONV_3D_TRANSPOSE": (),
    "DEPTHWISE_CONV_2D": (1, 2, 0, 3),
    "TRANSPOSE_CONV": (1, 2, 0, 3),
}
# How many elements of an input share a scale that is found at run time.
_GROUP = 64
_GROUP_MULTIPLE = 16

_OWN_OPS = (
    "AVERAGE_POOL_2D",
    "GELU",
    "HARD_SWISH",
    "L2_NORMALIZATION",
    "L2_POOL_2D",
    "PRELU",
    "SOFTMAX",
    DETECTION_OP,
)
computes_as({op: op for op in _OWN_OPS})
computes_as({"ELU": "Elu", "LOGISTIC": "Sigmoid", "LOG_SOFTMAX": "LogSoftmax", "TANH": "Tanh"})
computes_as({"BATCH_MATMUL": "BatchMatMulV2"}, adj_x="adj_x", adj_y="adj_y")
computes_as({"LEAKY_RELU": "LeakyRelu"}, alpha="alpha")
computes_as({"LOCAL_RESPONSE_NORMALIZATION": "LRN"}, depth_radius="radius")


@lowers("RELU", "RELU6", "RELU_0_TO_1", "RELU_N1_TO_1")
def _rectify(step: Step) -> list[str]:
    return step.compute("ACTIVATION", step.real_inputs(), function=step.operator.op)


@lowers("RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR")
def _resize(step: Step) -> list[str]:
    step.rename({name: name for name in ("align_corners", "half_pixel_centers")})
    if step.operator.op == "RESIZE_BILINEAR":
        return step.compute("ResizeBilinear", step.real_inputs())
    return step.move("ResizeNearestNeighbor", step.stored_inputs())


@lowers("MAX_POOL_2D")
def _max_pool(step: Step) -> list[str]:
    if step.options.get(ACTIVATION) == "NONE" and is_on_one_grid(step.input(0), step.output):
        step.take(ACTIVATION)
        return step.move("MAX_POOL_2D", step.stored_inputs())
    return step.compute("MAX_POOL_2D", step.real_inputs())


@lowers("NON_MAX_SUPPRESSION_V4", "NON_MAX_SUPPRESSION_V5")
def _suppress(step: Step) -> list[str]:
    """Unlike TensorFlow, LiteRT drops each box whose overlap reaches the limit, even if softly."""
    nodes, operands, limit = step.nodes, step.real_inputs(), step.input(3).value
    if sigma := step.optional(5):
        is_soft = sigma.value is None or sigma.value.any()
        if is_soft and (limit is None or (limit < 1).any()):
            raise Unsupported("with a soft_nms_sigma, its iou_threshold must be the constant 1")
    just_below = nodes.constant(np.array(1 - np.finfo(np.float32).epsneg, np.float32))
    operands[3] = nodes.add("Mul", [operands[3], just_below], FLOAT32)
    op = f"NonMaxSuppression{step.operator.op[-2:]}"
    return step.compute(op, operands, pad_to_max_output_size=True)


def _bias(step: Step, position: int, x: FileTensor, weights: FileTensor) -> str:
    """LiteRT adds an integer bias to the sums, so it has their scale, whatever the file states."""
    nodes, bias = step.nodes, step.optional(position)
    if not (bias and x.quantization and weights.quantization and "int" in bias.dtype.name):
        return nodes.real(bias)
    scale = x.quantization.scale * weights.quantization.scale
    zero_point = np.zeros((), bias.dtype.name)
    grid = nodes.grid(bias, Quantization(scale.ravel() if scale.ndim else scale, zero_point))
    return nodes.add("DEQUANTIZE", [nodes.stored(bias), *grid], FLOAT32, block=0)


@lowers(*_FILTER_AXES)
def _convolve(step: Step) -> list[str]:
    """A transposed one takes the shape of its result where the others take their input."""
    nodes, op = step.nodes, step.operator.op
    position = 2 if "TRANSPOSE" in op else 0
    x, filters = step.input(position), step.input(1)
    bias = _bias(step, 3 if position else 2, x, filters)
    operands = [nodes.real(x), nodes.real(filters, _FILTER_AXES[op]), bias]
    # The shape of the filter tells it.
    step.take("depth_multiplier")
    return step.compute(op, operands + ([nodes.stored(step.input(0))] if position else []))


def _pack_nibbles(levels: Array) -> Array:
    """Gives the layout of `grouped_matmul`."""
    raised = np.pad(levels + 8, [(0, 0), (0, levels.shape[1] % 2)], constant_values=8)
    return np.asarray(raised[:, 0::2].view(np.uint8) | raised[:, 1::2].view(np.uint8) << 4)


def _grouped_weights(step: Step, weights: FileTensor) -> tuple[list[str], int] | None:
    """Returns the levels, the scales and the group, if `grouped_matmul` can take the weights."""
    levels, quantization = weights.value, weights.quantization
    if levels is None or not quantization or levels.ndim != 2 or levels.dtype != np.int8:
        return None
    scale, zero_point, block = quantization
    if zero_point.any() or block % _GROUP_MULTIPLE or (not block and scale.shape[1:] > (1,)):
        return None
    name, key = weights.short_name, weights.content_key
    stored = levels if weights.dtype.name == "int8" else _pack_nibbles(levels)
    scales = scale if scale.ndim else np.full([len(levels), 1], scale)
    edges = [
        step.nodes.weights(stored, name, (*key, () if stored is levels else "packed")),
        step.nodes.weights(scales, f"{name}/scale", (*key, scales.tobytes())),
    ]
    return edges, block or _GROUP


@lowers("FULLY_CONNECTED")
def _fully_connected(step: Step) -> list[str]:
    nodes, x, weights = step.nodes, step.input(0), step.input(1)
    operands = [nodes.real(x), nodes.real(weights), _bias(step, 2, x, weights)]
    step.options |= {"keep_num_dims": step.take("keep_num_dims"), "depth": weights.shape[1]}
    if x.dtype == FLOAT32 and (grouped := _grouped_weights(step, nodes.origin(weights))):
        (operands[1], scales), group = grouped
        # Where the file dequantizes the weights first, it asks for a product of floats.
        options = {"group": group, "rounds_input": weights.quantization is not None}
        return step.compute("FULLY_CONNECTED", [*operands, scales], **options)
    return step.compute("FULLY_CONNECTED", operands)
