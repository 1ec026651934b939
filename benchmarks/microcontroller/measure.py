"""Measures the flash, the RAM and the instructions of a model on an emulated Cortex-M.

It calls the first entry on random inputs whose dynamic dims are 1. Other flags go to
latebind-compile. The answers are compared with LiteRT's for a .tflite file, and otherwise with
those of the model compiled for this machine.
"""

import argparse
import math
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Arrays = list[NDArray[np.generic]]

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BOARDS = {"cortex-m4": "mps2-an386", "cortex-m7": "mps2-an500"}
# With `-icount shift=0` an instruction takes 1 ns, and the timer ticks at 25 MHz.
INSTRUCTIONS_PER_TICK = 40
TENSOR = r": (\w+)\[([^\]]*)\]"


def run(*command: object, folder: Path | None = None) -> str:
    words = list(map(str, command))
    result = subprocess.run(words, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{words[0]} exited with {result.returncode}\n{result.stderr}")
    return result.stdout


def make_zeros(text: str) -> Arrays:
    """Returns an array for each tensor that some lines of a header list."""
    return [
        np.zeros([int(dim) if dim.isdigit() else 1 for dim in re.findall(r"\w+", dims)], dtype)
        for dtype, dims in re.findall(TENSOR, text)
    ]


@dataclass
class Header:
    text: str

    def find(self, pattern: str) -> str:
        found = re.search(pattern, self.text, re.S)
        return found[1] if found else ""

    def make_inputs(self, random: np.random.Generator) -> Arrays:
        def fill(zeros: NDArray[np.generic]) -> NDArray[np.generic]:
            if zeros.dtype.kind == "f":
                return random.standard_normal(zeros.shape).astype(zeros.dtype)
            # A wider integer is likely to be an index.
            is_byte = zeros.dtype in (np.int8, np.uint8)
            return random.integers(256 if is_byte else 2, size=zeros.shape).astype(zeros.dtype)

        return list(map(fill, make_zeros(self.find(r"// Entries:(.*?)->"))))

    def count_weight_bytes(self) -> int:
        return sum(array.nbytes for array in make_zeros(self.find(r"// Variables:(.*?)\n\n")))

    def write_call(self, offsets: list[int]) -> str:
        """Returns the text of call.h, for tensors that start at `offsets`."""
        found = re.search(r"other tensor\.\nlatebind_status (\w+)\((.*?)\);", self.text, re.S)
        if not found or f"{found[1].upper()}_BUFFER_BYTES" not in self.text:
            sys.exit("the memory of this model depends on its data")
        starts = iter(offsets)
        arguments = [
            f"(void *)(tensors + {next(starts)})" if "*" in parameter else "1"
            for parameter in found[2].split(",")[1:]
        ]
        dims = ", ".join(["1"] * arguments.count("1"))
        return (
            '#include "model.h"\n'
            f"#define BUFFER_BYTES {found[1].upper()}_BUFFER_BYTES({dims})\n"
            f"#define TENSOR_BYTES {offsets[-1]}\n"
            f"#define CALL(model, tensors) {found[1]}(model, {', '.join(arguments)})\n"
        )


def load_litert(model: Path) -> Callable[[Arrays], Arrays]:
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(str(model))
    interpreter.allocate_tensors()

    def call(inputs: Arrays) -> Arrays:
        for details, array in zip(interpreter.get_input_details(), inputs, strict=True):
            interpreter.set_tensor(details["index"], array)
        interpreter.invoke()
        return [interpreter.get_tensor(each["index"]) for each in interpreter.get_output_details()]

    return call


def load_library(library: Path) -> Callable[[Arrays], Arrays]:
    import latebind

    model = latebind.load(library)
    entry = model[next(iter(model.entries))]
    return lambda inputs: list(entry(*inputs).values())


def link(folder: Path, cpu: str) -> dict[str, int]:
    """Builds the firmware, and returns the bytes of its code, its data and its zeros."""
    run(
        *["arm-none-eabi-gcc", f"-mcpu={cpu}", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16", "-Os"],
        *["-nostartfiles", "-Wl,--gc-sections,-u,vectors,--section-start=.vectors=0", "-I."],
        *[ROOT / "examples/microcontroller/board.c", HERE / "firmware.c", "model.o", "-lm"],
        *["-o", "firmware"],
        folder=folder,
    )
    names, sizes = map(str.split, run("arm-none-eabi-size", folder / "firmware").splitlines())
    return dict(zip(names[:3], map(int, sizes), strict=False))


def emulate(folder: Path, cpu: str, tensors: Arrays, offsets: list[int]) -> tuple[int, int]:
    """Replaces `tensors` by what a call leaves in them. Returns its stack and instructions."""
    memory = bytearray(offsets[-1])
    for array, offset in zip(tensors, offsets, strict=False):
        memory[offset : offset + array.nbytes] = array.tobytes()
    file = folder / "tensors.bin"
    file.write_bytes(memory)
    run(
        *["qemu-system-arm", "-M", BOARDS[cpu], "-display", "none", "-semihosting"],
        *["-icount", "shift=0", "-kernel", "firmware"],
        folder=folder,
    )
    after = file.read_bytes()
    tensors[:] = [
        np.frombuffer(after, array.dtype, array.size, offset).reshape(array.shape)
        for array, offset in zip(tensors, offsets, strict=False)
    ]
    stack, ticks = map(int, np.frombuffer(after, "<u4", 2, offsets[-1]))
    return stack, ticks * INSTRUCTIONS_PER_TICK


def measure(model: Path, cpu: str, calls: int, flags: list[str], folder: Path) -> None:
    source, compiler = model, ROOT / "build/bin/latebind-compile"
    if model.suffix not in (".mlir", ".onnx"):
        source = folder / "imported.mlir"
        run(sys.executable, "-m", "latebind", "import", model, "-o", source)
    target = ["--target=thumbv7em-none-eabihf", f"--cpu={cpu}"]
    run(compiler, source, *flags, *target, "-o", folder / "model.o")
    header = Header((folder / "model.h").read_text())
    if model.suffix == ".tflite":
        reference = load_litert(model)
    else:
        run(compiler, source, *flags, "-o", folder / "libhere.so")
        reference = load_library(folder / "libhere.so")

    random = np.random.default_rng(0)
    cases = [header.make_inputs(random) for _ in range(calls)]
    offsets = [0]
    for array in cases[0] + reference(cases[0]):
        offsets.append(offsets[-1] + math.ceil(array.nbytes / 8) * 8)
    (folder / "call.h").write_text(header.write_call(offsets))
    sizes = link(folder, cpu)

    differences, figures = [], []
    for inputs in cases:
        expected = reference(inputs)
        tensors = inputs + [np.zeros_like(array) for array in expected]
        figures.append(emulate(folder, cpu, tensors, offsets))
        pairs = zip(tensors[len(inputs) :], expected, strict=True)
        differences.append(np.max([np.abs(x.astype(float) - y).max() for x, y in pairs]))
    stack, instructions = np.max(figures, axis=0)

    flash, weights = sizes["text"] + sizes["data"], header.count_weight_bytes()
    static = sizes["data"] + sizes["bss"]
    print(f"flash: {flash:,} bytes, of which {flash - weights:,} are not weights")
    print(
        f"RAM: {static + stack:,} bytes: {static - offsets[-1]:,} of buffer and static data, "
        f"{offsets[-1]:,} of inputs and outputs, and {stack:,} of stack"
    )
    print(f"instructions: {instructions:,}")
    print(
        f"answers: {differences.count(0)} of {calls} are the same, "
        f"and the largest difference is {np.max(differences):g}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("model", type=Path)
    parser.add_argument("--cpu", choices=BOARDS, default="cortex-m4")
    parser.add_argument("--calls", type=int, default=10, help="how many inputs to try")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the firmware here")
    arguments, flags = parser.parse_known_args()
    if arguments.calls < 1:
        parser.error("--calls must be at least 1")
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        measure(arguments.model, arguments.cpu, arguments.calls, flags, folder)


if __name__ == "__main__":
    main()
