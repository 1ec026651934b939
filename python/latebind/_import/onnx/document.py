"""Prints docs/onnx-ops.md."""

import textwrap

from ..._compiler import list_onnx_ops

_HEAD = """\
<!-- Written by `python -m latebind._import.onnx.document`. -->

# ONNX ops

Latebind translates these ops. [Compiling an ONNX model](onnx.md#ops) lists what they leave out.
"""


def document() -> str:
    domains: dict[str, list[str]] = {}
    for domain, _, name in (op.rpartition(".") for op in list_onnx_ops()):
        domains.setdefault(domain or "ai.onnx", []).append(f"`{name}`")
    sections = (
        f"## {x}\n\n{textwrap.fill(', '.join(names), 100)}\n" for x, names in domains.items()
    )
    return "\n".join([_HEAD, *sections])


if __name__ == "__main__":
    print(document(), end="")
