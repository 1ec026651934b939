"""Measures how well a model predicts a text."""

from collections.abc import Callable
from typing import Any

import numpy as np


def measure_perplexity(predict: Callable[[Any, int, Any], Any], windows: Any) -> float:
    """Each row of `windows` is a text of its own, and every token after its first is scored."""
    losses = []
    for ids in windows:
        logits = predict(ids[:-1], 0, np.arange(len(ids) - 1, dtype=np.int32))
        for row, token in zip(logits, ids[1:], strict=True):
            shifted = row.astype(float) - row.max()
            losses.append(np.log(np.exp(shifted).sum()) - shifted[token])
    return float(np.exp(np.mean(losses)))
