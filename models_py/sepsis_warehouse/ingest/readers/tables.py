"""Tables from CSV, CSV.gz or Parquet files, as streams of typed batches."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

import pyarrow as pa

from sepsis_warehouse.ingest.readers.cell_types import CellParser, DistinctCells, get_evidence
from sepsis_warehouse.ingest.readers.columns import (
    ROW_NUMBER,
    Column,
    ItemFilter,
    append_row_numbers,
    match_header,
)
from sepsis_warehouse.ingest.readers.csv_text import find_header, format_line, read_csv
from sepsis_warehouse.ingest.readers.files import ProgressCallback, RawFile
from sepsis_warehouse.ingest.readers.parquet import open_parquet, read_parquet
from sepsis_warehouse.ingest.readers.text_cells import TextSelector, drop_empty_rows

DATA_SUFFIX = re.compile(r"\.((psv|csv|tsv)(\.gz)?|parquet)$", re.IGNORECASE)

# Files, each with the columns that are read from it.
Scope = Sequence[tuple[RawFile, Sequence[Column]]]


def _read_stored_names(file: RawFile, columns: Sequence[Column]) -> tuple[str, ...]:
    if not file.has_suffix(".parquet"):
        return find_header(next(file.read_chunks(2**16), b""), columns, file.path).names
    with open_parquet(file) as parquet:
        return tuple(parquet.schema_arrow.names)


def read_header(file: RawFile, columns: Sequence[Column]) -> tuple[str, ...]:
    """The file's column names, followed by those that only its Hive partition has."""
    names = _read_stored_names(file, columns)
    return names + tuple(name for name, _ in file.partition if name not in names)


def format_location(file: RawFile, columns: Sequence[Column], row_number: int) -> str:
    """The file and line of a ROW_NUMBER, for an error. It reads a text file again, up to that row."""
    # The RawFile of an in-memory table has no bytes.
    if file.has_suffix(".parquet") or not file.size:
        return f"{file.path}, row {row_number}"
    return format_line(file, columns, row_number)


def read_text(
    file: RawFile,
    columns: Sequence[Column],
    item_filter: ItemFilter | None = None,
    advance: ProgressCallback | None = None,
) -> Iterator[tuple[int, pa.Table]]:
    """Yield the count of non-empty rows in each batch, and the result of `TextSelector.select_text`."""
    names = _read_stored_names(file, columns)
    constants = {name: pa.scalar(value, pa.string()) for name, value in file.partition if name not in names}
    header = [*names, *constants]
    matches = match_header(columns, header, file.path)
    selector = TextSelector(header, matches, partial(format_location, file, columns))
    indices = sorted(index for index in set().union(*matches.values()) if index < len(names))
    for rows in map(
        drop_empty_rows,
        read_parquet(file, indices, advance)
        if file.has_suffix(".parquet")
        else read_csv(file, columns, indices, advance),
    ):
        for index, value in enumerate(constants.values(), len(names)):
            rows = rows.append_column(str(index), pa.repeat(value, len(rows)))
        yield len(rows), selector.select_text(rows, item_filter)


def create_parser(
    file: RawFile,
    columns: Sequence[Column],
    scopes: Sequence[Scope] = (),
    item_filter: ItemFilter | None = None,
) -> CellParser:
    """It resolves an ambiguous number or date by the whole file, or else by each of `scopes` in turn."""

    def find_evidence(macro: str) -> Iterator[set[str]]:
        for scope in ([(file, columns)], *scopes):
            yield {
                evidence
                for scope_file, scope_columns in scope
                for _, rows in read_text(scope_file, scope_columns, item_filter)
                if (cells := DistinctCells(rows, scope_columns, macro)).arrays
                for evidence in get_evidence(cells.run_macro(""))
            }

    return CellParser(partial(format_location, file, columns), find_evidence)


def read_table(
    file: RawFile,
    columns: Sequence[Column],
    *,
    item_filter: ItemFilter | None = None,
    scopes: Sequence[Scope] = (),
    keep_row_numbers: bool = False,
    keep_dictionaries: bool = False,
    advance: ProgressCallback | None = None,
) -> Iterator[tuple[int, pa.Table]]:
    """Yield, in the file's order, the count of rows in each batch and the typed rows that are kept."""
    parser = create_parser(file, columns, scopes, item_filter)
    for row_count, text in read_text(file, columns, item_filter, advance):
        rows = parser.parse_batch(text, columns, keep_dictionaries=keep_dictionaries)
        rows = item_filter.filter_typed_ids(rows) if item_filter else rows
        yield row_count, rows if keep_row_numbers else rows.drop_columns(ROW_NUMBER)


def convert_table(table: pa.Table, columns: Sequence[Column], file: RawFile) -> pa.Table:
    """`columns` and ROW_NUMBER of an in-memory table, which errors name as `file`."""
    parser, header = CellParser(partial(format_location, file, columns)), table.column_names
    selector = TextSelector(header, match_header(columns, header, file.path), parser.format_location)
    rows = append_row_numbers(table.rename_columns(list(map(str, range(len(header))))), len(table))
    return parser.parse_batch(selector.select_text(drop_empty_rows(rows)), columns)
