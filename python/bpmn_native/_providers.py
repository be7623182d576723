"""Calling a provider, whichever of its forms it has, as a stream of text pieces and replies."""

import asyncio
import inspect
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Generator, Iterator
from contextlib import contextmanager

from ._errors import ProviderError
from .types import ModelReply, ModelRequest

Provider = Callable[[ModelRequest], str | ModelReply | Iterator[str | ModelReply]]
"""A language model as a function. It returns the whole reply, or yields its text in pieces to stream it."""

AsyncProvider = Callable[[ModelRequest], Awaitable[str | ModelReply] | AsyncIterator[str | ModelReply]]
"""A language model as an `async` function, which returns or yields as a `Provider` does."""

_END = object()


def replies(provider: Provider | AsyncProvider, request: ModelRequest) -> Generator[object, None, None]:
    with _blaming_provider():
        result = provider(request)
        if isinstance(result, Awaitable | AsyncIterator):
            if inspect.iscoroutine(result):
                result.close()
            raise TypeError("it is async, so use `await assistant.ask_async(...)`")
        yield from result if isinstance(result, Iterator) else [result]


async def replies_async(provider: Provider | AsyncProvider, request: ModelRequest) -> AsyncGenerator[object, None]:
    """A plain provider runs in a thread, so that it does not block the event loop."""
    with _blaming_provider():
        is_async = inspect.iscoroutinefunction(provider) or inspect.isasyncgenfunction(provider)
        result = provider(request) if is_async else await asyncio.to_thread(_call, provider, request)
        if isinstance(result, AsyncIterator):
            try:
                async for item in result:
                    yield item
            finally:
                if isinstance(result, AsyncGenerator):
                    await result.aclose()
        elif isinstance(result, Iterator):
            while (piece := await asyncio.to_thread(next, result, _END)) is not _END:
                yield piece
        else:
            yield await result if isinstance(result, Awaitable) else result


def _call(provider: Provider | AsyncProvider, request: ModelRequest) -> object:
    try:
        return provider(request)
    except StopIteration as error:
        # A future cannot carry this exception, and would never complete.
        raise RuntimeError("it raised StopIteration") from error


@contextmanager
def _blaming_provider() -> Iterator[None]:
    """Wraps a provider's exception. Cancellation and `KeyboardInterrupt` pass unchanged."""
    try:
        yield
    except Exception as error:
        raise ProviderError(f"the provider failed: {str(error) or type(error).__name__}") from error
