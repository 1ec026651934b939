"""Seeded random programs, on which the tuned code, plain loops and TensorFlow must agree."""

import os
import sys
from pathlib import Path

from latebind._import.tensorflow.environment import REFERENCE_ENVIRONMENT

os.environ.update(REFERENCE_ENVIRONMENT)
# As under pytest, which has this in its own path.
sys.path.append(str(Path(__file__).parents[2] / "Inputs"))
