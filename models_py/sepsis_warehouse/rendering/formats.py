"""Number and text formats. A missing value is formatted as a dash."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

UNDEFINED = "–"
Format = Callable[[Any], str]


def _format_value(value: Any, specification: str, scale: float = 1) -> str:
    return UNDEFINED if pd.isna(value) else format(value * scale, specification).replace("-", "−")


def format_text(value: Any) -> str:
    # Not str(), which would strip Markup of its type.
    return value if isinstance(value, str) else UNDEFINED if pd.isna(value) else str(value)


def capitalize_first(text: str) -> str:
    """Unlike `str.capitalize`, keep the case of the other letters, as in "ICU"."""
    return text[:1].upper() + text[1:]


def format_count(value: Any) -> str:
    return _format_value(value, "z,.0f")


def format_decimal(value: Any, places: int = 3) -> str:
    return _format_value(value, f"z.{places}f")


def format_signed(value: Any, places: int = 3) -> str:
    return _format_value(value, f"+z.{places}f")


def format_percent(value: Any, places: int = 1) -> str:
    return _format_value(value, f"z.{places}%")


def format_points(value: Any) -> str:
    """Format a difference of probabilities in percentage points."""
    return _format_value(value, "+z.2f", scale=100)


def format_number(value: Any) -> str:
    """Format a measurement with three significant figures, or as an integer from 100."""
    if pd.isna(value) or abs(value) >= 100:
        return format_count(value)
    return np.format_float_positional(float(f"{value:.3g}") + 0.0, trim="-").replace("-", "−")


def format_p_value(value: Any) -> str:
    return "< 0.001" if pd.notna(value) and value < 0.001 else format_decimal(value)


def format_risk(value: Any) -> str:
    """Format a probability as a percentage, with a second decimal below 1%."""
    return format_percent(value, 1 if pd.isna(value) or value >= 0.00995 else 2)


def format_list(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


# By the names that templates use as filters.
FORMATS: dict[str, Format] = {
    "count": format_count,
    "decimal": format_decimal,
    "number": format_number,
    "percent": format_percent,
    "p_value": format_p_value,
    "risk": format_risk,
    "listing": format_list,
}
