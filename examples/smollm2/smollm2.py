"""SmolLM2, a Llama, with its keys and values cached. The weights have Hugging Face's names."""

import math
from typing import Any, NamedTuple

import latebind.v1 as tf
import numpy as np

Tensor = Any
# The model's config.json, and "cache_length": how many tokens the cache has room for.
Config = dict[str, Any]


class Positions(NamedTuple):
    """Where the new tokens are in the text, in the forms that every layer needs."""

    indices: Tensor
    # The length of the text, with the new tokens.
    total: Tensor
    cos: Tensor
    sin: Tensor


def locate(start: Tensor, length: Tensor, config: Config) -> Positions:
    depth = config["hidden_size"] // config["num_attention_heads"]
    rates = config["rope_theta"] ** -(np.arange(0, depth, 2) / depth)
    indices = start + tf.range(length)
    angles = tf.cast(indices, tf.float32)[:, None, None] * rates.astype(np.float32)
    return Positions(indices, start + length, tf.cos(angles), tf.sin(angles))


def rotate(x: Tensor, at: Positions) -> Tensor:
    first, second = tf.split(x, 2, axis=-1)
    return tf.concat([first * at.cos - second * at.sin, second * at.cos + first * at.sin], -1)


def linear(name: str, x: Tensor, width: int) -> Tensor:
    with tf.variable_scope(name):
        return tf.matmul(x, tf.get_variable("weight", [width, x.shape[-1]]), transpose_b=True)


class Layer(tf.Module):
    """A module whose variables are in the scope of its name."""

    def __init__(self, name: str, config: Config) -> None:
        super().__init__(name)
        self.config = config


class RmsNorm(Layer):
    def __call__(self, x: Tensor) -> Tensor:
        with tf.variable_scope(self.name):
            power = tf.reduce_mean(tf.square(x), -1, keepdims=True)
            normal = x * tf.rsqrt(power + self.config["rms_norm_eps"])
            return normal * tf.get_variable("weight", [x.shape[-1]])


class Attention(Layer):
    def remember(self, name: str, new: Tensor, at: Positions) -> Tensor:
        """Caches `new`, and returns the whole text's, as [query heads, total, depth]."""
        shape = [self.config["cache_length"], *new.shape[1:]]
        cache = tf.get_local_variable(name, shape, initializer=tf.zeros_initializer())
        updated = cache.assign(tf.tensor_scatter_nd_update(cache, at.indices[:, None], new))
        # The attention kernel reads a shared head where it lies, so this repeat copies nothing.
        sharers = self.config["num_attention_heads"] // new.shape[1]
        return tf.repeat(tf.transpose(updated[: at.total], [1, 0, 2]), sharers, axis=0)

    def __call__(self, x: Tensor, at: Positions) -> Tensor:
        width, heads = self.config["hidden_size"], self.config["num_attention_heads"]
        shared_heads, depth = self.config["num_key_value_heads"], width // heads

        def project(name: str, count: int) -> Tensor:
            return tf.reshape(linear(name, x, count * depth), [-1, count, depth])

        with tf.variable_scope(self.name):
            query = tf.transpose(rotate(project("q_proj", heads), at), [1, 0, 2])
            keys = self.remember("keys", rotate(project("k_proj", shared_heads), at), at)
            values = self.remember("values", project("v_proj", shared_heads), at)
            scores = tf.matmul(query, keys, transpose_b=True) * (1 / math.sqrt(depth))
            is_visible = tf.range(tf.shape(keys)[1]) <= at.indices[:, None]
            mixed = tf.nn.softmax(tf.where_v2(is_visible, scores, -1e30)) @ values
            return linear("o_proj", tf.reshape(tf.transpose(mixed, [1, 0, 2]), [-1, width]), width)


class Perceptron(Layer):
    def __call__(self, x: Tensor) -> Tensor:
        width = self.config["intermediate_size"]
        with tf.variable_scope(self.name):
            hidden = tf.nn.silu(linear("gate_proj", x, width)) * linear("up_proj", x, width)
            return linear("down_proj", hidden, x.shape[-1])


class SmolLM2(Layer):
    def __call__(self, ids: Tensor, start: Tensor, wanted: Tensor) -> Tensor:
        """Returns the logits of the tokens that follow `ids[wanted]`.

        `ids` continues the text from the position `start`. The cache must hold the text up to
        there, so a call with a start of 0 begins a new text.
        """
        config, last = self.config, self.config["num_hidden_layers"] - 1
        at = locate(start, tf.shape(ids)[0], config)
        with tf.variable_scope(self.name):
            shape = [config["vocab_size"], config["hidden_size"]]
            words = tf.get_variable("embed_tokens/weight", shape)
            x = tf.gather(words, ids)
            for index in range(last + 1):
                with tf.variable_scope(f"layers/{index}"):
                    x += Attention("self_attn", config)(RmsNorm("input_layernorm", config)(x), at)
                    if index == last:  # From here on, no token needs another.
                        x = tf.gather(x, wanted)
                    x += Perceptron("mlp", config)(RmsNorm("post_attention_layernorm", config)(x))
            return tf.matmul(RmsNorm("norm", config)(x), words, transpose_b=True)
