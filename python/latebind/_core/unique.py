"""Names that are told apart by a suffix."""

from collections.abc import Iterable


class UniqueNames:
    """Hands out NAME, then NAME_1, NAME_2 and so on."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        # Each name that is taken, with the last suffix that was tried after it.
        self._suffixes = dict.fromkeys(taken, 0)

    def claim(self, name: str) -> str:
        unique = name
        while unique in self._suffixes:
            self._suffixes[name] += 1
            unique = f"{name}_{self._suffixes[name]}"
        self._suffixes[unique] = 0
        return unique
