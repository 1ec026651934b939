"""Makes the files that a row's runtimes load, and keeps them for the next run."""

import json
import pickle
import re
import subprocess
import sys
import time
from pathlib import Path

from .rows import OUTPUT, ROOT, Row
from .runtimes import PEERS, select_peers

COMPILER = ROOT / "build" / "bin" / "latebind-compile"
LATEBIND = ROOT / ".venv" / "bin" / "latebind"


class Failure(Exception):
    pass


def _run(*command: str | Path, input: bytes = b"") -> None:
    result = subprocess.run(command, input=input, capture_output=True)
    if result.returncode:
        raise Failure(result.stderr.decode(errors="replace").strip()[-2000:])


def build_harness() -> None:
    OUTPUT.mkdir(parents=True, exist_ok=True)
    flags = ["-O3", "-march=native", "-shared", "-fPIC", f"-I{ROOT / 'include'}"]
    _run("clang-22", *flags, Path(__file__).with_name("harness.c"), "-o", OUTPUT / "harness.so")


def host_cpu() -> str:
    """Returns LLVM's name for this CPU, since a virtual machine's own says little."""
    command = ["clang-22", "-march=native", "-###", "-xc", "-"]
    text = subprocess.run(command, capture_output=True, text=True).stderr
    return str(re.findall(r'"-target-cpu" "(.+?)"', text)[0])


def convert(rows: list[Row], peers: list[str]) -> None:
    """Converts what is missing in one process, since TensorFlow is slow to import."""

    def is_converted(row: Row) -> bool:
        own = select_peers(peers, row.precision)
        tried = (any(row.folder.glob(f"*{PEERS[peer].suffix}*")) for peer in own)
        return row.facts.exists() and all(tried)

    rows = [row for row in rows if not is_converted(row)]
    for row in rows:
        print(f"{row.title}: converting it for the peers, once", file=sys.stderr)
        if row.is_onnx:
            row.model_folder.mkdir(parents=True, exist_ok=True)
        elif not row.is_built_in and not row.model_folder.exists():
            script, saved = Path(__file__).with_name("normalize.py"), row.model_folder / "model"
            _run(LATEBIND.with_name("python"), script, saved, row.model, *row.flags)
    if floats := [row for row in rows if row.precision == "f32"]:
        _run(sys.executable, "-m", "compare.convert", input=pickle.dumps((floats, peers)))
    if lowered := [row for row in rows if row.precision != "f32"]:
        _run(sys.executable, "-m", "compare.quantize", input=pickle.dumps(lowered))


def find_files(row: Row, peer: str) -> list[Path]:
    """Returns the forms of the model that a peer can load."""
    if files := sorted(row.folder.glob(f"*{PEERS[peer].suffix}")):
        return files
    reasons = [path.read_text() for path in row.folder.glob(f"*{PEERS[peer].suffix}.failed")]
    raise Failure(f"it could not be converted: {''.join(reasons[:1])}")


def is_stale(library: Path, *sources: Path) -> bool:
    """Returns whether a library is missing, or older than its sources or the compiler."""
    compilers = [*COMPILER.parent.glob(COMPILER.name), *ROOT.glob("python/latebind/_compiler*.so")]
    newest = max(path.stat().st_mtime for path in (*sources, *compilers))
    return not library.exists() or library.stat().st_mtime < newest


def forget_import(row: Row) -> None:
    (row.model_folder / "latebind.mlir").unlink(missing_ok=True)


def compile_to(row: Row, library: Path, *more_flags: str) -> Path:
    """Compiles the row's model at the row's precision, unless `library` is current."""
    source = row.model_folder / "latebind.mlir"
    if not source.exists():
        original = row.source if row.is_built_in else row.model
        _run(LATEBIND, "import", original, *row.flags, "-o", source)
    weights = source.with_suffix(".safetensors")
    flags: list[str | Path] = ["--weights", weights] if weights.exists() else []
    compiler: list[str | Path] = [COMPILER]
    if row.precision != "f32":
        compiler = [LATEBIND, "compile"]
        flags += ["--precision", row.precision]
        flags += ["--calibrate", row.calibration] if row.calibration.exists() else []
    if is_stale(library, source):
        start = time.perf_counter()
        _run(*compiler, source, *flags, *more_flags, "-o", library)
        library.with_suffix(".seconds").write_text(str(time.perf_counter() - start))
    return library


def compile_row(row: Row, *, static: bool) -> Path:
    """Returns Latebind's library for this CPU."""
    if not static:
        return compile_to(row, OUTPUT / "dynamic" / f"lib{row.library_name}.so")
    flags = []
    for name, shape in json.loads(row.facts.read_text())["shapes"].items():
        flags += ["--input", f"{name}={','.join(map(str, shape))}"]
    return compile_to(row, OUTPUT / "static" / f"lib{row.name}.so", *flags)


def float_size(row: Row) -> int:
    """Returns the bytes of the weights before any are lowered."""
    return sum(path.stat().st_size for path in row.model_folder.glob("latebind.safetensors"))


def compile_seconds(library: Path) -> float:
    return float(library.with_suffix(".seconds").read_text())
