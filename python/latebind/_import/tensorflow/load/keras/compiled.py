"""Gives a Keras model the loss and the optimizer that its file, or else the flags, name."""

import ast
import importlib
import inspect
from pathlib import Path
from typing import Any

import numpy as np

from ....errors import listing
from ....options import Training
from ...model import cause
from .archive import Contents, read_slots
from .variables import optimizer_variables

_SHORT_NAMES = {"mse": "meansquarederror", "mae": "meanabsoluteerror"}


def choose_compile_config(contents: Contents, training: Training) -> dict[str, Any]:
    """Returns the parts of the file's arguments for `compile` that a step uses."""
    saved = contents.compile_config
    keys = [] if training.loss else ["loss", "loss_weights"]
    config = {key: saved[key] for key in keys if saved.get(key) is not None}
    if not training.optimizer:
        optimizer = config["optimizer"] = saved.get("optimizer") or saved.get("optimizer_config")
        # An .h5 file has this prefix for Keras 2's own optimizers.
        if isinstance(optimizer, dict) and "class_name" in optimizer:
            optimizer["class_name"] = str(optimizer["class_name"]).removeprefix("Custom>")
    return config


def _read_choice(flag: str, text: str, module: Any, base: type) -> tuple[Any, dict[str, Any]]:
    """Reads NAME[,KEY=VALUE...], where the name is that of a class in `module`."""
    name, *items = map(str.strip, text.split(","))
    classes = {
        key: kind
        for key, kind in vars(module).items()
        if isinstance(kind, type) and issubclass(kind, base) and kind is not base
    }
    wanted = _SHORT_NAMES.get(name, name.replace("_", "").lower())
    kind = next((kind for key, kind in classes.items() if key.lower() == wanted), None)
    if kind is None:
        raise ValueError(f"{flag}: Keras has no '{name}'; it has:{listing(sorted(classes), 40)}")
    settings = {}
    for item in filter(None, items):
        key, _, value = map(str.strip, item.partition("="))
        try:
            settings[key] = ast.literal_eval(value.capitalize())
        except (SyntaxError, ValueError, RecursionError):
            settings[key] = None
        if not isinstance(settings[key], int | float):
            raise ValueError(f"{flag}: '{item}' is not KEY=VALUE, with a number, true or false")
    return kind, settings


def _ends_in_linear_layer(keras: Any, model: Any) -> bool:
    last = model.layers[-1] if model.layers else None
    if isinstance(last, keras.Model):
        return _ends_in_linear_layer(keras, last)
    return getattr(last, "activation", None) is keras.activations.linear


def _make(flag: str, kind: Any, settings: dict[str, Any]) -> Any:
    try:
        return kind(**settings)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{flag}: {cause(error)}") from None


def _make_loss(keras: Any, model: Any, text: str) -> Any:
    kind, settings = _read_choice("--loss", text, keras.losses, keras.losses.Loss)
    if "from_logits" in inspect.signature(kind).parameters:
        settings.setdefault("from_logits", _ends_in_linear_layer(keras, model))
    return _make("--loss", kind, settings)


def _make_optimizer(keras: Any, text: str) -> Any:
    base = keras.optimizers.Optimizer
    return _make("--optimizer", *_read_choice("--optimizer", text, keras.optimizers, base))


def _read_loss(keras: Any, config: Any, objects: dict[str, Any]) -> Any:
    """A model with several outputs may have a list or a dict of losses."""
    if isinstance(config, dict) and config.get("class_name") == "__tuple__":
        config = config.get("config", {}).get("value")
    if isinstance(config, list):
        return [_read_loss(keras, item, objects) for item in config]
    if isinstance(config, dict) and "class_name" not in config:
        return {name: _read_loss(keras, item, objects) for name, item in config.items()}
    if isinstance(config, dict):
        return keras.losses.deserialize(config, objects)
    return objects.get(config, config)


def _read_optimizer(keras: Any, config: Any, objects: dict[str, Any]) -> Any:
    if isinstance(config, dict):
        return keras.optimizers.deserialize(config, objects)
    return keras.optimizers.get(config)


def build_optimizer(model: Any) -> None:
    """Keras 2's legacy optimizers have another name for this."""
    optimizer = model.optimizer
    if hasattr(optimizer, "_create_all_weights"):
        optimizer._create_all_weights(model.trainable_weights)
    elif not getattr(optimizer, "built", False):
        optimizer.build(model.trainable_weights)


def _load_slots(optimizer: Any, path: Path) -> None:
    """An optimizer that has not run has saved only scalars, which its config gives too."""
    variables, saved = optimizer_variables(optimizer), read_slots(path)
    if [tuple(x.shape) for x in variables] == [np.shape(x) for x in saved]:
        for variable, value in zip(variables, saved, strict=True):
            variable.assign(value)
    elif any(np.ndim(x) for x in saved):
        raise ValueError(
            f"the optimizer's state in '{path}' does not fit the model's trainable variables. "
            "To start a new optimizer, name it as in --optimizer adam"
        )


def _set_learning_rate(optimizer: Any, rate: float) -> None:
    try:
        optimizer.learning_rate = rate
    except TypeError:
        raise ValueError(
            "--learning-rate: the model's optimizer follows a schedule. To start a new "
            "optimizer, name it as in --optimizer adam"
        ) from None


def compile_model(
    keras: Any,
    model: Any,
    config: dict[str, Any],
    objects: dict[str, Any],
    training: Training,
    path: Path,
) -> None:
    """`config` is from `choose_compile_config`, and `path` has the weights and the slots."""
    if not training.optimizer and not config["optimizer"]:
        raise ValueError(
            "--train: the model was saved without an optimizer; name one, as in --optimizer adam"
        )
    serialization = importlib.import_module(f"{keras.__name__}.src.saving.serialization_lib")
    try:
        with serialization.SafeModeScope(True):
            loss = _read_loss(keras, config.get("loss"), objects)
            saved = config.get("optimizer")
            optimizer = _read_optimizer(keras, saved, objects) if saved else None
    # Keras raises every kind.
    except Exception as error:
        raise ValueError(
            f"Keras cannot load the model's loss and optimizer: {cause(error)}\n"
            "Give their code with --custom-objects, or name others with --loss and --optimizer"
        ) from None
    loss = _make_loss(keras, model, training.loss) if training.loss else loss
    optimizer = optimizer or _make_optimizer(keras, training.optimizer)
    try:
        # The model's own `compile` may take other arguments.
        keras.Model.compile(
            model, optimizer, loss, loss_weights=config.get("loss_weights"), jit_compile=False
        )
        build_optimizer(model)
    except Exception as error:
        raise ValueError(f"Keras cannot compile the model: {cause(error)}") from None
    if not training.optimizer:
        _load_slots(model.optimizer, path)
    if training.learning_rate is not None:
        _set_learning_rate(model.optimizer, training.learning_rate)
