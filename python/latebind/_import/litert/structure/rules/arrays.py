"""Shapes, slices and rearrangements."""

import numpy as np

from ...model import FLOAT32, ElementType, FileTensor
from ..step import ACTIVATION, Step, lowers, moves_as

_MASKS = ("begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask")

moves_as(
    {
        "BATCH_TO_SPACE_ND": "BatchToSpaceND",
        "BROADCAST_ARGS": "BroadcastArgs",
        "BROADCAST_TO": "BroadcastTo",
        "DYNAMIC_UPDATE_SLICE": "DYNAMIC_UPDATE_SLICE",
        "EXPAND_DIMS": "ExpandDims",
        "FILL": "Fill",
        "GATHER_ND": "GatherNd",
        "MATRIX_DIAG": "MatrixDiag",
        "MATRIX_SET_DIAG": "MatrixSetDiag",
        "RANK": "Rank",
        "REVERSE_V2": "ReverseV2",
        "SELECT": "Select",
        "SELECT_V2": "SelectV2",
        "SLICE": "Slice",
        "SPARSE_TO_DENSE": "SparseToDense",
        "TILE": "Tile",
        "TRANSPOSE": "Transpose",
        "WHERE": "Where",
        "ZEROS_LIKE": "ZerosLike",
    }
)
moves_as({"MIRROR_PAD": "MirrorPad"})
moves_as({"ONE_HOT": "OneHot"}, axis="axis")
moves_as({"REVERSE_SEQUENCE": "ReverseSequence"}, seq_dim="seq_dim", batch_dim="batch_dim")
moves_as({"SPLIT": "Split", "SPLIT_V": "SplitV"}, num_split="num_splits")
moves_as({"UNPACK": "Unpack"}, num="num", axis="axis")


def is_on_one_grid(*tensors: FileTensor) -> bool:
    """Tells whether a level means the same in all the tensors, if any has levels."""
    grids = [x.quantization for x in tensors]
    numbers = [x and (x.scale.tolist(), x.zero_point.tolist()) for x in grids]
    return all(x == numbers[0] for x in numbers)


@lowers("SHAPE")
def _shape(step: Step) -> list[str]:
    return step.move("Shape", step.stored_inputs(), out_type=step.output.dtype)


@lowers("RESHAPE")
def _reshape(step: Step) -> list[str]:
    """Older files have the shape as an option, in which [0] means a scalar."""
    nodes, given, stated = step.nodes, step.optional(1), step.take("new_shape", [])
    if given and len(given.shape) == 1:
        shape = nodes.stored(given)
    else:
        shape = nodes.constant(np.array([] if stated == [0] else stated, np.int32))
    return step.move("Reshape", [nodes.stored(step.input(0)), shape])


@lowers("SQUEEZE")
def _squeeze(step: Step) -> list[str]:
    return step.move("Squeeze", step.stored_inputs(), squeeze_dims=step.take("squeeze_dims", []))


@lowers("STRIDED_SLICE")
def _strided_slice(step: Step) -> list[str]:
    operands = step.stored_inputs()
    if step.take("offset"):
        operands[2] = step.nodes.add("AddV2", operands[1:3], step.input(1).dtype)
    return step.move("StridedSlice", operands, **{mask: step.take(mask) for mask in _MASKS})


@lowers("PACK")
def _pack(step: Step) -> list[str]:
    step.take("values_count")
    return step.move("Pack", step.stored_inputs(), axis=step.take("axis"))


@lowers("CONCATENATION")
def _concatenate(step: Step) -> list[str]:
    axis = step.nodes.constant(np.array(step.take("axis"), np.int32))
    is_plain = step.options.get(ACTIVATION, "NONE") == "NONE"
    if is_plain and is_on_one_grid(step.output, *filter(None, step.inputs)):
        step.take(ACTIVATION)
        return step.move("ConcatV2", [*step.stored_inputs(), axis])
    return step.compute("ConcatV2", [*step.real_inputs(), axis])


@lowers("PAD", "PADV2")
def _pad(step: Step) -> list[str]:
    nodes, operands = step.nodes, step.stored_inputs()[:2]
    if value := step.optional(2):
        return step.move("PadV2", [*operands, nodes.scalar(nodes.stored(value), value.dtype)])
    if quantization := step.output.quantization:
        return step.move("PadV2", [*operands, nodes.constant(quantization.zero_point)])
    return step.move("Pad", operands)


@lowers("SPACE_TO_BATCH_ND")
def _space_to_batch(step: Step) -> list[str]:
    """Its padding is the real number 0."""
    return step.compute("SpaceToBatchND", step.real_inputs())


@lowers("DEPTH_TO_SPACE", "SPACE_TO_DEPTH")
def _blocks(step: Step) -> list[str]:
    op = step.operator.op.title().replace("_", "")
    return step.move(op, step.stored_inputs(), data_format="NHWC")


@lowers("UNIQUE")
def _unique(step: Step) -> list[str]:
    step.take("idx_out_type")
    return step.move("Unique", step.stored_inputs(), out_idx=step.outputs[-1].dtype)


@lowers("GATHER", "EMBEDDING_LOOKUP")
def _gather(step: Step) -> list[str]:
    """The rows of a narrow table are widened only once they are chosen."""
    nodes, result, is_gather = step.nodes, step.output, step.operator.op == "GATHER"
    table, ids = nodes.origin(step.input(not is_gather)), nodes.stored(step.input(is_gather))
    axis, batch_dims = step.take("axis"), step.take("batch_dims")
    operands = [ids, nodes.constant(np.array(axis, np.int32))]

    def pick(edge: str, dtype: ElementType) -> str:
        return nodes.add("GatherV2", [edge, *operands], dtype, batch_dims=batch_dims)

    rows, quantization = pick(nodes.stored(table), table.holder), table.quantization
    if not quantization or result.dtype != FLOAT32:
        return [nodes.cast(rows, table.holder, result.dtype)]
    if quantization.scale.ndim and (axis or len(quantization.scale) == 1):
        return [pick(nodes.real(table), FLOAT32)]
    scale, zero_point = nodes.grid(table, quantization)
    scale = pick(scale, FLOAT32) if quantization.scale.ndim else scale
    zero_point = pick(zero_point, table.holder) if quantization.zero_point.ndim else zero_point
    return step.compute("DEQUANTIZE", [rows, scale, zero_point], block=quantization.block)
