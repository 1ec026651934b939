"""Times Latebind beside other CPU runtimes. `benchmarks/run` starts it."""

import os
import sys

# ONNX Runtime, OpenVINO and NNCF report their use over the network unless they are stopped.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1"
# NumPy's idle threads would spin on the cores being measured.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
