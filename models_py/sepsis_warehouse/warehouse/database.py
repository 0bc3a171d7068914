"""Opens a warehouse file."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from string import Template

import duckdb

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.registry import RELEASE_NAMES, SOURCES

FORMAT_VERSION = 2
# DuckDB names a database after its file. Our connections and dbt's rename it to this.
DATABASE_NAME = "warehouse"
SCHEMAS = {
    *SOURCES,
    *(f"raw_{name}" for name in (*SOURCES, *RELEASE_NAMES)),
    *("icu", "meta", "dictionary", "own_dictionary", "staging", "core", "clinical", "features", "marts"),
}
# Patient data stays on the machine.
DUCKDB_CONFIG: dict[str, str | bool | int | float | list[str]] = {"autoinstall_known_extensions": False}


def connect(db: str | Path, read_only: bool = True) -> duckdb.DuckDBPyConnection:
    """Open a built warehouse.

    Parameters
    ----------
    db : str or Path
        The warehouse file. It is never created.
    read_only : bool
        False allows writing, for example to add your own tables.

    Raises
    ------
    SepsisError
        If `db` is missing, locked or not a warehouse, or if `meta.stale_models` has rows.
    """
    if not Path(db).exists():
        raise SepsisError(f"There is no warehouse at {db}. Build one with `sepsis build`, or give another.")
    with ExitStack() as on_error:
        connection = on_error.enter_context(open_database(Path(db), read_only=read_only))
        if get_format_version(connection) is None:
            raise SepsisError(f"{db} is a DuckDB file but not a warehouse. Build one with `sepsis build`.")
        if stale := fetch_column(connection, "select relation from meta.stale_models order by 1"):
            raise SepsisError(
                f"In {db}, {len(stale)} tables such as {stale[0]} were built from other raw files or "
                "options than the last run's. Run `sepsis build`, or `dbt run` with no selection."
            )
        on_error.pop_all()
    return connection


def open_database(db: Path, *, read_only: bool) -> duckdb.DuckDBPyConnection:
    """Open any DuckDB file but a warehouse of an unknown format. Unless `read_only`, it may be created."""
    check_is_database(db)
    try:
        connection = duckdb.connect(db.absolute(), read_only=read_only, config=DUCKDB_CONFIG)
    except duckdb.Error as error:
        raise SepsisError(f"{db} {_describe_open_error(str(error))}") from error
    set_database_name(connection)
    if (version := get_format_version(connection)) not in (None, *range(1, FORMAT_VERSION + 1)):
        connection.close()
        raise SepsisError(
            f"{db} was built by another version of sepsis-warehouse: expected format 1 to "
            f"{FORMAT_VERSION}; got {version}. Build into a new file."
        )
    return connection


def _describe_open_error(message: str) -> str:
    if re.search("lock on file|another process|different configuration|already attached", message):
        pid = re.search(r"\(PID \d+\)", message)
        return (
            f"is open in another program {pid[0] if pid else 'or connection'}. Close it there and try again."
        )
    if "not a valid DuckDB" in message:
        return "is not a DuckDB file."
    return f"cannot be opened: {message.splitlines()[0]}"


def check_is_database(db: Path) -> None:
    # Given a CSV or Parquet file, DuckDB would open a view of it and write nothing to disk.
    if db.is_dir() or re.search(r"\.([cpt]sv|parquet|jsonl?|gz)$", db.name.lower()):
        raise SepsisError(f"{db} is not a DuckDB file.")


def describe_name_conflict(db: str | Path) -> str | None:
    """Say what to call `db` if it is named after a schema. DuckDB reads a name up to its first dot."""
    name = Path(db).name.lstrip(".").partition(".")[0].lower()
    if name not in SCHEMAS:
        return None
    return (
        f"{db} is named after the schema {name}, so other DuckDB clients reject {name}.TABLE as ambiguous. "
        f"Call it {name}_warehouse.duckdb."
    )


def resolve_output_path(db: str | Path) -> Path:
    """Return the file that a build writes, following symlinks. A new one may not be named after a schema."""
    path = Path(db).expanduser().resolve()
    check_is_database(path)
    if not path.exists() and (conflict := describe_name_conflict(db)):
        raise SepsisError(conflict)
    return path


def set_database_name(connection: duckdb.DuckDBPyConnection) -> None:
    [name] = fetch_column(connection, "select current_database()")
    if name.lower() != DATABASE_NAME:
        connection.execute(f"alter database {quote_identifier(name)} set alias to {DATABASE_NAME}")
        connection.execute(f"use {DATABASE_NAME}")


def get_format_version(connection: duckdb.DuckDBPyConnection) -> int | None:
    # A failed query would abort the caller's transaction.
    query = "from duckdb_tables() where schema_name = 'meta' and contains(sql, 'format_version')"
    if not connection.execute(query).fetchall():
        return None
    return connection.execute("select max(format_version) from meta.warehouse").fetchall()[0][0]


def quote_identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def fetch_column(connection: duckdb.DuckDBPyConnection, query: str) -> list[str]:
    return [value for (value,) in connection.execute(query).fetchall()]


def read_sql(name: str | Path, **substitutions: object) -> str:
    """Read a file of this package and substitute its `$names`. The values must not come from the user."""
    return Template((Path(__file__).parent / name).read_text(encoding="utf-8")).substitute(substitutions)


@contextmanager
def transaction(connection: duckdb.DuckDBPyConnection) -> Iterator[None]:
    connection.begin()
    try:
        yield
    except BaseException:
        # After a failed write the rollback fails too, and the first error is the one to report.
        with suppress(duckdb.Error):
            connection.rollback()
        raise
    connection.commit()
