"""ONNX models. The compiler itself translates them, so this is only their check."""
