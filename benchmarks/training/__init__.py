"""Times one training step in Latebind, TensorFlow, XLA and PyTorch."""
