"""Partial dependence curves, and the thresholds derived from them."""

from functools import partial
from typing import Any

import pandas as pd
from markupsafe import Markup
from matplotlib.ticker import StrMethodFormatter

from sepsis_warehouse.explain import ModelExplanation
from sepsis_warehouse.explain.thresholds import NONE_FOUND, PRIORITIES
from sepsis_warehouse.modelling.estimators.meta_learner import STACK
from sepsis_warehouse.rendering.charts import INCREASE_COLOUR, Chart
from sepsis_warehouse.rendering.formats import format_decimal, format_number, format_points
from sepsis_warehouse.rendering.names import append_unit, get_model_name
from sepsis_warehouse.rendering.tables import Column, Table
from sepsis_warehouse.report.names import format_reading, get_compared_models

_CURVE_COUNT = 12
_format_probability = partial(format_decimal, places=4)


def build_dependence_section(model: ModelExplanation) -> dict[str, Any] | None:
    """None if no variable has a curve, as with very few patients."""
    if model.profiles.empty:
        return None
    is_found = model.thresholds["priority"] != NONE_FOUND
    found, others = model.thresholds[is_found], model.thresholds[~is_found]
    ranked = model.profiles[model.profiles["model"] == STACK].sort_values("range", ascending=False)
    curves = dict(list(model.partial_dependence.groupby("variable")))
    candidates = dict.fromkeys([*found["variable"], *ranked["variable"]])
    plotted = [name for name in candidates if curves[name]["value"].nunique() > 2][:_CURVE_COUNT]
    models = list(get_compared_models(model.profiles["model"]))
    return {
        "curves": [_plot_curve(curves[name], found[found["variable"] == name]) for name in plotted],
        "thresholds": _build_threshold_table(found, models) if len(found) else None,
        "none_found": {reason: rows["label"].tolist() for reason, rows in others.groupby("reason")},
        "priorities": PRIORITIES,
        "profiles": _build_profile_table(model.profiles, ranked, models),
        "agreement": model.profile_summary.iloc[0],
        "summary": _build_summary_table(model.profile_summary.set_index("model").loc[models]),
    }


def _plot_curve(dependence: pd.DataFrame, thresholds: pd.DataFrame) -> dict[str, Any]:
    first = dependence.iloc[0]
    risks = dependence.pivot_table(index="value", columns="model", values="probability")
    # Base models trained on balanced classes are not calibrated, so only their ratios are comparable.
    relative = risks / risks.loc[risks[STACK].idxmin()]
    with Chart(f"Risk against {first['label']}", 225, 170) as chart:
        for model, colour in reversed(get_compared_models(dependence["model"]).items()):
            width = 2.2 if model == STACK else 1.1
            chart.axes.plot(relative[model], color=colour, linewidth=width, label=get_model_name(model))
        for index, threshold in enumerate(thresholds["threshold"]):
            label = None if index else "Threshold"
            chart.axes.axvline(threshold, color=INCREASE_COLOUR, linewidth=1, linestyle="--", label=label)
        # Without a minimum axis range, a nearly flat curve would look as steep as any other.
        bottom, top = chart.axes.get_ylim()
        chart.axes.set_ylim(min(bottom, 0.95), max(top, PRIORITIES["high"]))
        chart.axes.set(xlabel=first["unit"], ylabel="Relative risk")
        chart.axes.locator_params(nbins=4)
        chart.axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}×"))
    return {"heading": first["label"], "chart": chart, "range": (risks[STACK].min(), risks[STACK].max())}


def _build_threshold_table(found: pd.DataFrame, models: list[str]) -> Table:
    rules = [
        Markup("{} {} <small>({} to {})</small>").format(
            row["direction"],
            format_reading(row["variable"], row["threshold"], row["unit"]),
            *(format_number(row[end]) for end in ("low", "high")),
        )
        for row in found.to_dict("records")
    ]
    frame = found.assign(rule=pd.Series(rules, found.index, object))
    columns = [
        Column("label", "Variable"),
        Column("rule", "Risk is raised"),
        Column("risk_ratio", "Maximum risk ratio", lambda ratio: f"{ratio:.2f}×"),
        Column("priority", "Priority"),
        *(Column(f"rise_{model}", f"{get_model_name(model)}, points", format_points) for model in models),
    ]
    return Table(frame.assign(priority=found["priority"].str.capitalize()), columns, "thresholds")


def _build_profile_table(profiles: pd.DataFrame, ranked: pd.DataFrame, models: list[str]) -> Table:
    wide = ranked.set_index("variable")[["label", "unit", "agreement"]]
    columns = [Column("name", "Variable")]
    for model in models:
        wide = wide.join(profiles[profiles["model"] == model].set_index("variable").add_prefix(f"{model}_"))
        name, bounds = get_model_name(model), (f"{model}_minimum", f"{model}_maximum")
        columns.append(Column(f"{model}_range", f"{name}: range", _format_probability, bounds))
        columns.append(Column(f"{model}_mean", "mean", _format_probability))
    return Table(
        wide.assign(name=list(map(append_unit, wide["label"], wide["unit"], strict=True))),
        [*columns, Column("agreement", "Agreement", partial(format_decimal, places=2))],
        "curves",
        caption="Probabilities along each curve, with the minimum and maximum in parentheses. Agreement is "
        "undefined unless two base models use the variable's value.",
    )


def _build_summary_table(summary: pd.DataFrame) -> Table:
    headings = {"mean": "Mean range", "sd": "SD", "largest": "Maximum", "smallest": "Minimum"}
    columns = [Column(f"{key}_range", heading, _format_probability) for key, heading in headings.items()]
    frame = summary.assign(name=summary.index.map(get_model_name))
    caption = "A curve's range is its highest probability minus its lowest."
    return Table(frame, [Column("name", "Model"), *columns], "curve summary", caption)
