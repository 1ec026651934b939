"""Plants seeded faults in the importer's work. The check must catch each that changes an output.

Whether one does is decided without the check: the faulty library is compared with the sound one,
on other inputs. `scripts/test` plants a sample of the faults, and `scripts/test --all` all of them.
"""

import copy
import functools
import random

import keras
import latebind
import numpy as np
import pytest
import tensorflow as tf
import tf_keras
from imported import save_function
from latebind._import.tensorflow import protos
from latebind._import.tensorflow.structure import program
from sampling import sample_size
from seeded import RNG
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

FAULTS_PER_MODEL = sample_size(2, whole=8)


def normal(*shape):
    return RNG.standard_normal(shape).astype("float32")


def with_weights(model):
    """Keras starts biases at 0 and scales at 1, which would hide most faults."""
    for variable in model.weights:
        if variable.dtype == "float32":
            value = normal(*variable.shape) / np.sqrt(np.prod(variable.shape[:-1]) + 2)
            variable.assign(abs(value) + 0.5 if "variance" in variable.name else value)
    return model


def image_classifier(folder):
    layers, x = keras.layers, keras.Input([None, None, 3])
    y = layers.Conv2D(4, 3, strides=2, padding="same")(layers.Rescaling(1 / 255)(x))
    y = layers.ReLU(6)(layers.BatchNormalization()(y))
    y = y + layers.DepthwiseConv2D(3, padding="same", activation="leaky_relu")(y)
    y = layers.Conv2D(4, 3, dilation_rate=2)(layers.MaxPooling2D()(y))
    y = layers.Dense(4, "softmax")(layers.GlobalAveragePooling2D()(y))
    with_weights(keras.Model(x, y)).save(folder / "model.keras")
    return folder / "model.keras", [[RNG.uniform(0, 255, (2, 41, 38, 3)).astype("float32")]]


def transformer(folder):
    layers, ids = keras.layers, keras.Input([None], dtype="int32")
    y = layers.Embedding(300, 8, mask_zero=True)(ids)
    y = layers.LayerNormalization()(y + layers.MultiHeadAttention(2, 4)(y, y, use_causal_mask=True))
    y = layers.Dense(8)(layers.Dense(8, "gelu")(y))
    with_weights(keras.Model(ids, y)).export(folder / "model", verbose=False)
    return folder / "model", [[np.int32(RNG.integers(0, 300, (4, 50)) * (normal(4, 50) > -1))]]


def stateful_recurrent(folder):
    layers = tf_keras.layers
    stack = [layers.LSTM(4, stateful=True, return_sequences=True), layers.GRU(4), layers.Dense(4)]
    model = tf_keras.Sequential([tf_keras.Input([None, 4], 2), *stack])
    with_weights(model).save(folder / "model.h5")
    return folder / "model.h5", [[normal(2, 11, 4)] for _ in range(3)]


def frozen_segmenter(folder):
    kernels = [tf.Variable(normal(3, 3, 4, 4) / 4) for _ in range(2)]

    def segment(x):
        y = tf.nn.avg_pool2d(tf.nn.elu(tf.nn.conv2d(x, kernels[0], 1, "SAME")), 2, 2, "SAME")
        y = tf.image.resize(tf.nn.conv2d(y, kernels[1], 1, "SAME"), tf.shape(x)[1:3])
        return tf.argmax(tf.tanh(y) * [1, 1.1, 1.2, 1.3], -1)

    traced = tf.function(segment).get_concrete_function(tf.TensorSpec([None, None, None, 4]))
    graph = convert_variables_to_constants_v2(traced).graph.as_graph_def()
    (folder / "graph.pb").write_bytes(graph.SerializeToString())
    return folder / "graph.pb", [[normal(2, 30, 25, 4)]]


def checkpoint_with_a_mask(folder):
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        x, lengths = v1.placeholder("float32", [None, 6]), v1.placeholder("int32", [None])
        w, u, b, c = (v1.Variable(normal(*s) / 2) for s in ([6, 6], [6, 6], [6], [6]))
        y = tf.matmul(tf.sigmoid(x @ w + b), u, transpose_b=True) - c
        y = tf.cumsum(tf.nn.softplus(y), 1, exclusive=True, reverse=True)
        tf.add(y, -1e9 * (1 - tf.sequence_mask(lengths, 6, tf.float32)), "y")
        session.run(v1.global_variables_initializer())
        v1.train.Saver().save(session, str(folder / "model"))
    return folder / "model.meta", [[normal(9, 6), np.int32(RNG.integers(0, 7, 9))]]


def streaming_filter(folder):
    module = tf.Module()
    module.taps, module.history = tf.Variable(normal(3, 4, 4)), tf.Variable(tf.zeros([2, 4]))
    module.level, module.gain = tf.Variable(tf.ones(4)), tf.Variable(normal(4))

    def step(x):
        window = tf.concat([module.history, x], 0)
        module.history.assign(window[-2:])
        module.level.assign_add(tf.reduce_max(abs(x), 0) / 8)
        y = tf.nn.conv1d(window[None], module.taps, 1, "VALID")[0] / tf.sqrt(module.level)
        return {"y": tf.minimum(y * module.gain, 2), "loud": tf.reduce_sum(y, 1) > 0}

    return save_function(step, folder, module, x=[None, 4]), [[normal(40, 4)] for _ in range(3)]


def ranker(folder):
    module = tf.Module()
    module.users, module.items = (tf.Variable(normal(40, 5)) for _ in range(2))

    def rank(user, recency):
        query = tf.math.l2_normalize(tf.gather(module.users, user), -1)
        scores = tf.matmul(query, module.items, transpose_b=True) * tf.exp(-abs(recency))
        best = tf.math.top_k(scores, 4).indices
        return {"best": best, "shelf": best // 7 + user[:, None] % 3}

    path = save_function(rank, folder, module, user=tf.TensorSpec([None], "int32"), recency=[40])
    return path, [[normal(40), np.arange(40, dtype="int32")]]


MODELS = [
    image_classifier,
    transformer,
    stateful_recurrent,
    frozen_segmenter,
    checkpoint_with_a_mask,
    streaming_filter,
    ranker,
]

# Each op may become the next of its group.
ALIKE = [
    "Relu Relu6 Elu Selu Softplus Tanh Sigmoid Softsign",
    "Sqrt Rsqrt Exp Abs Neg Erf Erfc",
    "AddV2 Sub Mul RealDiv",
    "Maximum Minimum",
    "FloorDiv FloorMod",
    "Mean Sum Max Min",
    "MaxPool AvgPool",
    "Softmax LogSoftmax",
    "ArgMax ArgMin",
    "Greater Less",
    "Cumsum Cumprod",
    "AssignAddVariableOp AssignSubVariableOp",
    "ResizeBilinear ResizeBicubic",
]
SWAPS = {op: ops[(i + 1) % len(ops)] for ops in map(str.split, ALIKE) for i, op in enumerate(ops)}


def drop(node, attribute):
    value = node.attr[attribute]
    if attribute == "strides":
        value.list.i[:] = [1] * len(value.list.i)
    elif attribute == "padding":
        value.s = b"VALID"
    else:
        del node.attr[attribute]


def find_faults(cut, values):
    """Returns the faults of each kind, by name, as functions that plant them in the arguments."""
    kinds = [{} for _ in range(4)]
    swapped, dropped, transposed, misnamed = kinds
    for node in protos.all_nodes(cut.graph):
        is_float = "T" not in node.attr or node.attr["T"].type == tf.float32
        if node.op in SWAPS and (is_float or node.op.startswith("Floor")):
            plant = functools.partial(setattr, node, "op", SWAPS[node.op])
            swapped[f"{node.name} becomes {SWAPS[node.op]}"] = plant
        for attribute in protos.op_def(node.op).attr:
            is_setting = (
                attribute.type in ("bool", "float", "list(int)") or attribute.name == "padding"
            )
            if attribute.name not in node.attr or not is_setting:
                continue
            value, is_optional = node.attr[attribute.name], attribute.HasField("default_value")
            is_set = (
                value != attribute.default_value
                if is_optional
                else max(value.list.i, default=0) > 1
            )
            if (is_set and (is_optional or attribute.name == "strides")) or value.s == b"SAME":
                dropped[f"{node.name} loses {attribute.name}"] = functools.partial(
                    drop, node, attribute.name
                )
    for name, value in values.items():
        axes = [i for i in range(value.ndim - 1) if value.shape[i] == value.shape[i + 1]]
        if value.ndim > 1 and value.any():
            turned = value.swapaxes(axes[0], axes[0] + 1) if axes else value.T.reshape(value.shape)
            transposed[f"{name} is transposed"] = functools.partial(
                values.update, {name: turned.copy()}
            )
        for other in values:
            if other != name and values[other].shape == value.shape:
                misnamed[f"{name} gets {other}"] = functools.partial(
                    values.update, {name: values[other]}
                )
    return kinds


def run(library, calls):
    model = latebind.load(library)
    try:
        return [x for inputs in calls for x in model(*inputs).values()]
    except latebind.errors.OpError:
        return []


def is_changed(results, sound):
    return len(results) != len(sound) or any(
        a.shape != b.shape or not np.allclose(a, b, rtol=2e-3, atol=2e-4)
        for a, b in zip(results, sound, strict=True)
    )


@pytest.mark.parametrize("make", MODELS)
def test_every_fault_that_changes_an_output_is_caught(make, tmp_path, monkeypatch):
    path, calls = make(tmp_path)
    assert latebind.compile(path, tmp_path / "libsound.so").check.startswith("Matches TensorFlow:")
    sound, read, planted = run(tmp_path / "libsound.so", calls), program.read_program, []

    def read_wrongly(seed, cuts, values, non_trainable):
        cuts, values = copy.deepcopy(cuts), dict(values)
        kinds = [kind for kind in find_faults(cuts[0], values) if kind.keys() - planted]
        faults = kinds[seed % len(kinds)]
        planted.append(random.Random(seed).choice(sorted(faults.keys() - planted)))
        faults[planted[-1]]()
        return read(cuts, values, non_trainable)

    caught = []
    for seed in range(4 * FAULTS_PER_MODEL):
        monkeypatch.setattr(program, "read_program", functools.partial(read_wrongly, seed))
        library = tmp_path / f"lib{seed}.so"
        try:
            latebind.compile(path, library)
        except ValueError as error:
            # Otherwise the fault broke a shape rule, and never reached the check.
            caught += [planted[-1]] * ("does not match TensorFlow" in str(error))
        else:
            assert not is_changed(run(library, calls), sound), f"missed: {planted[-1]}"
        if len(caught) == FAULTS_PER_MODEL:
            break
    print(*(f"{'caught' if x in caught else 'moot'}: {x}" for x in planted), sep="\n")
    assert len(caught) == FAULTS_PER_MODEL
