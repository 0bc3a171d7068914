from pathlib import Path
from typing import Annotated

import typer

from sepsis_warehouse.cli._options import DEFAULT_DB, Db

app = typer.Typer()


@app.command("cohort")
def cohort_command(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="A new directory for the page, tables and figures.")
    ],
    db: Db = DEFAULT_DB,
    source: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Such as mimic, mimic4 or eicu. May be repeated. By default, all."),
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CONDITION",
            help='SQL on the columns of stay_summary, as "age_years >= 18". Each is one step of the flow.',
        ),
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="A column or a condition that splits the stays.")
    ] = None,
) -> None:
    """Describe a cohort: flow diagram, Table 1, survival, SOFA and methods."""
    from sepsis_warehouse.cohort import describe_cohort

    study = describe_cohort(out, db, source=source or (), where=where or (), by=by)
    print(f"{'Stays':>9}{'Excluded':>10}{'Unknown':>9}  Step")
    for step in study.flow.itertuples():
        print(f"{step.stays:>9,}{step.excluded:>10,}{step.unknown:>9,}  {step.step}")
    for caution in study.cautions:
        print(f"\n{caution}")
    print(f"\nOpen the study: {study.page}")
