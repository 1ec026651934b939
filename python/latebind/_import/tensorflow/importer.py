"""TensorFlow's stages. Each is imported as it runs, since it needs TensorFlow to be installed."""

from __future__ import annotations

import dataclasses
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from ..check.process import RemoteReference
from ..check.reference import Reference, Trainer
from ..format import Outline
from ..options import Flags, Options
from ..program import Program
from .detect import Format, ModelFile
from .environment import REFERENCE_ENVIRONMENT, quiet_tensorflow
from .model import LoadedModel

if TYPE_CHECKING:
    from .cut.entries import Cut


@dataclass
class TensorFlowImporter:
    framework: ClassVar[str] = "TensorFlow"
    file: ModelFile

    def refuse_flags(self, flags: Flags) -> None:
        if self.file.format is not Format.SAVED_MODEL:
            flags.refuse_saved_model_flags()
        if self.file.format is not Format.KERAS:
            flags.refuse_keras_flags()
        elif flags.training:
            flags.refuse(["output", "set"], "cannot cut a Keras model that has --train")

    def running(self) -> AbstractContextManager[None]:
        return quiet_tensorflow()

    def load(self, options: Options) -> LoadedModel:
        from .load.model_file import load

        return load(self.file, options)

    def cut(self, model: LoadedModel, options: Options) -> list[Cut]:
        from .cut.augmentation import refuse_augmentation
        from .cut.entries import cut_model, cut_step

        cuts = cut_model(model, options)
        for cut in cuts if self.file.format is Format.SAVED_MODEL else ():
            refuse_augmentation(cut)
        return [*cuts, cut_step(model.step, cuts[0])] if model.step else cuts

    def structure(self, model: LoadedModel, cuts: list[Cut]) -> Program:
        from .cut.entries import variables_of
        from .protos import variable_name
        from .structure.program import read_program

        nodes = variables_of(cuts[:1] if model.step else cuts)
        values, fixed = model.read_variables(nodes) if nodes else {}, model.non_trainable
        if model.step:
            # A variable of both entries has the value that was read for the first.
            named = {variable_name(node): values[node.name] for node in nodes}
            own = model.step.model.read_variables(nodes := variables_of(cuts[1:]))
            values |= {node.name: named.get(variable_name(node), own[node.name]) for node in nodes}
            fixed = fixed | model.step.model.non_trainable
        return read_program(cuts, values, fixed)

    def open_reference(self, model: LoadedModel, cuts: list[Cut], options: Options) -> Reference:
        from .check.reference import needs_own_process, open_reference

        cuts = cuts[:1] if model.step else cuts
        if needs_own_process(cuts) and not self.file.borrowed:
            options = dataclasses.replace(options, training=None)
            return RemoteReference(REFERENCE_ENVIRONMENT, self._open_anew, options)
        return open_reference(model, cuts)

    def find_trainer(self, model: LoadedModel, cuts: list[Cut]) -> Trainer | None:
        from .check.trainer import KerasTrainer

        return KerasTrainer(model, *cuts) if model.step else None

    def _open_anew(self, options: Options) -> Reference:
        with self.running():
            from .check.reference import open_reference

            model = self.load(options)
            return open_reference(model, self.cut(model, options))

    def outline(self, model: LoadedModel) -> Outline:
        from .outline import outline

        return outline(model)

    def other_signatures(self, model: LoadedModel) -> list[str]:
        return model.other_signatures
