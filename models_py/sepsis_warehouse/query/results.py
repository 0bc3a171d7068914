"""Runs one query, and returns or exports its rows."""

# Otherwise a notebook could not show the signature of run_query, since pandas is not imported here.
from __future__ import annotations

import re
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from sepsis_warehouse.common.atomic_writes import open_output, write_atomically
from sepsis_warehouse.common.csv_export import write_csv
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.common.progress import console
from sepsis_warehouse.ingest.registry import EVENT_SOURCES, SOURCES
from sepsis_warehouse.query.saved_queries import (
    DEFAULT_SCHEMA,
    Query,
    find_query,
    list_saved_queries,
    replace_schema,
)
from sepsis_warehouse.query.text_table import write_text_table
from sepsis_warehouse.warehouse import connect
from sepsis_warehouse.warehouse.database import DATABASE_NAME, DUCKDB_CONFIG
from sepsis_warehouse.warehouse.limits import apply_limits
from sepsis_warehouse.warehouse.migrations import find_format_1_query, read_stored_options
from sepsis_warehouse.warehouse.summary import ANTIBIOTICS_ONLY_NOTE, is_antibiotics_only

if TYPE_CHECKING:
    import pandas as pd

FORMATS = ("table", "csv", "parquet")
# DuckDB calls PIVOT a MULTI statement, and counts DESCRIBE, SHOW and SUMMARIZE as SELECT.
_READ_ONLY_STATEMENTS = {"SELECT", "EXPLAIN", "MULTI"}


def run_query(
    db: Path | str, query: str, params: Mapping[str, object] | None = None, *, source: str | None = None
) -> pd.DataFrame:
    """Run a query in a read-only sandbox, and return its rows.

    Parameters
    ----------
    db : str or Path
        The warehouse.
    query : str
        The name of a saved query, the path of a `.sql` file, or one SQL statement.
    params : mapping, optional
        Values to bind to the query's `$names`.
    source : str, optional
        The schema that a saved query reads. By default the first with events that the warehouse has.
    """
    with _open_result(db, query, params, source) as rows:
        return rows.df()


def export_query(
    db: Path | str,
    query: str,
    params: Mapping[str, object] | None = None,
    *,
    out: Path | str | None = None,
    format: str | None = None,
    max_rows: int = 200,
    source: str | None = None,
) -> None:
    """Stream a query's rows to a file or to standard output.

    Parameters
    ----------
    db, query, params, source
        As for `run_query`.
    out : str or Path, optional
        Replaced only if the query succeeds. A final `.gz` compresses text. By default standard output.
    format : {"table", "csv", "parquet"}, optional
        By default the extension of `out`, or else "table".
    max_rows : int
        The row limit of the format "table".
    """
    name = Path(out or "").name.lower()
    suffix = Path(name.removesuffix(".gz")).suffix.removeprefix(".")
    if format is None and out and suffix not in (*FORMATS, "txt"):
        raise SepsisError(f"Cannot infer the format of {out}: expected .csv, .parquet or .txt. Set format.")
    format = format or (suffix if suffix in FORMATS else "table")
    if format not in FORMATS:
        raise SepsisError(f"format must be one of {', '.join(FORMATS)}; got '{format}'.")
    if format == "parquet" and not out:
        raise SepsisError("The format parquet requires a file. Set out (--out).")
    if (suffix == "parquet" and format != "parquet") or (format == "parquet" and name.endswith(".gz")):
        raise SepsisError(f"{out} is a misleading name for the format {format}. Change one or the other.")
    if out:
        _check_output_path(Path(out), Path(db))

    with (
        write_atomically(Path(out)) if out else nullcontext() as temporary_path,
        _open_result(db, query, params, source, temporary_path) as rows,
    ):
        if format == "parquet":
            rows.write_parquet(str(temporary_path))
            return
        with open_output(temporary_path) if temporary_path else nullcontext(sys.stdout.buffer) as file:
            if format == "csv":
                write_csv(rows, file)
            else:
                write_text_table(rows, file, max_rows)


@contextmanager
def _open_result(
    db: Path | str,
    text: str,
    params: Mapping[str, object] | None,
    source: str | None,
    writable: Path | None = None,
) -> Iterator[duckdb.DuckDBPyRelation]:
    query = find_query(text)
    with open_sandboxed_connection(db, writable) as connection:
        sources = dict(
            connection.execute("select source, max(is_synthetic) from meta.sources group by 1").fetchall()
        )
        if text in list_saved_queries():
            if source and source not in EVENT_SOURCES:
                raise SepsisError(f"source must be one of {', '.join(EVENT_SOURCES)}; got {source!r}.")
            source = source or next((name for name in EVENT_SOURCES if name in sources), DEFAULT_SCHEMA)
            sql = find_format_1_query(connection, source, query.name) or query.sql
            query = Query(query.name, sql if source == DEFAULT_SCHEMA else replace_schema(sql, source))
        elif source:
            raise SepsisError(f"source applies only to saved queries; got {source!r} with other SQL.")
        referenced = [name for name in SOURCES if re.search(rf"\b(raw_)?{name}\d?\"?\.", query.sql, re.I)]
        if synthetic := [name for name in referenced or sorted(SOURCES) if sources.get(name)]:
            console.print(
                f"Synthetic data ({', '.join(synthetic)}): these figures describe no real patients."
            )
        options = read_stored_options(connection)
        for name in referenced or (list(sources) if "icu." in query.sql.lower() else []):
            if is_antibiotics_only(name, options):
                console.print(f"{name}: {ANTIBIOTICS_ONLY_NOTE}")
        try:
            values = _bind_parameters(query, _parse_parameter_names(connection, query), params or {})
            yield connection.sql(query.sql, params=values or None)
        except duckdb.PermissionException:
            raise SepsisError(f"{query.name} may read the warehouse only, and no other file.") from None
        except (duckdb.Error, OSError) as error:
            # Arrow reports a query that fails midway as an OSError with no number.
            if getattr(error, "errno", None):
                raise
            missing = [name for name in referenced if name not in sources]
            if missing and isinstance(error, duckdb.CatalogException):
                raise SepsisError(
                    f"{db} has no {missing[0]} tables. Add them with `sepsis build --{missing[0]} DIR`."
                ) from None
            raise SepsisError(f"{query.name} failed on {db}. {error}") from None


@contextmanager
def open_sandboxed_connection(
    db: Path | str, writable: Path | None = None
) -> Iterator[duckdb.DuckDBPyConnection]:
    """Open a connection that can read `db`, write `writable`, and access nothing else.

    Opening the warehouse read-only would still let COPY write files. The restrictions apply to a whole
    DuckDB instance, so they are set on a new one, which the caller's own connections do not share.
    """
    connect(db).close()
    with tempfile.TemporaryDirectory() as spill_directory, duckdb.connect(config=DUCKDB_CONFIG) as connection:
        path = str(Path(db).absolute()).replace("'", "''")
        connection.execute(f"attach '{path}' as {DATABASE_NAME} (read_only)")
        connection.execute(f"use {DATABASE_NAME}")
        apply_limits(connection)
        connection.execute("set temp_directory = ?", [spill_directory])
        connection.execute("set allowed_paths = ?", [[str(writable)] if writable else []])
        connection.execute("set enable_external_access = false")
        connection.execute("set lock_configuration = true")
        yield connection


def _parse_parameter_names(connection: duckdb.DuckDBPyConnection, query: Query) -> set[str]:
    statements = connection.extract_statements(query.sql)
    if len(statements) != 1:
        raise SepsisError(f"{query.name} must be one statement, not {len(statements)}.")
    statement_type = statements[0].type.name
    if statement_type not in _READ_ONLY_STATEMENTS:
        raise SepsisError(f"Queries are read-only, and this is a {statement_type} statement. Use SELECT.")
    return set(statements[0].named_parameters)


def _bind_parameters(query: Query, names: set[str], params: Mapping[str, object]) -> dict[str, object]:
    for name in params.keys() - names:
        raise SepsisError(
            f"{query.name} has no parameter '{name}'. It takes: {', '.join(sorted(names)) or 'none'}."
        )
    declared = query.parameters
    values = {
        name: declared[name].default for name in names & declared.keys() if declared[name].default is not None
    }
    for name in sorted(names - values.keys() - params.keys()):
        description = f" ({declared[name].description})" if name in declared else ""
        raise SepsisError(f"{query.name} needs params['{name}'], or --param {name}=VALUE{description}.")
    return {**values, **params}


def _check_output_path(out: Path, db: Path) -> None:
    target = out.resolve()
    if target.exists() and not target.is_file():
        raise SepsisError(f"out must be a file; got {out}.")
    if target == Path(f"{db.resolve()}.wal") or (target.exists() and _is_duckdb_file(target)):
        raise SepsisError(f"{out} is a warehouse, and will not be overwritten. Choose another name.")
    if not target.parent.is_dir():
        raise SepsisError(f"There is no directory {out.parent} to write {out.name} in.")


def _is_duckdb_file(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(12)[8:] == b"DUCK"
