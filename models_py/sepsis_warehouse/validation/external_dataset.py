"""A run applied to another warehouse's patients, for `validate` and `adapt`."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.common.progress import step
from sepsis_warehouse.modelling.data.dataset import WarehouseDataset
from sepsis_warehouse.modelling.data.feature_batches import concatenate_batches
from sepsis_warehouse.modelling.evaluation.baselines import apply_baseline_thresholds
from sepsis_warehouse.modelling.evaluation.breakdowns import count_outcomes, evaluate_predictions
from sepsis_warehouse.modelling.evaluation.held_out import HeldOut
from sepsis_warehouse.modelling.threads import limit_threads
from sepsis_warehouse.runs.background import select_background_rows
from sepsis_warehouse.runs.label_definitions import describe_label_difference
from sepsis_warehouse.runs.patient_overlap import Overlap
from sepsis_warehouse.runs.run import Run, convert_to_json, load_run


def load_fitted_run(run: str | Path | Run) -> Run:
    with limit_threads():
        run = load_run(run)
    if run.is_validation:
        raise SepsisError(f"Expected a run from train or adapt; {run.path} is itself a validation.")
    return run


@dataclass(frozen=True)
class ExternalDataset:
    """`all_rows` has `stay_id`, `hour` and `patient_id`, and the task's other columns if it has labels."""

    run: Run
    dataset: WarehouseDataset
    all_rows: pd.DataFrame

    @cached_property
    def data(self) -> dict[str, Any]:
        rows = self.all_rows
        return self.dataset.describe(rows if "label" in rows else rows.assign(label=-1)) | count_outcomes(
            rows
        )

    @cached_property
    def overlap(self) -> Overlap:
        return self.run.fitted_patients.find_overlap(self.dataset, self.all_rows, self.data)

    @cached_property
    def rows(self) -> pd.DataFrame:
        """`all_rows` without the patients that the run was fitted to."""
        return self.all_rows[~self.all_rows["patient_id"].astype("str").isin(self.overlap.patient_ids)]

    def predict_base_models(self) -> pd.DataFrame:
        with step("Scoring", len(self.rows)) as advance:
            batches = []
            for indices, features in self.run.read_feature_batches(self.dataset, self.rows):
                batches.append((indices, self.run.stack.predict_base_models(features)))
                advance(len(indices))
        return concatenate_batches(iter(batches), self.rows)

    def evaluate(self, held_out: HeldOut) -> dict[str, Any]:
        with step("Evaluating"):
            thresholds = self.run.metrics["baseline_thresholds"]
            baselines = apply_baseline_thresholds(self.dataset, self.rows, thresholds)
            metrics = evaluate_predictions(held_out, baselines, self.dataset.stays, self.run.options["seed"])
        return metrics | {"label_difference": describe_label_difference(self.run.trained_on, self.data)}

    def create_run(
        self, run: Run, out: Path, metrics: dict[str, Any], held_out: HeldOut, split: pd.DataFrame
    ) -> Run:
        """Return `run`, which may have been recalibrated, with these metrics and patients."""
        data, predictions = self.data, held_out.to_predictions()
        metrics = metrics | {
            "caution": " ".join(filter(None, [metrics.get("caution"), self.overlap.caution])) or None,
            "is_synthetic": self.dataset.is_synthetic or run.is_synthetic,
            "threshold": run.stack.threshold_,
            "baseline_thresholds": run.metrics["baseline_thresholds"],
            "across_hospitals": [],
            "missing_variables": run.list_missing_variables(data["measured"]),
            "training_patients_left_out": data["patients"] - self.rows["patient_id"].nunique(),
        }
        options = run.options | {"source": self.dataset.source}
        manifest = run.manifest | {"trained_on": run.trained_on, "options": options, "data": data}
        return replace(
            run,
            path=out,
            manifest=convert_to_json(manifest),
            metrics=convert_to_json(metrics),
            patient_tables={
                "split": split,
                "predictions": predictions,
                "background": run.read_features(self.dataset, select_background_rows(predictions)),
            },
            fitted_datasets=run.fitted_patients.datasets,
        )
