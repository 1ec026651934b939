"""The same models in PyTorch's own layers. Each takes Keras's weights, in Keras's order."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import nn
from torch.nn import functional

Weights = Iterator[Any]


def _filled(layer: Any, **values: Any) -> Any:
    with torch.no_grad():
        for name, value in values.items():
            getattr(layer, name).copy_(value)
    return layer


def _linear(kernel: Any, bias: Any) -> Any:
    kernel = kernel.reshape(-1, bias.numel())
    return _filled(nn.Linear(*kernel.shape), weight=kernel.T, bias=bias.ravel())


def _dense(weights: Weights) -> Any:
    return _linear(next(weights), next(weights))


def mlp(weights: Weights) -> Any:
    return nn.Sequential(_dense(weights), nn.ReLU(), _dense(weights), nn.ReLU(), _dense(weights))


class cnn(nn.Module):  # type: ignore[misc]
    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.stages = nn.Sequential()
        for _ in range(2):
            kernel = next(weights).permute(3, 2, 0, 1)
            layer = nn.Conv2d(kernel.shape[1], kernel.shape[0], 3)
            _filled(layer, weight=kernel, bias=next(weights))
            self.stages.extend([layer, nn.ReLU(inplace=True), nn.MaxPool2d(2)])
        self.stages.to(memory_format=torch.channels_last)
        self.head = _dense(weights)

    def forward(self, x: Any) -> Any:
        return self.head(self.stages(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1).flatten(1))


class lstm(nn.Module):  # type: ignore[misc]
    def __init__(self, weights: Weights) -> None:
        super().__init__()
        kernel, recurrent, bias = next(weights), next(weights), next(weights)
        self.layer = nn.LSTM(len(kernel), len(recurrent), batch_first=True)
        _filled(self.layer, weight_ih_l0=kernel.T, weight_hh_l0=recurrent.T, bias_ih_l0=bias)
        # Keras has only one bias.
        self.layer.bias_hh_l0.requires_grad_(False).zero_()
        self.head = _dense(weights)

    def forward(self, x: Any) -> Any:
        return self.head(self.layer(x)[1][0][0])


class _Block(nn.Module):  # type: ignore[misc]
    def __init__(self, weights: Weights) -> None:
        super().__init__()

        def normalization() -> Any:
            scale = next(weights)
            return _filled(nn.LayerNorm(len(scale), 1e-3), weight=scale, bias=next(weights))

        kernels, biases = zip(*[(next(weights), next(weights)) for _ in range(3)], strict=True)
        self.heads = kernels[0].shape[1]
        self.project = _linear(torch.stack(kernels, 1), torch.stack(biases))
        self.mix, self.first = _dense(weights), normalization()
        self.layers = nn.Sequential(_dense(weights), nn.ReLU(), _dense(weights))
        self.second = normalization()

    def forward(self, x: Any) -> Any:
        parts = self.project(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(*parts.unbind())
        x = self.first(x + self.mix(attended.transpose(1, 2).flatten(2)))
        return self.second(x + self.layers(x))


class transformer(nn.Module):  # type: ignore[misc]
    def __init__(self, weights: Weights) -> None:
        super().__init__()
        table = nn.Embedding.from_pretrained(next(weights), freeze=False)
        self.layers = nn.Sequential(table, _Block(weights), _Block(weights))
        self.head = _dense(weights)

    def forward(self, ids: Any) -> Any:
        return self.head(self.layers(ids).mean(1))
