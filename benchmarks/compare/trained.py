"""ResNet50 and MobileNetV2 in Keras, with the weights that timm trained on ImageNet."""

from typing import Any

import keras
from huggingface_hub import hf_hub_download
from keras import layers
from safetensors.numpy import load_file

Tensor = Any


class Checkpoint:
    """Makes layers that have the sizes and the values of the weights with a given name."""

    def __init__(self, repository: str) -> None:
        self.weights = load_file(hf_hub_download(repository, "model.safetensors"))

    def _apply(self, layer: Any, x: Tensor, weights: list[Any]) -> Tensor:
        y = layer(x)
        layer.set_weights(weights)
        return y

    def convolve(self, x: Tensor, name: str, norm: str, stride: int = 1) -> Tensor:
        kernel = self.weights[f"{name}.weight"].transpose(2, 3, 1, 0)
        size, _, inputs, outputs = kernel.shape
        # With a stride, PyTorch pads otherwise than "same" does.
        if stride > 1 and size > 1:
            x = layers.ZeroPadding2D(size // 2)(x)
        options = {"padding": "valid" if stride > 1 else "same", "name": name, "use_bias": False}
        if inputs == 1:
            layer, kernel = layers.DepthwiseConv2D(size, stride, **options), kernel.swapaxes(2, 3)
        else:
            layer = layers.Conv2D(outputs, size, stride, **options)
        parts = ("weight", "bias", "running_mean", "running_var")
        return self._apply(
            layers.BatchNormalization(epsilon=1e-5, name=norm),
            self._apply(layer, x, [kernel]),
            [self.weights[f"{norm}.{part}"] for part in parts],
        )

    def classify(self, x: Tensor, name: str) -> Tensor:
        kernel, bias = self.weights[f"{name}.weight"].T, self.weights[f"{name}.bias"]
        pooled = layers.GlobalAveragePooling2D()(x)
        return self._apply(layers.Dense(len(bias), name=name), pooled, [kernel, bias])


def build_resnet50() -> Any:
    checkpoint = Checkpoint("timm/resnet50.a1_in1k")
    convolve = checkpoint.convolve
    images = keras.Input([224, 224, 3], name="x")
    x = layers.ReLU()(convolve(images, "conv1", "bn1", 2))
    x = layers.MaxPooling2D(3, 2)(layers.ZeroPadding2D(1)(x))
    for stage, count in enumerate([3, 4, 6, 3], 1):
        for index in range(count):
            block, stride = f"layer{stage}.{index}", 2 if stage > 1 and index == 0 else 1
            y = layers.ReLU()(convolve(x, f"{block}.conv1", f"{block}.bn1"))
            y = layers.ReLU()(convolve(y, f"{block}.conv2", f"{block}.bn2", stride))
            if index == 0:
                x = convolve(x, f"{block}.downsample.0", f"{block}.downsample.1", stride)
            x = layers.ReLU()(x + convolve(y, f"{block}.conv3", f"{block}.bn3"))
    return keras.Model(images, checkpoint.classify(x, "fc"))


def build_mobilenet_v2() -> Any:
    checkpoint = Checkpoint("timm/mobilenetv2_100.ra_in1k")
    convolve = checkpoint.convolve
    images = keras.Input([224, 224, 3], name="x")
    x = layers.ReLU(6)(convolve(images, "conv_stem", "bn1", 2))
    x = layers.ReLU(6)(convolve(x, "blocks.0.0.conv_dw", "blocks.0.0.bn1"))
    x = convolve(x, "blocks.0.0.conv_pw", "blocks.0.0.bn2")
    for stage, (count, stride) in enumerate([(2, 2), (3, 2), (4, 2), (3, 1), (3, 2), (1, 1)], 1):
        for index in range(count):
            block = f"blocks.{stage}.{index}"
            y = layers.ReLU(6)(convolve(x, f"{block}.conv_pw", f"{block}.bn1"))
            y = convolve(y, f"{block}.conv_dw", f"{block}.bn2", 1 if index else stride)
            y = convolve(layers.ReLU(6)(y), f"{block}.conv_pwl", f"{block}.bn3")
            x = x + y if index else y
    x = layers.ReLU(6)(convolve(x, "conv_head", "bn2"))
    return keras.Model(images, checkpoint.classify(x, "classifier"))
