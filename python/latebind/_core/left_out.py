"""What to use in place of the parts of TensorFlow that Latebind leaves out."""

_IN_V1 = "it is in TensorFlow 1's names, so use tf.compat.v1.{}"
_FEED = "make batches with NumPy, and pass them as arguments or in a feed_dict"
_OWN_LOOP = "call Session.run in a loop of your own, and save with tf.train.Saver"
_COMPILE = "use tf.compile or tf.export to ship a model"

# Each key lists names, as they are after `tf.` or `tf.compat.v1.`.
_ADVICE = {
    "contrib": (
        "use tf.compat.v1.layers for contrib.layers and slim, tf.compat.v1.nn.rnn_cell for "
        "contrib.rnn, tf.keras.regularizers for the regularizers, and tf.keras.initializers."
        "GlorotUniform for xavier_initializer"
    ),
    "data io python_io FIFOQueue RandomShuffleQueue TFRecordReader train.batch "
    "train.shuffle_batch train.string_input_producer train.slice_input_producer "
    "train.Coordinator train.start_queue_runners train.Example keras.datasets": _FEED,
    "summary": "fetch the values, and print them or log them with a package such as tensorboardX",
    "estimator train.Supervisor train.MonitoredSession train.MonitoredTrainingSession": _OWN_LOOP,
    "metrics keras.metrics": "compute it with ops, as in reduce_mean(cast(equal(a, b), float32))",
    "app flags": "use argparse",
    "logging get_logger": "use Python's logging",
    "gfile": "use pathlib",
    "ConfigProto GPUOptions config distribute": "Latebind runs on the CPU, and needs no settings",
    "saved_model lite graph_util train.write_graph train.export_meta_graph": _COMPILE,
    "train.import_meta_graph import_graph_def GraphDef": (
        "build the graph with its own code and call Saver.restore, or give the file to "
        "`latebind import` or `latebind compile`"
    ),
    "train.Checkpoint train.CheckpointManager": (
        "use tf.save_weights and tf.load_weights, or tf.compat.v1.train.Saver"
    ),
    "train.AdagradDAOptimizer": "use FtrlOptimizer or ProximalAdagradOptimizer",
    "nn.raw_rnn nn.static_state_saving_rnn": "use dynamic_rnn, or call the cell in tf.while_loop",
    "keras.layers keras.models keras.Model keras.Sequential keras.Input": (
        "build the model with Keras and give it to tf.compile, or use tf.Module or "
        "tf.compat.v1.layers"
    ),
    "optimizers keras.optimizers": "use those of tf.compat.v1.train, such as AdamOptimizer",
    "keras.losses": "use tf.compat.v1.losses, or the losses of tf.nn",
    "train layers losses nn.rnn_cell nn.dynamic_rnn placeholder Session get_variable "
    "variable_scope": _IN_V1,
}
_BY_NAME = {name: advice for names, advice in _ADVICE.items() for name in names.split()}


def find_advice(path: str) -> str | None:
    """`path` is a whole name, such as "latebind.v1.train.Supervisor"."""
    name = path.removeprefix("latebind.").removeprefix("v1.")
    return _BY_NAME[name].format(name) if name in _BY_NAME else None
