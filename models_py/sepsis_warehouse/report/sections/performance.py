"""Discrimination and calibration: overall, against baselines, and by subgroup."""

from typing import Any

import pandas as pd

from sepsis_warehouse.explain.context import ExplanationContext
from sepsis_warehouse.modelling.estimators.meta_learner import STACK
from sepsis_warehouse.modelling.evaluation.baselines import read_baseline_scores
from sepsis_warehouse.rendering.charts import MUTED_COLOUR, Chart, format_risk_axis
from sepsis_warehouse.rendering.curves import plot_precision_recall_curves, plot_roc_curves
from sepsis_warehouse.rendering.formats import format_signed
from sepsis_warehouse.rendering.names import get_model_name
from sepsis_warehouse.rendering.tables import Column, Table
from sepsis_warehouse.report.metrics import build_metric_columns, pivot_metrics
from sepsis_warehouse.report.names import STACK_COLOUR, get_compared_models

_METRICS = ["same_hour_auroc", "auroc", "auprc", "utility", "sensitivity", "specificity", "precision"]


def build_performance_section(
    context: ExplanationContext, metrics: dict[str, Any], is_early: bool
) -> dict[str, Any]:
    rows, baselines = context.run.predictions, metrics["baselines"]
    tests = pd.DataFrame(metrics["paired_tests"]).query("metric == 'same_hour_auroc'").set_index("against")
    estimates = pivot_metrics(pd.DataFrame(metrics["intervals"]), "model")
    estimates = estimates.join(tests[["difference", "low", "high"]].astype(float))
    estimates = estimates.loc[list(dict.fromkeys([STACK, *metrics["models"], *baselines]))]
    ranked = sorted(baselines, key=lambda name: -(baselines[name]["same_hour_auroc"] or 0))
    sofa_rise = next(name for name in ranked if name.startswith("sofa_rise"))
    # A Sepsis-3 onset is defined by a rise in SOFA, so that baseline is always plotted.
    plotted = list(dict.fromkeys([ranked[0], sofa_rise] if context.dataset.has_events else ranked[:1]))
    scores = rows[list(get_compared_models(context.run.stack.named_estimators_))]
    scores = scores.join(read_baseline_scores(context.dataset, rows)[plotted])
    curves = {get_model_name(str(name)): score for name, score in scores.items()}
    suffix, sensitivity = " (hours)" if is_early else "", metrics["sensitivity"]
    style: dict[str, Any] = {"dashed": list(map(get_model_name, plotted)), "axis_suffix": suffix}
    return {
        "stack": estimates.loc[STACK],
        "best_baseline": estimates.loc[ranked[0]],
        "sofa_rise": estimates.loc[sofa_rise],
        "roc": plot_roc_curves(
            rows["label"], curves, operating_point=(1 - metrics["specificity"], sensitivity), **style
        ),
        "precision_recall": plot_precision_recall_curves(
            rows["label"], curves, operating_point=(sensitivity, metrics["precision"] or 0), **style
        ),
        "calibration": _plot_calibration(pd.DataFrame(metrics["calibration"]["bins"]), suffix),
        "models": _build_model_table(estimates, is_early),
        "subgroups": _build_subgroup_table(pd.DataFrame(metrics["subgroups"]), is_early),
        "across_hospitals": _build_leave_one_out_table(metrics, "hospital", is_early),
        "across_sources": _build_leave_one_out_table(metrics, "source", is_early),
    }


def _build_model_table(estimates: pd.DataFrame, is_early: bool) -> Table:
    difference = Column("difference", "Same-hour AUROC, stack minus this", format_signed, ("low", "high"))
    return Table(
        estimates.assign(name=estimates.index.map(get_model_name)),
        [
            Column("name", "Model or baseline"),
            *build_metric_columns(estimates, _METRICS, is_early),
            difference,
        ],
        "baselines",
        caption="In parentheses: 95% CI from a patient-level bootstrap. Each row has its own threshold.",
        highlight=lambda row: row["name"] == get_model_name(STACK),
    )


def _build_subgroup_table(subgroups: pd.DataFrame, is_early: bool) -> Table:
    names = [
        group.capitalize() if factor == "sex" else f"{factor.capitalize()} {group}"
        for factor, group in subgroups[["factor", "group"]].to_numpy()
    ]
    columns = build_metric_columns(subgroups, ["stays", "positive_stays", *_METRICS], is_early)
    return Table(
        subgroups.assign(name=names)[subgroups.duplicated("factor", keep=False)],
        [Column("name", "Subgroup"), *columns],
        "subgroups",
        caption="All subgroups have the same threshold. In parentheses: 95% CI.",
    )


def _build_leave_one_out_table(metrics: dict[str, Any], group: str, is_early: bool) -> Table | None:
    if (frame := pd.DataFrame(metrics.get(f"across_{group}s", []))).empty:
        return None
    return Table(
        frame.assign(name="Trained on " + frame["trained_on"] + ", tested on " + frame["tested_on"]),
        [Column("name", f"{group.capitalize()}s"), *build_metric_columns(frame, _METRICS, is_early)],
        f"leave one {group} out",
        caption=f"Separate, untuned stacks, each fitted without the {group} that it was tested on.",
    )


def _plot_calibration(bins: pd.DataFrame, axis_suffix: str) -> Chart:
    with Chart("Observed against predicted risk", 370, 360) as chart:
        axes, max_risk = chart.axes, bins[["predicted", "observed"]].to_numpy().max()
        axes.plot([0, 1], [0, 1], ":", color=MUTED_COLOUR, linewidth=1, label="Perfect calibration")
        axes.plot(bins["predicted"], bins["observed"], "o-", color=STACK_COLOUR, label="Stack", clip_on=False)
        axes.set(xlabel="Predicted risk", ylabel=f"Observed event rate{axis_suffix}")
        format_risk_axis(axes, "x", max_risk)
        format_risk_axis(axes, "y", max_risk)
        axes.legend(loc="upper left")
    return chart
