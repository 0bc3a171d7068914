import json
from pathlib import Path
from typing import Annotated

import typer

from sepsis_warehouse.cli._options import DEFAULT_DB, Db, Run, Units
from sepsis_warehouse.cli._run_options import OwnSource, Trust
from sepsis_warehouse.common.errors import SepsisError

app = typer.Typer()


@app.command("explain")
def explain_command(
    run: Run,
    files: Annotated[
        Path | None,
        typer.Argument(metavar="[INPUT]", help="Hourly files with a new patient, instead of --db."),
    ] = None,
    stay: Annotated[
        str | None, typer.Option(metavar="ID", help="The stay_id, unless INPUT holds only one stay.")
    ] = None,
    hour: Annotated[
        int | None,
        typer.Option(metavar="H", help="By default the main alert's start, else the highest risk."),
    ] = None,
    db: Db = DEFAULT_DB,
    source: OwnSource = None,
    units: Units = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every contribution, as JSON.")] = False,
    trust: Trust = None,
) -> None:
    """Break one stay's risk down into contributions that add up to it."""
    from sepsis_warehouse.explain import explain_records, explain_stay
    from sepsis_warehouse.ingest.units import parse_units
    from sepsis_warehouse.runs import load_run

    if files and not source:
        explanation = explain_records(load_run(run, trust), files, stay, hour, units=parse_units(units or []))
    elif stay is not None and not (files or units):
        explanation = explain_stay(load_run(run, trust), db, stay, hour, source=source)
    else:
        raise SepsisError(
            "Give either hourly files, with any --unit, or a --stay of --db, with any --source."
        )
    if as_json:
        print(json.dumps(explanation.to_dict(), indent=2))
    else:
        from sepsis_warehouse.report.terminal import print_stay

        print_stay(explanation)
