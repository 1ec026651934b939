"""The names that variables have in an export, in a file of weights and in a library."""

from collections.abc import Iterable

from .module import Module, walk
from .unique import UniqueNames
from .variable import Variable


class Names:
    """Names each variable once.

    One that a module holds is named by the path from the outermost of `modules`, as in
    "net/layers_0/kernel". Each step is the name that was given, or else the attribute's. Any other
    variable, and any of a TensorFlow 1 graph, keeps its own name. A taken name gets a suffix.
    """

    def __init__(self, modules: Iterable[Module], variables: Iterable[Variable] = ()) -> None:
        self.variables: dict[Variable, str] = {}
        self._paths: dict[int, str] = {}
        self._claim = UniqueNames().claim
        ordered = sorted(set(variables), key=lambda variable: variable.serial)
        for variable in ordered:
            if variable.graph:
                self.variables[variable] = self._claim(variable.full_name)

        candidates = list({id(module): module for module in modules}.values())
        held = {id(member) for module in candidates for _, _, member in walk(module)}
        # Modules that hold each other in a ring have no outermost one, and come last.
        for module in sorted(candidates, key=lambda module: id(module) in held):
            if id(module) not in self._paths:
                self._add_tree(module)
        for variable in ordered:
            if variable not in self.variables:
                self.variables[variable] = self._claim(variable.full_name)

    def path_of(self, module: Module) -> str:
        return self._paths[id(module)]

    def _add_tree(self, root: Module) -> None:
        self._paths[id(root)] = self._claim(root.name)
        for owner, attribute, member in walk(root):
            prefix = self.path_of(owner) + "/"
            if isinstance(member, Module):
                if id(member) not in self._paths:
                    self._paths[id(member)] = self._claim(
                        prefix + (member._given_name or attribute)
                    )
            elif member not in self.variables:
                self.variables[member] = self._claim(prefix + (member.given_name or attribute))
