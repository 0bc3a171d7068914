"""The hyperparameter search, and the commands that reproduce the run."""

import shlex
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.ticker import MaxNLocator

from sepsis_warehouse.modelling.data.pooled import get_data_by_source
from sepsis_warehouse.rendering.charts import MUTED_COLOUR, Chart
from sepsis_warehouse.rendering.formats import format_number
from sepsis_warehouse.rendering.names import get_model_name
from sepsis_warehouse.rendering.tables import Column, Table
from sepsis_warehouse.report.names import get_compared_models
from sepsis_warehouse.runs import Run

_TRAIN_OPTIONS = ["source", "task", "outcome", "recipe", "features", "without", "alert_share", "trials"]
_TRAIN_OPTIONS += ["test_share", "seed"]


def build_training_section(run: Run, db: Path) -> dict[str, Any]:
    hyperparameters = [
        (get_model_name(model), name, format_number(value) if type(value) in (int, float) else str(value))
        for model, values in run.manifest["settings"].items()
        for name, value in values.items()
    ]
    frame = pd.DataFrame(hyperparameters, columns=["Model", "Hyperparameter", "Value"])
    return {
        "base_models": list(map(get_model_name, run.stack.named_estimators_)),
        "tuning": _plot_trials(run) if len(run.trials) else None,
        "hyperparameters": Table(frame, [Column(name, name) for name in frame.columns], "hyperparameters"),
        "commands": "\n".join(map(shlex.join, _list_commands(run, db.name))),
    }


def _plot_trials(run: Run) -> Chart:
    colours = get_compared_models(run.stack.named_estimators_)
    with Chart("AUROC of each tuning trial", height=300) as chart:
        for model, trials in run.trials.groupby("model", sort=False):
            colour, name = colours.get(str(model), MUTED_COLOUR), get_model_name(str(model))
            number, auroc = trials["trial"], trials["auroc"]
            chart.axes.step(number, auroc.cummax(), where="post", color=colour, label=name)
            fill = ["white" if is_random else colour for is_random in trials["is_random_start"]]
            chart.axes.scatter(number, auroc, s=22, facecolors=fill, edgecolors=colour, zorder=3)
        chart.axes.plot([], [], "o", color=MUTED_COLOUR, markerfacecolor="white", label="Random start")
        chart.axes.set(xlabel="Trial", ylabel="Validation AUROC", xlim=(0.5, run.trials["trial"].max() + 0.5))
        chart.axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        chart.figure.legend(loc="outside upper left", ncols=2)
    return chart


def _list_commands(run: Run, db: str) -> list[list[str]]:
    """Use only the last component of each path: the rest is not portable, and may name a person."""
    directory, options, trained_on = run.path.resolve().name, run.options, run.trained_on
    latest, training_db = ("trained", "training.duckdb") if "trained_on" in run.manifest else (directory, db)
    sources = get_data_by_source(trained_on["source"], trained_on["data"])
    train = ["sepsis", "train", "--out", latest, "--db", training_db]
    for name in _TRAIN_OPTIONS:
        values = list(sources) if name == "source" else options.get(name)
        for value in values if isinstance(values, list) else [values] * (values is not None):
            train += [f"--{name.replace('_', '-')}", str(value)]
    commands = [
        *(_format_build_command(source, data, training_db) for source, data in sources.items()),
        train if options["across_hospitals"] else [*train, "--no-across-hospitals"],
    ]
    if adapted := run.adapted_on:
        out, adapt_db = ("adapted", "adapting.duckdb") if run.is_validation else (directory, db)
        adapt = ["sepsis", "adapt", latest, "--out", out, "--db", adapt_db, "--source", adapted["source"]]
        adapt += ["--alert-share", str(adapted["alert_share"])] if adapted["alert_share"] else []
        commands += [_format_build_command(adapted["source"], adapted["data"], adapt_db), adapt]
        latest = out
    if run.is_validation:
        source = options["source"]
        validate = ["sepsis", "validate", latest, "--out", directory, "--db", db, "--source", source]
        commands += [_format_build_command(source, run.manifest["data"], db), validate]
    return [*commands, ["sepsis", "report", directory, "--db", db]]


def _format_build_command(source: str, data: dict[str, Any], db: str) -> list[str]:
    flags = [part for key, value in data["sepsis3_options"].items() for part in ("--set", f"{key}={value}")]
    return ["sepsis", "build", f"--{source}", "DIR", "--db", db, *flags]
