"""Reads hourly files in batches. Small files are concatenated, which is many times faster than one by one."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

import numpy as np
import pyarrow as pa

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.hourly.columns import COLUMNS
from sepsis_warehouse.ingest.hourly.files import HourlyFiles
from sepsis_warehouse.ingest.readers.columns import ROW_NUMBER
from sepsis_warehouse.ingest.readers.csv_text import Header, find_header
from sepsis_warehouse.ingest.readers.files import ProgressCallback, RawFile
from sepsis_warehouse.ingest.readers.tables import read_header, read_table

FILE_INDEX = "file_index"
SMALL_FILE_BYTES = 2**20
# By suffix, as a fraction of SMALL_FILE_BYTES.
_SIZE_LIMITS = {"gz": 1 / 20, "parquet": 0}
CONCATENATED_BYTES = 16 * 2**20
# Smaller batches are concatenated, since each query takes milliseconds to plan.
MIN_BATCH_ROWS = 200_000

# A header, whether numbers have a comma, and a counter that limits the size of a group.
_GroupKey = tuple[Header, bool, int]


def read_batches(selection: HourlyFiles, advance: ProgressCallback | None) -> Iterator[pa.Table]:
    """Typed rows in order, with ROW_NUMBER and FILE_INDEX, which is an index into `selection.files`."""
    pending, row_count = [], 0
    for key, group in groupby(_open_files(selection), lambda entry: entry[0]):
        bodies = {index: body for _, index, body in group}
        for rows in _read_group(selection.files, key[0] if key else None, bodies, advance):
            pending.append(rows)
            if (row_count := row_count + len(rows)) >= MIN_BATCH_ROWS:
                yield pa.concat_tables(pending)
                pending, row_count = [], 0
    if row_count:
        yield pa.concat_tables(pending)


def _open_files(selection: HourlyFiles) -> Iterator[tuple[_GroupKey | None, int, bytes]]:
    """The key, index and body of each accepted file. One without a key must be read separately."""
    header, byte_count = None, 0
    for index, file in enumerate(selection.files):
        size_limit = _SIZE_LIMITS.get(file.path.rpartition(".")[2].lower(), 1) * SMALL_FILE_BYTES
        is_small = file.size < size_limit
        names: tuple[str, ...] | SepsisError
        try:
            data = file.read_all_chunks() if is_small else b""
            if is_small and not (header and header.prefix.endswith(b"\n") and data.startswith(header.prefix)):
                header = find_header(data, COLUMNS, file.path)
            names = header.names if is_small and header else read_header(file, COLUMNS)
        except SepsisError as error:
            names = error
        if not selection.accept_header(file, names):
            continue
        key, body = None, b""
        if is_small and header:
            body, byte_count = _normalize_line_ends(data[len(header.prefix) :]), byte_count + len(data)
            quoted = b"".join(body.split(b'"')[1::2]) if b'"' in body else b""
            has_comma = b"," in (quoted if header.delimiter == "," else body)
            # In a group, every row is one line, and files cannot differ in their decimal mark.
            if b"\n" not in quoted and not (has_comma and b"." in body):
                key = (header, has_comma, byte_count // CONCATENATED_BYTES)
        yield key, index, body if key else b""


def _normalize_line_ends(lines: bytes) -> bytes:
    if b"\r" in lines:
        lines = lines.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return lines if lines.endswith(b"\n") else lines + b"\n"


def _read_group(
    files: list[RawFile], header: Header | None, bodies: dict[int, bytes], advance: ProgressCallback | None
) -> Iterator[pa.Table]:
    if header:
        # If this fails, the files are read separately, so that the error names its own file and line.
        with suppress(SepsisError):
            batches = list(_read_concatenated(header, bodies))
            if advance:
                advance(sum(files[index].size for index in bodies))
            yield from batches
            return
    for index in bodies:
        for _, rows in read_table(files[index], COLUMNS, keep_row_numbers=True, advance=advance):
            yield rows.append_column(FILE_INDEX, pa.repeat(index, len(rows)))


def _read_concatenated(header: Header, bodies: dict[int, bytes]) -> Iterator[pa.Table]:
    content = b"".join([_normalize_line_ends(header.prefix), *bodies.values()])
    file = RawFile("concatenated files", "", len(content), content=content)
    starts = np.cumsum([0, *(body.count(b"\n") for body in bodies.values())])
    for _, rows in read_table(file, COLUMNS, keep_row_numbers=True):
        numbers = rows[ROW_NUMBER].to_numpy()
        positions = np.searchsorted(starts, numbers - header.line_count) - 1
        rows = rows.drop_columns(ROW_NUMBER).append_column(ROW_NUMBER, pa.array(numbers - starts[positions]))
        yield rows.append_column(FILE_INDEX, pa.array(np.array(list(bodies))[positions]))
