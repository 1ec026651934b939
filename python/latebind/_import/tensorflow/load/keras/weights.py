"""Finds the values of a model's variables in one of Keras's files, without Keras."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ....._core.arrays import Array
from ....errors import listing
from .archive import container, legacy_layers, open_weights, read_contents, text_of, variable_groups

# The shapes of one layer's variables, by the last parts of their names.
_Shapes = dict[str, tuple[int, ...]]

# The order in which Keras's own layers keep variables that may have one shape.
_ORDERS = {
    r"_cell": ("kernel", "recurrent_kernel", "bias"),
    r"^normalization": ("mean", "variance"),
    r"separable_conv": ("depthwise_kernel", "pointwise_kernel"),
    r"(batch|group|layer)_normalization": ("gamma", "beta", "moving_mean", "moving_variance"),
}
_MODELS = ("Functional", "Sequential")
_ADVICE = "Give the Keras model itself as the model, and this file as its weights"


@dataclass(eq=False)
class _Layer:
    """A layer as the file has it."""

    path: str
    # Its name and those of the layers around it, as far as the file tells them.
    names: list[str]
    # By name in the legacy format, and otherwise by position.
    tensors: dict[str, Array] = field(default_factory=dict)

    @property
    def has_positions(self) -> bool:
        return all(key.isdigit() for key in self.tensors)

    @property
    def is_attribute(self) -> bool:
        """Otherwise it is in a model's list of layers, and its path ends with its class."""
        return self.has_positions and self.path.split("/")[-2:-1] != ["layers"]

    def fits(self, shapes: _Shapes) -> bool:
        if self.has_positions:
            return Counter(shapes.values()) <= Counter(x.shape for x in self.tensors.values())
        return shapes.items() <= {key: x.shape for key, x in self.tensors.items()}.items()


def _read(dataset: Any) -> Array:
    if dataset.external or dataset.is_virtual:
        raise ValueError(f"the data of '{dataset.name}' is in another file")
    array = np.asarray(dataset)
    return array.view("bfloat16") if dataset.attrs.get("dtype") == "bfloat16" else array


def _listed(group: Any, key: str) -> list[str]:
    """A long list is split over the attributes KEY0, KEY1 and so on."""
    chunks = [name for name in group.attrs if re.fullmatch(rf"{key}\d*", name)]
    return [text_of(x) for chunk in sorted(chunks, key=_numbers) for x in group.attrs[chunk]]


def _legacy_layers(root: Any) -> list[_Layer]:
    layers: dict[tuple[str, str], _Layer] = {}
    for owner in [*_listed(root, "layer_names"), *({"top_level_model_weights"} & root.keys())]:
        for name in _listed(root[owner], "weight_names"):
            scope, _, leaf = name.removesuffix(":0").rpartition("/")
            layer = layers.setdefault((owner, scope), _Layer(scope, [owner, *scope.split("/")]))
            layer.tensors[leaf] = _read(root[owner][name])
    return list(layers.values())


def _config_names(config: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Yields the path and name of each layer. Its group is named for its class, with a number."""
    options, counts = config["config"], Counter[str]()
    if "name" in options:
        yield path, options["name"]
    layers = options.get("layers", []) if config["class_name"] in _MODELS else []
    for layer in layers:
        kind = re.sub(r"(?<=.)(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])", "_", layer["class_name"]).lower()
        group = f"{kind}_{counts[kind]}" if counts[kind] else kind
        counts[kind] += 1
        yield from _config_names(layer, f"{path}layers/{group}/")


def _positional_layers(files: list[Any], names: dict[str, str]) -> list[_Layer]:
    groups = [(path.removesuffix("vars"), group) for path, group in variable_groups(files)]
    names |= {path: text_of(x.attrs["name"]) for path, x in groups if "name" in x.attrs}
    layers: dict[str, _Layer] = {}
    for path, group in groups:
        if len(group) and not re.search(r"(^|/)(optimizer|_?metrics|_compile_metrics)/", path):
            owners = ["", *(path[: slash.end()] for slash in re.finditer("/", path))]
            known = [part for x in owners if x in names for part in names[x].split("/")]
            layer = layers.setdefault(path, _Layer(path.removesuffix("/"), known))
            layer.tensors |= {key: _read(dataset) for key, dataset in group.items()}
    return list(layers.values())


def _read_layers(path: Path) -> list[_Layer]:
    config = read_contents(path).config if container(path) == ".keras" else None
    with open_weights(path) as files:
        if (root := legacy_layers(files[0])) is not None:
            return _legacy_layers(root)
        return _positional_layers(files, dict(_config_names(config)) if config else {})


def _numbers(text: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", text)]


def _unnumbered(name: str) -> str:
    return re.sub(r"_\d+$", "", name)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]+", text))


def _likeliest(scope: str, layers: list[_Layer], spell: Callable[[str], str]) -> tuple[_Layer, ...]:
    """Names count first. A part of a layer may have only the words of an attribute in its path."""
    parts = set(map(spell, scope.split("/")))
    scores = [
        (
            len(parts & set(map(spell, x.names))),
            len(_words(scope) & _words(x.path)) * x.is_attribute,
        )
        for x in layers
    ]
    best = max(scores)
    return tuple(x for x, score in zip(layers, scores, strict=True) if score == best)


def _fitting(scope: str, shapes: _Shapes, layers: list[_Layer], path: Path) -> list[_Layer]:
    """Returns the layers that have these shapes. One that has the scope's name must."""
    name, fits = scope.rpartition("/")[2], [layer for layer in layers if layer.fits(shapes)]
    namesakes = [x for x in layers if x.names[-1:] == [name] and not x.is_attribute]
    may_be_renumbered = fits and name != _unnumbered(name)
    if namesakes and set(namesakes).isdisjoint(fits) and not may_be_renumbered:
        held = [x.shape for x in namesakes[0].tensors.values()]
        raise ValueError(
            f"the variables of '{scope}' have the shapes {list(shapes.values())}, but in "
            f"'{path}' they have {held}"
        )
    return fits


def _pair(fitting: dict[str, list[_Layer]], path: Path) -> dict[str, _Layer]:
    """Chooses for each scope one of the layers that fit it."""
    # A model that is made twice in one process gets other numbers, but in the same order.
    for spell in str, _unnumbered:
        rivals = defaultdict(list)
        for scope, fits in fitting.items():
            rivals[_likeliest(scope, fits, spell)].append(scope)
        pairs: dict[str, _Layer] = {}
        for layers, scopes in rivals.items():
            ordered = {tuple(_numbers("/".join(x.names))): x for x in layers}
            stems = {tuple(map(_unnumbered, x.split("/"))) for x in scopes}
            is_series = (
                spell is _unnumbered
                and len(stems) == 1
                and all(
                    _unnumbered(scopes[0].split("/")[-1]) in map(spell, x.names) for x in layers
                )
            )
            if len(scopes) == len(layers) == len(ordered) and (len(layers) == 1 or is_series):
                series = [ordered[numbers] for numbers in sorted(ordered)]
                pairs |= dict(zip(sorted(scopes, key=_numbers), series, strict=True))
        uses = Counter(pairs.values())
        unclear = [scope for scope in fitting if scope not in pairs or uses[pairs[scope]] > 1]
        if not unclear:
            return pairs
    raise ValueError(
        f"neither names nor shapes tell which weights in '{path}' are those of these layers:"
        f"{listing(unclear)}\n{_ADVICE}"
    )


def _name_tensors(scope: str, shapes: _Shapes, layer: _Layer, path: Path) -> dict[str, Array]:
    if not layer.has_positions:
        return {leaf: layer.tensors[leaf] for leaf in shapes}
    kind, tensors = layer.path.rpartition("/")[2], dict[str, Array]()
    orders = [x for stock, x in _ORDERS.items() if layer.is_attribute or re.search(stock, kind)]
    for shape in set(shapes.values()):
        leaves = [leaf for leaf in shapes if shapes[leaf] == shape]
        keys = sorted((key for key, x in layer.tensors.items() if x.shape == shape), key=int)
        order = next((x for x in [*orders, leaves[:1]] if set(leaves) <= set(x)), None)
        if order is None or len(keys) != len(leaves):
            raise ValueError(
                f"'{path}' has {len(keys)} tensors of shape {shape} for '{scope}', and does not "
                f"say which of them is '{leaves[0]}'. {_ADVICE}"
            )
        leaves.sort(key=order.index)
        tensors |= {leaf: layer.tensors[key] for leaf, key in zip(leaves, keys, strict=True)}
    return tensors


def read_keras_weights(path: Path, wanted: Mapping[str, Sequence[int]]) -> dict[str, Array]:
    """Returns values for the variables whose names and shapes are `wanted`, under those names.

    `path` is a .keras, .weights.h5 or legacy .h5 file, or the .weights.json of shards. Most of
    these keep a layer's variables by position, and some do not name the layers, so the file alone
    cannot tell the names. The variables of one scope, such as `dense/kernel` and `dense/bias`, go
    to a layer that has their shapes: the only one, or else the one with the scope's name. Where
    that leaves a choice, it is an error. A variable that the file lacks, such as the state of a
    recurrent layer, is left out of the result. This needs h5py, but not TensorFlow.
    """
    layers, scopes = _read_layers(path), defaultdict[str, _Shapes](dict)
    for name, shape in wanted.items():
        scope, _, leaf = name.rpartition("/")
        scopes[scope][leaf] = tuple(shape)
    fitting = {
        scope: fits
        for scope, shapes in scopes.items()
        if (fits := _fitting(scope, shapes, layers, path))
    }
    return {
        f"{scope}/{leaf}".removeprefix("/"): tensor
        for scope, layer in _pair(fitting, path).items()
        for leaf, tensor in _name_tensors(scope, scopes[scope], layer, path).items()
    }
