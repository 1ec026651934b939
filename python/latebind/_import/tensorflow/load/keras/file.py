"""Keras's files: .keras and .h5, and a model's JSON with its weights, from Keras 2 and 3."""

import contextlib
import importlib
import json
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ....errors import listing
from ....options import Options
from ...borrowed import Borrowed
from ...detect import ModelFile
from ...environment import require
from ...model import LoadedModel, cause
from .archive import Contents, copy_model, copy_weights, read_contents
from .call import network
from .code import giving_lambdas_names, run_file
from .compiled import build_optimizer, choose_compile_config, compile_model
from .config import OWN_LAYERS, stock_class_names, vet_config
from .graph import build_keras, trace_keras
from .patches import adapted_layers, allowing_any_name, as_only_keras, replacing
from .repairs import repair_config
from .step import seed_layers, trace_step
from .stock import find_stock, unlisted_layers
from .variables import optimizer_variables


def _import_keras(package: str) -> Any:
    require(package)
    keras = importlib.import_module(package)
    if (backend := keras.backend.backend()) != "tensorflow":
        raise ValueError(
            f"Keras runs on {backend} in this process, and only a model on TensorFlow can be "
            "traced. Save the model, and compile the file with the command `latebind compile`"
        )
    return keras


def _gpu_layers(keras: Any) -> dict[str, Any]:
    """Keras converts the weights of these layers for their ordinary forms."""
    return {
        "CuDNNLSTM": lambda **config: keras.layers.LSTM(**config, recurrent_activation="sigmoid"),
        "CuDNNGRU": lambda **config: keras.layers.GRU(**config, recurrent_activation="sigmoid"),
    }


@contextlib.contextmanager
def _noting_skips() -> Iterator[list[Any]]:
    """Yields the warnings that layers in a list of lists may have kept their random weights."""
    with warnings.catch_warnings(record=True) as skips:
        warnings.simplefilter("ignore")
        warnings.filterwarnings("always", "Skipping nested container")
        yield skips
    skips[:] = [x for x in skips if "Skipping nested container" in str(x.message)]


def _build(
    keras: Any, path: Path, contents: Contents, objects: Any, is_safe: bool
) -> tuple[Any, bool]:
    """Returns the model, and whether it has the file's weights."""
    # Keras's own guard, which it would not apply to every format.
    serialization = importlib.import_module(f"{keras.__name__}.src.saving.serialization_lib")
    with tempfile.TemporaryDirectory() as folder, serialization.SafeModeScope(is_safe):
        if contents.suffix == ".json":
            return keras.models.model_from_json(json.dumps(contents.config), objects), False
        copy = str(copy_model(path, contents, Path(folder)))
        try:
            with _noting_skips() as skips:
                model = keras.models.load_model(copy, objects, compile=False, safe_mode=is_safe)
            return model, not skips
        except Exception:
            # Keras cannot always have a subclass make its variables, which a call does.
            if "layers" in contents.config["config"]:
                raise
        config = {key: x for key, x in contents.config.items() if key != "build_config"}
        return serialization.deserialize_keras_object(config, objects, safe_mode=is_safe), False


def _load_weights(model: Any, path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        copy = copy_weights(path, Path(folder))
        try:
            with _noting_skips() as skips:
                model.load_weights(str(copy))
        # Keras raises every kind.
        except Exception as error:
            raise ValueError(f"the weights in '{path}' do not fit: {cause(error)}") from None
        if not skips:
            return
        # Keras may yet have reached those layers by another way.
        floats = [x for x in model.weights if "float" in str(x.dtype) and all(x.shape)]
        for weight in floats:
            weight.assign(np.full(weight.shape, np.nan))
        model.load_weights(str(copy))
    if lacking := [x.path for x in floats if np.isnan(x.numpy()).all()]:
        raise ValueError(f"'{path}' has no value for these variables:{listing(lacking)}")


def _load_borrowed(borrowed: Borrowed, weights: Path | None, options: Options) -> LoadedModel:
    keras, model = _import_keras(borrowed.package), borrowed.model
    if options.trusts_code or options.custom_objects:
        raise ValueError("trust_code and custom_objects are only for a file")
    if not model.built:
        raise ValueError(f"the model '{model.name}' is not built; call it once to make its weights")
    if weights:
        for layer in adapted_layers(keras, model):
            borrowed.callback(layer.finalize_state)
        borrowed.remember(x for owner in (model, *model.metrics) for x in owner.variables)
        with replacing(model, "optimizer", None):
            _load_weights(model, weights)
    config = model.get_build_config()
    traced = trace_keras(keras, model, config, options.inputs, options.outputs, borrowed.remember)
    if training := options.training:
        if training.loss or training.optimizer or training.learning_rate is not None:
            raise ValueError("a model in memory takes its loss and optimizer from its `compile`")
        if not getattr(model, "optimizer", None):
            raise ValueError(f"the model '{model.name}' has no optimizer; call its `compile` first")
        build_optimizer(model)
        borrowed.remember(optimizer_variables(model.optimizer))
        borrowed.remember(x for owner in (model, *model.metrics) for x in owner.variables)
        traced.loaded.step = trace_step(keras, model, traced, training)
    return traced.loaded


def load_keras(file: ModelFile, weights: Path | None, options: Options) -> LoadedModel:
    """Loads the model with the Keras that wrote it. `weights` is one of Keras's files."""
    if file.borrowed:
        return _load_borrowed(file.borrowed, weights, options)
    path, contents = file.path, read_contents(file.path)
    if contents.version.startswith(("0.", "1.")):
        raise ValueError(f"'{path}' is from Keras {contents.version}; save it with Keras 2 or 3")
    if contents.suffix == ".json" and weights is None:
        raise ValueError(f"'{path}' has no weights; give their .h5 file with --weights")
    version, package = (2, "tf_keras") if contents.version.startswith("2") else (3, "keras")
    keras = _import_keras(package)
    stock = find_stock(keras)
    with as_only_keras(keras), allowing_any_name():
        names = run_file(options.custom_objects) if options.custom_objects else {}
        own = {name: value for name, value in names.items() if callable(value)}
        training = options.training
        compile_config = choose_compile_config(contents, training) if training else {}
        configs = [contents.config, compile_config]
        vet_config(path, configs, stock, own, options.trusts_code, trains=bool(training))
        objects = unlisted_layers(keras, stock_class_names(contents.config))
        objects |= (_gpu_layers(keras) if version == 2 else {}) | own
        with giving_lambdas_names(path, keras, names):
            try:
                objects |= repair_config(keras, contents.config, own)
                model, has_weights = _build(keras, path, contents, objects, not options.trusts_code)
            # Keras raises every kind.
            except Exception as error:
                reason = cause(error)
                is_unknown = reason.startswith(("Unknown", "Could not locate"))
                hint = f"\n{OWN_LAYERS}" if is_unknown else ""
                raise ValueError(f"Keras {version} cannot load '{path}': {reason}{hint}") from None
            if not isinstance(model, keras.Model):
                raise ValueError(f"'{path}' is not a Keras model: it names no class of model")
            build_config = contents.config.get("build_config")
            if network(model) is None and build_keras(keras, model, build_config, options.inputs):
                has_weights = False
            if weights or not has_weights:
                _load_weights(model, weights or path)
            traced = trace_keras(keras, model, build_config, options.inputs, options.outputs)
            loaded = traced.loaded
            if training:
                compile_model(keras, model, compile_config, own, training, weights or path)
                seed_layers(model, training.seed)
                loaded.step = trace_step(keras, model, traced, training)
    assert loaded.live
    loaded.live.call = as_only_keras(keras)(loaded.live.call)
    return loaded
