"""Work done ahead of its reader."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing
from itertools import repeat, takewhile


def ahead[Item, Outcome](
    pool: Executor, work: Callable[[Item], Outcome], items: Iterable[Item], depth: int
) -> Generator[Future[Outcome]]:
    """The work on each item, in order, with only ``depth`` more begun. The pool is shut down afterwards."""
    begun: deque[Future[Outcome]] = deque()
    try:
        for item in items:
            begun.append(pool.submit(work, item))
            if len(begun) > depth:
                yield begun.popleft()
        yield from begun
        pool.shutdown()
    finally:
        pool.shutdown(cancel_futures=True)


def read_ahead[Item](items: Generator[Item], depth: int = 3) -> Generator[Item]:
    """Run a generator in another thread."""
    steps = ahead(ThreadPoolExecutor(1), lambda source: next(source, None), repeat(items), depth)
    with closing(items), closing(steps):
        yield from takewhile(lambda item: item is not None, (step.result() for step in steps))
