import signal
import threading

import pyarrow as pa
import pytest

from sepsis_warehouse.ingest.queries import run_query


def test_run_query_raises_keyboard_interrupt_on_sigint():
    run_query("select 1")
    # A process that a shell starts in the background inherits an ignored SIGINT.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.1, signal.raise_signal, [signal.SIGINT])
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            run_query(
                "select sum(hash(range, step)) from range(1e11::bigint), steps", steps=pa.table({"step": [1]})
            )
    finally:
        timer.join()
        signal.signal(signal.SIGINT, handler)
