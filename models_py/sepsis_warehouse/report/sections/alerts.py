"""Alert metrics: against baselines at the same alert rate, by threshold, and by period of the stay."""

from functools import partial
from typing import Any

import pandas as pd

from sepsis_warehouse.modelling.estimators.meta_learner import STACK
from sepsis_warehouse.rendering.charts import (
    DECREASE_COLOUR,
    INCREASE_COLOUR,
    MUTED_COLOUR,
    PERCENT_FORMATTER,
    TEXT_COLOUR,
    Chart,
)
from sepsis_warehouse.rendering.formats import format_percent
from sepsis_warehouse.rendering.tables import Column, Table
from sepsis_warehouse.report import findings
from sepsis_warehouse.report.metrics import METRIC_COLUMNS, build_metric_columns, list_alert_metrics
from sepsis_warehouse.report.names import STACK_COLOUR


def build_alerts_section(metrics: dict[str, Any], is_early: bool) -> dict[str, Any]:
    operating_point = {"threshold": metrics["threshold"], **metrics["alerts"]}
    comparison = findings.compare_alerts(metrics)
    columns = [Column(name, name, partial(format_percent, places=0)) for name in comparison]
    return {
        "comparison": Table(
            comparison.reset_index(names="metric"),
            [Column("metric", "Metric"), *columns],
            "summary",
            caption="A baseline is a simple rule, here at the same alert rate as the model.",
        ),
        "recalibration": _build_recalibration_table(metrics) if "adapted" in metrics else None,
        "best_clinical_score": findings.get_best_clinical_score(metrics),
        "trade_off": _plot_trade_off([operating_point, *metrics["trade_off"]], is_early),
        "thresholds": _build_threshold_table([operating_point, *metrics["by_cases_caught"]], is_early),
        "decision_curve": _plot_decision_curve(pd.DataFrame(metrics["decision_curve"]), is_early),
        "baselines": _build_baseline_table(metrics, is_early),
        "periods": _build_period_table(pd.DataFrame(metrics["stretches"])) if is_early else None,
    }


def _build_recalibration_table(metrics: dict[str, Any]) -> Table:
    columns = [Column("metric", "Recalibration"), Column("unadapted", "Before"), Column("adapted", "After")]
    return Table(findings.summarize_recalibration(metrics), columns, "recalibration")


def _plot_trade_off(points: list[dict[str, Any]], is_early: bool) -> Chart:
    """The first of `points` is at the run's threshold."""
    colours = {"share_of_cases_caught": STACK_COLOUR}
    if is_early:
        colours |= {
            "share_of_cases_alerted_before_onset": DECREASE_COLOUR,
            "share_of_other_stays_alerted": INCREASE_COLOUR,
        }
    else:
        colours["share_of_controls_alerted"] = INCREASE_COLOUR
    alert_rate = "share_of_hours_alerted" if is_early else "share_of_rows_alerted"
    frame = pd.DataFrame(points).astype(float)
    curve = frame.sort_values(alert_rate)
    with Chart("Sensitivity against alert rate", 430, 390) as chart:
        axes = chart.axes
        for key, colour in colours.items():
            label = METRIC_COLUMNS[key].heading
            axes.plot(curve[alert_rate], curve[key], color=colour, label=label, linewidth=2)
        marker = {
            "color": TEXT_COLOUR,
            "markerfacecolor": "white",
            "markersize": 7,
            "label": "Alert threshold",
        }
        axes.plot([points[0][alert_rate]] * len(colours), frame.loc[0, list(colours)], "o", **marker)
        axes.set(xlabel=METRIC_COLUMNS[alert_rate].heading, xlim=(0, None), ylim=(0, 1.02))
        axes.xaxis.set_major_formatter(PERCENT_FORMATTER)
        axes.yaxis.set_major_formatter(PERCENT_FORMATTER)
        chart.figure.legend(loc="outside upper left")
    return chart


def _build_threshold_table(points: list[dict[str, Any]], is_early: bool) -> Table:
    """The first of `points` is at the run's threshold."""
    frame = pd.DataFrame(points).astype(float).drop_duplicates("threshold")
    keys = list_alert_metrics(is_early)
    if is_early:
        keys = ["share_of_cases_caught", "median_lead_hours", *keys, "share_of_other_stays_alerted"]
    return Table(
        frame.sort_values("threshold", ascending=False),
        build_metric_columns(frame, ["threshold", *keys]),
        "alert thresholds",
        caption="The shaded row is the run's threshold. The others give a patient-level sensitivity of 50, "
        "60, 70, 80, 90 and 95% in these cases, so they are slightly optimistic for new patients.",
        highlight=lambda row: row["threshold"] == points[0]["threshold"],
    )


def _plot_decision_curve(curve: pd.DataFrame, is_early: bool) -> Chart:
    benefit = 100 * curve.set_index("threshold")
    with Chart("Decision curve", 430, 390) as chart:
        axes, maximum = chart.axes, benefit.to_numpy().max()
        axes.plot(benefit[STACK], color=STACK_COLOUR, linewidth=2, label="Model")
        axes.plot(benefit["always_on"], "--", color=INCREASE_COLOUR, label="Alert all")
        axes.axhline(0, color=MUTED_COLOUR, linewidth=1, linestyle=":", label="Alert none")
        axes.set(xlabel="Threshold probability", xlim=(0, None), ylim=(-0.3 * maximum, 1.1 * maximum))
        axes.set_ylabel(f"Net benefit per 100 {'hours' if is_early else 'patients'}")
        axes.xaxis.set_major_formatter(PERCENT_FORMATTER)
        chart.figure.legend(loc="outside upper left")
    return chart


def _build_baseline_table(metrics: dict[str, Any], is_early: bool) -> Table:
    baselines = {findings.format_baseline_name(row["baseline"]): row for row in metrics["same_share"]}
    rows = {"Model": metrics["alerts"], **baselines, "Alert all": metrics["always_on"]}
    frame = pd.DataFrame(row | {"name": name} for name, row in rows.items())
    return Table(
        frame,
        [Column("name", "Model or baseline"), *build_metric_columns(frame, list_alert_metrics(is_early))],
        "baselines at the same alert rate",
        caption="Ties in a score are broken at random.",
        highlight=lambda row: row["name"] == "Model",
    )


def _build_period_table(periods: pd.DataFrame) -> Table:
    keys = ["rows", "positive_stays", "same_hour_auroc", "sensitivity", "share_of_other_hours_alerted"]
    columns = build_metric_columns(periods, [*keys, "predicted", "observed"], is_early=True)
    frame = periods.assign(period=periods["stretch"].str.capitalize())
    return Table(frame, [Column("period", "Period of the stay"), *columns], "periods of the stay")
