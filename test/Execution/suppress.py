# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import numpy as np
from late_harness import Suite, op, random

suite = Suite()


def overlap(x, y):
    (low, high), (other_low, other_high) = (np.sort(box.reshape(2, 2), 0) for box in (x, y))
    shared = np.maximum(np.minimum(high, other_high) - np.maximum(low, other_low), 0).prod()
    return shared and shared / ((high - low).prod() + (other_high - other_low).prod() - shared)


def suppress(scores, boxes, least, most, limit):
    result = np.full((*scores.shape[:2], limit), -1, "i4")
    for row in np.ndindex(scores.shape[:2]):
        own, chosen = boxes[row[0]], []
        for i in np.argsort(-scores[row], kind="stable"):
            is_wanted = scores[row][i] > least and len(chosen) < limit
            if is_wanted and all(overlap(own[i], own[j]) <= most for j in chosen):
                chosen.append(i)
        result[row][: len(chosen)] = chosen
    return result


def call(sets, rows, count, limit, dtype):
    # Whole numbers give ties, and boxes that are empty.
    scores = random.integers(-5, 40, (sets, rows, count)).astype(dtype)
    scores[..., 1::17] = np.nan
    boxes = random.integers(0, 12, (sets, count, 4)).astype(dtype)
    return scores, boxes, np.array(2, dtype), np.array(0.25, dtype), np.int32(limit)


for dtype in "f4", "f8":
    sizes = (2, 3, 300, 35), (1, 1, 256, 256), (3, 1, 1, 1), (1, 2, 0, 0), (0, 2, 5, 2)
    suite.add(
        lambda *operands: op("suppress {}, {}, {}, {}, {}", *operands, to="i32"),
        suppress,
        *(call(*size, dtype) for size in sizes),
    )

suite.run()
