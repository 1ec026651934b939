"""The exceptions."""

from typing import Any

from .places import Place


class CompileError(ValueError):
    """A model that breaks a shape rule or a scope rule, or that cannot be compiled."""


class OpError(Exception):
    """A failure while a model runs."""

    def __init__(self, node_def: Any, op: Any, message: str) -> None:
        super().__init__(node_def, op, message)
        self.node_def, self.op, self.message = node_def, op, message

    def __str__(self) -> str:
        return self.message


class InvalidArgumentError(OpError):
    """A tensor has a shape or a value that an op cannot take."""


class FailedPreconditionError(OpError):
    """A variable has no value, or is frozen, or the CPU is too old."""


class NotFoundError(OpError):
    """A file of weights, or something in it, is missing."""


class ResourceExhaustedError(OpError):
    """There is not enough memory."""


class OperatorNotAllowedInGraphError(TypeError):
    """Python asked for the value of a tensor that is being traced."""


def with_summary(error: Exception, summary: str) -> Exception:
    """Records what the message of `error` says is wrong, apart from its places and notes."""
    vars(error)["summary"] = summary
    return error


def summary_of(error: Exception) -> str:
    return str(getattr(error, "summary", error)) or repr(error)


def located(
    summary: str, place: Place, note: str = "", kind: type[Exception] = CompileError
) -> Exception:
    """Returns an error that says what is wrong, and then where."""
    message = f"{summary}\n  at {place}"
    return with_summary(kind(f"{message}\nnote: {note}" if note else message), summary)


def from_status(status: int, message: str, place: tuple[str, int, int, str] | None) -> OpError:
    """Returns the exception for a `latebind_status`."""
    kinds = {1: InvalidArgumentError, 2: ResourceExhaustedError, 4: NotFoundError}
    if place:
        message += f"\n  at {Place(*place)}"
    return kinds.get(status, FailedPreconditionError)(None, None, message)


def refuse(**arguments: Any) -> None:
    """Raises if any of these arguments, which TensorFlow has and Latebind lacks, is in use."""
    for name, value in arguments.items():
        if value is not None and value is not False:
            raise NotImplementedError(f"Latebind does not support the argument '{name}'")
