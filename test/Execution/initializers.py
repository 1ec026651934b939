# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
from pathlib import Path

import numpy as np
from commands import run


def initialize(*variables, seed=0):
    """Takes (name, declaration, element) triples, and returns their values by name."""
    lines, results, values = [], [], []
    for name, declaration, element in variables:
        lines += [f'%{name} = late.get_variable "{name}" {declaration} : !late.ref<{element}>']
        lines += [f"%{name}_value = late.read %{name} : tensor<*x{element}>"]
        results.append(f'tensor<*x{element}> {{late.name = "{name}"}}')
        values.append(f"%{name}_value")
    types = ", ".join(result.split()[0] for result in results)
    body = "\n".join([*lines, f"return {', '.join(values)} : {types}"])
    Path("model.mlir").write_text(f"func.func @read() -> ({', '.join(results)}) {{{body}}}")
    run("latebind-compile", "model.mlir", "-o", "libmodel.so", "--seed", str(seed))
    names = [name for name, *_ in variables]
    run("latebind-run", "./libmodel.so", *[f"--output={name}={name}.npy" for name in names])
    return {name: np.load(f"{name}.npy") for name in names}


LARGE = "shape(600, 400)"
normal = ("normal", f"{LARGE} init(#late.normal<1.0, 2.0>)", "f32")
got = initialize(
    ("zeros", "shape(2, 2) init(#late.zeros)", "f32"),
    ("ones", "shape(70) init(#late.ones)", "i1"),
    ("repeated", "shape(5) init(#late.constant<dense<[1, 2]> : tensor<2xi32>>)", "f64"),
    ("shaped", "init(#late.constant<dense<[[1, 200]]> : tensor<1x2xui8>>)", "ui8"),
    ("integers", "shape(3)", "i64"),
    ("negative", "init(#late.constant<dense<[-3]> : tensor<1xi8>>)", "f16"),
    ("huge", f"init(#late.constant<dense<[{2**63}]> : tensor<1xui64>>)", "f32"),
    ("halves", f"{LARGE} init(#late.uniform<1.0, 2.0>)", "f16"),
    ("dice", f"{LARGE} init(#late.uniform<1.0, 7.0>)", "i32"),
    ("twin", normal[1], "f32"),
    normal,
    ("truncated", f"{LARGE} init(#late.truncated_normal<0.0, 0.5>)", "f32"),
    ("uniform", f"{LARGE} init(#late.uniform<-1.0, 3.0>)", "f32"),
    ("scaled", f"{LARGE} init(#late.uniform_unit_scaling<2.0>)", "f32"),
    ("glorot", LARGE, "f32"),
    ("filter", "shape(3, 3, 50, 70)", "f64"),
)

for name, expected in {
    "zeros": np.zeros((2, 2), "f4"),
    "ones": np.ones(70, bool),
    "repeated": np.array([1.0, 2, 2, 2, 2]),
    "shaped": np.array([[1, 200]], "u1"),
    "integers": np.zeros(3, "i8"),
    "negative": np.array([-3], "f2"),
    "huge": np.array([2**63], "f4"),
}.items():
    np.testing.assert_array_equal(got[name], expected, name, strict=True)
np.testing.assert_array_equal(np.unique(got["dice"]), range(1, 7))
np.testing.assert_array_equal(np.unique(got["halves"]), 1 + np.arange(1024) / 1024)

assert abs(got["normal"].mean() - 1) < 0.02 and abs(got["normal"].std() - 2) < 0.02
# Clipping rather than drawing again would leave a deviation of 0.96 times 0.5.
assert abs(got["truncated"].std() - 0.5 * 0.8796) < 0.005
for name, low, high in [
    ("truncated", -1, 1),
    ("uniform", -1, 3),
    *[
        (name, -limit, limit)
        for name, limit in [
            ("scaled", 2 * (3 / 600) ** 0.5),
            ("glorot", (6 / 1000) ** 0.5),
            ("filter", (6 / (9 * 120)) ** 0.5),
        ]
    ],
]:
    np.testing.assert_allclose([got[name].min(), got[name].max()], [low, high], 2e-3, 0, True, name)

# Values depend on the seed and the name, and not on what else the model holds.
np.testing.assert_array_equal(initialize(normal)["normal"], got["normal"])
assert (initialize(normal, seed=1)["normal"] != got["normal"]).mean() > 0.999
assert (got["twin"] != got["normal"]).mean() > 0.999
