"""Delimited text as batches of untyped cells.

Arrow's streaming reader parses it. Polars is faster, but pads short rows and, when it reads only some
columns, truncates long rows and drops those between two stray quotes, all without an error.
"""

import codecs
import csv
import math
import re
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.readers.columns import Column, append_row_numbers, normalize_column_name
from sepsis_warehouse.ingest.readers.encodings import is_wide_encoding
from sepsis_warehouse.ingest.readers.files import ProgressCallback, RawFile
from sepsis_warehouse.ingest.readers.read_ahead import parse_blocks

MAX_ROW_BYTES = 2**20
MAX_TITLE_LINES = 50
BATCH_BYTES = 24 * 2**20
DELIMITERS = ",|\t;"


@dataclass(frozen=True)
class Header:
    names: tuple[str, ...]
    delimiter: str
    # The header line and every line above it.
    prefix: bytes

    @property
    def line_count(self) -> int:
        return len(self.prefix.splitlines())


def find_header(start: bytes, columns: Sequence[Column], path: str) -> Header:
    """The first line of `start` that names the most columns."""
    if not start.removeprefix(codecs.BOM_UTF8).strip():
        raise SepsisError(f"{path} is empty.")
    expected = set().union(*(column.spellings for column in columns))
    best, best_count, end = None, 0, 0
    for line in start[: 2**18].splitlines(keepends=True)[:MAX_TITLE_LINES]:
        end += len(line)
        text = line[: csv.field_size_limit()].decode("utf-8-sig", errors="replace")
        for delimiter in DELIMITERS:
            names = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
            if (count := len(expected.intersection(map(normalize_column_name, names)))) > best_count:
                best, best_count = Header(tuple(names), delimiter, start[:end]), count
        if best_count >= sum(not column.is_optional for column in columns) > 1:
            break
    if best is None and is_wide_encoding(start):
        raise SepsisError(f"{path} is not text, or is UTF-16 with no byte-order mark. Save it as CSV UTF-8.")
    if best is None:
        examples = ", ".join(column.name for column in columns[:4])
        raise SepsisError(f"{path} has no header: no line near its top names columns such as {examples}.")
    return best


class _LineBlocks:
    """The lines below a file's header, in blocks of whole lines and at most twice MAX_ROW_BYTES."""

    def __init__(
        self, file: RawFile, columns: Sequence[Column], advance: ProgressCallback | None = None
    ) -> None:
        chunks = file.read_chunks(MAX_ROW_BYTES, advance)
        start = next(chunks, b"")
        self.header = find_header(start, columns, file.path)
        self.line_count, self._path = self.header.line_count, file.path
        self._newline = b"\r" if self.header.prefix.endswith(b"\r") else b"\n"
        # A quote that is open at the end includes these line breaks, which leaves fewer rows than lines.
        self._chunks = chain([start[len(self.header.prefix) :]], chunks, [self._newline * 2])

    def __iter__(self) -> Iterator[bytes]:
        partial_line = b""
        for chunk in self._chunks:
            first, end = chunk.find(self._newline), chunk.rfind(self._newline) + 1
            if len(partial_line) + (first if end else len(chunk)) > MAX_ROW_BYTES:
                location = f"{self._path}, line {self.line_count + 1}"
                raise SepsisError(f"{location}: the row is longer than {MAX_ROW_BYTES:,} bytes.")
            if end:
                yield self._strip_padding(b"".join([partial_line, memoryview(chunk)[:end]]))
            partial_line = chunk[end:] if end else partial_line + chunk

    def _strip_padding(self, lines: bytes) -> bytes:
        """Arrow parses a line of spaces as a short row, and a quote after a space as text."""
        delimiter, codes = self.header.delimiter.encode(), np.frombuffer(lines, np.uint8)
        line_ends = np.flatnonzero(codes == self._newline[0])
        self.line_count += len(line_ends)
        edges = codes[np.append(0, line_ends[:-1] + 1)], codes[line_ends - 1]
        # The regular expression is slow, and can match only a line that starts and ends with padding.
        if np.logical_and(*((edge <= ord(" ")) | (edge == delimiter[0]) for edge in edges)).any():
            blank_line = b"%b[ \t\0\x1a%b]+(?=[\r\n])" % (self._newline, re.escape(delimiter))
            lines = re.sub(blank_line, self._newline, self._newline + lines)[1:]
        if delimiter + b" " in self.header.prefix:
            lines = re.sub(re.escape(delimiter) + b' +"', delimiter + b'"', lines)
        return lines


def read_csv(
    file: RawFile, columns: Sequence[Column], indices: Sequence[int], advance: ProgressCallback | None
) -> Generator[pa.Table]:
    """Batches of ROW_NUMBER and the columns at `indices`, named by index. The text is not yet decoded."""
    blocks, included = _LineBlocks(file, columns, advance), list(map(str, indices))
    header, names = blocks.header, list(map(str, range(len(blocks.header.names))))
    batches = parse_blocks(
        iter(blocks),
        ReadOptions(column_names=names, use_threads=False, block_size=8 * MAX_ROW_BYTES),
        ParseOptions(delimiter=header.delimiter, newlines_in_values=True, ignore_empty_lines=False),
        ConvertOptions(
            column_types=dict.fromkeys(included, pa.string()), include_columns=included, check_utf8=False
        ),
    )
    pending: list[pa.RecordBatch] = []
    pending_bytes, last_row = 0, header.line_count
    try:
        for batch in batches:
            # The two empty lines that _LineBlocks appends join the batch before them.
            if len(batch) > 2 and pending_bytes >= BATCH_BYTES:
                yield append_row_numbers(pa.Table.from_batches(pending), last_row)
                pending, pending_bytes = [], 0
            pending.append(batch)
            last_row, pending_bytes = last_row + len(batch), pending_bytes + batch.get_total_buffer_size()
    except pa.ArrowInvalid as error:
        if not (ragged_row := re.search(r"Row #(\d+): Expected \d+ columns, got (\d+)", str(error))):
            _check_quotes(file, columns)
            raise SepsisError(f"{file.path} cannot be read as CSV: {error}") from error
        location = format_line(file, columns, header.line_count + int(ragged_row[1]))
        raise SepsisError(
            f"{location}: the header has {len(names)} fields, but this row has {ragged_row[2]}."
        ) from None
    finally:
        batches.close()
    if last_row != blocks.line_count:
        _check_quotes(file, columns)
    if pending:
        yield append_row_numbers(pa.Table.from_batches(pending), last_row)


def format_line(file: RawFile, columns: Sequence[Column], row_number: int) -> str:
    return f"{file.path}, line {row_number + _check_quotes(file, columns, row_number)}"


def _check_quotes(file: RawFile, columns: Sequence[Column], last_row: float = math.inf) -> int:
    """Reject an unclosed quote, which Arrow reads as one long cell, in the rows up to `last_row`.

    Returns the number of line breaks within the cells before that row.
    """
    blocks, line_break_count = _LineBlocks(file, columns), 0
    line_numbers: list[int] = []

    def read_quoted_lines() -> Iterator[str]:
        lines = chain.from_iterable(block.splitlines(keepends=True) for block in blocks)
        for number, line in enumerate(lines, blocks.header.line_count + 1):
            if not line_numbers and number - line_break_count > last_row:
                return
            if line_numbers or b'"' in line:
                line_numbers.append(number)
                yield line.decode("latin-1")

    reader = csv.reader(read_quoted_lines(), delimiter=blocks.header.delimiter, strict=True)
    while True:
        try:
            if next(reader, None) is None:
                return line_break_count
        except csv.Error as error:
            # Within one line, text after a closing quote is harmless.
            if len(line_numbers) > 1:
                raise SepsisError(
                    f"{file.path}, line {line_numbers[0]}: a quote is unclosed ({error})."
                ) from None
        if line_numbers[0] - line_break_count < last_row:
            line_break_count += len(line_numbers) - 1
        line_numbers.clear()
