"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from sepsis_warehouse.ingest.registry import SourceName

DEFAULT_DB = Path("warehouse.duckdb")

Db = Annotated[Path, typer.Option("--db", envvar="SEPSIS_DB", metavar="FILE", help="The warehouse.")]
Run = Annotated[Path, typer.Argument(metavar="RUN", help="A run directory that `sepsis train` wrote.")]
Units = Annotated[
    list[str] | None,
    typer.Option(
        "--unit",
        metavar="COLUMN=UNIT",
        help="An hourly column's unit, as Creatinine=umol/L. May be repeated.",
    ),
]
Dictionary = Annotated[
    Path | None,
    typer.Option(envvar="SEPSIS_DICTIONARY_DIR", metavar="DIR", help="CSV files that add to the dictionary."),
]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="The same seed gives the same result.")]
SourceChoice = Annotated[
    SourceName | None,
    typer.Option(
        "--source", help="By default the first of these that the warehouse has.", show_default=False
    ),
]
