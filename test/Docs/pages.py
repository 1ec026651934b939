# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: %python %s %root/README.md %root/docs/variables.md %root/docs/shapes.md
# RUN: %python %s %root/docs/precision.md
# RUN: ln -sf %root/examples . && %python %s %root/docs/tools.md %root/docs/profiling.md
# RUN: ln -sf %root/include . && %python %s %root/docs/training.md
# RUN: %python %s %root/docs/microcontrollers.md
# RUN: %python %s %root/docs/webassembly.md
"""Runs the commands on a page, on the sources above them.

The lines shown below a command must be among those that it prints, in order. A block that
follows a comment is a generated excerpt, and not a source.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

SOURCES = {
    "mlir": "model.mlir",
    "c": "main.c",
    "cpp": "main.cpp",
    "cmake": "CMakeLists.txt",
    "python": "model.py",
    "js": "main.mjs",
}
os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"

for page in sys.argv[1:]:
    commands = 0
    blocks = re.findall(r"(-->\n)?```(\S*)\n(.*?)```", Path(page).read_text(), re.S)
    for is_excerpt, language, block in blocks:
        if language in SOURCES and not is_excerpt:
            Path(SOURCES[language]).write_text(block)
        if language != "console":
            continue
        for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, *shown = step.splitlines()
            result = subprocess.run(command, shell=True, capture_output=True, text=True)
            printed = result.stdout + result.stderr
            assert result.returncode == any("error" in line for line in shown), (command, printed)
            lines = iter(printed.splitlines())
            assert all(line in lines for line in shown), (command, printed)
            commands += 1
    assert commands, page
