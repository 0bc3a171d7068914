"""DuckDB's thread and memory limits."""

import os

import duckdb

from sepsis_warehouse.common.errors import SepsisError

# Enough to build the full databases, spilling to disk. DuckDB's default is 80% of the machine's memory.
MEMORY_BYTES = 5 * 10**9
# Reading finished marts needs less, which leaves the rest to the models.
READING_MEMORY_BYTES = 10**9
# With more threads than this, both limits grow in proportion.
BASE_THREAD_COUNT = 5
MAX_THREADS = 1024
OPERATOR_MEMORY_FRACTION = 0.2


def apply_limits(connection: duckdb.DuckDBPyConnection, memory_bytes: int = MEMORY_BYTES) -> None:
    """Apply SEPSIS_THREADS and SEPSIS_MEMORY_LIMIT. The default memory limit comes from `memory_bytes`."""
    _set_from_environment(connection, "threads")
    [(max_bytes, threads)] = connection.execute(
        "select parse_formatted_bytes(current_setting('memory_limit')), current_setting('threads')"
    ).fetchall()
    default_bytes = min(max_bytes, memory_bytes * max(threads, BASE_THREAD_COUNT) // BASE_THREAD_COUNT)
    connection.execute(f"set memory_limit = '{default_bytes}B'")
    _set_from_environment(connection, "memory_limit")


def enable_early_spilling(cursor: duckdb.DuckDBPyConnection) -> None:
    """A large aggregation needs free memory to start spilling, and by default starts when there is none."""
    [(limit,)] = cursor.execute("select parse_formatted_bytes(current_setting('memory_limit'))").fetchall()
    cursor.execute(f"set operator_memory_limit = '{int(limit * OPERATOR_MEMORY_FRACTION)}B'")


def get_thread_limit() -> int | None:
    """Return SEPSIS_THREADS, if it is set."""
    if not (value := os.environ.get("SEPSIS_THREADS", "").strip()):
        return None
    if not value.isdecimal() or not 1 <= int(value) <= MAX_THREADS:
        raise SepsisError(f"SEPSIS_THREADS cannot be {value!r}: expected an integer from 1 to {MAX_THREADS}.")
    return int(value)


def _set_from_environment(connection: duckdb.DuckDBPyConnection, setting: str) -> None:
    variable = f"SEPSIS_{setting.upper()}"
    if value := os.environ.get(variable):
        try:
            connection.execute(f"set {setting} = ?", [value])
        except duckdb.Error as error:
            raise SepsisError(f"{variable} cannot be {value!r}: {error}") from error
