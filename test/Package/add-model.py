# RUN: %install && %python %s %root/examples/digits
"""A model's target is rebuilt when the model changes, and only then."""

import os
import shutil
import sys
from pathlib import Path

from commands import refused, run
from safetensors.numpy import load_file, save_file
from stored import write_shards

source, build = Path("my [own] project"), Path("my build")
shutil.copytree(sys.argv[1], source)
CONFIGURE = ["cmake", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={Path.cwd()}/my prefix"]
MODEL = "MODEL digits.mlir WEIGHTS weights.safetensors"
PROJECT = """
cmake_minimum_required(VERSION 3.20)
project(Digits C)
find_package(Latebind REQUIRED)
latebind_add_model(digits {})
add_executable(main main.c)
target_link_libraries(main PRIVATE digits)
"""


def write_project(arguments, *lines):
    (source / "CMakeLists.txt").write_text(PROJECT.format(arguments) + "\n".join(lines))


def check(score, *, compiles=True):
    assert ("Compiling the model digits" in run("cmake", "--build", build)) == compiles
    printed = run(build / "main", input=(source / "digits.txt").read_bytes())
    assert f"reads {score} of these 10" in printed, printed


write_project(MODEL)
run(*CONFIGURE)
check(10)
check(10, compiles=False)
assert str(source).encode() not in (build / "libdigits.a").read_bytes()

shutil.copy(source / "weights.safetensors", "old")
os.utime("old", (0, 0))
weights = load_file(source / "weights.safetensors")
weights["output/biases"][7] = 1000
save_file(weights, source / "weights.safetensors")
check(1)
os.replace("old", source / "weights.safetensors")
check(10)

TRAINING = "TRAIN LOSS mse OPTIMIZER sgd,momentum=0.9 LEARNING_RATE 0.1 TRAIN_VARIABLES output/b"
write_project(f"MODEL digits.mlir TRAINED weights.safetensors {TRAINING}")
with (source / "main.c").open("a") as main:
    main.write("#include <latebind/SaveVariables.h>\n")
check(10)
header = (build / "digits.latebind/digits.h").read_text()
assert "digits_train(" in header and "optimizer/output/biases/momentum" in header
assert "optimizer/hidden" not in header

write_project(MODEL)
model = source / "digits.mlir"
model.write_text(model.read_text().replace("late.argmax %logits", "late.argmin %logits"))
check(0)

write_project(f"{MODEL} SHARED KEEP_VARIABLES INPUTS pixels=n,64")
check(0)
header = (build / "digits.latebind/digits.h").read_text()
assert "float32[n, 64]" in header and ", frozen" not in header
refused("'pixels'", "latebind-run", build / "libdigits.so")

# Shards need no Python, and OPTIONS go before a default.
write_shards(source / "shards", load_file(source / "weights.safetensors"))
write_project("MODEL digits.mlir WEIGHTS shards OPTIONS --plain-loops --cpu native")
run(*CONFIGURE, "-DLATEBIND_CPU=none", "-DLATEBIND_COMMAND=false")
check(0)
run(*CONFIGURE, "-ULATEBIND_CPU")

# A plug-in keeps its model to itself, and an installed model has its header.
(source / "plugin.c").write_text('#include "digits.h"\nvoid plugin(void) { digits_describe(); }\n')
write_project(
    MODEL,
    "add_library(plugin MODULE plugin.c)",
    "target_link_libraries(plugin PRIVATE digits)",
    "install(TARGETS digits)",
)
run(*CONFIGURE)
run("cmake", "--build", build, "--target", "plugin")
assert run("llvm-nm", "-Dj", "--defined-only", build / "libplugin.so").split() == ["plugin"]
run("cmake", "--install", build, "--prefix", "app")
assert Path("app/include/digits.h").exists()

# A checkpoint's prefix is no file, and only the Python package reads one.
command = Path("latebind").absolute()
command.write_text('#!/bin/sh\nexec latebind-compile "$2" "$3" "$4" --input pixels=n,64\n')
command.chmod(0o755)
for suffix in ("index", "data-00000-of-00001"):
    (source / f"trained.{suffix}").touch()
write_project("MODEL digits.mlir WEIGHTS trained")
run(*CONFIGURE, f"-DLATEBIND_COMMAND={command}")
BUILD = ["cmake", "--build", build, "--target", "digits", "--verbose"]
assert f"{command} compile" in run(*BUILD)
assert f"{command} compile" not in run(*BUILD)
(source / "trained.data-00000-of-00001").unlink()
assert f"{command} compile" in run(*BUILD)

for arguments, message in [
    ("WEIGHTS weights.safetensors", "MODEL is missing"),
    ("MODEL digits.mlir WEIGHTS ${unset}", "a keyword has no value"),
    ('MODEL digits.mlir WEIGHTS "${unset}"', "a keyword has no value"),
    ("MODEL digits.mlir WEIGHT weights.safetensors", "unknown argument WEIGHT"),
    (f"{MODEL} WEIGHTS other.safetensors", "WEIGHTS is given twice"),
    (f"{MODEL} MODEL other.mlir", "MODEL is given twice"),
]:
    write_project(arguments)
    refused(message, *CONFIGURE)
