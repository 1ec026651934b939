# RUN: %python %s %root
"""Runs every pass on the IR of every stage, and then again on some of what that gives.

A second argument, such as 5, makes it try more of the IR and longer sequences.
"""

import random
import re
import subprocess
import sys
from pathlib import Path

from commands import refused, run

ROOT = Path(sys.argv[1])
EFFORT = int(sys.argv[2]) if sys.argv[2:] else 1
MARKER = "// -----\n"
PIPELINES = ["--late-resolve", "--late-lower", "--codegen-pipeline"]
JUDGE_FOR_THEMSELVES = [
    "--late-verify-source",
    "--late-resolve",
    "--late-load-weights",
    "--late-load-trained",
    "--late-add-training",
    "--linalg-generalize-named-ops",
]
DIGITS = ROOT / "examples/digits/digits.mlir"
BOUND = "--late-bind-inputs=inputs=pixels=batch,2"


def apply(flag, texts):
    """Returns what a pass makes of those of `texts` that it does not refuse."""
    command = ["latebind-opt", "--split-input-file", "--mlir-disable-threading", flag]
    result = subprocess.run(
        command, input=MARKER.join(texts), capture_output=True, text=True, timeout=600
    )
    assert result.returncode in (0, 1), (flag, result.stderr[-3000:])
    # Any other error is from a pass that got past the check, or from the verifier after it.
    for error in re.findall(r"error: (.*)", result.stderr):
        is_in_order = re.search("; first run --|has already run", error)
        assert is_in_order or flag in JUDGE_FOR_THEMSELVES, (flag, error)
    return [text for text in result.stdout.split(MARKER) if text.strip()]


dumped = subprocess.run(
    ["latebind-opt", "--dump-pass-pipeline", *PIPELINES], input="", capture_output=True, text=True
).stderr
in_order = [f"--{name}" for name in re.findall(r"^ *([a-z-]+)(?=[{,]|$)", dumped, re.M)]
passes = re.findall(r"^ {6}(--[\w-]+)", run("latebind-opt", "--help"), re.M)
assert set(in_order) < set(passes) and len(in_order) > 40

# Modules, scopes and calls, state, and loops. Kept variables have passes of their own.
texts = [
    run("latebind-opt", DIGITS, BOUND),
    "func.func @no_ops(%x: tensor<?xui8>) -> tensor<?xui8> { return %x : tensor<?xui8> }\n",
    run("latebind-opt", DIGITS, "--late-resolve=inputs=pixels=batch,2 keep=weights"),
    run(
        "latebind-opt",
        ROOT / "examples/two_towers/two_towers.mlir",
        "--late-bind-inputs=inputs=queries=q,4",
    ),
    (ROOT / "test/Runtime/Inputs/cache.mlir")
    .read_text()
    .partition("// The same")[0]
    .replace("300", "3"),
    *re.findall(
        r"func.func @(?:grow|count_odd).*?\n}\n",
        (ROOT / "test/Execution/Inputs/control-flow.mlir").read_text(),
        re.S,
    ),
]
stages, seen = [texts], set(texts)
for flag in in_order:
    count, texts = len(texts), apply(flag, texts)
    assert len(texts) == count, flag
    if new := [text for text in texts if text not in seen]:
        stages.append(new)
        seen.update(new)
assert all("llvm.func" in text for text in texts)

chance = random.Random(0)


def some(texts, count):
    return chance.sample(texts, min(count * EFFORT, len(texts)))


# Each pass meets each stage, and then its own result and those of other passes.
results = {flag: apply(flag, [x for stage in stages for x in some(stage, 1)]) for flag in passes}
for _ in range(EFFORT):
    results = {flag: [x for x in made if x not in seen] for flag, made in results.items()}
    texts = [text for made in results.values() for text in made]
    seen.update(texts)
    results = {flag: apply(flag, some(results[flag], 2) + some(texts, 6)) for flag in passes}

# The passes that an error names are enough.
for flag in ("--late-simplify", "--codegen-vectorize", "--codegen-lower-to-llvm"):
    error = subprocess.run(["latebind-opt", DIGITS, flag], capture_output=True, text=True).stderr
    advice = re.search(r"; first run (.*)", error)[1].split()
    run("latebind-opt", DIGITS, BOUND, *advice, flag)

# Groups inside a group would crash the pass that vectorizes them.
grouped = run(
    "latebind-opt", DIGITS, BOUND, *in_order[: in_order.index("--codegen-group-rows") + 1]
)
refused("has already run", "latebind-opt", "--codegen-group-rows", input=grouped.encode())

RESOLVED = ["latebind-opt", DIGITS, BOUND, "--late-resolve"]
refused("; first run --late-insert-shape-checks\n", *RESOLVED, "--late-lift-state")
refused(
    "--late-insert-shape-checks has already run", *RESOLVED, *["--late-insert-shape-checks"] * 2
)
refused(
    "--late-simplify must run before --convert-late-to-linalg",
    *RESOLVED,
    "--late-lower",
    "--late-simplify",
)
