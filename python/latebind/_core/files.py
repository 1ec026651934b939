"""Writing files so that a failure leaves the old ones."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

PathLike = str | os.PathLike[str]


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write, whose file takes the place of `path` unless there is an error."""
    if path.is_dir():
        raise IsADirectoryError(f"cannot write '{path}': it is a directory")
    try:
        # A file in the way is reported below, and more clearly.
        with contextlib.suppress(FileExistsError):
            path.parent.mkdir(parents=True)
        with tempfile.TemporaryDirectory(prefix=".latebind-", dir=path.parent) as folder:
            yield Path(folder, path.name)
            os.replace(Path(folder, path.name), path)
    except OSError as error:
        # One with no number is already a message of ours.
        if error.errno is None:
            raise
        raise type(error)(f"cannot write '{path}': {error.strerror}") from None
