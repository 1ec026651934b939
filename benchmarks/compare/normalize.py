"""Rewrites a model in any format that Latebind imports as a SavedModel, for the peers to convert.

This runs in Latebind's own environment, and takes the folder to write and `latebind import`'s
arguments. TensorFlow's loaders do the work, so the graph is as the model's author left it.
"""

import argparse
import sys
from typing import Any

from latebind._cli.source import add_source_arguments, read_flags
from latebind._import.source import find_importer
from latebind._import.stages import import_model
from latebind._import.tensorflow.environment import quiet_tensorflow


def save(cut: Any, read_variables: Any, folder: str) -> None:
    import tensorflow.compat.v1 as tf
    from latebind._import.tensorflow.cut.entries import variables_of

    variables = variables_of([cut])
    values = read_variables(variables) if variables else {}
    with tf.Session(graph=tf.Graph()) as session:
        inputs = {
            name: tf.placeholder(x.dtype, [n if isinstance(n, int) else None for n in x.dims])
            for name, x in cut.inputs.items()
        }
        feeds = {x.tensor: inputs[name] for name, x in cut.inputs.items()}
        for node in variables:
            value = tf.constant(values[node.name])
            feeds[f"{node.name}:0"] = (
                tf.Variable(value).handle if node.op == "VarHandleOp" else value
            )
        session.run(tf.global_variables_initializer())
        results = tf.import_graph_def(cut.graph, feeds, list(cut.outputs.values()))
        outputs = dict(zip(cut.outputs, results, strict=True))
        tf.saved_model.simple_save(session, folder, inputs, outputs)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder")
    add_source_arguments(parser, "")
    arguments = parser.parse_args()
    importer = find_importer(arguments.model)
    if not importer:
        sys.exit(f"the peers cannot read '{arguments.model}'; give a TensorFlow or Keras model")
    imported = import_model(importer, read_flags(arguments))
    cut = imported.cuts[0]
    if cut.updates:
        sys.exit("this model keeps state from call to call, which the peers' formats do not")
    with quiet_tensorflow():
        save(cut, imported.model.read_variables, arguments.folder)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(str(error))
