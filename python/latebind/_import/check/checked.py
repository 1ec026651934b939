"""Compiles an imported model, and writes the library only if it passes the check."""

import contextlib
import shutil
import tempfile
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from ..._core.export import Compiled
from ..._core.files import replacing
from .given import GivenInputs
from .library import Library
from .reference import Reference, Trainer, Unavailable
from .samples import Hints
from .training import verify_training
from .verify import verify


class Original(NamedTuple):
    """What an importer gives the check."""

    framework: str
    open_reference: Callable[[], AbstractContextManager[Reference]]
    # By entry.
    hints: Mapping[str, Hints]
    # Only where the importer has made the entry `train`.
    open_trainer: Callable[[], AbstractContextManager[Trainer]] | None = None


class Builds(NamedTuple):
    """Each compiles the model to a path."""

    as_asked: Callable[[Path], Compiled]
    for_this_machine: Callable[[Path], Compiled]
    # Whether the first may be for this machine too.
    may_run_here: bool
    # How the first differs from the model, as in "its precision was lowered". The second does not.
    change: str = ""
    # The entry that --train adds to both.
    step: str | None = None


def _open_library(
    stack: contextlib.ExitStack, builds: Builds, compiled: Compiled, folder: Path
) -> tuple[Library, str]:
    """Returns a library that runs here, and what must be said if it is not the user's own code."""

    def start(path: Path) -> Library:
        library = stack.enter_context(contextlib.closing(Library(path)))
        library.describe()
        return library

    path = compiled.files[0]
    shared = Path(folder, "check", path.with_suffix(".so").name)
    if builds.may_run_here and not builds.change:
        with contextlib.suppress(Unavailable):
            return start(path if path.suffix == ".so" else builds.as_asked(shared).files[0]), ""
    stand_in = builds.for_this_machine(shared)
    try:
        library = start(stand_in.files[0])
    except Unavailable as error:
        raise ValueError(f"the library cannot be loaded for its check: {error}") from None
    if builds.change:
        return library, f"That check was of the model before {builds.change}."
    return library, (
        f"The library cannot run here, so a build of the same model for this machine "
        f"({stand_in.cpu}) was checked in its place."
    )


def _verify_all(
    original: Original, library: Library, step: str | None, given: GivenInputs | None
) -> str:
    framework, hints = original.framework, original.hints
    with original.open_reference() as reference:
        verdict = verify(framework, reference, library, hints, given, [step] if step else [])
    if not step:
        return verdict
    if not original.open_trainer:
        return f"{verdict}\nTraining was not checked, since the file has no step to compare with."
    with original.open_trainer() as trainer:
        return f"{verdict}\n{verify_training(framework, trainer, library, hints, given)}"


def compile_checked(
    original: Original, builds: Builds, path: Path, given: GivenInputs | None
) -> Compiled:
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="latebind-")))
        compiled = builds.as_asked(folder / path.name)
        library, remark = _open_library(stack, builds, compiled, folder)
        verdict = _verify_all(original, library, builds.step, given)
        if remark and not verdict.startswith("Not checked"):
            verdict += f"\n{remark}"
        files = [path.with_name(file.name) for file in compiled.files]
        with contextlib.ExitStack() as replacements:
            for checked, file in zip(compiled.files, files, strict=True):
                shutil.move(checked, replacements.enter_context(replacing(file)))
    return compiled._replace(files=files, check=verdict)
