# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %S/Inputs/profiled.mlir
"""A profile has the user's names and exact counts, and costs other libraries nothing."""

import json
import re
import sys
from pathlib import Path

import numpy as np
from commands import refused, run

MODEL = sys.argv[1]
run("latebind-compile", MODEL, "-o", "plain/libmodel.so")
run("latebind-compile", MODEL, "-o", "libmodel.so", "--profile")
np.save("x.npy", np.random.default_rng(0).random((7, 200), np.float32))
np.save("ids.npy", np.int32([5, 900, 5]))
LAYERS = "--function=layers", "--input=x.npy"


def profile(*flags):
    """Returns the report, and the work of each step in the trace."""
    report = run("latebind-run", "libmodel.so", *flags, "--trace=trace.json")
    events = json.loads(Path("trace.json").read_text())["traceEvents"]
    return report, {event["name"]: event["args"] for event in events if event["ph"] == "X"}


report, steps = profile(*LAYERS, "--output=y.npy", "--threads=2")
ODD_NAME = 'a "quoted"\n\x1b name\ufffd'
assert steps == {
    f"wide + {ODD_NAME}": {
        "operations": 7 * 300 * (2 * 200 + 1),
        "bytes": steps[f"wide + {ODD_NAME}"]["bytes"],
        "source": "profiled.mlir:6",
    },
    "narrow": steps["narrow"] | {"operations": 7 * 100 * 2 * 300},
}, steps
# Packing may pad the 100 columns of the weights.
assert 0 <= steps["narrow"]["bytes"] / 4 - (7 * 300 + 300 * 100 + 7 * 100) <= 300 * 28
assert report.startswith("layers(x: float32[7, 200])\n") and "on 2 threads" in report, report
assert re.search(r' 1  matmul +wide \+ a "quoted"\?\? name', report), report
assert "at most 8.2 KiB" in report and "\n   8.2 KiB  wide + " in report, report
*shares, total = map(float, re.findall(r"^ *[\d.]+ [um]?s +([\d.]+)%", report, re.M))
assert len(shares) == 2 and abs(sum(shares) - total) < 0.2 and total == 100, report

# A lookup reads only its own rows. An op without a name goes by its line.
_, steps = profile("--function=lookup", "--input=ids.npy")
assert steps["embedding + profiled.mlir:30"]["bytes"] == 4 * (3 + 2 * 3 * 16), steps

# What passes between the kernels of a group is not traffic.
_, steps = profile("--function=softmax", "--input=x.npy")
assert steps["softmax"]["bytes"] == 2 * 4 * 7 * 200, steps
_, steps = profile("--function=attend", "--input=x.npy")
assert 0 <= steps["attention"]["operations"] / (7 * 7) - 4 * 200 < 10, steps

# Probes change no result.
run("latebind-run", "plain/libmodel.so", *LAYERS, "--output=plain.npy")
assert Path("y.npy").read_bytes() == Path("plain.npy").read_bytes()

assert re.search(r" t matmul\.\d+\.narrow\n", run("llvm-nm", "libmodel.so"))
plain = Path("plain/libmodel.so").read_bytes()
assert b"observe" not in plain and b'"kind"' not in plain and b"matmul." not in plain
refused(
    "compile the model with --profile", "latebind-run", "plain/libmodel.so", *LAYERS, "--profile"
)
refused("x.npy", "latebind-run", "libmodel.so", *LAYERS, "--trace=x.npy/t.json", "--output=z.npy")
assert not Path("z.npy").exists()
