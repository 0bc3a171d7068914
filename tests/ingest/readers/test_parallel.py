import threading
from functools import partial
from itertools import count, islice

import pytest

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.readers.parallel import prefetch_calls, run_in_thread


@pytest.fixture(autouse=True)
def unset_thread_limit(monkeypatch):
    monkeypatch.delenv("SEPSIS_THREADS", raising=False)


def test_prefetch_is_ordered_and_bounded():
    numbers = count()
    assert list(islice(prefetch_calls(partial(next, numbers), 4), 10)) == list(range(10))
    assert next(numbers) <= 14


@pytest.mark.parametrize(("text", "expected"), [("1", SepsisError), ("invalid", ValueError)])
def test_task_error_precedes_later_iteration_error(text, expected):
    def generate_tasks():
        yield partial(int, text)
        raise SepsisError("invalid row")

    with pytest.raises(expected):
        list(run_in_thread(generate_tasks(), 2))


def test_keyboard_interrupt_stops_running_task():
    started, interrupted, results = threading.Event(), threading.Event(), []

    def wait_for_interrupt():
        started.set()
        results.append(interrupted.wait(30))

    def generate_tasks():
        yield wait_for_interrupt
        started.wait(30)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(run_in_thread(generate_tasks(), 2, interrupted.set))
    assert results == [True]


@pytest.mark.parametrize(("thread_count", "is_calling_thread"), [("1", True), ("2", False)])
def test_thread_limit_selects_thread(monkeypatch, thread_count, is_calling_thread):
    monkeypatch.setenv("SEPSIS_THREADS", thread_count)
    [thread_id] = run_in_thread([threading.get_ident], 1)
    assert (thread_id == threading.get_ident()) == is_calling_thread
