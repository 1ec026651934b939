# REQUIRES: huge, x86_64
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s && rm -rf %t
"""Weights of over 2 and 4 GB, which 32-bit offsets do not span, link and give the right values."""

from pathlib import Path

import numpy as np
from commands import refused
from hosts import Program
from late_harness import SharedLibrary
from safetensors.numpy import save_file

TENSOR = "tensor<*xf32>"
ROWS, WIDTH = 200_000, 1024
IDS = np.int32([0, ROWS // 2, ROWS - 1])


def write_model(count):
    """The model sums rows of `count` tables of 0.8 GB. Returns the sum for `IDS`."""
    tables = {f"table{i}": np.zeros((ROWS, WIDTH), "f4") for i in range(count)}
    random = np.random.default_rng(0)
    for table in tables.values():
        table[IDS] = random.integers(1000, size=(len(IDS), WIDTH))
    save_file(tables, "weights.safetensors")

    lines = [f"func.func @look_up(%ids: tensor<?xi32>) -> {TENSOR} {{"]
    for name in tables:
        lines += [
            f'%{name} = late.variable "{name}" shape({ROWS}, {WIDTH}) : !late.ref<f32>',
            f"%{name}.all = late.read %{name} : {TENSOR}",
            f"%{name}.rows = late.gather %{name}.all, %ids axis 0"
            f" : ({TENSOR}, tensor<?xi32>) -> {TENSOR}",
        ]
    lines += [
        f"%all = late.stack {', '.join(f'%{name}.rows' for name in tables)} axis 0 : {TENSOR}",
        f"%sum = late.reduce sum %all axes [0] : {TENSOR}",
        f"return %sum : {TENSOR} }}",
    ]
    Path("model.mlir").write_text("\n".join(lines))
    return sum(table[IDS] for table in tables.values())


WEIGHTS = "--weights=weights.safetensors"
expected = write_model(3)
for flags in [], ["--keep-variables"]:
    SharedLibrary("model.mlir", WEIGHTS, *flags).check("look_up", {"input_0": IDS}, expected)
    assert Path("libmodel.so").stat().st_size > 2**31
for host in "guarded", "aarch64", "aarch64-shared":
    [got] = Program(host, "model.mlir", WEIGHTS).call("look_up", [IDS])
    np.testing.assert_array_equal(got, expected, host)

expected = write_model(6)
SharedLibrary("model.mlir", WEIGHTS).check("look_up", {"input_0": IDS}, expected)
ARM = "latebind-compile", "model.mlir", WEIGHTS, "--target=aarch64-linux-gnu"
refused("more than the limit on AArch64", *ARM, "-o", "model.o")
