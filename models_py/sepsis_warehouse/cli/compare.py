from pathlib import Path
from typing import Annotated

import typer

from sepsis_warehouse.cli._run_options import Trust
from sepsis_warehouse.cli._summary import print_comparison

app = typer.Typer()


@app.command("compare")
def compare_command(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN RUN...", help="Two or more run directories.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write a page.")] = None,
    trust: Trust = None,
) -> None:
    """Compare runs, with a paired bootstrap where they were evaluated on the same patients."""
    from sepsis_warehouse.runs import load_run
    from sepsis_warehouse.validation.comparison import compare

    print_comparison(compare([load_run(run, trust) for run in runs], out=out))
    if out:
        print(f"Comparison: {out}")
