"""Finds a column of the warehouse by name, and reports its lineage."""

import difflib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.registry import SOURCES, Source
from sepsis_warehouse.lineage.graph import ColumnGraph
from sepsis_warehouse.warehouse import connect
from sepsis_warehouse.warehouse.compiling import open_empty_warehouse
from sepsis_warehouse.warehouse.database import read_sql


@dataclass(frozen=True)
class Lineage:
    """The lineage of `column`. Raw columns are named `schema.table.column`.

    `value_from` are read by the expressions that compute it. `rows_from` are the others that joins, filters
    and groupings read. `variables` are those selected from the event tables, each with its raw item ids.
    `models` are the intermediate relations.
    """

    column: str
    value_from: list[str]
    rows_from: list[str]
    variables: dict[str, list[str]]
    models: list[str]


def trace(column: str, db: Path | str | None = None) -> Lineage:
    """Trace a column to the raw columns that it is computed from.

    Parameters
    ----------
    column : str
        `schema.table.column`. The schema may be omitted if only one has the table.
    db : str or Path, optional
        The warehouse whose SQL is traced. By default the project is compiled with the default options.
    """
    table, _, name = column.lower().rpartition(".")
    if not table or not name:
        raise SepsisError(f"column must be TABLE.COLUMN, such as mimic.sofa_hourly.renal; got '{column}'.")
    graph = build_column_graph(db)
    relations = [*graph.models, *graph.raw_tables]
    matches = [relation for relation in relations if table in (relation, relation.partition(".")[2])]
    if not matches:
        raise SepsisError(f"There is no table {table}.{_suggest_names(table, relations)}")
    # A mart is also in `marts` and `icu`, but a source's schema takes precedence.
    matches = [relation for relation in matches if relation.partition(".")[0] in SOURCES] or matches
    if len(matches) > 1:
        raise SepsisError(f"{table} could be {' or '.join(sorted(matches))}. Name the schema too.")
    [relation] = matches
    if name not in (columns := graph.get_columns(relation)):
        raise SepsisError(f"{relation} has no column {name}.{_suggest_names(name, columns)}")
    value = graph.trace_value(relation, name)
    source = SOURCES.get(relation.partition(".")[0])
    value_from = _filter_by_source(source, value.raw)
    rows_from = _filter_by_source(source, graph.trace_rows(relation).raw)
    has_items = "dictionary.items.variable" in value.raw and (not source or source.has_events)
    variables = {
        name: _filter_by_source(source, graph.items.get(name, [])) for name in sorted(value.variables)
    }
    return Lineage(
        column=f"{relation}.{name}",
        value_from=value_from,
        rows_from=[name for name in rows_from if name not in value_from],
        variables=variables if has_items else {},
        models=sorted(value.models - {relation}),
    )


def build_column_graph(db: Path | str | None = None) -> ColumnGraph:
    """Return the graph that `trace` uses, which caches its work across columns."""
    with connect(db) if db else open_empty_warehouse() as connection:
        models = dict(connection.execute("select relation, sql from meta.models").fetchall())
        tables = connection.execute(read_sql(Path(__file__).with_name("columns.sql"))).fetchall()
        items = connection.execute(read_sql(Path(__file__).with_name("items.sql"))).fetchall()
    models = {relation.replace('"', ""): sql for relation, sql in models.items()}
    raw_tables = {relation: names for relation, names in tables if relation not in models}
    return ColumnGraph(models, raw_tables, dict(items))


def _filter_by_source(source: Source | None, raw: Collection[str]) -> list[str]:
    """The sources share their models, but a source's own schema has no rows of the others."""
    others = [other for other in SOURCES.values() if source and other != source]
    prefixes = tuple(f"raw_{name}." for other in others for name in (other.name, *other.releases))
    return sorted(name for name in raw if not name.startswith(prefixes))


def _suggest_names(name: str, candidates: Collection[str]) -> str:
    matches = difflib.get_close_matches(name, candidates)
    return f" Did you mean {' or '.join(matches)}?" if matches else ""
