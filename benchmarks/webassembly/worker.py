"""Takes the place of compare.worker for a .wasm file, which worker.mjs runs.

Its outputs are compared with those of the native library beside it.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from compare.accuracy import measure_accuracy
from compare.runtimes import latebind
from compare.worker import measure_error, read_inputs, start_process


def main(code: Path, folder: Path) -> None:
    answers = start_process(threads=1)
    inputs = read_inputs(folder / "inputs.npz")
    expected = latebind(code.with_name(f"lib{code.stem}.so"), inputs, threads=1).outputs()
    shapes = json.dumps({name: array.shape for name, array in inputs.items()})

    with tempfile.TemporaryDirectory() as tensors:
        for index, array in enumerate(inputs.values()):
            array.tofile(f"{tensors}/input{index}")
        script = Path(__file__).with_suffix(".mjs")
        command = ["node", str(script), str(code.with_suffix(".mjs")), tensors, shapes]
        node = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert node.stdout
        report = json.loads(node.stdout.readline() or sys.exit(node.wait()))
        outputs = [
            np.fromfile(f"{tensors}/output{index}", like.dtype).reshape(like.shape)
            for index, like in enumerate(expected)
        ]
    report["error"] = measure_error(outputs, expected)
    # At a lower precision, a float that differs in its last bit may round to another integer.
    if (folder / "samples.npz").exists():
        report |= measure_accuracy(outputs[0], expected[0])
    print(json.dumps(report), file=answers)
    for line in node.stdout:
        answers.write(line)


if __name__ == "__main__":
    main(Path(sys.argv[2]), Path(sys.argv[3]))
