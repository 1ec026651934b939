"""The command that links a C program with a compiled model."""

import platform
import shlex
from collections.abc import Sequence
from pathlib import Path

# By the name in the table of targets.
_COMPILERS = {
    "x86_64-linux-gnu": "x86_64-linux-gnu-gcc",
    "aarch64-linux-gnu": "aarch64-linux-gnu-gcc",
    "x86_64-linux-musl": "x86_64-linux-musl-gcc",
    "aarch64-linux-musl": "aarch64-linux-musl-gcc",
    "aarch64-linux-android": "aarch64-linux-android21-clang",
    "arm64-apple-macos": "clang",
    "x86_64-w64-windows-gnu": "x86_64-w64-mingw32-gcc",
    "wasm32-wasip1": "clang --target=wasm32-wasi",
    "thumbv7em-none-eabihf": "arm-none-eabi-gcc -mcpu={cpu} -mfloat-abi=hard",
}


def _as_argument(path: Path) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)


def _get_flags(files: Sequence[Path], target: str) -> list[str]:
    library, folder = files[0], files[0].parent
    if library.suffix == ".dll":
        return [_as_argument(files[-1])]
    if library.suffix == ".dylib":
        return [_as_argument(library), "-Wl,-rpath,@executable_path"]
    if library.suffix != ".so":
        return [_as_argument(library), "-lm"]
    has_prefix = library.name.startswith("lib") and library.stem != "lib"
    name = library.stem.removeprefix("lib") if has_prefix else f":{library.name}"
    place = folder.resolve() if target.startswith(f"{platform.machine()}-linux-") else "$ORIGIN"
    return [f"-L{folder}", f"-l{name}", f"-Wl,-rpath,{place}"]


def get_link_command(files: Sequence[Path], target: str, cpu: str) -> str:
    is_native = target == f"{platform.machine()}-linux-gnu"
    compiler = "cc" if is_native else _COMPILERS[target].format(cpu=cpu)
    return (
        f"{compiler} {shlex.join(['main.c', f'-I{files[0].parent}', *_get_flags(files, target)])}"
    )
