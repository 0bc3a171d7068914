import pytest

from sepsis_warehouse.warehouse import connect
from tests.support.warehouse_editing import recompute_relation


@pytest.fixture(scope="session")
def run_sql(synthetic_warehouse):
    def run_sql(query):
        with connect(synthetic_warehouse) as connection:
            return connection.execute(query).df()

    return run_sql


@pytest.fixture(scope="session")
def run_model(synthetic_warehouse):
    """Runs a relation's compiled SQL on DataFrames, which are given as SCHEMA__TABLE."""

    def run_model(relation, kept=(), **tables):
        with connect(synthetic_warehouse) as connection:
            for name, table in tables.items():
                connection.register(name, table)
            swapped = {name.replace("__", "."): f"from {name}" for name in tables}
            return recompute_relation(connection, relation, swapped, kept)

    return run_model
