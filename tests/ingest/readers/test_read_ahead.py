import subprocess
import sys
import weakref
from contextlib import nullcontext
from itertools import islice

import numpy as np
import pyarrow as pa
import pytest

from sepsis_warehouse.ingest.readers.read_ahead import parse_blocks


@pytest.mark.parametrize("ragged_index", [0, 1, 50, None])
def test_parse_blocks_releases_every_block_before_it_stops(ragged_index):
    references = []

    def generate_blocks():
        for index in range(200):
            content = b"1,2\n" * 1000 + (b"3\n" if index == ragged_index else b"")
            references.append(weakref.ref(block := np.frombuffer(content, np.uint8)))
            yield block

    with nullcontext() if ragged_index is None else pytest.raises(pa.ArrowInvalid):
        list(islice(parse_blocks(generate_blocks()), 60))
    # The suspended generator itself may hold the last one.
    assert references and not any(reference() is not None for reference in references[:-1])


def test_parse_blocks_raises_the_error_of_its_iterator():
    def generate_blocks():
        yield b'a,b\n1,"2\n'
        raise OSError("disk failure")

    with pytest.raises(OSError, match="disk failure"):
        list(parse_blocks(generate_blocks()))


def test_process_exits_with_a_suspended_parser():
    script = f"""
from itertools import repeat
from {parse_blocks.__module__} import parse_blocks
batches = parse_blocks(repeat(b"1,2\\n" * 10_000))
next(batches)
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=120).returncode == 0
