"""A PyTorch module, which PyTorch's own exporter turns into an ONNX file."""

import contextlib
import inspect
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..check.checked import Original
from ..check.reference import NOISE, Arrays, Call, Rejected, Traits
from ..check.samples import Hints
from ..options import Flags, read_options


def is_torch_module(model: Any) -> bool:
    return isinstance(model, getattr(sys.modules.get("torch.nn"), "Module", ()))


@contextlib.contextmanager
def _evaluating(module: Any) -> Iterator[None]:
    import torch

    modes = [(part, part.training) for part in module.modules()]
    try:
        module.eval()
        with torch.no_grad():
            yield
    finally:
        for part, was_training in modes:
            part.training = was_training


def _name_inputs(module: Any, examples: Any) -> dict[str, Any]:
    import torch

    if not isinstance(examples, Mapping):
        positional = examples if isinstance(examples, tuple | list) else [examples]
        examples = inspect.signature(module.forward).bind(*positional).arguments
    if not all(isinstance(x, torch.Tensor) for x in examples.values()):
        raise TypeError("example_inputs needs a tensor for each named parameter of `forward`")
    return dict(examples)


def _name_outputs(results: Any, name: str = "") -> dict[str, Any]:
    """A dict gives its keys as names, and a tuple its positions. A None is no output."""
    if isinstance(results, Mapping):
        parts = {f"{name}_{key}" if name else str(key): x for key, x in results.items()}
    elif isinstance(results, tuple | list):
        parts = {f"{name or 'output'}_{position}": x for position, x in enumerate(results)}
    else:
        return {} if results is None else {name or "output_0": results}
    return {key: x for part in parts for key, x in _name_outputs(parts[part], part).items()}


@contextlib.contextmanager
def export_module(module: Any, examples: Any, flags: Flags) -> Iterator[Path]:
    """Only the dims that `flags` names, or leaves open, are dynamic."""
    import torch

    flags.refuse(["weights", "output", "set"], "does not apply to a PyTorch module")
    flags.refuse_onnx_flags()
    inputs, stated = _name_inputs(module, examples), read_options(flags).inputs
    dynamic = {
        name: {
            axis: size or torch.export.Dim.DYNAMIC
            for axis, size in enumerate(stated.get(name) or ())
            if not isinstance(size, int)
        }
        for name in inputs
    }
    with tempfile.TemporaryDirectory(prefix="latebind-") as folder:
        path = Path(folder, f"{type(module).__name__}.onnx")
        with _evaluating(module):
            # The exporter names the inputs in the order of the parameters.
            order = list(inspect.signature(module.forward).parameters)
            names = sorted(
                inputs, key=lambda name: order.index(name) if name in order else len(order)
            )
            torch.onnx.export(
                module,
                f=path,
                kwargs={name: inputs[name] for name in names},
                input_names=names,
                output_names=list(_name_outputs(module(**inputs))),
                dynamic_shapes=dynamic,
                dynamo=True,
                verbose=False,
            )
        yield path


def _shake(_module: Any, _inputs: Any, result: Any) -> Any:
    import torch

    if not isinstance(result, torch.Tensor) or not result.is_floating_point():
        return result
    return result * torch.empty_like(result).uniform_(1 - NOISE, 1 + NOISE)


class _TorchReference:
    def __init__(self, module: Any) -> None:
        self._module = module

    def traits(self) -> Traits:
        return Traits(has_state=False, is_random=False, has_loops=False, is_loose_on_nan=True)

    def run(self, calls: Sequence[Call], seconds: float | None) -> list[Arrays]:
        import torch

        feeds = [{name: torch.tensor(x) for name, x in call.inputs.items()} for call in calls]
        try:
            with _evaluating(self._module):
                results = [_name_outputs(self._module(**feed)) for feed in feeds]
        except (RuntimeError, ValueError, IndexError, AssertionError) as error:
            raise Rejected(str(error)) from None
        return [{name: x.numpy(force=True) for name, x in outputs.items()} for outputs in results]

    def run_noisy(self, calls: Sequence[Call], seconds: float | None) -> list[Arrays]:
        with contextlib.ExitStack() as stack:
            for part in self._module.modules():
                stack.enter_context(part.register_forward_hook(_shake))
            return self.run(calls, seconds)

    def close(self) -> None:
        pass


def get_original(module: Any) -> Original:
    return Original(
        "PyTorch", lambda: contextlib.nullcontext(_TorchReference(module)), defaultdict(Hints)
    )
