# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %root/examples/digits/digits.mlir
import sys
from pathlib import Path

from commands import refused, run

COMPILE = ["latebind-compile", "model.mlir", "--input=pixels=batch,64", "-o", "model.o"]
text = Path(sys.argv[1]).read_bytes()


def compile_text(contents):
    Path("model.mlir").write_bytes(contents)
    run(*COMPILE)
    return Path("model.o").read_bytes()


clean = compile_text(text)
assert compile_text(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")) == clean
assert compile_text(text + b"// caf\xe9 " + b"(" * 1000) == clean
# What comes along from a terminal, a web page and a buffer of fixed size is no part of the model.
assert compile_text(b"\x1b[1;32m" + text.replace(b"\n", b"\x1b[0m\n")) == clean
assert compile_text(text.replace(b"\n", b"\0\0\n") + b"\0") == clean
Path("model.mlir").write_text(text.decode().replace(" ", "\xa0").replace('"digit"', '"a\xa0b"'))
assert r'"a\C2\A0b"' in run(*COMPILE[:3], "--emit=late")

DEEP = 100000
for contents, message in [
    (b"", "it is empty"),
    (b"// Nothing.\n", "no entry"),
    (text.decode().encode("utf-16"), "it is UTF-16 text"),
    (b"version https://git-lfs.github.com/spec/v1\n", "it is a Git LFS pointer"),
    (b"\x1c\0\0\0TFL3", "it is a LiteRT model, which only the Python command 'latebind compile'"),
    (bytes(range(256)), "it is a binary file, not MLIR text: line 1 has a NUL byte"),
    (text[:-10], "model.mlir:"),
    (b"module {\n" * DEEP, "line 257 is nested more than 256 deep"),
    (b"#a = " + b"[" * DEEP, "nested more than"),
    (b"!a = " + b"tuple<() -> " * DEEP, "nested more than"),
    (b"#a = affine_map<(d) -> (" + b"- " * DEEP, "nested more than"),
    (b"#a = affine_map<(d) -> (" + b"d mod 3 + " * DEEP, "nested more than"),
    (b"".join(b"#a%d = [#a%d]\n" % (i + 1, i) for i in range(DEEP)), "nested more than"),
]:
    Path("model.mlir").write_bytes(contents)
    refused(message, *COMPILE)

Path("model.mlir").unlink()
refused("cannot read the model 'model.mlir': No such file", *COMPILE)
Path("model.mlir").mkdir()
refused("cannot read the model 'model.mlir': Is a directory", *COMPILE)
assert Path("model.o").read_bytes() == clean
