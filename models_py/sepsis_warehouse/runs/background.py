"""The background rows for explanations, which a run stores so that they need no warehouse."""

import numpy as np
import pandas as pd

from sepsis_warehouse.modelling.estimators.meta_learner import STACK

BACKGROUND_ROWS = 100
MIN_PATIENTS_PER_GROUP = 10
MIN_PATIENTS_PER_MEAN = 5


def select_background_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """Sample rows systematically, by rank of risk if there is one, to approximate the mean risk."""
    if STACK in rows:
        rows = rows[["stay_id", "patient_id", "hour", STACK]].sort_values(STACK, kind="stable")
    count = min(BACKGROUND_ROWS, len(rows))
    return rows.iloc[((np.arange(count) + 0.5) * len(rows) / count).astype(int)].reset_index(drop=True)


def aggregate_background(background: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """A background with no patient's values: the means of groups of patients of similar risk.

    `background` has the features of `select_background_rows(predictions)`. A mean of too few is NaN.
    """
    patient_ids = select_background_rows(predictions)["patient_id"].to_numpy()
    # Each patient is in one group, at the mean rank of their rows.
    ranks = pd.Series(np.arange(len(background))).groupby(patient_ids).mean().rank(method="first") - 1
    groups = ranks * max(len(ranks) // MIN_PATIENTS_PER_GROUP, 1) // len(ranks)
    by_group = background.groupby(patient_ids).mean().groupby(groups)
    means = by_group.mean().where(by_group.count() >= MIN_PATIENTS_PER_MEAN)
    return means.astype(np.float32).reset_index(drop=True)
