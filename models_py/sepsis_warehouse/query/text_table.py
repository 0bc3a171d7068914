"""Rows as aligned text, with control characters escaped."""

import re
from typing import BinaryIO

import duckdb
from rich.cells import cell_len

from sepsis_warehouse.common.csv_export import is_numeric_type
from sepsis_warehouse.common.progress import console


def write_text_table(rows: duckdb.DuckDBPyRelation, file: BinaryIO, max_rows: int) -> None:
    """Write the first `max_rows` rows. No column is truncated or omitted, and NULL is blank."""
    as_text = ", ".join(f"cast(#{index + 1} as varchar)" for index in range(len(rows.columns)))
    fetched = rows.project(as_text).limit(max_rows + 1).fetchall()
    if rows.columns == ["explain_key", "explain_value"]:
        file.write("".join(plan for _, plan in fetched).encode())
        return
    lines = [
        [_escape_control_characters(cell or "") for cell in row]
        for row in (rows.columns, *fetched[:max_rows])
    ]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    is_numeric = list(map(is_numeric_type, rows.types))
    for line in lines:
        cells = map(_pad_cell, line, widths, is_numeric, strict=True)
        file.write(("  ".join(cells).rstrip() + "\n").encode())
    file.flush()
    if not fetched:
        console.print("No rows.")
    elif len(fetched) > max_rows:
        console.print(f"Only the first {max_rows:,} rows are shown. Raise --max-rows, or use --format csv.")


def _escape_control_characters(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def _pad_cell(text: str, width: int, is_numeric: bool) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if is_numeric else text + padding
