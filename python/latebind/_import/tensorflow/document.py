"""Prints docs/tensorflow-ops.md."""

from ..nodes import PLACEHOLDER_OPS, VARIABLE_OPS
from ..ops import FAMILIES, TABLE, basics, control, variables
from .structure.frames import PRIMITIVES

_HEAD = f"""<!-- Written by `python -m {__spec__.name}`. -->

# TensorFlow ops that can be imported

This page lists the TensorFlow ops that Latebind can translate. A model may also contain an op that
is not listed, in two cases. If all the op's operands are constants, TensorFlow computes its result
during the import. If no output of the model depends on the op, it is left out.

[Importing](importing.md#limits) describes the limits that apply to every op.

| family | ops |
| --- | --- |
"""

_NOTES = """
## Random numbers

The stateless random ops, `tf.random.Generator` and Keras's `SeedGenerator` give the same numbers
that TensorFlow gives on a CPU. Random integers and uniform floats match exactly. A number from a
normal distribution may differ in its last bit.

Latebind supports only the Philox algorithm, and refuses a model that asks for another one. It also
refuses a random op inside a function that has `jit_compile=True`, because XLA gives different
numbers.

TensorFlow's `StatelessMultinomial` gives different numbers when it divides a large batch among
several threads. Latebind always gives the numbers that TensorFlow gives on one thread. As in
TensorFlow, a class whose logit is not finite is never drawn. If a row has no finite logit, the
result for that row is the number of classes.

## Values that are not finite

A NaN or an infinity in an input spreads to the results that depend on it. An op that returns an
index always returns one that is in range, whatever its input holds. These ops have rules of their
own:

- `ArgMax` and `ArgMin` skip NaNs. `MaxPoolWithArgmax` chooses a NaN only if it is the first element
  of its window. TensorFlow follows the same two rules.
- `TopKV2` treats a NaN as greater than any number. TensorFlow does not order NaNs consistently.
- `LRN` and `ScaleAndTranslate` spread a NaN to fewer neighbouring elements than TensorFlow does,
  because they skip an input whose weight is zero.

## Fake quantization

The `FakeQuant` and `QuantizeAndDequantize` ops round floats to evenly spaced levels. Latebind moves
their ranges and breaks ties as TensorFlow does, so it chooses the same levels. It holds levels of
up to 16 bits as integers. An integer cannot be a NaN, so a NaN becomes the lowest of those.

## Casts

A cast from a float to an integer rounds toward zero. A cast from an integer to a narrower integer
type wraps around.

If a float is outside the range of an integer type, a cast to that type gives the nearest value that
the type can hold. A NaN becomes 0. TensorFlow leaves these results undefined, and its answers
depend on the CPU. On x86, it gives the lowest `int32` or `int64`. For `uint8`, its answer also
depends on where the element is in the tensor.

A cast to `float16` or `bfloat16` rounds to `float32` first, as it does in TensorFlow.

`Size`, `Shape`, `ArgMax`, `ArgMin` and `TopKV2` can give their results as `int32`. If a size is too
large for that type, the call fails.
"""


def document() -> str:
    others = {
        basics: PLACEHOLDER_OPS,
        variables: VARIABLE_OPS,
        control: (*control.CONTROL_FLOW, *PRIMITIVES, "LoopCond"),
    }
    rows = []
    for family in (*FAMILIES, control):
        ops = [op for op, entry in TABLE.items() if entry.family == family.__name__]
        names = ", ".join(f"`{op}`" for op in sorted([*ops, *others.get(family, ())]))
        rows.append(f"| {family.__doc__} | {names} |\n")
    return _HEAD + "".join(rows) + _NOTES


if __name__ == "__main__":
    print(document(), end="")
