"""Builds and runs C programs for another target or CPU, or under a sanitizer.

As a command, it compiles NAME.mlir, links a program that includes NAME.h, and runs that:

    hosts.py HOST NAME.mlir PROGRAM.c [FLAG...]
"""

import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from commands import run
from ml_dtypes import bfloat16

HERE = Path(__file__).parent
# What `scripts/setup targets` makes.
TARGETS = HERE.parents[1] / "build" / "targets"
# In the order of `latebind_dtype`.
CODES = "f4", "f8", "i4", "i8", "u1", "b1", "f2", bfloat16, "i1", "i2", "u2", "u4", "u8"
DTYPES = list(map(np.dtype, CODES))
# A report must not pass for a refusal, which exits with 1. The host frees no tensor.
SANITIZERS = {
    "ASAN_OPTIONS": "exitcode=66:detect_leaks=0:allocator_may_return_null=1",
    "TSAN_OPTIONS": "atexit_sleep_ms=0:allocator_may_return_null=1",
}


@dataclass
class Host:
    #: These take the place of a test's own --cpu, if they name a CPU or a target.
    flags: str = ""
    #: Compiles and links. In this and the next, {inputs} and {targets} stand for those folders.
    cc: str = "cc"
    #: Takes the program and its arguments, which may stand in it as {program} and {arguments}.
    emulator: str = ""
    threads: int = 1
    #: Whether code for AVX-512 or VNNI is rebuilt with the instructions of AVX2.
    narrows: bool = False
    #: What the model is compiled to, and the host linked with.
    library: str = "model.o"
    #: What follows the model in the command that links.
    libraries: str = "-lm -pthread"
    #: What ends the name of a program.
    suffix: str = ""

    def compile(self, model, *flags):
        if "--cpu" in self.flags or "--target" in self.flags:
            flags = without_cpu(flags)
        flags = [*flags, *self.flags.split()]
        if self.narrows:
            compile_narrowed(model, flags)
        else:
            run("latebind-compile", model, "-o", self.library, *flags)

    def link(self, name, *arguments):
        """Builds a program from C files and models, and returns its path."""
        program = f"./{name}{self.suffix}"
        run(*expand(self.cc), *arguments, *expand(self.libraries), "-o", program)
        return program

    def start(self, program, *arguments, **options):
        """Runs a program to its end, and returns its status and what it wrote to stderr."""
        if "{program}" in self.emulator:
            command = expand(self.emulator, program=program, arguments=" ".join(arguments))
        else:
            command = [*expand(self.emulator), program, *arguments]
        environment = os.environ | SANITIZERS
        result = subprocess.run(
            command, stderr=subprocess.PIPE, env=environment, timeout=600, **options
        )
        return result.returncode, result.stderr.decode()


LEVELS = "--cpu=x86-64-v2,x86-64-v3,x86-64-v4"


def cortex_m(cpu, board, ram, flags=""):
    """The data, the heap and the stack share the board's 16 MB at `ram`."""
    return Host(
        f"--target=thumbv7em-none-eabihf --cpu={cpu} {flags}",
        f"arm-none-eabi-gcc -mcpu={cpu} -mfloat-abi=hard -mfpu=fpv4-sp-d16 --specs=rdimon.specs "
        f"-Wl,--section-start=.vectors=0,-Tdata={ram} "
        "{inputs}/../../examples/microcontroller/board.c",
        f"qemu-system-arm -M {board} -display none -semihosting "
        "-kernel {program} -append {arguments}",
        libraries="-lm",
    )


HOSTS = {
    "guarded": Host(),
    "address": Host("--sanitize=address", "cc -fsanitize=address", threads=2),
    "thread": Host("--sanitize=thread", "cc -fsanitize=thread", threads=3),
    "aarch64": Host(
        "--target=aarch64-linux-gnu --cpu=generic",
        "aarch64-linux-gnu-gcc -static",
        "qemu-aarch64",
        threads=2,
    ),
    "aarch64-dot": Host(
        "--target=aarch64-linux-gnu --cpu=neoverse-n1",
        "aarch64-linux-gnu-gcc -static",
        "qemu-aarch64",
        threads=2,
    ),
    "aarch64-shared": Host(
        "--target=aarch64-linux-gnu --cpu=generic",
        "aarch64-linux-gnu-gcc",
        "qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=.",
        library="libmodel.so",
    ),
    "avx512": Host("--cpu=x86-64-v4", threads=3, narrows=True),
    "avx512-vnni": Host("--cpu=znver5", threads=3, narrows=True),
    "avx-vnni": Host("--cpu=alderlake", threads=2, narrows=True),
    "sse": Host(LEVELS, "cc -static", "qemu-x86_64 -cpu Nehalem"),
    # Unlike a real CPU, QEMU reads the lanes that a masked load leaves out.
    "avx2": Host(LEVELS, "cc -static -DGUARD=PROT_READ", "qemu-x86_64 -cpu max"),
    "musl": Host(
        "--target=x86_64-linux-musl --cpu=x86-64,x86-64-v3", "musl-gcc -static", threads=3
    ),
    "musl-shared": Host(
        "--target=x86_64-linux-musl",
        "musl-gcc -Wl,-rpath,$ORIGIN",
        threads=2,
        library="libmodel.so",
    ),
    "musl-aarch64": Host(
        "--target=aarch64-linux-musl",
        "aarch64-linux-gnu-gcc -specs={targets}/musl-aarch64/gcc.specs -Wl,-rpath,$ORIGIN",
        "qemu-aarch64 -L {targets}/musl-aarch64",
        threads=2,
        library="libmodel.so",
    ),
    "windows": Host(
        "--target=x86_64-w64-windows-gnu --cpu=x86-64,x86-64-v3",
        "x86_64-w64-mingw32-gcc",
        "{inputs}/bin/wine",
        threads=3,
        libraries="",
        suffix=".exe",
    ),
    "windows-dll": Host(
        "--target=x86_64-w64-windows-gnu",
        "x86_64-w64-mingw32-gcc",
        "{inputs}/bin/wine",
        threads=2,
        library="model.dll",
        libraries="",
        suffix=".exe",
    ),
    "cortex-m4": cortex_m("cortex-m4", "mps2-an386", "0x21000000"),
    "cortex-m7-small": cortex_m("cortex-m7", "mps2-an500", "0x60000000", "--small"),
    "wasi": Host(
        "--target=wasm32-wasip1",
        "clang-22 --target=wasm32-wasi -Wl,--stack-first,-z,stack-size=131072",
        "node --no-warnings {inputs}/wasi.mjs",
        library="libmodel.a",
        libraries="",
        suffix=".wasm",
    ),
}
# `scripts/test --all` runs the execution tests and some random programs in these.
OTHER_SYSTEMS = [
    "musl",
    "windows",
    "cortex-m4",
    "wasi",
]


def expand(command, **fields):
    return [word.format(inputs=HERE, targets=TARGETS, **fields) for word in shlex.split(command)]


def without_cpu(flags):
    words = list(map(str, flags))
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if before != "--cpu" and not word.startswith("--cpu")
    ]


def compile_narrowed(model, flags):
    """QEMU lacks AVX-512, but LLVM can split each vector of 64 bytes in two."""
    run("latebind-compile", model, "--emit=llvm", "-o", "model.ll", *flags)
    text = Path("model.ll").read_text()
    # The runtime looks for each feature in this list, whose length must not change.
    text = re.sub(
        r'c".*,avx2,avx,.*', lambda found: re.sub("avx(?=512|vnni)", "off", found[0]), text
    )
    dots = r"@llvm\.x86\.avx512\w*\.((?:vpdpbusd|pmadd|dpbf16ps)[\w.]+)"
    text = re.sub(dots, lambda found: "@" + found[1].replace(".", "_"), text)
    # These take whole vectors as arguments only if they are compiled for AVX-512.
    flags = ["-O1", "-march=znver5", "-mprefer-vector-width=512", "-S", "-emit-llvm"]
    text_of_dots = run("clang", *flags, HERE / "wide-dots.c", "-o", "-")
    text_of_dots = re.sub(
        r"(?m)^(attributes #\d+ = \{).*target-cpu.*", r"\1 alwaysinline }", text_of_dots
    )
    Path("dots.ll").write_text(text_of_dots)
    Path("model.ll").write_text(re.sub(r"\+(?=avx512|avxvnni)", "-", text))
    run("llvm-link", "model.ll", "dots.ll", "-o", "linked.bc")
    run("opt", "-passes=always-inline,instsimplify", "linked.bc", "-o", "model.bc")
    run("llc", "model.bc", "--relocation-model=pic", "--filetype=obj", "-o", "model.o")


class Program:
    """A model that is linked into a host, in the current directory."""

    def __init__(self, name, model, *flags):
        self.host = HOSTS[name]
        self.host.compile(model, *flags)
        self.path = self.host.link(
            f"{Path(model).stem}-{name}",
            *[HERE / "host.c", f"-I{HERE.parents[1]}/include", "-Ddescribe=model_describe"],
            self.host.library,
        )

    def call(self, entry, inputs):
        """Returns the outputs, or raises ValueError with the model's message."""
        data = b"".join(
            np.int64([DTYPES.index(array.dtype), array.ndim, *array.shape]).tobytes()
            + array.tobytes()
            for array in map(np.asarray, inputs)
        )
        Path("inputs.bin").write_bytes(data)
        status, errors = self.host.start(self.path, entry, str(self.host.threads))
        if status == 1:
            raise ValueError(errors)
        assert status == 0, (entry, status, errors)

        outputs, rest = [], Path("outputs.bin").read_bytes()
        while rest:
            code, rank = np.frombuffer(rest, "i8", 2)
            shape, start = np.frombuffer(rest, "i8", rank, 16), 16 + 8 * rank
            outputs.append(np.frombuffer(rest, DTYPES[code], shape.prod(), start).reshape(shape))
            rest = rest[start + outputs[-1].nbytes :]
        return outputs


def main(name, model, source, *flags):
    host = HOSTS[name]
    host = replace(host, library=host.library.replace("model", Path(model).stem))
    host.compile(model, *flags)
    status, errors = host.start(host.link(name, source, "-I.", host.library))
    sys.stderr.write(errors)
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
