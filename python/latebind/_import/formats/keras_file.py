"""Keras's files: .keras and .h5, and a model's JSON with its weights, from Keras 2 and 3."""

import contextlib
import importlib
import json
import runpy
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import tensorflow as tf

from .. import require
from ..detect import HDF5_MAGIC, ZIP_MAGIC, read_start
from ..model import LoadedModel, cause
from ..options import Options
from .keras_config import OWN_LAYERS, stock_class_names, vet_config
from .keras_graph import trace_keras
from .keras_stock import find_stock, unlisted_layers


class Contents(NamedTuple):
    # The suffix that Keras knows the format by.
    suffix: str
    version: str
    config: Any


def read_contents(path: Path) -> Contents:
    start = ZIP_MAGIC if path.is_dir() else read_start(path)
    try:
        if start.startswith(ZIP_MAGIC):
            folder = path if path.is_dir() else zipfile.Path(path)
            version = json.loads((folder / "metadata.json").read_bytes())["keras_version"]
            config = json.loads((folder / "config.json").read_bytes())
            return Contents(".keras", str(version), config)
        if not start.startswith(HDF5_MAGIC):
            config = json.loads(path.read_bytes())
            return Contents(".json", str(config.get("keras_version", "3")), config)
        with h5py.File(path, "r") as file:
            if "model_config" in file.attrs:
                version = file.attrs.get("keras_version", "2")
                version = version.decode() if isinstance(version, bytes) else str(version)
                return Contents(".h5", version, json.loads(file.attrs["model_config"]))
    # Between them, the readers of HDF5, ZIP and JSON raise every kind.
    except Exception as error:
        raise ValueError(
            f"'{path}' is truncated or damaged, or is not a Keras model ({cause(error)})"
        ) from None
    raise ValueError(
        f"'{path}' holds only weights, with no model. Save the whole model with model.save(), or "
        "give the JSON from model.to_json() as the model and this file as --weights"
    )


def _run_file(path: Path) -> dict[str, Any]:
    """Returns the classes and functions that a Python file defines or imports."""
    try:
        names = runpy.run_path(str(path))
    except Exception as error:
        raise ValueError(f"running '{path}' failed: {type(error).__name__}: {error}") from None
    return {name: value for name, value in names.items() if callable(value)}


def _gpu_layers(keras: Any) -> dict[str, Any]:
    """Keras converts the weights of these layers for their ordinary forms."""
    return {
        "CuDNNLSTM": lambda **config: keras.layers.LSTM(**config, recurrent_activation="sigmoid"),
        "CuDNNGRU": lambda **config: keras.layers.GRU(**config, recurrent_activation="sigmoid"),
    }


def _files(folder: Path | zipfile.Path, prefix: str = "") -> Iterator[tuple[str, bytes]]:
    for item in folder.iterdir():
        if item.is_dir():
            yield from _files(item, f"{prefix}{item.name}/")
        else:
            yield prefix + item.name, item.read_bytes()


def _write_copy(path: Path, contents: Contents, copy: Path) -> None:
    """Writes the model with the config as it is now, under the suffix that Keras expects."""
    config = json.dumps(contents.config)
    if contents.suffix == ".h5":
        with h5py.File(shutil.copyfile(path, copy), "r+") as file:
            file.attrs["model_config"] = config
        return
    folder = path if path.is_dir() else zipfile.Path(path)
    with zipfile.ZipFile(copy, "w") as archive:
        archive.writestr("config.json", config)
        for member in ("metadata.json", "model.weights.h5"):
            archive.writestr(member, (folder / member).read_bytes())
        # A lookup layer keeps the vocabulary that it learned here.
        if (folder / "assets/").exists():
            for name, data in _files(folder / "assets/", "assets/"):
                archive.writestr(name, data)


@contextlib.contextmanager
def _as_only_keras(keras: Any) -> Iterator[None]:
    """Code for Keras 2, its own too, knows it as `keras` or `tf.keras`, which are now Keras 3."""
    aliases = {
        alias + name.removeprefix("tf_keras"): module
        for name, module in list(sys.modules.items())
        for alias in ("keras", "tensorflow.keras")
        if name.partition(".")[0] == keras.__name__ == "tf_keras"
    }
    hidden = {name: sys.modules[name] for name in aliases.keys() & sys.modules.keys()}
    usual = tf.keras
    sys.modules.update(aliases)
    tf.keras = aliases.get("keras", usual)
    try:
        yield
    finally:
        tf.keras = usual
        for name in aliases:
            del sys.modules[name]
        sys.modules.update(hidden)


def _build(keras: Any, path: Path, contents: Contents, objects: Any, is_safe: bool) -> Any:
    # Keras's own guard, which it would not apply to every format.
    serialization = importlib.import_module(f"{keras.__name__}.src.saving.serialization_lib")
    with tempfile.TemporaryDirectory() as folder, serialization.SafeModeScope(is_safe):
        if contents.suffix == ".json":
            return keras.models.model_from_json(json.dumps(contents.config), objects)
        copy = Path(folder, f"model{contents.suffix}")
        _write_copy(path, contents, copy)
        return keras.models.load_model(str(copy), objects, compile=False, safe_mode=is_safe)


def load_keras(path: Path, weights: Path | None, options: Options) -> LoadedModel:
    """Loads the model with the Keras that wrote it. `weights` is an .h5 file."""
    contents = read_contents(path)
    if contents.version.startswith(("0.", "1.")):
        raise ValueError(f"'{path}' is from Keras {contents.version}; save it with Keras 2 or 3")
    if contents.suffix == ".json" and weights is None:
        raise ValueError(f"'{path}' has no weights; give their .h5 file with --weights")
    version, package = (2, "tf_keras") if contents.version.startswith("2") else (3, "keras")
    require(package)
    keras = importlib.import_module(package)
    stock = find_stock(keras)
    with _as_only_keras(keras):
        own = _run_file(options.custom_objects) if options.custom_objects else {}
        vet_config(path, contents.config, stock, own, options.trusts_code)
        objects = unlisted_layers(keras, stock_class_names(contents.config))
        objects |= (_gpu_layers(keras) if version == 2 else {}) | own
        try:
            model = _build(keras, path, contents, objects, is_safe=not options.trusts_code)
            if weights:
                model.load_weights(str(weights))
        # Keras raises every kind.
        except Exception as error:
            reason = cause(error)
            hint = f"\n{OWN_LAYERS}" if reason.startswith(("Unknown", "Could not locate")) else ""
            raise ValueError(f"Keras {version} cannot load '{path}': {reason}{hint}") from None
        loaded = trace_keras(keras, model, options.inputs, options.outputs)
    assert loaded.call_original
    loaded.call_original = _as_only_keras(keras)(loaded.call_original)
    return loaded
