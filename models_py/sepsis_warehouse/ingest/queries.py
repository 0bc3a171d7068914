"""Runs the queries in `sql/` over Arrow tables, in one in-memory database per process."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import duckdb
import pyarrow as pa


@cache
def read_sql(name: str) -> str:
    return (Path(__file__).parent / "sql" / f"{name}.sql").read_text(encoding="utf-8")


@cache
def _open_database() -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(
        config={"threads": 1, "temp_directory": "", "autoinstall_known_extensions": False}
    )
    return database.execute(read_sql("cell_types") + read_sql("hourly_macros"))


def run_query(sql: str, parameters: Mapping[str, object] | None = None, **tables: pa.Table) -> pa.Table:
    try:
        with _open_database().cursor() as cursor:
            for name, table in tables.items():
                cursor.register(name, table)
            return cursor.sql(sql, params=parameters).to_arrow_table()
    except RuntimeError as error:
        # DuckDB replaces KeyboardInterrupt with this error, and does not chain the two.
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise
