"""Pipeline stages: each runs on its own thread, in order and with a bounded buffer."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import repeat, takewhile
from operator import call

from sepsis_warehouse.common.errors import SepsisError


def run_in_thread[T](
    tasks: Iterable[Callable[[], T]], buffer_size: int, interrupt: Callable[[], None] = lambda: None
) -> Generator[T]:
    """Yield each task's result, with up to `buffer_size` tasks submitted ahead of the caller.

    A SepsisError from iterating `tasks` is raised after earlier tasks finish, as in a serial run. On any
    other exception, such as KeyboardInterrupt, `interrupt` is called to stop the running task.
    """
    if os.environ.get("SEPSIS_THREADS", "").strip() == "1":
        yield from map(call, tasks)
        return
    iteration_errors: list[SepsisError] = []

    def iterate_tasks() -> Iterator[Callable[[], T]]:
        try:
            yield from tasks
        except SepsisError as error:
            iteration_errors.append(error)

    with ThreadPoolExecutor(1) as executor:
        try:
            yield from executor.map(call, iterate_tasks(), buffersize=buffer_size)
        except BaseException:
            executor.shutdown(wait=False, cancel_futures=True)
            interrupt()
            raise
    if iteration_errors:
        raise iteration_errors.pop()


def prefetch_calls[T](function: Callable[[], T], buffer_size: int) -> Generator[T]:
    """The results of `function` up to the first None, with up to `buffer_size` calls ahead of the caller."""
    with closing(run_in_thread(repeat(function), buffer_size)) as results:
        yield from takewhile(lambda result: result is not None, results)
