from pathlib import Path
from typing import Annotated

import typer

from sepsis_warehouse.cli._options import Run
from sepsis_warehouse.cli._run_options import Trust

app = typer.Typer(name="export", help="Write a copy for use elsewhere.", no_args_is_help=True)


@app.command("model")
def export_model_command(
    run: Run,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The directory to write. It must be new.")],
    trust: Trust = None,
) -> None:
    """Copy a run without ids or patients' rows. The copy predicts and explains."""
    from sepsis_warehouse.export import export_model
    from sepsis_warehouse.runs import load_run

    exported = export_model(load_run(run, trust), out)
    if exported.aggregate_background is None:
        print("The run has no background rows, so the copy explains only stays in a warehouse (--db).")
    print(f"Exported model, with no ids and no patient's rows: {exported.path}")
