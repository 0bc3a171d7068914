from typing import Annotated

import typer

from sepsis_warehouse.cli._options import DEFAULT_DB, Db, Seed
from sepsis_warehouse.cli._run_options import AlertShare, NewRun
from sepsis_warehouse.cli._summary import print_patient_files, print_summary
from sepsis_warehouse.common.choices import Outcome, Task

app = typer.Typer()


@app.command("train")
def train_command(
    out: NewRun,
    db: Db = DEFAULT_DB,
    source: Annotated[
        list[str] | None,
        typer.Option(
            metavar="S", help="By default physionet if the warehouse has it, else mimic. May be repeated."
        ),
    ] = None,
    task: Annotated[
        Task, typer.Option(help="A risk for every hour, or cases against matched controls.")
    ] = "early",
    outcome: Annotated[
        Outcome, typer.Option(help="What to predict. Shock needs a source of events.")
    ] = "sepsis",
    recipe: Annotated[
        str,
        typer.Option(
            metavar="best|paper|FILE.py:NAME",
            help="The default, the BayeStack paper's, or a scikit-learn classifier or recipe of your own.",
        ),
    ] = "best",
    features: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATTERN", help="Use only these features, such as 'lactate_*'. May be repeated."
        ),
    ] = None,
    without: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Exclude these features. May be repeated.")
    ] = None,
    alert_share: AlertShare = None,
    trials: Annotated[
        int | None,
        typer.Option(
            min=0, help="Tuning trials per base model, the first 5 random. Default: 0 for best, else 15."
        ),
    ] = None,
    test_share: Annotated[
        float, typer.Option(help="Fraction of patients held out. 0 trains on all and cross-validates.")
    ] = 0.2,
    seed: Seed = 0,
    across_hospitals: Annotated[bool, typer.Option(help="Add leave-one-hospital-out validation.")] = True,
    threads: Annotated[int | None, typer.Option(min=1, help="By default, every core.")] = None,
) -> None:
    """Tune, stack and evaluate the built-in models or your own, and save a run."""
    from sepsis_warehouse.train import train

    run = train(
        out,
        db,
        source=source,
        task=task,
        outcome=outcome,
        recipe=recipe,
        features=features or (),
        without=without or (),
        alert_share=alert_share,
        trials=trials,
        test_share=test_share,
        seed=seed,
        across_hospitals=across_hospitals,
        threads=threads,
    )
    print_summary(run)
    print_patient_files(run)
