"""Takes a model's file through the stages: load, cut, structure, translate and check."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic

from .._core.export import Exportable
from .check.checked import Original
from .check.reference import Reference, Trainer
from .format import Cuts, Importer, Model
from .options import Flags, read_options
from .translate.translator import translate


@dataclass
class Imported(Generic[Model, Cuts]):
    model: Model
    cuts: Cuts
    exportable: Exportable
    # What `check.checked.compile_checked` compares the library with.
    original: Original
    other_signatures: list[str]


def import_model(importer: Importer[Model, Cuts], flags: Flags) -> Imported[Model, Cuts]:
    flags.refuse_onnx_flags()
    importer.refuse_flags(flags)
    options = read_options(flags)
    with importer.running():
        model = importer.load(options)
        cuts = importer.cut(model, options)
        program = importer.structure(model, cuts)
        translation = translate(program)
        exportable = Exportable(translation.entries)
        trainer = importer.find_trainer(model, cuts)

    @contextlib.contextmanager
    def open_reference() -> Iterator[Reference]:
        with (
            importer.running(),
            contextlib.closing(importer.open_reference(model, cuts, options)) as x,
        ):
            yield x

    @contextlib.contextmanager
    def open_trainer() -> Iterator[Trainer]:
        assert trainer
        with importer.running():
            yield trainer

    original = Original(
        importer.framework, open_reference, translation.hints, open_trainer if trainer else None
    )
    return Imported(model, cuts, exportable, original, importer.other_signatures(model))
