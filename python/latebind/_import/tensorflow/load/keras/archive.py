"""Reads the parts of Keras's files, and copies them in the form that today's Keras loads."""

import contextlib
import io
import json
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import h5py

from ....._core.arrays import Array
from ...detect import HDF5_MAGIC, ZIP_MAGIC, read_start
from ...model import cause

_WEIGHTS = "model.weights.h5"


class Contents(NamedTuple):
    # The suffix that Keras knows the format by.
    suffix: str
    version: str
    config: Any
    # What the model was compiled with, if anything.
    compile_config: dict[str, Any]


@contextlib.contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    # Between them, the readers of HDF5, ZIP and JSON raise every kind.
    except Exception as error:
        reason = f"it has no {error}" if isinstance(error, KeyError) else cause(error)
        raise ValueError(f"'{path}' is truncated or damaged, or is not {kind} ({reason})") from None


def container(path: Path) -> str:
    """Tells by a file's first bytes, since people rename files. A folder is an unpacked archive."""
    start = ZIP_MAGIC if path.is_dir() else read_start(path)
    if start.startswith(ZIP_MAGIC):
        return ".keras"
    return ".h5" if start.startswith(HDF5_MAGIC) else ".json"


def _portable(path: str) -> str:
    """Keras 2 joins paths as the system does, and once had another name for a model's layers."""
    return path.replace("\\", "/").replace("_layer_checkpoint_dependencies", "layers")


def _members(path: Path) -> dict[str, Path | zipfile.Path]:
    if path.is_dir():
        files = [*path.iterdir(), *path.glob("assets/**/*")]
        return {_portable(str(x.relative_to(path))): x for x in files if x.is_file()}
    root = zipfile.Path(path)
    names = [x.filename for x in root.root.infolist() if not x.is_dir()]
    members = {_portable(name): root / name for name in names}
    # An archive that was unpacked and packed again may have everything in a folder.
    folder = next(
        (x.removesuffix(_WEIGHTS) for x in members if f"/{x}".endswith(f"/{_WEIGHTS}")), ""
    )
    return {name.removeprefix(folder): member for name, member in members.items()}


def text_of(attribute: Any) -> str:
    return attribute.decode() if isinstance(attribute, bytes) else str(attribute)


def _compile_config(config: Any) -> dict[str, Any]:
    found = config.get("compile_config") if isinstance(config, dict) else None
    return found if isinstance(found, dict) else {}


def _training_config(file: Any) -> dict[str, Any]:
    # Only training needs this, so damage to it is no error.
    with contextlib.suppress(KeyError, TypeError, ValueError):
        return dict(json.loads(file.attrs["training_config"]))
    return {}


def read_contents(path: Path) -> Contents:
    suffix = container(path)
    with reading(path, "a Keras model"):
        if suffix == ".keras":
            members = _members(path)
            version = json.loads(members["metadata.json"].read_bytes())["keras_version"]
            config = json.loads(members["config.json"].read_bytes())
            return Contents(suffix, str(version), config, _compile_config(config))
        if suffix == ".json":
            config = json.loads(path.read_bytes())
            # This is what json.dump makes of the text from to_json().
            config = json.loads(config) if isinstance(config, str) else config
            if "weight_map" not in config:
                version = str(config.get("keras_version", "3"))
                return Contents(suffix, version, config, _compile_config(config))
        else:
            with h5py.File(path, "r") as file:
                if "model_config" in file.attrs:
                    version = text_of(file.attrs.get("keras_version", "2"))
                    config = json.loads(file.attrs["model_config"])
                    return Contents(suffix, version, config, _training_config(file))
    raise ValueError(
        f"'{path}' holds only weights, with no model. Save the whole model with model.save(), or "
        "give the JSON from model.to_json() as the model and this file as --weights"
    )


@contextlib.contextmanager
def open_weights(path: Path) -> Iterator[list[Any]]:
    """Yields the HDF5 files that hold the weights, which are several if they are sharded."""
    suffix, sources = container(path), list[Path | io.BytesIO]()
    with reading(path, "a file of Keras's weights"), contextlib.ExitStack() as stack:
        if suffix == ".keras":
            sources.append(io.BytesIO(_members(path)[_WEIGHTS].read_bytes()))
        elif suffix == ".h5":
            sources.append(path)
        else:
            lists = json.loads(path.read_bytes())["weight_map"].values()
            shards = {x for names in lists for x in ([names] if isinstance(names, str) else names)}
            sources += map(path.with_name, sorted(shards))
        yield [stack.enter_context(h5py.File(source, "r")) for source in sources]


def legacy_layers(file: Any) -> Any:
    """Returns the group that lists the layers, or None if the file is not in the legacy format."""
    group = file.get("model_weights", file)
    return group if {"layer_names", "layer_names0"} & group.attrs.keys() else None


def variable_groups(files: list[Any]) -> list[tuple[str, Any]]:
    """Returns the groups that have an object's variables by position, with their paths."""
    groups = []

    def visit(path: str, item: Any) -> None:
        path = _portable(path)
        if isinstance(item, h5py.Group) and path.rpartition("/")[2] == "vars":
            groups.append((path, item))

    for file in files:
        file.visititems(visit)
    return groups


def read_slots(path: Path) -> list[Array]:
    """Returns the values of the optimizer's variables, in Keras's order."""
    with open_weights(path) as files:
        if (legacy := files[0].get("optimizer_weights")) is not None:
            return [legacy[text_of(name)][()] for name in legacy.attrs["weight_names"]]
        groups = [group for name, group in variable_groups(files) if name == "optimizer/vars"]
        slots = {int(name): group[name][()] for group in groups for name in group}
        return [slots[position] for position in sorted(slots)]


def _merge(files: list[Any], copy: Path | io.BytesIO) -> None:
    with h5py.File(copy, "w") as merged:
        for path, group in variable_groups(files):
            target = merged.require_group(path)
            for name in group:
                if isinstance(group.get(name, getlink=True), h5py.HardLink):
                    group.copy(name, target)


def copy_weights(path: Path, folder: Path) -> Path:
    """Returns a file with the same weights, under the suffix that Keras expects."""
    with open_weights(path) as files:
        if legacy_layers(files[0]) is not None:
            (copy := folder / "legacy.h5").symlink_to(path.absolute())
        else:
            _merge(files, copy := folder / _WEIGHTS)
    return copy


def copy_model(path: Path, contents: Contents, folder: Path) -> Path:
    """Writes the model with the config as it is now, under the suffix that Keras expects."""
    config, copy = json.dumps(contents.config), folder / f"model{contents.suffix}"
    if contents.suffix == ".h5":
        with h5py.File(shutil.copyfile(path, copy), "r+") as file:
            file.attrs["model_config"] = config
        return copy
    with open_weights(path) as files, zipfile.ZipFile(copy, "w") as archive:
        _merge(files, weights := io.BytesIO())
        archive.writestr(_WEIGHTS, weights.getbuffer())
        archive.writestr("config.json", config)
        for name, member in _members(path).items():
            # A lookup layer keeps the vocabulary that it learned in the assets.
            if name == "metadata.json" or name.startswith("assets/"):
                archive.writestr(name, member.read_bytes())
    return copy
