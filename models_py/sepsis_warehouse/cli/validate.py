import typer

from sepsis_warehouse.cli._options import DEFAULT_DB, Db, Run, SourceChoice
from sepsis_warehouse.cli._run_options import NewRun, Trust
from sepsis_warehouse.cli._summary import print_patient_files, print_summary

app = typer.Typer()


@app.command("validate")
def validate_command(
    run: Run,
    out: NewRun,
    db: Db = DEFAULT_DB,
    source: SourceChoice = None,
    trust: Trust = None,
) -> None:
    """Validate a run externally, on another warehouse or source, without refitting."""
    from sepsis_warehouse.runs import load_run
    from sepsis_warehouse.validation.external_validation import validate

    validated = validate(load_run(run, trust), out, db, source=source)
    print_summary(validated)
    print_patient_files(validated)
