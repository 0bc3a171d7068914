"""The project's compiled SQL, without any data."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path

import duckdb

from sepsis_warehouse.ingest.registry import SOURCES
from sepsis_warehouse.warehouse.database import open_database
from sepsis_warehouse.warehouse.dbt_runner import run_models


@dataclass(frozen=True)
class CompiledModel:
    """A row of `meta.models`. `depends_on` lists the relations of other models and of raw tables."""

    model: str
    relation: str
    sql: str
    depends_on: list[str]


@contextmanager
def open_empty_warehouse(sources: Sequence[str] = tuple(SOURCES)) -> Iterator[duckdb.DuckDBPyConnection]:
    """Build a temporary warehouse of `sources`, with the default options and no patients."""
    from sepsis_warehouse.warehouse.loading import load_empty_tables

    with tempfile.TemporaryDirectory() as directory:
        db = Path(directory, "warehouse.duckdb")
        with open_database(db, read_only=False) as connection:
            load_empty_tables(connection, sources)
        run_models(db, sources, {})
        with open_database(db, read_only=True) as connection:
            yield connection


def compiled_models() -> list[CompiledModel]:
    """Return every table and view of a build with the default options, in dependency order."""
    with open_empty_warehouse() as connection:
        query = "select model, relation, sql, depends_on from meta.models order by relation"
        models = {row[1]: CompiledModel(*row) for row in connection.execute(query).fetchall()}
    sorter = TopologicalSorter({relation: model.depends_on for relation, model in models.items()})
    return [models[relation] for relation in sorter.static_order() if relation in models]
