"""Times models as WebAssembly under Node, beside the same models as native code."""
