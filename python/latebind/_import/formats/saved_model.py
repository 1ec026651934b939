"""A SavedModel, from TensorFlow 1 or 2."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tensorflow.core.protobuf import saved_model_pb2

from ..model import LoadedModel, Signature, listing
from ..protos import by_name, fill_tables_first, full_name, upstream
from ..soundness import check_tensors, is_sound_graph
from .checkpoint import restore
from .messages import read_message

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


def _initializers(meta_graph: Any) -> list[str]:
    """Returns the nodes that a loader runs after it has restored the variables."""
    signature = meta_graph.signature_def.get("__saved_model_init_op")
    names = [info.name for info in signature.outputs.values()] if signature else []
    for key in ("saved_model_main_op", "legacy_init_op"):
        if key in meta_graph.collection_def:
            names += meta_graph.collection_def[key].node_list.value
    return names


def load_saved_model(
    path: Path, key: str | None, checkpoint: Path | None, needs_signature: bool
) -> LoadedModel:
    saved = read_message(path, saved_model_pb2.SavedModel)
    meta_graph = _serving_graph(saved.meta_graphs) if saved else None
    if not meta_graph or not is_sound_graph(meta_graph.graph_def):
        raise ValueError(f"'{path}' is truncated or damaged, or is not a SavedModel")
    keys = sorted(name for name in meta_graph.signature_def if not name.startswith("__"))
    if key is None:
        key = _DEFAULT_SIGNATURE if _DEFAULT_SIGNATURE in keys or len(keys) != 1 else keys[0]
        if key not in keys and keys and needs_signature:
            raise ValueError(f"choose one of the signatures with --signature:{listing(keys)}")
    elif key not in keys:
        raise ValueError(f"the model has no signature '{key}'; it has:{listing(keys or ['none'])}")
    if not keys and meta_graph.HasField("object_graph_def"):
        raise ValueError(
            f"'{path.parent}' has no signature, so nothing says how to call it. Save it with "
            "tf.saved_model.save(model, path, signatures=FUNCTION)"
        )

    graph = meta_graph.graph_def
    fill_tables_first(graph, upstream(by_name(graph), _initializers(meta_graph)))
    variables = checkpoint or path.parent / "variables" / "variables"
    model = LoadedModel(graph, functools.partial(restore, meta_graph, variables))
    model.other_signatures = [other for other in keys if other != key]
    if key in keys:
        signature = meta_graph.signature_def[key]
        model.signature = Signature(_tensors(signature.inputs), _tensors(signature.outputs))
        check_tensors(graph, [*model.signature.inputs.values(), *model.signature.outputs.values()])
    return model
