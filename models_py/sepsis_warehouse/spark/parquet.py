"""Moves tables between DuckDB and Spark's working directory, where each is SCHEMA/TABLE/*.parquet."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

import duckdb

from sepsis_warehouse.common import progress
from sepsis_warehouse.common.atomic_writes import write_directory_atomically
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.registry import SourcePaths, resolve_source_directories
from sepsis_warehouse.warehouse.building import create_build_environment
from sepsis_warehouse.warehouse.database import fetch_column, open_database, resolve_output_path
from sepsis_warehouse.warehouse.dbt_runner import run_models
from sepsis_warehouse.warehouse.loading import OVERRIDES_SCHEMA, drop_other_releases, load_raw_tables
from sepsis_warehouse.warehouse.summary import build_notes, read_snapshot
from sepsis_warehouse.warehouse.working_copy import open_working_copy


def export_raw(
    directory: str | Path,
    *,
    units: Mapping[str, str] | None = None,
    dictionary: str | Path | None = None,
    **sources: SourcePaths,
) -> None:
    """Read and validate the raw files, and write them as Parquet to `directory`, a new or empty directory.

    The other parameters are those of `sepsis_warehouse.build`.
    """
    create_build_environment(resolve_source_directories(sources), units=units)
    directory = _resolve_directory(directory)
    if directory.exists() and any(directory.iterdir()):
        raise SepsisError(f"{directory} is not empty. Name a new directory.")
    with (
        write_directory_atomically(directory) as output_directory,
        open_database(output_directory.with_name("raw.duckdb"), read_only=False) as connection,
    ):
        load_raw_tables(connection, units=units, dictionary=dictionary, **sources)
        raw = fetch_column(connection, "select relation from meta.raw_tables")
        for relation in progress.track([*raw, "meta.raw_tables", "meta.sources"], "Writing Parquet"):
            path = output_directory.joinpath(*relation.split("."))
            path.mkdir(parents=True)
            connection.execute(f"copy {relation} to ? (format parquet)", [str(path / "part-0.parquet")])


def import_models(directory: str | Path, db: str | Path) -> list[str]:
    """Create or update the warehouse `db` from `directory`, in which Spark has built every model.

    dbt first builds the warehouse with no patients, which gives the tables their contracts and comments, and
    records the SQL that `predict` runs. Spark's rows then fill them. Returns the tables as `schema.table`.
    """
    directory = _resolve_directory(directory)
    if not (directory / "meta" / "sources").is_dir():
        raise SepsisError(f"{directory} is not a directory that `sepsis spark export` wrote.")
    if not (directory / "meta" / "spark_run").is_dir():
        raise SepsisError(f"Nothing has been built in {directory}. Run `dbt run --target spark` first.")
    try:
        with open_working_copy(resolve_output_path(db)) as working_copy:
            with open_database(working_copy, read_only=False) as connection:
                run = json.loads(_read_table(connection, directory, "meta.spark_run").fetchall()[0][0])
                before = read_snapshot(connection)
                raw, sources = _create_raw_tables(connection, directory)
            with progress.step("Creating the tables"):
                results = run_models(working_copy, sources, run["options"])
            models = [
                relation
                for relation, result in results.items()
                if result.node.config.materialized == "recorded_table"
            ]
            if missing := sorted(set(models) - set(run["built"])):
                raise SepsisError(
                    f"The last Spark run in {directory} did not build {missing[0]}. Run every model."
                )
            with open_database(working_copy, read_only=False) as connection:
                for relation in progress.track([*raw, *models], "Importing the tables"):
                    _fill_table(connection, directory, relation)
                notes = build_notes(connection, before, sources)
    except duckdb.Error as error:
        raise SepsisError(f"{directory} could not be imported, and {db} is unchanged: {error}") from error
    for note in notes:
        progress.console.print(note)
    return models


def _create_raw_tables(connection: duckdb.DuckDBPyConnection, directory: Path) -> tuple[list[str], list[str]]:
    """Create the exported raw tables, empty, and describe them in `meta`. Returns them and their sources."""
    override_names = [path.name for path in (directory / OVERRIDES_SCHEMA).glob("*")]
    load_raw_tables(
        connection,
        dictionary={
            name: _read_table(connection, directory, f"{OVERRIDES_SCHEMA}.{name}").to_arrow_table()
            for name in override_names
        },
    )
    _read_table(connection, directory, "meta.raw_tables").create_view("exported")
    for relation in fetch_column(
        connection,
        "select relation from meta.raw_tables anti join exported using (relation, fingerprint)"
        " where relation like 'dictionary.%'",
    ):
        raise SepsisError(f"{relation} has changed since {directory} was written. Export and build again.")
    raw = fetch_column(connection, r"select relation from exported where relation similar to 'raw_\w+\.\w+'")
    connection.execute("drop view exported")
    sources = dict(
        _read_table(connection, directory, "meta.sources").aggregate("source, list(core_name)").fetchall()
    )
    # Spark's rows replace the whole of each table, so they must hold every source that shares it.
    for name in fetch_column(connection, "select source from meta.sources where core_name is not null"):
        if name not in sources:
            raise SepsisError(
                f"The warehouse holds {name}, and {directory} does not. Export it too, or use a new file."
            )
    for name, releases in sources.items():
        drop_other_releases(connection, name, releases)
    for relation in raw:
        connection.execute(f"create schema if not exists {relation.partition('.')[0]}")
        connection.execute(
            f"create or replace table {relation} as from read_parquet(?) limit 0",
            [_get_glob(directory, relation)],
        )
    for table, key, condition in [
        ("meta.sources", "source", "true"),
        ("meta.raw_tables", "relation", "relation like 'raw%'"),
    ]:
        rows, files = f"from read_parquet(?) where {condition}", [_get_glob(directory, table)]
        connection.execute(f"delete from {table} where {key} in (select {key} {rows})", files)
        connection.execute(f"insert into {table} {rows}", files)
    return raw, list(sources)


def _fill_table(connection: duckdb.DuckDBPyConnection, directory: Path, relation: str) -> None:
    rows = _read_table(connection, directory, relation)
    if differing := set(rows.columns) ^ set(connection.table(relation).columns):
        raise SepsisError(
            f"{relation} in {directory} was built by another version of the project: "
            f"they differ in the column {min(differing)}."
        )
    connection.execute(f"delete from {relation}")
    connection.execute(
        f"insert into {relation} by name from read_parquet(?)", [_get_glob(directory, relation)]
    )


def _resolve_directory(directory: str | Path) -> Path:
    directory = Path(directory).expanduser().resolve()
    if re.search(r"[][{}*?]", str(directory)):
        raise SepsisError(
            f"Spark would read {directory} as a glob pattern. Use a path without * ? [ ] {{ }}."
        )
    return directory


def _get_glob(directory: Path, relation: str) -> str:
    return str(directory.joinpath(*relation.split("."), "*.parquet"))


def _read_table(
    connection: duckdb.DuckDBPyConnection, directory: Path, relation: str
) -> duckdb.DuckDBPyRelation:
    return connection.read_parquet(_get_glob(directory, relation))
