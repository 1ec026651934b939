# RUN: %python %s %root %t.mlir
# RUN: %python %root/scripts/list-dtypes | diff - %root/python/latebind/_core/dtype_table.py
"""What cannot include DTypes.def agrees with it: Abi.h, NumPy and the dialect's constraints."""

import re
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
from commands import run
from safetensors.numpy import save

INCLUDE, MODEL = Path(sys.argv[1], "include/latebind"), Path(sys.argv[2])
KINDS = {"Float": "f", "Signed": "i", "Unsigned": "u", "Bool": "b"}
# An op for each of the constraints in LateDialect.td, and the classes that it takes.
OPS = {
    "late.cast %x : (TYPE) -> tensor<f32>": "fisub",
    "late.add %x, %x : TYPE": "fisu",
    "late.neg %x : TYPE": "fis",
    "late.exp %x : TYPE": "f",
    "late.shape %like : (tensor<*xf32>) -> LIST": "s",
    "late.not %x : TYPE": "b",
}

table = (INCLUDE / "Support/DTypes.def").read_text()
rows = [re.findall(r"\w+", row) for row in re.findall(r"^LATEBIND_DTYPE\((.*)", table, re.M)]
abi = re.search(r"enum latebind_dtype {(.*?)}", (INCLUDE / "Runtime/Abi.h").read_text(), re.S)
assert re.findall(r"LATEBIND_\w+", abi[1]) == [row[8] for row in rows]

# These have no row, so no op takes them.
kinds = {"f80": "none", "i7": "none", "si32": "none"}
for _, kind, size, _, name, mlir, stored, *_ in rows:
    letter = "f" if np.dtype(name) == ml_dtypes.bfloat16 else np.dtype(name).kind
    assert (letter, np.dtype(name).itemsize) == (KINDS[kind], int(size)), name
    assert f'"dtype":"{stored}"'.encode() in save({"x": np.zeros(1, name)}), name
    # Only wide integers may be sizes.
    kinds[mlir] = "s" if mlir in ("i32", "i64") else letter

cases = []
for element, kind in kinds.items():
    for op, taken in OPS.items():
        expectation = "" if kind in taken else "// expected-error @+1 {{must be tensor of}}"
        case = f"func.func @f(%x: TYPE, %like: tensor<*xf32>) {{\n{expectation}\n{op}\nreturn\n}}"
        cases.append(
            case.replace("TYPE", f"tensor<{element}>").replace("LIST", f"tensor<?x{element}>")
        )
MODEL.write_text("\n// -----\n".join(cases))
run("latebind-opt", MODEL, "--split-input-file", "--verify-diagnostics")
