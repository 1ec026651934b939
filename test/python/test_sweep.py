"""The benchmark's sweep has a layer for every op that can be imported."""

import re
import sys
from pathlib import Path

from latebind._import.ops import TABLE
from latebind._import.tensorflow.document import document

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
from sweep.inputs import Size  # noqa: E402
from sweep.layers import LAYERS  # noqa: E402

# The ops that the importer reads before it translates, each with the one that stands for it.
OTHER_VERSIONS = {
    "Case": "StatelessCase",
    "If": "StatelessIf",
    "PlaceholderV2": "Placeholder",
    "StatefulPartitionedCall": "PartitionedCall",
    "Variable": "VariableV2",
    "While": "StatelessWhile",
}


def test_every_op_has_a_layer():
    rows = [line for line in document().splitlines() if line.startswith("| ")]
    supported = {op for row in rows for op in re.findall(r"`(\w+)`", row.split("|")[2])}
    assert supported == {op for layer in LAYERS.values() for op in layer.ops}


def test_each_layer_runs_the_ops_that_it_stands_for():
    def translation(op):
        return TABLE[op].function if op in TABLE else OTHER_VERSIONS.get(op, op)

    missing = []
    for layer in LAYERS.values():
        graph = layer.build(Size.small).graph.as_graph_def()
        nodes = [*graph.node, *(node for f in graph.library.function for node in f.node_def)]
        present = {translation(node.op) for node in nodes}
        missing += [op for op in layer.ops if translation(op) not in present]
    assert not missing
