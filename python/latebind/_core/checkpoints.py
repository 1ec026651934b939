"""Where a Saver's files are, and the record in which a folder lists its checkpoints.

A checkpoint is named by a prefix. TensorFlow's has PREFIX.index and others, and Latebind's is
PREFIX.safetensors. Both write the same record.
"""

import dataclasses
import os
import re
from pathlib import Path

from .files import PathLike, replacing

RECORD = "checkpoint"

_FIELD = re.compile(rb'\b(all_)?model_checkpoint_paths?:\s*"((?:[^"\\\n]|\\.)+)"')
# Any other backslash is the separator of a Windows path, which someone has typed.
_ESCAPE = re.compile(rb"""\\(?:([0-3][0-7]{2})|([\\"']))""")
_NEEDS_ESCAPE = re.compile(rb'[^ -~]|["\\]')


@dataclasses.dataclass
class CheckpointState:
    model_checkpoint_path: str
    # The oldest comes first.
    all_model_checkpoint_paths: list[str]


def _unescape(text: bytes) -> str:
    return os.fsdecode(_ESCAPE.sub(lambda x: bytes([int(x[1], 8)]) if x[1] else x[2], text))


def _escape(path: str) -> bytes:
    return _NEEDS_ESCAPE.sub(lambda x: b"\\%03o" % x[0][0], os.fsencode(path))


def read_record(record: Path) -> CheckpointState | None:
    """Returns the paths as they are written. A relative one starts from the record's folder."""
    fields = _FIELD.findall(record.read_bytes()) if record.is_file() else []
    latest = [_unescape(path) for is_listed, path in fields if not is_listed]
    listed = [_unescape(path) for is_listed, path in fields if is_listed]
    return CheckpointState(latest[0], listed) if latest else None


def write_record(record: Path, state: CheckpointState) -> None:
    lines = [b'model_checkpoint_path: "%s"\n' % _escape(state.model_checkpoint_path)]
    for path in state.all_model_checkpoint_paths:
        lines.append(b'all_model_checkpoint_paths: "%s"\n' % _escape(path))
    with replacing(record) as temporary:
        temporary.write_bytes(b"".join(lines))


def saved_file(prefix: PathLike) -> Path:
    return Path(f"{os.fspath(prefix)}.safetensors")


def find_at_prefix(prefix: PathLike) -> Path | None:
    """Returns the file of Latebind's checkpoint. A prefix may end in a slash."""
    file, index = saved_file(prefix), f"{os.fspath(prefix)}.index"
    if os.path.isfile(prefix) or not os.path.isfile(file):
        return None
    # A program that has moved between TensorFlow and Latebind leaves both.
    is_stale = os.path.isfile(index) and os.path.getmtime(index) > os.path.getmtime(file)
    return None if is_stale else file


def find_saved(path: Path) -> Path | None:
    """Also takes a folder, for the checkpoint that it records as the latest."""
    state = read_record(path / RECORD) if os.path.isdir(path) else None
    return find_at_prefix(os.path.join(path, state.model_checkpoint_path) if state else path)
