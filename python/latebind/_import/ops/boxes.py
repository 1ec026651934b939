"""Non-maximum suppression"""

from typing import Any

from ..._core.convert import static_value, to_tensor
from ..._core.emit import emit, emit_all
from ..._core.tensor import Tensor
from ..._ops import arithmetic, shaping
from ..nodes import Node
from .table import translates


def _suppression(limit: Tensor, max_overlap: Tensor, min_score: Any = None) -> dict[str, Any]:
    return {"limit": limit, "max_overlap": max_overlap, "min_score": min_score}


@translates("NonMaxSuppression", *(f"NonMaxSuppressionV{version}" for version in range(2, 6)))
def _suppress(node: Node, boxes: Tensor, scores: Tensor, limit: Tensor, *bounds: Tensor) -> Any:
    bounds = bounds or (to_tensor(node["iou_threshold"], boxes.dtype),)
    sigma = bounds[2] if len(bounds) > 2 and static_value(bounds[2]) != 0 else None
    results = emit_all("suppress_boxes", boxes, scores, _suppression(limit, *bounds[:2]), sigma)
    count = shaping.size(results[0])
    if node.get("pad_to_max_output_size", False):
        results = tuple(shaping.pad(x, [[0, limit - shaping.size(x)]]) for x in results)
    return [*results[: 2 if node.op.endswith("5") else 1], count]


@translates("NonMaxSuppressionWithOverlaps")
def _suppress_by_overlaps(node: Node, overlaps: Tensor, scores: Tensor, *bounds: Tensor) -> Tensor:
    return emit("suppress_by_overlaps", overlaps, scores, _suppression(*bounds))


@translates("CombinedNonMaxSuppression")
def _combined(node: Node, boxes: Tensor, scores: Tensor, *bounds: Tensor) -> list[Tensor]:
    per_class, *rest = (shaping.ensure_shape(x, []) for x in bounds)
    options = per_class, _suppression(*rest), node["pad_per_class"]
    corners, *others = emit_all("suppress_by_class", boxes, scores, *options)
    return [arithmetic.clip_by_value(corners, 0, 1) if node["clip_boxes"] else corners, *others]
