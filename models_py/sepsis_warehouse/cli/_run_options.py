"""Options that the commands which train or load a run share."""

from pathlib import Path
from typing import Annotated

import typer

AlertShare = Annotated[
    float | None,
    typer.Option(metavar="F", help="Set the threshold for this alert rate per hour, such as 0.05."),
]
NewRun = Annotated[
    Path, typer.Option("--out", metavar="NEW", help="The run directory to write. It must be new.")
]
OwnSource = Annotated[
    str | None,
    typer.Option(
        "--source", metavar="S", help="The warehouse's source. By default the run's, if it is there."
    ),
]
Trust = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAMES",
        help="Classes of your own model that the run may load, separated by commas. Also SEPSIS_TRUST.",
    ),
]
