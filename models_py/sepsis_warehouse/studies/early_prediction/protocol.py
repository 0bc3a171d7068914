"""The constants and sizes of the replication."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.studies.published import PublishedTables

PUBLISHED = PublishedTables(Path(__file__).with_name("published"))


class Window(NamedTuple):
    look_back_hours: int
    horizon_hours: int

    def __str__(self) -> str:
        return f"{self.look_back_hours} h look-back, {self.horizon_hours} h horizon"


# The paper's table for each look-back.
LOOK_BACK_TABLES = {24: 7, 12: 8, 6: 9}
HORIZONS = (1, 2, 3)
WINDOWS = [Window(look_back, horizon) for look_back in LOOK_BACK_TABLES for horizon in HORIZONS]

# Table 1, Table 6 and the figures all use this window; Tables 7 to 9 use this filter.
MAIN_WINDOW = Window(24, 1)
MAIN_SELECTOR = "Information gain"
PAPER_BEST_MODEL = "XGBoost"
# Eligibility is evaluated once, on hours that are available at every horizon.
ELIGIBILITY_WINDOW = Window(24, 3)

PAPER_CASES, PAPER_CONTROLS = 537, 1840
TEST_FRACTION = 0.25
MIN_VITAL_RECORDS = 3
# The paper sets this limit for patients. It gives none for features, so they get the same.
MAX_MISSING_RATE = 0.6
SELECTION_THRESHOLD = 0.002
ALERT_PROBABILITY = 0.5

# Columns of features_hourly. Each alerts from 2 points.
SCORES = {"sofa": "SOFA", "qsofa": "qSOFA", "sofa_rise": "SOFA rise"}
SCORE_ALERT_POINTS = 2


@dataclass(frozen=True)
class Effort:
    """The sample and model sizes of `run_study`. The defaults are the paper's.

    Parameters
    ----------
    max_rows : int
        Maximum number of cases and controls together.
    folds : int
        Cross-validation folds for Table 6.
    stack_folds : int
        Inner folds whose predictions train each meta-learner. The default is Orange's.
    model_size : float
        Factor on the number of trees and of training epochs.
    resamples : int
        Bootstrap resamples for the confidence intervals.

    Examples
    --------
    >>> Effort(max_rows=20_000).folds
    10
    """

    max_rows: int = PAPER_CASES + PAPER_CONTROLS
    folds: int = 10
    stack_folds: int = 5
    model_size: float = 1.0
    resamples: int = 1000

    def __post_init__(self) -> None:
        if min(self.folds, self.stack_folds) < 2 or min(self.max_rows, self.model_size, self.resamples) <= 0:
            raise SepsisError(f"Effort requires at least 2 folds and sizes above 0; got {self}.")


FULL = Effort()
QUICK = Effort(max_rows=1200, folds=3, stack_folds=3, model_size=1 / 3, resamples=500)
