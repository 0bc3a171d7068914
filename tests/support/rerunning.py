"""Labels another extract with the SQL that a warehouse has stored, which saves starting dbt for each."""

import shutil
from graphlib import TopologicalSorter

from sepsis_warehouse.warehouse import connect
from sepsis_warehouse.warehouse.loading import load_raw_tables

MARTS = ("sepsis3", "septic_shock", "coverage", "data_quality", "undecided_names", "stays")
RAW_FINGERPRINTS = """select '"' || replace(relation, '.', '"."') || '"', fingerprint from meta.raw_tables"""
TABLES = """select format('"{}"."{}"', schema_name, table_name) from duckdb_tables()"""


def compute_checksum(connection, relation):
    return connection.sql(f"select count(*), sum(hash(*columns(*))) from {relation}").fetchall()


def rerun_models(template, directory, db, marts=MARTS):
    """Return a connection to a copy of `template` in which `marts` are built from `directory`.

    A table is rebuilt only if one of its inputs has other rows than in `template`.
    """
    connection = connect(shutil.copy(template, db), read_only=False)
    # The tables are too small to gain from a second thread.
    connection.execute("set threads = 1")
    fingerprints = set(connection.sql(RAW_FINGERPRINTS).fetchall())
    load_raw_tables(connection, site=directory)
    changed = {relation for relation, _ in set(connection.sql(RAW_FINGERPRINTS).fetchall()) - fingerprints}
    models = {
        row[0]: row[1:]
        for row in connection.sql("select relation, sql, depends_on from meta.models").fetchall()
    }
    tables = {relation for (relation,) in connection.sql(TABLES).fetchall()}
    graph, pending = {}, [f'"marts"."{name}"' for name in marts]
    while pending:
        if (relation := pending.pop()) in models and relation not in graph:
            graph[relation] = models[relation][1]
            pending += graph[relation]
    for relation in TopologicalSorter(graph).static_order():
        if changed.isdisjoint(graph.get(relation, ())):
            continue
        if relation in tables:
            checksum = compute_checksum(connection, relation)
            connection.execute(f"create or replace table {relation} as {models[relation][0]}")
            if compute_checksum(connection, relation) == checksum:
                continue
        changed.add(relation)
    # Otherwise `connect` would reject the copy as stale.
    connection.execute(
        "update meta.models set built_from = inputs.fingerprint "
        "from meta.inputs as inputs where inputs.source = models.source"
    )
    return connection
