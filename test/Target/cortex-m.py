# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: %python %s %root/benchmarks/microcontroller/measure.py
"""A quantized network runs on a Cortex-M in little memory, and links no heap or unwinder."""

import re
import sys
from pathlib import Path

import numpy as np
from commands import run
from late_harness import Suite, op
from narrow import dequantize, levels, quantize, stored

SIDE, ZERO = 64, np.int8(-128)
# The window, the channels that each output reads, the outputs, the stride and the groups.
LAYERS = [(3, 3, 8, 2, 1), (3, 1, 8, 1, 8), (1, 8, 32, 1, 1), (3, 1, 32, 2, 32), (1, 32, 9, 1, 1)]
LARGEST_LAYER = (SIDE // 2) ** 2 * (8 + 32)
PRODUCTS = 32**2 * (27 * 8 + 9 * 8 + 8 * 32) + 16**2 * (9 * 32 + 32 * 9)


def network(x):
    """Its scales are powers of two, so every CPU rounds alike."""
    for window, channels, outputs, stride, groups in LAYERS:
        weights = dequantize(stored(levels(window, window, channels, outputs)), 2**-9, np.int8(0))
        text = f"conv {{}}, {{}} strides [{stride}, {stride}] same groups {groups}"
        x = quantize(op(text, dequantize(x, 0.25, ZERO), weights), 0.25, ZERO)
    return x


def measure(*flags):
    report = run(sys.executable, sys.argv[1], "net.mlir", "--calls=1", "--keep=.", *flags)
    assert "1 of 1 are the same" in report, report
    symbols = run("arm-none-eabi-nm", "firmware")
    assert not re.search("malloc|sbrk|(?i:unwind)|printf_r|strtod_r", symbols), symbols
    code = run("arm-none-eabi-objdump", "-d", "model.o")
    assert all(name in code for name in ("smlad", "sxtb16", "sxtab16", "smlatt"))
    figures = re.findall(r"(\w+): ([\d,]+)", report)
    return {name: int(figure.replace(",", "")) for name, figure in figures}


suite = Suite()
suite.add(network, lambda x: x, (levels(1, SIDE, SIDE, 3),), static=(0,))
Path("net.mlir").write_text(suite.functions[0])

usual, small = measure("--cpu=cortex-m7"), measure("--small")
assert small["flash"] < min(usual["flash"], 20_000), (small, usual)
assert small["RAM"] < 1.2 * LARGEST_LAYER, small
# A count of instructions is the same in every run.
assert PRODUCTS < small["instructions"] < 7 * PRODUCTS, small
