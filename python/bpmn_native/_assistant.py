"""Editing by a request in plain words."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import aclosing, closing
from dataclasses import dataclass
from typing import TypedDict, Unpack

from ._diagram import Diagram
from ._errors import MalformedError
from ._providers import AsyncProvider, Provider, replies, replies_async
from ._turn import Turn
from .types import Answer, Capabilities, Image, Progress, Question


@dataclass
class Conversation:
    """The earlier requests and answers that a follow-up refers to."""

    saved: str | None = None
    """The conversation as JSON text. Store it, and pass it to a new `Conversation` to continue."""


class AskOptions(TypedDict, total=False):
    """What may be added to a request."""

    conversation: Conversation
    """Makes the request a follow-up, and gets it and its answer appended."""
    images: Sequence[Image]
    """Pictures for the language model to look at."""
    read_only: bool
    """Allows only words for an answer, and no proposal."""
    on_progress: Callable[[Progress], object]
    """Called with each report of progress. If it raises an exception, the request ends with that."""


@dataclass(frozen=True)
class Assistant:
    """Creates, edits and explains diagrams through a language model. It keeps no state, so requests may share it."""

    provider: Provider | AsyncProvider
    capabilities: Capabilities | None = None
    """What the provider can do beyond turning text into text."""
    max_reply_bytes: int = 2**20

    def ask(self, diagram: Diagram, text: str, **options: Unpack[AskOptions]) -> Answer:
        """Asks for an edit or an answer about `diagram`, or for a new process if it is empty.

        The request works on a copy. Nothing changes until the answer's `proposal` is passed to `Diagram.accept`.
        """
        turn = self._turn(text, options)
        turn.handle(turn.start(diagram))
        while turn.answer is None:
            with closing(replies(self.provider, turn.request)) as items:
                for item in items:
                    if not turn.take(item):
                        break
            turn.handle(turn.finish_reply())
        _remember(turn, options)
        return turn.answer

    async def ask_async(self, diagram: Diagram, text: str, **options: Unpack[AskOptions]) -> Answer:
        """Does what `ask` does, with a plain or an async provider, and leaves the event loop free meanwhile."""
        turn = self._turn(text, options)
        turn.handle(await asyncio.to_thread(turn.start, diagram))
        while turn.answer is None:
            async with aclosing(replies_async(self.provider, turn.request)) as items:
                async for item in items:
                    if not turn.take(item):
                        break
            turn.handle(await asyncio.to_thread(turn.finish_reply))
        _remember(turn, options)
        return turn.answer

    def _turn(self, text: str, options: AskOptions) -> Turn:
        known = AskOptions.__annotations__
        for name in options:
            if name not in known:
                raise MalformedError(f"there is no option `{name}`; expected one of {', '.join(known)}")
        question: Question = {
            "text": text,
            "images": list(options.get("images", ())),
            "readOnly": options.get("read_only", False),
            "maxReplyBytes": self.max_reply_bytes,
            "capabilities": self.capabilities or {},
        }
        conversation = options.get("conversation") or Conversation()
        if not isinstance(conversation, Conversation):
            raise MalformedError("give a `Conversation`; to continue a saved one, pass its text to that class")
        if conversation.saved:
            question["conversation"] = conversation.saved
        return Turn(question, options.get("on_progress"))


def _remember(turn: Turn, options: AskOptions) -> None:
    if conversation := options.get("conversation"):
        conversation.saved = turn.conversation
