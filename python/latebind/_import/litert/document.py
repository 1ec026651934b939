"""Prints docs/litert-ops.md."""

import textwrap

from .structure.rules import RULES

_HEAD = f"""\
<!-- Written by `python -m {__spec__.name}`. -->

# LiteRT ops

Latebind translates these ops. [Compiling a LiteRT model](litert.md#ops) lists what they leave out.
"""


def document() -> str:
    builtin = [op for op in sorted(RULES) if " " not in op]
    custom = [op.partition(" ")[2] for op in sorted(RULES) if " " in op]
    sections = (
        f"## {title}\n\n{textwrap.fill(', '.join(f'`{op}`' for op in ops), 100)}\n"
        for title, ops in (("Builtin ops", builtin), ("Custom ops", custom))
    )
    return "\n".join([_HEAD, *sections])


if __name__ == "__main__":
    print(document(), end="")
