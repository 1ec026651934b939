# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import numpy as np
from late_harness import Suite, data, op

suite = Suite()


def parts(z, like):
    return np.stack([z.real, z.imag]).astype(like.dtype)


def add(text, reference, inputs, width, dtype):
    calls = [[data(rows, width, dtype=dtype) for _ in range(inputs)] for rows in (1, 11)]
    suite.add(
        lambda *x: op(text, *x),
        lambda *x: reference(*(part.astype("f8") for part in x)).astype(dtype),
        *calls,
        refuses=[([data(1, width + 1, dtype=dtype)] * inputs, f"has shape [1, {width + 1}]")],
        tolerance={"f4": 1e-6, "f8": 2e-15}[dtype] * width**0.5,
    )


# One stage and several, each kind of radix first and last, and stages that end in a ragged vector.
for n, dtype in (4, "f4"), (7, "f4"), (62, "f8"), (45, "f4"), (128, "f8"), (1024, "f4"):
    add(
        f"fft {{}}, {{}} length {n}",
        lambda x, y: parts(np.fft.fft(x + 1j * y), x),
        2,
        n,
        dtype,
    )
for n, dtype in (4, "f4"), (6, "f8"), (44, "f4"), (400, "f4"), (512, "f4"), (96, "f8"):
    add(f"fft {{}} length {n}", lambda x: parts(np.fft.rfft(x), x), 1, n, dtype)
    add(
        f"fft {{}}, {{}} length {n} to_real",
        lambda x, y: np.fft.irfft(x + 1j * y),
        2,
        n // 2 + 1,
        dtype,
    )

suite.run()
