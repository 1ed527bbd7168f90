"""Cutting work into batches, and running batches on threads with the results in order.

`grep` imports this module, so it loads nothing until it has to.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterable, Iterator
    from typing import TypeVar

    Item = TypeVar("Item")
    Result = TypeVar("Result")


def batches(
    items: Iterable[Item],
    *,
    max_items: int | None = None,
    max_size: int | None = None,
    size_of: Callable[[Item], int] | None = None,
) -> Iterator[list[Item]]:
    """Yield `items` in order, in lists that keep within both limits.

    An item that is larger than `max_size` gets a list of its own.

    >>> list(batches(["ab", "c", "defg", "h"], max_size=3, size_of=len))
    [['ab', 'c'], ['defg'], ['h']]
    """
    batch: list[Item] = []
    total = 0
    for item in items:
        size = size_of(item) if size_of else 0
        too_large = max_size is not None and total + size > max_size
        if batch and (too_large or len(batch) == max_items):
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size
    if batch:
        yield batch


def map_on_threads(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Generator[Result, None, None]:
    """Yield `function(item)` for each item in order, working only a little ahead of the reader.

    `Executor.map` would start on all items at once, and hold every result in memory.
    """
    from collections import deque
    from concurrent.futures import Future, ThreadPoolExecutor

    running: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
