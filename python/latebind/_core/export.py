"""From Python to a model's files."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from .arrays import Array
from .entries import Entries
from .files import PathLike, replacing
from .graph import Read, find_live, state
from .recipes import Initializer
from .session import Session, Values
from .variable import Variable
from .weights import Weights, write_arrays

if TYPE_CHECKING:
    from .._compiler import Model, Writer


def _with_sources(variables: list[Variable]) -> set[Variable]:
    """Returns `variables`, and those that their initial values read."""
    found, pending = set(variables), list(variables)
    while pending:
        initial = pending.pop().initial_tensor
        for node in find_live([] if initial is None else [initial], ()):
            if isinstance(node, Read) and node.variable.graph and node.variable not in found:
                found.add(node.variable)
                pending.append(node.variable)
    return {variable for variable in found if not variable.is_internal}


def _find_values(variables: list[Variable], session: Session | None) -> dict[Variable, Array]:
    """Returns the value of each variable that has one, or that no initializer can give one."""
    values, unset = {}, []
    for variable in variables:
        graph = variable.graph
        if graph is None:
            if variable.stored is not None or variable.recipe is None:
                values[variable] = variable.current_value()
        elif session and session.graph is graph:
            if variable.is_local and variable not in session.values.arrays:
                unset.append(variable)
            else:
                values[variable] = session.values.get(variable)
        elif graph.has_initialized_session:
            raise ValueError("this graph's variables have values in a session; pass it as session=")
        else:
            unset.append(variable)
    fresh = Values()
    fresh.arrays.update(session.values.arrays if session else {})
    computed = _with_sources([variable for variable in unset if variable.recipe is None])
    fresh.initialize(computed - fresh.arrays.keys(), {})
    return values | {variable: fresh.get(variable) for variable in unset if variable in computed}


class Exportable:
    """A model with its weights, which can be written to files or handed to the compiler."""

    def __init__(
        self, model: Any, input_signature: Any = None, session: Session | None = None
    ) -> None:
        self.entries = entries = Entries(model, input_signature)
        if session and all(entry.graph is not session.graph for entry in entries.entries):
            raise ValueError("the session is of another graph than the entries")
        values = _find_values(entries.variables, session or state.session)
        has_weights = all(v in values or v.is_local for v in entries.variables)
        self.arrays = {entries.names.variables[v]: x for v, x in values.items() if has_weights}
        self.initializers = {}
        for variable in entries.variables:
            # A graph's variable has a value here if another's was computed from it.
            is_drawn = variable.graph and variable in values and not has_weights
            if variable.recipe and not is_drawn:
                self.initializers[variable] = variable.recipe.initializer
            elif variable.is_local or not has_weights:
                self.initializers[variable] = Initializer.of(values[variable])

    def build(self, weights_file: str | None = None) -> Model:
        from .._compiler import build
        from .source import write_source

        def write(out: Writer) -> None:
            write_source(out, self.entries, self.initializers)
            if weights_file:
                out.set_weights_file(weights_file)

        return build(write)

    @property
    def weights(self) -> Weights:
        return Weights.of("the model's own weights", self.arrays) if self.arrays else Weights()

    def build_for(self, path: Path) -> tuple[Model, Mapping[str, Array]]:
        """Returns what `save_model` takes for `path`."""
        name = path.with_suffix(".safetensors").name
        return self.build(name if self.arrays else None), self.arrays


def save_model(model: Model, arrays: Mapping[str, Array], path: Path) -> list[Path]:
    """Writes a .mlir file, and beside it the weights that it names."""
    weights = path.with_suffix(".safetensors")
    with replacing(path) as temporary:
        temporary.write_bytes(model.print())
        if not arrays:
            return [path]
        with replacing(weights) as temporary:
            write_arrays(arrays, temporary)
    return [path, weights]


def export(
    model: Any, path: PathLike, *, input_signature: Any = None, session: Session | None = None
) -> list[Path]:
    """Writes `model` to NAME.mlir and its weights to NAME.safetensors, and returns the paths.

    `model` is a function, a Module, an `Entry`, or a list or dict of those for several entries.
    `input_signature` is for functions that have none, and `session` has the values of a Graph's
    variables. While any variable lacks a value, the model has initializers in place of weights.
    """
    if Path(path).suffix != ".mlir":
        raise ValueError(f"'{path}' must end in .mlir")
    built, arrays = Exportable(model, input_signature, session).build_for(Path(path))
    return save_model(built, arrays, Path(path))


class Compiled(NamedTuple):
    """What a compile wrote."""

    files: list[Path]
    # One for each entry, such as "predict(x: float32[batch, 4]) -> y: int32[batch]".
    signatures: list[str]
    cpu: str
    # For a TensorFlow or Keras file, a line that says how the library compared with TensorFlow.
    check: str = ""
    # The variables that took their initializers, because no weights were given.
    initialized: tuple[str, ...] = ()
    # With a lower precision, the lines that give the size and the error beside the float model.
    cost: str = ""
