"""Runs a run's stored SQL, which is untrusted, with no access to files, the network or Python variables."""

import os
import threading
from functools import lru_cache

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.warehouse.limits import apply_limits

# For fewer rows than this, planning a feature query takes longer than running it unoptimised.
SMALL_INPUT_ROWS = 1_000
_CONNECTION_CACHE_SIZE = 16


def run_sandboxed(sql: str, **tables: pa.Table) -> pa.Table:
    """Run one SELECT over these tables and nothing else. It must process each `stay_id` separately."""
    run = _run_prepared if max(map(len, tables.values())) < SMALL_INPUT_ROWS else _run_optimised
    try:
        return run(sql, tables)
    except duckdb.OutOfMemoryException:
        return _run_in_halves(sql, tables)
    except duckdb.Error as error:
        raise SepsisError(f"The run's SQL failed: {str(error).splitlines()[0]}") from error


def _run_in_halves(sql: str, tables: dict[str, pa.Table]) -> pa.Table:
    stay_ids = pc.unique(next(iter(tables.values()))["stay_id"])
    if len(stay_ids) < 2:
        raise SepsisError("The run's SQL needs more memory, even for one stay. Raise SEPSIS_MEMORY_LIMIT.")
    return pa.concat_tables(
        run_sandboxed(
            sql, **{name: table.filter(pc.is_in(table["stay_id"], half)) for name, table in tables.items()}
        )
        for half in (stay_ids[: len(stay_ids) // 2], stay_ids[len(stay_ids) // 2 :])
    )


def _get_cache_key() -> tuple[object, ...]:
    """A connection serves one thread, and its limits cannot change once it is locked."""
    return threading.get_ident(), os.environ.get("SEPSIS_THREADS"), os.environ.get("SEPSIS_MEMORY_LIMIT")


def _run_optimised(sql: str, tables: dict[str, pa.Table]) -> pa.Table:
    connection = _get_connection(_get_cache_key())
    try:
        for name, table in tables.items():
            connection.register(name, table)
        return connection.sql(_parse_single_select(connection, sql)).to_arrow_table()
    finally:
        for name in tables:
            connection.unregister(name)


def _run_prepared(sql: str, tables: dict[str, pa.Table]) -> pa.Table:
    schemas = tuple((name, table.schema.remove_metadata()) for name, table in tables.items())
    connection = _get_prepared_connection(_get_cache_key(), sql, schemas)
    connection.begin()
    try:
        for name, table in tables.items():
            connection.from_arrow(table).insert_into(name)
        return connection.sql("execute stored_query").to_arrow_table()
    finally:
        connection.rollback()


@lru_cache(_CONNECTION_CACHE_SIZE)
def _get_connection(_key: object) -> duckdb.DuckDBPyConnection:
    return _connect()


@lru_cache(_CONNECTION_CACHE_SIZE)
def _get_prepared_connection(
    _key: object, sql: str, schemas: tuple[tuple[str, pa.Schema], ...]
) -> duckdb.DuckDBPyConnection:
    # DuckDB keeps a prepared plan only if it is unoptimised and reads tables of its own.
    connection = _connect("set threads = 1", "pragma disable_optimizer")
    for name, schema in schemas:
        connection.from_arrow(schema.empty_table()).create(name)
    connection.execute(f"prepare stored_query as {_parse_single_select(connection, sql).query}")
    return connection


def _connect(*settings: str) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(
        config={"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    )
    # With no temp_directory, patients' rows are never spilled to the working directory.
    connection.execute("set temp_directory = ''")
    connection.execute("set enable_external_access = false")
    apply_limits(connection)
    for setting in (*settings, "set python_enable_replacements = false", "set enable_progress_bar = false"):
        connection.execute(setting)
    connection.execute("set lock_configuration = true")
    return connection


def _parse_single_select(connection: duckdb.DuckDBPyConnection, sql: str) -> duckdb.Statement:
    statements = connection.extract_statements(sql)
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        types = [statement.type.name for statement in statements]
        raise SepsisError(f"A run's SQL must be a single SELECT; got {types}.")
    return statements[0]
