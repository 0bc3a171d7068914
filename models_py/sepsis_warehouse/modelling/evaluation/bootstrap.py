"""Confidence intervals and paired tests from a patient-level bootstrap."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sepsis_warehouse.modelling.metrics import ConfusionCounts
from sepsis_warehouse.modelling.threads import parallel_map

RESAMPLE_COUNT = 1000
_RESAMPLES_PER_BATCH = 50


@dataclass(frozen=True)
class Bootstrap:
    """Several models' metrics on the same rows, and on the same resamples of their patients."""

    values: dict[str, dict[str, float]]
    resamples: dict[str, pd.DataFrame]

    def compute_intervals(self) -> pd.DataFrame:
        """`model`, `metric`, `value`, and the 95% CI as `low` and `high`."""
        return pd.DataFrame(
            {
                "model": model,
                "metric": metric,
                "value": value,
                **_compute_interval(self.resamples[model][metric]),
            }
            for model, values in self.values.items()
            for metric, value in values.items()
        )

    def compute_paired_tests(self, model: str) -> pd.DataFrame:
        """`model` minus each other model: `against`, `metric`, `difference`, `low`, `high`, `p_value`."""
        tests = []
        for other in self.values:
            for metric in self.values[model] if other != model else ():
                differences = (self.resamples[model][metric] - self.resamples[other][metric]).dropna()
                tail_count = min((differences <= 0).sum(), (differences >= 0).sum())
                tests.append(
                    {
                        "against": other,
                        "metric": metric,
                        "difference": self.values[model][metric] - self.values[other][metric],
                        **_compute_interval(differences),
                        "p_value": min(1.0, 2 * (tail_count + 1) / (len(differences) + 1)),
                    }
                )
        return pd.DataFrame(tests)


def _compute_interval(resampled: pd.Series) -> dict[str, float]:
    return {"low": resampled.quantile(0.025), "high": resampled.quantile(0.975)}


def bootstrap_metrics(
    rows: pd.DataFrame,
    models: Mapping[str, tuple[ArrayLike, ArrayLike]],
    *,
    resamples: int = RESAMPLE_COUNT,
    seed: int = 0,
) -> Bootstrap:
    """Compute the metrics of each model's (score, alert) on `rows` and on resamples of whole patients."""
    patient, patients = pd.factorize(rows["patient_id"], sort=True)
    rng = np.random.default_rng(seed)
    # Single precision halves the work, and its error is far below that of so few resamples.
    weights = np.empty((resamples, len(patients)), dtype=np.float32)
    for counts in weights:
        counts[:] = np.bincount(rng.integers(len(patients), size=len(patients)), minlength=len(patients))
    starts = range(0, resamples, _RESAMPLES_PER_BATCH)
    batches = [weights[start : start + _RESAMPLES_PER_BATCH].T for start in starts]

    def resample(outputs: tuple[ArrayLike, ArrayLike]) -> tuple[dict[str, float], pd.DataFrame]:
        confusion = ConfusionCounts(rows, patient, *outputs)
        resampled = pd.concat(map(confusion.compute_weighted, batches), ignore_index=True)
        return confusion.compute_point_estimates(), resampled.astype(float)

    values, resampled = zip(*parallel_map(resample, list(models.values())), strict=True)
    return Bootstrap(dict(zip(models, values, strict=True)), dict(zip(models, resampled, strict=True)))
