"""BayeStack as published: "Temporal Knowledge Extraction Through BayeStack with Multi-Level Explainability
for Optimal Sepsis Classification". docs/replications/bayestack.md lists our choices where it is silent."""

from typing import Any

import numpy as np
import pandas as pd
from imblearn.combine import SMOTEENN
from imblearn.over_sampling import SMOTE
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from skopt.space import Integer, Real
from xgboost import XGBClassifier

from sepsis_warehouse.common.choices import Task
from sepsis_warehouse.modelling.data.splits import downsample_negatives
from sepsis_warehouse.modelling.estimators.feature_selection import ForestSelector
from sepsis_warehouse.modelling.recipes import Recipe
from sepsis_warehouse.modelling.stack import Stack

# The neighbour searches of SMOTE-ENN are quadratic in the rows.
MAX_ROWS = 30_000
MAX_POSITIVE_FRACTION = 0.2
SMOTE_NEIGHBOURS = 5

# The paper's Table 4.
SEARCH_SPACES = {
    "forest": [
        Integer(100, 500, name="n_estimators"),
        Integer(1, 50, name="max_depth"),
        Integer(2, 20, name="min_samples_split"),
        Integer(1, 20, name="min_samples_leaf"),
    ],
    "xgboost": [
        Integer(100, 500, name="n_estimators"),
        Integer(1, 20, name="max_depth"),
        Real(0.001, 1, "log-uniform", name="learning_rate"),
        Real(0.001, 20, name="min_child_weight"),
    ],
}
PUBLISHED_HYPERPARAMETERS: dict[str, dict[str, Any]] = {
    "forest": {"n_estimators": 438, "max_depth": 36, "min_samples_split": 19, "min_samples_leaf": 20},
    "xgboost": {"n_estimators": 385, "max_depth": 20, "learning_rate": 0.679, "min_child_weight": 14.4},
}


class SmoteEnn(SMOTEENN):
    """SMOTE-ENN that skips the editing if it would remove a whole class, as it can among few rows."""

    def _fit_resample(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        features, labels = super()._fit_resample(X, y)
        return (features, labels) if len(np.unique(labels)) == 2 else self.smote_.fit_resample(X, y)


def sample_rows(rows: pd.DataFrame, max_rows: int, seed: int) -> pd.DataFrame:
    """Sample at most `max_rows`, with a `weight` that restores each class's row count."""
    if len(rows) <= max_rows:
        return rows
    positives, negatives = rows[rows["label"] == 1], rows[rows["label"] == 0]
    max_positives = round(max_rows * MAX_POSITIVE_FRACTION)
    positives = downsample_negatives(positives, np.zeros(len(positives)), max_positives, seed)
    negatives = downsample_negatives(negatives, np.zeros(len(negatives)), max_rows - len(positives), seed)
    return pd.concat([positives, negatives]).sort_index()


def create_recipe(task: Task, seed: int) -> Recipe:
    # A forest ignores scale, so selecting first changes nothing and leaves few columns to scale.
    preprocessor = Pipeline(
        [
            ("select", ForestSelector(random_state=seed)),
            ("z_score", StandardScaler()),
            ("impute", SimpleImputer(strategy="constant", fill_value=0, keep_empty_features=True)),
        ]
    )
    base_models = [
        ("forest", RandomForestClassifier(**PUBLISHED_HYPERPARAMETERS["forest"], random_state=seed)),
        # A quarter of XGBoost's usual bins, since the time that deep trees take grows with them.
        ("xgboost", XGBClassifier(**PUBLISHED_HYPERPARAMETERS["xgboost"], max_bin=64, random_state=seed)),
    ]
    return Recipe(
        feature_model="window_statistics",
        dictionary_model="window_dictionary",
        sample=lambda rows, seed: sample_rows(rows, MAX_ROWS, seed),
        stack=Stack(
            base_models,
            preprocessor=preprocessor,
            resampler=SmoteEnn(smote=SMOTE(k_neighbors=SMOTE_NEIGHBOURS, random_state=seed)),
            use_logits=False,
            folds=3,
            random_state=seed,
        ),
        search_spaces=SEARCH_SPACES,
        ignores_record_length=False,
        uses_spare_controls=False,
        tuning_rows=10_000,
        # More trees only smooth a forest, so a fifth of them ranks its hyperparameters.
        tuning_overrides={"forest": {"n_estimators": lambda trees: trees // 5}},
    )
