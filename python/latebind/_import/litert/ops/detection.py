"""The end of an SSD model, which turns offsets from anchors into the best boxes."""

from typing import Any

import numpy as np

from ...._core import dtypes
from ...._core.convert import to_tensor
from ...._core.emit import emit_all
from ...._core.tensor import Tensor
from ...._ops import arithmetic, indexing, reductions, shaping
from ...nodes import Node
from ...ops.table import translates
from ..model import DETECTION_OP

_DETECTIONS_PER_CLASS = 100
_CONVERTER_NOTES = (
    "_output_quantized",
    "_output_shapes",
    "_output_types",
    "_support_output_type_float_in_quantized_op",
)


def _decode(node: Node, offsets: Tensor, anchors: Tensor) -> Tensor:
    """Both have the y and x of a centre, a height and a width. Returns opposite corners."""
    scaled = offsets[:, :4] / np.array([node[f"{x}_scale"] for x in "yxhw"], np.float32)
    centres = scaled[:, :2] * anchors[:, 2:] + anchors[:, :2]
    halves = 0.5 * arithmetic.exp(scaled[:, 2:]) * anchors[:, 2:]
    return shaping.concat([centres - halves, centres + halves], 1)


def _suppression(node: Node) -> dict[str, Tensor]:
    """A score that equals the threshold is enough."""
    below = np.nextafter(np.float32(node["nms_score_threshold"]), np.float32(-np.inf))
    return {
        "limit": to_tensor(node["max_detections"], dtypes.int32),
        "max_overlap": to_tensor(node["nms_iou_threshold"], dtypes.float32),
        "min_score": to_tensor(below),
    }


@translates(DETECTION_OP, ignoring=["detections_per_class", *_CONVERTER_NOTES])
def _detect(node: Node, offsets: Tensor, scores: Tensor, anchors: Tensor) -> list[Any]:
    """Returns boxes, classes, scores and their count, for one image. Zeros follow the last box."""
    node.choose("max_classes_per_detection", 1)
    boxes = _decode(node, shaping.squeeze(offsets, 0), anchors)
    # A class for the background may come first.
    scores = shaping.squeeze(scores, 0)[:, -node["num_classes"] :]
    if node.get("use_regular_nms", False):
        per_class = to_tensor(node.get("detections_per_class", _DETECTIONS_PER_CLASS))
        options = per_class, _suppression(node), False
        corners, best, classes, count = emit_all(
            "suppress_by_class", boxes[None, :, None], scores[None], *options
        )
        return [corners, classes, best, arithmetic.cast(count, dtypes.float32)]

    chosen, best = emit_all(
        "suppress_boxes", boxes, reductions.reduce_max(scores, 1), _suppression(node), None
    )
    classes = arithmetic.cast(reductions.argmax(indexing.gather(scores, chosen), 1), dtypes.float32)
    limit, count = node["max_detections"], shaping.size(chosen)

    def fill_up(x: Tensor) -> Tensor:
        padded = shaping.pad(x, [[0, limit - count]] + [[0, 0]] * (len(x.shape) - 1))
        return shaping.reshape(padded, [1, limit, *x.shape[1:]])

    found = [indexing.gather(boxes, chosen), classes, best]
    return [*map(fill_up, found), arithmetic.cast(count, dtypes.float32)[None]]
