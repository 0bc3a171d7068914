"""The rows of features_at_index that the study uses in each window."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.modelling.data.dataset import WarehouseDataset
from sepsis_warehouse.modelling.data.splits import (
    MIN_PATIENTS_PER_OUTCOME,
    count_patients_by_outcome,
    has_enough_patients,
    sample_patient_fraction,
)
from sepsis_warehouse.modelling.evaluation.baselines import read_baseline_scores
from sepsis_warehouse.studies.early_prediction.features import FEATURES
from sepsis_warehouse.studies.early_prediction.protocol import (
    ELIGIBILITY_WINDOW,
    MAX_MISSING_RATE,
    MIN_VITAL_RECORDS,
    PAPER_CASES,
    PAPER_CONTROLS,
    SCORES,
    TEST_FRACTION,
    WINDOWS,
    Window,
)

# The columns of a look-back that are not features.
_METADATA_COLUMNS = [
    *("stay_id", "index_hour", "look_back_hours", "horizon_hours", "is_case", "case_stay_id"),
    *("last_hour", "vital_records", "missing_share"),
]
# Identifies a case or control across windows.
_KEY_COLUMNS = ["case_stay_id", "stay_id"]


@dataclass(frozen=True)
class Sample:
    """One window's `rows` (with `patient_id`, `label` and `is_test`), and `features` on the same index.

    `counts` holds the cases and controls that were left after each step.
    """

    rows: pd.DataFrame
    features: pd.DataFrame
    counts: dict[str, int]

    def compute_fingerprint(self) -> int:
        table = self.features.join(self.rows[["patient_id", "label", "is_test"]])
        return int(pd.util.hash_pandas_object(table).sum())


def read_grid(dataset: WarehouseDataset) -> pd.DataFrame:
    """Return the paper's nine windows and 88 features, with each row's patient and label."""
    mart = dataset.get_relation("features_at_index")
    # On event data, modelling_stays follows the warehouse's own episode rule and may lack some of these.
    stays = dataset.get_relation("stays" if dataset.has_events else "modelling_stays")
    columns = ", ".join(f"grid.{name}" for name in [*_METADATA_COLUMNS, *FEATURES])
    template = Path(__file__).with_name("grid_rows.sql").read_text(encoding="utf-8")
    return dataset.connection.sql(template.format(columns=columns, features_at_index=mart, stays=stays)).df()


def select_feature_columns(grid: pd.DataFrame) -> pd.DataFrame:
    return grid.drop(columns=[*_METADATA_COLUMNS, "patient_id", "label"]).astype(float)


def draw_samples(grid: pd.DataFrame, max_rows: int, seed: int) -> dict[Window, Sample]:
    """Return a sample per window. All have the same rows and split, so windows are comparable."""
    matched = _select_window(grid, ELIGIBILITY_WINDOW)
    usable = _select_eligible(matched, grid)
    sampled = _sample_rows(usable, max_rows, seed)
    _check_patient_counts(sampled, matched["case_stay_id"].nunique())
    is_test = sample_patient_fraction(sampled["patient_id"], sampled["label"], TEST_FRACTION, seed)
    stages = {"matched": matched, "usable": usable, "sampled": sampled, "test": sampled[is_test]}
    counts = {
        f"{stage}_{name}": int((part["label"] == label).sum())
        for stage, part in stages.items()
        for name, label in (("cases", 1), ("controls", 0))
    }
    chosen = grid.merge(sampled[_KEY_COLUMNS].assign(is_test=is_test), on=_KEY_COLUMNS)
    samples = {}
    for window in WINDOWS:
        rows = _select_window(chosen, window)
        metadata = rows[[*_METADATA_COLUMNS, "patient_id", "label", "is_test"]]
        samples[window] = Sample(metadata, select_feature_columns(rows.drop(columns="is_test")), counts)
    return samples


def _select_window(grid: pd.DataFrame, window: Window) -> pd.DataFrame:
    return grid[(grid[list(Window._fields)] == list(window)).all(axis=1)]


def _select_eligible(matched: pd.DataFrame, grid: pd.DataFrame) -> pd.DataFrame:
    window_counts = grid.groupby(_KEY_COLUMNS)["label"].transform("size").loc[matched.index]
    usable = matched[
        (matched["vital_records"] >= MIN_VITAL_RECORDS)
        & (matched["missing_share"] <= MAX_MISSING_RATE)
        & (window_counts == len(WINDOWS))
    ]
    # Exclude the controls of an excluded case, so that both groups stay matched on ICU hour.
    return usable[usable["case_stay_id"].isin(usable.loc[usable["label"] == 1, "stay_id"])]


def _sample_rows(usable: pd.DataFrame, max_rows: int, seed: int) -> pd.DataFrame:
    """Sample cases and their controls, up to `max_rows` in the paper's proportions."""
    max_case_count = round(max_rows * PAPER_CASES / (PAPER_CASES + PAPER_CONTROLS))
    shuffled = usable.sample(frac=1, random_state=seed)
    cases = shuffled[shuffled["label"] == 1].head(max_case_count)
    controls = shuffled[(shuffled["label"] == 0) & shuffled["case_stay_id"].isin(cases["stay_id"])]
    # Every case gets its third control before any gets a fourth.
    control_rank = controls.groupby("case_stay_id").cumcount().sort_values(kind="stable")
    return usable.loc[cases.index.union(control_rank.index[: max_rows - max_case_count])]


def _check_patient_counts(rows: pd.DataFrame, matched_case_count: int) -> None:
    if not has_enough_patients(rows):
        cases, control_count = count_patients_by_outcome(rows)
        raise SepsisError(
            f"Too few patients for the study. It found {matched_case_count} cases; {cases} of them, and "
            f"{control_count} other patients, have enough data. It needs "
            f"{MIN_PATIENTS_PER_OUTCOME} cases and {MIN_PATIENTS_PER_OUTCOME} other patients. "
            "The features are still available in features_at_index."
        )


def read_bedside_scores(dataset: WarehouseDataset, rows: pd.DataFrame) -> pd.DataFrame:
    """Return SOFA, qSOFA and the SOFA rise as known at each row's `last_hour`."""
    moments = rows[["stay_id"]].assign(hour=rows["last_hour"].astype(int))
    return read_baseline_scores(dataset, moments)[list(SCORES)].rename(columns=SCORES)
