from pathlib import Path
from typing import Annotated

import typer

from sepsis_warehouse.cli._options import Run, Units
from sepsis_warehouse.cli._run_options import OwnSource, Trust

app = typer.Typer()


@app.command("predict")
def predict_command(
    run: Run,
    out: Annotated[
        Path,
        typer.Option(
            metavar="DIR|FILE",
            help="A .csv, .csv.gz or .parquet file for all stays, or a directory for one file per input.",
        ),
    ],
    files: Annotated[
        Path | None,
        typer.Argument(metavar="[INPUT]", help="A challenge file, or a directory or zip of them."),
    ] = None,
    db: Annotated[Path | None, typer.Option(metavar="FILE", help="A warehouse to score instead.")] = None,
    source: OwnSource = None,
    challenge: Annotated[
        bool,
        typer.Option("--challenge", help="Add the hour effect of the 2019 challenge. For that data only."),
    ] = False,
    latest: Annotated[
        bool, typer.Option("--latest", help="Score only the latest hour of each stay.")
    ] = False,
    units: Units = None,
    trust: Trust = None,
) -> None:
    """Score challenge-format files or a warehouse, hour by hour."""
    from sepsis_warehouse.ingest.units import parse_units
    from sepsis_warehouse.predict import predict
    from sepsis_warehouse.runs import load_run

    loaded = load_run(run, trust)
    predictions = predict(
        loaded,
        files,
        out,
        db=db,
        source=source,
        challenge=challenge,
        latest=latest,
        units=parse_units(units or []),
        show=print,
    )
    note = " The model was trained on SYNTHETIC DATA." if loaded.trained_on["data"]["is_synthetic"] else ""
    stay_count = predictions["stay_id"].nunique()
    print(
        f"Scored {len(predictions):,} hours of {stay_count:,} stay{'s' * (stay_count != 1)} into {out}.{note}"
    )
