"""The MiniLM, GPT-2 and SmolLM2 examples, on tiny random checkpoints, against NumPy."""

import math
import sys
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import latebind
import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
sys.path += [str(EXAMPLES / name) for name in ("minilm", "gpt2", "smollm2")]
import chat  # noqa: E402
import generate  # noqa: E402
import search  # noqa: E402

WIDTH, HEADS, LAYERS, WORDS, POSITIONS, EPSILON = 24, 3, 2, 50, 20, 1e-5


class Checkpoint(dict):
    """Draws each weight when the reference first asks for it."""

    def __init__(self):
        self.random = np.random.default_rng(0)

    def __call__(self, name, *shape):
        return self.setdefault(name, self.random.standard_normal(shape, np.float32) / 2)

    def dense(self, name, x, width, transposed=False):
        shape = (x.shape[-1], width)
        w = self(f"{name}.weight", *shape[::-1]).T if transposed else self(f"{name}.weight", *shape)
        return x @ w + self(f"{name}.bias", width)

    def norm(self, name, x):
        normal = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + EPSILON)
        return normal * self(f"{name}.weight", WIDTH) + self(f"{name}.bias", WIDTH)

    def compile(self, compile_model, config, folder):
        save_file(dict(self), folder / "model.safetensors")
        compile_model(config, folder / "model.safetensors", folder / "libmodel.so")
        return latebind.load(folder / "libmodel.so")


def attention(query, key, value, is_visible=True, count=HEADS):
    heads = []
    for q, k, v in zip(*(np.split(x, count, -1) for x in (query, key, value)), strict=True):
        weights = np.exp(q @ k.T / math.sqrt(q.shape[-1])) * is_visible
        heads.append(weights / weights.sum(-1, keepdims=True) @ v)
    return np.hstack(heads)


def bert(weights, ids, types):
    """One text, with no padding."""
    x = weights("embeddings.word_embeddings.weight", WORDS, WIDTH)[ids].astype(float)
    x += weights("embeddings.token_type_embeddings.weight", 2, WIDTH)[types]
    x += weights("embeddings.position_embeddings.weight", POSITIONS, WIDTH)[: len(ids)]
    x = weights.norm("embeddings.LayerNorm", x)
    for layer in (f"encoder.layer.{index}" for index in range(LAYERS)):
        names = (f"{layer}.attention.self.{name}" for name in ("query", "key", "value"))
        y = attention(*(weights.dense(name, x, WIDTH, True) for name in names))
        y = weights.dense(f"{layer}.attention.output.dense", y, WIDTH, True)
        x = weights.norm(f"{layer}.attention.output.LayerNorm", x + y)
        y = weights.dense(f"{layer}.intermediate.dense", x, 40, True)
        y *= (1 + np.vectorize(math.erf)(y / math.sqrt(2))) / 2
        y = weights.dense(f"{layer}.output.dense", y, WIDTH, True)
        x = weights.norm(f"{layer}.output.LayerNorm", x + y)
    return x


def gpt2(weights, ids):
    """One whole text, with no cache."""
    words = weights("transformer.wte.weight", WORDS, WIDTH).astype(float)
    x = words[ids] + weights("transformer.wpe.weight", POSITIONS, WIDTH)[: len(ids)]
    for block in (f"transformer.h.{index}" for index in range(LAYERS)):
        y = weights.dense(f"{block}.attn.c_attn", weights.norm(f"{block}.ln_1", x), 3 * WIDTH)
        y = attention(*np.split(y, 3, -1), np.tri(len(ids)))
        x += weights.dense(f"{block}.attn.c_proj", y, WIDTH)
        y = weights.dense(f"{block}.mlp.c_fc", weights.norm(f"{block}.ln_2", x), 4 * WIDTH)
        y *= (1 + np.tanh(math.sqrt(2 / math.pi) * (y + 0.044715 * y**3))) / 2
        x += weights.dense(f"{block}.mlp.c_proj", y, WIDTH)
    return words @ weights.norm("transformer.ln_f", x[-1])


def llama(weights, ids):
    """One whole text, with no cache. Six heads of depth 4 share two heads of keys and values."""

    def linear(name, x, width):
        return x @ weights(f"{name}.weight", width, x.shape[-1]).astype(float).T

    def norm(name, x):
        normal = x / np.sqrt(np.mean(x * x, -1, keepdims=True) + EPSILON)
        return normal * weights(f"{name}.weight", WIDTH).astype(float)

    def rotate(x):
        x = x.reshape(len(ids), -1, 2, 2)
        turns = np.exp(1j * np.arange(len(ids))[:, None, None] * [1, 0.1])
        turned = (x[:, :, 0] + 1j * x[:, :, 1]) * turns
        return np.stack([turned.real, turned.imag], 2).reshape(len(ids), -1)

    def share(x):
        return x.reshape(len(ids), 2, 4).repeat(3, 1).reshape(len(ids), WIDTH)

    x = weights("model.embed_tokens.weight", WORDS, WIDTH).astype(float)[ids]
    for layer in (f"model.layers.{index}" for index in range(LAYERS)):
        y = norm(f"{layer}.input_layernorm", x)
        query = rotate(linear(f"{layer}.self_attn.q_proj", y, WIDTH))
        key = share(rotate(linear(f"{layer}.self_attn.k_proj", y, 8)))
        value = share(linear(f"{layer}.self_attn.v_proj", y, 8))
        y = attention(query, key, value, np.tri(len(ids)), 6)
        x += linear(f"{layer}.self_attn.o_proj", y, WIDTH)
        y = norm(f"{layer}.post_attention_layernorm", x)
        gate, up = (linear(f"{layer}.mlp.{name}_proj", y, 40) for name in ("gate", "up"))
        x += linear(f"{layer}.mlp.down_proj", gate / (1 + np.exp(-gate)) * up, WIDTH)
    return linear("model.embed_tokens", norm("model.norm", x), WORDS)


def test_minilm_encodes_any_batch_and_length_and_ignores_padding(tmp_path):
    weights = Checkpoint()
    bert(weights, [0], [0])
    config = {
        "hidden_size": WIDTH,
        "intermediate_size": 40,
        "layer_norm_eps": EPSILON,
        "max_position_embeddings": POSITIONS,
        "num_attention_heads": HEADS,
        "num_hidden_layers": LAYERS,
        "type_vocab_size": 2,
        "vocab_size": WORDS,
    }
    model = weights.compile(search.compile_encoder, config, tmp_path)

    for lengths in ([1], [7, 3, 1], [POSITIONS, 9]):
        mask = (np.arange(max(lengths)) < np.c_[lengths]).astype(np.int64)
        ids, types = (weights.random.integers(count, size=mask.shape) for count in (WORDS, 2))
        got = model(input_ids=ids, attention_mask=mask, token_type_ids=types)
        for row, length in enumerate(lengths):
            tokens = bert(weights, ids[row, :length], types[row, :length])
            sentence = tokens.sum(0) / np.linalg.norm(tokens.sum(0))
            np.testing.assert_allclose(got["tokens"][row, :length], tokens, atol=1e-4)
            np.testing.assert_allclose(got["sentences"][row], sentence, atol=1e-4)


@pytest.fixture(scope="module")
def decoder(tmp_path_factory):
    weights = Checkpoint()
    gpt2(weights, [0])
    config = {
        "layer_norm_epsilon": EPSILON,
        "max_batch": 3,
        "n_embd": WIDTH,
        "n_head": HEADS,
        "n_layer": LAYERS,
        "n_positions": POSITIONS,
        "vocab_size": WORDS,
    }
    folder = tmp_path_factory.mktemp("gpt2")
    return weights, weights.compile(generate.compile_decoder, config, folder)


@pytest.mark.parametrize("prompts", [[[3]], [[4, 8, 15, 16, 23], [42], [7, 7]], [[1, 2], [9, 5]]])
def test_gpt2_generates_from_its_cache_what_the_whole_text_gives(decoder, prompts):
    weights, model = decoder
    texts, seen = [list(prompt) for prompt in prompts], []

    def watched(ids, mask):
        seen.append(model(ids, mask))
        return seen[-1]

    for tokens in islice(generate.generate(watched, prompts), 15):
        for text, token, logits in zip(texts, tokens, seen[-1]["logits"], strict=True):
            expected = gpt2(weights, text)
            np.testing.assert_allclose(logits, expected, atol=1e-4)
            assert token == expected.argmax()
            text.append(token)


@pytest.mark.parametrize("batch, total", [(4, 1), (1, POSITIONS + 1)])
def test_gpt2_refuses_more_than_its_cache_holds_and_keeps_the_cache(decoder, batch, total):
    weights, model = decoder
    model([[5, 6]], [[1, 1]])
    with pytest.raises(latebind.errors.InvalidArgumentError):
        model(np.ones((batch, 1), np.int64), np.ones((batch, total), np.int64))
    logits = model([[7]], [[1, 1, 1]])["logits"]
    np.testing.assert_allclose(logits[0], gpt2(weights, [5, 6, 7]), atol=1e-4)


LLAMA = {
    "cache_length": POSITIONS,
    "eos_token_id": WORDS,
    "hidden_size": WIDTH,
    "intermediate_size": 40,
    "num_attention_heads": 6,
    "num_hidden_layers": LAYERS,
    "num_key_value_heads": 2,
    "rms_norm_eps": EPSILON,
    "rope_theta": 100,
    "vocab_size": WORDS,
}


@pytest.fixture(scope="module")
def smollm2(tmp_path_factory):
    weights = Checkpoint()
    llama(weights, [0])
    weights.update({name: x.astype(ml_dtypes.bfloat16) for name, x in weights.items()})
    return weights, weights.compile(chat.compile_decoder, LLAMA, tmp_path_factory.mktemp("llama"))


def test_smollm2_gives_the_wanted_logits_of_a_text_read_in_pieces(smollm2):
    weights, model = smollm2
    ids = weights.random.integers(WORDS, size=POSITIONS).tolist()
    expected = llama(weights, ids)
    for start, end, wanted in (0, 20, range(20)), (0, 7, [6]), (7, 8, [0]), (8, 20, [11, 2]):
        logits = model(ids[start:end], start, list(wanted))["logits"]
        np.testing.assert_allclose(logits, expected[start:end][wanted], atol=1e-4)


def test_smollm2_refuses_more_than_its_cache_holds(smollm2):
    with pytest.raises(latebind.errors.InvalidArgumentError):
        smollm2[1]([1, 2], POSITIONS - 1, [0])


def test_smollm2_answers_each_message_from_the_whole_conversation(smollm2):
    weights, model = smollm2
    tokenizer = SimpleNamespace(encode=lambda text: SimpleNamespace(ids=[len(text) % WORDS, 7]))
    conversation = chat.Chat(model, tokenizer, LLAMA)
    for message in "Hello", "Goodbye":
        tokens = list(conversation.answer(message, 5))
        # Two more ids close the answer.
        assert tokens == llama(weights, conversation.ids[:-3])[-5:].argmax(-1).tolist()
    with pytest.raises(SystemExit, match="fills the cache's 20 tokens"):
        next(conversation.answer("More", 5))


def test_smollm2_stops_at_the_end_of_its_turn(smollm2):
    weights, model = smollm2
    end = llama(weights, [4, 8])[-1].argmax()
    assert list(chat.generate(model, [4, 8], 0, end)) == []
