"""GPT-2 with its keys and values cached in variables. The weights have Hugging Face's names."""

import math
from typing import Any

import latebind.v1 as tf

Tensor = Any
# The model's config.json, and "max_batch": how many texts the cache has room for.
Config = dict[str, Any]


def dense(name: str, x: Tensor, width: int) -> Tensor:
    with tf.variable_scope(name):
        return x @ tf.get_variable("weight", [x.shape[-1], width]) + tf.get_variable(
            "bias", [width]
        )


def layer_norm(name: str, x: Tensor, config: Config) -> Tensor:
    with tf.variable_scope(name):
        mean, variance = tf.nn.moments(x, [-1], keepdims=True)
        normal = (x - mean) * tf.rsqrt(variance + config["layer_norm_epsilon"])
        width = [x.shape[-1]]
        return normal * tf.get_variable("weight", width) + tf.get_variable("bias", width)


def remember(name: str, new: Tensor, total: Tensor, config: Config) -> Tensor:
    """Caches `new` as the last of each text's `total` positions, and returns them all."""
    batch, length = tf.shape(new)[0], tf.shape(new)[1]
    shape = [config["max_batch"], config["n_positions"], *new.shape[2:]]
    cache = tf.get_local_variable(name, shape, initializer=tf.zeros_initializer())
    places = tf.meshgrid(tf.range(batch), total - length + tf.range(length), indexing="ij")
    updated = cache.assign(tf.tensor_scatter_nd_update(cache, tf.stack(places, -1), new))
    return updated[:batch, :total]


def attend(x: Tensor, penalty: Tensor, config: Config) -> Tensor:
    width, heads = config["n_embd"], config["n_head"]
    batch, length, total = tf.shape(x)[0], tf.shape(x)[1], tf.shape(penalty)[-1]
    projected = tf.reshape(dense("c_attn", x, 3 * width), [batch, length, 3, heads, width // heads])
    query, key, value = tf.unstack(projected, axis=2)
    keys, values = remember("keys", key, total, config), remember("values", value, total, config)
    query, keys, values = (tf.transpose(y, [0, 2, 1, 3]) for y in (query, keys, values))
    scores = tf.matmul(query, keys, transpose_b=True) * (1 / math.sqrt(width // heads))
    mixed = tf.transpose(tf.nn.softmax(scores + penalty) @ values, [0, 2, 1, 3])
    return dense("c_proj", tf.reshape(mixed, tf.shape(x)), width)


def block(x: Tensor, penalty: Tensor, config: Config) -> Tensor:
    y = layer_norm("ln_1", x, config)
    with tf.variable_scope("attn"):
        x += attend(y, penalty, config)
    y = layer_norm("ln_2", x, config)
    with tf.variable_scope("mlp"):
        y = dense("c_fc", y, 4 * config["n_embd"])
        y = 0.5 * y * (1 + tf.tanh(math.sqrt(2 / math.pi) * (y + 0.044715 * y * y * y)))
        return x + dense("c_proj", y, config["n_embd"])


def predict(ids: Tensor, mask: Tensor, config: Config) -> Tensor:
    """Returns the logits of each text's next token.

    `ids` is [batch, length], the tokens that earlier calls have not seen. `mask` is [batch, total],
    over the whole texts, and is 0 at padding. A call with length == total starts new texts.
    """
    length, total = tf.shape(ids)[1], tf.shape(mask)[1]
    new = total - length + tf.range(length)
    positions = tf.maximum(tf.gather(tf.cumsum(mask, axis=1), new, axis=1) - 1, 0)
    is_visible = (tf.range(total) <= new[:, None]) & (mask[:, None, None, :] > 0)
    penalty = tf.where_v2(is_visible, 0.0, -1e30)

    with tf.variable_scope("transformer"):
        words = tf.get_variable("wte/weight", [config["vocab_size"], config["n_embd"]])
        places = tf.get_variable("wpe/weight", [config["n_positions"], config["n_embd"]])
        x = tf.gather(words, ids) + tf.gather(places, positions)
        for index in range(config["n_layer"]):
            with tf.variable_scope(f"h/{index}"):
                x = block(x, penalty, config)
        return tf.matmul(layer_norm("ln_f", x[:, -1], config), words, transpose_b=True)
