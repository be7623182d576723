"""An open BPMN file."""

import copy
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self, Unpack, cast

from ._errors import MalformedError, UnreadableError
from ._session import Session, wire_options
from .types import (
    Changes,
    Diff,
    Fix,
    Neighbours,
    Operation,
    Options,
    Outcome,
    Outline,
    Paths,
    Problem,
    Proposal,
    Relation,
    Replayed,
    ReplayOptions,
    RunState,
    Step,
)

NAME = "diagram"
"""The name of a diagram in its own session."""

_UNLIMITED: Options = {"max_bytes": 2**31, "max_depth": 2**31}
"""Limits for reading a diagram's own bytes again, since edits may have taken it past those of its file."""


class Svg(str):
    """A picture as SVG text, which a notebook shows inline."""

    __slots__ = ()

    def _repr_svg_(self) -> str:
        return str(self)


class Diagram:
    """A BPMN file with its undo history. Edits are checked and drawn, and all that they do not touch keeps its bytes.

    Threads may share a diagram: its calls take turns, and those of different diagrams run in parallel.
    """

    def __init__(self, content: bytes | str, **options: Unpack[Options]) -> None:
        """Reads BPMN XML: the bytes of a file in the encoding that it names, or text that is decoded already."""
        self._start(options)
        if isinstance(content, str) and "<" in content:
            self._send("open", xml=content, options=wire_options(options))
        elif isinstance(content, bytes | bytearray | memoryview):
            self._session.open(NAME, bytes(content), options)
        else:
            raise MalformedError("give the bytes of a BPMN file or its XML, or give its path to `Diagram.open`")

    @classmethod
    def open(cls, path: str | os.PathLike[str], /, **options: Unpack[Options]) -> Self:
        """Reads a BPMN file. A file that cannot be opened raises the usual `OSError`."""
        try:
            return cls(Path(path).read_bytes(), **options)
        except UnreadableError as error:
            raise UnreadableError(f"{os.fspath(path)}: {error}", position=error.position) from None

    @classmethod
    def from_outline(cls, outline: Outline | Sequence[Step], **options: Unpack[Options]) -> Self:
        """Builds and draws a new diagram from nested JSON. An empty list gives one that the assistant can fill."""
        diagram = cls.__new__(cls)
        diagram._start(options)
        diagram._send("create", outline=outline, options=wire_options(options))
        return diagram

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file, in the encoding that it was read in."""
        Path(path).write_bytes(self.to_bytes())

    def to_bytes(self) -> bytes:
        """Returns the file, in the encoding that it was read in."""
        return self._session.write(NAME)

    def xml(self) -> str:
        """Returns the file as text. To store it, use `to_bytes`, since its declaration may not name UTF-8."""
        return cast(str, self._send("xml"))

    def has_drawing(self) -> bool:
        """Returns whether the file has a drawing (BPMN DI). `layout` gives it one."""
        return cast(bool, self._send("hasDrawing"))

    def outline(self) -> tuple[Outline, list[str]]:
        """Returns the diagram as nested JSON, and a note for each thing in a broken file that the JSON cannot show."""
        result = self._send("outline")
        return result["outline"], result["notes"]

    def brief(self, *, around: Sequence[str] = (), budget: int | None = None, settings: bool = False) -> str:
        """Returns the diagram as compact text, for a language model to read.

        With the ids in `around` or a `budget` in bytes, it is an excerpt. With `settings`, it has the engine's too.
        """
        return cast(str, self._send("brief", around=around, budget=budget, settings=settings)["text"])

    def apply(self, operations: Sequence[Operation]) -> Outcome:
        """Applies a batch of operations as one undo step. If one fails or the result has new errors, nothing changes."""
        return cast(Outcome, self._send("apply", operations=operations))

    def call_tool(self, name: str, arguments: Mapping[str, object] | str) -> Outcome:
        """Applies a language model's call of one of the `tools`. `arguments` may be JSON text.

        The outcome's `text`, or the exception's message, can be sent back as the tool's result.
        """
        if isinstance(arguments, str):
            try:
                arguments = json.loads(arguments)
            except (ValueError, RecursionError) as error:
                raise MalformedError(f"the arguments are not valid JSON: {error}") from None
        return cast(Outcome, self._send("apply", operations=[{"function": name, "arguments": arguments}]))

    def propose(self, operations: Sequence[Operation]) -> Proposal:
        """Tries a batch of operations and keeps nothing. The proposal is plain JSON, and can be stored."""
        return cast(Proposal, self._send("propose", operations=operations))

    def accept(self, proposal: Proposal) -> Outcome:
        """Applies a proposal that was made for this file. Raises `StaleError` if the file has changed since."""
        if not isinstance(proposal, Mapping) or not isinstance(proposal.get("basis"), str):
            raise MalformedError("give the result of `propose`, or the `proposal` of an answer")
        return cast(Outcome, self._send("apply", operations=proposal.get("operations"), basis=proposal["basis"]))

    def preview(self, proposal: Proposal) -> Self:
        """Returns a copy of the diagram with a proposal applied, to draw or compare."""
        result = self.copy()
        result.accept(proposal)
        return result

    def undo(self) -> Changes | None:
        """Takes back the last edit, restoring the file's bytes. Returns `None` if there is nothing to undo."""
        return cast(Changes | None, self._send("undo"))

    def redo(self) -> Changes | None:
        """Makes the last undone edit again. Returns `None` if there is nothing to redo."""
        return cast(Changes | None, self._send("redo"))

    def check(self, *, fixes: bool = True) -> list[Problem]:
        """Returns all problems. Each fix is tried on a copy, which takes time, so pass `fixes=False` if none is used."""
        return cast(list[Problem], self._send("check", fixes=fixes))

    def fix(self, fix: Fix) -> Outcome:
        """Applies one of the `fixes` of a problem, as one undo step."""
        if not isinstance(fix, Mapping) or "operations" not in fix:
            raise MalformedError("give one of the `fixes` of a problem")
        return self.apply(fix["operations"])

    def fix_all(self) -> Outcome:
        """Applies, as one undo step, each fix that is the only one for its problem and needs no consent."""
        return cast(Outcome, self._send("fixAll"))

    def layout(self) -> Outcome:
        """Replaces the drawing with a new one, as one undo step, and changes nothing else."""
        return cast(Outcome, self._send("layout"))

    def svg(self, *, around: Sequence[str] = (), highlight: Sequence[str] = ()) -> Svg:
        """Draws the diagram, cropped to the ids in `around` if there are any, and with those in `highlight` tinted."""
        return Svg(self._send("svg", around=around, highlight=highlight))

    def step(self, moves: Sequence[str | int] = ()) -> RunState:
        """Starts a run, takes `moves`, and returns where the tokens are and what is possible next.

        A move is its number, from 1, among those that are possible then, or the id of a node or flow.
        """
        return cast(RunState, self._send("step", moves=_named(moves)))

    def step_svg(self, moves: Sequence[str | int] = ()) -> Svg:
        """Draws where a run stands after `moves`."""
        return Svg(self._send("stepSvg", moves=_named(moves)))

    def neighbours(self, step: str) -> Neighbours:
        """Returns what can come before, after and beside the step with this id or label."""
        return cast(Neighbours, self._send("neighbours", step=step))

    def relation(self, first: str, second: str) -> Relation:
        """Returns in which orders two steps can happen, and whether one can without the other."""
        return cast(Relation, self._send("relation", first=first, second=second))

    def paths(self) -> Paths:
        """Returns runs that together take every flow, timers and errors included."""
        return cast(Paths, self._send("paths"))

    def path_svg(self, number: int) -> Svg:
        """Draws one of the `paths`, counted from 1."""
        return Svg(self._send("pathSvg", number=number))

    def replay(self, log: bytes | str | os.PathLike[str], options: ReplayOptions | None = None) -> Replayed:
        """Aligns an event log in XES or CSV, given by its path or its bytes. The result's `svg` is the painted diagram."""
        content = bytes(log) if isinstance(log, bytes | bytearray | memoryview) else Path(log).read_bytes()
        result = self._session.replay(NAME, content, options or {}, picture=True)
        return cast(Replayed, {**result, "svg": Svg(result["svg"])})

    def diff(self, later: "Diagram") -> Diff:
        """Returns how a later diagram differs from this one."""
        return cast(Diff, self._compare("diff", later))

    def diff_svg(self, later: "Diagram") -> Svg:
        """Draws this diagram above a later one, with the differences marked."""
        return Svg(self._compare("diffSvg", later))

    def copy(self) -> Self:
        """Returns a copy of the diagram with the same options, and without the undo history."""
        return copy.copy(self)

    def __getstate__(self) -> tuple[bytes, Options]:
        return self.to_bytes(), self._options

    def __setstate__(self, state: tuple[bytes, Options]) -> None:
        content, options = state
        self._start(options)
        self._session.open(NAME, content, self._options)

    def _repr_svg_(self) -> str:
        return str(self.svg())

    def _start(self, options: Options) -> None:
        self._session = Session()
        self._options: Options = {**copy.deepcopy(options), **_UNLIMITED}

    def _send(self, method: str, **arguments: object) -> Any:
        return self._session.send(method, diagram=NAME, **arguments)

    def _compare(self, method: str, later: "Diagram") -> Any:
        return session_with({"earlier": self, "later": later}).send(method, diagram="earlier", later="later")


def _named(moves: Sequence[str | int]) -> object:
    """A lone string goes as it is, so that it is refused and not taken letter by letter."""
    return moves if isinstance(moves, str) else [str(move) for move in moves]


def session_with(diagrams: Mapping[str, Diagram]) -> Session:
    """Opens copies of diagrams in a new session, so that work on them holds up no call of the originals."""
    session = Session()
    for name, diagram in diagrams.items():
        if not isinstance(diagram, Diagram):
            raise MalformedError(f"`{name}` must be a Diagram, and is of the type `{type(diagram).__name__}`")
        session.open(name, diagram.to_bytes(), diagram._options)
    return session
