"""The assistant over providers of each form."""

import asyncio
import itertools
import json
import unittest
from collections.abc import AsyncIterator, Iterator
from typing import Any

import bpmn_native as bpmn
from bpmn_native import Assistant, Conversation, Diagram
from bpmn_native.types import ModelReply, ModelRequest, Progress
from support import NOTIFY, ORDER, rename

REPLY = json.dumps({"action": "edit", "message": "Sales is told now.", "operations": NOTIFY})


def whole(request: ModelRequest) -> str:
    return REPLY


def streaming(request: ModelRequest) -> Iterator[str | ModelReply]:
    yield from REPLY.partition(" told")
    yield {"text": REPLY, "usage": {"inputTokens": 7, "outputTokens": 3}}


async def whole_async(request: ModelRequest) -> ModelReply:
    await asyncio.sleep(0)
    return {"text": REPLY}


async def streaming_async(request: ModelRequest) -> AsyncIterator[str]:
    for piece in REPLY.partition(" told"):
        await asyncio.sleep(0)
        yield piece


def failing(request: ModelRequest) -> str:
    raise ConnectionError("no route")


def failing_later(request: ModelRequest) -> Iterator[str]:
    yield "{"
    raise ConnectionError("no route")


async def failing_async(request: ModelRequest) -> str:
    raise ConnectionError("no route")


class Plain(unittest.TestCase):
    def test_a_streamed_reply_becomes_a_proposal(self) -> None:
        diagram = Diagram.open(ORDER)
        progress: list[Progress] = []
        answer = Assistant(streaming).ask(diagram, "notify sales", on_progress=progress.append)
        self.assertEqual([it["text"] for it in progress if it["type"] == "text"], ["Sales is", " told", " now."])
        self.assertEqual((answer["usage"]["inputTokens"], diagram.to_bytes()), (7, ORDER.read_bytes()))
        self.assertIn("notify", diagram.accept(answer["proposal"])["changes"]["added"])

    def test_a_bad_reply_is_corrected_and_the_conversation_goes_on(self) -> None:
        script = [json.dumps(rename("nobody", "X")), REPLY, '{"action": "answer", "message": "Yes."}']
        prompts: list[str] = []

        def provider(request: ModelRequest) -> str:
            prompts.append(request["prompt"])
            return script.pop(0)

        assistant, diagram, first = Assistant(provider), Diagram.open(ORDER), Conversation()
        self.assertEqual(assistant.ask(diagram, "notify sales", conversation=first)["calls"], 2)
        answer = assistant.ask(diagram, "sure?", conversation=Conversation(first.saved), read_only=True)
        self.assertEqual(answer["text"], "Yes.")
        self.assertIn("no element has the id `nobody`", prompts[1])
        self.assertRegex(prompts[2], '(?s)cannot be changed now.*User: "notify sales"')

    def test_an_image_reaches_a_provider_that_takes_images(self) -> None:
        def provider(request: ModelRequest) -> str:
            return json.dumps({"action": "answer", "message": request["messages"][-1]["images"][0]["bytes"]})

        assistant = Assistant(provider, capabilities={"images": True})
        answer = assistant.ask(Diagram.open(ORDER), "this?", images=[{"mediaType": "image/png", "bytes": "AAAA"}])
        self.assertEqual(answer["text"], "AAAA")

    def test_the_diagram_is_free_while_the_provider_works(self) -> None:
        diagram = Diagram.open(ORDER)

        def provider(request: ModelRequest) -> str:
            diagram.apply(rename("pack", "Wrap"))
            return REPLY

        self.assertRaises(bpmn.StaleError, diagram.accept, Assistant(provider).ask(diagram, "notify")["proposal"])

    def test_a_faulty_provider_fails_that_call_only(self) -> None:
        diagram = Diagram.open(ORDER)
        cases: list[tuple[str, Any]] = [
            ("no route", failing),
            ("no route", failing_later),
            ("gave a `NoneType`", lambda request: None),
            ("`text` is missing", lambda request: {"content": REPLY}),
            ("ask_async", whole_async),
        ]
        for words, provider in cases:
            with self.subTest(words):
                self.assertRaisesRegex(bpmn.ProviderError, words, Assistant(provider).ask, diagram, "notify sales")
        self.assertEqual(Assistant(whole).ask(diagram, "notify sales")["kind"], "edit")

    def test_an_endless_reply_is_refused(self) -> None:
        assistant = Assistant(lambda request: itertools.repeat("and so on "), max_reply_bytes=500)
        self.assertRaisesRegex(bpmn.UnusableError, "500", assistant.ask, Diagram.open(ORDER), "notify sales")

    def test_the_hosts_own_exception_passes_unchanged(self) -> None:
        def stop(progress: Progress) -> None:
            if progress["type"] == "text":
                raise LookupError

        self.assertRaises(LookupError, Assistant(streaming).ask, Diagram.open(ORDER), "notify", on_progress=stop)


class Async(unittest.IsolatedAsyncioTestCase):
    async def test_each_form_of_provider_gives_the_same_proposal(self) -> None:
        diagram = Diagram.open(ORDER)
        assistants = [Assistant(whole), Assistant(streaming), Assistant(whole_async), Assistant(streaming_async)]
        assistants.append(Assistant(lambda request: whole_async(request)))
        answers = await asyncio.gather(*(assistant.ask_async(diagram, "notify sales") for assistant in assistants))
        self.assertEqual([answer["proposal"] for answer in answers], [diagram.propose(NOTIFY)] * 5)

    async def test_a_providers_exception_is_the_cause(self) -> None:
        for assistant in (Assistant(failing), Assistant(failing_later), Assistant(failing_async)):
            with self.assertRaisesRegex(bpmn.ProviderError, "no route") as caught:
                await assistant.ask_async(Diagram.open(ORDER), "notify sales")
            self.assertIsInstance(caught.exception.__cause__, ConnectionError)
        with self.assertRaisesRegex(bpmn.ProviderError, "StopIteration"):
            await Assistant(lambda request: next(iter(list[str]()))).ask_async(Diagram.open(ORDER), "notify sales")

    async def test_cancelling_the_task_closes_the_provider(self) -> None:
        started, closed = asyncio.Event(), asyncio.Event()

        async def provider(request: ModelRequest) -> AsyncIterator[str]:
            try:
                yield "{"
                started.set()
                await asyncio.Event().wait()
            finally:
                closed.set()

        task = asyncio.create_task(Assistant(provider).ask_async(Diagram.open(ORDER), "notify sales"))
        await started.wait()
        task.cancel()
        with self.assertRaises(asyncio.CancelledError):
            await task
        self.assertTrue(closed.is_set())
