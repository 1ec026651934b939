# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""A model that is compiled in parts gives the right values, and the same bytes on any cores."""

import os
import re
from itertools import pairwise
from pathlib import Path

import numpy as np
from commands import run
from hosts import Program
from late_harness import SharedLibrary, data
from safetensors.numpy import save_file

TENSOR = "tensor<*xf32>"
# Layers this large are not merged, and no two share their code.
WIDTHS = range(130, 151, 2)

weights = {f"w{i}": data(*shape) / 12 for i, shape in enumerate(pairwise(WIDTHS))}
save_file(weights, "weights.safetensors")
lines = [f"func.func @f(%input: tensor<?x{WIDTHS[0]}xf32>) -> {TENSOR} {{"]
lines += [f"%x0 = late.set_shape %input : (tensor<?x{WIDTHS[0]}xf32>) -> {TENSOR}"]
expected = x = data(9, WIDTHS[0])
for i, w in enumerate(weights.values()):
    lines += [
        f'%v{i} = late.variable "w{i}" shape{w.shape} : !late.ref<f32>',
        f"%w{i} = late.read %v{i} : {TENSOR}",
        f"%x{i + 1} = late.matmul %x{i}, %w{i} : {TENSOR}",
    ]
    expected = expected @ w
Path("model.mlir").write_text("\n".join([*lines, f"return %x{len(weights)} : {TENSOR} }}"]))
FLAGS = ["--weights=weights.safetensors"]

SharedLibrary("model.mlir", *FLAGS).check("f", {"input_0": x}, expected, 1e-4)
[got] = Program("aarch64", "model.mlir", *FLAGS).call("f", [x])
np.testing.assert_allclose(got, expected, atol=1e-4)


def use_one_core():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


# Every kind of library is made from this object.
run("latebind-compile", "model.mlir", *FLAGS, "-o", "all/model.o")
run("latebind-compile", "model.mlir", *FLAGS, "-o", "one/model.o", preexec_fn=use_one_core)
assert Path("all/model.o").read_bytes() == Path("one/model.o").read_bytes()

# The entries and the runtime are a part each, and the kernels are several.
assert len(re.findall(r" \.text ", run("llvm-readelf", "-S", "all/model.o"))) >= 4
exported = run("llvm-nm", "-gj", "--defined-only", "all/model.o").split()
assert all(name.startswith("model_") or name == "latebind_describe" for name in exported), exported
