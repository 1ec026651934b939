"""fuzz_importer.py graph|config [libFuzzer's flags]: any file is read, or refused with a message.

Protobuf, JSON and ZIP are read by libraries, which refuse most changes to bytes. So most mutations
change one field of what they return, which is what the importer's own code goes on to read.
"""

import contextlib
import json
import random
import sys
import tempfile
import traceback
from pathlib import Path

import atheris
import keras
import tf_keras
from google.protobuf.message import DecodeError, Message
from tensorflow.core.framework.graph_pb2 import GraphDef
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

# Atheris silently fails to instrument what the editable install's own finder loads.
sys.meta_path[:] = [x for x in sys.meta_path if "ScikitBuild" not in type(x).__name__]
with atheris.instrument_imports(include=["latebind"]):
    from latebind._import.errors import ChoiceNeeded
    from latebind._import.ops import TABLE
    from latebind._import.options import Flags, read_options
    from latebind._import.stages import import_model
    from latebind._import.tensorflow.detect import Format, detect, find_checkpoint
    from latebind._import.tensorflow.importer import TensorFlowImporter
    from latebind._import.tensorflow.load.keras.config import stock_class_names, vet_config
    from latebind._import.tensorflow.load.keras.file import read_contents
    from latebind._import.tensorflow.load.keras.stock import find_stock
    from latebind._import.tensorflow.load.model_file import load
    from latebind._import.tensorflow.outline import outline

NUMBERS = [-(2**31), -2, -1, 0, 1, 2, 3, 4, 7, 9, 20, 1000, 2**31 - 1, 2**40, 2**63 - 1]
STOCKS = [find_stock(keras), find_stock(tf_keras)]


@contextlib.contextmanager
def refusing():
    """Allows only an error that Latebind itself words, with a `raise`."""
    try:
        yield
    except ValueError as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        if "/latebind/" not in last.filename or not last.line.startswith("raise "):
            raise


def fuzz_graph(folder, data):
    """The first line has the command's flags, and the rest is the file."""
    line, _, contents = data.partition(b"\n")
    words = line.decode(errors="replace").split()
    inputs, outputs, constants = (
        [word.removeprefix(flag) for word in words if word.startswith(flag)]
        for flag in ("--input=", "--output=", "--set=")
    )
    path = folder / ("saved_model.pb" if "saved" in words else "graph")
    path.write_bytes(contents)
    with refusing():
        flags = Flags(inputs, None, outputs, constants, [], False, None, [], 0)
        file = detect(path)
        if file and file.format is not Format.KERAS:
            try:
                import_model(TensorFlowImporter(file), flags).exportable.build().print()
            except ChoiceNeeded:
                outline(load(file, read_options(flags)))


def fuzz_config(folder, data):
    """The file is taken both for a training run's record and for a Keras model."""
    (folder / "checkpoint").write_bytes(data)
    (folder / "model.ckpt-1.index").touch()
    with refusing():
        assert find_checkpoint(folder) == folder / "model.ckpt-1"
    path = folder / "model.keras"
    path.write_bytes(data)
    for stock in STOCKS:
        with refusing():
            detect(path)
            config = read_contents(path).config
            vet_config(path, config, stock, {"Own": object}, trusts_code=False)
            stock_class_names(config)


def mutate_bytes(data):
    return atheris.Mutate(data, len(data) + 16)


def messages(message):
    yield message
    for _, value in message.ListFields():
        if isinstance(value, Message):
            yield from messages(value)
        elif not isinstance(value, str | bytes | int | float):
            for item in value.values() if hasattr(value, "values") else value:
                if isinstance(item, Message):
                    yield from messages(item)


def mutate_message(rng, root):
    """Changes, adds or removes one value, which may become that of another message of its kind."""
    everything = list(messages(root))
    message = rng.choice(everything)
    is_set = [field for field, _ in message.ListFields()]
    field = rng.choice(is_set if is_set and rng.random() < 0.9 else message.DESCRIPTOR.fields)
    other = rng.choice([x for x in everything if x.DESCRIPTOR is message.DESCRIPTOR])
    value, others = getattr(message, field.name), getattr(other, field.name)

    def changed(old):
        if field.name == "op" and rng.random() < 0.8:
            return rng.choice(list(TABLE))
        if isinstance(old, str):
            return mutate_bytes(old.encode()).decode(errors="ignore")
        return mutate_bytes(old) if isinstance(old, bytes) else rng.choice(NUMBERS)

    if isinstance(value, Message):
        value.CopyFrom(others) if rng.random() < 0.7 else message.ClearField(field.name)
    elif not field.is_repeated:
        setattr(message, field.name, others if rng.random() < 0.3 else changed(value))
    elif value and (hasattr(value, "keys") or field.message_type or rng.random() < 0.2):
        del value[rng.choice(list(value) if hasattr(value, "keys") else range(len(value)))]
    elif value and rng.random() < 0.8:
        value[rng.randrange(len(value))] = rng.choice([*others, changed(value[0])])
    else:
        message.MergeFrom(type(message)(**{field.name: others}))


def mutate_graph(rng, data):
    line, _, contents = data.partition(b"\n")
    if rng.random() < 0.1:
        return mutate_bytes(line) + b"\n" + contents
    root = (SavedModel if b"saved" in line.split() else GraphDef).FromString(contents)
    mutate_message(rng, root)
    return line + b"\n" + root.SerializeToString()


def mutate_config(rng, data):
    root = json.loads(data)
    containers, slots = [root], []
    for container in containers:
        for key in container if isinstance(container, dict) else range(len(container)):
            slots.append((container, key))
            if isinstance(container[key], dict | list):
                containers.append(container[key])
    (container, key), (source, other) = rng.choice(slots), rng.choice(slots)
    text = mutate_bytes(str(container[key]).encode()).decode(errors="ignore")
    copy = json.loads(json.dumps(source[other]))
    container[key] = rng.choice([copy, copy, text, None, [], {}, rng.choice(NUMBERS)])
    return json.dumps(root).encode()


def main():
    parser = sys.argv.pop(1)
    fuzz, mutate = {"graph": (fuzz_graph, mutate_graph), "config": (fuzz_config, mutate_config)}[
        parser
    ]

    def run(data):
        with tempfile.TemporaryDirectory() as folder:
            fuzz(Path(folder), data)

    def mutator(data, max_size, seed):
        rng = random.Random(seed)
        if rng.random() < 0.8:
            # The input may have no structure, or the field may not take the value.
            with contextlib.suppress(
                DecodeError, LookupError, RecursionError, TypeError, ValueError
            ):
                return mutate(rng, data)[:max_size]
        return atheris.Mutate(data, max_size)

    atheris.Setup(sys.argv, run, custom_mutator=mutator)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
