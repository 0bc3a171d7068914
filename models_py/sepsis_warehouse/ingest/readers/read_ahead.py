"""Arrow's streaming CSV reader over a Python iterator, with a shutdown that waits for Arrow's threads.

Those threads cannot be joined. They take the GIL to read a block and to release one, so if they outlive the
interpreter, the process deadlocks at exit.
"""

import atexit
import weakref
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

import pyarrow as pa
import pyarrow.csv

from sepsis_warehouse.ingest.readers.parallel import prefetch_calls

# These are parsed while the caller types the previous batch.
PREFETCH_BLOCK_COUNT = 16


@dataclass
class _Stream:
    read: Callable[[int], memoryview]
    closed: bool = False


def parse_blocks(blocks: Iterator[bytes], *options: Any) -> Generator[pa.RecordBatch]:
    """The non-empty batches of `pyarrow.csv.open_csv(stream, *options)`, for a stream of `blocks`."""
    # A local variable would let a traceback keep the reader alive, and `close_reader` would never return.
    readers: list[pyarrow.csv.CSVStreamingReader] = []
    references: list[weakref.ref] = []
    released: SimpleQueue[weakref.ref] = SimpleQueue()
    errors: list[Exception] = []

    def track_object[T](value: T) -> T:
        references.append(weakref.ref(value, released.put))
        return value

    def read_block(size: int) -> memoryview:
        try:
            return track_object(memoryview(next(blocks, b"")))
        except Exception as error:
            # Arrow would hold the exception, which cannot be tracked.
            errors.append(error)
            return track_object(memoryview(b""))

    def close_reader() -> None:
        """Wait until Arrow has released the stream and every block."""
        nonlocal blocks
        blocks = iter(())
        readers.clear()
        for _ in references:
            released.get()
        references.clear()

    # A generator that is never closed is still suspended at exit.
    atexit.register(close_reader)
    try:
        readers.append(pyarrow.csv.open_csv(track_object(_Stream(read_block)), *options))
        with closing(prefetch_calls(lambda: next(readers[0], None), PREFETCH_BLOCK_COUNT)) as batches:
            yield from filter(None, batches)
    except pa.ArrowInvalid:
        if not errors:
            raise
    finally:
        close_reader()
        atexit.unregister(close_reader)
    if errors:
        raise errors.pop()
