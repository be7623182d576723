"""The three-way merge."""

from collections.abc import Mapping
from dataclasses import dataclass

from ._diagram import Diagram, session_with
from .types import Choice, Conflict


@dataclass(frozen=True)
class Merged:
    """The result of a merge. Its diagram opens even if there are conflicts."""

    diagram: Diagram
    conflicts: list[Conflict]
    """All conflicts. Those that are still open have `None` as their `choice`."""
    notes: list[str]


def merge(
    base: Diagram,
    ours: Diagram,
    theirs: Diagram,
    *,
    choices: Mapping[str, Choice] | None = None,
    others: Choice | None = None,
) -> Merged:
    """Merges two diagrams that were made from `base`, and changes none of them. The result has the options of `ours`.

    `choices` resolve the conflicts of an earlier call by their names, and `others` resolves all the rest.
    """
    diagrams = {"base": base, "ours": ours, "theirs": theirs}
    session = session_with(diagrams)
    sides = {name: name for name in diagrams} | {"choices": choices, "others": others}
    result = session.send("merge", diagram="merged", sides=sides)
    return Merged(Diagram(session.write("merged"), **ours._options), result["conflicts"], result["notes"])
