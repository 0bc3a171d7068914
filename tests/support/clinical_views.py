"""The intermediate models of a warehouse of one release, under that release's own ids."""


def create_clinical_views(connection):
    """Give each table of the schema `clinical` a temporary view of its name, and define hour_of."""
    connection.execute(
        "create or replace temp macro hour_of(origin, moment)"
        " as floor(date_diff('second', origin, moment) / 3600)::int"
    )
    tables = (
        "select table_name, list(column_name) from duckdb_columns() where schema_name = 'clinical' group by 1"
    )
    for name, columns in connection.execute(tables).fetchall():
        ids = [
            f"{key} % 1000000000000000 as {key[:-3]}id"
            for key in ("stay_key", "patient_key")
            if key in columns
        ]
        connection.execute(
            f"create or replace temp view {name} as select {', '.join(['*', *ids])} from clinical.{name}"
        )
