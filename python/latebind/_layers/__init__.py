"""TensorFlow 1's layers and recurrent cells, which get their variables from scopes."""
