# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %S/Inputs/copy.mlir
"""A library and its header are replaced together, or not at all."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

from commands import refused, run

COMPILE = ["latebind-compile", sys.argv[1]]


def read(folder):
    return {path.name: path.is_dir() or path.read_bytes() for path in Path(folder).iterdir()}


for folder in ["out", "new/nested/out"]:
    for name in ["libcopy.so", "libcopy.a", "libcopy.o"]:
        run(*COMPILE, "-o", f"{folder}/{name}")
assert sorted(read("out")) == ["copy.h", "libcopy.a", "libcopy.o", "libcopy.so"]
assert read("out") == read("new/nested/out")

Path("out/blocked.h").mkdir()
Path("out/libfolder.so").mkdir()
before = read("out")
changed = [*COMPILE, "--input", "x=3", "-o"]
for message, compiler in [
    ("'false' failed to link 'out/libcopy.so'", "false"),
    ("no-such-flag", "cc --no-such-flag"),
    ("cannot find 'no-such-cc' to link 'out/libcopy.so'; change $CC", "no-such-cc"),
]:
    refused(message, *changed, "out/libcopy.so", env={**os.environ, "CC": compiler})
refused("cannot write 'out/blocked.h': it is a directory", *changed, "out/libblocked.so")
refused("cannot write 'out/libfolder.so': it is a directory", *changed, "out/libfolder.so")
refused("cannot write 'out/copy.h/a.h'", *changed, "out/copy.h/liba.so")
refused("must be a name that ends in .so, .a, .o,", *changed, "out/copy.h")
refused("missing.safetensors", *changed, "out/libcopy.so", "--weights", "missing.safetensors")


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (12000, 12000))


for name in ["libcopy.so", "libcopy.a", "libcopy.o"]:
    refused("File too large", *changed, f"out/{name}", preexec_fn=limit_file_size)
assert read("out") == before

# The linker is the last step: have it write half a library, and then kill the compiler.
KILLER = """#!/bin/sh
while [ "$1" != -o ]; do shift; done
echo half > "$2"
kill -{} $PPID
"""
for number in signal.SIGTERM, signal.SIGKILL:
    Path("killer").write_text(KILLER.format(number))
    Path("killer").chmod(0o755)
    killed = subprocess.run([*changed, "out/libcopy.so"], env={**os.environ, "CC": "./killer"})
    assert killed.returncode == -number
    # Only SIGKILL leaves no time to remove the temporary files.
    assert read("out") == before or number == signal.SIGKILL
    assert {name: read("out")[name] for name in before} == before
