"""Exports pretrained PyTorch models to ONNX, and lists them as rows for `benchmarks/run --list`.

It needs `pip install torch torchvision transformers timm onnxscript`, and downloads about 1 GB.
"""

import argparse
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import timm
import torch
import transformers


class Model(NamedTuple):
    module: Any
    # The dims of each input. The exporter needs an example in which no dynamic one is 1.
    inputs: dict[str, list[int | str]]
    example: dict[str, int]
    timed: dict[str, int]


def _whisper() -> Any:
    return transformers.WhisperModel.from_pretrained("openai/whisper-tiny", use_cache=False)


def _hub(kind: str, name: str) -> Any:
    return getattr(transformers, f"AutoModel{kind}").from_pretrained(name)


_IMAGES: list[int | str] = ["batch", 3, "height", "width"]
_TOKENS: list[int | str] = ["batch", "length"]
MODELS: dict[str, Callable[[], Model]] = {
    "resnet18": lambda: Model(
        timm.create_model("resnet18.a1_in1k", pretrained=True),
        {"x": _IMAGES},
        {"height": 224, "width": 256},
        {"height": 224, "width": 224},
    ),
    "vit-base": lambda: Model(
        _hub("ForImageClassification", "google/vit-base-patch16-224"),
        {"pixel_values": ["batch", 3, 224, 224]},
        {},
        {},
    ),
    "distilbert": lambda: Model(
        _hub("", "distilbert/distilbert-base-uncased"),
        {"input_ids": _TOKENS, "attention_mask": _TOKENS},
        {"length": 9},
        {"length": 64},
    ),
    "detr": lambda: Model(
        _hub("ForObjectDetection", "facebook/detr-resnet-50"),
        {"pixel_values": _IMAGES},
        {"height": 256, "width": 320},
        {"height": 480, "width": 640},
    ),
    "whisper-encoder": lambda: Model(
        _whisper().encoder, {"input_features": ["batch", 80, 3000]}, {}, {}
    ),
    "whisper-decoder": lambda: Model(
        _whisper().decoder,
        {"input_ids": _TOKENS, "encoder_hidden_states": ["batch", 1500, 384]},
        {"length": 5},
        {"length": 16},
    ),
}


def make_inputs(model: Model, sizes: dict[str, int]) -> dict[str, Any]:
    def make(name: str, dims: list[int | str]) -> Any:
        shape = [sizes[dim] if isinstance(dim, str) else dim for dim in dims]
        if name == "attention_mask":
            return torch.ones(shape, dtype=torch.int64)
        return torch.randint(1000, 20000, shape) if name == "input_ids" else torch.randn(shape)

    return {name: make(name, dims) for name, dims in model.inputs.items()}


def export(model: Model, path: Path) -> None:
    dynamic = {
        name: {axis: dim for axis, dim in enumerate(dims) if isinstance(dim, str)}
        for name, dims in model.inputs.items()
    }
    example = make_inputs(model, {"batch": 2} | model.example)
    torch.onnx.export(
        model.module.eval(), f=path, kwargs=example, dynamic_shapes=dynamic, verbose=False
    )
    timed = make_inputs(model, {"batch": 1} | model.timed)
    np.savez(path.with_suffix(".npz"), **{name: x.numpy() for name, x in timed.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets the models, and rows.txt")
    folder = parser.parse_args().folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for name, load in MODELS.items():
        path = folder / f"{name}.onnx"
        if not path.with_suffix(".npz").exists():
            torch.manual_seed(0)
            export(load(), path)
        rows.append(
            shlex.join([str(path), "--values", str(path.with_suffix(".npz")), "--title", name])
        )
    (folder / "rows.txt").write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    main()
