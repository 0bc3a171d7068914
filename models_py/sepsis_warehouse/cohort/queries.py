"""Runs the queries in sql/, and names the tables that they share."""

from pathlib import Path

import duckdb

SUMMARY_MART = "stay_summary"
# In the connection's in-memory database, not in the warehouse.
COHORT_TABLE, EVALUATED_TABLE = "memory.main.cohort_stays", "memory.main.evaluated_stays"
CONDITION_COLUMN = "#condition"


def execute_query(
    connection: duckdb.DuckDBPyConnection, name: str, **parameters: object
) -> duckdb.DuckDBPyConnection:
    sql = (Path(__file__).with_name("sql") / f"{name}.sql").read_text(encoding="utf-8")
    return connection.execute(sql, parameters)
