# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Attention's own kernel, which takes heads of a static size."""

import numpy as np
from late_harness import Suite, constant, data, op, set_shape

suite = Suite()
DEPTH, WIDTH = 20, 11


def attention(query, key, value, bias=0, mask=True, causal=False, filler=-np.inf, zeroes=True):
    key, value = (np.repeat(x, query.shape[1] // x.shape[1], 1) for x in (key, value))
    scores = np.einsum("...qd,...kd->...qk", query, key) * np.float32(DEPTH**-0.5) + bias
    queries, keys = scores.shape[-2:]
    mask = mask & (np.tri(queries, keys, keys - queries, bool) | (not causal))
    scores = np.where(mask, scores, np.float32(filler))
    weights = np.exp(scores - scores.max(-1, keepdims=True, initial=-np.inf))
    weights /= weights.sum(-1, keepdims=True)
    return np.einsum("...qk,...kw->...qw", np.where(mask | (not zeroes), weights, 0), value)


def heads(batch, queries, keys, shared=2):
    return (
        data(batch, 2, queries, DEPTH),
        data(batch, shared, keys, DEPTH),
        data(batch, shared, keys, WIDTH),
    )


def with_static_heads(query, key, value):
    sizes = DEPTH, DEPTH, WIDTH
    return [
        set_shape(x, f"?x?x?x{size}") for x, size in zip((query, key, value), sizes, strict=True)
    ]


def attend(syntax):
    def build(query, key, value, *extras):
        operands = with_static_heads(query, key, value)
        return op(f"attention {{}}, {{}}, {{}} {syntax}", *operands, *extras)

    return build


def spoil(call, operand, index, number):
    call[operand][index] = number
    return call


# Few queries are taken one by one, and many in panels. Keys come in blocks.
LENGTHS = [(1, 1), (1, 200), (3, 65), (9, 9), (17, 97), (210, 210)]


def special_calls(make):
    """A key or value that is not finite matters even to the queries that it is hidden from."""
    for queries in 2, 40:
        for operand in range(3):
            for number in np.nan, np.inf, -np.inf:
                yield spoil(make(1, queries, 120), operand, (0, 0, -1, 3), number)


suite.add(
    attend(""),
    attention,
    *[heads(2, *lengths) for lengths in [*LENGTHS, (0, 3), (3, 0), (20, 0)]],
    *[heads(0, 20, 20), heads(3, 20, 7, shared=1)],
    [100 * x for x in heads(1, 20, 200)[:2]] + [data(1, 2, 200, WIDTH)],
    tolerance=1e-3,
)
suite.add(
    attend("causal heads_per_key 2"),
    lambda *operands: attention(*operands, causal=True),
    *[heads(2, *lengths, shared=1) for lengths in LENGTHS],
    *special_calls(lambda *sizes: heads(*sizes, shared=1)),
)


def masked(batch, queries, keys):
    """The first query has no key, the second has none that weighs, and the last keys are hidden."""
    mask, bias = data(batch, 1, queries, keys, dtype="b1"), data(queries, keys)
    mask[0, 0, 0] = False
    mask[..., keys // 3 + 1 :] = False
    bias[1:2] = -np.inf
    return *heads(batch, queries, keys), bias, mask


MASKINGS = {
    "": {},
    "masked_score -1.0e9": {"filler": -1e9},
    "masked_score -3.0 keep_masked": {"filler": -3, "zeroes": False},
    "keep_masked": {"zeroes": False},
}
for syntax, options in MASKINGS.items():
    suite.add(
        attend("bias {} mask {} " + syntax),
        lambda *operands, options=options: attention(*operands, **options),
        *[masked(2, *lengths) for lengths in [(3, 65), (33, 210)]],
        (*heads(2, 20, 9), data(1, 9), data(1, 2, 20, 1, dtype="b1")),
        (*heads(2, 2, 9), data(2, 1), data(2, 1, 1, 1, dtype="b1")),
    )


def attend_in_pieces(query, key, value, padding):
    """The mask is a penalty, and has sizes that may broadcast the scores."""
    query, key, value = with_static_heads(query, key, value)
    scores = op("mul", op("matmul {}, {} transposed", query, key), constant(DEPTH**-0.5, "f4"))
    weights = op("softmax {} axis -1", op("sub", scores, op("mul", padding, constant(1e4, "f4"))))
    return op("matmul", weights, value)


def future(length):
    return np.float32(~np.tri(length, dtype=bool))[None, None]


suite.add(
    attend_in_pieces,
    lambda *operands: attention(*operands[:3], bias=-1e4 * operands[3]),
    (*heads(1, 130, 130), future(130)),
    (*heads(1, 1, 30), future(30).repeat(2, 0)),
    (*heads(1, 30, 1)[:2], data(1, 2, 30, WIDTH), future(30)),
    # Products this large outweigh the penalty.
    (*[np.round(x) * 200 for x in heads(1, 30, 30)[:2]], data(1, 2, 30, WIDTH), future(30)),
)


def attend_to_views(query, columns, cache):
    """The heads are second last, the keys are columns, and the cache has spare rows."""
    query = op("transpose {} axes [0, 2, 1, 3]", query)
    key = op("transpose {} axes [0, 1, 3, 2]", columns)
    value = op("slice {}[:, :, 1:-2]", cache)
    return op("transpose {} axes [0, 2, 1, 3]", attend("")(query, key, value))


def views(queries, keys):
    return data(2, queries, 2, DEPTH), data(2, 2, DEPTH, keys), data(2, 2, keys + 3, WIDTH)


def attention_of_views(query, columns, cache):
    return attention(query.swapaxes(1, 2), columns.swapaxes(2, 3), cache[:, :, 1:-2]).swapaxes(1, 2)


suite.add(attend_to_views, attention_of_views, views(1, 150), views(19, 100))
for call in views(1, 1), views(24, 24):
    suite.add(attend_to_views, attention_of_views, call, static=(0, 1, 2))

suite.run()
