"""A SavedModel, from TensorFlow 1 or 2."""

import copy
import functools
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tensorflow.core.protobuf import saved_model_pb2

from ...errors import listing
from ...program import ENTRY_NAME
from ..model import LoadedModel, Signature
from ..protos import by_name, fill_tables_first, full_name, upstream
from ..soundness import check_tensors, is_sound_graph
from .loaders import SavedModelLoader
from .messages import read_message
from .saved_functions import save_with_signatures
from .saver import restore
from .trainable import find_non_trainable

_DEFAULT_SIGNATURE = "serving_default"


def _tensors(infos: Mapping[str, Any]) -> dict[str, str]:
    """A sparse or ragged tensor becomes its parts."""
    tensors = {}
    for key, info in sorted(infos.items()):
        if info.HasField("coo_sparse"):
            for part in ("indices", "values", "dense_shape"):
                tensors[f"{key}_{part}"] = getattr(info.coo_sparse, f"{part}_tensor_name")
        elif info.HasField("composite_tensor"):
            for i, component in enumerate(info.composite_tensor.components):
                tensors[f"{key}_{i}"] = component.name
        else:
            tensors[key] = info.name
    return {key: full_name(name) for key, name in tensors.items()}


def _serving_graph(meta_graphs: Any) -> Any:
    def rank(meta_graph: Any) -> tuple[bool, int]:
        tags = meta_graph.meta_info_def.tags
        return "serve" not in tags, len(tags)

    return min(meta_graphs, key=rank, default=None)


def _init_ops(meta_graph: Any) -> list[str]:
    """Returns what a loader runs after it has restored the variables. The newest form counts."""
    if signature := meta_graph.signature_def.get("__saved_model_init_op"):
        return [info.name for info in signature.outputs.values()]
    for key in ("saved_model_main_op", "legacy_init_op"):
        if key in meta_graph.collection_def:
            return list(meta_graph.collection_def[key].node_list.value)
    return []


def _read_meta_graph(path: Path) -> Any:
    saved = read_message(path, saved_model_pb2.SavedModel)
    meta_graph = _serving_graph(saved.meta_graphs) if saved else None
    if not meta_graph or not is_sound_graph(meta_graph.graph_def):
        raise ValueError(f"'{path}' is truncated or damaged, or is not a SavedModel")
    return meta_graph


def _choose(keys: list[str], wanted: Sequence[str], needs_one: bool) -> Sequence[str]:
    if unknown := [key for key in wanted if key not in keys]:
        known = listing(keys or ["none"])
        raise ValueError(f"the model has no signature '{unknown[0]}'; it has:{known}")
    chosen = wanted or (
        [_DEFAULT_SIGNATURE] if _DEFAULT_SIGNATURE in keys else keys * (len(keys) == 1)
    )
    if keys and needs_one and not chosen:
        raise ValueError(f"choose one or more of the signatures with --signature:{listing(keys)}")
    return chosen


def _load_functions(
    folder: Path, wanted: Sequence[str], checkpoint: Path | None, needs_signature: bool
) -> LoadedModel:
    scratch = tempfile.TemporaryDirectory(prefix="latebind-")
    save_with_signatures(folder, wanted, Path(scratch.name))
    path = Path(scratch.name, "saved_model.pb")
    model = load_saved_model(path, wanted, checkpoint, needs_signature)
    weakref.finalize(model, scratch.cleanup)
    return model


def load_saved_model(
    path: Path, wanted: Sequence[str], checkpoint: Path | None, needs_signature: bool
) -> LoadedModel:
    """`wanted` has the keys of the signatures that the user named."""
    meta_graph = _read_meta_graph(path)
    keys = sorted(name for name in meta_graph.signature_def if not name.startswith("__saved_model"))
    if not keys and meta_graph.HasField("object_graph_def"):
        return _load_functions(path.parent, wanted, checkpoint, needs_signature)
    chosen = _choose(keys, wanted, needs_signature)

    graph, init_ops = copy.deepcopy(meta_graph.graph_def), _init_ops(meta_graph)
    fill_tables_first(graph, upstream(by_name(graph), init_ops))
    prefix = checkpoint or path.parent / "variables" / "variables"
    model = LoadedModel(graph, functools.partial(restore, meta_graph, prefix, init_ops))
    model.loader = SavedModelLoader(meta_graph, prefix, path.parent)
    model.non_trainable = find_non_trainable(meta_graph)
    model.other_signatures = [key for key in keys if key not in chosen]
    for key in chosen:
        definition = meta_graph.signature_def[key]
        signature = Signature(_tensors(definition.inputs), _tensors(definition.outputs))
        check_tensors(graph, [*signature.inputs.values(), *signature.outputs.values()])
        model.signatures[key if len(chosen) > 1 else ENTRY_NAME] = signature
    return model
