"""Writes whisper-tiny as two ONNX files, and its vocabulary."""

import argparse
from pathlib import Path
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AutoProcessor, WhisperForConditionalGeneration
from transformers.convert_slow_tokenizer import bytes_to_unicode

NAME = "openai/whisper-tiny"
Tensor = Any


def split_heads(x: Tensor, attention: Any) -> Tensor:
    return x.unflatten(2, (attention.num_heads, -1)).transpose(1, 2)


def project(attention: Any, x: Tensor) -> list[Tensor]:
    """Returns the keys and the values."""
    return [split_heads(layer(x), attention) for layer in (attention.k_proj, attention.v_proj)]


def attend(attention: Any, x: Tensor, keys: Tensor, values: Tensor, mask: Tensor = None) -> Tensor:
    queries = split_heads(attention.q_proj(x), attention)
    mixed = scaled_dot_product_attention(queries, keys, values, mask)
    return attention.out_proj(mixed.transpose(1, 2).flatten(2))


class Encoder(torch.nn.Module):  # type: ignore[misc]
    """Takes 30 seconds of sound, and gives the keys and values that the decoder attends to."""

    def __init__(self, whisper: Any, features: Any) -> None:
        super().__init__()
        self.whisper, self.features = whisper.model, features
        self.filters = torch.tensor(features.mel_filters.T, dtype=torch.float32)
        self.window = torch.hann_window(features.n_fft)

    def forward(self, samples: Tensor) -> Tensor:
        sizes = self.features.n_fft, self.features.hop_length
        spectra = torch.stft(samples, *sizes, window=self.window, return_complex=True)
        power = torch.view_as_real(spectra)[:, :, :-1].square().sum(-1)
        levels = (self.filters @ power).clamp(min=1e-10).log10()
        sound = self.whisper.encoder((levels.maximum(levels.max() - 8) + 4) / 4).last_hidden_state
        layers = self.whisper.decoder.layers
        return torch.cat([x for layer in layers for x in project(layer.encoder_attn, sound)])


class Decoder(torch.nn.Module):  # type: ignore[misc]
    """Takes new tokens, and gives the most likely one to follow them."""

    def __init__(self, whisper: Any) -> None:
        super().__init__()
        self.decoder, self.head = whisper.model.decoder, whisper.proj_out
        self.penalties = torch.zeros(whisper.config.vocab_size)
        self.penalties[whisper.generation_config.suppress_tokens] = -torch.inf
        self.penalties[whisper.config.eos_token_id + 1 :] = -torch.inf

    def forward(self, tokens: Tensor, sound: Tensor, past: list[Tensor]) -> list[Tensor]:
        places = torch.arange(past[0].shape[2] + tokens.shape[1])
        own = torch.arange(tokens.shape[1]) + past[0].shape[2]
        x = self.decoder.embed_tokens(tokens) + self.decoder.embed_positions.weight[own]
        present: list[Tensor] = []
        for index, layer in enumerate(self.decoder.layers):
            normal = layer.self_attn_layer_norm(x)
            for new in project(layer.self_attn, normal):
                present.append(torch.cat([past[len(present)], new], 2))
            x = x + attend(
                layer.self_attn, normal, present[-2], present[-1], places <= own[:, None]
            )
            heard = sound[2 * index, None], sound[2 * index + 1, None]
            x = x + attend(layer.encoder_attn, layer.encoder_attn_layer_norm(x), *heard)
            x = x + layer.fc2(layer.activation_fn(layer.fc1(layer.final_layer_norm(x))))
        scores = self.head(self.decoder.layer_norm(x[:, -1])) + self.penalties
        return [scores.argmax(-1), *present]


def write_vocabulary(tokenizer: Any, path: Path) -> None:
    """Writes each token's length as a byte, and then its bytes."""
    codes = {character: byte for byte, character in bytes_to_unicode().items()}
    tokens = tokenizer.convert_ids_to_tokens(list(range(tokenizer.eos_token_id)))
    path.write_bytes(b"".join(bytes([len(token), *(codes[x] for x in token)]) for token in tokens))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    whisper = WhisperForConditionalGeneration.from_pretrained(NAME)
    processor = AutoProcessor.from_pretrained(NAME)
    write_vocabulary(processor.tokenizer, folder / "vocabulary.bin")

    encoder = Encoder(whisper, processor.feature_extractor).eval()
    samples = torch.zeros(1, processor.feature_extractor.n_samples)
    torch.onnx.export(
        encoder, (samples,), folder / "encoder.onnx", output_names=["sound"], verbose=False
    )

    sound = encoder(samples).detach()
    past = [x[None, :, :3].clone() for x in sound]
    torch.onnx.export(
        Decoder(whisper).eval(),
        (torch.zeros(1, 2, dtype=torch.int64), sound, past),
        folder / "decoder.onnx",
        input_names=["tokens", "sound", *(f"past.{i}" for i in range(len(past)))],
        output_names=["next", *(f"present.{i}" for i in range(len(past)))],
        dynamic_shapes=({1: "count"}, {}, [{2: "known"} for _ in past]),
        verbose=False,
    )


if __name__ == "__main__":
    main()
