"""The constants and sizes of the replication."""

from dataclasses import dataclass
from pathlib import Path

from sepsis_warehouse.modelling.recipes.paper import MAX_ROWS
from sepsis_warehouse.studies.published import PublishedTables

PUBLISHED = PublishedTables(Path(__file__).with_name("published"))

# The sets of rows that are evaluated. A split by row needs WHOLE_STAYS: all hours of training patients too.
HOURLY, MATCHED, LAST_HOUR = "every hour", "matched controls", "last hour of each stay"
WHOLE_STAYS = "every hour of fewer patients"

TEST_FRACTION = 0.2
# SMOTE needs enough neighbours in every fold of the training patients.
MIN_PATIENTS_PER_OUTCOME = 30


@dataclass(frozen=True)
class Budget:
    """Upper limits on the work. `trees` applies to each base model, except in Tables 4, 5, 13 and 14.

    Hourly protocols train on `hourly_training_rows` rows, and keep all hours of `hourly_patients` patients.
    """

    patients: int
    hourly_patients: int
    hourly_training_rows: int
    explained_cases: int
    trials: int
    trees: int


FULL = Budget(
    patients=50_000,
    hourly_patients=4_000,
    hourly_training_rows=MAX_ROWS,
    explained_cases=20,
    trials=15,
    trees=100,
)
QUICK = Budget(
    patients=3_000, hourly_patients=600, hourly_training_rows=2_000, explained_cases=2, trials=1, trees=20
)
