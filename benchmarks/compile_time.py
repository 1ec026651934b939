"""Shows how the compiler's time and memory grow with a model. Arguments go to the compiler."""

import subprocess
import sys
import tempfile
from pathlib import Path

from layers import write_stack

# With a prime count of widths, each stride gives new pairs: no two layers share their code.
DIFFERENT = [16 + step * stride % 37 for stride in range(1, 37) for step in range(37)]
MODELS = {
    "100 equal layers": [32] * 101,
    "1,000 equal layers": [32] * 1001,
    "100 different layers": DIFFERENT[:101],
    "1,000 different layers": DIFFERENT[:1001],
    "100 MB in 10 layers": [1581] * 11,
    "1 GB in 10 layers": [5000] * 11,
}
# A child starts with its parent's peak memory, so a small process has to start the compiler.
MEASURE = """
import resource, subprocess, sys, time
start = time.monotonic()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(f"{time.monotonic() - start:.1f}", end=" | ")
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"{used.ru_utime + used.ru_stime:.1f} | {used.ru_maxrss * 1024 / 1e6:,.0f}")
"""

print("| model | seconds | CPU seconds | peak MB |\n| --- | ---: | ---: | ---: |")
for name, widths in MODELS.items():
    with tempfile.TemporaryDirectory() as folder:
        command = [*write_stack(Path(folder), widths), "-o", f"{folder}/libstack.so", *sys.argv[1:]]
        used = subprocess.check_output([sys.executable, "-c", MEASURE, *command], text=True)
        print(f"| {name} | {used.strip()} |", flush=True)
