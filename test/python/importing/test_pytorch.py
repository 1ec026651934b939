"""These need `pip install torch onnxscript`, which is too large for the usual test run."""

import latebind
import numpy as np
import pytest

torch = pytest.importorskip("torch")


class Classifier(torch.nn.Module):
    def __init__(self):
        super().__init__()
        layers = torch.nn.Conv2d(3, 8, 3), torch.nn.BatchNorm2d(8), torch.nn.Dropout()
        self.features, self.head = torch.nn.Sequential(*layers), torch.nn.Linear(8, 4)

    def forward(self, image, gain):
        return {"logits": self.head(self.features(image).mean((2, 3))) * gain}


def test_a_module_with_dynamic_dims(tmp_path):
    module, examples = Classifier(), (torch.randn(2, 3, 8, 9), torch.ones(4))
    compiled = latebind.compile(
        module,
        tmp_path / "libnet.so",
        example_inputs=examples,
        inputs={"image": ["batch", 3, "h", "w"]},
    )
    assert compiled.check.startswith("Matches PyTorch") and module.training
    image, gain = torch.randn(5, 3, 6, 11), torch.randn(4)
    got = latebind.load(tmp_path / "libnet.so")(image.numpy(), gain.numpy())["logits"]
    np.testing.assert_allclose(got, module.eval()(image, gain)["logits"].detach(), 1e-4, 1e-5)
