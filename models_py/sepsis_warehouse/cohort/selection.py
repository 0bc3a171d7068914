"""Applies the inclusion criteria in order, and counts the stays that each excludes."""

from collections.abc import Sequence

import duckdb
import pandas as pd

from sepsis_warehouse.cohort.conditions import evaluate_condition
from sepsis_warehouse.cohort.databases import Database, read_column_types
from sepsis_warehouse.cohort.queries import COHORT_TABLE, SUMMARY_MART, execute_query
from sepsis_warehouse.common.errors import SepsisError


def select_stays(
    connection: duckdb.DuckDBPyConnection, databases: Sequence[Database], conditions: Sequence[str]
) -> pd.DataFrame:
    """Create COHORT_TABLE and return the flow table. Each condition sees only the stays that remain."""
    connection.execute(
        f"create table {COHORT_TABLE} as select {_build_select_list(connection, databases)} "
        f"from icu.{SUMMARY_MART} where list_contains(?, source) order by source, stay_id",
        [[database.release for database in databases]],
    )
    [totals] = (
        connection.table(COHORT_TABLE).aggregate("count(*), count(distinct (source, patient_id))").fetchall()
    )
    steps = [("All ICU stays", *totals, 0, 0)]
    for condition in conditions:
        evaluate_condition(connection, condition, "where")
        [(stays, patients, excluded, unknown)] = execute_query(connection, "apply_condition").fetchall()
        if not stays:
            raise SepsisError(
                f'No stay is left after where="{condition}". Of the {excluded + unknown:,} before it, '
                f"it is false for {excluded:,} and unknown for {unknown:,}."
            )
        steps.append((condition, stays, patients, excluded, unknown))
    return pd.DataFrame(steps, columns=["step", "stays", "patients", "excluded", "unknown"])


def _build_select_list(connection: duckdb.DuckDBPyConnection, databases: Sequence[Database]) -> str:
    """Ids are text across schemas, but keep their own types within one, so that they join to its tables."""
    schema, *other_schemas = {database.schema for database in databases}
    if other_schemas:
        return "*"
    types = read_column_types(connection, schema)
    casts = [f"cast({name} as {types[name]}) as {name}" for name in types if name.endswith("_id")]
    return f"* replace ({', '.join(casts)})"
