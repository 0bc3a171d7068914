"""The arrays that a fit needs, indexed together by row."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from sepsis_warehouse.modelling.data.splits import assign_patient_folds


@dataclass(frozen=True)
class TrainingSet:
    features: np.ndarray
    labels: np.ndarray
    patients: np.ndarray
    weight: np.ndarray | None = None
    alert_gain: np.ndarray | None = None
    feature_names: pd.Index | None = None

    @classmethod
    def from_rows(cls, rows: pd.DataFrame, features: pd.DataFrame) -> Self:
        """Pair a task's rows with their features."""
        weight, gain = (rows[name].to_numpy() if name in rows else None for name in ("weight", "alert_gain"))
        patients = pd.factorize(rows["patient_id"], sort=True)[0]
        values = features.to_numpy(dtype=np.float32)
        return cls(values, rows["label"].to_numpy(), patients, weight, gain, features.columns)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: np.ndarray) -> Self:
        by_row = {name: values[rows] for name, values in vars(self).items() if isinstance(values, np.ndarray)}
        return replace(self, **by_row)

    def multiply_weights(self, factor: np.ndarray) -> Self:
        if (factor == 1).all():
            return self
        return replace(self, weight=factor if self.weight is None else self.weight * factor)

    def assign_folds(self, fold_count: int, seed: int) -> np.ndarray:
        return assign_patient_folds(self.patients, self.labels, fold_count, seed)
