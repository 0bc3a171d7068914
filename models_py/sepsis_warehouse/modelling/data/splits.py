"""Patient-level train/test splits and folds, stratified by outcome, and downsampling of negative rows."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sepsis_warehouse.common.errors import SepsisError

# With fewer, some fold of the search or the stack would hold no case, or too few for SMOTE's neighbours.
MIN_PATIENTS_PER_OUTCOME = 25
# For cross-validation, in which every patient is used for both fitting and evaluation.
FOLD_COUNT = 5


def count_patients_by_outcome(rows: pd.DataFrame) -> tuple[int, int]:
    """Count the patients with a positive row, and those with none."""
    is_case = rows.groupby("patient_id")["label"].max() == 1
    return int(is_case.sum()), int((~is_case).sum())


def has_enough_patients(rows: pd.DataFrame, minimum: int = MIN_PATIENTS_PER_OUTCOME) -> bool:
    return min(count_patients_by_outcome(rows)) >= minimum


def _rank_patients_randomly(
    patients: ArrayLike, labels: ArrayLike, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each row, its patient's random rank within their outcome stratum, and its size."""
    codes, unique = pd.factorize(np.asarray(patients), sort=True)
    is_case = np.bincount(codes, weights=np.asarray(labels, dtype=float)) > 0
    rank, stratum_size = np.empty(len(unique), dtype=int), np.empty(len(unique), dtype=int)
    rng = np.random.default_rng(seed)
    for stratum in (is_case, ~is_case):
        rank[stratum] = rng.permutation(stratum.sum())
        stratum_size[stratum] = stratum.sum()
    return rank[codes], stratum_size[codes]


def assign_patient_folds(patients: ArrayLike, labels: ArrayLike, fold_count: int, seed: int) -> np.ndarray:
    """Return each row's fold, grouped by patient and stratified by whether they have a positive row."""
    rank, _ = _rank_patients_randomly(patients, labels, seed)
    return rank % fold_count


def get_fold_names(fold: np.ndarray) -> np.ndarray:
    return np.array([f"fold {number + 1}" for number in range(FOLD_COUNT)])[fold]


def sample_patient_fraction(patients: ArrayLike, labels: ArrayLike, fraction: float, seed: int) -> np.ndarray:
    """Return a row mask for `fraction`, rounded up, of the patients of each outcome."""
    rank, stratum_size = _rank_patients_randomly(patients, labels, seed)
    return rank < fraction * stratum_size


def train_test_split_by_patient(rows: pd.DataFrame, test_share: float, seed: int, outcome: str) -> np.ndarray:
    """1 for test rows and 0 for training rows or, with no test share, each row's fold."""
    if not test_share:
        part = assign_patient_folds(rows["patient_id"], rows["label"], FOLD_COUNT, seed)
        # Each of the two searches sees only two or three of the folds.
        training = rows[part < FOLD_COUNT // 2]
    else:
        part = sample_patient_fraction(rows["patient_id"], rows["label"], test_share, seed).astype(int)
        training = rows[part == 0]
    if not has_enough_patients(training):
        cases, controls = count_patients_by_outcome(rows)
        tuning_fraction = 1 - test_share if test_share else FOLD_COUNT // 2 / FOLD_COUNT
        needed = math.ceil(MIN_PATIENTS_PER_OUTCOME / tuning_fraction)
        raise SepsisError(
            f"Too few patients to train on: {cases} with {outcome.replace('_', ' ')} and {controls} "
            f"without. test_share={test_share:g} requires about {needed} of each, "
            f"so that {MIN_PATIENTS_PER_OUTCOME} are left to tune on."
        )
    return part


def downsample_negatives(rows: pd.DataFrame, keep: ArrayLike, negative_count: int, seed: int) -> pd.DataFrame:
    """Return the rows in `keep` and at most `negative_count` others, with an inverse sampling `weight`."""
    is_kept = np.asarray(keep, dtype=bool)
    candidates = np.flatnonzero(~is_kept)
    count = min(negative_count, len(candidates))
    drawn = np.random.default_rng(seed).choice(candidates, count, replace=False)
    weight = is_kept.astype(float)
    weight[drawn] = len(candidates) / max(len(drawn), 1)
    return rows.assign(weight=weight)[weight > 0]


def downsample_by_priority(
    rows: pd.DataFrame, keep: ArrayLike, negative_count: int, seed: int
) -> pd.DataFrame:
    """Like `downsample_negatives`, with a sampling probability proportional to `priority`."""
    is_kept, priority = np.asarray(keep, dtype=bool), rows["priority"].to_numpy()
    total = max(priority[~is_kept].sum(), 1)
    probability = np.where(is_kept, 1, np.minimum(1, negative_count * priority / total))
    return rows.assign(weight=1 / probability)[np.random.default_rng(seed).random(len(rows)) < probability]
