"""How near a model of lower precision stays to the float model."""

from typing import Any

import numpy as np

# Below this cosine a model has collapsed, and its speed does not count.
LEAST_COSINE = 0.8


def split_samples(arrays: dict[str, Any]) -> list[dict[str, Any]]:
    """Returns a batch of one for each row of the arrays."""
    rows = zip(*arrays.values(), strict=True)
    return [{name: x[None] for name, x in zip(arrays, row, strict=True)} for row in rows]


def _mean_cosine(got: Any, expected: Any) -> float:
    norms = np.linalg.norm(got, axis=-1) * np.linalg.norm(expected, axis=-1)
    return float(np.nan_to_num((got * expected).sum(-1) / np.maximum(norms, 1e-300)).mean())


def measure_accuracy(got: Any, expected: Any) -> dict[str, float]:
    """Compares logits, [samples, classes], or the vectors of tokens, [samples, tokens, width]."""
    got, expected = got.astype(float), expected.astype(float)
    if expected.ndim == 3:  # The embedding of a passage is its mean token.
        return {"cosine": _mean_cosine(got.mean(1), expected.mean(1))}
    # An offset that all classes share means nothing, and would flatter the cosine.
    got, expected = (x - x.mean(-1, keepdims=True) for x in (got, expected))
    agreement = float(np.mean(got.argmax(-1) == expected.argmax(-1)))
    return {"cosine": _mean_cosine(got, expected), "agreement": agreement}
