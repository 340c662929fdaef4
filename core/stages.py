"""Running the stages of a stream side by side."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import chain, islice
from typing import TypeVar

from microexpr.core.media.clip import Clip, Frame

Item = TypeVar("Item")
Result = TypeVar("Result")
Context = Callable[[], AbstractContextManager[object]]

_CHUNKS_AHEAD = 10


@contextmanager
def ahead(
    items: Generator[Item],
    depth: int,
    within: Context = nullcontext,
) -> Iterator[Iterator[Item]]:
    """Make `items`, none of which is `None`, on a thread of their own, up to `depth` ahead.

    Work starts at once. An error surfaces where its item would have, and leaving the block stops
    the thread and closes `items`.

    >>> with ahead((n * n for n in range(4)), depth=2) as squares:
    ...     list(squares)
    [0, 1, 4, 9]
    """

    def produce() -> Item | None:
        with within():
            return next(items, None)

    def consume() -> Iterator[Item]:
        while (item := pending.popleft().result()) is not None:
            pending.append(worker.submit(produce))
            yield item

    worker = ThreadPoolExecutor(1, "microexpr-stage")
    try:
        pending = deque(worker.submit(produce) for _ in range(depth))
        yield consume()
    finally:
        worker.shutdown(cancel_futures=True)
        items.close()


def mapped(
    work: Callable[[Item], Result], items: Iterator[Item], threads: int, within: Context
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result, in order. Only a few are taken ahead of the one that is due.

    >>> list(mapped(len, iter(["a", "bb"]), threads=2, within=nullcontext))
    [('a', 1), ('bb', 2)]
    """

    def paired(item: Item) -> tuple[Item, Result]:
        with within():
            return item, work(item)

    with ThreadPoolExecutor(threads, "microexpr-stage") as workers:
        pending: deque[Future[tuple[Item, Result]]] = deque()
        for item in items:
            pending.append(workers.submit(paired, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def batched(items: Iterator[Item], size: int) -> Generator[list[Item]]:
    """Lists of `size` items, and a shorter one at the end."""
    while batch := list(islice(items, size)):
        yield batch


@contextmanager
def read_ahead(clip: Clip) -> Iterator[Iterator[Frame]]:
    """One pass over the clip, decoded on its own thread some 60 small frames ahead, or 10 large."""
    with ahead(clip.chunks(), _CHUNKS_AHEAD) as decoded:
        yield chain.from_iterable(decoded)
