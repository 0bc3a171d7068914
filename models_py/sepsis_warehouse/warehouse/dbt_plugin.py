"""The dbt-duckdb plugin that profiles.yml names. It lets plain `dbt run` read raw files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.flags import get_flags
from dbt_common.exceptions import DbtRuntimeError

from sepsis_warehouse.common import resources
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.registry import read_source_environment
from sepsis_warehouse.ingest.units import parse_units
from sepsis_warehouse.warehouse import database, summary
from sepsis_warehouse.warehouse.limits import apply_limits, enable_early_spilling
from sepsis_warehouse.warehouse.loading import load_raw_tables

# Sent by the hooks in dbt_project/macros/warehouse/hooks.sql.
LOAD_STATEMENT = "call load_raw_files()"
SUMMARY_STATEMENT = "call summarise_build()"


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        resources.set_project_directory(Path(get_flags().PROJECT_DIR))
        self.snapshot_before_load = summary.Snapshot()
        if (db := self.creds.path) != ":memory:":  # type: ignore[union-attr]
            # dbt would report a locked or invalid file with a traceback.
            with _raise_as_dbt_error():
                database.open_database(database.resolve_output_path(db), read_only=False).close()

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        database.set_database_name(conn)
        with _raise_as_dbt_error():
            apply_limits(conn)
        # By default most tables go to the write-ahead log, and again to a checkpoint after each model.
        conn.execute("set write_buffer_row_group_count = 1; set checkpoint_threshold = '1GB'")
        if database.get_format_version(conn) != database.FORMAT_VERSION:
            # Models read the dictionary as they compile, and `dbt compile` runs no hooks.
            load_raw_tables(conn)

    def modify_cursor(self, cursor: duckdb.DuckDBPyConnection) -> HookCursor:
        enable_early_spilling(cursor)
        return HookCursor(cursor, self)


class HookCursor:
    """Runs the hooks' two statements in Python, on dbt's main thread.

    A UDF would usually run on one of DuckDB's threads, and ignore Ctrl-C until every file was read.
    """

    def __init__(self, cursor: duckdb.DuckDBPyConnection, plugin: Plugin) -> None:
        self._cursor, self._plugin = cursor, plugin

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cursor, name)

    def execute(self, sql: str, *bindings: Any) -> duckdb.DuckDBPyConnection:
        if sql.rstrip().endswith(LOAD_STATEMENT):
            self._plugin.snapshot_before_load = summary.read_snapshot(self._cursor)
            with _raise_as_dbt_error():
                units = parse_units([os.environ.get("SEPSIS_UNITS", "")])
                dictionary = os.environ.get("SEPSIS_DICTIONARY_DIR") or None
                load_raw_tables(self._cursor, units=units, dictionary=dictionary, **read_source_environment())
            return self._cursor.execute("select 1")
        if sql.rstrip().endswith(SUMMARY_STATEMENT):
            sources = list(read_source_environment())
            notes = summary.build_notes(self._cursor, self._plugin.snapshot_before_load, sources)
            return self._cursor.execute("select unnest(?::varchar[]) as note", [notes])
        return self._cursor.execute(sql, *bindings)


@contextmanager
def _raise_as_dbt_error() -> Iterator[None]:
    try:
        yield
    except (SepsisError, OSError) as error:
        raise DbtRuntimeError(str(error)) from error
