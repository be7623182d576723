"""Many diagrams together."""

from collections.abc import Mapping
from typing import Any, cast

from ._diagram import Diagram, session_with
from ._errors import MalformedError
from .types import Found, Plan, ProjectChange, ProjectCheck, Query


class Project:
    """Diagrams that call and message each other, as they were when the project was made."""

    def __init__(self, diagrams: Mapping[str, Diagram], resources: Mapping[str, str] | None = None) -> None:
        """Takes the diagrams, and the texts of `.dmn` and `.form` files, each under its path."""
        if not isinstance(diagrams, Mapping):
            raise MalformedError("give the diagrams as a mapping from their paths")
        self._session = session_with(diagrams)
        self._files = {"diagrams": list(diagrams), "resources": dict(resources or {})}

    def check(self, *, baseline: str | None = None) -> ProjectCheck:
        """Returns the problems within and between the files, except those in the `baseline` of an earlier check."""
        return cast(ProjectCheck, self._send("checkProject", baseline=baseline))

    def find(self, query: Query) -> list[Found]:
        """Returns the elements that fit a query."""
        return cast(list[Found], self._send("find", query=query))

    def plan(self, change: ProjectChange) -> Plan:
        """Works out a change across the files, and returns the new text of each. No diagram changes."""
        return cast(Plan, self._send("refactor", change=change))

    def pages(self) -> dict[str, str]:
        """Returns the project's documentation as HTML pages, each under its path."""
        return cast(dict[str, str], self._send("pages"))

    def _send(self, method: str, **arguments: object) -> Any:
        return self._session.send(method, project=self._files, **arguments)
