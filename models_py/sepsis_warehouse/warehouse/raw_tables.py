"""Fills the raw tables. A table whose files and settings have not changed is not read again."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial

import duckdb
import pyarrow as pa

from sepsis_warehouse.common import progress
from sepsis_warehouse.ingest.declared_tables import DeclaredTable
from sepsis_warehouse.ingest.raw_tables import RawTable
from sepsis_warehouse.ingest.readers.files import ProgressCallback
from sepsis_warehouse.ingest.readers.parallel import run_in_thread
from sepsis_warehouse.ingest.table_checks import check_repeated_files, check_table
from sepsis_warehouse.warehouse.build_state import compute_code_digest, compute_digest
from sepsis_warehouse.warehouse.database import quote_identifier, read_sql

# DuckDB writes whole row groups straight to the file; smaller inserts go through its write-ahead log first.
INSERT_ROWS = 2 * 122_880
# Part of each fingerprint, so that an upgrade of the readers reads the files again.
_READER_DIGEST = compute_code_digest("ingest")


def load_changed_tables(
    connection: duckdb.DuckDBPyConnection, tables: list[RawTable], description: str | None = None
) -> None:
    """Load those of `tables` that changed. With a `description`, show a progress bar."""
    stored = dict(connection.execute(read_sql("sql/intact_raw_tables.sql")).fetchall())
    changed = [table for table in tables if stored.get(table.relation) != _compute_files_fingerprint(table)]
    sizes = {table.relation: sum(file.size for file in table.files) for table in changed}
    connection.execute(
        "delete from meta.raw_tables where list_contains(?::varchar[], relation)", [list(sizes)]
    )
    for schema in {relation.partition(".")[0] for relation in sizes}:
        connection.execute(f"create schema if not exists {schema}")
    # Smallest first, so that an error in the table of stays is found at once.
    changed.sort(key=lambda table: sizes[table.relation])
    for table in changed:
        _create_table(connection, table)
    bar = progress.step(description, sum(sizes.values())) if description and changed else None
    with bar or nullcontext(lambda _: None) as advance:
        # One thread stores and checks rows while this one reads the next batch or the next table.
        tasks = (task for table in changed for task in _generate_tasks(connection, table, advance))
        list(run_in_thread(tasks, buffer_size=2, interrupt=connection.interrupt))


def _create_table(connection: duckdb.DuckDBPyConnection, table: RawTable) -> None:
    empty = connection.from_arrow(table.schema.empty_table())
    columns = ", ".join(
        f"{quote_identifier(name)} {data_type}"
        for name, data_type in zip(empty.columns, empty.types, strict=True)
    )
    connection.execute(f"create or replace table {table.relation} ({columns})")


def _generate_tasks(
    connection: duckdb.DuckDBPyConnection, table: RawTable, advance: ProgressCallback
) -> Iterator[Callable[[], None]]:
    """Read `table`, and yield the calls that store it. Only those calls use `connection`."""

    def insert_rows(rows: pa.Table) -> None:
        # A registered table would stay in memory until the transaction ends.
        connection.from_arrow(rows).insert_into(table.relation)

    rows_read, pending = 0, None
    for count, rows in table.read(advance):
        rows_read += count
        pending = rows if pending is None else pa.concat_tables([pending, rows])
        while len(pending) >= INSERT_ROWS:
            yield partial(insert_rows, pending[:INSERT_ROWS])
            pending = pending[INSERT_ROWS:]
    if pending is not None:
        yield partial(insert_rows, pending)
    yield partial(_check_and_record_table, connection, table, rows_read)


def _check_and_record_table(connection: duckdb.DuckDBPyConnection, table: RawTable, rows_read: int) -> None:
    if table.declaration and table.files:
        check_repeated_files(connection, table)
        check_table(connection, table.declaration, table.path)
    connection.execute(
        read_sql("sql/record_raw_table.sql", relation=table.relation),
        [rows_read, _compute_files_fingerprint(table), compute_selection_digest(table.declaration)],
    )


def drop_raw_schema(connection: duckdb.DuckDBPyConnection, schema: str) -> None:
    """Drop the tables that the loader created in `schema`, and none of the user's."""
    query = "delete from meta.raw_tables where starts_with(relation, ?) returning relation"
    for (relation,) in connection.execute(query, [f"{schema}."]).fetchall():
        connection.execute(f"drop table if exists {relation}")


def compute_selection_digest(declaration: DeclaredTable | None) -> str | None:
    """Hash the columns and items that are kept of a table."""
    if not declaration:
        return None
    return compute_digest([column.name for column in declaration.columns], declaration.keep)


def _compute_files_fingerprint(table: RawTable) -> str:
    stamps = [(file.path, file.stamp) for file in table.files]
    columns = table.schema.names, table.schema.types
    return compute_digest(_READER_DIGEST, columns, table.declaration, table.settings, stamps)
