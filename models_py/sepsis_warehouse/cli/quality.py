from pathlib import Path
from typing import Annotated

import typer

from sepsis_warehouse.cli._options import DEFAULT_DB, Db
from sepsis_warehouse.ingest.registry import SourceName

app = typer.Typer()


@app.command("quality")
def quality_command(
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The page to write.")],
    db: Db = DEFAULT_DB,
    source: Annotated[
        SourceName | None,
        typer.Option(
            help="By default site if the warehouse has it, else the first that it has.", show_default=False
        ),
    ] = None,
) -> None:
    """Write a page on what is missing or unusable in a source, and what to fix first."""
    from sepsis_warehouse.quality import write_quality_report

    print(f"Data-quality page: {write_quality_report(out, db, source=source)}")
