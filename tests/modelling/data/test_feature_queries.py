import duckdb

from sepsis_warehouse.modelling.data.feature_queries import compose_query


def test_compose_query_replaces_relations_and_keeps_literals_and_comments():
    models = [
        ('"a"."parent"', 'select value + 1 as value from "raw"."rows"', ['"raw"."rows"']),
        ('"a"."unread"', "select error('not a dependency')", []),
        (
            '"a"."child"',
            """-- "a"."unread"\nselect value, 'µ "a"."parent"' as text from "a"."parent" """,
            ['"a"."parent"', '"a"."unread"'],
        ),
    ]
    with duckdb.connect() as connection:
        connection.execute("create schema meta")
        connection.execute("create table meta.models (relation text, sql text, depends_on text[])")
        connection.executemany("insert into meta.models values (?, ?, ?)", models)
        query = compose_query(connection, '"a"."child"', {'"raw"."rows"': "(select 1 as value)"})
        assert connection.sql(query).fetchall() == [(2, 'µ "a"."parent"')]
    assert "a_unread" not in query
