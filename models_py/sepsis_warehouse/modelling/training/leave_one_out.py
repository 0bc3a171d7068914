"""Leave-one-hospital-out and leave-one-source-out validation."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from sepsis_warehouse.common.progress import step
from sepsis_warehouse.modelling.data.pooled import UNKNOWN_HOSPITAL
from sepsis_warehouse.modelling.data.splits import has_enough_patients
from sepsis_warehouse.modelling.estimators.meta_learner import STACK
from sepsis_warehouse.modelling.metrics import measure
from sepsis_warehouse.modelling.training.trainer import Trainer

# Each held-out hospital costs a fit.
MAX_HOSPITALS = 5


def validate_across_hospitals(trainer: Trainer, rows: pd.DataFrame) -> list[dict[str, Any]]:
    """Hold out each of the largest hospitals that has enough patients."""
    hospital = trainer.dataset.get_stay_column(rows, "hospital").fillna(UNKNOWN_HOSPITAL)
    rows, hospital = rows[hospital != UNKNOWN_HOSPITAL], hospital[hospital != UNKNOWN_HOSPITAL]
    largest = hospital.value_counts().index[:MAX_HOSPITALS]
    targets = [name for name in largest if has_enough_patients(rows[hospital == name])]
    return _hold_out_groups(trainer, rows, hospital, targets)


def validate_across_sources(trainer: Trainer, rows: pd.DataFrame) -> list[dict[str, Any]]:
    """Hold out each source of pooled rows, however small."""
    return _hold_out_groups(trainer, rows, rows["source"], set(rows["source"])) if "source" in rows else []


def _hold_out_groups(
    trainer: Trainer, rows: pd.DataFrame, group: pd.Series, targets: Iterable[str]
) -> list[dict[str, Any]]:
    results = []
    for target in sorted(targets):
        is_target = (group == target).to_numpy()
        if not has_enough_patients(rows[~is_target]):
            continue
        others = group[~is_target].unique()
        origin = others[0] if len(others) == 1 else "the others"
        with step(f"Training on {origin}, testing on {target}"):
            held_out = trainer.score_holdout_untuned(rows, is_target)
            metrics: dict[str, Any] = measure(held_out.rows, *held_out.get_outputs()[STACK])
            if "challenge_alert" in (scored := held_out.rows):
                outputs = scored["challenge_probability"], scored["challenge_alert"]
                metrics["challenge"] = measure(scored, *outputs)
        results.append({"trained_on": origin, "tested_on": target, **metrics})
    return sorted(results, key=lambda result: (result["trained_on"], result["tested_on"]))
