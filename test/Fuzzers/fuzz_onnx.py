"""Changes ONNX's own test models at random. Each must then compile or give an error.

fuzz_onnx.py SECONDS FOLDER [SEED]

A model that crashes the compiler, or hangs it, is left in FOLDER.
"""

import os
import random
import signal
import sys
import time
import traceback
import warnings
from pathlib import Path

import latebind
import onnx
from latebind._core.errors import CompileError
from onnx import numpy_helper
from onnx.backend.test.loader import load_model_tests

NUMBERS = [0, 1, 2, 3, 5, -1, -2, -7, 64, 2**30, 2**31 - 1, -(2**31), 2**63 - 1, -(2**63)]
SECONDS_PER_MODEL = 20


def load_seeds():
    """Half of the seeds have their small inputs as initializers, so that ops read those."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tests = [x for x in load_model_tests(kind="node") if "expanded" not in x.name]
    for test in tests:
        yield test.model
        model = onnx.ModelProto.FromString(test.model.SerializeToString())
        for stated, array in list(zip(model.graph.input, test.data_sets[0][0], strict=False))[1:]:
            if getattr(array, "size", 99) <= 16 and array.dtype.kind in "if":
                model.graph.initializer.append(numpy_helper.from_array(array, stated.name))
        yield model


def change_list(rng, items, make):
    if items and rng.random() < 0.6:
        del items[rng.randrange(len(items))]
    if rng.random() < 0.7:
        items.insert(rng.randint(0, len(items)), make())


def mutate(rng, model, ops):
    graph, node = model.graph, rng.choice(model.graph.node)
    names = ["", *(x.name for x in graph.input), *(x for n in graph.node for x in n.output)]
    kind = rng.randrange(7)
    if kind == 0:
        node.op_type = rng.choice(ops)
        del node.attribute[rng.randint(0, 1) :]
    elif kind == 1:
        change_list(
            rng, rng.choice([node.input, node.input, node.output]), lambda: rng.choice(names)
        )
    elif kind == 2 and node.attribute:
        attribute = rng.choice(node.attribute)
        attribute.i, attribute.f = rng.choice(NUMBERS), rng.choice(NUMBERS)
        change_list(rng, attribute.ints, lambda: rng.choice(NUMBERS))
    elif kind == 3 and graph.input:
        dims = rng.choice(graph.input).type.tensor_type.shape.dim
        sizes = [{"dim_value": rng.choice(NUMBERS)}, {"dim_param": "n"}]
        change_list(rng, dims, lambda: onnx.TensorShapeProto.Dimension(**rng.choice(sizes)))
    elif kind == 4 and graph.input:
        rng.choice(graph.input).type.tensor_type.elem_type = rng.choice([1, 2, 6, 7, 9, 11])
    elif kind == 5 and graph.initializer:
        tensor = rng.choice(graph.initializer)
        array = numpy_helper.to_array(tensor).copy()
        if array.size:
            array.flat[rng.randrange(array.size)] = rng.choice(
                NUMBERS[: 14 if array.itemsize == 8 else 9]
            )
        tensor.CopyFrom(numpy_helper.from_array(array, tensor.name))
    else:
        model.opset_import[0].version = rng.randint(7, 29)


def survives(path):
    if (child := os.fork()) == 0:
        signal.alarm(SECONDS_PER_MODEL)
        try:
            latebind.compile(path, path.with_suffix(".mlir"), emit="linalg")
        except CompileError:
            pass
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    return os.waitpid(child, 0)[1] == 0


def main(seconds, folder, seed="0"):
    from latebind._compiler import list_onnx_ops

    rng, seeds, ops = random.Random(seed), list(load_seeds()), list_onnx_ops()
    Path(folder).mkdir(parents=True, exist_ok=True)
    path, runs, faults = Path(folder, f"{seed}.onnx"), 0, 0
    deadline = time.monotonic() + float(seconds)
    while time.monotonic() < deadline:
        model = onnx.ModelProto.FromString(rng.choice(seeds).SerializeToString())
        for _ in range(rng.randint(1, 3)):
            mutate(rng, model, ops)
        path.write_bytes(model.SerializeToString())
        runs += 1
        if not survives(path):
            faults += 1
            print("fault:", path.rename(path.with_stem(f"fault-{seed}-{runs}")), flush=True)
    print(f"{runs} models, {faults} faults")
    return faults > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
