"""Composes the warehouse's compiled models into standalone queries.

A run stores two: one cleans raw hourly `records` into `observations`, and the other computes features from
`observations` at the stays and hours in `moments`.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

import duckdb

from sepsis_warehouse.warehouse.migrations import FORMAT_2_PREDICTION_TIMES, find_format_1_model

if TYPE_CHECKING:
    from sepsis_warehouse.modelling.data.dataset import WarehouseDataset

_OBSERVATIONS = '"features"."int_observations"'
_PREDICTION_TIMES = '"features"."int_prediction_times"'


@lru_cache(256)
def _find_relations(sql: str) -> list[slice]:
    """Locate each `"schema"."table"` outside comments and string literals."""
    # Scoring with a run's stored SQL does not need sqlglot, which is slow to import.
    from sqlglot import TokenType, tokenize

    tokens, pattern = tokenize(sql, "duckdb"), [TokenType.IDENTIFIER, TokenType.DOT, TokenType.IDENTIFIER]
    types = [token.token_type for token in tokens]
    starts = (index for index in range(len(tokens)) if types[index : index + 3] == pattern)
    return [slice(tokens[index].start, tokens[index + 2].end + 1) for index in starts]


def compose_query(
    connection: duckdb.DuckDBPyConnection, target: str, inputs: Mapping[str, str], columns: str = "*"
) -> str:
    """Return one SELECT for the relation `target`, with a CTE for each model that it depends on.

    `inputs` maps a relation to the SQL that replaces it. All other text is kept, and not regenerated from a
    syntax tree, because the result is compared with the SQL that runs have stored.
    """
    rows = connection.execute("select relation, sql, depends_on from meta.models").fetchall()
    models = {relation: (sql, depends_on) for relation, sql, depends_on in rows}
    ctes: dict[str, str] = {}

    def add_cte(relation: str) -> str:
        name = "_".join(part.strip('"') for part in relation.split("."))
        if name not in ctes:
            sql, depends_on = models[relation]
            references = [(span, sql[span]) for span in _find_relations(sql)]
            # dbt also lists the models that Jinja reads while it compiles.
            parents = models.keys() & set(depends_on) & {text for _, text in references} - inputs.keys()
            replacements = {parent: add_cte(parent) for parent in sorted(parents)} | dict(inputs)
            for span, text in reversed(references):
                sql = sql[: span.start] + replacements.get(text, text) + sql[span.stop :]
            ctes[name] = sql.strip()
        return name

    target_name = add_cte(target)
    # An inlined CTE is pruned to the columns and rows that each of its readers needs.
    definitions = ",\n\n".join(f"{name} as not materialized (\n{sql}\n)" for name, sql in ctes.items())
    return f"with {definitions}\n\nselect {columns} from {target_name}\n"


def build_cleaning_sql(connection: duckdb.DuckDBPyConnection, schema: str) -> str:
    inputs = {f'"raw_{schema}"."records"': "records"}
    return compose_query(connection, f'"{schema}"."observations_hourly"', inputs)


def build_feature_sql(dataset: WarehouseDataset, model: str) -> str:
    connection, names = dataset.connection, dataset.list_features(model)
    if moments := find_format_1_model(connection, dataset.schema, "moments"):
        inputs = {dataset.get_relation("observations_hourly"): "observations", moments: "moments"}
        return compose_query(connection, dataset.get_relation(model), inputs)
    # A variable that this source lacks stays NULL wherever the run is used, as it was in training.
    values = ", ".join(
        name if name in dataset.variables else f"cast(null as double) as {name}"
        for name in connection.table(_OBSERVATIONS).columns
        if name not in ("stay_key", "hour", "has_events")
    )
    prediction_times = "(select stay_id as stay_key, hour from moments)"
    inputs = {
        _OBSERVATIONS: f"(select stay_id as stay_key, hour, {values} from observations)",
        _PREDICTION_TIMES: prediction_times,
        FORMAT_2_PREDICTION_TIMES: prediction_times,
    }
    columns = ", ".join(["stay_key as stay_id", "hour", *names])
    return compose_query(connection, f'"marts"."{model}"', inputs, columns)
