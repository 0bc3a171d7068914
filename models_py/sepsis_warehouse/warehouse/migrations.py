"""Creates the `meta` schema, and holds all the code for legacy warehouse formats.

A warehouse of format 1 is read without migration. The first build migrates it to format 2. A source that
this build omits keeps its format 1 tables until a later build includes it.
"""

from pathlib import Path

import duckdb

from sepsis_warehouse.ingest.registry import SOURCES
from sepsis_warehouse.warehouse.database import FORMAT_VERSION, get_format_version, read_sql

# The name of int_prediction_times in a warehouse that has not been rebuilt since it was renamed.
FORMAT_2_PREDICTION_TIMES = '"features"."int_moments"'
_FORMAT_1_OPTIONS = read_sql("format_1/source_options.sql")


def migrate_warehouse(connection: duckdb.DuckDBPyConnection) -> None:
    """Create the `meta` tables, or migrate them."""
    if (version := get_format_version(connection)) == FORMAT_VERSION:
        return
    migrate_options = f"insert into meta.source_options {_FORMAT_1_OPTIONS}; drop table meta.options"
    statements = read_sql(
        "sql/meta_schema.sql",
        format_version=FORMAT_VERSION,
        migrate_options=migrate_options if version == 1 else "",
        hourly_sources=[name for name, source in SOURCES.items() if not source.has_events],
    )
    connection.execute(statements)


def read_stored_options(connection: duckdb.DuckDBPyConnection) -> dict[str, dict[str, str]]:
    """Return the Sepsis-3 options that built each release."""
    options: dict[str, dict[str, str]] = {}
    if version := get_format_version(connection):
        query = _FORMAT_1_OPTIONS if version == 1 else "from meta.source_options"
        for release, name, value in connection.execute(f"from ({query}) order by all").fetchall():
            options.setdefault(release, {})[name] = value
    return options


def find_format_1_model(connection: duckdb.DuckDBPyConnection, source: str, model: str) -> str | None:
    """Return the relation of a model that format 1 built for `source` alone, if it still exists."""
    query = "select relation from meta.models where source = ? and list_contains(?, model)"
    rows = connection.execute(query, [source, [f"{source}_{model}", f"int_{source}_{model}"]]).fetchall()
    return rows[0][0] if rows else None


def find_format_1_query(connection: duckdb.DuckDBPyConnection, source: str, name: str) -> str | None:
    """Return a saved query's variant for format 1, if it has one and `source` needs it."""
    path = Path(__file__).parent / "format_1" / f"{name}.sql"
    is_needed = path.exists() and find_format_1_model(connection, source, "stays")
    return path.read_text(encoding="utf-8") if is_needed else None
