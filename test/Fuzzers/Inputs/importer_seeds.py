"""Small graphs and Keras configs, each with a few of the forms that the importer reads."""

import io
import json
import zipfile

import keras
import numpy as np
import tensorflow as tf
import tf_keras
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

v1 = tf.compat.v1


def _loop(x):
    def step(i, y):
        return i + 1, tf.cond(i > 0, lambda: y * 2, lambda: -y)

    return tf.while_loop(lambda i, _: i < 3, step, (0, x))[1]


def _lookup(x):
    table = tf.raw_ops.HashTableV2(key_dtype=tf.int64, value_dtype=tf.float32)
    fill = tf.raw_ops.LookupTableImportV2(table_handle=table, keys=np.int64([1]), values=[2.0])
    with tf.control_dependencies([fill]):
        keys = tf.cast(x, tf.int64)
        return tf.raw_ops.LookupTableFindV2(table_handle=table, keys=keys, default_value=0.0)


_FUNCTIONS = {
    "dense": lambda x: tf.nn.softmax(tf.nn.bias_add(x @ tf.ones([4, 2]), [1.0, 2.0])),
    "windows": lambda x: tf.nn.max_pool2d(
        tf.nn.conv2d(tf.reshape(x, [-1, 2, 2, 1]), np.ones((1, 1, 1, 2), "f4"), 1, "SAME"),
        2,
        1,
        "SAME",
    ),
    "arrays": lambda x: tf.concat(tf.split(x[1:, ::-1], 2, 1), 0) + tf.unstack(x, 4, 1)[0][0],
    "folded": lambda x: x + tf.pad(tf.tile(tf.cast(tf.range(2), "float32"), [1]), [[1, 1]]),
    "dropout": lambda x: tf.reduce_mean(tf.nn.dropout(x, 0.5), 1),
    "audio": lambda x: tf.raw_ops.Mfcc(
        spectrogram=tf.raw_ops.AudioSpectrogram(input=x, window_size=8, stride=4), sample_rate=8000
    ),
    "loop": _loop,
    "case": lambda x: tf.switch_case(tf.size(x), [lambda: x, lambda: -x]),
    "lists": lambda x: tf.map_fn(tf.sin, x),
    "calls": tf.function(lambda x: tf.function(tf.tanh)(x) + 1),
    "lookup": _lookup,
}


def _graph(function):
    with tf.Graph().as_default() as graph:
        x = v1.placeholder("float32", [None, 4], "x") * v1.placeholder("float32", name="gain")
        tf.identity(function(x), "y")
    return graph.as_graph_def()


def graphs():
    """Yields names and inputs, whose first lines have flags."""
    graphs = {name: _graph(function) for name, function in _FUNCTIONS.items()}
    v1.disable_control_flow_v2()
    graphs |= {f"old_{name}": _graph(_FUNCTIONS[name]) for name in ("loop", "lists")}
    for name, graph in graphs.items():
        yield name, b"--set=gain=1.5 --output=y\n" + graph.SerializeToString()
    yield "text", b"--input=gain= --input=x:0=n,4\n" + str(graphs["dense"]).encode()
    yield "evident", b"\n" + graphs["old_loop"].SerializeToString()
    yield "inside", b"--set=gain=[2] --output=Tanh\n" + graphs["calls"].SerializeToString()

    saved = SavedModel()
    meta_graph = saved.meta_graphs.add(graph_def=graphs["lookup"])
    meta_graph.collection_def["saved_model_main_op"].node_list.value.append("LookupTableImportV2")
    signature = meta_graph.signature_def["serving_default"]
    signature.inputs["x"].name, signature.outputs["y"].name = "x:0", "y:0"
    yield "saved", b"saved --input=gain=\n" + saved.SerializeToString()


def configs():
    yield "record", b'model_checkpoint_path: "/old/model.ckpt-1"\nall_model_checkpoint_paths: "a"\n'
    for package in keras, tf_keras:
        layers, x = package.layers, package.Input([3, 2])
        outputs = {
            "dense": layers.Dense(1, tf.nn.leaky_relu, kernel_regularizer="l2")(x),
            "nested": layers.Bidirectional(layers.GRU(1))(x),
            "ops": x[:, 1:] * 2,
            "code": layers.Lambda(lambda y: y, output_shape=(3, 2))(x),
        }
        for name, y in outputs.items():
            config = package.Model(x, y).to_json()
            yield f"{package.__name__}_{name}", config.encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("metadata.json", json.dumps({"keras_version": "3.0.0"}))
        archive.writestr("config.json", config)
    yield "archive", packed.getvalue()
