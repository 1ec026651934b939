"""The load stage, from a file to a `LoadedModel`."""
