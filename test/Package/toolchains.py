# REQUIRES: x86_64
# RUN: %install && %python %s %root/examples/digits
"""A model is compiled for the target of a cross build's toolchain file."""

import shutil
import sys
from pathlib import Path

from commands import run
from hosts import HOSTS

shutil.copytree(sys.argv[1], "project")
Path("project/CMakeLists.txt").write_text("""
cmake_minimum_required(VERSION 3.20)
project(Digits C)
find_package(Latebind REQUIRED)
latebind_add_model(digits MODEL digits.mlir WEIGHTS weights.safetensors ${more})
add_executable(main main.c)
target_link_libraries(main PRIVATE digits)
""")
# These toolchains have no C library to test themselves with.
BARE = {"TRY_COMPILE_TARGET_TYPE": "STATIC_LIBRARY", "C_COMPILER_WORKS": "ON"}


def configure(folder, more="", **variables):
    lines = [f'set(CMAKE_{name} "{value}")\n' for name, value in variables.items()]
    Path(f"{folder}.cmake").write_text("".join(lines))
    run(
        *["cmake", "-GNinja", "-Sproject", f"-B{folder}", f"-Dmore={more}"],
        f"-DCMAKE_TOOLCHAIN_FILE={Path.cwd()}/{folder}.cmake",
        f"-DLatebind_DIR={Path.cwd()}/my prefix/share/cmake/Latebind",
    )


def check_flags(folder, flags, goal="digits"):
    printed = run("cmake", "--build", folder, "--verbose", "--target", goal)
    assert f"{flags}\n" in printed, printed


def check_program(host, program):
    with open("project/digits.txt") as digits, open("printed", "w") as printed:
        assert HOSTS[host].start(program, stdin=digits, stdout=printed) == (0, "")
    assert "reads 10 of these 10" in Path("printed").read_text()


for folder, more in [("mingw", ""), ("dll", "SHARED")]:
    configure(folder, more, SYSTEM_NAME="Windows", C_COMPILER="x86_64-w64-mingw32-gcc")
    check_flags(folder, "--target=x86_64-w64-windows-gnu", "main")
    check_program("windows", f"{folder}/main.exe")

configure("musl", "SMALL", SYSTEM_NAME="Linux", SYSTEM_PROCESSOR="x86_64", C_COMPILER="musl-gcc")
check_flags("musl", "--small --target=x86_64-linux-musl", "main")
check_program("musl", "musl/main")

configure("wasi", SYSTEM_NAME="WASI", C_COMPILER="clang", C_COMPILER_TARGET="wasm32-wasi")
check_flags("wasi", "--target=wasm32-wasip1", "main")

ARM = {"SYSTEM_NAME": "Generic", "SYSTEM_PROCESSOR": "arm", "C_COMPILER": "arm-none-eabi-gcc"}
configure("m7", C_FLAGS_INIT="-mcpu=cortex-m7 -mfloat-abi=hard --specs=nosys.specs", **ARM)
check_flags("m7", "--target=thumbv7em-none-eabihf --cpu=cortex-m7", "main")

# Code for an M4 would link, and then fault.
configure("m0", C_FLAGS_INIT="-mcpu=cortex-m0", **ARM, **BARE)
assert "unknown CPU 'cortex-m0'" in run("sh", "-c", "! cmake --build m0")

# Version 1 keeps CMake from looking for the NDK.
android = {"SYSTEM_NAME": "Android", "SYSTEM_VERSION": 1, "SYSTEM_PROCESSOR": "aarch64"}
configure("android", C_COMPILER="clang", **android, **BARE)
check_flags("android", "--target=aarch64-linux-android")

apple = {"SYSTEM_NAME": "Darwin", "OSX_ARCHITECTURES": "arm64", "OSX_DEPLOYMENT_TARGET": "13.0"}
configure("macos", C_COMPILER="clang", C_COMPILER_TARGET="arm64-apple-macos", **apple, **BARE)
check_flags("macos", "--target=arm64-apple-macos13.0")

configure("riscv", SYSTEM_NAME="Linux", SYSTEM_PROCESSOR="riscv64", C_COMPILER="cc", **BARE)
assert "unsupported target 'riscv64-linux-gnu'" in run("sh", "-c", "! cmake --build riscv")
