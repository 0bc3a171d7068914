"""Reads records in the PhysioNet 2019 challenge's format: a file per stay, or files with a patient column.

The queries in `sql/` assign typed rows to stays, convert their units and check them.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

import pyarrow as pa

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.common.progress import console
from sepsis_warehouse.ingest.hourly.batching import FILE_INDEX, read_batches
from sepsis_warehouse.ingest.hourly.columns import CHALLENGE_COLUMNS, COLUMNS, SCHEMA
from sepsis_warehouse.ingest.hourly.files import HourlyFiles, find_hourly_files
from sepsis_warehouse.ingest.hourly.unit_check import check_units, get_checked_columns
from sepsis_warehouse.ingest.queries import read_sql, run_query
from sepsis_warehouse.ingest.readers.columns import ROW_NUMBER
from sepsis_warehouse.ingest.readers.encodings import escape_control_characters
from sepsis_warehouse.ingest.readers.files import RawFile
from sepsis_warehouse.ingest.readers.parallel import run_in_thread
from sepsis_warehouse.ingest.readers.tables import convert_table, format_location
from sepsis_warehouse.ingest.units import Unit, resolve_stated_units

__all__ = ["CHALLENGE_COLUMNS", "convert_batches", "read_challenge", "read_table_records"]


def read_challenge(path: str | Path, *, units: Mapping[str, str] | None = None) -> pa.Table:
    """Read a directory, a zip, one stay's file, or a combined file with a patient column.

    Returns one row per input row, in the order of the files and of the rows within them: `stay_id`,
    `hospital`, `file_name`, `row_number` (from 0 within the stay), then the 41 challenge columns.
    `units`, such as {"Creatinine": "umol/L"}, names the columns to convert to the challenge's units.
    """
    stated_units = resolve_stated_units(units)
    with find_hourly_files(Path(path)) as selection:
        return pa.concat_tables(convert_batches(selection, read_batches(selection, None), stated_units))


def read_table_records(table: pa.Table, *, units: Mapping[str, str] | None = None) -> pa.Table:
    """`read_challenge` for a DataFrame's columns, which are treated as a file named stay.csv."""
    file = RawFile("The DataFrame", "stay.csv")
    selection, rows = HourlyFiles(Path(file.path), [file]), convert_table(table, COLUMNS, file)
    selection.accept_header(file, tuple(table.column_names))
    batches = [rows.append_column(FILE_INDEX, pa.repeat(0, len(rows)))] if len(rows) else []
    return pa.concat_tables(convert_batches(selection, batches, resolve_stated_units(units)))


def convert_batches(
    selection: HourlyFiles, batches: Iterable[pa.Table], units: Mapping[str, Unit]
) -> Iterator[pa.Table]:
    """The rows of `read_challenge`, in batches. Errors in stays and units are raised after the last batch."""
    files, summaries = selection.create_file_table(), []

    def convert_batch(index: int, rows: pa.Table) -> pa.Table:
        parameters = {"batch_index": index, "checked_columns": get_checked_columns()}
        summaries.append(run_query(read_sql("stay_summaries"), parameters, hourly_rows=rows, files=files))
        keys = run_query(
            read_sql("row_keys"), {"batch_index": index}, stay_summaries=pa.concat_tables(summaries)
        )
        values = (
            units[name].convert_values(rows[name]) if name in units else rows[name]
            for name in CHALLENGE_COLUMNS
        )
        return pa.table([*keys.columns, *values], schema=SCHEMA)

    # One thread runs a batch's queries while this one reads the next batch.
    yield from run_in_thread((partial(convert_batch, *each) for each in enumerate(batches)), buffer_size=1)
    indices_with_rows = {index for summary in summaries for index in summary[FILE_INDEX].to_pylist()}
    selection.check_row_presence(indices_with_rows)
    stay_summaries = pa.concat_tables(summaries)
    for error in run_query(read_sql("stay_errors"), stay_summaries=stay_summaries).to_pylist():
        message = escape_control_characters(error["message"])
        if row_number := error[ROW_NUMBER]:
            message = f"{format_location(selection.files[error[FILE_INDEX]], COLUMNS, row_number)}: {message}"
        raise SepsisError(message)
    check_units(stay_summaries, units, selection)
    for note in selection.format_notes(len(indices_with_rows)):
        console.print(note)
