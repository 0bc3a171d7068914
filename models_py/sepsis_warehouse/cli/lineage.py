from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from sepsis_warehouse.cli._options import DEFAULT_DB

app = typer.Typer()


@app.command()
def lineage(
    column: Annotated[str, typer.Argument(metavar="TABLE.COLUMN", help="Such as mimic.sofa_hourly.renal.")],
    db: Annotated[
        Path | None,
        typer.Option(
            envvar="SEPSIS_DB",
            metavar="FILE",
            help=f"The warehouse. By default {DEFAULT_DB} if there is one, else the project's SQL is traced.",
        ),
    ] = None,
) -> None:
    """Trace a column to the raw columns that it is computed from."""
    from sepsis_warehouse.lineage import trace

    result = trace(column, db or (DEFAULT_DB if DEFAULT_DB.exists() else None))
    print(result.column)
    _print_section("Computed from", result.value_from or ["no raw column: it is a constant or a count"])
    variables = ["\n    ".join([name, *items]) for name, items in result.variables.items()]
    _print_section("Variables selected from the event tables, and their item ids", variables)
    # A flag such as "has a matching row" depends on these alone.
    tables = groupby(result.rows_from, lambda name: name.rpartition(".")[0])
    by_table = [f"{table}: {', '.join(name.rpartition('.')[2] for name in names)}" for table, names in tables]
    _print_section("Joins, filters and groupings also read", by_table)
    _print_section("Through", result.models)


def _print_section(title: str, lines: list[str]) -> None:
    if lines:
        print(f"\n{title}:", *lines, sep="\n  ")
