"""The `latebind` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from .. import __version__
from .._core.errors import OpError
from .._import.tensorflow.environment import REFERENCE_ENVIRONMENT
from . import compile, import_, inspect, profile, run

_COMMANDS = {
    "compile": compile,
    "import": import_,
    "run": run,
    "profile": profile,
    "inspect": inspect,
}


class _StoreOnce(argparse.Action):
    """Refuses a second value, which argparse would silently put in place of the first."""

    is_given = False

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: Any, value: Any, flag: str | None = None
    ) -> None:
        if self.is_given:
            parser.error(f"{flag} is given twice, but takes one value")
        self.is_given = True
        setattr(namespace, self.dest, value)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.register("action", None, _StoreOnce)

    def error(self, message: str) -> NoReturn:
        self.print_usage(sys.stderr)
        self.exit(1, f"error: {message}\n")


def main(argv: Sequence[str] | None = None) -> int:
    parser = _Parser(prog="latebind", description="Compiles models to native libraries.")
    parser.add_argument("--version", action="version", version=f"latebind {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, command in _COMMANDS.items():
        summary = command.__doc__
        command.add_arguments(commands.add_parser(name, help=summary, description=summary))
    arguments = parser.parse_args(argv)

    # Python would not see an interrupt until the native code returned.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.environ.update(REFERENCE_ENVIRONMENT)
    try:
        _COMMANDS[arguments.command].run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ValueError, TypeError, NotImplementedError, OSError, MemoryError, OpError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0
