"""Requests to the JSON API, and their responses as values or exceptions."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from . import _rust
from ._errors import InternalError, MalformedError, error_of
from .types import OPTION_KEYS, Options


class Session:
    """Open diagrams by name. Calls from several threads take turns."""

    def __init__(self) -> None:
        self._rust = _rust.Session()

    def send(self, method: str, **arguments: object) -> Any:
        """Returns what the response to a request holds under its one key."""
        request = _to_json({"method": method, **arguments})
        with guarded():
            return _result(self._rust.call(request))

    def open(self, name: str, content: bytes, options: Options) -> None:
        given = _to_json(wire_options(options))
        with guarded():
            _result(self._rust.open(name, content, given))

    def replay(self, name: str, log: bytes, options: Mapping[str, object], picture: bool) -> Any:
        given = _to_json(options)
        with guarded():
            return _result(self._rust.replay(name, log, given, picture))

    def write(self, name: str) -> bytes:
        with guarded():
            return self._rust.write(name)


def wire_options(options: Options) -> dict[str, object]:
    """Gives keyword options the keys that they have in JSON."""
    for name in options:
        if name not in OPTION_KEYS:
            raise MalformedError(f"there is no option `{name}`; expected one of {', '.join(OPTION_KEYS)}")
    return {OPTION_KEYS[name]: value for name, value in options.items()}


@contextmanager
def guarded() -> Iterator[None]:
    """Turns a panic, which the Rust side raises as a `RuntimeError`, into an `InternalError`."""
    try:
        yield
    except RuntimeError as error:
        raise InternalError(f"a bug in bpmn-native: {error}") from None


def _result(response: str) -> Any:
    [(key, value)] = json.loads(response).items()
    if key == "error":
        raise error_of(value)
    return value


def _to_json(value: object) -> str:
    try:
        return json.dumps(value, allow_nan=False, default=_plain)
    except (TypeError, ValueError, RecursionError) as error:
        raise MalformedError(f"an argument cannot be written as JSON: {error}") from error


def _plain(value: object) -> object:
    """Converts the mappings and sequences that `json` does not know."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence) and not isinstance(value, bytes | bytearray | memoryview):
        return list(value)
    raise TypeError(f"it holds a value of the type `{type(value).__name__}`")
