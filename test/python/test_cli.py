"""The `latebind` command."""

import os
import pty
import shlex
import subprocess
import sys
from pathlib import Path

import latebind as tf
import numpy as np
import pytest
from latebind._cli import main
from latebind._cli.progress import progress
from layers import Net, spec

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def latebind(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    tf.export(Net(4, 2), "net.mlir", input_signature=spec("batch", "features"))

    def run(command, status=0):
        assert main(shlex.split(command)) == status
        return capsys.readouterr()[status]

    return run


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="the toolchains are for x86-64")
@pytest.mark.parametrize(
    ("target", "library"),
    [
        ("x86_64-w64-mingw32", "net.dll"),
        ("x86_64-linux-musl", "libnet.so"),
        ("aarch64-linux-gnu", "libnet.so"),
        ("wasm32-wasip1", "libnet.a"),
    ],
)
def test_the_hint_links_for_another_target(latebind, target, library):
    printed = latebind(
        f"compile net.mlir --input x=batch,4 --target {target} -o 'my out/{library}'"
    )
    Path("main.c").write_text('#include "net.h"\nint main(void) { net_destroy(0); }\n')
    hint = printed.partition("Link it with: ")[2]
    subprocess.run(hint.replace("clang", "clang-22"), shell=True, check=True)
    assert not hint.startswith("cc ")


@pytest.mark.parametrize(
    ("target", "library", "system"),
    [("arm64-apple-macos", "net.dylib", "macOS"), ("wasm32-wasip1", "net.o", "WebAssembly")],
)
def test_a_library_for_another_system_is_not_loaded(latebind, target, library, system):
    latebind(f"compile net.mlir --input x=batch,4 --target {target} -o {library}")
    assert f"it was compiled for {system};" in latebind(f"run {library}", status=1)
    with pytest.raises(ValueError, match=f"it was compiled for {system};"):
        tf.load(library)


def test_compile_run_and_inspect_a_library(latebind):
    printed = latebind("compile net.mlir --input x=batch,784 -o 'my out/libnet.so'")
    assert "call(x: float32[batch, 784]) -> output_0: float32[batch, 2]" in printed
    Path("main.c").write_text('#include "net.h"\nint main(void) { net_destroy(0); }\n')
    subprocess.run(printed.partition("Link it with: ")[2] + "./a.out", shell=True, check=True)

    x = np.ones((3, 784), "float32")
    np.save("x.npy", x)
    latebind("run 'my out/libnet.so' --input x=x.npy --output y.npy")
    assert (np.load("y.npy") == tf.load("my out/libnet.so")(x)["output_0"]).all()
    assert latebind("inspect 'my out/libnet.so'") == latebind(
        "inspect net.mlir --input x=batch,784"
    )


def test_inspect_shows_open_dims_and_sharing(latebind):
    assert "float32[features, 4]  unshaped" in latebind("inspect net.mlir")
    towers = shlex.quote(str(EXAMPLES / "two_towers" / "two_towers.mlir"))
    assert "`-- kernel  float32[64, 16]  4.0 KiB  shared" in latebind(
        f"inspect {towers} --input queries=q,64"
    )


def test_inspect_tells_state_from_weights(latebind):
    gain, total = tf.Variable(2.0, name="gain"), tf.Variable(1.0, name="total")
    tf.export(lambda x: total.assign_add(x * gain), "sum.mlir", input_signature=spec())
    latebind("compile sum.mlir --keep-variables -o libsum.so")
    for model, weight in [("sum.mlir", ""), ("libsum.so", "  replaceable weight")]:
        printed = latebind(f"inspect {model}")
        assert f"gain   float32[]  4 B{weight}\n" in printed
        assert "total  float32[]  4 B  state\n" in printed


def test_compile_and_inspect_lay_out_a_long_signature_alike(latebind):
    specs = [tf.TensorSpec(["batch", 8], name=f"feature_{i}") for i in range(20)]
    tf.export(lambda *xs: tf.add_n(xs), "wide.mlir", input_signature=specs)
    lines = [f"  feature_{i}: float32[batch, 8]" for i in range(20)]
    layout = "(\n" + ",\n".join(lines) + "\n) -> (\n  output_0: float32[batch, 8]\n)\n"
    assert layout in latebind("compile wide.mlir -o libwide.so")
    for model in ("wide.mlir", "libwide.so"):
        assert layout in latebind(f"inspect {model}").replace("\n  ", "\n")


def test_a_library_from_python_is_the_same_in_any_folder(tmp_path):
    script = """if True:
        import latebind as tf
        def pairs(x):
            return tf.reshape(x, [-1, 2]) * w
        w = tf.Variable([1.0, 2.0])
        tf.compile(pairs, "libm.so", input_signature=[tf.TensorSpec([None])])
    """
    libraries = set()
    for folder in (tmp_path / "one", tmp_path / "another"):
        folder.mkdir()
        (folder / "make.py").write_text(script)
        subprocess.run([sys.executable, folder / "make.py"], cwd=folder, check=True)
        libraries.add((folder / "libm.so").read_bytes())
    (library,) = libraries
    assert b"\0make.py:4:" in library


def test_dot_draws_ops_and_variables(latebind):
    drawing = latebind("inspect net.mlir --dot")
    assert drawing.startswith("digraph") and drawing.count('label="matmul') == 2
    assert 'label="net/layers_0/w"' in drawing


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("compile net.mlir -o libnet.so", "--input x=batch,SIZE"),
        ("compile missing.mlir -o libnet.so", "missing.mlir"),
        ("compile net.mlir --weights '' -o libnet.so", "empty"),
        ("compile net.mlir --emit late -o net.mlir", "also an input"),
        ("compile net.mlir --output y -o libnet.so", "--output is only for"),
        ("inspect libmissing.so", "libmissing.so"),
        ("inspect libnet.so --set x=1", "--set does not apply"),
        ("run net.mlir", "not a shared library"),
    ],
)
def test_failures_have_a_message(latebind, command, words):
    assert words in latebind(command, status=1)
    assert os.listdir() == ["net.mlir"]


@pytest.mark.parametrize(
    "command",
    [
        *(f"compile m {flag}" for flag in ("-o", "--weights", "--seed", "--target", "--emit")),
        *(f"compile m {flag}" for flag in ("--verify-with", "--custom-objects")),
        *("run m --function", "run m --threads", "import m -o", "inspect m --weights"),
    ],
)
def test_a_second_value_is_refused(command, capsys):
    flag = command.split()[-1]
    with pytest.raises(SystemExit, match="1"):
        main([*command.split(), "0", flag, "1"])
    assert f"{flag} is given twice" in capsys.readouterr().err


def test_the_compilers_flags_mean_the_same(latebind):
    flags = (
        "net.mlir --input x=n,3 --keep-variables=0/w --keep-variables=1/b --seed 3 --plain-loops "
        "--sanitize address --target x86_64-linux-gnu --cpu x86-64 --cpu x86-64-v3"
    )
    latebind(f"compile {flags} -o python/net.o")
    compiler = EXAMPLES.parent / "build/bin/latebind-compile"
    subprocess.run([compiler, *flags.split(), "-o", "native/net.o"], check=True)
    assert Path("python/net.o").read_bytes() == Path("native/net.o").read_bytes()


def test_variables_without_weights_are_named(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    source = tf.export(Net(1, 1, 1, 1), tmp_path / "n.mlir", input_signature=spec(1, "n"))[0]
    compiled = tf.compile(source, tmp_path / "n.o", inputs={"x": [1, 1]})
    assert len(compiled.initialized) == 8 and "net/layers_3/w" in compiled.initialized
    main(["compile", str(source), "--input", "x=1,1", "--emit", "late"])
    note = capsys.readouterr().err
    assert "8 variables took their initializers: 'net/layers_0/" in note and "and 3 more" in note


def test_a_bad_flag_exits_with_1():
    result = subprocess.run([sys.executable, "-m", "latebind", "run"], capture_output=True)
    assert result.returncode == 1 and b"LIBRARY.so" in result.stderr


def test_slow_work_shows_on_a_terminal(monkeypatch):
    controller, terminal = pty.openpty()
    monkeypatch.setattr("latebind._cli.progress._QUIET_SECONDS", 0)
    with open(terminal, "w") as stderr, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stderr)
        with progress("Compiling"):
            assert b"Compiling..." in os.read(controller, 100)
    os.close(controller)
