"""Errors in raw tables that must stop a build before any model runs."""

from collections.abc import Iterable
from itertools import accumulate

import duckdb

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.declared_tables import DeclaredTable
from sepsis_warehouse.ingest.queries import read_sql
from sepsis_warehouse.ingest.raw_tables import RawTable
from sepsis_warehouse.ingest.readers.encodings import escape_control_characters


def check_table(connection: duckdb.DuckDBPyConnection, table: DeclaredTable, path: str) -> None:
    """Apply the checks that need no other table."""
    queries = (read_sql(f"check_{key}").format(*arguments) for key, arguments in table.checks.items())
    _raise_first_error(connection, table, path, queries)


def check_table_in_release(connection: duckdb.DuckDBPyConnection, table: DeclaredTable, path: str) -> None:
    """Apply the checks that need all the tables of the release."""
    queries = list(table.error_queries)
    if table.needs_rows_if:
        is_empty = f"exists (from meta.raw_tables where relation = '{table.relation}' and rows_read = 0)"
        queries.insert(
            0, f"{read_sql('check_needs_rows').format('')} and {is_empty} and ({table.needs_rows_if})"
        )
    _raise_first_error(connection, table, path, queries)


def _raise_first_error(
    connection: duckdb.DuckDBPyConnection, table: DeclaredTable, path: str, queries: Iterable[str]
) -> None:
    """Each query selects messages, and refers to the table as `this`."""
    for query in queries:
        statement = f"with this as not materialized (from {table.relation}) from ({query}) order by 1 limit 1"
        for (message,) in connection.execute(statement).fetchall():
            raise SepsisError(f"{path} {escape_control_characters(message)}")


def check_repeated_files(connection: duckdb.DuckDBPyConnection, table: RawTable) -> None:
    """Reject a part of a table that is a copy of another, or an earlier export of the same rows."""
    if len(table.row_counts) < 2:
        return
    parameters = {"relation": table.relation, "first_rows": list(accumulate(table.row_counts, initial=0))}
    for index, other_index in connection.execute(read_sql("repeated_files"), parameters).fetchall():
        raise SepsisError(
            f"Most rows of {table.files[index].path} are also in {table.files[other_index].path}. "
            "Give each row once: keep one of these files."
        )
