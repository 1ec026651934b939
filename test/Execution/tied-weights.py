# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""A matrix that is both multiplied and looked up in is stored once, whichever way it is read."""

from pathlib import Path

import numpy as np
from late_harness import SharedLibrary, data
from safetensors.numpy import save_file

TENSOR = "tensor<*xf32>"
# Neither fills its last panel.
ROWS, COLUMNS = 1001, 263
table = data(ROWS, COLUMNS)
save_file({"table": table}, "weights.safetensors")
READ = f"""
  %variable = late.get_variable "table" shape({ROWS}, {COLUMNS}) : !late.ref<f32>
  %table = late.read %variable : {TENSOR}"""

for transposed in "", "transposed":
    matrix = table.T if transposed else table
    Path("model.mlir").write_text(f"""
func.func @project(%x: tensor<?x?xf32>) -> {TENSOR} {{ {READ}
  %y = late.matmul %x, %table {transposed} : (tensor<?x?xf32>, {TENSOR}) -> {TENSOR}
  return %y : {TENSOR}
}}
func.func @look_up(%ids: tensor<?xi32>) -> {TENSOR} {{
  late.reuse_variables {READ}
  %rows = late.gather %table, %ids axis 0 : ({TENSOR}, tensor<?xi32>) -> {TENSOR}
  %columns = late.gather %table, %ids axis 1 : ({TENSOR}, tensor<?xi32>) -> {TENSOR}
  %turned = late.transpose %columns : {TENSOR}
  %y = late.concat %rows, %turned axis 1 : {TENSOR}
  return %y : {TENSOR}
}}""")
    library = SharedLibrary("model.mlir", "--weights=weights.safetensors")
    assert table.nbytes < Path(library.path).stat().st_size < 1.5 * table.nbytes

    x = data(3, len(matrix))
    library.check("project", {"input_0": x}, x @ matrix, 1e-3)
    for ids in np.int32([0, COLUMNS - 1, 17, 17, 16]), np.int32([]):
        expected = np.concatenate([table[ids], table[:, ids].T], 1)
        library.check("look_up", {"input_0": ids}, expected, 0)
    library.check_refused("look_up", {"input_0": np.int32([ROWS])}, "is not in [0, ")
