"""One fold: preprocessing, feature selection and classifiers, all fitted to its training rows only."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from imblearn.under_sampling import RandomUnderSampler
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import KNNImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sepsis_warehouse.modelling.estimators.interrupts import propagate_interrupts
from sepsis_warehouse.modelling.threads import limit_threads
from sepsis_warehouse.studies.early_prediction.classifiers import create_classifier
from sepsis_warehouse.studies.early_prediction.protocol import (
    MAX_MISSING_RATE,
    PAPER_CASES,
    PAPER_CONTROLS,
    SELECTION_THRESHOLD,
)
from sepsis_warehouse.studies.early_prediction.selection import SELECTORS


@dataclass(frozen=True)
class Fold:
    """Undersampled training rows and all held-out rows: filtered, standardised and imputed."""

    training: pd.DataFrame
    labels: np.ndarray
    held_out: pd.DataFrame

    @classmethod
    def prepare(cls, training: pd.DataFrame, labels: pd.Series, held_out: pd.DataFrame, seed: int) -> Self:
        kept = training.columns[(training.isna().mean() <= MAX_MISSING_RATE) & (training.nunique() > 1)]
        # Standardised first, or the features with the largest units would choose the neighbours.
        imputer = make_pipeline(StandardScaler(), KNNImputer()).set_output(transform="pandas")
        imputer.fit(training[kept])
        indices = undersample(labels.to_numpy(), seed)
        return cls(
            imputer.transform(training[kept].iloc[indices]),
            labels.to_numpy()[indices],
            imputer.transform(held_out[kept]),
        )

    def score_features(self, selector: str) -> pd.Series:
        return pd.Series(SELECTORS[selector](self.training.to_numpy(), self.labels), self.training.columns)

    def select_features(self, selector: str) -> list[str]:
        """Return the features above the paper's threshold or, if there is none, the best one."""
        scores = self.score_features(selector)
        return list(scores.index[scores > SELECTION_THRESHOLD]) or [str(scores.idxmax())]

    def fit(self, name: str, features: list[str], model_size: float, seed: int) -> Any:
        with warnings.catch_warnings(), propagate_interrupts():
            # The limit on the network's epochs is one of the paper's hyperparameters.
            warnings.simplefilter("ignore", ConvergenceWarning)
            return create_classifier(name, model_size, seed).fit(
                self.training[features].to_numpy(), self.labels
            )


def undersample(labels: np.ndarray, seed: int) -> np.ndarray:
    """Return the indices of every case, and of random controls up to the paper's ratio."""
    control_count = round(labels.sum() * PAPER_CONTROLS / PAPER_CASES)
    sampler = RandomUnderSampler(
        sampling_strategy={0: min(control_count, (labels == 0).sum())}, random_state=seed
    )
    return np.sort(sampler.fit_resample(np.arange(len(labels))[:, None], labels)[0].ravel())


def predict_held_out(
    training: pd.DataFrame,
    labels: pd.Series,
    held_out: pd.DataFrame,
    selectors: Sequence[str],
    classifiers: Sequence[str],
    model_size: float,
    seed: int,
) -> pd.DataFrame:
    """Return each classifier's probability per selector and held-out row. All share one imputation."""
    # One thread, so that the result does not depend on the number of cores. Folds run in parallel instead.
    with limit_threads(1):
        fold = Fold.prepare(training, labels, held_out, seed)
        parts = {}
        for selector in selectors:
            features = fold.select_features(selector)
            values = fold.held_out[features].to_numpy()
            probabilities = {
                name: fold.fit(name, features, model_size, seed).predict_proba(values)[:, 1]
                for name in classifiers
            }
            parts[selector] = pd.DataFrame(probabilities, held_out.index, dtype=float)
    return pd.concat(parts, names=["selector", "row"])
