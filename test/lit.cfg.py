# ruff: noqa: F821 (lit defines `config`)
import os
import platform
import shlex

import lit.formats

config.name = "Latebind"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test", ".c", ".py"]
config.excludes = ["Fuzzers", "Inputs", "lit.cfg.py", "python"]
config.test_source_root = os.path.join(config.source_dir, "test")
config.test_exec_root = os.path.join(config.build_dir, "test")

inputs = os.path.join(config.test_source_root, "Inputs")
tools = [os.path.join(config.build_dir, "bin"), os.path.join(inputs, "bin"), config.llvm_tools_dir]
config.environment["PATH"] = os.pathsep.join([*tools, os.environ["PATH"]])
# Tests in any folder can import the modules in test/Inputs.
config.environment["PYTHONPATH"] = inputs

# A test gets all the threads that it asks for, however few CPUs there are.
config.environment["LATEBIND_CPU_COUNT"] = "1024"

# `--param host=NAME` runs the execution tests in a host of Inputs/hosts.py.
config.environment["LATEBIND_TEST_HOST"] = lit_config.params.get("host", "")

# `scripts/test --all` runs the slow suites whole.
config.environment["LATEBIND_TEST_ALL"] = os.environ.get("LATEBIND_TEST_ALL", "")

# `--param huge` adds the tests that take gigabytes.
if "huge" in lit_config.params:
    config.available_features.add("huge")

if "-fsanitize" in config.cxx_flags:
    config.available_features.add("sanitized-compiler")
    # LLVM's own libraries are not instrumented, so they never lift a poisoning. A report must
    # not pass for a refusal, which exits with 1.
    config.environment["ASAN_OPTIONS"] = "allow_user_poisoning=0:abort_on_error=1"
    config.environment["UBSAN_OPTIONS"] = "print_stacktrace=1:abort_on_error=1"

config.available_features.add(platform.machine())
with open("/proc/cpuinfo") as cpuinfo:
    config.available_features |= {"avx2", "avx512vl"} & set(cpuinfo.read().split())

strict = "-Wall -Wextra -Werror -pedantic"
config.substitutions += [
    ("%python", shlex.quote(config.python)),
    ("%cc", f"cc -std=c99 {strict}"),
    ("%cxx", f"c++ -std=c++11 {strict}"),
    ("%root", shlex.quote(config.source_dir)),
    ("%build", shlex.quote(config.build_dir)),
]
