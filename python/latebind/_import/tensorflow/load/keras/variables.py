"""The variables of a Keras model and of its optimizer, in Keras 2 and 3."""

from collections.abc import Mapping
from typing import Any


def unwrap(variable: Any) -> Any:
    """Keras 3 wraps TensorFlow's variables."""
    return variable.value if hasattr(variable, "path") else variable


class VariableNames:
    """Gives each of TensorFlow's variables a name of its own, which is the same in every graph."""

    def __init__(self, model: Any) -> None:
        self._preferred = {id(x.value): x.path for x in model.variables if hasattr(x, "path")}
        self._names: dict[int, str] = {}
        self._taken: set[str] = set()

    def prefer(self, names: Mapping[int, str]) -> None:
        """Takes names by the ids of their variables."""
        self._preferred.update(names)

    def of(self, variable: Any) -> str:
        if id(variable) not in self._names:
            name = stem = self._preferred.get(id(variable), variable.name.removesuffix(":0"))
            while name in self._taken:
                name = f"{stem}_{len(self._taken)}" if name == stem else f"{name}_"
            self._taken.add(name)
            self._names[id(variable)] = name
        return self._names[id(variable)]


def optimizer_variables(optimizer: Any) -> list[Any]:
    variables = getattr(optimizer, "variables", ())
    return list(variables() if callable(variables) else variables)
