"""A conversion that fails leaves NAME.failed, which says why, in place of NAME."""

from collections.abc import Callable
from pathlib import Path
from typing import Any


def attempt(convert: Callable[..., None], *arguments: Any) -> None:
    """Runs a conversion, whose last argument is the file to write, unless it has been run."""
    path: Path = arguments[-1]
    failure = path.with_name(f"{path.name}.failed")
    if path.exists() or failure.exists():
        return
    try:
        convert(*arguments)
    except Exception as error:
        path.unlink(missing_ok=True)
        failure.write_text(f"{type(error).__name__}: {error}")
