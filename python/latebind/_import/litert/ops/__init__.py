"""The translations of the nodes that TensorFlow has no op for. They have LiteRT's names."""

from . import arrays, detection, layers, quantization, recurrent, stablehlo

__all__ = ["arrays", "detection", "layers", "quantization", "recurrent", "stablehlo"]
