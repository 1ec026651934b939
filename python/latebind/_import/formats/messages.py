"""Reads a protocol buffer, binary or text."""

from pathlib import Path
from typing import Any

from google.protobuf import message, text_format

from ..detect import read_start


def read_message(path: Path, kind: Any) -> Any:
    """Returns None if the file does not hold a whole message of this kind."""
    read_start(path)
    data = path.read_bytes()
    try:
        return kind.FromString(data)
    except message.DecodeError:
        pass
    try:
        return text_format.Parse(data.decode("utf-8-sig"), kind(), allow_unknown_field=True)
    except (text_format.ParseError, ValueError, RecursionError):
        return None
