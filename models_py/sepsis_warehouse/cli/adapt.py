import typer

from sepsis_warehouse.cli._options import DEFAULT_DB, Db, Run, SourceChoice
from sepsis_warehouse.cli._run_options import AlertShare, NewRun, Trust
from sepsis_warehouse.cli._summary import print_patient_files, print_summary

app = typer.Typer()


@app.command("adapt")
def adapt_command(
    run: Run,
    out: NewRun,
    db: Db = DEFAULT_DB,
    source: SourceChoice = None,
    alert_share: AlertShare = None,
    trust: Trust = None,
) -> None:
    """Recalibrate a run and set its threshold for another hospital, without retraining it."""
    from sepsis_warehouse.runs import load_run
    from sepsis_warehouse.validation.recalibration import adapt

    adapted = adapt(load_run(run, trust), out, db, source=source, alert_share=alert_share)
    print_summary(adapted)
    print_patient_files(adapted)
