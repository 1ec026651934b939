"""Times the SmolLM2 example beside llama.cpp. `benchmarks/run --language` starts it."""

import sys

from compare.rows import ROOT

sys.path.append(str(ROOT / "examples" / "smollm2"))
