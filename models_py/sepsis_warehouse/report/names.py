"""The colours of the compared models, and variables' values as text."""

from collections.abc import Iterable

import pandas as pd

from sepsis_warehouse.modelling.estimators.meta_learner import STACK
from sepsis_warehouse.rendering.charts import PALETTE
from sepsis_warehouse.rendering.formats import format_number

STACK_COLOUR = PALETTE[0]

_OMITTED_UNITS = {"", "points", "fraction", "beats/min per mmHg"}


def get_compared_models(models: Iterable[str]) -> dict[str, str]:
    """Map the stack and its first two base models, which the charts compare, to their colours."""
    base_models = [model for model in dict.fromkeys(models) if model != STACK]
    return dict(zip([STACK, *base_models[:2]], PALETTE, strict=False))


def format_reading(variable: str, value: float, unit: str) -> str:
    """Format a variable's value with its unit, or a flag as yes or no."""
    if pd.isna(value):
        return "not measured"
    if variable.startswith("is_"):
        return "yes" if value else "no"
    if unit == "%":
        return f"{format_number(value)}%"
    return format_number(value) if unit in _OMITTED_UNITS else f"{format_number(value)} {unit}"


def format_readings(steps: pd.DataFrame, prefix: str = "") -> list[str]:
    """Format the value of each step of a break-down, with its age if it is from an earlier hour."""
    readings = []
    for step in steps.to_dict("records"):
        reading = format_reading(step["variable"], step[f"{prefix}value"], step["unit"])
        if (age := step[f"{prefix}hours_old"]) > 0:
            reading += f", {age:.0f} h old"
        readings.append("interaction" if step["is_interaction"] else reading)
    return readings
