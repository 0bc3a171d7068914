from typing import Annotated

import typer

from sepsis_warehouse.cli._options import DEFAULT_DB, Db, Run
from sepsis_warehouse.cli._run_options import Trust

app = typer.Typer()


@app.command("report")
def report_command(
    run: Run,
    db: Db = DEFAULT_DB,
    stay: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID", help="Also show this stay, which puts patient data in the report. Repeatable."
        ),
    ] = None,
    examples: Annotated[
        bool, typer.Option("--examples", help="Also show a true and a false positive, as --stay does.")
    ] = False,
    quick: Annotated[bool, typer.Option("--quick", help="Explain the model on fewer rows.")] = False,
    trust: Trust = None,
) -> None:
    """Write RUN/report.html, and the explanations' tables in RUN/explanations."""
    from sepsis_warehouse.explain import select_example_stays
    from sepsis_warehouse.report import write_report
    from sepsis_warehouse.runs import load_run

    loaded_run = load_run(run, trust)
    stays = [*(stay or []), *(select_example_stays(loaded_run) if examples else [])]
    print(f"Report: {write_report(loaded_run, db, stays=stays, quick=quick)}")
    if stays:
        print(
            "Patient data, not to be shared: report.html and explanations/stay_*.parquet show single stays."
        )
