# RUN: rm -rf %t && latebind-compile %S/Inputs/copy.mlir -o %t/libcopy.so
# RUN: cd %t && %python %s
from pathlib import Path

import numpy as np
from commands import refused, run


def copy(entry):
    return ["latebind-run", "libcopy.so", "--function", entry, "--input=x.npy", "--output=y.npy"]


def check(entry, array, version=None):
    with open("x.npy", "wb") as file:
        np.lib.format.write_array(file, array, version)
    run(*copy(entry))
    result = np.load("y.npy")
    assert result.dtype == np.dtype(entry) and result.shape == array.shape
    np.testing.assert_array_equal(result, array)


def write_by_hand(header, data=b""):
    length = len(header).to_bytes(2, "little")
    Path("x.npy").write_bytes(b"\x93NUMPY\1\0" + length + header.encode() + data)


cube = np.arange(24, dtype="f4").reshape(2, 3, 4)
for version in [(1, 0), (2, 0), (3, 0)]:
    check("f4", cube, version)
check("f4", np.asfortranarray(cube.astype(">f4")))
check("f4", cube[:, :0])
check("f8", np.array(0.1, ">f8"))
check("i4", np.array([-1, 2**31 - 1], "i4"))
check("i8", np.array([[-1, 2, 2**62], [4, 5, 6]], "i8").T)
check("u1", np.array([0, 255], "u1"))
check("b1", np.array([True, False]))

write_by_hand('{"shape":(1L,),"fortran_order":False,"descr":"=i4"}\n', b"\7\0\0\0")
run(*copy("i4"))
assert np.load("y.npy").tolist() == [7]
last_output = Path("y.npy").read_bytes()

for array, message in [
    (cube.astype("f8"), "input 'x' is float64, but must be float32"),
    (cube.astype("f2"), "input 'x' is float16, but must be float32"),
    (cube.astype("c8"), "its dtype is complex64"),
    (np.array(["text"]), "its dtype is string"),
    (np.array([None]), "its dtype is object"),
    (np.zeros(1, [("a", "f4")]), "its dtype is structured"),
    (cube[0], "input 'x' has shape [3, 4], but must be ["),
    (np.zeros([1] * 17, "f4"), "its rank is over the limit of 16"),
]:
    np.save("x.npy", array)
    refused(message, *copy("f4"))

for shape, message in [
    ("(-1,)", "its header is malformed"),
    ("(" * 10000, "its header is malformed"),
    (f"({2**40}, {2**40})", "the size of its shape overflows"),
    (f"({2**40},)", "it is truncated"),
    (f"(0, {2**40}, {2**40})", "whose size overflows"),
]:
    write_by_hand(f"{{'descr': '<f4', 'fortran_order': True, 'shape': {shape}}}")
    refused(message, *copy("f4"))

np.save("x.npy", cube)
np.savez("x.npz", x=cube)
whole = Path("x.npy").read_bytes()
for contents, message in [
    (b"", "it is empty"),
    (b"1,2,3\n", "it is not a .npy file"),
    (Path("x.npz").read_bytes(), "it is a zip archive"),
    (whole[:8], "it is truncated"),
    (whole[:40], "it is truncated"),
    (whole[:-1], "it is truncated: its shape takes 96 bytes, and it has 95"),
    (whole + whole, "it is too long"),
    (whole[:6] + b"\4" + whole[7:], "its format has the unknown version 4.0"),
]:
    Path("x.npy").write_bytes(contents)
    refused(f"cannot read 'x.npy': {message}", *copy("f4"))

assert Path("y.npy").read_bytes() == last_output
