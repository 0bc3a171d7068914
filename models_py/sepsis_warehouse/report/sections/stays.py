"""The local explanation of one stay: its timeline and break-down."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from sepsis_warehouse.explain import StayExplanation
from sepsis_warehouse.explain.breakdown import BreakDown
from sepsis_warehouse.explain.context import ExplanationContext
from sepsis_warehouse.explain.stay import KEY_VITALS, SYNTHETIC_NOTE
from sepsis_warehouse.modelling.estimators.meta_learner import STACK
from sepsis_warehouse.rendering.charts import (
    DECREASE_COLOUR,
    INCREASE_COLOUR,
    MUTED_COLOUR,
    PALETTE,
    PERCENT_FORMATTER,
    TEXT_COLOUR,
    Chart,
    format_risk_axis,
)
from sepsis_warehouse.rendering.formats import format_count, format_number, format_points, format_risk
from sepsis_warehouse.rendering.names import append_unit, get_model_name
from sepsis_warehouse.rendering.tables import Column, Table
from sepsis_warehouse.report.names import STACK_COLOUR, format_readings, get_compared_models

_STEP_COUNT, _CHANGE_COUNT, _MAX_LABEL_LENGTH = 10, 5, 52


def build_stay_section(context: ExplanationContext, stay: StayExplanation) -> dict[str, Any]:
    steps = stay.break_down.steps
    steps = steps.assign(reading=format_readings(steps))
    models = get_compared_models(stay.break_down.baseline.index)
    base_models = list(models)[1:]
    changes = stay.alert_change.head(_CHANGE_COUNT)
    top_steps = steps.loc[steps[base_models].abs().sum(axis=1).nlargest(_STEP_COUNT).index]
    headings = {variable.name: append_unit(variable.label, variable.unit) for variable in context.variables}
    page_notes = (SYNTHETIC_NOTE, context.run.truncation_warning, context.run.definition_note)
    return {
        "explanation": stay,
        "notes": [note for note in stay.notes if note not in page_notes],
        "timeline": _plot_timeline(stay, headings),
        "waterfalls": {model: _plot_waterfall(stay.break_down, steps, model) for model in models},
        "changes": _build_change_table(changes) if len(changes) else None,
        "base_models": _plot_base_models(top_steps, {name: models[name] for name in base_models}),
        "contributions": _build_contribution_table(stay.break_down, top_steps),
        "concentration": _build_concentration_table(stay.break_down, base_models),
    }


def _plot_timeline(stay: StayExplanation, headings: dict[str, str]) -> Chart:
    timeline, hours = stay.timeline, stay.timeline["hour"]
    vitals = [name for name in KEY_VITALS if name in headings and timeline[name].notna().any()]
    heights = [2.8] + [1] * len(vitals)
    layout: dict[str, Any] = {"nrows": len(heights), "height_ratios": heights, "sharex": True}
    with Chart("Risk and vital signs by hour", 420, 240 + 78 * len(vitals), squeeze=False, **layout) as chart:
        risk, *panels = chart.axes[:, 0]
        risk.plot(hours, timeline[STACK], color=STACK_COLOUR, linewidth=2)
        alerts = timeline[timeline["alert"]]
        risk.plot(alerts["hour"], alerts[STACK], "o", color=INCREASE_COLOUR, markersize=3.5, label="Alert")
        risk.axhline(stay.threshold, color=INCREASE_COLOUR, linewidth=0.8, linestyle="--", label="Threshold")
        risk.set_title("Risk")
        format_risk_axis(risk, "y", max(timeline[STACK].max(), 2 * stay.threshold))
        for axes, name in zip(panels, vitals, strict=True):
            measured = timeline.dropna(subset=name)
            axes.plot(measured["hour"], measured[name], ".-", color=MUTED_COLOUR, linewidth=1, markersize=3)
            axes.set_title(headings[name], fontweight="normal", pad=2)
            axes.locator_params(axis="y", nbins=2)
        for axes in chart.axes[:, 0]:
            axes.axvline(stay.hour, color=TEXT_COLOUR, linewidth=0.8, linestyle=":", label="Hour explained")
            if stay.onset_hour is not None:
                axes.axvline(stay.onset_hour, color=PALETTE[2], linewidth=1.6, label="Onset")
        axes.set_xlabel("Hours since ICU admission")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        handles, labels = risk.get_legend_handles_labels()
        chart.figure.legend(handles, labels, loc="outside upper center", ncols=4, columnspacing=1)
    return chart


def _plot_waterfall(break_down: BreakDown, steps: pd.DataFrame, model: str) -> Chart:
    top_steps = steps.loc[steps[model].abs().nlargest(_STEP_COUNT).index]
    start, end = break_down.baseline[model], break_down.probability[model]
    contributions = np.append(top_steps[model], end - start - top_steps[model].sum())
    suffixes = (": " + top_steps["reading"]).mask(top_steps["is_interaction"], "")
    labels = [*map(_truncate_label, top_steps["label"], suffixes, strict=True), "All other variables"]
    levels, positions = start + np.append(0, contributions.cumsum()), np.arange(1, len(contributions) + 1)
    with Chart(f"Break-down: {get_model_name(model)}", 420, 150 + 40 * len(contributions)) as chart:
        axes = chart.axes
        axes.barh(
            positions,
            contributions,
            0.34,
            levels[:-1],
            color=np.where(contributions > 0, INCREASE_COLOUR, DECREASE_COLOUR),
        )
        axes.plot(
            [start, end], [0, len(contributions) + 1], "D", color=TEXT_COLOUR, markersize=6, clip_on=False
        )
        connectors = np.append(0, positions), np.append(positions, len(contributions) + 1)
        axes.vlines(levels, *connectors, color=MUTED_COLOUR, linewidth=0.5, alpha=0.5)
        rows = [
            ("Baseline risk", format_risk(start)),
            *zip(labels, map(format_points, contributions), strict=True),
            ("This patient", format_risk(end)),
        ]
        for position, (label, amount) in enumerate(rows):
            _label_row(axes, position, label, amount, is_bold=position in (0, len(rows) - 1))
        axes.use_sticky_edges = False
        axes.set(yticks=[], ylim=(len(rows) - 0.6, -0.8), xlabel="Risk")
        axes.locator_params(axis="x", nbins=5)
        axes.xaxis.set_major_formatter(PERCENT_FORMATTER)
        axes.spines["left"].set_visible(False)
        axes.grid(False)
    return chart


def _truncate_label(name: str, suffix: str = "") -> str:
    """Truncate `name` so that it fits a chart together with the whole of `suffix`."""
    max_length = max(_MAX_LABEL_LENGTH - len(suffix), 12)
    return (name if len(name) <= max_length else f"{name[: max_length - 1]}…") + suffix


def _label_row(axes: Any, position: int, label: str, amount: str = "", *, is_bold: bool = False) -> None:
    """Put the text above the bar, which leaves the bars a phone screen's full width."""
    style = {
        "transform": axes.get_yaxis_transform(),
        "va": "bottom",
        "bbox": {"facecolor": "white", "linewidth": 0, "pad": 0},
        "fontweight": "bold" if is_bold else "normal",
    }
    axes.text(0, position - 0.22, label, in_layout=False, **style)
    axes.text(1, position - 0.22, amount, ha="right", **style)


def _plot_base_models(top_steps: pd.DataFrame, colours: dict[str, str]) -> Chart:
    positions = np.arange(len(top_steps))
    with Chart("Contributions by base model", 420, 110 + 48 * len(top_steps)) as chart:
        for offset, model in zip((-0.07, 0.15), colours, strict=False):
            name, points = get_model_name(model), 100 * top_steps[model]
            chart.axes.barh(positions + offset, points, 0.2, color=colours[model], label=name)
        for position, label in enumerate(top_steps["label"]):
            _label_row(chart.axes, position, _truncate_label(label))
        chart.axes.set(yticks=[], ylim=(len(positions) - 0.5, -0.7), xlabel="Contribution, percentage points")
        chart.axes.spines["left"].set_visible(False)
        chart.figure.legend(loc="outside upper center", ncols=2)
    return chart


def _build_contribution_table(break_down: BreakDown, top_steps: pd.DataFrame) -> Table:
    models = list(get_compared_models(break_down.baseline.index))
    impacts = break_down.to_frame().pivot(index="step", columns="model", values="impact")
    return Table(
        top_steps.join(impacts.add_prefix("impact_")),
        [
            Column("label", "Variable"),
            Column("reading", "Value"),
            *(Column(model, get_model_name(model), format_points, shade="heat") for model in models),
            *(Column(f"impact_{model}", f"Impact: {get_model_name(model)}") for model in models[1:]),
        ],
        "contributions",
        caption="Percentage points of risk: red raises it and blue lowers it. Only the stack is calibrated, "
        "so compare the models' patterns and not their sizes.",
    )


def _build_concentration_table(break_down: BreakDown, models: list[str]) -> Table:
    frame = break_down.compute_concentration()
    frame = frame.assign(name=frame["model"].map(get_model_name))[frame["model"].isin(models)]
    columns = [
        Column("name", "Model"),
        Column("threshold", "Larger than, points", lambda value: format_number(100 * value)),
        Column("contributions", "Contributions", format_count),
        Column("mean_magnitude", "Mean magnitude, points", lambda value: format_number(100 * value)),
    ]
    caption = "Few, large contributions mean that a model depends on a few variables."
    return Table(frame, columns, "concentration", caption)


def _build_change_table(changes: pd.DataFrame) -> Table:
    return Table(
        changes.assign(before=format_readings(changes, "previous_"), after=format_readings(changes)),
        [
            Column("label", "Variable"),
            Column("before", "Previous hour"),
            Column("after", "At the alert"),
            Column("contribution", "Change in risk, points", format_points, shade="heat"),
        ],
        "change at the alert",
        caption="A value that stays the same can still move the risk, as it ages and its trend changes.",
    )
