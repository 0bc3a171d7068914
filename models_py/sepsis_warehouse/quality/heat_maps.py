"""Coverage as heat maps of a bounded size, however many units and months there are."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sepsis_warehouse.rendering.formats import capitalize_first

MAX_ROW_COUNT, MAX_COLUMN_COUNT = 25, 24
_MONTHS_PER_PERIOD = (1, 3, 12, 60, 120, 1200)
_COUNTS = ["stay_count", "recorded_stay_count", "uncovered_stay_count"]
_RECORD_TYPE_NAMES = {"sofa_labs": "SOFA labs", "gcs": "GCS"}


@dataclass(frozen=True)
class HeatMap:
    """`rows` maps each row's heading to a cell for each of `columns`: its counts, or None without stays."""

    columns: list[str]
    rows: dict[str, list[dict[Any, Any] | None]]


def get_record_type_name(record_type: str) -> str:
    return _RECORD_TYPE_NAMES.get(record_type, capitalize_first(record_type.replace("_", " ")))


def label_strata(coverage: pd.DataFrame) -> pd.DataFrame:
    """Adds `stratum`, a name for the hospital and unit, and `period`, which is missing without real dates."""
    hospital, unit = (
        coverage[name].astype("str").replace(["unknown", ""], np.nan) for name in ("hospital", "care_unit")
    )
    if hospital.nunique(dropna=False) > 1:
        hospital = "Hospital " + hospital.fillna("unknown")
        stratum = (hospital + ", " + unit).fillna(hospital)
    else:
        stratum = unit.fillna("Unit unknown" if unit.notna().any() else "All units")
    return coverage.assign(stratum=stratum, period=_label_periods(coverage["month"]))


def _label_periods(dates: pd.Series) -> pd.Series:
    """The shortest periods of which no more than MAX_COLUMN_COUNT have a stay. Their names sort by time."""
    months = (dates.dt.year * 12 + dates.dt.month - 1).dropna().astype(int)
    length = next(
        (size for size in _MONTHS_PER_PERIOD if (months // size).nunique() <= MAX_COLUMN_COUNT), 1200
    )

    def format_period(start: int) -> str:
        year, month = divmod(start, 12)
        names = {1: f"{year}-{month + 1:02}", 3: f"{year} Q{month // 3 + 1}", 12: str(year)}
        return names.get(length, f"{year}–{year + length // 12 - 1}")

    starts = months // length * length
    return starts.map({start: format_period(start) for start in starts.unique()}).astype("str")


def build_heat_map(coverage: pd.DataFrame, column: str, columns: list[str]) -> HeatMap:
    """From `label_strata`. Strata are sorted by their gaps, and those beyond the limit are pooled."""
    totals = coverage.groupby("stratum")[_COUNTS].sum()
    # A type that most units lack, as eICU's do cultures, must not hide the unit that lacks another.
    totals["gap_count"] = (
        coverage[coverage["uncovered_stay_count"] > 0].groupby("stratum")["record_type"].nunique()
    )
    order = ["gap_count", "uncovered_stay_count", "stay_count"]
    strata = list(totals.sort_values(order, ascending=False, kind="stable").index)
    if len(strata) > MAX_ROW_COUNT:
        shown, others = strata[: MAX_ROW_COUNT - 1], f"{len(strata) - MAX_ROW_COUNT + 1:,} other units"
        coverage = coverage.assign(stratum=coverage["stratum"].where(coverage["stratum"].isin(shown), others))
        strata = [*shown, others]
    cells = coverage.groupby(["stratum", column])[_COUNTS].sum().to_dict("index")
    return HeatMap(columns, {stratum: [cells.get((stratum, name)) for name in columns] for stratum in strata})
