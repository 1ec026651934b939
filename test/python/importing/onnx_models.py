"""Small ONNX models, written as text."""

import latebind
import onnx
from onnx import numpy_helper, parser
from seeded import RNG as random


def data(*shape):
    return random.standard_normal(shape).astype("f4")


def make(text, opset=18, **weights):
    imports = f'"" : {opset}, "com.microsoft" : 1, "own" : 1'
    model = parser.parse_model(f"<ir_version: 10, opset_import: [{imports}]> {text}")
    model.graph.initializer.extend(numpy_helper.from_array(x, n) for n, x in weights.items())
    return model


def make_builder(folder):
    """The function that this returns keeps its last result as its attribute `compiled`."""

    def build(model, verify=False, **options):
        onnx.save(model, folder / "model.onnx")
        path = folder / f"lib{len(list(folder.iterdir()))}.so"
        build.compiled = latebind.compile(folder / "model.onnx", path, verify=verify, **options)
        return latebind.load(path) if "emit" not in options else path.read_text()

    return build
