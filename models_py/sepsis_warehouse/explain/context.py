"""Reads from a warehouse the rows that a run is explained on."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.explain.variables import Variable, group_by_variable
from sepsis_warehouse.modelling.data.dataset import WarehouseDataset, open_preferred_source
from sepsis_warehouse.modelling.estimators.meta_learner import STACK
from sepsis_warehouse.modelling.evaluation.baselines import apply_baseline_thresholds
from sepsis_warehouse.modelling.evaluation.breakdowns import evaluate_predictions
from sepsis_warehouse.modelling.evaluation.held_out import HeldOut
from sepsis_warehouse.modelling.threads import limit_threads
from sepsis_warehouse.runs import Run, load_run
from sepsis_warehouse.runs.run import convert_to_json


@dataclass(frozen=True)
class ExplanationContext:
    """A run and an open warehouse."""

    run: Run
    dataset: WarehouseDataset
    db: Path

    @cached_property
    def variables(self) -> list[Variable]:
        return group_by_variable(self.run.feature_dictionary, self.run.feature_names)

    @cached_property
    def task_rows(self) -> pd.DataFrame:
        return self.dataset.read_rows(self.run.options["task"])

    @cached_property
    def is_evaluated_data(self) -> bool:
        """Whether the warehouse has the measurements and labels that the run's metrics were computed on."""
        if self.dataset.source != self.run.options["source"]:
            return False
        try:
            return (
                self.dataset.compute_fingerprint(self.task_rows) == self.run.manifest["data"]["fingerprint"]
            )
        except SepsisError:  # The source has no labels.
            return False

    def is_training_patient(self, patient_id: object) -> bool:
        if not (self.is_evaluated_data and self.run.has_outcomes and "split" in self.run.patient_tables):
            return False
        parts = self.run.split.loc[self.run.split["patient_id"] == patient_id, "part"]
        if parts.empty:
            # After `validate` or `adapt`, the split excludes the patients that the run was fitted to.
            return bool((self.task_rows["patient_id"] == patient_id).any())
        return "trained_on" not in self.run.manifest and bool((parts != "test").all())

    def check_evaluated_data(self) -> None:
        self.run.require_outcomes()
        if not self.is_evaluated_data:
            raise SepsisError(
                f"{self.db} is not the warehouse that {self.run.path} was evaluated on: its measurements or "
                "labels differ. Pass that warehouse as db (--db), or run `sepsis validate` on this one."
            )

    def recompute_metrics(self) -> dict[str, Any]:
        """Compute the current release's metrics from the run's saved predictions."""
        run = self.run
        scores = run.predictions[[*run.stack.named_estimators_, STACK]]
        rows = run.predictions.drop(columns=[*scores, "alert"])
        alerts = run.stack.meta_learner_.predict_alerts(scores).assign(**{STACK: run.predictions["alert"]})
        baselines = apply_baseline_thresholds(self.dataset, rows, run.metrics["baseline_thresholds"])
        return convert_to_json(
            evaluate_predictions(
                HeldOut(rows, scores, alerts), baselines, self.dataset.stays, run.options["seed"]
            )
        )

    @cached_property
    def _has_stored_features(self) -> bool:
        return self.dataset.build_feature_sql("features_hourly") == self.run.feature_sql

    def read_features(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Read the stack's input for `rows`, from the mart if the run's own SQL built it."""
        if self._has_stored_features:
            return self.dataset.read_features("features_hourly", rows, self.run.feature_names)
        return self.run.read_features(self.dataset, rows)


@contextmanager
def open_explanation_context(
    run: str | Path | Run, db: str | Path, source: str | None = None
) -> Iterator[ExplanationContext]:
    """The default source is the run's own, if the warehouse has it."""
    run = load_run(run)
    with open_preferred_source(db, source, run.options["source"], run.outcome) as dataset, limit_threads():
        yield ExplanationContext(run, dataset, Path(db))
