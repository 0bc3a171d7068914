"""Baselines: bedside scores, time since ICU admission, and alerting in every row."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sepsis_warehouse.modelling.data.dataset import WarehouseDataset
from sepsis_warehouse.modelling.data.feature_batches import concatenate_batches
from sepsis_warehouse.modelling.data.pooled import read_batches_by_source
from sepsis_warehouse.modelling.estimators.thresholds import find_best_threshold
from sepsis_warehouse.modelling.evaluation.held_out import HeldOut

# Columns of features_hourly. On MIMIC the onset is itself a SOFA rise, so the rises matter most there.
BASELINES = ["icu_hours", "sirs", "qsofa", "news", "sofa", "sofa_rise", "sofa_rise_2h", "sofa_rise_8h"]
ALWAYS_ON = "always_on"


def read_baseline_scores(dataset: WarehouseDataset, rows: pd.DataFrame) -> pd.DataFrame:
    """Read each source's own scores, which use all the variables that it has."""
    batches = read_batches_by_source(
        dataset,
        rows,
        lambda part, part_rows: part.read_feature_batches("features_hourly", part_rows, BASELINES),
    )
    scores = concatenate_batches(batches, rows).fillna(0)
    # In records that are not truncated, onset is most frequent at the start of the stay.
    return scores.assign(early_hours=-scores["icu_hours"], **{ALWAYS_ON: np.float32(1)})


def find_baseline_thresholds(rows: pd.DataFrame, scores: pd.DataFrame) -> pd.Series:
    return scores.apply(find_best_threshold, labels=rows["label"], alert_gain=rows.get("alert_gain"))


def hold_out_baselines(rows: pd.DataFrame, scores: pd.DataFrame, test_masks: list[np.ndarray]) -> HeldOut:
    """Apply each baseline to each of `test_masks`, with a threshold from the other rows."""
    alerts = pd.concat(
        scores[mask] >= find_baseline_thresholds(rows[~mask], scores[~mask]) for mask in test_masks
    )
    alerts = alerts.sort_index()
    return HeldOut(rows.loc[alerts.index], scores.loc[alerts.index], alerts)


def apply_baseline_thresholds(
    dataset: WarehouseDataset, rows: pd.DataFrame, thresholds: Mapping[str, float]
) -> HeldOut:
    """Read the baselines for `rows`, with alerts for those that have one of `thresholds`."""
    scores, cutoffs = read_baseline_scores(dataset, rows), pd.Series({**thresholds, ALWAYS_ON: 1})
    return HeldOut(rows, scores, scores[cutoffs.index] >= cutoffs)
