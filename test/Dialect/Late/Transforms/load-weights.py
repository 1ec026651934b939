# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
from pathlib import Path

import numpy as np
from commands import refused, run
from safetensors.numpy import save_file

Path("model.mlir").write_text("""
late.global @"/layer/kernel" : tensor<?x2xf32> init(#late.zeros)
late.global @"/layer/mask" : tensor<2xi1> init(#late.zeros)
func.func @f(%x: tensor<?x?xf32>) {
  %features = late.dim %x, 1 : tensor<?x?xf32>
  %kernel = late.use @"/layer/kernel" shape(%features, 2) : !late.ref<f32>
  %cache = late.get_variable local "cache" shape(2) init(#late.ones) : !late.ref<f32>
  return
}
""")
load = (
    "latebind-opt",
    "model.mlir",
    "-late-resolve-scopes",
    "-late-load-weights=path=weights.safetensors",
)
kernel, mask = np.array([[1, 2]], "f4"), np.array([True, False])

save_file({"layer/kernel": kernel, "layer/mask": mask, "extra": kernel}, "weights.safetensors")
printed = run(*load)
assert "tensor<1x2xf32> init(#late.zeros) = dense<[[1.000000e+00, 2.000000e+00]]>" in printed
assert "= dense<[true, false]>" in printed
assert 'local @"/cache" : tensor<2xf32> init(#late.ones)\n' in printed

for weights, message in [
    ({"other": mask}, "weights.safetensors has no value for 'layer/kernel', 'layer/mask'"),
    ({"layer/kernel:0": kernel}, "the nearest to 'layer/kernel' in the file is 'layer/kernel:0'"),
    ({"layer/kernel": kernel.astype("f8")}, "'layer/kernel' is float32, but is float64 in"),
    ({"layer/kernel": kernel.astype("i2")}, "'layer/kernel' is float32, but is int16 in"),
    ({"layer/mask": mask.astype("f2")}, "'layer/mask' is bool, but is float16 in"),
    (
        {"layer/kernel": kernel.T.copy(), "layer/mask": mask},
        "'layer/kernel' has shape [2, 1] in the weights, but is needed here with shape [2, 2]",
    ),
]:
    save_file(weights, "weights.safetensors")
    refused(message, *load, "-late-infer-shapes")
