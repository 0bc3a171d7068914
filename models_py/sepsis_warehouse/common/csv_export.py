"""CSV that is safe to open in a spreadsheet."""

import re
from typing import BinaryIO

import duckdb
import pyarrow as pa
import pyarrow.csv

_NUMERIC_TYPE = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(\d+, ?\d+\)")
_FORMULA = r"^(\s*[-=+@]|[\t\r])"
_PLAIN_NUMBER = r"[-+]?[0-9]+(\.[0-9]+)?"


def is_numeric_type(column_type: object) -> bool:
    return bool(_NUMERIC_TYPE.fullmatch(str(column_type)))


def write_csv(rows: duckdb.DuckDBPyRelation, file: BinaryIO) -> None:
    """Write `rows` with an apostrophe before any cell or header that a spreadsheet would run as a formula."""
    expressions = [
        f"#{position}"
        if is_numeric_type(column_type) or str(column_type) == "BOOLEAN"
        else _escape_csv_formula(f"cast(#{position} as varchar)")
        for position, column_type in enumerate(rows.types, 1)
    ]
    names = [re.sub(_FORMULA, r"'\1", name) for name in rows.columns]
    with rows.project(", ".join(expressions)).to_arrow_reader(16_384) as batches:
        schema = pa.schema(zip(names, batches.schema.types, strict=True))
        with pyarrow.csv.CSVWriter(file, schema) as writer:
            for batch in batches:
                writer.write_batch(batch.rename_columns(names))


def _escape_csv_formula(text: str) -> str:
    """Wrap the SQL expression `text`."""
    is_formula = f"regexp_matches({text}, '{_FORMULA}') and not regexp_full_match({text}, '{_PLAIN_NUMBER}')"
    return f"case when {is_formula} then '''' || {text} else {text} end"
