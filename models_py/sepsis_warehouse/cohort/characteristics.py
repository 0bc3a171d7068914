"""The rows of Table 1, from characteristics.csv. Each describes a column of stay_summary."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd


@dataclass(frozen=True)
class Characteristic:
    """The kind `nonzero` counts the stays whose value is above 0.

    `follow_up_days` is the follow-up that an outcome requires, in or out of hospital.
    `subset_column`, unless empty, flags the stays that it applies to, so that it is not missing in the rest.
    `is_required` is false for a column that older warehouses lack, whose row is then omitted.
    """

    section: str
    column: str
    label: str
    kind: Literal["continuous", "binary", "nonzero", "categorical"]
    follow_up_days: int
    subset_column: str
    is_required: bool


_TABLE = pd.read_csv(Path(__file__).with_suffix(".csv"), keep_default_na=False)
CHARACTERISTICS = [Characteristic(*row) for row in _TABLE.itertuples(index=False)]
LABELS = {row.column: row.label for row in CHARACTERISTICS if row.kind != "nonzero" and not row.subset_column}
