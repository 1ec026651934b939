"""TensorFlow and Keras as the check's reference."""

import contextlib
import functools
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.util._pywrap_util_port import IsMklEnabled

from ...check.reference import Arrays, Call, Reference, Rejected, TimedOut, Traits, Unavailable
from ...nodes import LOOP_OPS, PLACEHOLDER_OPS
from .. import protos
from ..cut.entries import Cut, variables_of
from ..handover import VariableAccess, open_session
from ..inline import inline_calls
from ..model import LiveModel, LoadedModel, Loader, cause
from ..steady import is_unsteady, make_steady, needs_one_thread
from .noise import add_noise, find_coarse

_WRITES = re.compile(r".*(Assign|Scatter|Apply|CountUpTo).*")
_DRAWS = re.compile(r".*(Random|TruncatedNormal|Multinomial|Sampler).*")
_ORDERS = re.compile(r".*(Max|Min|TopK|Bound|Clip|Relu6|Dilation|Bucketize|Unique|Quantize).*")
_LOOPS = (*LOOP_OPS, "NextIteration", "RefNextIteration")


def find_traits(graph: Any, cuts: Sequence[Cut]) -> Traits:
    ops = {node.op for node in protos.all_nodes(graph)}
    impure = [op for op in ops if protos.is_impure(op)]
    return Traits(
        has_state=any(map(_WRITES.fullmatch, impure)),
        is_random=any(map(_DRAWS.fullmatch, impure)),
        has_loops=not ops.isdisjoint(_LOOPS),
        is_loose_on_nan=any(map(_ORDERS.fullmatch, ops)),
        steps={(cut.name, name): 0 for cut in cuts for name in find_coarse(cut.graph, cut.outputs)},
    )


@contextlib.contextmanager
def _sorting_errors() -> Iterator[None]:
    try:
        yield
    except tf.errors.DeadlineExceededError:
        raise TimedOut from None
    except tf.errors.OpError as error:
        if "OpKernel" in error.message and "registered" in error.message.lower():
            raise Unavailable("an op has no kernel for this CPU") from None
        raise Rejected(cause(error)) from None


class _Copy:
    """The model in a session of its own, which `reset` takes back to its first state."""

    def __init__(self, graph: Any) -> None:
        self.session = open_session(graph)
        self.variables = VariableAccess(self.session)
        self._nodes = protos.variables(graph)
        self._first_values: Arrays = {}

    def remember_state(self) -> None:
        unset = {node.name for node in self.variables.unset(self._nodes)}
        self._first_values = self.variables.read([x for x in self._nodes if x.name not in unset])

    def reset(self) -> None:
        self.variables.assign(self._first_values)


class GraphReference:
    """Runs the graph that the user's file has, on the values that TensorFlow's loader gives it."""

    def __init__(self, model: LoadedModel, cuts: Sequence[Cut], is_steady: bool = True) -> None:
        self._is_steady = is_steady
        self._model, self._cuts = model, {cut.name: cut for cut in cuts}
        self._loader = model.loader
        self._traits = find_traits(self._extract(None, runs_signatures=True), cuts)
        # Where a signature is cut short, only its whole call shows which state it keeps.
        self._runs_signatures = self._traits.has_state
        self._copies: dict[bool, _Copy] = {}

    def _signature_outputs(self, entry: str) -> list[str]:
        signature = self._model.signatures.get(entry)
        return list(signature.outputs.values()) if signature else []

    def _extract(self, loader: Loader | None, runs_signatures: bool) -> Any:
        graph = loader.graph if loader else self._model.graph
        cuts = self._cuts.values()
        graph = inline_calls(graph) if any(cut.is_inlined for cut in cuts) else graph
        roots = [*loader.roots] if loader else []
        for cut in cuts:
            roots += [*cut.results.values(), *cut.updates]
            roots += self._signature_outputs(cut.name) if runs_signatures else []
        return protos.extract(graph, roots, {k: x for c in cuts for k, x in c.sources.items()})

    def _load(self, is_noisy: bool) -> _Copy:
        graph = self._extract(self._loader, self._runs_signatures)
        if self._is_steady:
            make_steady(graph)
        copy = _Copy(add_noise(graph) if is_noisy else graph)
        if self._loader:
            self._loader.load(copy.session)
        # A loader leaves local variables to its caller.
        if unset := copy.variables.unset(variables_of(self._cuts.values())):
            copy.variables.assign(self._model.read_variables(unset))
        if self._traits.has_state:
            copy.remember_state()
        return copy

    def _copy(self, is_noisy: bool) -> _Copy:
        """The parts that the user has cut off, and the loader's, may be past TensorFlow."""
        while is_noisy not in self._copies:
            try:
                self._copies[is_noisy] = self._load(is_noisy)
            except (tf.errors.OpError, ValueError, TypeError) as error:
                if self._runs_signatures:
                    self._runs_signatures = False
                elif self._loader:
                    self._loader = None
                    self._traits = self._traits._replace(
                        caveat=f"TensorFlow's own loader fails on this model ({cause(error)}), so "
                        "it was given the weights as Latebind read them."
                    )
                else:
                    raise Unavailable(cause(error)) from None
        return self._copies[is_noisy]

    def traits(self) -> Traits:
        self._copy(is_noisy=False)
        return self._traits

    def _spare_feeds(self, cut: Cut, graph: Any) -> dict[str, Any]:
        """An input of the signature that the entry lacks should make no difference to it."""
        feeds = {}
        for tensor in self._model.signatures[cut.name].inputs.values():
            with contextlib.suppress(KeyError):
                found = graph.get_tensor_by_name(tensor)
                if tensor not in cut.sources and found.op.type in PLACEHOLDER_OPS:
                    shape = [size or 1 for size in found.shape] if found.shape.rank else []
                    feeds[tensor] = np.ones(shape, found.dtype.as_numpy_dtype)
        return feeds

    def _run(
        self, copy: _Copy, calls: Sequence[Call], seconds: float | None, runs_signatures: bool
    ) -> list[Arrays]:
        copy.reset()
        options = tf.compat.v1.RunOptions(timeout_in_ms=int(1000 * (seconds or 0)))
        results = []
        for entry, inputs in calls:
            cut = self._cuts[entry]
            feeds = {cut.inputs[name].tensor: array for name, array in inputs.items()}
            targets = list(cut.updates)
            if runs_signatures and entry in self._model.signatures:
                feeds |= self._spare_feeds(cut, copy.session.graph)
                whole = self._signature_outputs(entry)
                targets += [protos.node_of(x) for x in whole if x not in cut.sources]
            with _sorting_errors():
                outputs, _ = copy.session.run([cut.outputs, targets], feeds, options)
            results.append({name: np.array(array) for name, array in outputs.items()})
        return results

    def _run_on(self, copy: _Copy, calls: Sequence[Call], seconds: float | None) -> list[Arrays]:
        if self._runs_signatures:
            # What the user has cut off may refuse these inputs.
            with contextlib.suppress(Rejected, Unavailable):
                return self._run(copy, calls, seconds, runs_signatures=True)
        return self._run(copy, calls, seconds, runs_signatures=False)

    def run(self, calls: Sequence[Call], seconds: float | None) -> list[Arrays]:
        return self._run_on(self._copy(is_noisy=False), calls, seconds)

    def run_noisy(self, calls: Sequence[Call], seconds: float | None) -> list[Arrays]:
        return self._run_on(self._copy(is_noisy=True), calls, seconds)

    def close(self) -> None:
        for copy in self._copies.values():
            copy.session.close()


def _are_same(left: Sequence[Arrays], right: Sequence[Arrays]) -> bool:
    pairs = zip(left, right, strict=True)
    return all(np.array_equal(x[name], y[name], equal_nan=True) for x, y in pairs for name in x)


class KerasReference(GraphReference):
    """Calls the Keras model itself, since a layer may act differently when it is traced."""

    def __init__(self, model: LoadedModel, cut: Cut, live: LiveModel) -> None:
        super().__init__(model, [cut])
        self._live, self._outputs = live, list(cut.outputs)
        may_differ = is_unsteady(cut.graph)
        self._unsteady = GraphReference(model, [cut], is_steady=False) if may_differ else None
        if not model.has_own_values:
            for name, value in model.read_variables(variables_of([cut])).items():
                live.variables[name].assign(value)
        variables = live.variables.values() if self._traits.has_state else ()
        self._first_values = [(variable, variable.numpy()) for variable in variables]

    def traits(self) -> Traits:
        return super().traits() if self._traits.has_loops else self._traits

    def _reset(self) -> None:
        for variable, value in self._first_values:
            variable.assign(value)

    def run(self, calls: Sequence[Call], seconds: float | None) -> list[Arrays]:
        traced = functools.cache(functools.partial(super().run, calls, seconds))
        if self._traits.has_loops and seconds:
            # Only a session can be timed out.
            with contextlib.suppress(Rejected, Unavailable):
                traced()
        try:
            with tf.device("CPU"):
                results = [self._live.call(call.inputs) for call in calls]
        # Keras raises every kind, and refuses a size that --input has put in the place of its own.
        except Exception:
            results = []
        finally:
            self._reset()
        live = [{name: x[name] for name in self._outputs} for x in results]
        # Keras's own call cannot be made steady, so where that changes a result, the graph decides.
        if live and self._unsteady and not _are_same(live, traced()):
            return live if _are_same(traced(), self._unsteady.run(calls, seconds)) else traced()
        return live or traced()

    def close(self) -> None:
        super().close()
        if self._unsteady:
            self._unsteady.close()


def needs_own_process(cuts: Sequence[Cut]) -> bool:
    """TensorFlow chooses once whether to use oneDNN and how to share threads, and has started."""
    return bool(IsMklEnabled()) or any(needs_one_thread(cut.graph) for cut in cuts)


def open_reference(model: LoadedModel, cuts: Sequence[Cut]) -> Reference:
    if model.live and not any(needs_one_thread(cut.graph) for cut in cuts):
        (cut,), signature = cuts, model.signatures[cuts[0].name]
        inputs = {name: source.tensor for name, source in cut.inputs.items()}
        has_its_inputs = inputs == signature.inputs and len(cut.sources) == len(inputs)
        if has_its_inputs and cut.results.items() <= signature.outputs.items():
            return KerasReference(model, cut, model.live)
    return GraphReference(model, cuts)
