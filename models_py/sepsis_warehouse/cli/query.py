from pathlib import Path
from typing import Annotated, Literal

import typer

from sepsis_warehouse.cli._options import DEFAULT_DB, Db
from sepsis_warehouse.common.errors import SepsisError

app = typer.Typer()

Format = Literal["table", "csv", "parquet"]


@app.command()
def query(
    name_or_sql: Annotated[
        str | None,
        typer.Argument(
            metavar="NAME_OR_SQL", help="A saved query, a .sql file, or SQL. Omit it to list them."
        ),
    ] = None,
    db: Db = DEFAULT_DB,
    param: Annotated[
        list[str] | None, typer.Option("--param", "-p", metavar="NAME=VALUE", help="The value of $NAME.")
    ] = None,
    source: Annotated[
        str | None, typer.Option(metavar="SCHEMA", help="The source that a saved query reads.")
    ] = None,
    format: Annotated[Format | None, typer.Option(help="By default, --out's extension, else table.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write here instead of printing.")] = None,
    max_rows: Annotated[int, typer.Option(min=1, max=10**6, help="The most rows that a table shows.")] = 200,
) -> None:
    """Run a saved query or any SQL, read-only."""
    from sepsis_warehouse.query import export_query, list_saved_queries

    if name_or_sql is None:
        for saved in list_saved_queries().values():
            print(f"{saved.name:<24}{saved.question}")
            for parameter in saved.parameters.values():
                assignment = f"{parameter.name}={parameter.default or '...'}"
                print(f"{'':<26}--param {assignment:<18}{parameter.description}")
        return

    params: dict[str, str] = {}
    for assignment in param or []:
        name, equals, value = assignment.partition("=")
        if not equals or name in params:
            raise SepsisError(f"--param takes NAME=VALUE, each name once, not '{assignment}'.")
        params[name] = value
    export_query(db, name_or_sql, params, out=out, format=format, max_rows=max_rows, source=source)
