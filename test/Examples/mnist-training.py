# RUN: rm -rf %t && mkdir -p %t/examples/mnist && cd %t/examples/mnist && %python %s %root
"""Runs the commands in the example's README, on digits that are made up."""

import re
import struct
import sys
from pathlib import Path

import numpy as np
from commands import refused, run

root, rng = Path(sys.argv[1]), np.random.default_rng(0)
Path("../../include").symlink_to(root / "include")
for name in "mnist.mlir", "train.c":
    Path(name).symlink_to(root / "examples/mnist" / name)

Path("data").mkdir()
patterns = rng.random((10, 784)) < 0.2
for kind, count in ("train", 450), ("t10k", 120):
    labels = rng.integers(10, size=count, dtype="u1")
    pixels = (patterns[labels] ^ (rng.random((count, 784)) < 0.1)) * np.uint8(255)
    header = struct.pack(">4i", 0x803, count, 28, 28)
    Path(f"data/{kind}-images-idx3-ubyte").write_bytes(header + pixels.tobytes())
    header = struct.pack(">2i", 0x801, count)
    Path(f"data/{kind}-labels-idx1-ubyte").write_bytes(header + labels.tobytes())

(commands,) = re.findall(r"```sh\n(.*?)```", (root / "examples/mnist/README.md").read_text(), re.S)
printed = run("sh", "-ec", commands)
assert re.search(r"epoch 5: the loss is 0\.0\d+, and 120 of 120 ", printed), printed
refused("cannot read this as one of MNIST's files", "./train", ".", "other.safetensors")

np.save("x.npy", pixels / np.float32(255))
run("latebind-run", "libfrozen.so", "--input=x=x.npy", "--output=logits=logits.npy")
np.testing.assert_array_equal(np.load("logits.npy").argmax(-1), labels)
