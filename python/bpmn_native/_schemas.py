"""JSON Schemas and tool definitions, for a host that runs its own loop around a language model."""

from typing import Any, Literal, TypedDict, cast

from ._errors import MalformedError
from ._session import Session


class Tool(TypedDict):
    """The definition of one edit operation as a tool for a language model."""

    name: str
    description: str
    parameters: dict[str, Any]
    """The JSON Schema of the arguments."""


def tools() -> list[Tool]:
    """Returns a tool definition for each operation. `Diagram.call_tool` applies a call of one."""
    return cast(list[Tool], Session().send("schemas")["tools"])


def schema(name: Literal["outline", "operations", "api"]) -> dict[str, Any]:
    """Returns the JSON Schema of an outline, of a batch of operations, or of all requests and responses."""
    if name not in ("outline", "operations", "api"):
        raise MalformedError(f"there is no schema `{name}`; expected one of outline, operations, api")
    return cast(dict[str, Any], Session().send("schemas")[name])
