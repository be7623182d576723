"""One request to the assistant, as the steps between which the host calls its language model."""

from collections.abc import Callable, Mapping
from typing import Any

from ._diagram import NAME, Diagram, session_with
from ._errors import MalformedError, ProviderError
from .types import Answer, ModelRequest, Progress, Question

Events = list[dict[str, Any]]


class Turn:
    """A request in a session of its own, so that the diagram stays free and dropping the turn cancels it."""

    request: ModelRequest
    """What the language model is to be asked next."""
    answer: Answer | None = None
    conversation: str | None = None

    def __init__(self, question: Question, on_progress: Callable[[Progress], object] | None) -> None:
        self._question = question
        self._on_progress = on_progress
        self._pieces: list[str] = []
        self._streamed = 0
        self._reply: Mapping[str, object] | None = None

    def start(self, diagram: Diagram) -> Events:
        self._session = session_with({NAME: diagram})
        return self._send("ask", diagram=NAME, question=self._question)

    def take(self, item: object) -> bool:
        """Takes a piece of the reply's text, or the whole reply. Returns whether more may follow."""
        if isinstance(item, Mapping):
            self._reply = item
            return False
        if not isinstance(item, str):
            found = type(item).__name__
            raise ProviderError(f"the provider must give a string or a dictionary with `text`, and gave a `{found}`")
        self._pieces.append(item)
        self._streamed += len(item)
        self.handle(self._resume(item))
        # An endless stream ends here, and is then refused for its size.
        return self._streamed <= self._question["maxReplyBytes"]

    def finish_reply(self) -> Events:
        """Has the reply that was taken tried out, which is the slow step."""
        reply = {"text": "".join(self._pieces)} if self._reply is None else self._reply
        self._pieces, self._streamed, self._reply = [], 0, None
        return self._resume(reply)

    def handle(self, events: Events) -> None:
        """Reports the progress among `events`, and keeps the request or the answer that they end with."""
        for event in events:
            match event:
                case {"progress": progress} if self._on_progress:
                    self._on_progress(progress)
                case {"request": request}:
                    self.request = request
                case {"done": done}:
                    self.answer, self.conversation = done["answer"], done["conversation"]

    def _resume(self, output: object) -> Events:
        try:
            return self._send("resume", input=output)
        except MalformedError as error:
            raise ProviderError(f"the provider's reply is malformed: {error}") from None

    def _send(self, method: str, **arguments: object) -> Events:
        events: Events = self._session.send(method, turn="turn", **arguments)
        return events
