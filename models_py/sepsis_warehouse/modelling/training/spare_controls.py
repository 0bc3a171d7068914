"""Additional controls for the concurrent task, used for training and never for evaluation."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from sepsis_warehouse.modelling.data.dataset import WarehouseDataset


@dataclass(frozen=True)
class SpareControls:
    """`rows` are like the task's, with their `hospital` and whether the task has that patient too."""

    rows: pd.DataFrame
    hospitals: pd.Series

    @classmethod
    def from_dataset(cls, dataset: WarehouseDataset, task_rows: pd.DataFrame) -> Self:
        rows, hospitals = dataset.read_spare_controls(), dataset.stays.set_index("stay_id")["hospital"]
        is_in_task = rows["patient_id"].isin(task_rows["patient_id"])
        return cls(rows.assign(hospital=rows["stay_id"].map(hospitals), is_in_task=is_in_task), hospitals)

    def append_to(self, training: pd.DataFrame) -> pd.DataFrame:
        """Return `training` and the spare controls that are of no held-out patient or hospital.

        Each hour's controls keep their total weight, so the hour stays independent of the outcome.
        """
        is_training_patient = ~self.rows["is_in_task"] | self.rows["patient_id"].isin(training["patient_id"])
        is_training_hospital = self.rows["hospital"].isin(training["stay_id"].map(self.hospitals).unique())
        controls = training.loc[training["label"] == 0, "hour"].value_counts()
        is_training_hour = self.rows["hour"].isin(controls.index)
        spares = self.rows[is_training_patient & is_training_hospital & is_training_hour]
        rows = pd.concat([training, spares.drop(columns=["hospital", "is_in_task"])], ignore_index=True)
        weight = controls / rows.loc[rows["label"] == 0, "hour"].value_counts()
        return rows.assign(weight=rows["hour"].map(weight).where(rows["label"] == 0, 1.0))
