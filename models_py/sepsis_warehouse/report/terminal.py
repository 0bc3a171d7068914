"""One stay's explanation, for the terminal."""

from collections.abc import Iterable

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table

from sepsis_warehouse.explain import StayExplanation
from sepsis_warehouse.modelling.estimators.meta_learner import STACK
from sepsis_warehouse.rendering.formats import format_points, format_risk
from sepsis_warehouse.rendering.names import get_model_name
from sepsis_warehouse.report.names import format_readings, get_compared_models

_STEP_COUNT, _CHANGE_COUNT, _TIMELINE_WIDTH = 10, 5, 72
_BARS = "▁▂▃▄▅▆▇█"


def print_stay(stay: StayExplanation) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    comparison = "at or above" if stay.probability >= stay.threshold else "below"
    console.print(
        f"Stay {stay.stay_id} at hour {stay.hour}: risk {format_risk(stay.probability)}, "
        f"{comparison} the alert threshold of {format_risk(stay.threshold)}.",
        style="bold",
    )
    for line in (stay.summary, *stay.notes):
        console.print(line, soft_wrap=True)
    console.print(_build_step_table(stay))
    hours, risks = stay.timeline["hour"], stay.timeline[STACK]
    console.print(f"Risk from hour {hours.min()} to {hours.max()}, up to {format_risk(risks.max())}:")
    console.print(_format_sparkline(risks.to_numpy()))
    if len(stay.alert_change):
        console.print(f"\nChanges at the start of that alert, at hour {stay.alert_hour}:")
        console.print(_build_change_table(stay))
    console.print("Contributions are percentage points: associations, not advice on care.", style="dim")


def _create_table(text_headings: Iterable[str], numeric_headings: Iterable[str]) -> Table:
    table = Table(*text_headings, box=box.SIMPLE_HEAD)
    for heading in numeric_headings:
        table.add_column(heading, justify="right")
    return table


def _build_step_table(stay: StayExplanation) -> Table:
    steps, models = stay.break_down.steps, list(get_compared_models(stay.break_down.baseline.index))
    top_steps = steps.loc[steps[STACK].abs().nlargest(_STEP_COUNT).index]
    table = _create_table(["", "Value"], map(get_model_name, models))
    table.add_row("Baseline risk", "", *map(format_risk, stay.break_down.baseline[models]), style="bold")
    for step, reading in zip(top_steps.to_dict("records"), format_readings(top_steps), strict=True):
        table.add_row(step["label"], reading, *(format_points(step[model]) for model in models))
    table.add_row("All other variables", "", *map(format_points, steps.drop(top_steps.index)[models].sum()))
    table.add_row("This patient", "", *map(format_risk, stay.break_down.probability[models]), style="bold")
    return table


def _build_change_table(stay: StayExplanation) -> Table:
    changes = stay.alert_change.head(_CHANGE_COUNT)
    table = _create_table(["", "Previous hour", "At the alert"], ["Points"])
    before, points = format_readings(changes, "previous_"), map(format_points, changes["contribution"])
    for row in zip(changes["label"], before, format_readings(changes), points, strict=True):
        table.add_row(*row)
    return table


def _format_sparkline(risks: np.ndarray) -> str:
    peaks = np.array([part.max() for part in np.array_split(risks, min(len(risks), _TIMELINE_WIDTH))])
    return "".join(_BARS[round(fraction * (len(_BARS) - 1))] for fraction in peaks / peaks.max())
