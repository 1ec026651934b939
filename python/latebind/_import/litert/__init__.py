"""LiteRT's .tflite files. Only `schema`, `load` and `check` need LiteRT to be installed."""
