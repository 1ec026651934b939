"""`compile`, for a Python model, a .mlir file, or an ONNX, LiteRT, TensorFlow or Keras file."""

import contextlib
import enum
import functools
import json
import os
import platform
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ._core.export import Compiled, Exportable
from ._core.files import PathLike
from ._core.session import Session
from ._core.weights import Weights, read_arrays
from ._import.check.checked import Builds, compile_checked
from ._import.check.given import GivenInputs
from ._import.onnx.pytorch import export_module, get_original, is_torch_module
from ._import.options import Flags, Training
from ._import.overwriting import refuse_overwriting
from ._import.program import TRAIN_ENTRY_NAME
from ._import.source import IMPORTED_FORMATS, open_source
from ._import.tensorflow.borrowed import Borrowed, keras_package

# A dict, or else the text of the command's flags.
_Named = Mapping[str, Any] | Sequence[str]


def _listed(given: str | Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _spell_dims(name: str, dims: Any) -> str:
    if dims is None:
        return name
    sizes = [dims] if isinstance(dims, str) else [str(getattr(dim, "name", dim)) for dim in dims]
    return f"{name}={','.join(sizes)}"


def _spell_constant(name: str, value: Any) -> str:
    return f"{name}={json.dumps(np.asarray(value).tolist())}"


def _spell(given: _Named, spell_item: Callable[[str, Any], str]) -> list[str]:
    if isinstance(given, Mapping):
        return [spell_item(*item) for item in given.items()]
    return _listed(given)


def _choose(choices: type[enum.Enum], name: str, kind: str) -> enum.Enum:
    members = {member.name.replace("_", "-"): member for member in choices}
    if name not in members:
        raise ValueError(f"there is no {kind} '{name}'; there are {', '.join(members)}")
    return members[name]


def compile(
    model: Any,
    path: PathLike,
    *,
    input_signature: Any = None,
    session: Session | None = None,
    example_inputs: Any = None,
    inputs: _Named = (),
    weights: PathLike | None = None,
    seed: int = 0,
    keep_variables: bool | str | Sequence[str] = False,
    precision: str = "f32",
    calibrate: PathLike | None = None,
    keep_precision: str | Sequence[str] = (),
    train: bool = False,
    loss: str = "",
    optimizer: str = "",
    learning_rate: float | None = None,
    train_variables: str | Sequence[str] = (),
    trained: PathLike | None = None,
    cpu: str | Sequence[str] = "",
    target: str = "",
    small: bool = False,
    plain_loops: bool = False,
    sanitize: str | None = None,
    profile: bool = False,
    emit: str = "library",
    outputs: Sequence[str] = (),
    constants: _Named = (),
    state: _Named = (),
    cache_length: int = 0,
    signature: str | Sequence[str] | None = None,
    trust_code: bool = False,
    custom_objects: PathLike | None = None,
    verify: bool | PathLike = True,
) -> Compiled:
    """Compiles what `export` takes, a Keras or PyTorch model, or a path to a library.

    `inputs` binds dims, as in {"x": ["batch", 784]}. The other options are those of the command
    `latebind compile`; from `outputs` on, they are for the files of other frameworks.
    """
    from ._compiler import (
        Precision,
        Sanitizer,
        Stage,
        compile as compile_source,
        find_target,
        list_library_files,
    )

    if not 0 <= seed < 1 << 64:
        raise ValueError(f"the seed must be at least 0 and below 2**64, not {seed}")
    if trained == "":
        raise ValueError("--trained needs the name of a file")
    # An import is too slow to learn after it that there is no such target.
    name, machine = find_target(target), platform.machine()
    options: dict[str, Any] = dict(
        destination=path,
        seed=seed,
        keep_variables=_listed(".*" if keep_variables is True else keep_variables or ()),
        precision=_choose(Precision, precision, "precision"),
        keep_precision=_listed(keep_precision),
        calibration=None
        if calibrate is None
        else Weights.of(calibrate, read_arrays(Path(calibrate))),
        trained=trained or "",
        target=target,
        cpu=",".join(_listed(cpu)),
        small=small,
        plain_loops=plain_loops,
        sanitizer=_choose(Sanitizer, sanitize or "none", "sanitizer"),
        profile=profile,
        stage=_choose(Stage, emit, "stage"),
    )
    flags = Flags(
        _spell(inputs, _spell_dims),
        weights,
        _listed(outputs),
        _spell(constants, _spell_constant),
        _listed(() if signature is None else signature),
        trust_code,
        custom_objects,
        _spell(state, "{}={}".format),
        cache_length,
        Training(loss, optimizer, learning_rate, _listed(train_variables), seed).if_asked(train),
    )
    given = None if verify is None or isinstance(verify, bool) else GivenInputs(Path(verify))
    with contextlib.ExitStack() as stack:
        module = model if is_torch_module(model) else None
        if module is not None:
            model = stack.enter_context(export_module(module, example_inputs, flags))
        elif example_inputs is not None:
            raise TypeError("example_inputs is only for a torch.nn.Module")
        if keras_package(model):
            model = stack.enter_context(Borrowed(model))
        if not isinstance(model, str | os.PathLike | Borrowed):
            model = Exportable(model, input_signature, session)
        elif input_signature is not None or session is not None:
            raise TypeError(
                "a file or a Keras model takes `inputs`, not an input_signature or session"
            )
        refuse_overwriting(
            list_library_files(path) if emit == "library" else [path],
            model if isinstance(model, str | os.PathLike) else None,
            weights,
            custom_objects,
            calibrate,
            trained,
            given.path if given else None,
        )
        source = open_source(model, flags)
        options["training"] = None if source.has_step else flags.training

        def compile_to(output: PathLike, **changed: Any) -> Compiled:
            files, signatures, cpus, initialized, cost = compile_source(
                source.build(), output, source.inputs, source.weights, **options | changed
            )
            return Compiled(
                files, signatures, cpus, initialized=tuple(initialized), cost=cost.rstrip()
            )

        original = source.original if module is None else get_original(module)
        if not original or emit != "library":
            if given:
                raise ValueError(f"--verify-with is only for a library from {IMPORTED_FORMATS}")
            return compile_to(path)
        if not verify:
            verdict = f"Not checked against {original.framework}: --no-verify"
            return compile_to(path)._replace(check=verdict)
        for_this_machine = functools.partial(
            compile_to,
            target="",
            cpu="",
            sanitizer=Sanitizer.none,
            precision=Precision.f32,
            keep_precision=(),
            calibration=None,
            trained="",
        )
        changes = ["--trained was applied"] if trained else []
        changes += [] if precision == "f32" else ["its precision was lowered"]
        builds = Builds(
            compile_to,
            for_this_machine,
            may_run_here=not sanitize and name in (f"{machine}-linux-gnu", f"{machine}-linux-musl"),
            change=" and ".join(changes),
            step=TRAIN_ENTRY_NAME if train else None,
        )
        return compile_checked(original, builds, Path(path), given)
