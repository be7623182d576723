"""The exceptions, one for each kind of error of the JSON API."""

from collections.abc import Sequence

from .types import ErrorKind, Failure, Position, Problem


class BpmnError(Exception):
    """A call failed. The diagram is as it was before the call."""

    problems: list[Problem]
    """The errors that a refused edit would add, each with its fixes."""
    position: Position | None
    """Where a file that cannot be read goes wrong."""

    def __init__(self, message: str, problems: Sequence[Problem] = (), position: Position | None = None) -> None:
        super().__init__(message)
        self.problems = list(problems)
        self.position = position


class UnreadableError(BpmnError):
    """The input is not a BPMN file, or is past a limit on size or depth."""


class MalformedError(BpmnError):
    """An operation, an argument or an option does not have the required form."""


class RefusedError(BpmnError):
    """The call cannot be carried out on this diagram, or would add errors to it."""


class StaleError(BpmnError):
    """The diagram has changed since the proposal was made."""


class UnusableError(BpmnError):
    """The language model gave no reply that could be used."""


class ProviderError(BpmnError):
    """The provider raised an exception, which is the `__cause__`, or returned something that is no reply."""


class InternalError(BpmnError):
    """The call met a bug in this package."""


_CLASSES: dict[ErrorKind, type[BpmnError]] = {
    "unreadable": UnreadableError,
    "malformed": MalformedError,
    "refused": RefusedError,
    "stale": StaleError,
    "unusable": UnusableError,
    "provider": ProviderError,
}


def error_of(failure: Failure) -> BpmnError:
    """Returns the exception for the `error` of a response."""
    return _CLASSES.get(failure["kind"], BpmnError)(failure["message"], failure["problems"], failure.get("position"))
