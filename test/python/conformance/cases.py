"""Small TensorFlow programs, and the answers that TensorFlow gave to them.

A case is a function `case_NAME(tf)` that returns what it observed. Those in v1_*.py get
TensorFlow 1's names, and those in v2_*.py today's. To record a file's answers, run this script on
it with a Python that has TensorFlow.
"""

import contextlib
import importlib
import json
import os
import runpy
import sys
from pathlib import Path

import numpy as np


def read_cases(path):
    return {name: case for name, case in runpy.run_path(path).items() if name.startswith("case_")}


def plain(value):
    """Turns an observation into JSON data. An array keeps its shape and dtype."""
    if hasattr(value, "numpy"):
        value = np.asarray(value.numpy())
    if isinstance(value, np.ndarray | np.generic):
        values = value.ravel().tolist()
        return {"dtype": value.dtype.name, "shape": list(value.shape), "values": values}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return value


def is_v1(path):
    return path.name.startswith("v1_")


def observe(path, case, tf):
    with tf.Graph().as_default() if is_v1(path) else contextlib.nullcontext():
        return plain(case(tf))


def record(path):
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
    if is_v1(path):
        # Only the old Keras has tf.layers and the RNN cells.
        os.environ["TF_USE_LEGACY_KERAS"] = "1"
    tf = importlib.import_module("tensorflow.compat.v1" if is_v1(path) else "tensorflow")
    if is_v1(path):
        tf.disable_v2_behavior()
    rows = [
        f"{json.dumps(name)}: {json.dumps(observe(path, case, tf))}"
        for name, case in read_cases(path).items()
    ]
    path.with_suffix(".json").write_text("{\n" + ",\n".join(rows) + "\n}\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
