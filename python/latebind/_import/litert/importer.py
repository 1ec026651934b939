"""LiteRT's stages. Those that need LiteRT to be installed are imported as they run."""

import contextlib
import importlib.util
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from ..._core.description import EntryInfo, TensorInfo
from ..check.reference import Reference
from ..format import Outline
from ..options import Flags, Options
from ..program import ENTRY_NAME, Program
from .cut import Cut, cut_model
from .model import IDENTIFIER, FileTensor, LoadedModel
from .structure.program import read_program


def is_litert(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return path.suffix.lower() == ".tflite" or file.read(8)[4:] == IDENTIFIER


def _describe(tensors: Mapping[str, FileTensor]) -> list[TensorInfo]:
    return [
        TensorInfo(name, x.dtype.name, [size if isinstance(size, int) else "?" for size in x.dims])
        for name, x in tensors.items()
    ]


@dataclass
class LiteRtImporter:
    framework: ClassVar[str] = "LiteRT"
    path: Path

    def refuse_flags(self, flags: Flags) -> None:
        flags.refuse_keras_flags()
        flags.refuse(["weights"], "does not apply to a LiteRT file, which has its own weights")

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        if importlib.util.find_spec("ai_edge_litert") is None:
            raise ValueError(
                "reading this file needs the Python package ai-edge-litert. Install it with:\n"
                "  pip install 'latebind[litert]'\n"
                "The compiled library will not need it."
            )
        yield

    def load(self, options: Options) -> LoadedModel:
        from .load.file import load

        return load(self.path, options.signatures)

    def cut(self, model: LoadedModel, options: Options) -> list[Cut]:
        return cut_model(model, options)

    def structure(self, model: LoadedModel, cuts: list[Cut]) -> Program:
        return read_program(cuts)

    def open_reference(self, model: LoadedModel, cuts: list[Cut], options: Options) -> Reference:
        from .check.reference import LiteRtReference

        return LiteRtReference(self.path, cuts)

    def find_trainer(self, model: LoadedModel, cuts: list[Cut]) -> None:
        return None

    def outline(self, model: LoadedModel) -> Outline:
        entries = [
            EntryInfo(key or ENTRY_NAME, _describe(x.inputs), _describe(x.outputs))
            for key, x in model.signatures.items()
        ]
        return Outline(entries, [])

    def other_signatures(self, model: LoadedModel) -> list[str]:
        return model.other_signatures
