"""The page's tables."""

import pandas as pd

from sepsis_warehouse.quality.box_plots import draw_box_plot
from sepsis_warehouse.quality.findings import MIN_PATIENTS_PER_NAME
from sepsis_warehouse.rendering.formats import format_count, format_number, format_percent
from sepsis_warehouse.rendering.tables import Column, Table

MAX_NAME_COUNT = 200
# A code is flagged if at least this fraction, and this number, of its values cannot be used as written.
_FLAGGED_FRACTION, _FLAGGED_COUNT = 0.05, 5
_PERCENTILES = ["p5", "q1", "median", "q3", "p95"]


def format_fraction(value: float) -> str:
    """A fraction that is not zero is never shown as zero."""
    return "0" if value == 0 else "< 0.1%" if value < 0.001 else format_percent(value)


def describe_codes(distributions: pd.DataFrame) -> pd.DataFrame:
    """Adds a column for each percentile, the fractions that cannot be used, and `is_flagged`."""
    quantiles = distributions["quantiles"].dropna()
    percentiles = pd.DataFrame(quantiles.tolist(), quantiles.index, _PERCENTILES, dtype=float)
    codes = distributions.join(percentiles)
    unusable_count = codes["outside_count"] + codes["text_count"]
    return codes.assign(
        outside_fraction=codes["outside_count"] / codes["row_count"],
        text_fraction=codes["text_count"] / codes["row_count"],
        is_flagged=(unusable_count >= _FLAGGED_COUNT)
        & (unusable_count >= _FLAGGED_FRACTION * codes["row_count"]),
    )


def build_code_table(codes: pd.DataFrame) -> Table:
    """From `describe_codes`."""
    plots = [
        draw_box_plot([row[name] for name in _PERCENTILES], row["lowest"], row["highest"])
        if pd.notna(row["median"])
        else "Too few values"
        for row in codes.to_dict("records")
    ]
    ranges = [
        " to ".join(map(format_number, ends)) for ends in zip(codes["lowest"], codes["highest"], strict=True)
    ]
    columns = [
        Column("code", "Code"),
        Column("plot", "Distribution"),
        Column("label", "Variable"),
        Column("unit", "Unit"),
        Column("median", "Median (5th to 95th percentile)", format_number, interval=("p5", "p95")),
        Column("range", "Plausible range"),
        Column("row_count", "Rows", format_count),
        Column("patient_count", "Patients", format_count),
        Column("outside_fraction", "Outside the range", format_fraction),
        Column("text_fraction", "Not a number", format_fraction),
    ]
    frame = codes.assign(plot=pd.Series(plots, codes.index, dtype=object), range=ranges)
    return Table(frame, columns, "codes", highlight=lambda row: row["is_flagged"])


def build_row_table(rows: pd.DataFrame, heading: str) -> Table:
    """`heading` names the column `subject`: an input table or a variable."""
    columns = [
        Column("subject", heading),
        Column("row_count", "Rows", format_count),
        Column("action", "Action"),
        Column("reason", "Reason"),
        *([Column("fraction", "Of the table", format_fraction)] if "fraction" in rows else []),
    ]
    return Table(rows, columns, f"rows by {heading}", highlight=lambda row: row["action"] == "unresolved")


def build_name_table(names: pd.DataFrame) -> Table:
    columns = [
        Column("name", "Name"),
        Column("kind", "Kind"),
        Column("unknown_label_count", "Stays without a label", format_count),
        Column("stay_count", "Stays", format_count),
        Column("record_count", "Rows", format_count),
    ]
    caption = f"The first {MAX_NAME_COUNT} of {len(names):,} names." if len(names) > MAX_NAME_COUNT else ""
    return Table(names.head(MAX_NAME_COUNT), columns, "undecided names", caption)


def build_unmapped_table(codes: pd.DataFrame) -> Table:
    shown = codes[codes["patient_count"] >= MIN_PATIENTS_PER_NAME].head(MAX_NAME_COUNT)
    columns = [
        Column("code", "Code"),
        Column("row_count", "Rows", format_count),
        Column("patient_count", "Patients", format_count),
    ]
    caption = (
        f"Rare codes that are not shown: {len(codes) - len(shown):,}." if len(shown) < len(codes) else ""
    )
    return Table(shown, columns, "unmapped codes", caption)
