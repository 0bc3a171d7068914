"""Loads the dictionary and the sources' raw files into the tables that dbt's sources name."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from types import ModuleType

import duckdb
import pyarrow as pa

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.declared_tables import read_declared_tables
from sepsis_warehouse.ingest.dictionary import Tables, read_dictionary, read_dictionary_overrides
from sepsis_warehouse.ingest.raw_tables import RawRelease, RawTable, ReadingSettings, create_memory_table
from sepsis_warehouse.ingest.registry import (
    SOURCES,
    SourcePaths,
    resolve_source_directories,
)
from sepsis_warehouse.ingest.table_checks import check_table_in_release
from sepsis_warehouse.warehouse.database import fetch_column, read_sql, transaction
from sepsis_warehouse.warehouse.migrations import migrate_warehouse
from sepsis_warehouse.warehouse.raw_tables import (
    compute_selection_digest,
    drop_raw_schema,
    load_changed_tables,
)

MAX_STAY_ID = 10**15 - 1
# Holds the rows of the user's dictionary files.
OVERRIDES_SCHEMA = "own_dictionary"


def load_raw_tables(
    connection: duckdb.DuckDBPyConnection,
    *,
    units: Mapping[str, str] | None = None,
    dictionary: str | Path | Tables | None = None,
    **sources: SourcePaths,
) -> None:
    """Load the dictionary and the `sources` in one transaction. `dictionary` holds the user's overrides."""
    directories = resolve_source_directories(sources)
    if isinstance(dictionary, str | Path):
        dictionary = read_dictionary_overrides(Path(dictionary).expanduser())
    overrides = _read_stored_overrides(connection, directories) if dictionary is None else dictionary
    settings = ReadingSettings(read_dictionary(overrides), units or {})
    with ExitStack() as stack:
        releases = {
            name: _import_reader(name).open_releases(SOURCES[name], paths, settings, stack)
            for name, paths in directories.items()
        }
        _store_releases(connection, releases, settings, overrides)


def load_empty_tables(connection: duckdb.DuckDBPyConnection, sources: Iterable[str]) -> None:
    """Load the dictionary, and create the raw tables of `sources` without rows."""
    settings = ReadingSettings(read_dictionary())
    releases = {name: _import_reader(name).create_empty_releases(SOURCES[name], settings) for name in sources}
    _store_releases(connection, releases, settings, {})


def _read_stored_overrides(connection: duckdb.DuckDBPyConnection, sources: Iterable[str]) -> Tables:
    """The last build's overrides still apply if `sources` omits a source that was built with them."""
    query = f"select table_name from duckdb_tables() where schema_name = '{OVERRIDES_SCHEMA}'"
    names = fetch_column(connection, query)
    if not names or set(fetch_column(connection, "select source from meta.sources")) <= set(sources):
        return {}
    return {name: connection.table(f"{OVERRIDES_SCHEMA}.{name}").to_arrow_table() for name in names}


def _import_reader(source: str) -> ModuleType:
    return import_module(f"sepsis_warehouse.ingest.{SOURCES[source].reader}")


def _store_releases(
    connection: duckdb.DuckDBPyConnection,
    releases_by_source: Mapping[str, list[RawRelease]],
    settings: ReadingSettings,
    overrides: Tables,
) -> None:
    with transaction(connection):
        migrate_warehouse(connection)
        _check_omitted_sources(connection, releases_by_source, settings.dictionary)
        drop_raw_schema(connection, OVERRIDES_SCHEMA)
        for schema, contents in {"dictionary": settings.dictionary, OVERRIDES_SCHEMA: overrides}.items():
            tables = [create_memory_table(f"{schema}.{name}", rows) for name, rows in contents.items()]
            load_changed_tables(connection, tables)
        for source, releases in releases_by_source.items():
            drop_other_releases(connection, source, [release.core_name for release in releases])
            tables = [table for release in releases for table in release.tables]
            load_changed_tables(
                connection, tables, f"Reading the {source} files" if tables[0].files else None
            )
            for table in tables:
                if table.declaration and table.files:
                    check_table_in_release(connection, table.declaration, table.path)
            _check_stay_ids(connection, source, tables)
            for release in releases:
                release.check(connection)
                row = [source, release.release(connection), release.is_synthetic, release.core_name]
                relations = [table.relation for table in release.tables]
                connection.execute(read_sql("sql/record_release.sql"), [*row, relations])


def drop_other_releases(connection: duckdb.DuckDBPyConnection, source: str, releases: list[str]) -> None:
    """Drop what the warehouse holds of `source`, except the raw tables and options of `releases`."""
    connection.execute("delete from meta.sources where source = ?", [source])
    for release in SOURCES[source].releases.keys() - set(releases):
        connection.execute("delete from meta.source_options where source = ?", [release])
        drop_raw_schema(connection, f"raw_{release}")


def _check_omitted_sources(
    connection: duckdb.DuckDBPyConnection, sources: Collection[str], dictionary: Mapping[str, pa.Table]
) -> None:
    """Sources with events are built together, so an omitted one must have all that the models read."""
    if not any(SOURCES[name].has_events for name in sources):
        return
    selections = dict(connection.execute("select relation, selection from meta.raw_tables").fetchall())
    for name, release in connection.execute("select source, core_name from meta.sources").fetchall():
        if release and name not in sources and SOURCES[name].has_events:
            for table in read_declared_tables(release, dictionary):
                if selections.get(table.relation) != compute_selection_digest(table):
                    raise SepsisError(
                        f"The models now need other columns or items of {table.relation} than were read. "
                        f"Give {name} (--{name}) as well, so that it can be read again."
                    )


def _check_stay_ids(connection: duckdb.DuckDBPyConnection, source: str, tables: list[RawTable]) -> None:
    stay_ids = " union all ".join(
        f"select {column.name} as stay_id from {table.relation}"
        for table in tables
        if table.declaration and table.declaration.is_stays
        for column in table.declaration.columns
        if column.name == table.declaration.unique_key and column.data_type == "bigint"
    )
    query = read_sql("sql/invalid_stay_id.sql", stay_ids=stay_ids, max_stay_id=MAX_STAY_ID)
    for stay_id, count in connection.execute(query).fetchall() if stay_ids else ():
        cause = "it is in both releases" if count > 1 else f"expected an integer from 0 to {MAX_STAY_ID}"
        raise SepsisError(f"Invalid stay_id {stay_id} in {source}: {cause}.")
