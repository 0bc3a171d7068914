"""The page that compares runs."""

from pathlib import Path
from typing import Any

import pandas as pd

from sepsis_warehouse.modelling.estimators.meta_learner import STACK
from sepsis_warehouse.rendering.charts import Chart
from sepsis_warehouse.rendering.curves import plot_precision_recall_curves, plot_roc_curves
from sepsis_warehouse.rendering.formats import format_count, format_decimal, format_p_value, format_signed
from sepsis_warehouse.rendering.names import get_data_name, get_model_name
from sepsis_warehouse.rendering.page import render_page, write_page
from sepsis_warehouse.rendering.tables import Column, Table
from sepsis_warehouse.report.findings import COMPARED_METRICS
from sepsis_warehouse.report.metrics import ALERT_METRICS, build_metric_columns, pivot_metrics
from sepsis_warehouse.runs import Run

_RUN = Column("run", "Run")


def write_comparison(comparison: Any, out: Path) -> None:
    """Write the page of a `validation.comparison.Comparison`. It holds no patient data."""
    runs, differences = comparison.runs, comparison.differences
    estimates = pivot_metrics(comparison.figures, "run").loc[list(runs)].reset_index()
    alerts = pd.DataFrame([{"run": name, **run.metrics.get("alerts", {})} for name, run in runs.items()])
    html = render_page(
        Path(__file__).parent / "templates/comparison.html",
        title="Model comparison",
        is_synthetic=comparison.is_synthetic,
        comparison=comparison,
        runs=_build_run_table(runs),
        metrics=Table(estimates, [_RUN, *build_metric_columns(estimates, COMPARED_METRICS)], "metrics"),
        differences=_build_difference_table(differences) if len(differences) else None,
        alerts=Table(alerts, [_RUN, *build_metric_columns(alerts, ALERT_METRICS)], "alerts"),
        curves=[
            _plot_curves({name: runs[name] for name in (reference, *tests["run"])})
            for reference, tests in differences.groupby("against", sort=False)
        ],
    )
    write_page(out, html)


def _build_run_table(runs: dict[str, Run]) -> Table:
    frame = pd.DataFrame(
        {
            "run": name,
            "base_models": ", ".join(map(get_model_name, run.stack.named_estimators_)),
            "feature_count": len(run.feature_names),
            "task": run.options["task"],
            "data": f"{get_data_name(run.manifest['data'])}; {run.metrics['evaluated_on']}",
            "alert_all": run.metrics["baselines"].get("always_on", {}).get("utility"),
            **run.metrics["counts"],
        }
        for name, run in runs.items()
    )
    columns = [
        Column("base_models", "Base models"),
        Column("feature_count", "Features", format_count),
        Column("task", "Task"),
        Column("data", "Evaluated on"),
        *build_metric_columns(frame, ["stays", "positive_stays"]),
        Column("alert_all", "Utility of alert all", format_decimal),
    ]
    return Table(frame, [_RUN, *columns], "runs")


def _build_difference_table(differences: pd.DataFrame) -> Table:
    frame = differences[differences["metric"].isin(COMPARED_METRICS)]
    frame = frame.assign(pair=frame["run"] + " minus " + frame["against"])
    columns = [
        Column("pair", "Runs"),
        Column("metric", "Metric"),
        Column("difference", "Difference", format_signed, ("low", "high")),
        Column("p_value", "p", format_p_value),
    ]
    return Table(
        frame.replace({"metric": COMPARED_METRICS}),
        columns,
        "paired differences",
        caption="A shaded row's 95% CI excludes zero. There is no correction for multiple comparisons.",
        highlight=lambda row: row["low"] > 0 or row["high"] < 0,
    )


def _plot_curves(runs: dict[str, Run]) -> dict[str, Chart]:
    """All of `runs` have the same rows and labels."""
    predictions = [run.predictions.sort_values(["stay_id", "hour"]) for run in runs.values()]
    labels = predictions[0]["label"]
    scores = {name: rows[STACK] for name, rows in zip(runs, predictions, strict=True)}
    return {
        "ROC curves": plot_roc_curves(labels, scores),
        "Precision-recall curves": plot_precision_recall_curves(labels, scores),
    }
