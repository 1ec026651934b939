"""Tells from a path, as people type it, which files hold a model and in what format."""

import enum
import re
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from ..._core.checkpoints import RECORD, find_saved, read_record
from .borrowed import Borrowed


class Format(enum.Enum):
    SAVED_MODEL = enum.auto()
    # A GraphDef, or a MetaGraphDef that goes with a checkpoint.
    GRAPH = enum.auto()
    KERAS = enum.auto()


class ModelFile(NamedTuple):
    format: Format
    path: Path
    # The prefix of the checkpoint that the path named, if it named one.
    checkpoint: Path | None = None
    # A Keras model in memory, whose name is then the path.
    borrowed: Borrowed | None = None


HDF5_MAGIC = b"\x89HDF\r\n\x1a\n"
ZIP_MAGIC = b"PK\x03\x04"

_SAVED_MODEL_FILES = ("saved_model.pb", "saved_model.pbtxt")
_KERAS_SUFFIXES = (".keras", ".h5", ".hdf5")
_GRAPH_SUFFIXES = (".pb", ".pbtxt", ".meta")
_CHECKPOINT_PART = re.compile(r"\.(index|meta|data-\d+-of-\d+)$")
_TEXT_GRAPH = re.compile(rb"\s*(#.*\n\s*)*(node|versions|library|meta_info_def)\s*:?\s*[{<]")
# The tag of one of a GraphDef's fields, and then something that no text has.
_BINARY_GRAPH = re.compile(rb"[\x0a\x12\x22].*[\x00-\x08\x0e-\x1f]", re.DOTALL)


def read_start(path: Path) -> bytes:
    """Returns the first bytes of a file, which must be the real one."""
    with path.open("rb") as file:
        start = file.read(4096).removeprefix(b"\xef\xbb\xbf")
    if start.startswith(b"version https://git-lfs"):
        raise ValueError(f"'{path}' is a Git LFS pointer; fetch the real file with `git lfs pull`")
    if re.match(rb"\s*<(!doctype html|html)", start, re.IGNORECASE):
        raise ValueError(f"'{path}' is a web page; download the raw file instead")
    if not start:
        raise ValueError(f"'{path}' is empty")
    return start


def _is_unpacked_keras(folder: Path) -> bool:
    return (folder / "config.json").is_file() and (folder / "model.weights.h5").is_file()


def has_keras_weights(path: Path) -> bool:
    """Whether `path` is a Keras model, a file of its weights, or the index of their shards."""
    if not path.is_file():
        return _is_unpacked_keras(path)
    start = read_start(path)
    return (
        start.startswith(HDF5_MAGIC)
        or (start.startswith(ZIP_MAGIC) and b"metadata.json" in start)
        or path.suffix.lower() in _KERAS_SUFFIXES
        or path.name.endswith(".weights.json")
    )


def _beside(prefix: Path, suffix: str) -> Path:
    return Path(f"{prefix}{suffix}")


def checkpoint_prefix(path: Path) -> Path:
    return Path(_CHECKPOINT_PART.sub("", str(path)))


def _only(folder: Path, files: list[Path], kind: str) -> Path | None:
    if len(files) > 1:
        names = "".join(f"\n  {file}" for file in sorted(files))
        raise ValueError(f"'{folder}' holds several {kind}; name one of them:{names}")
    return files[0] if files else None


def _files(folder: Path, *suffixes: str) -> list[Path]:
    shown = [x for x in folder.iterdir() if not x.name.startswith(".")]
    return [x for x in shown if x.suffix.lower() in suffixes]


def _latest_checkpoint(folder: Path) -> Path | None:
    state = read_record(folder / RECORD)
    # The recorded path is often one of another machine.
    name = PureWindowsPath(state.model_checkpoint_path).name if state else None
    files = {x.name for x in folder.iterdir() if x.is_file()}
    if name and files & {name, f"{name}.index"} and find_checkpoint(folder / name):
        return folder / name
    index = _only(folder, _files(folder, ".index"), "checkpoints")
    return index and checkpoint_prefix(index)


def find_checkpoint(path: Path) -> Path | None:
    """Returns the prefix of the checkpoint that `path` is the prefix, a file or the folder of."""
    if _beside(path, ".index").is_file():
        return path
    if path.is_dir():
        return find_checkpoint(path / "variables" / "variables") or _latest_checkpoint(path)
    prefix = checkpoint_prefix(path)
    if prefix != path and (path.is_file() or _beside(prefix, ".index").is_file()):
        return prefix
    # Before TensorFlow 0.12, a checkpoint was one file.
    return path if path.is_file() and re.search(r"\.ckpt(-\d+)?$", path.name) else None


def _checkpoint_files(prefix: Path) -> list[Path]:
    parts = [x for x in prefix.parent.glob("*") if checkpoint_prefix(x) == prefix]
    return [*parts, prefix.parent / RECORD]


def list_files(path: Path) -> list[Path]:
    """Returns the files that may belong to the model or the weights at `path`."""
    files = [path, *filter(None, [find_saved(path)])]
    folder = path.parent if path.name in _SAVED_MODEL_FILES else path
    if _is_unpacked_keras(folder) or any((folder / x).is_file() for x in _SAVED_MODEL_FILES):
        files += _files(folder, ".pb", ".pbtxt", ".json", ".h5")
        files += [*folder.glob("variables/*"), *folder.glob("assets/**/*")]
    elif prefix := find_checkpoint(path):
        files += _checkpoint_files(prefix)
    elif path.name.endswith(".weights.json"):
        files += path.parent.glob("*.weights.h5")
    return files


def _with_graph(prefix: Path) -> ModelFile:
    """Finds the graph that goes with a checkpoint."""
    if prefix.parts[-2:] == ("variables", "variables") and (
        found := _saved_model(prefix.parents[1])
    ):
        return found
    own = _beside(prefix, ".meta")
    # A training run may write its graph only once.
    run = re.sub(r"-\d+$", "", prefix.name)
    others = [x for x in _files(prefix.parent, ".meta") if re.sub(r"-\d+$", "", x.stem) == run]
    graph = own if own.is_file() else _only(prefix.parent, others, "graphs")
    if graph is None:
        raise ValueError(
            f"the checkpoint '{prefix}' holds only weights, and there is no '{own.name}' with the "
            "graph. Give the model, and the checkpoint as --weights"
        )
    return ModelFile(Format.GRAPH, graph, prefix)


def _named_as_saved_model(path: Path) -> ModelFile:
    """People give a frozen graph this name too. It starts with a node."""
    start = read_start(path)
    is_graph = _TEXT_GRAPH.match(start) or (start[:1] == b"\x0a" and _BINARY_GRAPH.match(start))
    return ModelFile(Format.GRAPH if is_graph else Format.SAVED_MODEL, path)


def _saved_model(folder: Path) -> ModelFile | None:
    files = [folder / name for name in _SAVED_MODEL_FILES if (folder / name).is_file()]
    return _named_as_saved_model(files[0]) if files else None


def _detect_folder(folder: Path) -> ModelFile:
    if found := _saved_model(folder):
        return found
    if _is_unpacked_keras(folder):
        return ModelFile(Format.KERAS, folder)
    prefix = _latest_checkpoint(folder)
    if prefix and _files(folder, ".meta"):
        return _with_graph(prefix)
    # TensorFlow Serving keeps each version in a folder of its own.
    versions = [x for x in folder.iterdir() if any((x / n).is_file() for n in _SAVED_MODEL_FILES)]
    model = _only(folder, versions + _files(folder, *_KERAS_SUFFIXES, *_GRAPH_SUFFIXES), "models")
    if model and (found := detect(model)):
        return found
    if prefix:
        return _with_graph(prefix)
    raise ValueError(
        f"the folder '{folder}' has no saved_model.pb, checkpoint, graph or Keras file"
    )


def detect(path: Path | Borrowed) -> ModelFile | None:
    """Returns None if `path` is not a TensorFlow or Keras model."""
    if isinstance(path, Borrowed):
        return ModelFile(Format.KERAS, Path(path.model.name), borrowed=path)
    if path.is_dir():
        return _detect_folder(path)
    if path.suffix == ".mlir":
        return None
    if path.suffix == ".meta" and path.is_file():
        return ModelFile(Format.GRAPH, path, checkpoint_prefix(path))
    if _beside(path, ".meta").is_file():
        return _with_graph(path)
    if path.name == RECORD and path.is_file():
        return _detect_folder(path.parent)
    if prefix := find_checkpoint(path):
        return _with_graph(prefix)
    if not path.is_file():
        if not path.exists():
            raise FileNotFoundError(f"there is no file, folder or checkpoint '{path}'")
        return None

    start = read_start(path)
    if path.name in _SAVED_MODEL_FILES:
        return _named_as_saved_model(path)
    if path.name in ("keras_metadata.pb", "fingerprint.pb"):
        return _detect_folder(path.parent)
    is_config = start.lstrip().startswith(b"{") and b'"class_name"' in start
    if has_keras_weights(path) or is_config or path.suffix.lower() == ".json":
        return ModelFile(Format.KERAS, path)
    is_named_as_graph = path.suffix.lower() in _GRAPH_SUFFIXES
    if _TEXT_GRAPH.match(start) or _BINARY_GRAPH.match(start) or is_named_as_graph:
        return ModelFile(Format.GRAPH, path)
    return None
