"""Runs a model in LiteRT's interpreter, for the check."""
