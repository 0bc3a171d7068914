"""Changing a copy of a warehouse, and running its models on other inputs."""

from sepsis_warehouse.modelling.data.feature_queries import compose_query


def materialize_views(connection, *marts):
    """Replace these views, such as physionet.labels_hourly, with tables that can be edited."""
    for mart in marts:
        connection.execute(
            f"create temp table snapshot as from {mart}; drop view {mart};"
            f" create table {mart} as from snapshot; drop table snapshot"
        )


def quote_relation(relation):
    return '"{}"."{}"'.format(*relation.split("."))


def recompute_relation(connection, relation, swapped, kept=()):
    """Recompute `relation` from the raw tables. `swapped` maps relations to SQL; `kept` are not rerun."""
    inputs = {}
    for index, (name, sql) in enumerate((swapped | {name: f"from {name}" for name in kept}).items()):
        connection.execute(f"create or replace temp table input_{index} as {sql}")
        inputs[quote_relation(name)] = f"input_{index}"
    return connection.execute(compose_query(connection, quote_relation(relation), inputs)).df()
