from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sepsis_warehouse.cli._options import DEFAULT_DB, Db, Seed, SourceChoice

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer(name="study", help="Replicate a paper's tables on your warehouse.", no_args_is_help=True)

Out = Annotated[
    Path, typer.Option(metavar="DIR", help="A new directory for the tables. An interrupted study resumes.")
]
Quick = Annotated[bool, typer.Option("--quick", help="Fewer rows and smaller models, for a first look.")]


@app.command("bayestack")
def bayestack_command(
    out: Out, db: Db = DEFAULT_DB, source: SourceChoice = None, quick: Quick = False, seed: Seed = 0
) -> None:
    """The BayeStack paper's tables beside ours, and the effect of each kind of data leakage."""
    from sepsis_warehouse.studies.bayestack import run_study

    _print_tables(run_study(out, db, source=source, quick=quick, seed=seed).summary, out)


@app.command("early-prediction")
def early_prediction_command(
    out: Out, db: Db = DEFAULT_DB, source: SourceChoice = None, quick: Quick = False, seed: Seed = 0
) -> None:
    """The MIMIC early-prediction paper's grid of look-backs, horizons and models."""
    from sepsis_warehouse.studies.early_prediction import run_study

    _print_tables(run_study(out, db, source=source, quick=quick, seed=seed).summary, out)


def _print_tables(tables: dict[str, pd.DataFrame], out: Path) -> None:
    import pandas as pd
    from rich import box
    from rich.console import Console
    from rich.table import Table

    def format_cell(value: object) -> str:
        return "" if pd.isna(value) else f"{value:.3f}" if isinstance(value, float) else str(value)

    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    for title, frame in tables.items():
        table = Table(box=box.SIMPLE_HEAD)
        for name, values in frame.items():
            is_number = pd.api.types.is_numeric_dtype(values)
            heading = str(name).replace("_", " ")
            table.add_column(heading, justify="right" if is_number else "left", overflow="fold")
        for row in frame.itertuples(index=False):
            table.add_row(*map(format_cell, row))
        console.print(title, style="bold", soft_wrap=True)
        console.print(table)
    console.print(f"Tables: {out}", soft_wrap=True)
