"""The Python in the manual."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*command, folder=None):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    return subprocess.check_output(command, cwd=folder, env=os.environ | {"PATH": path}, text=True)


def blocks(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S))


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/tensorflow-programs.md"])
def test_examples_print_what_their_comments_say(page, tmp_path):
    program = blocks(page, "python")
    (tmp_path / "example.py").write_text(program)
    expected = re.findall(r"^# (.*)", program, re.M)
    assert expected and run(sys.executable, "example.py", folder=tmp_path).splitlines() == expected

    steps = blocks(page, "console").split("$ ")[1:] if page != "README.md" else []
    for command, *shown in map(str.splitlines, steps):
        assert set(shown) <= set(run(*command.split(), folder=tmp_path).splitlines())


def test_the_table_of_names_is_current():
    table = run(sys.executable, ROOT / "scripts" / "list-python-names")
    assert (ROOT / "docs" / "python-names.md").read_text() == table, table.partition("\n")[0]
