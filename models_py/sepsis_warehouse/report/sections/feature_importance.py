"""Permutation importance, SHAP values, split importance and Q-Q plots."""

import textwrap
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from sepsis_warehouse.explain import ModelExplanation
from sepsis_warehouse.modelling.estimators.meta_learner import STACK
from sepsis_warehouse.rendering.beeswarm import plot_beeswarm
from sepsis_warehouse.rendering.charts import MUTED_COLOUR, PALETTE, PERCENT_FORMATTER, Chart
from sepsis_warehouse.rendering.formats import format_decimal
from sepsis_warehouse.rendering.names import get_model_name
from sepsis_warehouse.rendering.tables import Column, Table

_TABLE_ROW_COUNT, _CHART_VARIABLE_COUNT, _QQ_PLOT_COUNT = 12, 10, 8


def build_importance_section(model: ModelExplanation, base_models: list[str]) -> dict[str, Any]:
    variables = _pivot_models(model.variable_importance, "label")
    windows = _pivot_models(model.window_importance, "window_hours")
    windows["label"] = [
        f"Last {hours} h" if hours else "Latest values and static features"
        for hours in windows["window_hours"]
    ]
    labels = dict(zip(model.shap_importance["variable"], model.shap_importance["label"], strict=True))
    distributions = dict(list(model.quantiles.groupby("label")))
    plotted = [label for label in variables["label"] if label in distributions][:_QQ_PLOT_COUNT]
    shap, inputs = model.shap_values.rename(columns=labels), model.shap_inputs.rename(columns=labels)
    has_radar_chart = model.split_importance["variable"].nunique() > 2
    return {
        "sample": model.sample.iloc[0],
        "top_labels": variables.loc[(variables["low"] > 0).cummin(), "label"].head(3).tolist(),
        "top_variables": _build_importance_table(variables[:_TABLE_ROW_COUNT], "Variable", base_models),
        "all_variables": _build_importance_table(variables, "Variable", base_models),
        "windows": _build_importance_table(windows, "Window", base_models),
        "radar": _plot_split_importance(model.split_importance) if has_radar_chart else None,
        "beeswarm": plot_beeswarm(shap, inputs, max_row_count=_CHART_VARIABLE_COUNT) if labels else None,
        "qq_plots": [_plot_quantiles(distributions[label]) for label in plotted],
    }


def _pivot_models(importance: pd.DataFrame, key: str) -> pd.DataFrame:
    """Return the stack's rows, with a column for each model's decrease in AUROC."""
    drops = importance.pivot_table(index=key, columns="model", values="auroc_drop")
    return importance[importance["model"] == STACK].join(drops, on=key)


def _build_importance_table(importance: pd.DataFrame, heading: str, base_models: list[str]) -> Table:
    format_drop = partial(format_decimal, places=4)
    stack = Column(STACK, "Stack's decrease in AUROC", format_drop, ("low", "high"), shade="bar")
    columns = [Column(name, get_model_name(name), format_drop) for name in base_models]
    return Table(importance, [Column("label", heading), stack, *columns], f"{heading} importance")


def _plot_split_importance(importance: pd.DataFrame) -> Chart:
    fractions = importance.pivot_table(index="label", columns="model", values="share", sort=False)
    fractions = fractions.loc[fractions.sum(axis=1).nlargest(_CHART_VARIABLE_COUNT).index]
    angles = np.linspace(0, 2 * np.pi, len(fractions), endpoint=False)
    with Chart("Split importance by base model", 430, 380, subplot_kw={"polar": True}) as chart:
        axes = chart.axes
        # The labels are wide, and Matplotlib's layout does not make room for them around a circle.
        chart.figure.set_layout_engine(None)
        axes.set(theta_offset=np.pi / 2, theta_direction=-1, position=[0.24, 0.15, 0.52, 0.59])
        for (model, fraction), colour in zip(fractions.items(), PALETTE[1:], strict=False):
            name = get_model_name(str(model))
            axes.fill(angles, fraction, facecolor=(colour, 0.15), edgecolor=colour, linewidth=1.6, label=name)
        axes.set_xticks(
            angles, [textwrap.fill(label, 12, break_long_words=False) for label in fractions.index]
        )
        for label, angle in zip(axes.get_xticklabels(), angles, strict=True):
            # Align each label away from the centre.
            x, y = np.sin(angle), np.cos(angle)
            label.set_horizontalalignment("left" if x > 0.1 else "right" if x < -0.1 else "center")
            label.set_verticalalignment("bottom" if y > 0.5 else "top" if y < -0.5 else "center")
        axes.tick_params(axis="x", pad=-2)
        axes.tick_params(axis="y", labelsize=7.5)
        axes.yaxis.set(major_locator=MaxNLocator(3, prune="both"), major_formatter=PERCENT_FORMATTER)
        # The scale goes between the two shortest spokes.
        axes.set(ylim=(0, None), rlabel_position=-540 / len(fractions))
        chart.figure.legend(loc="upper center", ncols=2)
    return chart


def _plot_quantiles(quantiles: pd.DataFrame) -> dict[str, Any]:
    first = quantiles.iloc[0]
    with Chart(f"Q-Q plot of {first['label']}", 225, 180) as chart:
        chart.axes.plot(
            quantiles["normal_value"], quantiles["normal_value"], color=MUTED_COLOUR, linewidth=0.8
        )
        chart.axes.plot(quantiles["normal_value"], quantiles["value"], "o", markersize=2.5)
        chart.axes.set(xlabel="Normal quantile", ylabel=first["unit"])
        chart.axes.locator_params(nbins=4)
    return {"heading": first["label"], "chart": chart, "skewness": first["skewness"]}
